"""Captions that need no model, through the whole captioner."""

import csv
from dataclasses import replace

import pytest
from PIL import Image
from typer.testing import CliRunner

from cutline import Captioner
from cutline.cli.app import app
from cutline.pipeline import loading
from cutline.pipeline.check import check
from cutline.pipeline.facts import Facts
from cutline.record import Caption
from tests.fakes import FakeReader, FixedKinds, TextOnlyEngine, line, page
from tests.photos.samples import encoded

PICTURE = encoded(Image.effect_mandelbrot((500, 500), (-2, -1.5, 1, 1.5), 30), "PNG")
RECEIPT = page("HARBOUR BOOKS", "Date: 03/05/2024", "Subtotal|30.00", "Total:|31.50")


@pytest.fixture
def caption(monkeypatch):
    def caption(kind, lines=(), answer="A wall.", **options):
        monkeypatch.setattr(loading, "_load_kinds", lambda _: FixedKinds(kind))
        return Captioner(engine=TextOnlyEngine(answer), reader=FakeReader(*lines)).caption(PICTURE, **options)

    return caption


@pytest.fixture
def command(monkeypatch, tmp_path):
    def command(kind, lines, *flags):
        monkeypatch.setattr(loading, "_load_kinds", lambda _: FixedKinds(kind))
        monkeypatch.setattr(loading, "_load_ocr", lambda: FakeReader(*lines))
        monkeypatch.setattr(loading, "choose_engine", lambda *_, **__: TextOnlyEngine())
        return CliRunner().invoke(app, ["caption", "a.png", *flags])

    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.png").write_bytes(PICTURE)
    return command


def marked(caption, source):
    return [caption.text[piece.start : piece.end] for piece in caption.evidence if piece.source == source]


def with_a_weak_letter(read):
    return replace(read, words=(replace(read.words[0], weakest=0.7),))


def with_a_doubtful_total():
    return [*RECEIPT[:-1], with_a_weak_letter(RECEIPT[-1])]


def test_a_transcript_comes_in_its_place_among_the_styles(caption):
    first, text = caption("document", RECEIPT[::-1], also=("text",), omit="harbour").captions
    assert (first.text, text.text) == ("A wall.", "BOOKS\nDate: 03/05/2024\nSubtotal 30.00\nTotal: 31.50")
    assert (marked(text, "text"), text.evidence[-1].box) == (text.text.split(), RECEIPT[-1].box)


@pytest.mark.parametrize(
    ("kind", "rows", "focus", "answer"),
    [
        ("document", ["Subtotal|30.00", "Total:|31.50"], "TOTAL", "Total: 31.50"),
        ("document", ["Invoice no:|A-17", "Cashier:|Maria"], "cashier", "Cashier: Maria"),
        ("document", ["Harbour Books", "03/05/2024"], "date", "03/05/2024"),
        ("document", ["Subtotal|30.00", "Thank you"], "total", "No value for total was found."),
        ("photo", ["USE BY", "12 MAR 2027", "KEEP COLD"], "use by", "USE BY 12 MAR 2027"),
        ("photo", ["LOT 44 EXP:03/27", "BEST BEFORE|05/27"], "use by", "BEST BEFORE 05/27"),
        ("photo", ["Take one tablet", "twice a day.", "Keep dry"], "dose", "Take one tablet twice a day."),
        ("photo", ["Maximum dose: 4 tablets"], "dose", "Maximum dose: 4 tablets"),
    ],
)
def test_a_focus_gives_the_value_beside_its_label(caption, kind, rows, focus, answer):
    (written,) = caption(kind, page(*rows), focus=focus).captions
    assert (written.text, marked(written, "unverified")) == (answer, [])


@pytest.mark.parametrize(("rows", "focus"), [(["ZULA CAFE"], "Zula"), (["Do not take with milk"], "dose")])
def test_a_photo_without_such_a_value_is_left_to_the_model(caption, rows, focus):
    assert "wall" in caption("photo", page(*rows), focus=focus).captions[0].text


@pytest.mark.parametrize("is_clicked", [False, True])
@pytest.mark.parametrize(
    ("kind", "focus", "text"),
    [
        ("document", "CASH BILL", 'Text in the document reads "Cash Bill".'),
        ("document", "Total:", "Total: 31.50"),
        ("document", "31.50", 'Text in the document reads "31.50".'),
        ("photo", "LULA B's MALL", 'Text in the picture reads "Lula B\'s Mall".'),
    ],
)
def test_a_focus_on_a_line_gives_that_line_as_it_was_read(caption, kind, focus, text, is_clicked):
    lines = [line("LULA B's MALL", (0.1, 0.6, 0.9, 0.7)), line("CASH BILL", (0.3, 0, 0.7, 0.03))]
    lines += page("Item|PRICE", "Total:|31.50", "Cash|40.00")
    box = next(it.box for it in lines if it.text == focus) if is_clicked else None
    (written,) = caption(kind, lines, "A shop called Lulab's Mall.", focus=focus, focus_box=box).captions
    assert (written.text, marked(written, "unverified")) == (text, [])


