"""Giving each listed photo the record that an earlier run made of it, wherever it has moved since."""

import os
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from cutline.library.inputs import Item
from cutline.library.ledger import Ledger, Listed
from cutline.library.whereabouts import FROM_RESULTS, find_at_hand, homes, location_of, recorded_place, sighting
from cutline.outputs.plain import is_edited, is_reviewed
from cutline.photos.fingerprint import Fingerprint, stamp
from cutline.photos.identity import Sighting, place_of, reunite
from cutline.record import Record

CHANGED = "the picture has changed since its caption was reviewed; to caption it again, take it out of the run's file"


class Resumption:
    """Fills the ledger. What a person has reviewed is never captioned again."""

    def __init__(
        self,
        ledger: Ledger,
        folder: Path,
        is_current: Callable[[Record, Item], bool],
        has_written: Callable[[Record, Path], bool],
    ) -> None:
        self._ledger, self._folder, self._is_current, self._has_written = ledger, folder, is_current, has_written
        self._unlisted: list[int] = []
        self.altered = False
        """Whether the ledger's records differ from the file's."""
        self.moves: list[tuple[Sighting, Path]] = []

    def load(self, records: Iterable[Record]) -> None:
        lost: dict[int, Sighting | None] = {}
        for record in records:
            if record.error:
                self._load_failure(record)
            elif listed := self._untouched(record):
                self._link(self._ledger.add(record), listed, record)
            elif not self._link_at_hand(number := self._ledger.add(record), record):
                lost[number] = sighting(record, self._folder)
        numbers = {photo: number for number, photo in lost.items() if photo}
        free = (listed.place for listed in self._ledger.queue() if not listed.record)
        found = {numbers[photo]: place for photo, place in reunite(numbers, free, named=True).items()}
        for number, place in found.items():
            if listed := self._ledger.listed(place):
                is_taken = self._ledger.numbers_named(listed.item.image) - found.keys()
                record = self._ledger.record(number)
                self._move(number, replace(record, image=str(place) if is_taken else listed.item.image), place)
                self._link(number, listed)
        for number in lost.keys() - found.keys():
            self._link_by_name(number)
        for number in self._unlisted:
            self._lend_to_copy(number)

    def _load_failure(self, record: Record) -> None:
        """It stays only if its photo is still there, and is not about to be tried again."""
        place = next(filter(os.path.lexists, homes(record, self._folder)), None)
        if place and not self._ledger.listed(place):
            self._ledger.add(record)
        else:
            self.altered = True

    def _untouched(self, record: Record) -> Listed | None:
        """The usual case, settled without resolving a path: nothing has moved, and the photo has its old stamp."""
        start, _, way = (record.location or "").partition(FROM_RESULTS)
        then = Fingerprint.parse(record.file_fingerprint)
        if then and start == str(self._folder) and way.endswith(os.path.basename(record.image)):  # noqa: PTH119
            place = os.path.normpath(record.location or "")
            return self._ledger.listed(place) if stamp(place) == then.stamp else None
        return None

    def _link_at_hand(self, number: int, record: Record) -> bool:
        """Whether the record's photo is where the record says."""
        photo = sighting(record, self._folder)

        def is_known(place: Path) -> bool:
            if listed := self._ledger.listed(place):
                is_untouched = photo and (place, stamp(place)) == (photo.place, photo.stamp)
                return bool(is_untouched) or self._has_written(record, Path(listed.item.image))
            return bool(photo and place == photo.place and photo.seems_at(place))

        if photo is None or (place := find_at_hand(record, self._folder, is_known)) is None:
            return False
        if place != recorded_place(record) and record.location:
            self._move(number, record, place)
        if listed := self._ledger.listed(place):
            self._link(number, listed)
        else:
            self._unlisted.append(number)
        return True

    def _lend_to_copy(self, number: int) -> None:
        """The same command, run in a copy of the library, uses the original's records."""
        record = self._ledger.record(number)
        photo, listed = sighting(record, self._folder), self._ledger.listed(place_of(record.image))
        if photo and listed and not listed.record and photo.is_at(listed.place):
            self._link(number, listed)

    def _link_by_name(self, number: int) -> None:
        """The picture is nowhere. Its place is empty, as an unplugged drive's is, or holds another."""
        record = self._ledger.record(number)
        at_home = filter(None, map(self._ledger.listed, homes(record, self._folder)))
        if (listed := next((listed for listed in at_home if not listed.record), None)) is None:
            return
        if not stamp(listed.place):
            self._ledger.link(listed.place, number)
        elif is_reviewed(record):
            self._ledger.link(listed.place, number, CHANGED if record.file_fingerprint else None)
        else:
            self._do_again(number, listed)

    def _link(self, number: int, listed: Listed, record: Record | None = None) -> None:
        record = record or self._ledger.record(number)
        stays = is_edited(record) if listed.item.given else is_reviewed(record)  # a check is of the text as it is now
        if not stays and not self._is_current(record, listed.item):
            self._do_again(number, listed)
        elif listed.record and is_reviewed(listed.record) and not is_reviewed(record):
            self._drop(number)
        else:
            if listed.record and not is_reviewed(listed.record):  # files that were joined: the later record counts
                self._drop(self._ledger.number_at(listed.place))
            self._ledger.link(listed.place, number)

    def _move(self, number: int, record: Record, place: Path) -> None:
        photo = sighting(self._ledger.record(number), self._folder)
        if photo and not photo.is_at(photo.place):  # or else this is a copy, and the history is the original's
            self.moves.append((photo, place))
        self._ledger.add(replace(record, location=location_of(place, self._folder)), number)
        self.altered = True

    def _do_again(self, number: int, listed: Listed) -> None:
        self._ledger.set_aside(listed.place, self._ledger.record(number))
        self._drop(number)

    def _drop(self, number: int) -> None:
        self._ledger.drop(number)
        self.altered = True
