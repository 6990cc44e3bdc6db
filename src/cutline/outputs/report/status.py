"""Where a record stands, and why a person should look it over."""

import math
from dataclasses import replace

from cutline.language.edits import doubted_words
from cutline.outputs.plain import chosen, is_retyped
from cutline.record import MISFIT, Caption, Record


def current_captions(record: Record) -> tuple[Caption, ...]:
    """Once captions have been retyped in a text editor, their marks point at the wrong words, so they are left out."""
    if not is_retyped(record):
        return record.captions
    return tuple(replace(caption, evidence=(), doubts=(), confidence=None) for caption in record.captions)


def doubts(record: Record) -> list[str]:
    """One line for each doubt, each unverified claim and each warning in the chosen captions."""
    found = []
    for caption in chosen(current_captions(record)):
        found += [f"The picture may not show “{words}”." for words in doubted_words(caption)]
        claims = [caption.text[item.start : item.end] for item in caption.evidence if item.source == "unverified"]
        doubt = "The reading “{}” is doubtful." if caption.style == "text" else "Only the model says “{}”."
        found += [doubt.format(claim) for claim in claims]
        found += [f"{warning[:1].upper()}{warning[1:].rstrip('.')}." for warning in caption.warnings]
    return list(dict.fromkeys(found))


def rank(record: Record) -> tuple[bool, float, int]:
    """Lowest for a caption of another picture, then for the least likely to be right, then for the most remarks."""
    captions = chosen(current_captions(record))
    is_of_this_picture = all(MISFIT not in caption.warnings for caption in captions)
    return is_of_this_picture, min(map(_chance, captions), default=1), -len(doubts(record))


def _chance(caption: Caption) -> float:
    """Without a judge's confidence, it is a half times the chance that each doubted word is true."""
    return math.prod((0.5, *(it.score for it in caption.doubts))) if caption.confidence is None else caption.confidence


def status(record: Record) -> str:
    """Where the record stands: failed, doubtful, pending, accepted, edited or rejected."""
    if record.error is not None:
        return "failed"
    return "doubtful" if record.review == "pending" and doubts(record) else record.review
