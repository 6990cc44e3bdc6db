"""`caption`, `apply` and `undo` together, through the real command line."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image
from typer.testing import CliRunner

from cutline.cli.app import app
from cutline.outputs.plain import NOTHING_LEFT
from cutline.photos.tags import ALT_TEXT, DESCRIPTION, read_tags
from cutline.pipeline import loading
from cutline.record import Caption, Evidence, Record
from tests.fakes import FakeReader, TextOnlyEngine
from tests.mock_server import MockServer
from tests.outputs.records import names, record
from tests.photos.samples import needs_exiftool, photo

SHOP = "A brick shop on a street."


@pytest.fixture(autouse=True)
def _photos_and_fakes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(loading, "choose_engine", lambda *_, **__: TextOnlyEngine(SHOP))
    monkeypatch.setattr(loading, "_load_ocr", FakeReader)
    for name in "ab":
        photo(Path("p", f"{name}.jpg"))


def cutline(command):
    return CliRunner().invoke(app, command)


def edit(path, old, new):
    Path(path).write_bytes(Path(path).read_bytes().replace(old.encode(), new.encode()))


def test_applying_a_run_takes_back_what_it_wrote_for_a_photo_that_is_now_rejected():
    cutline("caption p --write txt -o r.jsonl")
    Path("r.jsonl").write_text(Path("r.jsonl").read_text().replace('"pending"', '"rejected"', 1))
    assert f"text: {SHOP!r} -> (empty)" in cutline("apply r.jsonl --write txt --dry-run").stdout
    assert names(Path("p")) == ["a.jpg", "a.txt", "b.jpg", "b.txt"]
    assert cutline("apply r.jsonl --write txt").stderr == "1 done, 1 skipped, 0 failed\n"
    assert names(Path("p")) == ["a.jpg", "b.jpg", "b.txt"]


def test_a_truncated_photo_is_named_and_sets_the_exit_status():
    cut = photo(Path("p", "ab.jpg"))
    cut.write_bytes(cut.read_bytes()[:300])
    Path("p", "._a.jpg").write_text("companion")
    run = cutline("caption p --write txt --trigger ohwx --json -o r.jsonl")
    assert run.exit_code == 1
    assert run.stderr.startswith(f"cutline: {cut}: the file is damaged or cut short")
    assert run.stderr.endswith("\n2 done, 0 skipped, 1 failed\n")
    assert run.stdout == Path("r.jsonl").read_text()
    assert names(Path("p")) == ["._a.jpg", "a.jpg", "a.txt", "ab.jpg", "b.jpg", "b.txt"]
    assert Path("p/a.txt").read_text() == f"ohwx, {SHOP}\n"


@needs_exiftool
@pytest.mark.parametrize("results", ["r.jsonl", "r.csv"])
def test_a_run_is_edited_applied_and_undone(results):
    Path("p/a.txt").write_text("Before")
    assert cutline(f"caption p --also alt -o {results}").exit_code == 0
    Path("p/b.txt").write_text("Typed after the run")
    edit(results, "brick", "stone")
    preview = cutline(f"apply {results} --write txt --overwrite --dry-run").stdout
    assert "a.txt: text: 'Before' -> 'A stone shop on a street.'" in preview

    assert cutline(f"apply {results} --write txt --for darktable --overwrite").exit_code == 0
    assert Path("p/a.txt").read_text() == "A stone shop on a street.\n"
    assert Path("p/b.txt").read_text() == "Typed after the run"
    found = read_tags(Path("p/b.jpg.xmp"))
    assert found[DESCRIPTION] == found[ALT_TEXT] == ("A stone shop on a street.",)

    restored = f"restored {Path('p/a.txt').resolve()}: text: 'A stone shop on a street.' -> 'Before'"
    assert "restored" not in cutline("undo --dry-run").stdout
    undone = cutline("undo")
    assert undone.stderr == "2 done, 0 skipped, 0 failed\n"
    assert [line for line in undone.stdout.splitlines() if ".txt" in line] == [restored]
    assert undone.stdout.splitlines().count(f"removed {Path('p/b.jpg.xmp').resolve()}, which Cutline had made") == 1
    assert (names(Path("p")), Path("p/a.txt").read_text()) == (["a.jpg", "a.txt", "b.jpg", "b.txt"], "Before")
    assert "nothing to undo" in str(cutline("undo").exception)


def test_apply_converts_a_run_and_writes_tags():
    Path("r.jsonl").write_text(record("p/a.jpg", keywords=["shop", "brick wall"]).to_json())
    assert cutline("apply r.jsonl --style tags --write txt --txt-extension caption -o p/metadata.jsonl").exit_code == 0
    assert Path("p/a.caption").read_text() == "shop, brick wall\n"
    assert Path("p/metadata.jsonl").read_text() == '{"file_name": "a.jpg", "text": "shop, brick wall"}\n'


def test_a_mistake_in_the_last_line_stops_apply_before_the_first_write():
    Path("r.jsonl").write_text(record("p/a.jpg").to_json() + "\noops\n")
    assert "r.jsonl, line 2" in str(cutline("apply r.jsonl --write txt").exception)
    assert names(Path("p")) == ["a.jpg", "b.jpg"]


def test_the_report_has_resumed_photos_too():
    cutline("caption p/a.jpg -o r.jsonl")
    assert cutline("caption p -o r.jsonl --report out/r.html").exit_code == 0
    assert cutline("apply r.jsonl --report again.html").exit_code == 0
    for page in ("out/r.html", "again.html"):
        assert all(name in Path(page).read_text(encoding="utf-8") for name in ("a.jpg", "b.jpg"))
    assert "NAME.html" in str(cutline("caption p --report p/a.jpg").exception)


def test_ctrl_c_says_how_to_go_on(monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    monkeypatch.setattr(loading, "choose_engine", lambda *_, **__: TextOnlyEngine(interrupt))
    run = cutline("caption p -o r.jsonl")
    assert (run.exit_code, run.stderr) == (
        130,
        "Stopped: 0 done, 0 skipped, 0 failed. The same command goes on from here.\n",
    )


@needs_exiftool
@pytest.mark.real_model
def test_every_output_is_utf_8_in_an_ascii_locale():
    text = "A café sign in 東京."
    for drawn in Path("p").iterdir():  # the real classifier takes them for decorations
        drawn.unlink()
    Image.open(Path(__file__).parents[2] / "samples" / "astronaut.jpg").save("p/é.jpg")
    ascii_only = os.environ | {"LC_ALL": "C", "LANG": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    flags = "caption p --keep-unverified --write txt --write embed -o r.jsonl -o r.csv -o p/metadata.jsonl"
    with MockServer(text) as server:
        command = [sys.executable, "-m", "cutline", *flags.split(), "--server", server.url]
        run = subprocess.run(command, env=ascii_only, capture_output=True)
    assert run.returncode == 0, run.stderr
    for name in ("p/é.txt", "r.jsonl", "r.csv", "p/metadata.jsonl"):
        assert text.encode() in Path(name).read_bytes()
    assert {tag: value for tag, value in read_tags(Path("p/é.jpg")).items() if "dc:" in tag} == {DESCRIPTION: (text,)}


@needs_exiftool
def test_a_caption_that_is_all_unverified_is_not_dropped_in_silence(monkeypatch, caplog):
    monkeypatch.setattr(loading, "choose_engine", lambda *_, **__: TextOnlyEngine("Paris."))
    run = cutline("caption p/a.jpg --write xmp -o r.jsonl")
    assert (run.exit_code, names(Path("p"))) == (1, ["a.jpg", "b.jpg"])
    assert NOTHING_LEFT in run.stderr
    cutline("apply r.jsonl -o r.json")
    assert caplog.messages == [f"'p/a.jpg': {NOTHING_LEFT}"]
    assert cutline("apply r.jsonl --write xmp --keep-unverified").exit_code == 0
    assert read_tags(Path("p/a.xmp"))[DESCRIPTION] == ("Paris.",)


@needs_exiftool
def test_an_alternative_is_not_written_in_place_of_a_caption_that_is_all_unverified():
    captions = Caption("Paris.", evidence=(Evidence(0, 5, "unverified"),)), Caption('A sign reading "Exit".')
    Path("r.jsonl").write_text(Record(image="p/a.jpg", captions=captions).to_json() + "\n")
    run = cutline("apply r.jsonl --write xmp")
    assert NOTHING_LEFT in run.stderr
    assert (run.exit_code, names(Path("p"))) == (1, ["a.jpg", "b.jpg"])


@pytest.mark.parametrize("first", ["--words 20", "-o r.jsonl"])
def test_an_export_is_not_emptied_by_a_run_that_skips_its_photos(first):
    command = "caption p --write txt -o metadata.jsonl"
    cutline(f"{command} {first}")
    run = cutline(command)
    assert "metadata.jsonl is from a run with other settings" in str(run.exception)
    assert Path("metadata.jsonl").read_text().count(SHOP) == 2
    photo(Path("p", "c.jpg"))
    assert cutline(f"{command} {first}").exit_code == 0
    assert Path("metadata.jsonl").read_text().count(SHOP) == 3


def test_a_report_replaces_no_other_page_and_is_never_emptied():
    Path("r.html").write_text("<p>Mine")
    command = "caption p --write txt --report r.html"
    assert "not a Cutline report" in str(cutline(command).exception)
    assert Path("r.html").read_text() == "<p>Mine"
    cutline(f"{command} --overwrite")
    assert cutline(command).exit_code == 0
    assert "b.jpg" in Path("r.html").read_text(encoding="utf-8")
    cutline("caption p/a.jpg --report r.html")
    assert "b.jpg" not in Path("r.html").read_text(encoding="utf-8")


def test_skipping_is_explained_once():
    cutline("caption p --write txt")
    reason, summary = cutline("caption p --write txt").stderr.splitlines()
    assert reason.startswith(f"{Path('p', 'a.jpg')} has nothing to fill")
    assert summary == "0 done, 2 skipped, 0 failed"
