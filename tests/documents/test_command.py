import json
import os
import re
import subprocess
import sys
import threading
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest
import yaml
from typer.testing import CliRunner

from cutline import CutlineError, Record
from cutline.cli.app import app
from cutline.documents.context import PageContext
from cutline.documents.document_file import FORMATS
from cutline.documents.reviewing import use_of, write_decisions
from cutline.errors import PhotoError
from cutline.language.edits import reworded
from cutline.outputs.results import read_results, write_results
from tests.documents.samples import (
    docx,
    drawing,
    epub,
    paragraph,
    png,
    pptx,
    rewritten,
    slide_picture,
    tagged_pdf,
    unpacked,
    word_picture,
)
from tests.documents.test_findings import TEXTS

TEXT = "A black shape on a grey ground."
PAGE, RUN = Path("site/a.html"), Path("alt.jsonl")
pytestmark = pytest.mark.usefixtures("engine")


def cutline(command):
    return CliRunner().invoke(app, command.split(), catch_exceptions=False)


def contents():
    return {path: path.read_bytes() for path in Path("site").rglob("*.*")}


def write_documents(records, results):
    return [outcome.error or len(outcome.changes) for outcome in write_decisions(records, results)]


def edited(record, text):
    return replace(record, captions=(reworded(record.captions[0], text),), review="edited")


def test_every_format_is_checked_written_and_restored(engine):
    PAGE.write_text('<img src="a.png">\n' * 50 + '<img src=a.png alt="Mine"><img src=a.png alt="">')
    Path("site/b.md").write_text("text\n\n![image](/a.png)")
    Path("site/c.docx").write_bytes(docx(paragraph(drawing=drawing())))
    Path("site/d.pptx").write_bytes(pptx("", slide_picture()))
    Path("site/e.epub").write_bytes(epub('<img src="../a.png"/>'))
    before = contents()
    checked = cutline("alt site --check")
    assert (checked.exit_code, engine.requests) == (1, [])
    assert checked.stdout.splitlines()[49:] == [
        "site/a.html:50: missing: site/a.png",
        "site/b.md:3: placeholder: site/a.png",
        "site/c.docx:1: missing: word/media/a.png",
        "site/d.pptx:2: missing: ppt/media/a.png",
        "site/e.epub:4: missing: book/a.png",
    ]
    assert f"site/b.md:3: placeholder: site/a.png\n- image\n+ {TEXT}\n" in cutline("alt site").stdout
    assert (contents(), len(engine.requests)) == (before, 1)

    assert cutline("alt site --write").exit_code == cutline("alt site --check").exit_code == 0
    assert PAGE.read_text().endswith(
        f'<img src="a.png" alt="{TEXT}">\n<img src=a.png alt="Mine"><img src=a.png alt="">'
    )
    written = contents()
    assert cutline("alt site --write").exit_code == cutline("undo --dry-run").exit_code == 0
    assert contents() == written
    undone = cutline("undo")
    assert (undone.exit_code, contents()) == (0, before)
    assert f"restored {PAGE.resolve()}: alt text of a.png (2): {TEXT!r} -> (empty)" in undone.stdout.splitlines()
    with pytest.raises(CutlineError, match="nothing to undo"):
        cutline("undo")


def test_the_sources_of_sites_and_a_pdf_are_written_and_restored():
    sources = {
        "a.mdx": 'import a from "./a.png"\n\n<img src={a} />',
        "b.tsx": 'export const B = () => <img src="/a.png" />',
        "c.rst": ".. image:: a.png",
        "d.adoc": "image::a.png[]",
        "e.md": '{{< figure src="a.png" >}}\n\n![[b.png]]',
    }
    for name, text in sources.items():
        Path("site", name).write_text(text)
    Path("site/f.pdf").write_bytes(tagged_pdf())
    before = contents()
    assert "7 written, 0 failed" in cutline("alt site --write").stderr
    assert "7 present" in cutline("alt site --check").stderr
    cutline("undo")
    assert contents() == before


def test_a_name_from_one_page_is_not_carried_to_another_with_the_same_picture(engine, monkeypatch):
    monkeypatch.setattr(PageContext, "inform", lambda _, facts, page, address: replace(facts, context=page.heading))
    engine.answer = lambda prompt: f"Portrait of {'Ana Zula' if 'Ana' in prompt else 'Bob Reed'}."
    names = ("Ana Zula", "Bob Reed", "Ana Zula")
    PAGE.write_text("".join(f'<h2>{name}</h2><p><img src="a.png"></p>' for name in names))
    cutline("alt site --write")
    assert re.findall('alt="(.*?)"', PAGE.read_text()) == [f"Portrait of {name}." for name in names]
    assert len(engine.requests) == 2


