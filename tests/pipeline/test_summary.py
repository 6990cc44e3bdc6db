"""Charts and receipts, which the shipped writer sums up without its model."""

from dataclasses import replace

import pytest
from PIL import Image

from cutline.options import Options
from cutline.pipeline.brief import Brief
from cutline.pipeline.facts import Facts
from cutline.pipeline.loading import Models
from cutline.pipeline.write import write
from cutline.pipeline.writers.summary import summary
from cutline.reading.layout import lay_out
from tests.fakes import TextOnlyEngine, line

TITLE, UP, ACROSS = ("title", "Most US cats nap"), ("vertical axis", "Time (h)"), ("horizontal axis", "Age")
PETS = ("Cats", "Dogs", "Mice", "Fish", "Hens", "Ants", "Bees")
SHOP, DATE, TOTAL = ("from", "ZULA CAFE"), ("date", "3 May 2024"), ("total", "-$46.20")


def facts(kind, form, *fields, gist=(), compared=()):
    lines = tuple(map(line, [*dict(fields).values(), *gist, *compared]))
    return Facts(kind=kind, form=(form,) * bool(form), fields=fields, gist=tuple(gist), compared=compared, lines=lines)


@pytest.mark.parametrize(
    ("given", "text"),
    [
        (facts("chart", "bar chart", TITLE), 'Bar chart titled "Most US cats nap".'),
        (facts("chart", "", ("title", 'The "nap" gap')), """Chart titled "The 'nap' gap"."""),
        (facts("chart", "", ("title", "Do cats nap?")), 'Chart titled "Do cats nap?"'),
        (facts("chart", "box plot", UP, ACROSS), 'Box plot of "Time (h)" against "Age".'),
        (facts("chart", "", TITLE, UP, ACROSS), 'Chart titled "Most US cats nap", of "Time (h)" against "Age".'),
        (facts("chart", "", ("vertical axis", "Time | Speed"), ACROSS), None),
        (facts("chart", "box plot", ("vertical axis", "Time | Speed"), ACROSS), 'Box plots of "Time" and "Speed".'),
        (facts("screenshot", "dialog", TITLE), None),
        (facts("screenshot", "dialog", TITLE, gist=[TITLE[1]]), 'Screenshot of a dialog headed "Most US cats nap".'),
        (
            facts("screenshot", "", ("title", "Zula"), gist=["Zula", 'Click "Add" to begin.', "No files"]),
            """Screenshot of a window headed "Zula", with the text "Click 'Add' to begin" and "No files".""",
        ),
        (
            facts("screenshot", "", gist=["Host:", "Port:"]),
            'Screenshot of a window with fields labeled "Host" and "Port".',
        ),
        (
            facts("chart", "box plot", UP, gist=["Day 1", "Day 2"]),
            'Box plot of "Time (h)", with labels including "Day 1" and "Day 2".',
        ),
        (facts("chart", "bar chart", UP, compared=PETS[:2]), 'Bar chart of "Time (h)", comparing "Cats" and "Dogs".'),
        (facts("chart", "histogram", ACROSS), 'Histogram of "Age".'),
        (
            facts("chart", "line chart", ACROSS, compared=PETS),
            'Line chart comparing "Cats", "Dogs", "Mice", "Fish", "Hens", "Ants" and others.',
        ),
        (facts("chart", "table", gist=["Before"], compared=PETS), 'Table with the label "Before".'),
        (
            facts("screenshot", "", gist=["★ About", "Log \N{MULTIPLICATION SIGN}"]),
            'Screenshot of a window with the text "About" and "Log".',
        ),
        (facts("chart", "", gist=["Before"]), 'Figure with the label "Before".'),
        (facts("chart", "", TITLE, gist=["Before"]), 'Chart titled "Most US cats nap".'),
        (
            facts("document", "receipt", SHOP, DATE, TOTAL),
            "Receipt from ZULA CAFE, dated 3 May 2024, with a total of -$46.20.",
        ),
        (facts("document", "receipt", SHOP), "Receipt from ZULA CAFE."),
        (facts("document", "", TOTAL), "Document with a total of -$46.20."),
        (facts("document", "", SHOP, DATE), None),
    ],
)
def test_a_summary_has_only_the_fields(given, text):
    caption = summary(given, Brief())
    assert (caption and caption.text) == text
    assert not caption or {it.source for it in caption.evidence} == {"text"}


