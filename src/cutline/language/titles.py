"""A sentence as a title: "A cat sits on a laptop." gives "Cat on a laptop"."""

import re
from itertools import pairwise

from cutline.language.shorten import Limit, shorten
from cutline.language.things import tagged_sentences

VERBS = ("VVZ", "VVB", "VVI", "VBZ", "VBB")
BEFORE_A_SETTING = ("PRP", "VVG", "VVN")
TELLING_WORDS = 4
"""A subject of this length, with its article, is a title by itself."""


def title_of(sentence: str, words: int) -> str:
    """The verb goes where the rest can do without it, since a cut would leave it hanging."""
    tagged = next(tagged_sentences(sentence), [])
    for place, (word, after) in enumerate(pairwise(tagged)):
        if place and word.tag in VERBS and tagged[place - 1].text != "to":
            if after.tag in BEFORE_A_SETTING:
                sentence = sentence[: word.start] + sentence[after.start :]
            elif place >= TELLING_WORDS:
                sentence = sentence[: word.start]
            break
    title = shorten(re.sub(r"^An? (?=[a-z])", "", sentence.strip(" ,")), Limit(words)).removesuffix(".")
    return title[:1].upper() + title[1:]
