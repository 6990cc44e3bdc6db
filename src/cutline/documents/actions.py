"""What a button does, by the words in its markup."""

import re
import tomllib
from functools import cache
from importlib.resources import files


def action_in(hints: str) -> str | None:
    """As "Search" for "btn-search" or "doSearch()"."""
    words = [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", hints)]
    return next((action for word in words for action, names in actions().items() if word in names), None)


@cache
def actions() -> dict[str, list[str]]:
    return tomllib.loads(files(__package__).joinpath("actions.toml").read_text("utf-8"))
