"""A caption's sentence beside the article's: which words they share, and whether the sense was kept."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from cutline.language.words import WORD, content_words, fold
from cutline.record import Span

QUALIFIER = re.compile(
    r"\b(?:if|unless|provided|den(?:y|ies|ied)|acquitted|cleared|overturned|quashed|innocent|false(?:ly)?|untrue"
    r"|according to)\b",
    re.IGNORECASE,
)
STEM = 5  # letters


def keeps_qualifiers(text: str, source: str) -> bool:
    """A condition, a denial or a source is never an aside."""
    return len(QUALIFIER.findall(text)) >= len(QUALIFIER.findall(source))


def shared_runs(text: str, source: str) -> Iterator[tuple[Span, Span]]:
    """Each run of words that `text` takes from `source`, in order: its place in the one and in the other."""
    ours, theirs = list(WORD.finditer(text)), list(WORD.finditer(source))
    matcher = SequenceMatcher(None, [fold(it[0]) for it in ours], [fold(it[0]) for it in theirs], autojunk=False)
    for here, there, size in matcher.get_matching_blocks()[:-1]:
        yield (ours[here].start(), ours[here + size - 1].end()), (theirs[there].start(), theirs[there + size - 1].end())


def stems(text: str) -> set[str]:
    return {word[:STEM] for word in content_words(text)}
