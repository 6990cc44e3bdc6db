"""A document as a list of paragraphs, from which a picture's heading, caption and nearby text are taken."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Any

from cutline.documents.document import Control, Surroundings
from cutline.documents.markup import collapsed

PARAGRAPH = re.compile(r"\S.*(?:\n[ \t]*\S.*)*")
NUMBERED = re.compile(r"Fig(?:ure|\.) [\d.-]*\d[.:] ")


@dataclass(frozen=True)
class Paragraph:
    text: str
    is_heading: bool = False
    is_caption: bool = False
    pictures: int = 0


class Flow:
    def __init__(self, paragraphs: Sequence[Paragraph]) -> None:
        self._paragraphs = paragraphs
        self._worded = [at for at, paragraph in enumerate(paragraphs) if paragraph.text]
        self._pictures_before = [0, *accumulate(paragraph.pictures for paragraph in paragraphs)]
        self._headings = [at for at in self._worded if paragraphs[at].is_heading]

    def surroundings(self, place: int, *, caption: str = "", fallback_heading: str = "", **known: Any) -> Surroundings:
        """For a picture in the paragraph at `place`. Text beyond a heading belongs to another section."""
        own, heading = self._paragraphs[place], self._at(self._headings, bisect_right(self._headings, place) - 1)
        last, following = bisect_left(self._worded, place) - 1, bisect_right(self._worded, place)
        before, after = self._at(self._worded, last), self._at(self._worded, following)
        caption = caption or next((it.text for it in (own, after) if it.is_caption or NUMBERED.match(it.text)), "")
        start = self._worded[last] + 1 if last >= 0 else 0
        end = self._worded[following] if following < len(self._worded) else len(self._paragraphs)

        def prose(paragraph: Paragraph) -> str:
            return "" if paragraph.is_heading or paragraph.text == caption else paragraph.text

        return Surroundings(
            heading=heading.text or fallback_heading,
            caption=caption,
            before="" if own.is_heading else prose(before),
            beside="" if own.text == caption else own.text,
            after=prose(after),
            has_neighbours=self._pictures_before[end] - self._pictures_before[start] > 1,
            **known,
        )

    def _at(self, places: Sequence[int], index: int) -> Paragraph:
        return self._paragraphs[places[index]] if 0 <= index < len(places) else Paragraph("")


class PlainText:
    """The paragraphs of a text, of which those that open with `markup` have no words."""

    def __init__(self, text: str, heading: re.Pattern[str], markup: str) -> None:
        self._text, self._heading, self._markup = text, heading, markup

    def surroundings(self, at: int, caption: str, link: str) -> Surroundings:
        starts, flow = self._flow
        return flow.surroundings(
            bisect_right(starts, at) - 1, caption=caption, control=Control(target=link) if link else None
        )

    @cached_property
    def _flow(self) -> tuple[list[int], Flow]:
        found = list(PARAGRAPH.finditer(self._text))
        return [it.start() for it in found], Flow([self._paragraph(it[0].strip()) for it in found])

    def _paragraph(self, text: str) -> Paragraph:
        if self._markup in text:
            return Paragraph("", pictures=len(re.findall("(?:image|figure)::", text)))
        heading = self._heading.match(text)
        return Paragraph(collapsed(heading["title"] if heading else text), bool(heading))
