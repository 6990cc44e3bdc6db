from cutline import Caption, Evidence, Record
from cutline.outputs.terminal import show
from cutline.record import Doubt


def test_the_caption_can_be_piped_and_the_notes_tell_the_sources_apart(capsys):
    evidence = (Evidence(0, 4, "text"), Evidence(5, 9, "text"), Evidence(13, 18, "unverified"))
    show(Record(image="a.jpg", captions=(Caption("Zula Cafe in Paris.", evidence=evidence),)), with_name=False)
    out, notes = capsys.readouterr()
    assert out == "Zula Cafe in Paris.\n"
    assert notes == "  ✓ Zula Cafe (read in the picture)\n  ? Paris (unverified: only the model says so)\n"


def test_styles_are_named_in_the_notes_when_there_are_several(capsys):
    show(Record(image="a.jpg", captions=(Caption("A cafe."), Caption("A shop.", style="alt"))), with_name=False)
    assert capsys.readouterr() == ("A cafe.\nA shop.\n", "caption:\nalt:\n")


def test_markup_and_escape_codes_stay_text(capsys):
    show(Record(image="[red]a.jpg", captions=(Caption("[bold]\x1b[2J :cat:"),)), with_name=True)
    assert capsys.readouterr().out == "[red]a.jpg\n  [bold]\ufffd[2J :cat:\n"


def test_doubts_come_first_among_the_notes(capsys):
    caption = Caption("A man with a fork.", evidence=(Evidence(2, 5, "concept"),), doubts=(Doubt(13, 17, 0.1),))
    show(Record(image="a.jpg", captions=(caption,)), with_name=False)
    assert capsys.readouterr() == (
        "A man with a fork.\n",
        "  ✗ fork (doubted: the picture may not show this)\n  ~ man (a model sees this in the picture)\n",
    )
