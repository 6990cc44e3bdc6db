"""A set of captioned images, whichever format it came in."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from cutline.errors import CutlineError


@dataclass(frozen=True, slots=True)
class Entry:
    """What a data set says about one image."""

    image: str
    """A path or file name where the set gives one, or else the id."""
    captions: tuple[str, ...] = ()
    """Empty if the set holds no captions at all. A caption that failed or was left blank is ""."""
    id: str | None = None
    split: str | None = None
    text: tuple[str, ...] | None = None
    """What OCR read in the picture, if the set records that."""
    articles: tuple[str, ...] = ()
    """Ids of articles, best first, with "" for a rank left open."""


@dataclass(frozen=True)
class Dataset:
    name: str
    format: str
    entries: tuple[Entry, ...]
    """One for each image, in the order of the file."""

    def only(self, split: str) -> "Dataset":
        chosen = tuple(entry for entry in self.entries if (entry.split or "").casefold() == split.casefold())
        if not chosen:
            known = ", ".join(sorted({entry.split for entry in self.entries if entry.split})) or "none"
            raise CutlineError(f"{self.name} has no split {split!r} (it has: {known})")
        return replace(self, entries=chosen)


def merged(rows: Iterable[Entry]) -> tuple[Entry, ...]:
    """One entry for each image, with the captions of all its rows."""
    by_image: dict[str, list[Entry]] = {}
    for row in rows:
        by_image.setdefault(row.image, []).append(row)
    return tuple(
        replace(same[0], captions=tuple(caption for row in same for caption in row.captions)) if same[1:] else same[0]
        for same in by_image.values()
    )


def latest(rows: Iterable[Entry]) -> tuple[Entry, ...]:
    """One entry for each image: its last."""
    return tuple({row.image: row for row in rows}.values())
