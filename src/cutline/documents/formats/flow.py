"""A document as a row of paragraphs, among which a picture finds its heading and its neighbours."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from cutline.documents.document import Setting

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

    def setting(self, place: int, *, caption: str = "", fallback_heading: str = "", **known: Any) -> Setting:
        """For a picture in the paragraph at `place`. Text beyond a heading belongs to another section."""
        own, heading = self._paragraphs[place], self._at(self._headings, bisect_right(self._headings, place) - 1)
        last, following = bisect_left(self._worded, place) - 1, bisect_right(self._worded, place)
        before, after = self._at(self._worded, last), self._at(self._worded, following)
        caption = caption or next((it.text for it in (own, after) if it.is_caption or NUMBERED.match(it.text)), "")
        start = self._worded[last] + 1 if last >= 0 else 0
        end = self._worded[following] if following < len(self._worded) else len(self._paragraphs)

        def prose(paragraph: Paragraph) -> str:
            return "" if paragraph.is_heading or paragraph.text == caption else paragraph.text

        return Setting(
            heading=heading.text or fallback_heading,
            caption=caption,
            before="" if own.is_heading else prose(before),
            beside="" if own.text == caption else own.text,
            after=prose(after),
            has_rivals=self._pictures_before[end] - self._pictures_before[start] > 1,
            **known,
        )

    def _at(self, places: Sequence[int], index: int) -> Paragraph:
        return self._paragraphs[places[index]] if 0 <= index < len(places) else Paragraph("")
