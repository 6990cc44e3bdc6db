"""Finding and comparing words."""

import re
import unicodedata
from difflib import SequenceMatcher

WORD = re.compile(r"[^\W_]+(?:(?:['’&]|(?<=\d)[.,:](?=\d))[^\W_]+)*")
"""A word or number. "Larry's", "AT&T" and "3,000" are one each; a hyphen divides."""

ARTICLES = frozenset({"a", "an", "the"})
PREPOSITIONS = frozenset(
    {"about", "above", "across", "against", "along", "alongside", "amid", "among", "around", "at", "atop", "behind"}
    | {"below", "beneath", "beside", "between", "by", "down", "during", "for", "from", "in", "inside", "into", "near"}
    | {"of", "off", "on", "onto", "outside", "over", "past", "through", "to", "toward", "towards", "under"}
    | {"underneath", "up", "with", "within", "without"}
)
CONNECTIVES = frozenset({"and", "as", "but", "or", "that", "where", "which", "while", "who", "whose"})
AUXILIARIES = frozenset({"are", "be", "been", "being", "can", "had", "has", "have", "is", "was", "were", "will"})
DETERMINERS = ARTICLES | {"another", "her", "his", "its", "my", "our", "some", "their", "these", "this", "your"}
FUNCTION_WORDS = DETERMINERS | PREPOSITIONS | CONNECTIVES | AUXILIARIES | {"it", "there", "they", "we", "you"}

MONTHS = "January February March April May June July August September October November December".split()
MONTH = f"(?:{'|'.join([*MONTHS, 'Sept', *(month[:3] for month in MONTHS)])})"
"""A pattern for a month's name, whole or short."""


def fold(text: str) -> str:
    """Only the letters and digits, in lower case and without accents: what two spellings must share to be one."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text.casefold())))


def folded_words(text: str) -> list[str]:
    return [fold(word) for word in WORD.findall(text)]


def content_words(text: str) -> set[str]:
    return set(folded_words(text)) - FUNCTION_WORDS


def similarity(first: str, second: str) -> float:
    """From 0 to 1, by the runs of letters that the two share."""
    return SequenceMatcher(None, fold(first), fold(second), autojunk=False).ratio()


def count_words(text: str) -> int:
    return len(text.split())
