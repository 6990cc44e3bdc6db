"""No file's name, tag or reply may drive the terminal."""

import json
import logging
import sys

import pytest

from cutline.cli.app import main
from cutline.errors import CONTROL, describe
from cutline.outputs.terminal import show
from cutline.record import Caption, Concept, Record

ESCAPES = "\x1b]0;title\x07\x9b31m\u202e"
SPELT = r"\x1b]0;title\x07\x9b31m\u202e"


@pytest.fixture
def printed(tmp_path, monkeypatch, capsys):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["cutline", *arguments])
        monkeypatch.setattr(logging.root, "handlers", [])  # as it is without pytest
        with pytest.raises(SystemExit):
            main()
        return "".join(capsys.readouterr())

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CUTLINE_STATE", str(tmp_path / "state"))
    monkeypatch.setattr(logging, "lastResort", logging.lastResort)
    (tmp_path / "ours.json").write_text(json.dumps({"a.jpg": "A dog", f"{ESCAPES}.jpg": "A cat"}))
    (tmp_path / "theirs.json").write_text(json.dumps({"a.jpg": "A dog"}))
    (tmp_path / "run.csv").write_text(f"image,caption\n{ESCAPES}.jpg,A dog\n", "utf-8")
    (tmp_path / f"{ESCAPES}.csv").write_bytes("image,caption\na.jpg,A café at night\n".encode("cp1252"))
    return run


@pytest.mark.parametrize(
    "arguments",
    [
        ("score", f"{ESCAPES}.json", "theirs.json"),
        ("score", "ours.json", "theirs.json"),
        ("score", f"{ESCAPES}.csv", "theirs.json"),
        ("apply", "run.csv", "--write", "txt"),
        ("apply", "run.csv", f"{ESCAPES[:-1]}.csv"),
        ("index", "info", ESCAPES),
    ],
    ids=["an error", "a warning", "a logged warning", "a failed photo", "a wrong call", "an index"],
)
def test_a_name_is_shown_as_text(printed, arguments):
    said = printed(*arguments)
    assert "]0;title" in said
    assert not CONTROL.search(said.replace("\n", ""))


def test_a_record_is_shown_as_text(capsys):
    record = Record(image=ESCAPES, captions=(Caption(ESCAPES, warnings=(ESCAPES,)),), concepts=(Concept(ESCAPES, 1),))
    show(record, with_name=True)
    said = "".join(capsys.readouterr())
    assert said.count(SPELT) == 3
    assert not CONTROL.search(said.replace("\n", "") + record.to_json())


def test_a_servers_reply_in_an_error_is_shown_as_text():
    assert describe(ValueError(f"no {ESCAPES}")) == f"no {SPELT}"
