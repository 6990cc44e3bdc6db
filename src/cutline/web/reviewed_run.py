"""A finished run under review. Every change is in its file before it is reported as made."""

import threading
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from cutline.errors import CutlineError, PhotoError
from cutline.files import DATA_MEGABYTES, check_size, replacing
from cutline.language.words import fold
from cutline.library.whereabouts import Whereabouts
from cutline.outputs.report.doubts import rank, status
from cutline.outputs.report.preview import Preview, preview
from cutline.outputs.results import read_results
from cutline.photos.fingerprint import stamp
from cutline.record import Record
from cutline.web.changes import ACCEPTED, Change, revise

Show = Literal["", "open", "doubtful", "accepted", "rejected", "failed"]
ORDER = ("doubtful", "pending", "failed", *ACCEPTED, "rejected")
STATUSES: dict[Show, tuple[str, ...]] = {
    "": ORDER,
    "open": ("doubtful", "pending"),
    "doubtful": ("doubtful",),
    "accepted": ACCEPTED,
    "rejected": ("rejected",),
    "failed": ("failed",),
}


@dataclass(frozen=True, slots=True)
class StoredRecord:
    """A record, kept as its line: that is smaller, and saving need not serialise the whole run again."""

    line: bytes
    status: str
    rank: tuple[float, ...]
    words: str

    @staticmethod
    def of(record: Record) -> "StoredRecord":
        words = [record.image, *(caption.text for caption in record.captions), *(line.text for line in record.text)]
        state = status(record)
        place = rank(record) if state == "doubtful" else ()
        return StoredRecord(f"{record.to_json()}\n".encode(), state, place, " ".join(map(fold, words)))


class ReviewedRun:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._stamp = stamp(path)
        if path.is_file():  # a review holds the whole run
            check_size(path, path.stat().st_size, DATA_MEGABYTES)
        self._entries = [StoredRecord.of(record) for record in read_results(path)]
        self._saving = threading.Lock()
        self._photos = self.whereabouts()
        if not self._entries:
            raise CutlineError(f"{path} has no records to review")

    def record(self, number: int) -> Record:
        if not 0 <= number < len(self._entries):
            raise CutlineError(f"{self.path} has no record number {number}")
        return Record.from_json(self._entries[number].line.decode())

    def whereabouts(self) -> Whereabouts:
        return Whereabouts(self.path, lambda: map(self.record, range(len(self._entries))))

    def preview(self, record: Record) -> Preview:
        """Of the record's own picture, and never of another that has taken its name."""
        try:
            return preview(self._photos.find(record))
        except PhotoError as error:
            return Preview(problem=str(error))

    def accepted(self) -> Iterator[Record]:
        return (self.record(number) for number, entry in enumerate(self._entries) if entry.status in ACCEPTED)

    def order(self, show: Show = "", search: str = "") -> list[int]:
        """The numbers of the matching records: the most doubtful first, and those already decided last."""
        words = [fold(word) for word in search.split()]
        ranked = [
            (ORDER.index(entry.status), entry.rank, number)
            for number, entry in enumerate(self._entries)
            if entry.status in STATUSES[show] and all(word in entry.words for word in words)
        ]
        return [number for *_, number in sorted(ranked)]

    def counts(self) -> dict[Show, int]:
        tally = Counter(entry.status for entry in self._entries)
        return {show: sum(tally[state] for state in states) for show, states in STATUSES.items()}

    def change(self, number: int, change: Change) -> Record:
        with self._saving:
            record = revise(self.record(number), change)
            entries = self._entries.copy()
            entries[number] = StoredRecord.of(record)
            if stamp(self.path) != self._stamp:
                raise CutlineError(f"not saved: another program has changed {self.path}; start the review again")
            with replacing(self.path) as partial, partial.open("wb") as file:
                file.writelines(entry.line for entry in entries)
            self._entries, self._stamp = entries, stamp(self.path)
            return record
