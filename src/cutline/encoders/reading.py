"""What a reader of text in pictures returns."""

from dataclasses import dataclass, field
from typing import Protocol

from PIL.Image import Image

from cutline.record import Box
from cutline.runtime.checkpoint import Floats


@dataclass(frozen=True)
class ReadWord:
    text: str
    box: Box
    confidence: float
    letter_costs: Floats | None = field(default=None, compare=False, repr=False)
    """What else the word might say, for `ctc.spelling_cost`."""


@dataclass(frozen=True)
class ReadLine:
    words: tuple[ReadWord, ...]
    box: Box
    height: float
    """The size of the print as a fraction of the photo, which the box overstates for a slanted line."""
    upside_down: bool = False

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    @property
    def confidence(self) -> float:
        letters = sum(len(word.text) for word in self.words)
        return sum(word.confidence * len(word.text) for word in self.words) / max(letters, 1)


class Reader(Protocol):
    def read(self, photo: Image) -> tuple[ReadLine, ...]: ...
