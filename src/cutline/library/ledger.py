"""A run's photos and records, indexed in a scratch database so that memory does not grow with their number."""

import os
import pickle
import sqlite3
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from cutline.library.inputs import Item
from cutline.record import Record


class Ledger:
    """Photos are known by where they are, however their paths are spelt."""

    def __init__(self) -> None:
        self._real_folder = lru_cache(maxsize=64)(os.path.realpath)
        self._db = sqlite3.connect("")  # on disk, and gone when the process is
        self._db.executescript(
            "PRAGMA journal_mode = OFF;"
            "CREATE TABLE queue (photo BLOB UNIQUE, item BLOB);"
            "CREATE TABLE records (photo BLOB UNIQUE, record BLOB);"
        )

    def close(self) -> None:
        self._db.close()

    def enqueue(self, item: Item) -> bool:
        """Add a photo to this run, unless it is in it already."""
        row = self._key(item.image), pickle.dumps(item)
        return self._db.execute("INSERT OR IGNORE INTO queue VALUES (?, ?)", row).rowcount == 1

    def queue(self) -> Iterator[tuple[Item, Record | None]]:
        """This run's photos in order, each with its record if it has one."""
        rows = self._db.execute("SELECT item, record FROM queue LEFT JOIN records USING (photo) ORDER BY queue.rowid")
        return ((pickle.loads(item), record and pickle.loads(record)) for item, record in rows)

    def put(self, image: str, record: Record) -> bool:
        """Store a photo's record, and say whether it took the place of another."""
        row = self._key(image), pickle.dumps(record)
        replaced = self._db.execute("INSERT OR IGNORE INTO records VALUES (?, ?)", row).rowcount == 0
        if replaced:
            self._db.execute("REPLACE INTO records VALUES (?, ?)", row)
        return replaced

    def get(self, image: str) -> Record | None:
        row = self._db.execute("SELECT record FROM records WHERE photo = ?", (self._key(image),)).fetchone()
        return pickle.loads(row[0]) if row else None

    def drop(self, image: str) -> bool:
        return self._db.execute("DELETE FROM records WHERE photo = ?", (self._key(image),)).rowcount == 1

    def all_records(self) -> Iterator[Record]:
        return (pickle.loads(record) for (record,) in self._db.execute("SELECT record FROM records ORDER BY rowid"))

    def queued_records(self) -> Iterator[Record]:
        """The records of this run's photos, in this run's order and spelling."""
        return (replace(record, image=item.image) for item, record in self.queue() if record)

    def _key(self, image: str) -> bytes:
        folder, name = os.path.split(image)
        return os.fsencode(f"{self._real_folder(folder)}/{name}")
