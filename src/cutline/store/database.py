"""The SQLite database that schema.sql describes: opening it, and its runs, files and writes.

In a query, `+picture` makes SQLite search by place instead, since thousands of files may have the same picture.
"""

import json
import logging
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import platformdirs
from filelock import FileLock, Timeout

from cutline.errors import CutlineError, describe
from cutline.photos.fingerprint import digest
from cutline.photos.identity import FileIdentity, place_of
from cutline.store.migration import upgrade
from cutline.store.targets import Change, Target, TargetKind

NAME = "history.sqlite"
QUIET_WAIT_SECONDS = 2
MAX_COPIES = 200
JOINED = "FROM files JOIN writes ON file = files.id"


def state_folder() -> Path:
    return Path(os.environ.get("CUTLINE_STATE") or platformdirs.user_state_dir("cutline", appauthor=False))


@dataclass(frozen=True)
class Write:
    """A row of `writes`."""

    id: int
    run: int
    place_then: Path
    owed: bool
    """Whether an undo could not take it back, so that later ones try again."""
    change: Change


class Store:
    """For one thread at a time."""

    def __init__(self, *, temporary: bool = False) -> None:
        self.temporary = temporary
        self._path = state_folder() / NAME
        self._lock = FileLock(self._path.with_name("writing.lock"), thread_local=False)
        with self._translating_errors():
            if not temporary:
                self._path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            name = "" if temporary else self._path
            self._db = sqlite3.connect(name, timeout=60, isolation_level=None, check_same_thread=False)
            try:
                self._db.executescript("PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON")
                upgrade(self._db, None if temporary else self._path.parent)
            except BaseException:
                self.close()
                raise

    def close(self) -> None:
        self._db.close()

    def execute(self, statement: str, *values: object) -> list[Any]:
        encoded = [os.fsencode(value) if isinstance(value, Path) else value for value in values]
        with self._translating_errors():
            return self._db.execute(statement, encoded).fetchall()

    def insert(self, statement: str, *values: object) -> int:
        self.execute(statement, *values)
        return int(self._db.execute("SELECT last_insert_rowid()").fetchone()[0])

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self._translating_errors(), self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Wait until no other command is writing to people's files, and keep the others waiting."""
        with self._translating_errors():
            try:
                if not self.temporary:
                    self._lock.acquire(timeout=QUIET_WAIT_SECONDS)
            except Timeout:
                logging.getLogger(__name__).warning("Waiting for another Cutline command, which is writing to files.")
                self._lock.acquire()
        try:
            yield
        finally:
            self._lock.release()

    def begin_run(self, results: Path | None) -> int:
        """A new run, or the interrupted one that writes the same results."""
        unfinished = self.execute("SELECT id FROM runs WHERE results = ? AND NOT finished", results)
        run: int = unfinished[0][0] if unfinished else self.insert("INSERT INTO runs (results) VALUES (?)", results)
        self.execute("UPDATE runs SET turn = (SELECT max(turn) + 1 FROM runs) WHERE id = ?", run)
        return run

    def finish_run(self, run: int) -> None:
        self.execute("UPDATE runs SET finished = 1 WHERE id = ?", run)

    def runs(self) -> dict[int, Path | None]:
        """The runs that have writes, with their results files. The last comes first."""
        having = "EXISTS (SELECT 1 FROM writes WHERE run = runs.id)"
        rows = self.execute(f"SELECT id, results FROM runs WHERE {having} ORDER BY turn DESC")
        return {run: results and as_path(results) for run, results in rows}

    def files(self, run: int | None = None) -> list[FileIdentity]:
        """The files that a run wrote for, or that any did. The last comes first."""
        return self._files("TRUE") if run is None else self._files("id IN (SELECT file FROM writes WHERE run = ?)", run)

    def files_without_picture(self) -> list[FileIdentity]:
        return self._files("picture = ''")

    def files_at(self, place: Path) -> list[FileIdentity]:
        return self._files("place = ?", place)

    def files_showing(self, picture: str) -> list[FileIdentity]:
        """The latest few, since a library may have thousands of blank pictures."""
        return self._files("picture = ?", picture, limit=MAX_COPIES) if picture else []

    def move(self, file: FileIdentity, place: Path) -> None:
        """Note that a file is now at `place`. If its picture was not known, it is now."""
        statement = "UPDATE files SET place = ?, picture = ? WHERE place = ? AND +picture IN (?, '')"
        self.execute(statement, place, file.picture, file.place, file.picture)

    def restamp(self, file: FileIdentity, stamp: str) -> None:
        self.execute("UPDATE files SET stamp = ? WHERE place = ? AND +picture = ?", stamp, file.place, file.picture)

    def add_writes(self, run: int, file: FileIdentity, changes: Iterable[Change]) -> list[int]:
        insert = "INSERT INTO writes VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0)"
        rows = [
            (place_of(it.target.path), it.target.kind, it.field, json.dumps(it.before), json.dumps(it.after), it.author)
            for it in changes
        ]
        with self.transaction():
            known = self.execute("SELECT id FROM files WHERE place = ? AND +picture = ?", file.place, file.picture)
            add_file = "INSERT INTO files VALUES (NULL, ?, ?, ?)"
            number = known[0][0] if known else self.insert(add_file, file.place, file.stamp, file.picture)
            return [self.insert(insert, run, number, file.place, *row) for row in rows]

    def drop_writes(self, writes: Iterable[int]) -> None:
        """Also drops their files' decisions, so that a resumed run writes again, and any file with no writes left."""
        owner = f"SELECT file, place, place_then {JOINED} WHERE writes.id = ?"
        unused = "NOT EXISTS (SELECT 1 FROM writes WHERE file = files.id)"
        with self.transaction():
            for write in writes:
                for file, *places in self.execute(owner, write):
                    self.execute("DELETE FROM decisions WHERE place IN (?, ?) AND NOT outdated", *places)
                    self.execute("DELETE FROM writes WHERE id = ?", write)
                    self.execute(f"DELETE FROM files WHERE id = ? AND {unused}", file)

    def owe_writes(self, writes: Iterable[int]) -> None:
        """Mark writes that an undo could not take back, so that later ones try again."""
        with self.transaction():
            for write in writes:
                self.execute("UPDATE writes SET owed = 1 WHERE id = ?", write)

    def writes(self, file: FileIdentity) -> list[Write]:
        """Newest first."""
        return self._writes("place = ? AND +picture = ? ORDER BY writes.id DESC", file.place, file.picture)

    def writes_at(self, place: Path) -> list[Write]:
        """The writes to any picture that has had this path, newest first."""
        return self._writes("place = ? ORDER BY writes.id DESC", place)

    def writes_to_copies(self, file: FileIdentity) -> list[Write]:
        others = f"picture = ? AND place != ? ORDER BY files.id DESC LIMIT {MAX_COPIES}"
        return self._writes(others, file.picture, file.place) if file.picture else []

    def target(self, path: Path, kind: TargetKind) -> Target:
        """documents/target.py overrides this, since the store cannot parse a document."""
        return Target(path, kind)

    def decision(self, place: Path) -> tuple[str | None, bool]:
        """What was last written for the photo, and whether its record is being made again."""
        rows = self.execute("SELECT applied, outdated FROM decisions WHERE place = ?", place)
        return (rows[0][0], bool(rows[0][1])) if rows else (None, False)

    def set_decision(self, place: Path, applied: str | None, *, outdated: bool = False) -> None:
        self.execute("REPLACE INTO decisions VALUES (?, ?, ?)", place, applied, outdated)

    def original(self, place: Path, version: bytes) -> bytes | None:
        """The document's bytes before our first write, if `version` is one that we wrote."""
        rows = self.execute("SELECT content FROM originals WHERE id = ?", self._original_of(place, version))
        return rows[0][0] if rows else None

    def add_version(self, place: Path, before: bytes, after: bytes) -> None:
        """The new version has the same original as `before`, or else `before` is its original."""
        insert = "INSERT INTO originals (file, content) SELECT max(id), ? FROM files WHERE place = ?"
        with self.transaction():
            original = self._original_of(place, before) or self.insert(insert, before, place)
            self.execute("INSERT OR IGNORE INTO versions VALUES (?, ?)", original, digest(after))

    def _original_of(self, place: Path, version: bytes) -> int | None:
        joined = "files JOIN originals ON file = files.id JOIN versions ON original = originals.id"
        rows = self.execute(f"SELECT original FROM {joined} WHERE place = ? AND digest = ?", place, digest(version))
        return rows[0][0] if rows else None

    def _files(self, condition: str, *values: object, limit: int = -1) -> list[FileIdentity]:
        query = f"SELECT place, stamp, picture FROM files WHERE {condition} ORDER BY id DESC LIMIT {limit}"
        unique = {(place, picture): stamp for place, stamp, picture in self.execute(query, *values)}
        return [FileIdentity(as_path(place), stamp, picture) for (place, picture), stamp in unique.items()]

    def _writes(self, condition: str, *values: object) -> list[Write]:
        writes = []
        columns = "writes.id, run, place_then, owed, target, kind, field, before, after, author"
        rows = self.execute(f"SELECT {columns} {JOINED} WHERE {condition}", *values)
        for number, run, then, owed, target, kind, field, *sides, author in rows:
            before, after = ({tag: tuple(texts) for tag, texts in json.loads(side).items()} for side in sides)
            change = Change(Target(as_path(target), kind), field, before, after, author)
            writes.append(Write(number, run, as_path(then), bool(owed), change))
        return writes

    @contextmanager
    def _translating_errors(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            cure = "CUTLINE_STATE names another folder"
            raise CutlineError(f"cannot keep the undo history in {self._path}: {describe(error)}; {cure}") from error


def as_path(stored: bytes) -> Path:
    return Path(os.fsdecode(stored))
