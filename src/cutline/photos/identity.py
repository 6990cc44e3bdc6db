"""Recognising a file after it has moved.

A photo is known by its pixels. Its place only tells it from its copies, and says where to look first.
A document has no such mark, so it is known by its name or its stamp.
"""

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
MAX_DECODED = 2_000
"""How many photos are decoded although they share neither a name nor a time with one that is lost."""
COMPARED_PARTS = 4
"""Copies of one picture are told apart by this many of their paths' last parts."""
MAX_ALIKE = 50
"""How many files that look the same are tried for one that is lost."""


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
class FileIdentity:
    """A file, as and where it was last seen."""

    place: Path
    stamp: str
    picture: str
    """The digest of a photo's pixels, or empty."""

    @property
    def time(self) -> str:
        return _time(self.stamp)

    def is_at(self, place: Path) -> bool:
        if not (now := stamp(place)):
            return False
        is_untouched = now == self.stamp and (place == self.place or self._stamp_counts_at(place))
        return not self.picture or is_untouched or picture_at(place) == self.picture

    def seems_at(self, place: Path) -> bool:
        """A guess that opens no file. Moving a photo keeps its time, and so does embedding a caption."""
        return bool(now := stamp(place)) and self.time in ("", _time(now))

    def _stamp_counts_at(self, place: Path) -> bool:
        """At a new path, an equal stamp is proof only if its time is not rounded, as archives and cards round it."""
        return place.name == self.place.name and not self.time.endswith("0" * 7) and not self.place.parent.exists()


def match_moved(
    lost: Collection[FileIdentity],
    places: Iterable[Path],
    *,
    named: bool,
    accept: Callable[[FileIdentity, Path], bool] = lambda *_: True,
) -> dict[FileIdentity, Path]:
    """At which of `places` each lost file is now. None is taken for two.

    Unless the user has `named` the places, a file counts only if it has no rival, and a photo only if it kept its time.
    """
    candidates = list(_candidates(lost, places, named)) if lost else []
    found: dict[FileIdentity, Path] = {}
    for by_time, parts in product((True, False), range(COMPARED_PARTS, -1, -1)):  # the strictest likeness first
        taken = set(found.values())
        alike: defaultdict[tuple[object, ...], deque[Path]] = defaultdict(deque)
        for candidate in candidates:
            if candidate.place not in taken:
                alike[_likeness(candidate, by_time, parts)].append(candidate.place)
        for file in lost:
            # With another time, a photo must be at a place that the user named, and a document must keep its name.
            if file in found or not (by_time or (named if file.picture else parts)):
                continue
            same = alike[_likeness(file, by_time, parts)]
            accepted = (place for place in islice(same, MAX_ALIKE) if place not in taken and accept(file, place))
            fitting = list(islice(accepted, 1 if named else 2))
            if len(fitting) == 1:
                found[file] = fitting[0]
                taken.add(fitting[0])
                same.remove(fitting[0])
    return found


def nearby_files(lost: Collection[Path], others: Iterable[Path] = (), folders: Iterable[Path] = ()) -> Iterator[Path]:
    """Where to look for the `lost` files.

    That is in what is left of their folders, in the folder that they share with the `others`, and in `folders`.
    """
    homes = list(dict.fromkeys(place.parent for place in lost))
    shared = []
    with suppress(ValueError):  # they have no drive in common
        shared.append(Path(os.path.commonpath([*homes, *{place.parent for place in others}])))
    roots = (next(filter(os.path.isdir, (home, *home.parents)), None) for home in (*homes, *shared, *folders))
    return files_like(lost, dict.fromkeys(root for root in roots if root and root != root.parent))


def files_like(lost: Iterable[Path], folders: Iterable[Path]) -> Iterator[Path]:
    """The photos in `folders`, and the files that end as a lost one does. No other drive is entered."""
    endings = tuple({place.suffix for place in lost})
    entries = islice(_walk(folders), MAX_SEARCHED)
    return (Path(entry.path) for entry in entries if is_photo(entry.name) or entry.name.endswith(endings))


def _candidates(lost: Collection[FileIdentity], places: Iterable[Path], named: bool) -> Iterator[FileIdentity]:
    """The files that might be among the lost ones. As few as possible are decoded."""
    photos = {(file.place.name, file.stamp): file for file in lost if file.picture}
    times, names = {photo.time for photo in photos.values()}, {name for name, _ in photos}
    names_and_stamps = {mark for file in lost if not file.picture for mark in (file.place.name, file.stamp)}
    may_decode = MAX_DECODED if named and photos else 0
    for place in places:
        if not (now := stamp(place)):
            continue
        if place.name in names_and_stamps or now in names_and_stamps:
            yield FileIdentity(place, now, "")
        is_likely = _time(now) in times or (named and place.name in names)
        if is_likely or (is_photo(place.name) and (may_decode := may_decode - 1) >= 0):
            photo = photos.get((place.name, now))
            if picture := photo.picture if photo and photo.is_at(place) else picture_at(place):
                yield FileIdentity(place, now, picture)


def _likeness(file: FileIdentity, by_time: bool, parts: int) -> tuple[object, ...]:
    """What a lost file and a candidate must share: the picture, perhaps the time, and the last `parts` of the path."""
    return file.picture, by_time and file.time, file.place.parts[::-1][:parts]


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
