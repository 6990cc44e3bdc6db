"""Giving each listed photo the record that an earlier run made of it, wherever it has moved since."""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from cutline.library.inputs import Item
from cutline.outputs.plain import is_edited, is_reviewed, one_line
from cutline.photos.fingerprint import Fingerprint, stamp
from cutline.photos.identity import FileIdentity, match_moved, place_of
from cutline.record import Record
from cutline.store.locate import FROM_RESULTS, find_in_place, identity_of, likely_places, location_of, recorded_place
from cutline.store.records import RunRecords

CHANGED = "the picture has changed since its caption was reviewed; to caption it again, take it out of the run's file"


@dataclass(slots=True)
class ListedPhoto:
    """A photo that the command names."""

    item: Item
    number: int | None = None
    """Its record's number, once it has one."""
    is_outdated: bool = False
    """Whether it had a record, which is to be made again."""
    earlier_texts: frozenset[str] | None = None
    """Digests of the captions that it had before that record."""
    problem: str | None = None
    """Why its record can be neither used nor made again."""
    has_unwritten_edit: bool = False
    """In a check: its record holds a person's edit, and stays, while the text on disk is checked."""


Listing = dict[str, ListedPhoto]
"""By each photo's place, in the command's order."""


class RecordMatcher:
    """Links records to listed photos, and drops those that are out of date. A reviewed one is never made again."""

    def __init__(
        self,
        records: RunRecords,
        listing: Listing,
        folder: Path,
        is_current: Callable[[Record, Item], bool],
        has_written: Callable[[Record, Path], bool],
    ) -> None:
        self._records, self._listing, self._folder = records, listing, folder
        self._is_current, self._has_written = is_current, has_written
        self._unlisted: list[int] = []
        self._moves: list[tuple[FileIdentity, Path]] = []

    def match(self) -> list[tuple[FileIdentity, Path]]:
        """Returns the photos that have moved, with their new places."""
        lost: dict[int, FileIdentity | None] = {}
        for number, record in self._records:
            if record.error:
                self._drop_failure(number, record)
            elif listed := self._untouched(record):
                self._link(number, record, listed)
            elif not self._link_in_place(number, record):
                lost[number] = identity_of(record, self._folder)
        numbers = {photo: number for number, photo in lost.items() if photo}
        free = (Path(place) for place, listed in self._listing.items() if listed.number is None)
        found = {numbers[photo]: place for photo, place in match_moved(numbers, free, named=True).items()}
        for number, place in found.items():
            listed = self._listing[str(place)]
            is_taken = self._records.numbers_of(listed.item.image) - found.keys()
            record = self._move(number, place, str(place) if is_taken else listed.item.image)
            self._link(number, record, listed)
        for number in lost.keys() - found.keys():
            self._link_by_name(number)
        for number in self._unlisted:
            self._link_copy(number)
        return self._moves

    def _drop_failure(self, number: int, record: Record) -> None:
        """A failed record stays only if its photo still exists, and this run does not try it again."""
        place = next(filter(os.path.lexists, likely_places(record, self._folder)), None)
        if place is None or str(place) in self._listing:
            del self._records[number]

    def _untouched(self, record: Record) -> ListedPhoto | None:
        """The usual case, settled without resolving a path: nothing has moved, and the photo has its old stamp."""
        start, _, way = (record.location or "").partition(FROM_RESULTS)
        then = Fingerprint.parse(record.file_fingerprint)
        if then and start == str(self._folder) and way.endswith(os.path.basename(record.image)):  # noqa: PTH119
            place = os.path.normpath(record.location or "")
            return self._listing.get(place) if stamp(place) == then.stamp else None
        return None

    def _link_in_place(self, number: int, record: Record) -> bool:
        """Whether the record's photo is where the record says."""
        if (photo := identity_of(record, self._folder)) is None:
            return False

        def is_known(place: Path) -> bool:
            if listed := self._listing.get(str(place)):
                is_untouched = (place, stamp(place)) == (photo.place, photo.stamp)
                return is_untouched or self._has_written(record, Path(listed.item.image))
            return place == photo.place and photo.seems_at(place)

        if (place := find_in_place(record, self._folder, is_known)) is None:
            return False
        if record.location and place != recorded_place(record):
            self._move(number, place, record.image)
        if listed := self._listing.get(str(place)):
            self._link(number, record, listed)
        else:
            self._unlisted.append(number)
        return True

    def _link_copy(self, number: int) -> None:
        """The same command, run in a copy of the library, uses the original's records."""
        record = self._records[number]
        photo, place = identity_of(record, self._folder), place_of(record.image)
        if photo and (listed := self._listing.get(str(place))) and listed.number is None and photo.is_at(place):
            self._link(number, record, listed)

    def _link_by_name(self, number: int) -> None:
        """For a record whose picture was not found: the file is missing, as on an unplugged drive, or has changed."""
        record = self._records[number]
        for place in likely_places(record, self._folder):
            if (listed := self._listing.get(str(place))) and listed.number is None:
                if not stamp(place):
                    listed.number = number
                elif is_reviewed(record):
                    listed.number, listed.problem = number, CHANGED if record.file_fingerprint else None
                else:
                    self._make_again(number, record, listed)
                return

    def _link(self, number: int, record: Record, listed: ListedPhoto) -> None:
        if listed.item.given:
            self._link_check(number, record, listed)
        elif not is_reviewed(record) and not self._is_current(record, listed.item):
            self._make_again(number, record, listed)
        elif listed.number is None:
            listed.number = number
        # A photo has two records if results files were joined. The later counts, but a reviewed one is never dropped.
        elif not is_reviewed(self._records[listed.number]):
            del self._records[listed.number]
            listed.number = number
        elif is_reviewed(record):
            listed.number = number
        else:
            del self._records[number]

    def _link_check(self, number: int, record: Record, listed: ListedPhoto) -> None:
        """A check is of the text on disk, whatever a review has made of it."""
        is_on_disk = {one_line(it.text) for it in record.captions} == set(map(one_line, listed.item.given))
        if is_edited(record) and not is_on_disk:
            listed.has_unwritten_edit = True
        elif listed.number is None and self._is_current(record, listed.item):
            listed.number = number
        else:
            del self._records[number]

    def _move(self, number: int, place: Path, image: str) -> Record:
        record = self._records[number]
        photo = identity_of(record, self._folder)
        if photo and not photo.is_at(photo.place):  # or else this is a copy, and the writes are the original's
            self._moves.append((photo, place))
        self._records[number] = moved = replace(record, image=image, location=location_of(place, self._folder))
        return moved

    def _make_again(self, number: int, record: Record, listed: ListedPhoto) -> None:
        then = Fingerprint.parse(record.file_fingerprint)
        listed.is_outdated, listed.earlier_texts = True, then.texts if then else None
        del self._records[number]
