"""Which use of a picture each stored record is about, after the document or its pictures have been edited."""

import base64
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from pathlib import PurePath

from cutline.documents.addresses import host
from cutline.documents.document import PictureUse
from cutline.documents.document_file import DocumentFile
from cutline.errors import PhotoError
from cutline.photos.fingerprint import digest
from cutline.record import Record, Spot

THUMBNAIL_SIDE = 4
MAX_COMPARED = 50
MAX_DIFFERENCE = 6
"""Of 255, in any colour of any thumbnail pixel. Saving a picture again, or scaling it, stays below that."""

Keys = tuple[Callable[[int], Hashable], Callable[[int], Hashable]]
"""The same fact, as read from a record and from a use. Each takes an index."""
IN_ORDER: Keys = (lambda _: None, lambda _: None)


def match_uses(records: Sequence[Record], file: DocumentFile, uses: Sequence[PictureUse]) -> dict[int, int]:
    """For each record with a text or a picture that has a place in the document: its index, and that of its use."""
    spots = {
        at: record.spot
        for at, record in enumerate(records)
        if record.spot and (record.captions or record.spot.picture_digest)
    }
    names = {at: PurePath(records[at].image).name for at in spots}
    contexts = {at: (it.heading, it.link, it.caption, it.nearby) for at, it in spots.items()}
    known_names = set(names.values())

    @cache
    def name(at: int) -> str:
        return PurePath(file.name_of(uses[at])).name

    @cache
    def picture(at: int) -> str | None:
        return digest(data) if (data := _local_picture(uses[at])) else None

    @cache
    def context(at: int) -> tuple[str, str, str, str]:
        return _context(uses[at])

    def likeness(record: int, use: int) -> float:
        then, now = (set(" ".join(texts).split()) for texts in (contexts[record], context(use)))
        return len(then & now) / (len(then | now) or 1)

    same_picture: list[Keys] = [
        (
            lambda it: (names[it], spots[it].picture_digest),
            lambda it: name(it) in known_names and (name(it), picture(it)),
        ),
        (lambda it: spots[it].picture_digest, picture),
        (names.get, name),
    ]
    # Where a picture is used more than once, the first of these that leaves as many records as uses decides.
    # If none does, the text round them does.
    same_place: list[Keys] = [
        (contexts.get, context),
        (lambda it: (spots[it].number, len(records)), lambda it: (it, len(uses))),
        IN_ORDER,
        (lambda it: next((caption.text for caption in records[it].captions), None), lambda it: uses[it].alt),
        (lambda it: records[it].alt_before, lambda it: uses[it].alt),
    ]
    found: dict[int, int] = {}
    for identity in same_picture:
        for ours, theirs in _free_groups(spots, range(len(uses)), identity, found):
            if len(ours) == len(theirs) == 1:
                found[ours[0]] = theirs[0]
                continue
            for place in same_place:
                for left, right in _free_groups(ours, theirs, place, found):
                    if len(left) == len(right):
                        found.update(zip(left, right, strict=True))
            for left, right in _free_groups(ours, theirs, IN_ORDER, found):
                for record in left[: len(right)]:
                    found[record] = max(right[:MAX_COMPARED], key=partial(likeness, record)) if right[1:] else right[0]
                    right.remove(found[record])
    return found


def with_context(spot: Spot, use: PictureUse) -> Spot:
    heading, link, caption, nearby = _context(use)
    return replace(spot, heading=heading, link=link, caption=caption, nearby=nearby)


def has_other_picture(use: PictureUse, record: Record) -> bool:
    """Whether the record's picture was replaced. One that is absent or on the web is given the benefit of the doubt."""
    return bool((data := _local_picture(use)) and not is_picture_of(record, data))


def is_picture_of(record: Record, data: bytes) -> bool:
    """A picture is the same after it has been compressed or scaled."""
    if record.spot is None or record.spot.picture_digest in ("", digest(data)):
        return True
    with suppress(ValueError):  # one of them has no thumbnail
        then, now = base64.b64decode(record.spot.thumbnail), base64.b64decode(thumbnail(data))
        return max(abs(one - other) for one, other in zip(then, now, strict=True)) <= MAX_DIFFERENCE
    return False


def thumbnail(data: bytes) -> str:
    """A few pixels in base 64, or nothing if the picture cannot be decoded."""
    from PIL.Image import Resampling

    from cutline.photos.decode import decode

    with suppress(PhotoError):
        pixels = decode(data, max_side=256).resize((THUMBNAIL_SIDE, THUMBNAIL_SIDE), Resampling.BOX)
        return base64.b64encode(pixels.tobytes()).decode()
    return ""


def _context(use: PictureUse) -> tuple[str, str, str, str]:
    """The heading, link, caption and nearby text, as a record's `spot` has them."""
    surroundings = use.surroundings()
    link = surroundings.control and surroundings.control.target
    return surroundings.heading, link or "", surroundings.caption, surroundings.nearby


def _local_picture(use: PictureUse) -> bytes | None:
    with suppress(PhotoError):
        return None if host(use.address) else use.picture()
    return None


def _free_groups(
    records: Collection[int], uses: Iterable[int], keys: Keys, found: dict[int, int]
) -> list[tuple[list[int], list[int]]]:
    """The records and the uses that share a key, among those that are not `found` yet."""
    groups: dict[Hashable, tuple[list[int], list[int]]] = {}
    for record in records:
        if record not in found:
            groups.setdefault(keys[0](record), ([], []))[0].append(record)
    taken = {found.get(record) for record in records}
    for use in uses if groups else ():
        if use not in taken and (group := groups.get(keys[1](use))):
            group[1].append(use)
    return [group for group in groups.values() if group[1]]
