"""An English word list. It tells a name from a plain word, and a whole word from a misread or cut-off one."""

import gzip
from collections import defaultdict
from functools import cache
from importlib.resources import files

from cutline.language.words import fold


def is_plain_word(word: str) -> bool:
    """Whether English writes this word in lower case, as it does "pizza" but not "Lisbon"."""
    return any(entry.islower() for entry in _entries_for(word))


def is_known(word: str) -> bool:
    """Whether this is a word, or a name that the list has."""
    return bool(_entries_for(word))


def is_acronym(word: str) -> bool:
    entries = _entries_for(word)
    return any(entry.isupper() for entry in entries) and not any(entry.islower() for entry in entries)


def one_letter_away(word: str) -> list[str]:
    """The listed words that changing, adding or dropping one letter gives, folded."""
    letters = fold(word)
    edits = {
        letters[:place] + letter + letters[place + dropped :]
        for place in range(len(letters) + 1)
        for dropped in (0, 1)
        for letter in ("", *"abcdefghijklmnopqrstuvwxyz")
    }
    return sorted(edit for edit in edits - {letters} if edit in _entries())


def _entries_for(word: str) -> list[str]:
    stem = word[:-2] if word.lower().endswith(("'s", "’s")) else word
    return _entries().get(fold(stem), [])


@cache
def _entries() -> dict[str, list[str]]:
    listed = gzip.decompress(files(__package__).joinpath("data", "words.txt.gz").read_bytes()).decode().split()
    entries = defaultdict(list)
    for entry in listed:
        entries[entry.lower() if entry.isascii() else fold(entry)].append(entry)
    return dict(entries)
