import pytest
from PIL import Image, ImageDraw, ImageFont

from cutline.reading.axes import compared
from cutline.reading.fields import fields_of
from cutline.reading.headings import find_blocks, find_gist
from cutline.reading.layout import lay_out
from tests.fakes import line

SIDE = 600
LABELS = [(name, 100 + 150 * at, 480, 14) for at, name in enumerate(["Cats", "Dogs", "Birds"])]
TICKS = [(str(20 * at), 40, 440 - 80 * at, 14) for at in range(4)]


def page(*texts):
    """Each text has its left, its top and its size. Print of 20 or more is bold."""
    picture, lines = Image.new("RGB", (SIDE, SIDE), "white"), []
    for text, left, top, size in texts:
        pen, font = ImageDraw.Draw(picture), ImageFont.load_default(size)
        pen.text((left, top), text, "black", font, stroke_width=size // 20)
        box = (left, top, left + font.getlength(text), top + 1.2 * size)
        lines.append(line(text, tuple(edge / SIDE for edge in box)))
    return lay_out(lines, picture.size), picture


def fields(kind, *texts):
    rows, picture = page(*texts)
    return dict(fields_of(kind, rows, find_blocks(rows, picture, kind)))


def gist(*texts):
    rows, picture = page(*texts)
    return find_gist(find_blocks(rows, picture), rows)


def test_a_title_is_whole_and_in_its_own_case_without_the_lighter_lines_under_it():
    title = [("Most pets in the US sleep", 10, 10, 20), ("longer than their owners", 10, 36, 20)]
    notes = [("Hours a day, by sort of pet", 10, 62, 17), ("Source: a survey of owners", 10, 570, 14)]
    found = fields("chart", *title, *notes, *LABELS, *TICKS)
    assert found == {"title": "Most pets in the US sleep longer than their owners"}


def test_the_heading_of_one_panel_is_no_title():
    panels = [(f"Day {at + 1}", 70 + 200 * at, 10, 20) for at in range(3)]
    assert fields("chart", panels[1], *LABELS, *TICKS) == {"title": "Day 2"}
    assert fields("chart", *panels, *LABELS, *TICKS) == {}


def test_an_axis_is_no_title():
    years = [(str(at), 100 + 100 * at, 520, 14) for at in range(5)]
    assert fields("chart", *TICKS, *years, ("Age in years", 260, 550, 14)) == {"horizontal axis": "Age in years"}


@pytest.mark.parametrize("ticks", [("0", "20", "40"), ("Monday", "Tuesday", "Friday")])
def test_the_tick_over_the_title_of_an_axis_is_no_part_of_it(ticks):
    row = [(text, 100 + 180 * at, 530, 14) for at, text in enumerate(ticks)]
    blocks = find_blocks(*page(*TICKS, *row, ("Some days", 272, 547, 14)))
    assert [it.text for it in blocks][-4:] == [*ticks, "Some days"]


def test_a_chart_compares_its_longest_row_or_column_of_labels():
    def named(*texts, titles=()):
        return compared(find_blocks(*page(*TICKS, *texts)), titles)

    legend = [(name, 500, 100 + 30 * at, 14) for at, name in enumerate(["Spring", "Summer", "Autumn", "Winter"])]
    assert named(*LABELS, *legend[:2]) == ("Cats", "Dogs", "Birds")
    assert named(*LABELS, *legend) == ("Spring", "Summer", "Autumn", "Winter")
    assert named(*LABELS[:2], titles=["Cats"]) == ()


def test_a_menu_bar_in_pieces_is_not_quoted_but_a_title_of_two_such_words_is():
    assert gist(("Zula Edit", 60, 40, 14), ("Control View Window", 200, 40, 14)) == ()
    assert gist(("Edit File", 250, 10, 20), ("Cancel", 500, 560, 14)) == ("Edit File",)


def test_a_headline_with_the_words_of_menus_is_a_title():
    title = "How Voters View Search Engines"
    assert fields("chart", (title, 10, 10, 20), *LABELS, *TICKS) == {"title": title}


def test_a_row_of_menus_is_no_title():
    menus = [(name, 10 + 70 * at, 5, 14) for at, name in enumerate(["File", "Edit", "View", "Help"])]
    assert fields("screenshot", *menus, ("Ready", 10, 580, 14)) == {}


def test_a_screens_gist_is_its_whole_message_without_menus_or_buttons():
    message = [("The printer has run out of", 200, 60, 14), ("paper in the lower tray.", 200, 78, 14)]
    controls = [("Zula Jobs Window Help", 5, 5, 14), ("Cancel", 500, 560, 14)]
    assert gist(*controls, *message) == ("The printer has run out of paper in the lower tray.",)


def test_the_gist_of_panels_is_all_their_headings_from_the_left():
    panels = [(name, 70 + 200 * at, 10, 20) for at, name in enumerate(["Before", "During", "Later"])]
    assert gist(*panels, *TICKS) == ("Before", "During", "Later")
