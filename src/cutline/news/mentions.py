"""A name in all its spellings, and where a text mentions it."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from cutline.language.words import fold
from cutline.record import Span

NameType = Literal["PERSON", "GPE", "EVENT", "ORG", "LOC", "DATE", "OTHER"]

TOKEN = re.compile(r"[^\W_]+")
JOINT = re.compile(r"[ .,&'’/-]{1,3}")  # what may stand between two words of a name

_folded = lru_cache(2**14)(fold)  # an article is searched many times over


@dataclass(frozen=True)
class Name:
    text: str
    """The fullest spelling: "Nick Faldo"."""
    type: NameType
    aliases: tuple[str, ...] = ()
    """Shorter ones: "Faldo"."""


@dataclass(frozen=True)
class Mention:
    name: Name
    start: int
    end: int

    @property
    def span(self) -> Span:
        return self.start, self.end


def name_key(text: str) -> tuple[str, ...]:
    """What two spellings of a name share, whatever their case, accents and punctuation."""
    return tuple(_folded(token) for token in TOKEN.findall(text))


def is_part(part: tuple[str, ...], whole: tuple[str, ...]) -> bool:
    return any(whole[at : at + len(part)] == part for at in range(len(whole) - len(part) + 1))


class NameFinder:
    def __init__(self, names: Iterable[Name]) -> None:
        self.names = tuple(names)
        self._by_first_word = defaultdict(list)
        spellings = [(name.text, name) for name in self.names]
        spellings += [(alias, name) for name in self.names for alias in name.aliases]
        for spelling, name in sorted(spellings, key=lambda pair: -len(name_key(pair[0]))):
            if key := name_key(spelling):
                self._by_first_word[key[0]].append((key, spelling, name))

    def find(self, text: str) -> list[Mention]:
        """The longest name at each place. One word in lower case is a common word: "turkey" is not "Turkey"."""
        tokens = list(TOKEN.finditer(text))
        words = tuple(_folded(token[0]) for token in tokens)
        mentions: list[Mention] = []
        for at, token in enumerate(tokens):
            if words[at] not in self._by_first_word or (mentions and token.start() < mentions[-1].end):
                continue
            for key, spelling, name in self._by_first_word[words[at]]:
                run = tokens[at : at + len(key)]
                gaps = (text[before.end() : after.start()] for before, after in itertools.pairwise(run))
                is_common = len(key) == 1 and token[0].islower() and not spelling.islower()
                if words[at : at + len(key)] == key and not is_common and all(map(JOINT.fullmatch, gaps)):
                    mentions.append(Mention(name, token.start(), run[-1].end()))
                    break
        return mentions