def test_json_has_a_record_for_each_use():
    PAGE.write_text('<img src=a.png alt="a.png"><img src=a.png alt="Mine"><img src=a.png alt=""><img src=no.png>')
    result = cutline("alt site --json")
    records = map(json.loads, result.stdout.splitlines())
    assert [(it["document"], it["finding"], it["alt_before"], len(it["captions"]), it["error"]) for it in records] == [
        ("site/a.html", "placeholder", "a.png", 1, None),
        ("site/a.html", "present", "Mine", 0, None),
        ("site/a.html", "decorative", "", 0, None),
        ("site/a.html", "missing", None, 0, "no such file"),
    ]
    assert result.exit_code == 1


def test_overwrite_replaces_what_people_wrote():
    PAGE.write_text('<img src=a.png alt="Mine"><img src=a.png alt=""><img src=a.png alt="{{ a }}">')
    cutline("alt site --write --overwrite")
    assert PAGE.read_text() == f'<img src=a.png alt="{TEXT}">' * 2 + '<img src=a.png alt="{{ a }}">'


def test_a_text_that_a_person_may_have_written_stays_until_they_decide():
    page = "".join(f'<img src=a.png alt="{alt}">' for alt in (*TEXTS["doubtful"], *TEXTS["present"]))
    PAGE.write_text(page)
    assert cutline("alt site --check").stdout.count(": doubtful: ") == len(TEXTS["doubtful"])
    assert cutline("alt site -o alt.jsonl --write").stderr.count("kept the alt text of a.png") == len(TEXTS["doubtful"])
    assert PAGE.read_text() == page
    first, *others = read_results(RUN)
    write_results([replace(first, review="accepted"), *others], RUN)
    cutline("alt site -o alt.jsonl --write")
    assert PAGE.read_text() == page.replace(TEXTS["doubtful"][0], TEXT)


@pytest.mark.parametrize("outer", ["", ' descr="Picture 3"'])
def test_the_text_that_word_hides_is_kept_and_becomes_the_alt_text(engine, outer):
    def document(outer):
        inner = word_picture('<pic:cNvPr id="0" descr="Rosa in Lisbon, 1998"/>')
        return docx(paragraph(drawing=drawing(f'<wp:docPr id="1"{outer}/>', inner)))

    (path := Path("site/a.docx")).write_bytes(document(outer))
    cutline("alt site --write")
    assert (unpacked(path.read_bytes()), engine.requests) == (unpacked(document(' descr="Rosa in Lisbon, 1998"')), [])
    assert unpacked(rewritten("a.docx", document(outer), "A cat")) == unpacked(document(' descr="A cat"'))


def test_an_unverified_claim_is_written_only_once_it_is_accepted(engine):
    engine.answer = "A black shape in Lisbon."
    PAGE.write_text("<img src=a.png>")
    cutline("alt site --write -o alt.jsonl")
    assert PAGE.read_text() == "<img src=a.png>"
    write_documents([replace(record, review="accepted") for record in read_results(RUN)], RUN)
    assert PAGE.read_text() == '<img src=a.png alt="A black shape in Lisbon.">'


def test_a_run_resumes_and_keeps_decisions_through_edits_to_the_page(engine):
    PAGE.write_text("<img src=a.png><img src=b.png><img src=a.png>")
    cutline("alt site -o alt.jsonl")
    cutline("alt site -o alt.jsonl")
    assert len(engine.requests) == 2
    first, second, third = read_results(RUN)
    write_results([edited(first, "Mine"), replace(second, review="rejected"), third], RUN)
    PAGE.write_text("<h1>New</h1><img src=b.png><img src=a.png><img src=a.png>")
    cutline("alt site -o alt.jsonl --write")
    assert PAGE.read_text() == f'<h1>New</h1><img src=b.png><img src=a.png alt="Mine"><img src=a.png alt="{TEXT}">'


def test_a_review_is_written_in_several_goes_from_anywhere(monkeypatch):
    PAGE.write_text("<img src=a.png><img src=b.png>")
    cutline("alt site -o alt.jsonl")
    Path("moved").mkdir()
    run, page = RUN.rename("moved/alt.jsonl").resolve(), Path("site").rename("moved/site").resolve() / "a.html"
    monkeypatch.chdir(page.parent)
    first, second = read_results(run)
    assert write_documents([edited(first, "One")], run) == [1]
    assert use_of(second, run).picture() == png(1)
    write_documents([edited(first, "One"), edited(second, "Two")], run)
    assert page.read_text() == '<img src=a.png alt="One"><img src=b.png alt="Two">'
    cutline("undo ../alt.jsonl")
    assert page.read_text() == "<img src=a.png><img src=b.png>"


