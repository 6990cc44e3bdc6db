"""Faults that users of other captioners meet with model servers, through the real command."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image, ImageChops, ImageDraw, ImageStat
from typer.testing import CliRunner

from cutline import loading
from cutline.cli.app import app
from tests.fakes import FakeReader
from tests.mock_server import MockServer, says


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(loading, "_load_ocr", FakeReader)
    picture().save("a.jpg")
    return tmp_path


def picture():
    image = Image.new("RGB", (120, 60), "white")
    ImageDraw.Draw(image).text((4, 4), "EXIT", "black", font_size=40)
    return image


def run(server, *arguments):
    result = CliRunner().invoke(app, ["caption", "--server", server.url, "--json", *arguments], catch_exceptions=False)
    return result.exit_code, [json.loads(line) for line in result.stdout.splitlines()]


def test_a_sideways_photo_arrives_upright():
    exif = Image.Exif()
    exif[0x0112] = 6
    picture().rotate(90, expand=True).save("sideways.jpg", exif=exif)
    with MockServer("A sign.") as server:
        run(server, "sideways.jpg")
    received = server.requests[0].image
    assert (received.size, dict(received.getexif())) == ((120, 60), {})
    assert max(ImageStat.Stat(ImageChops.difference(received, picture())).mean) < 5


def test_formats_that_the_server_refuses_are_sent_as_jpeg():
    picture().convert("RGBA").save("b.webp")
    picture().save("c.tiff")
    with MockServer("A sign.") as server:
        status, records = run(server, "b.webp", "c.tiff")
    assert (status, [record["captions"][0]["text"] for record in records]) == (0, ["A sign."] * 2)


def test_two_paragraphs_become_one_line(folder):
    with MockServer("A market at dusk.\n\nLanterns hang over the stalls.") as server:
        run(server, "a.jpg", "--write", "txt")
    assert (folder / "a.txt").read_text().splitlines() == ["A market at dusk. Lanterns hang over the stalls."]


def test_a_cut_reply_ends_at_a_whole_sentence_and_names_the_option():
    with MockServer(says("A market at dusk. Lanterns hang over the", "length")) as server:
        _, (record,) = run(server, "a.jpg", "--style", "long")
    (caption,) = record["captions"]
    assert caption["text"] == "A market at dusk."
    assert "--words" in caption["warnings"][0]


def test_reasoning_is_never_saved_and_the_next_run_tries_again(folder):
    arguments = ("a.jpg", "--write", "txt", "-o", "run.jsonl")
    with MockServer(says("", "length", reasoning="Let me ponder")) as server:
        status, (record,) = run(server, *arguments)
        assert (status, record["captions"]) == (1, [])
        assert "token limit while reasoning" in record["error"]
        assert not (folder / "a.txt").exists()
        assert "ponder" not in (folder / "run.jsonl").read_text()
        server.answers = ["A sign."]
        assert run(server, *arguments)[0] == 0
    assert (folder / "a.txt").read_text().strip() == "A sign."


@pytest.mark.real_model
def test_in_an_ascii_locale_files_are_whole_utf_8_and_hold_no_key(folder):
    shutil.copy(Path(__file__).parents[2] / "samples" / "astronaut.jpg", "a.jpg")
    settings = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "CUTLINE_API_KEY": "sk-never-stored"}
    with MockServer("Café sign, 東京") as server:
        arguments = ["a.jpg", "--server", server.url, "--write", "txt", "-o", "run.jsonl"]
        command = [sys.executable, "-m", "cutline", "caption", *arguments]
        done = subprocess.run(command, env=os.environ | settings, capture_output=True, check=True)
    assert (folder / "a.txt").read_text("utf-8").startswith("Café sign, 東京")
    assert json.loads((folder / "run.jsonl").read_bytes())["captions"][0]["text"].startswith("Café sign, 東京")
    assert server.requests[0].headers["Authorization"] == "Bearer sk-never-stored"
    stored = [path.read_bytes() for path in folder.rglob("*") if path.is_file()]
    assert not any(b"sk-never-stored" in written for written in (done.stdout, done.stderr, *stored))
