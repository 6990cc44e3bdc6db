"""What a reader of text in pictures returns."""

from dataclasses import dataclass, field
from typing import Protocol, runtime_checkable

from PIL.Image import Image

from cutline.encoders.quads import Corners
from cutline.language.lexicon import is_known
from cutline.language.words import WORD
from cutline.record import Box
from cutline.runtime.checkpoint import Floats

SURE_OF_WORD, SURE_OF_DIGIT, SURE_OF_LETTER, SURE_IF_LISTED = 0.8, 0.9, 0.97, 0.6


@dataclass(frozen=True)
class ReadWord:
    text: str
    box: Box
    confidence: float
    letter_costs: Floats | None = field(default=None, compare=False, repr=False)
    """What else the word might say, for `ctc.spelling_cost`."""
    weakest: float = field(default=1.0, compare=False, repr=False)
    """The confidence of its least sure letter or digit."""

    @property
    def is_doubtful(self) -> bool:
        """Every digit of a number must be sure, and every letter of a name. A listed word's may be less so."""
        if any(map(str.isdigit, self.text)):
            return min(self.confidence, self.weakest) < SURE_OF_DIGIT
        # The list ignores accents, and the OCR takes specks for them.
        is_listed = (it.isascii() and is_known(it) for it in WORD.findall(self.text))
        is_sure = self.weakest >= SURE_OF_LETTER or (self.weakest >= SURE_IF_LISTED and all(is_listed))
        return self.confidence < SURE_OF_WORD or not is_sure


@dataclass(frozen=True)
class ReadLine:
    words: tuple[ReadWord, ...]
    box: Box
    height: float
    """The size of the print as a fraction of the photo, which the box overstates for a slanted line."""
    upside_down: bool = False
    corners: Corners | None = field(default=None, compare=False, repr=False)
    """As fractions of the photo. They show which way the line runs."""

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    @property
    def confidence(self) -> float:
        letters = sum(len(word.text) for word in self.words)
        return sum(word.confidence * len(word.text) for word in self.words) / max(letters, 1)


class Reader(Protocol):
    def read(self, photo: Image) -> tuple[ReadLine, ...]: ...


@runtime_checkable
class PageReader(Protocol):
    """A reader that can also take the time to read every line, however small, and whichever way up the page is."""

    def read_all(self, picture: Image) -> tuple[ReadLine, ...]: ...
