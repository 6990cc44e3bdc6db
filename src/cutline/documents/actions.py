"""What a button does, where nothing but its markup and its icon can tell."""

import re
import tomllib
from functools import cache, cached_property
from importlib.resources import files

import numpy as np

from cutline.encoders.siglip import Siglip
from cutline.runtime.checkpoint import Floats
from cutline.signs.kinds import TEMPERATURE

SURE = 0.8


def action_in(hints: str) -> str | None:
    """ "Search" for "btn-search" or "doSearch()"."""
    words = [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", hints)]
    return next((action for word in words for action, names in _actions().items() if word in names), None)


class Icons:
    def __init__(self, siglip: Siglip) -> None:
        self._siglip = siglip

    def action(self, vector: Floats) -> str | None:
        odds = np.exp(TEMPERATURE * (self._vectors @ vector).astype(np.float64))
        return list(_actions())[odds.argmax()] if odds.max() >= SURE * odds.sum() else None

    @cached_property
    def _vectors(self) -> Floats:
        return self._siglip.embed_texts([f"a {names[0]} icon." for names in _actions().values()])


@cache
def _actions() -> dict[str, list[str]]:
    return tomllib.loads(files(__package__).joinpath("actions.toml").read_text("utf-8"))