def test_panels_keep_the_horizontal_axis_that_they_share():
    rows = lay_out([line("Age", (0.2, 0.9, 0.3, 0.95)), line("Age", (0.7, 0.9, 0.8, 0.95))], (600, 600))
    panels = replace(facts("chart", "line chart", ("vertical axis", "Time | Speed"), ACROSS), rows=rows)
    assert summary(panels, Brief()).text == 'Line charts of "Time" and "Speed" against "Age".'


@pytest.mark.parametrize("title", ["Access to high-speed internet", "Among U.S. public schools"])
def test_a_title_with_hyphens_or_initials_is_ticked_whole(title):
    caption = summary(facts("chart", "", ("title", title)), Brief())
    assert {it.source for it in caption.evidence} == {"text"}


def test_a_summary_keeps_to_the_limit_and_the_words_to_omit():
    chart = facts("chart", "", TITLE, UP, ACROSS)
    assert summary(chart, Brief(words=7)).text == 'Chart titled "Most US cats nap".'
    assert summary(chart, Brief(omit=("cats",))).text == 'Chart of "Time (h)" against "Age".'
    assert summary(chart, Brief(words=3)) is None
    pie = facts("chart", "pie chart", TITLE)
    assert summary(pie, Brief(omit=("pie",))).text == 'Chart titled "Most US cats nap".'
    histogram = facts("chart", "histogram", UP, ACROSS)
    assert summary(histogram, Brief(omit=("time",))).text == 'Histogram of "Age".'


def test_alt_text_quotes_less_to_stay_short():
    first, second = "The printer has run out of paper in the lower tray", "Add more paper and close the tray to go on"
    dialog = facts("screenshot", "dialog", gist=[first, second])
    assert summary(dialog, Brief()).text == f'Screenshot of a dialog with the text "{first}" and "{second}".'
    assert summary(dialog, Brief(style="alt")).text == f'Screenshot of a dialog with the text "{first}".'


def test_a_charts_long_description_adds_only_printed_text():
    chart = replace(facts("chart", "", TITLE, compared=PETS[1:4]), labels=(TITLE[1], "Dogs", "Mice", "Dogs", "Fish"))
    models = Models(engine=TextOnlyEngine("A legend names Spain."))
    models.has_shipped_writer = True

    def long(**options):
        return write(models, Image.new("RGB", (64, 64)), chart, Options(style="long", **options)).captions[0].text

    opening = 'Chart titled "Most US cats nap". Its other text includes'
    assert long() == f'{opening} "Dogs", "Mice" and "Fish".'
    assert long(omit=("dog",), words=11) == f'{opening} "Mice".'


def test_a_doubtful_sender_in_lower_case_is_kept_out_of_files():
    receipt = facts("document", "receipt", ("from", "zula"), TOTAL)
    receipt = replace(receipt, lines=(line("zula", confidence=0.6), line("-$46.20")))
    assert summary(receipt, Brief()).verified_text == "Receipt with a total of -$46.20."


def test_a_doubtful_currency_leaves_the_amount_for_files():
    receipt = facts("document", "receipt", ("total", "RM 62.00"))
    receipt = replace(receipt, lines=(line("RM", confidence=0.6), line("62.00")))
    assert summary(receipt, Brief()).verified_text == "Receipt with a total of 62.00."


def test_files_get_only_the_fields_that_were_read_clearly():
    receipt = facts("document", "receipt", SHOP, TOTAL)
    receipt = replace(receipt, lines=(line("ZULA CAFE"), line("-$46.20", confidence=0.6)))
    assert summary(receipt, Brief()).verified_text == "Receipt from ZULA CAFE."


@pytest.mark.parametrize(
    ("is_shipped", "context", "options", "text"),
    [
        (True, "", {}, 'Chart titled "Most US cats nap".'),
        (True, "", {"n": 2}, 'Chart titled "Most US cats nap".'),
        (True, "", {"prompt": "Be brief."}, "A chart of cats."),
        (True, "cats", {}, "A chart of cats."),
        (False, "", {}, "A chart of cats."),
    ],
)
def test_the_model_writes_when_it_is_another_or_is_asked_for_more(is_shipped, context, options, text):
    models = Models(engine=TextOnlyEngine("A chart of cats."))
    models.has_shipped_writer = is_shipped
    chart = replace(facts("chart", "", TITLE), context=context)
    assert write(models, Image.new("RGB", (64, 64)), chart, Options(**options)).captions[0].text == text
