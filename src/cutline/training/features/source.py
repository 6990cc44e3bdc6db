"""Where features come from."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from typing import ClassVar, Literal

import numpy as np

from cutline.runtime.checkpoint import Floats
from cutline.training.data.example import Example
from cutline.training.features.features import BOX, Features, rows

Kind = Literal["siglip", "bottom-up", "mmf", "none"]
Extracted = Iterator[tuple[str, Features | str]]
"""For each key its features, or why there are none."""


class Source(ABC):
    kind: ClassVar[Kind]
    lacking: ClassVar[str]
    """Completes "3 images with ..." for those that the source does not have."""

    def __init__(self, *, with_text: bool) -> None:
        self.with_text = with_text

    @abstractmethod
    def identity(self, example: Example) -> object | None:
        """All that the image's features depend on, or None if it is plain that there are none."""

    @abstractmethod
    def extract(self, wanted: Mapping[str, Example]) -> Extracted: ...

    def given_text(self, example: Example) -> object:
        return (example.words, example.word_boxes) if self.with_text else None

    def with_given_tokens(self, example: Example, regions: Floats, looks: Floats | None = None) -> Features:
        """Add the data set's own OCR tokens. Their look and their boxes are zeros where it has none."""
        words = (example.words or ()) if self.with_text else ()
        if looks is None:
            looks = np.zeros((len(words), regions.shape[1] - BOX), np.float32)
        boxes = example.word_boxes if words and example.word_boxes else np.zeros((len(words), BOX))
        return Features(regions, rows(looks, boxes), words)


class WordsAlone(Source):
    """For a set that has OCR tokens and no pictures."""

    kind = "none"
    lacking = "no OCR tokens"

    def identity(self, example: Example) -> object | None:
        return None if example.words is None else self.given_text(example)

    def extract(self, wanted: Mapping[str, Example]) -> Extracted:
        for key, example in wanted.items():
            yield key, self.with_given_tokens(example, np.zeros((1, BOX), np.float32))
