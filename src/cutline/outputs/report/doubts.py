"""Why a person should look a record over."""

from dataclasses import replace

from cutline.outputs.plain import captions_fingerprint
from cutline.record import Caption, Record


def current_captions(record: Record) -> tuple[Caption, ...]:
    """Once captions have been retyped in a text editor, their evidence points at the wrong words, so it is left out."""
    if record.captions_fingerprint in (None, captions_fingerprint(record)):
        return record.captions
    return tuple(replace(caption, evidence=()) for caption in record.captions)


def doubts(record: Record) -> list[str]:
    """One line for each unverified claim and each warning in the record's captions."""
    found = []
    for caption in current_captions(record):
        claims = [caption.text[item.start : item.end] for item in caption.evidence if item.source == "unverified"]
        found += [f"Only the model vouches for “{claim}”." for claim in claims]
        found += [f"{warning[:1].upper()}{warning[1:].rstrip('.')}." for warning in caption.warnings]
    return list(dict.fromkeys(found))


def status(record: Record) -> str:
    """Where the record stands: failed, doubtful, pending, accepted, edited or rejected."""
    if record.error is not None:
        return "failed"
    return "doubtful" if record.review == "pending" and doubts(record) else record.review
