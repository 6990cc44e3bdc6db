"""A picture's kind, such as a chart, and its form within that kind, such as a line chart.

SigLIP's vector ranks the kinds, and the pixels and the words that were read rule some out.
"""

import tomllib
from collections.abc import Mapping, Sequence
from functools import cache, partial
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
from PIL.Image import Image

from cutline.encoders.reading import ReadLine
from cutline.encoders.siglip import DEFAULT_SIGLIP, Siglip
from cutline.encoders.text_vectors import text_vectors
from cutline.reading.flat import evenness, is_featureless
from cutline.record import Kind
from cutline.runtime.checkpoint import Floats

KindScores = Mapping[Kind, float]

LEARNT_FORMS = Path(__file__).with_name("forms.npz")
"""For some tables, a linear correction to the prompts' odds. `python -m recipes.forms.fit` makes it."""
TRUST_IN_PROMPTS = 0.5
TEMPERATURE = 117
"""SigLIP's temperature, which turns its cosines into log odds."""
PRIOR = 2.5
"""What the pixels add to a kind's log odds where they speak for it."""
CAMERA_EVENNESS, DRAWN_EVENNESS = 0.5, 0.7
ICON_SIDE, RULE_SIDE = 64, 32
STRIP, RULE = 4, 8
"""Length over breadth."""
FEWEST_WORDS: Mapping[Kind, int] = {"document": 3}
MOST_WORDS: Mapping[Kind, int] = {"decoration": 0, "unclear": 0, "icon": 2, "logo": 25}


class KindFinder:
    def __init__(self, siglip: Siglip) -> None:
        self._vectors = {kind: text_vectors(siglip, texts) for kind, texts in _table("kinds").items()}

    def scores(self, picture: Image, vector: Floats) -> KindScores:
        """The log odds of each kind that the pixels allow. A photo is always among them."""
        short, long = sorted(picture.size)
        if short <= RULE_SIDE and long >= RULE * short:
            return {"decoration": 2, "screenshot": 1, "photo": 0}
        odds = {kind: TEMPERATURE * (vectors @ vector) for kind, vectors in self._vectors.items()}
        if not np.ptp(np.concatenate(list(odds.values()))):  # SigLIP scores all kinds alike
            return {"photo": 0}
        scores = {kind: float(np.logaddexp.reduce(each)) for kind, each in odds.items()}
        even, is_strip = evenness(picture), long >= STRIP * short
        if long <= ICON_SIDE:
            scores["icon"] += PRIOR
        elif even < CAMERA_EVENNESS:
            scores["photo"] += PRIOR
        # Decorations and unclear pictures go undescribed, so the pixels must agree with SigLIP.
        if even < DRAWN_EVENNESS and not is_strip:
            del scores["decoration"]
        if is_featureless(picture) and not is_strip:
            scores["unclear"] += PRIOR
        else:
            del scores["unclear"]
        return scores


def likeliest(scores: KindScores, lines: Sequence[ReadLine] | None = None) -> Kind:
    """`lines` is None while the picture is unread."""
    words = sum(not word.is_doubtful and len(word.text) > 1 for line in lines or () for word in line.words)
    fitting = (
        kind for kind in scores if lines is None or FEWEST_WORDS.get(kind, 0) <= words <= MOST_WORDS.get(kind, words)
    )
    return max(fitting, key=scores.__getitem__)


class FormFinder:
    def __init__(self, siglip: Siglip) -> None:
        self._vectors = cache(partial(text_vectors, siglip))
        with np.load(LEARNT_FORMS) as stored:
            self._learnt = dict(stored) if siglip.name == DEFAULT_SIGLIP else {}

    def find(self, kind: Kind, vector: Floats) -> tuple[str, ...]:
        """The forms that SigLIP is fairly sure of. A photo has one only if it shows a packet."""
        if kind != "photo":
            return self._surest(kind, vector) if kind in _table("forms") else ()
        if not self._surest("packet", vector):
            return ()
        return (*(self._surest("container", vector) or ("packet",)), *self._surest("goods", vector))

    def odds(self, table: str, vector: Floats) -> Floats:
        """The log odds of each of a table's names by its prompts alone, and last those of none."""
        each = (self._vectors(texts) @ vector if texts else () for texts in _prompts(table))
        return np.array([np.logaddexp.reduce(TEMPERATURE * np.array(cosines)) for cosines in each], np.float32)

    def _surest(self, table: str, vector: Floats) -> tuple[str, ...]:
        odds = self.odds(table, vector)
        if table in self._learnt:
            odds = TRUST_IN_PROMPTS * odds + vector @ self._learnt[table]
        shares = zip(form_names(table), np.exp(odds - np.logaddexp.reduce(odds)), strict=False)
        return tuple(name for name, share in shares if share > _table("forms")[table]["sure"])


def all_prompts() -> list[str]:
    lists = (*_table("kinds").values(), *(texts for table in _table("forms") for texts in _prompts(table)))
    return [text for texts in lists for text in texts]


def form_names(table: str) -> list[str]:
    return [entry.partition("|")[0] for entry in _table("forms")[table]["names"]]


def _prompts(table: str) -> list[tuple[str, ...]]:
    about = _table("forms")[table]
    groups = (*(entry.split("|") for entry in about["names"]), about.get("others", ()))
    return [tuple(map(about["prompt"].format, group)) for group in groups]


@cache
def _table(name: str) -> dict[Any, Any]:
    return tomllib.loads(files(__package__).joinpath(f"{name}.toml").read_text("utf-8"))
