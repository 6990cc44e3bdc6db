"""What a photo is: its picture. Its place only tells it from its copies, and says where to look first."""

import os
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, product
from pathlib import Path

from cutline.errors import PhotoError
from cutline.photos.find import is_clutter, is_photo
from cutline.photos.fingerprint import picture_digest, stamp

MAX_SEARCHED = 200_000
"""How many files and folders a search looks at, round the places that photos have left."""
MAX_STRANGERS = 2_000
"""How many photos are decoded although they share neither a name nor a time with one that is lost."""
TELLING_PARTS = 4
"""Copies of one picture are told apart by this many of their paths' last parts."""


def place_of(path: Path | str) -> Path:
    """One spelling for a file's path. A link to a photo has sidecars of its own, so only the folder is resolved."""
    folder, name = os.path.split(path)
    with suppress(ValueError):  # a name that no file can have
        folder = os.path.realpath(folder)
    return Path(folder, name)


def picture_at(path: Path) -> str:
    """The digest of the picture there, or nothing if there is none to read."""
    try:
        return picture_digest(path)
    except PhotoError:
        return ""


@dataclass(frozen=True)
class Sighting:
    """A photo, as and where it was last seen. The first histories kept no `stamp` and no `picture`."""

    place: Path
    stamp: str
    picture: str

    @property
    def time(self) -> str:
        return _time(self.stamp)

    def is_at(self, place: Path) -> bool:
        if not (now := stamp(place)):
            return False
        return not self.picture or self._has_not_changed(place, now) or picture_at(place) == self.picture

    def seems_at(self, place: Path) -> bool:
        """A guess that opens no file. Moving a photo keeps its time, and so does embedding a caption."""
        return bool(now := stamp(place)) and self.time in ("", _time(now))

    def _has_not_changed(self, place: Path, now: str) -> bool:
        """Elsewhere, a name, a size and a time may coincide, if an archive or a card has rounded the time."""
        if now != self.stamp or place == self.place:
            return now == self.stamp
        return place.name == self.place.name and not self.time.endswith("0" * 7) and not self.place.parent.exists()


def reunite(
    lost: Collection[Sighting],
    files: Iterable[Path],
    *,
    named: bool,
    accept: Callable[[Sighting, Path], bool] = lambda *_: True,
) -> dict[Sighting, Path]:
    """Which of `files` each lost photo is now. No file is taken for two.

    Among files that the user has not `named`, one counts only if it has kept its time and has no rival.
    """
    if not lost:
        return {}
    seen = list(_sightings(lost, files, named))
    found: dict[Sighting, Path] = {}
    taken: set[Path] = set()
    for by_time, parts in product((True, False), range(TELLING_PARTS, -1, -1)):
        alike = defaultdict(list)
        for file in seen:
            if file.place not in taken:
                alike[_likeness(file, by_time, parts)].append(file)
        for photo in lost:
            if photo in found or not (named or by_time or not photo.picture) or not (photo.picture or parts):
                continue
            files_alike = (file.place for file in alike.get(_likeness(photo, by_time, parts), ()))
            fitting = list(islice((place for place in files_alike if place not in taken and accept(photo, place)), 2))
            if len(fitting) == 1 or (fitting and named):
                found[photo] = fitting[0]
                taken.add(fitting[0])
    return found


def surroundings(lost: Iterable[Path], others: Iterable[Path] = (), folders: Iterable[Path] = ()) -> Iterator[Path]:
    """The photos in what is left of the `lost` ones' folders, in the folder that they share with the `others`, and in
    `folders`. The search enters no other drive, which might be a backup."""
    homes = list(dict.fromkeys(place.parent for place in lost))
    shared = []
    with suppress(ValueError):  # they have no drive in common
        shared.append(Path(os.path.commonpath([*homes, *{place.parent for place in others}])))
    roots = (next(filter(os.path.isdir, (home, *home.parents)), None) for home in (*homes, *shared, *folders))
    entries = _walk(dict.fromkeys(root for root in roots if root and root != root.parent))
    return (Path(entry.path) for entry in islice(entries, MAX_SEARCHED) if is_photo(entry.name))


def _sightings(lost: Collection[Sighting], files: Iterable[Path], named: bool) -> Iterator[Sighting]:
    """The files that might be among the lost photos, with their pictures."""
    unchanged = {(photo.place.name, photo.stamp): photo for photo in lost if photo.picture}
    times, names = {photo.time for photo in unchanged.values()}, {name for name, _ in unchanged}
    names_alone = {photo.place.name for photo in lost if not photo.picture}
    strangers = MAX_STRANGERS if named and unchanged else 0
    for place in files:
        if not (now := stamp(place)):
            continue
        if place.name in names_alone:
            yield Sighting(place, "", "")
        if _time(now) not in times and not (named and place.name in names) and (strangers := strangers - 1) < 0:
            continue
        photo = unchanged.get((place.name, now))
        if picture := photo.picture if photo and photo.is_at(place) else picture_at(place):
            yield Sighting(place, now, picture)


def _likeness(photo: Sighting, by_time: bool, parts: int) -> tuple[object, ...]:
    return photo.picture, by_time and photo.time, photo.place.parts[::-1][:parts]


def _time(stamped: str) -> str:
    return stamped.partition("@")[2]


def _walk(roots: Iterable[Path]) -> Iterator[os.DirEntry[str]]:
    visited = set()
    for root in roots:
        waiting = deque([str(root)])
        while waiting:
            if (folder := waiting.popleft()) in visited:
                continue
            visited.add(folder)
            with suppress(OSError), os.scandir(folder) as entries:
                for entry in entries:
                    if not is_clutter(entry.name):
                        yield entry
                        if entry.is_dir(follow_symlinks=False) and not os.path.ismount(entry.path):
                            waiting.append(entry.path)
