"""The tokens that the COCO caption toolkit scores: Penn Treebank rules, lower case, no punctuation."""

import re
from collections.abc import Sequence

from cutline.metrics import ptb

VERSION = "ptb-1"
"""Stands in every signature. Raise it whenever a change of the rules can move a score."""

_SPLIT_OFF = re.compile(r" (?:'s|n't|-lrb-) ")


def tokenize(caption: str) -> list[str]:
    """The words of `caption` as pycocoevalcap's PTBTokenizer gives them.

    >>> tokenize("A dog's 3.5mm tag (red).")
    ['a', 'dog', "'s", '3.5', 'mm', 'tag', '-lrb-', 'red', '-rrb-']
    """
    return ptb.split(caption)


def split_tokenized(caption: str) -> list[str]:
    """The tokens of a caption that was tokenized before. A no-break space is part of its token."""
    return re.findall("[\\S\xa0]+", caption)


def looks_tokenized(captions: Sequence[str]) -> bool:
    """Whether a Treebank tokenizer wrote these. They are then best left alone: a second pass is not harmless."""
    if any(caption != caption.lower() for caption in captions) or not any(map(_SPLIT_OFF.search, captions)):
        return False
    changed = sum(tokenize(caption) != split_tokenized(caption) for caption in captions)
    return changed <= len(captions) / 100
