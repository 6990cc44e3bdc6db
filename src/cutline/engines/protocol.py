"""What the pipeline asks of a model that writes.

An `Engine` looks at a photo once and returns a `View`, which answers any number of requests about it.
Every view generates. One that can reach its model's logits is also a `SteerableView`.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray
from PIL.Image import Image

SHORT_TASK = "Write a short caption for this image."
"""A prompt that any model follows, however small."""

Logits = NDArray[np.float32]
LogitFilter = Callable[[Sequence[int], Logits], None]
"""One decoding rule: given the reply's tokens so far, the prefix's included, it edits the next logits in place."""


@dataclass(frozen=True)
class Request:
    """A prompt, answered without sampling. All of its text is plain text, even where it spells a control token."""

    prompt: str
    max_tokens: int
    prefix: str = ""
    """The reply's opening words. This and `filters` bind only a `SteerableView`; other views ignore them."""
    filters: tuple[LogitFilter, ...] = ()
    stop: Callable[[str], bool] | None = None
    """Says when the reply so far is enough. It only saves time: a view may write on."""
    beams: int = 1
    """How many beginnings to keep in play. A view may ignore it and decode greedily."""
    schema: Mapping[str, Any] | None = field(default=None, hash=False)
    """The JSON schema of the reply that the prompt asks for. A view may ignore it."""


@dataclass(frozen=True)
class Reply:
    text: str
    """The whole reply, which starts with the prefix where that was honoured."""
    cut: bool = False
    """Whether `max_tokens` ended it."""
    runners_up: tuple[str, ...] = field(default=(), compare=False)
    """The other beams that came to an end, best first."""


class View(Protocol):
    def generate(self, requests: Sequence[Request]) -> list[Reply]:
        """One reply for each request, in order. Raises PhotoError if the model gives none."""
        ...


@runtime_checkable
class SteerableView(View, Protocol):
    def encode(self, text: str) -> list[int]:
        """The tokens of plain text, for filters to work with."""
        ...

    def score(self, prompt: str, replies: Sequence[str]) -> list[float]:
        """For each text, the log-probability that the reply to `prompt` starts with it."""
        ...


@runtime_checkable
class BatchingView(SteerableView, Protocol):
    """One whose time goes by the pass over its weights, whatever the number of sequences in it."""

    def expect(self, prompts: Sequence[str]) -> None:
        """Told of prompts that are about to be scored, it reads them in one pass. Only rounding differs."""
        ...


class Engine(Protocol):
    @property
    def capable(self) -> bool:
        """Whether the model follows long instructions, and so may be asked to write freely from evidence."""
        ...

    def look(self, photo: Image) -> View:
        """Take in an upright RGB photo."""
        ...


@runtime_checkable
class GlancingEngine(Engine, Protocol):
    def glance(self, photo: Image) -> View:
        """A quicker `look`, which sees things as well but reads print worse."""
        ...


def glance(engine: Engine, photo: Image) -> View:
    return engine.glance(photo) if isinstance(engine, GlancingEngine) else engine.look(photo)
