"""Writing a sign's words as a person would copy them into a sentence."""

import re

from cutline.language.lexicon import is_acronym, is_known
from cutline.language.words import WORD

SMALL_WORDS = frozenset({"a", "an", "and", "at", "by", "for", "in", "of", "on", "or", "the", "to"})


def readable(phrase: str) -> str:
    """ "BANK OF THE USA" becomes "Bank of the USA". Screen readers may spell out a word that is all capitals."""
    return WORD.sub(lambda word: _readable_word(word[0], first=word.start() == 0), phrase)


def _readable_word(word: str, *, first: bool) -> str:
    letters = re.sub(r"['’][sS]$", "", word)
    is_shouted = sum(map(str.isupper, letters)) > max(len(letters) / 2, 1)
    if not is_shouted or not letters.isalpha() or is_acronym(word):
        return word
    if word.lower() in SMALL_WORDS and not first:
        return word.lower()
    can_be_said = re.search("[aeiouy]", letters, re.I) and (len(letters) > 3 or (is_known(word) and len(letters) > 2))
    return word.capitalize() if can_be_said or word.lower() in SMALL_WORDS | {"no", "go", "we", "my", "up"} else word