def test_a_text_is_not_written_to_another_picture():
    PAGE.write_text("<img src=a.png>")
    cutline("alt site -o alt.jsonl")
    PAGE.write_text("<img src=b.png>")
    (record,) = read_results(RUN)
    assert write_documents([edited(record, "Mine")], RUN) == ["site/a.png is no longer in the document"]
    assert PAGE.read_text() == "<img src=b.png>"
    with pytest.raises(PhotoError, match="has changed"):
        use_of(record, RUN)


def test_undo_takes_runs_on_photos_and_on_documents_in_turn():
    PAGE.write_text("<img src=a.png>")
    states = [contents()]
    for command in (
        "caption site/a.png --model m --write txt",
        "alt site --write",
        "caption site/b.png --model m --write txt",
    ):
        cutline(command)
        states.append(contents())
    for command, state in zip(("undo", "undo site", "undo"), states[2::-1], strict=True):
        assert contents() != state
        cutline(command)
        assert contents() == state


def test_undo_keeps_a_later_edit_and_can_be_repeated():
    PAGE.write_text("<img src=a.png>")
    cutline("alt site --write")
    PAGE.write_text((written := PAGE.read_text()).replace(TEXT, "Mine"))
    assert "edited after the run" in cutline("undo").stderr
    assert PAGE.read_text() == '<img src=a.png alt="Mine">'
    PAGE.write_text(written)
    cutline("undo site/a.html")
    assert PAGE.read_text() == "<img src=a.png>"


def test_one_bad_document_does_not_stop_the_rest():
    Path("site/0.docx").write_text("not a document")
    Path("site/1.md").write_text("![](a.png)")
    Path("site/1.md").chmod(0o444)
    Path("site/~$0.docx").write_text("Word's lock")
    PAGE.write_text("<img src=a.png>")
    result = cutline("alt site --write")
    assert (result.exit_code, TEXT in PAGE.read_text(), Path("site/1.md").read_text()) == (1, True, "![](a.png)")
    assert ["damaged" in result.stderr, "read-only" in result.stderr, "~$" in result.stderr] == [True, True, False]


def test_nothing_is_read_outside_the_folder(engine):
    Path("out.png").write_bytes(png())
    Path("out.html").write_text("<img src=site/a.png>")
    Path("site/link.png").symlink_to("../out.png")
    Path("site/link.html").symlink_to("../out.html")
    addresses = ["../out.png", "%2e%2e/out.png", "link.png", Path("out.png").resolve().as_uri()]
    PAGE.write_text("".join(f'<img src="{address}">' for address in addresses))
    records = map(Record.from_json, cutline("alt site --json").stdout.splitlines())
    assert [it.error for it in records] == ["the picture is outside site; --root names a wider folder"] * 4
    assert not engine.requests
    assert cutline("alt site/a.html --root .").stdout.count(TEXT) == 3


def test_the_web_is_asked_only_with_the_flag():
    asked = []

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            asked.append(self.path)

    with HTTPServer(("127.0.0.1", 0), partial(Handler, directory="site")) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        PAGE.write_text("".join(f'<img src="http://127.0.0.1:{server.server_port}/{name}.png">' for name in "aac"))
        assert ("--fetch downloads it" in cutline("alt site").stderr, asked) == (True, [])
        result = cutline("alt site --fetch")
        server.shutdown()
    assert (result.stdout.count(TEXT), asked.count("/a.png"), "answered 404" in result.stderr) == (2, 1, True)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("alt site --format sarif --write", "reports a check"),
        ("alt site --exclude *.html", "there is no document in site"),
        ("alt site/a.png", "use cutline caption"),
        ("alt absent", "no such file"),
        ("alt site --check --write", "changes nothing"),
        ("alt site -o alt.csv", "RUN.jsonl"),
        ("alt site -o photos.jsonl", "another command's results"),
        ("apply alt.jsonl --write txt", "holds alt text for documents"),
    ],
)
def test_wrong_calls(command, cause):
    PAGE.write_text("<img src=a.png>")
    write_results([Record(image="a.png")], Path("photos.jsonl"))
    cutline("alt site -o alt.jsonl")
    with pytest.raises(CutlineError, match=cause):
        cutline(command)


def test_the_hook_takes_every_format_and_loads_no_model():
    (hook,) = yaml.safe_load((Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text())
    assert all(re.search(hook["files"], f"a{suffix}") for suffix in FORMATS)
    PAGE.write_text("<img src=a.png>")
    command = [sys.executable, "-X", "importtime", "-m", *hook["entry"].split(), os.fspath(PAGE)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout) == (1, "site/a.html:1: missing: site/a.png\n")
    assert "onnxruntime" not in done.stderr
