"""Where the photos of a results file are now, whichever folder the command runs in."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import chain
from pathlib import Path

from cutline.errors import PhotoError, PictureChangedError
from cutline.outputs.results import read_results
from cutline.outputs.spreadsheet import TABLE_SUFFIXES, read_csv
from cutline.photos.fingerprint import Fingerprint, stamp
from cutline.photos.identity import FileIdentity, match_moved, nearby_files, picture_at, place_of
from cutline.record import Record

FROM_RESULTS = f"{os.sep}.{os.sep}"
"""A record's `location` is the results file's folder, this mark, and the path from there: /runs/./../photos/a.jpg."""


def read_run(results: Path) -> Iterator[Record]:
    return read_csv(results) if results.suffix.lower() in TABLE_SUFFIXES else read_results(results)


def folder_of(results: Path | None) -> Path:
    """Where records' locations start from. Without a results file, that is the working folder."""
    return place_of(results or "results").parent


def location_of(place: Path, folder: Path) -> str:
    """A path to the photo that still leads there if the results' `folder` moves, with the photo or without it."""
    with suppress(ValueError):  # they are on different drives
        return str(folder).removesuffix(os.sep) + FROM_RESULTS + os.path.relpath(place, folder)
    return str(place)


def recorded_place(record: Record) -> Path | None:
    """Where the photo was. None if the record does not say, or if a person has changed the name in its `image`."""
    if record.location and Path(record.location).name == Path(record.image).name:
        return Path(os.path.normpath(record.location))
    return None


def likely_places(record: Record, folder: Path) -> list[Path]:
    """Where the photo should be, likeliest first, if the results file is in `folder`."""
    if (recorded := recorded_place(record)) is None:
        return list(dict.fromkeys(place_of(start / record.image) for start in (folder, Path())))
    _, is_relative, way = (record.location or "").partition(FROM_RESULTS)
    beside = [Path(os.path.normpath(folder / way))] if is_relative else []
    return list(dict.fromkeys(map(place_of, (*beside, recorded))))


def identity_of(record: Record, folder: Path) -> FileIdentity | None:
    """The photo as the record saw it, if it has a fingerprint."""
    if (then := Fingerprint.parse(record.file_fingerprint)) is None:
        return None
    place = recorded_place(record)
    if place is None:
        guesses = likely_places(record, folder)
        place = next((guess for guess in guesses if stamp(guess) == then.stamp), guesses[0])
    return FileIdentity(place, then.stamp, then.picture)


def find_in_place(record: Record, folder: Path, is_known: Callable[[Path], bool] = lambda _: False) -> Path | None:
    """The record's photo, without a search. A place for which `is_known` is true is taken without decoding."""
    if (photo := identity_of(record, folder)) is None:
        return None
    first = [] if record.location else [photo.place]
    from_other_folders = (place_of(start / record.image) for start in chain([Path(), folder], folder.parents))
    tried = chain(first, likely_places(record, folder), from_other_folders)
    return next((place for place in tried if is_known(place) or photo.is_at(place)), None)


class PhotoLocator:
    """For commands that are given no photos. When a photo is missing, it searches once for all that are."""

    def __init__(self, results: Path | None, records: Callable[[], Iterable[Record]]) -> None:
        self.folder, self._records = folder_of(results), records

    def find(self, record: Record, *, surely: bool = True) -> Path:
        """Raises PhotoError if the picture is not found. Unless `surely`, its old place and time are proof enough."""
        photo = identity_of(record, self.folder)
        if photo is None:
            return self._by_name(record)
        found = find_in_place(record, self.folder, lambda at: not surely and at == photo.place and photo.seems_at(at))
        if place := found or self._moved.get(photo):
            return _as_given(place, record)
        if any(map(os.path.isfile, likely_places(record, self.folder))):
            raise PictureChangedError
        raise PhotoError("no such file; if it has moved, repeat the caption command with its new folder")

    def _by_name(self, record: Record) -> Path:
        places = [place for place in likely_places(record, self.folder) if os.path.lexists(place)]
        if len(places) > 1 and picture_at(places[0]) != picture_at(places[1]):
            raise PhotoError(f"it could mean {places[0]} or {places[1]}; give its whole path")
        if not places:
            raise PhotoError("no such file")
        return _as_given(places[0 if record.location else -1], record)

    @cached_property
    def _moved(self) -> dict[FileIdentity, Path]:
        lost, present = [], set()
        for record in self._records():
            if photo := identity_of(record, self.folder):
                if place := next(filter(photo.seems_at, likely_places(record, self.folder)), None):
                    present.add(place)
                else:
                    lost.append(photo)
        nearby = nearby_files([photo.place for photo in lost], present, [self.folder])
        moved = match_moved(lost, (place for place in nearby if place not in present), named=False)
        announce_moves(moved)
        return moved


def announce_moves(moved: dict[FileIdentity, Path]) -> None:
    if moved:
        photo, place = next(iter(moved.items()))
        others = f", and {len(moved) - 1:,} more moved too" if len(moved) > 1 else ""
        logging.getLogger(__name__).warning("%r is now %r%s.", str(photo.place), str(place), others)


def _as_given(place: Path, record: Record) -> Path:
    """The path as the record gives it, if that leads to `place` from the working folder."""
    return Path(record.image) if place_of(record.image) == place else place
