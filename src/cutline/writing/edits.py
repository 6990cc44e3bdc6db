"""A caption through any edit, whether a cut, a translation or a reviewer's. Its evidence follows its words."""

import re
from collections.abc import Iterable
from dataclasses import replace

from cutline.language.words import fold
from cutline.record import Caption, Evidence, Span

# Thai, Lao and the East Asian scripts touch a foreign name without a space, so they are no part of it.
LETTER = r"[^\W_\u0e00-\u0eff\u2e80-\ud7ff\uf900-\ufaff]"


def reworded(caption: Caption, text: str) -> Caption:
    """What pointed at words that changed is dropped, so it vouches for nothing new."""
    carried: list[Evidence] = []
    for piece in caption.evidence:
        places = (span for span in find(caption.text[piece.start : piece.end], text) if not is_covered(span, carried))
        if nearest := min(places, key=lambda span: abs(span[0] - piece.start), default=None):
            carried.append(replace(piece, start=nearest[0], end=nearest[1]))
    anchor = caption.anchor if caption.anchor and fold(caption.anchor) in fold(text) else None
    return replace(caption, text=text, anchor=anchor, evidence=in_order(carried))


def find(words: str, text: str) -> list[Span]:
    """Where `text` has these whole words, in any case. "3" is not found in "3,000"."""
    before = rf"(?<!{LETTER})(?<!\d[.,](?=\d))" * words[:1].isalnum()
    after = rf"(?!{LETTER})(?!(?<=\d)[.,]\d)" * words[-1:].isalnum()
    return [match.span() for match in re.finditer(before + re.escape(words) + after, text, re.IGNORECASE)]


def is_covered(span: Span, evidence: Iterable[Evidence]) -> bool:
    return any(piece.start < span[1] and span[0] < piece.end for piece in evidence)


def in_order(evidence: Iterable[Evidence]) -> tuple[Evidence, ...]:
    return tuple(sorted(evidence, key=lambda piece: piece.start))
