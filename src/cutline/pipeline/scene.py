"""The scene check. As in DIRM, a word should rest on a visual concept, so the model is asked about each thing named."""

import math
from collections.abc import Sequence
from dataclasses import replace

from cutline.concepts.questions import (
    COLOUR_INTERCEPT,
    COLOUR_SLOPE,
    colour_odds,
    colour_of,
    colour_question,
    log_odds,
    question,
)
from cutline.encoders.siglip import Siglip
from cutline.engines.protocol import BatchingView, SteerableView, View
from cutline.language.edits import is_covered
from cutline.language.things import Thing, things
from cutline.language.words import content_words
from cutline.pipeline.facts import SCENES, Facts
from cutline.record import MISFIT, Caption, Doubt, Evidence

SLOPE, INTERCEPT = 0.59, 0.02
"""From the log odds of "Yes" against "No" to those of the truth. `benchmarks/scene_check.py fit` fits such a pair."""
DOUBTED = 0.475
"""The highest that doubts under 5% of the true objects in 80 training photos.

A thing that passes gets no mark, since a model that invents a thing will as often confirm it.
"""
MIN_FIT = 0.04
"""SigLIP's cosine between a picture and a caption of it is seldom lower."""


class SceneCheck:
    """Made once for a picture. It remembers its answers, so a thing that many captions name is asked about once.

    Only a view that can score is asked. With `siglip`, each caption is also compared with the picture as a whole.
    """

    def __init__(self, view: View | None, facts: Facts, siglip: Siglip | None = None) -> None:
        self._view = view if isinstance(view, SteerableView) else None
        self._facts, self._siglip = facts, siglip
        self._vouched = set(map(_singular, content_words(" ".join([facts.context, facts.tagged, *facts.subjects]))))
        self._answers: dict[str, float | None] = {}
        self._colours: dict[str, dict[str, float]] = {}

    def inspect(self, captions: Sequence[Caption]) -> list[Caption]:
        """English captions that `check` has marked, with doubts for what is not found."""
        if self._facts.kind not in SCENES:
            return list(captions)
        if isinstance(self._view, BatchingView):
            named = [(thing, caption.text) for caption in captions for thing in self._named(caption)]
            self._view.expect([question(thing) for thing, _ in named])
            self._view.expect([colour_question(thing) for thing, text in named if colour_of(thing, text)])
        return [self._inspected(caption) for caption in captions]

    def _named(self, caption: Caption) -> list[Thing]:
        """The things that only the picture can vouch for."""
        return [
            thing
            for thing in things(caption.text)
            if not is_covered((thing.start, thing.end), _cited(caption))
            and _singular(thing.name.split()[-1]) not in self._vouched
        ]

    def _inspected(self, caption: Caption) -> Caption:
        cited, named = _cited(caption), self._named(caption)
        answered = [(thing, score) for thing in named if (score := self._probability(thing)) is not None]
        claims = [(thing.start, thing.end, score) for thing, score in answered]
        claims += [
            it for thing, score in answered if score >= DOUBTED and (it := self._colour(thing, caption.text, cited))
        ]
        doubts = tuple(Doubt(start, end, round(score, 3)) for start, end, score in sorted(claims) if score < DOUBTED)
        kept = tuple(piece for piece in caption.evidence if not is_covered((piece.start, piece.end), doubts))
        # A caption that names no thing, such as "Lisbon, 2019", resembles no picture, and may still be right.
        misfit = [MISFIT] if named and MISFIT not in caption.warnings and self._is_misfit(caption.text) else []
        return replace(caption, evidence=kept, doubts=doubts, warnings=(*caption.warnings, *misfit))

    def _probability(self, thing: Thing) -> float | None:
        asked = question(thing)
        if self._view and asked not in self._answers:
            odds = log_odds(self._view, asked)
            self._answers[asked] = None if odds is None else _chance(SLOPE * odds + INTERCEPT)
        return self._answers.get(asked)

    def _colour(self, thing: Thing, text: str, cited: Sequence[Evidence]) -> tuple[int, int, float] | None:
        word = colour_of(thing, text)
        if not (self._view and word) or word[0].lower() in self._vouched or is_covered(word.span(), cited):
            return None
        if thing.name not in self._colours:
            self._colours[thing.name] = colour_odds(self._view, thing)
        odds = self._colours[thing.name].get(word[0].lower())
        return None if odds is None else (*word.span(), _chance(COLOUR_SLOPE * odds + COLOUR_INTERCEPT))

    def _is_misfit(self, text: str) -> bool:
        vector = self._facts.vector
        if self._siglip is None or vector is None or not vector.any():
            return False
        (words,) = self._siglip.embed_texts([text.lower().encode(errors="replace").decode()])
        return float(words @ vector) < MIN_FIT


def _cited(caption: Caption) -> list[Evidence]:
    return [piece for piece in caption.evidence if piece.source != "concept"]


def _chance(odds: float) -> float:
    return (1 + math.tanh(odds / 2)) / 2


def _singular(word: str) -> str:
    return word.removesuffix("s")
