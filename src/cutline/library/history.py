"""What Cutline wrote into people's files and what was there before: the memory behind `undo` and `apply`."""

import json
import os
import sqlite3
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cutline.errors import CutlineError, describe
from cutline.library.targets import Change, Field, Target
from cutline.photos.authorship import HISTORY_NAME, file_key, state_folder

VERSION = 1
TABLES = f"""
    PRAGMA journal_mode = WAL;
    CREATE TABLE IF NOT EXISTS runs (id INTEGER PRIMARY KEY, results BLOB, finished INTEGER DEFAULT 0);
    CREATE TABLE IF NOT EXISTS changes (
        id INTEGER PRIMARY KEY, run INTEGER, photo BLOB, file BLOB, kind TEXT, field TEXT, before TEXT, after TEXT
    );
    CREATE INDEX IF NOT EXISTS changes_by_file ON changes (file);
    CREATE TABLE IF NOT EXISTS marks (file BLOB, mark TEXT, PRIMARY KEY (file, mark)) WITHOUT ROWID;
    PRAGMA user_version = {VERSION};
"""
COLUMNS = "id, run, photo, file, kind, field, before, after"
PAGE = 500


@dataclass(frozen=True)
class PastChange:
    id: int
    run: int
    photo: Path
    change: Change


class History:
    """A change is entered before it is made, so a killed run may leave an entry too many but never one too few."""

    def __init__(self, *, lasting: bool = True) -> None:
        """One that is not `lasting` is kept in a temporary folder until it is closed."""
        self._scratch = None if lasting else tempfile.TemporaryDirectory(prefix="cutline-")
        self.folder = Path(self._scratch.name) if self._scratch else state_folder()
        self._path = self.folder / HISTORY_NAME
        with self._failing_clearly():
            self.folder.mkdir(parents=True, exist_ok=True, mode=0o700)
            self._db = sqlite3.connect(self._path, timeout=60, isolation_level=None, check_same_thread=False)
            (version,) = self._db.execute("PRAGMA user_version").fetchone()
            if version > VERSION:
                raise CutlineError(f"{self._path} has format {version}, which needs a newer Cutline")
            if version < VERSION:
                self._db.executescript(TABLES)
            self._db.execute("PRAGMA synchronous = NORMAL")

    def close(self) -> None:
        self._db.close()
        if self._scratch:
            self._scratch.cleanup()

    def begin(self, results: Path | None) -> int:
        """A new run, or the interrupted one that writes the same results."""
        key = file_key(results) if results else None
        unfinished = self._query("SELECT id FROM runs WHERE results = ? AND NOT finished", key)
        return int(unfinished[0][0]) if unfinished else self._insert("INSERT INTO runs (results) VALUES (?)", key)

    def finish(self, run: int) -> None:
        self._query("UPDATE runs SET finished = 1 WHERE id = ?", run)

    def enter(self, run: int, photo: Path, change: Change) -> int:
        where = file_key(photo), file_key(change.target.path), change.target.kind, change.field
        values = json.dumps(change.before), json.dumps(change.after)
        return self._insert(f"INSERT INTO changes ({COLUMNS}) VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", run, *where, *values)

    def forget(self, entry: int) -> None:
        self._query("DELETE FROM changes WHERE id = ?", entry)

    def written(self, target: Target, field: Field) -> list[Change]:
        key = file_key(target.path)
        rows = self._query(f"SELECT {COLUMNS} FROM changes WHERE file = ? AND field = ?", key, field)
        return [_entry(row).change for row in rows]

    def runs_of(self, results: Path) -> set[int]:
        return {run for (run,) in self._query("SELECT id FROM runs WHERE results = ?", file_key(results))}

    def newest_first(self) -> Iterator[PastChange]:
        below = 2**63 - 1
        while rows := self._query(f"SELECT {COLUMNS} FROM changes WHERE id < ? ORDER BY id DESC LIMIT {PAGE}", below):
            yield from map(_entry, rows)
            below = rows[-1][0]

    def mark(self, path: Path, mark: str) -> None:
        """Remember that `path` reached a state that the caller has a digest for."""
        self._query("INSERT OR IGNORE INTO marks VALUES (?, ?)", file_key(path), mark)

    def marked(self, path: Path, mark: str) -> bool:
        return bool(self._query("SELECT 1 FROM marks WHERE file = ? AND mark = ?", file_key(path), mark))

    def unmark(self, path: Path) -> None:
        self._query("DELETE FROM marks WHERE file = ?", file_key(path))

    def _query(self, statement: str, *values: object) -> list[Any]:
        with self._failing_clearly():
            return self._db.execute(statement, values).fetchall()

    def _insert(self, statement: str, *values: object) -> int:
        with self._failing_clearly():
            return self._db.execute(statement, values).lastrowid or 0

    @contextmanager
    def _failing_clearly(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            raise CutlineError(
                f"cannot keep the undo history in {self._path}: {describe(error)}; CUTLINE_STATE names another folder"
            ) from error


def _entry(row: Sequence[Any]) -> PastChange:
    entry, run, photo, file, kind, field, *sides = row
    before, after = ({tag: tuple(values) for tag, values in json.loads(side).items()} for side in sides)
    change = Change(Target(Path(os.fsdecode(file)), kind), field, before, after)
    return PastChange(entry, run, Path(os.fsdecode(photo)), change)