@pytest.mark.parametrize(
    ("total", "answer", "text", "ticked"),
    [
        ("31.50", "A bill with a total of 31.50.", "A bill with a total of 31.50.", True),
        ("31.50", "A bill with a total of 30.00.", "A bill with a total of 30.00.", False),
        ("-$46.20", "A bill for a total of $46.20.", "A bill for a total of -$46.20.", True),
        ("46.20-", "A bill for a total of 46.20.", "A bill for a total of 46.20-.", True),
        ("46.20 CR", "A bill for 46.20.", "A bill for 46.20 CR.", True),
    ],
)
def test_a_total_keeps_its_sign_and_only_the_total_is_ticked_as_one(caption, total, answer, text, ticked):
    (written,) = caption("document", page("HARBOUR BOOKS", "Subtotal|30.00", f"Total:|{total}"), answer).captions
    assert (written.text, not marked(written, "unverified")) == (text, ticked)


def test_a_doubtful_digit_is_marked_whoever_writes_it(caption):
    for options in ({"focus": "total"}, {"style": "text"}, {"answer": "A receipt for 31.50 in all."}):
        (written,) = caption("document", with_a_doubtful_total(), **options).captions
        assert marked(written, "unverified") == ["31.50"]


@pytest.mark.parametrize(
    ("read", "said", "source"),
    [
        (line("Zorp", confidence=0.55), "Zorp", "unverified"),
        (line("Zorp"), "Zorp", "text"),
        (with_a_weak_letter(line("Zorp")), "Zorp", "unverified"),
        (with_a_weak_letter(line("QZ")), "QZ", "unverified"),
        (with_a_weak_letter(line("Cafe")), "Cafe", "text"),
        (line("3150"), "31.50", "unverified"),
        (line("3000"), "3,000", "text"),
    ],
)
def test_a_tick_is_earned(read, said, source):
    assert marked(check(Caption(f'A sign says "{said}".'), Facts(lines=(read,))), source) == [said]


def test_a_decoration_and_an_unclear_picture_get_no_guess(caption):
    assert [it.text for it in caption("decoration", also=("alt",)).captions] == ["Decoration.", ""]
    assert caption("unclear").captions[0].text == "An unclear picture."


@pytest.mark.parametrize("kind", ["decoration", "unclear", "icon"])
def test_a_picture_with_words_is_not_passed_off_as_having_none(caption, kind):
    assert caption(kind, RECEIPT).kind == "photo"


def test_a_transcript_is_printed_and_saved_with_its_lines_and_doubts(command, tmp_path):
    result = command("document", with_a_doubtful_total(), "--style", "text", "-o", "run.csv", "--write", "txt")
    assert (result.exit_code, result.stdout) == (0, "HARBOUR BOOKS\nDate: 03/05/2024\nSubtotal 30.00\nTotal: 31.50\n")
    assert "kind: document\n  ? 31.50 (unverified: the reading is doubtful)\n" in result.stderr
    (row,) = csv.DictReader((tmp_path / "run.csv").open(encoding="utf-8-sig", newline=""))
    assert (row["style"], row["caption"]) == ("text", result.stdout.strip() + "[?]")
    assert (tmp_path / "a.txt").read_text() == " ".join(row["caption"].split()) + "\n"


def test_a_transcript_has_no_tag(command):
    assert "no tag for a transcript" in str(command("document", RECEIPT, "--style", "text", "--write", "xmp").exception)


def test_a_decorations_empty_alt_text_is_no_failure(command, tmp_path, caplog):
    result = command("decoration", (), "--style", "alt", "--write", "txt", "-o", "run.csv")
    assert (result.exit_code, result.stdout, caplog.messages) == (0, "\n", [])
    assert not (tmp_path / "a.txt").exists()


def test_pictures_that_are_passed_over_are_counted_and_named(command, tmp_path, caplog):
    for name in ("plan.eps", ".draft.jpg", "._a.png", "notes.md"):
        (tmp_path / name).touch()
    assert command("photo", (), ".").exit_code == 0
    assert sorted(caplog.messages) == [
        "passed over './.draft.jpg': it is hidden; name it to caption it",
        "passed over './plan.eps': .eps files are not captioned; save it as PNG",
        "pictures passed over: 2",
    ]
