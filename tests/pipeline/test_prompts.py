from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from cutline.encoders.siglip import Siglip
from cutline.pipeline.facts import Facts
from cutline.pipeline.prompts import select_cues
from cutline.reading.fields import fields_of
from cutline.reading.headings import find_blocks
from cutline.reading.kinds import LEARNT_FORMS, FormFinder, form_names
from cutline.reading.layout import lay_out
from cutline.record import Concept
from tests.fakes import line


def upright(text, left, top, bottom):
    corners = np.array([(left, bottom), (left, top), (left + 0.03, top), (left + 0.03, bottom)], np.float32)
    return replace(line(text, (left, top, left + 0.03, bottom)), height=0.03, corners=corners)


def chart(*lines):
    rows = lay_out(lines, (1000, 1000))
    in_order = tuple(cell.line for row in rows for cell in row)
    fields = fields_of("chart", rows, find_blocks(rows, Image.new("RGB", (1000, 1000)), "chart"))
    return Facts(kind="chart", form=("bar chart",), lines=in_order, rows=tuple(rows), fields=fields)


NAMES = [line(name, (0.2 + at / 4, 0.9, 0.35 + at / 4, 0.93)) for at, name in enumerate(["Swipe", "Tap", "Voice"])]
TICKS = [line(str(20 * at), (0.1, 0.8 - at / 5, 0.14, 0.83 - at / 5)) for at in range(4)]


def test_a_charts_upright_title_is_told_apart_and_does_not_turn_the_page():
    cues = select_cues(chart(upright("Task time (s)", 0.02, 0.3, 0.7), *NAMES, *TICKS))
    assert cues.for_adapter().splitlines() == [
        "Seen: bar chart",
        "Text: Swipe | Tap | Voice",
        "Vertical axis: Task time (s)",
        "Caption, chart, 20 words",
    ]


def test_the_words_of_an_upright_title_are_joined_and_each_panels_title_is_given_once():
    words = [upright("Error", 0.02, 0.5, 0.6), upright("rate", 0.02, 0.4, 0.48)]
    others = [upright("Speed", 0.5, 0.4, 0.5), upright("Speed", 0.8, 0.4, 0.5)]
    assert chart(*words, *others, *NAMES, *TICKS).fields == (("vertical axis", "Error rate | Speed"),)


def test_a_pages_badly_read_lines_and_single_letters_are_not_told():
    junk = [line("Impat Panorarna", (0.2, 0.1, 0.6, 0.15), 0.93), line("b", (0.7, 0.1, 0.72, 0.15))]
    assert select_cues(chart(*junk, *NAMES)).text == ("Swipe", "Tap", "Voice")


def test_a_packets_lines_stay_apart_without_shelf_prices_and_its_form_replaces_the_concepts():
    texts = ["Oakdale", "Whole Milk", "Since 1921"]
    lines = tuple(line(text, (0.3, 0.2 + at / 9, 0.7, 0.3 + at / 9)) for at, text in enumerate([*texts, "2.49"]))
    cues = select_cues(Facts(form=("carton", "milk"), lines=lines, concepts=(Concept("bottle", 0.9),)))
    assert (cues.kind, cues.concepts, cues.text) == ("packet", ("carton", "milk"), tuple(texts))


class Likes:
    """The picture is like the texts that have one of the words, and like no other."""

    def __init__(self, *words):
        self.name, self.words = "likes " + " ".join(words), words

    def embed_texts(self, texts):
        return np.array([[any(word in text for word in self.words)] for text in texts], np.float32)


def test_a_form_is_told_only_when_it_is_sure(tmp_path, monkeypatch):
    monkeypatch.setenv("CUTLINE_CACHE", str(tmp_path))

    def form(kind, *words):
        return FormFinder(Likes(*words)).find(kind, np.ones(1, np.float32))

    assert form("chart", "area chart") == ("line chart",)
    assert form("chart", "pie chart", "heat map", "histogram") == ()
    assert form("logo", "pie chart") == ()
    assert form("photo", "a packet", "carton", "apple juice") == ("carton", "juice")
    assert form("photo", "a packet") == ("packet",)
    assert form("photo", "a street", "carton", "apple juice") == ()


@pytest.mark.parametrize("table", ["chart", "screenshot"])
def test_the_learnt_corrections_are_in_the_order_of_their_table(table):
    with np.load(LEARNT_FORMS) as learnt:
        columns = learnt[table].astype(np.float32).T
    finder = FormFinder(Siglip())  # its prompts' vectors are shipped, so no model is loaded
    named = [finder.find(table, column / np.linalg.norm(column)) for column in columns]
    assert len(named) == len(form_names(table)) + 1
    assert (named[0], named[1], named[-1]) == ((form_names(table)[0],), (form_names(table)[1],), ())


def test_words_on_the_shelves_beside_a_packet_are_not_told():
    label = [line("Oakdale", (0.35, 0.35, 0.6, 0.45)), line("Whole Milk", (0.37, 0.5, 0.58, 0.55))]
    shelf = [line("Sunny Juice", (0.72, 0.05, 0.98, 0.17))]
    assert select_cues(Facts(form=("carton",), lines=(*shelf, *label))).text == ("Oakdale", "Whole Milk")


def test_a_garbled_line_of_a_packet_is_not_told_nor_the_shelves_in_its_place():
    garbled, shelf = line("Oakdle", (0.35, 0.35, 0.6, 0.45), confidence=0.85), line("Sale", (0.8, 0.05, 0.98, 0.1))
    assert select_cues(Facts(form=("carton",), lines=(shelf, garbled))).text == ()
