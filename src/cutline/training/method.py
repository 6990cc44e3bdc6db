"""What training, evaluation and captioning ask of a paper's method."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from pathlib import Path
from typing import ClassVar, Generic, Self, TypeVar

import torch
from torch import Tensor, nn

from cutline.files import read_text
from cutline.record import Box, Caption, Concept, Evidence, Source
from cutline.training.features.load import FeatureSample
from cutline.training.features.source import Features
from cutline.training.schedule import Stage
from cutline.training.settings import AnySettings, Data
from cutline.training.vocabulary import Vocabulary

CUT = "cut short at the length that the model was trained for"

T = TypeVar("T")
Words = Mapping[str, Sequence[str]]
"""The lists of words that a model is built on, as vocabulary.json holds them."""


@dataclass(frozen=True)
class ModelOutput:
    """A model's own words for one image, before any clean-up."""

    captions: tuple[Caption, ...]
    concepts: tuple[Concept, ...] = ()
    measures: Mapping[str, float] = field(default_factory=dict)
    """Of the model's inner steps, such as its anchors and drafts. Empty unless it was given references."""


class Method(nn.Module, ABC, Generic[AnySettings]):
    """A network, with its way to learn and to write."""

    title: ClassVar[str]
    reads_text: ClassVar[bool]
    presets: Mapping[str, AnySettings]

    def __init__(self, settings: AnySettings, words: Words, feature_width: int) -> None:
        super().__init__()
        self.settings, self.words, self.feature_width = settings, words, feature_width
        self.vocabulary = Vocabulary(words["words"])

    @classmethod
    @abstractmethod
    def choose_words(cls, settings: AnySettings, train: Sequence[FeatureSample]) -> Words: ...

    @abstractmethod
    def stages(self) -> list[Stage]: ...

    @abstractmethod
    def forward(self, batch: Sequence[FeatureSample], stage: Stage, step: int) -> dict[str, Tensor]:
        """The terms of the loss, each with its weight applied."""

    @abstractmethod
    def write(
        self, images: Sequence[Features], n: int = 1, beam: int | None = None, references: Sequence[Sequence[str]] = ()
    ) -> list[ModelOutput]:
        """Up to `n` captions for each image. `references` serve the measures and the oracles alone."""

    def prepare(self, train: Sequence[FeatureSample], encoder: str | None = None) -> Self:
        """Take whatever learning needs besides the batches. `encoder` is the SigLIP that made the features, if any."""
        return self

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device


def vocabulary_for(captions: Iterable[Iterable[str]], data: Data) -> Vocabulary:
    if data.vocabulary:
        return Vocabulary(read_text(Path(data.vocabulary)).lower().split())
    return Vocabulary.count(captions, data.min_count)


def random_subset(captions: Sequence[T], limit: int) -> list[T]:
    return list(captions) if len(captions) <= limit else [captions[at] for at in torch.randperm(len(captions))[:limit]]


def caption_of(
    words: Sequence[str], source: Source, boxes: Mapping[int, Box | None], *, cut: bool, anchor: str | None = None
) -> Caption:
    """`boxes` has the index of each word that `source` is evidence for, with its box if it has one."""
    starts = list(accumulate((len(word) + 1 for word in words), initial=0))
    evidence = tuple(Evidence(starts[at], starts[at + 1] - 1, source, box) for at, box in boxes.items())
    return Caption(" ".join(words), anchor, evidence, warnings=(CUT,) * cut)
