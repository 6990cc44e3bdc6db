"""A run's photos and records, indexed in a scratch database so that memory does not grow with their number."""

import os
import pickle
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from cutline.library.inputs import Item
from cutline.photos.identity import place_of
from cutline.record import Record


@dataclass(frozen=True)
class Listed:
    """A photo that the command names."""

    item: Item
    place: Path
    record: Record | None
    earlier: Record | None
    """The record that it had, if that is to be made again."""
    problem: str | None
    """Why its record can be neither used nor made again."""


class Ledger:
    """Records go by numbers, in their file's order. Photos go by their places, however their paths are spelt."""

    def __init__(self) -> None:
        self._db = sqlite3.connect("")  # on disk, and gone when the process is
        self._db.executescript(
            "PRAGMA journal_mode = OFF;"
            "CREATE TABLE queue (place BLOB UNIQUE, item BLOB, number INTEGER, earlier BLOB, problem TEXT);"
            "CREATE TABLE records (number INTEGER PRIMARY KEY AUTOINCREMENT, image BLOB, record BLOB);"
            "CREATE INDEX records_by_image ON records (image);"
        )

    def close(self) -> None:
        self._db.close()

    def enqueue(self, item: Item) -> bool:
        """Add a photo to this run, unless it is in it already."""
        row = os.fsencode(place_of(item.image)), pickle.dumps(item)
        return self._db.execute("INSERT OR IGNORE INTO queue (place, item) VALUES (?, ?)", row).rowcount == 1

    def queue(self) -> Iterator[Listed]:
        """This run's photos in order."""
        return self._listed("ORDER BY queue.rowid")

    def listed(self, place: Path | str) -> Listed | None:
        return next(self._listed("WHERE place = ?", os.fsencode(place)), None)

    def add(self, record: Record, number: int | None = None) -> int:
        """Store a record at the end, or in the stead of the one with that `number`."""
        row = number, _bytes(record.image), pickle.dumps(record)
        return self._db.execute("REPLACE INTO records VALUES (?, ?, ?)", row).lastrowid or 0

    def link(self, place: Path, number: int, problem: str | None = None) -> None:
        """Say which record is a listed photo's."""
        row = number, problem, os.fsencode(place)
        self._db.execute("UPDATE queue SET number = ?, problem = ? WHERE place = ?", row)

    def number_at(self, place: Path) -> int:
        return int(self._db.execute("SELECT number FROM queue WHERE place = ?", (os.fsencode(place),)).fetchone()[0])

    def set_aside(self, place: Path, record: Record) -> None:
        self._db.execute("UPDATE queue SET earlier = ? WHERE place = ?", (pickle.dumps(record), os.fsencode(place)))

    def drop(self, number: int) -> None:
        self._db.execute("DELETE FROM records WHERE number = ?", (number,))

    def record(self, number: int) -> Record:
        (stored,) = self._db.execute("SELECT record FROM records WHERE number = ?", (number,)).fetchone()
        record: Record = pickle.loads(stored)
        return record

    def all_records(self) -> Iterator[Record]:
        return (pickle.loads(record) for (record,) in self._db.execute("SELECT record FROM records ORDER BY number"))

    def numbers_named(self, image: str) -> set[int]:
        return {
            number for (number,) in self._db.execute("SELECT number FROM records WHERE image = ?", (_bytes(image),))
        }

    def _listed(self, clause: str, *values: object) -> Iterator[Listed]:
        query = f"SELECT place, item, record, earlier, problem FROM queue LEFT JOIN records USING (number) {clause}"
        for place, *pickled, problem in self._db.execute(query, values):
            item, record, earlier = (value and pickle.loads(value) for value in pickled)
            yield Listed(item, Path(os.fsdecode(place)), record, earlier, problem)


def _bytes(image: str) -> bytes:
    return image.encode("utf-8", "surrogatepass")
