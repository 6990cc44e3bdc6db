"""What Cutline wrote into people's files and what was there before: the memory behind `undo` and `apply`."""

import json
import logging
import os
import sqlite3
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from cutline.errors import CutlineError, describe
from cutline.library.targets import Change, Target
from cutline.photos.authorship import Author, Authorship
from cutline.photos.history_file import HISTORY_NAME, connect, state_folder
from cutline.photos.identity import Sighting, place_of

QUIET_WAIT_SECONDS = 2
MAX_COPIES = 200
SIGHTINGS = "SELECT place, stamp, picture, max(id) FROM changes WHERE {} GROUP BY place, picture ORDER BY 4 DESC"


@dataclass(frozen=True)
class PastChange:
    id: int
    run: int
    photo: Path
    """Where the photo was then."""
    change: Change
    owed: bool
    """Whether an undo has asked for it, and had to leave it."""
    author: Author

    def target_for(self, photo: Path) -> Target:
        """The file that was changed, had it moved to `photo`'s folder and name along with it."""
        target, old = self.change.target, self.photo
        was, now = (old.name, photo.name) if target.path.name.startswith(old.name) else (old.stem, photo.stem)
        return Target(photo.with_name(now + target.path.name[len(was) :]), target.kind)


class History:
    """A change is entered before it is made, so a killed run may leave an entry too many but never one too few."""

    def __init__(self, *, lasting: bool = True) -> None:
        """One that is not `lasting` is kept in a temporary folder until it is closed."""
        self._scratch = None if lasting else tempfile.TemporaryDirectory(prefix="cutline-")
        self.folder = Path(self._scratch.name) if self._scratch else state_folder()
        self._path = self.folder / HISTORY_NAME
        self._lock = FileLock(self.folder / "writing.lock", thread_local=False)
        with self._failing_clearly():
            self.folder.mkdir(parents=True, exist_ok=True, mode=0o700)
            self._db = connect(self._path)

    def close(self) -> None:
        self._db.close()
        if self._scratch:
            self._scratch.cleanup()

    @contextmanager
    def alone(self) -> Iterator[None]:
        """Wait until no other command is writing to photos, and keep them waiting."""
        with self._failing_clearly():
            try:
                self._lock.acquire(timeout=QUIET_WAIT_SECONDS)
            except Timeout:
                logging.getLogger(__name__).warning("Waiting for another Cutline command, which is writing to photos.")
                self._lock.acquire()
        try:
            yield
        finally:
            self._lock.release()

    def begin(self, results: Path | None) -> int:
        """A new run, or the interrupted one that writes the same results."""
        key = _key(results) if results else None
        unfinished = self._query("SELECT id FROM runs WHERE results = ? AND NOT finished", key)
        return int(unfinished[0][0]) if unfinished else self._insert("INSERT INTO runs (results) VALUES (?)", key)

    def finish(self, run: int) -> None:
        self._query("UPDATE runs SET finished = 1 WHERE id = ?", run)

    def runs(self) -> dict[int, Path | None]:
        """The runs that have changes, with their results files. The one that wrote last comes first."""
        rows = self._query(
            "SELECT run, results FROM changes JOIN runs ON runs.id = run GROUP BY run ORDER BY max(changes.id) DESC"
        )
        return {run: results and _path(results) for run, results in rows}

    def enter(self, run: int, photo: Sighting, change: Change, author: Author) -> int:
        place = os.fsencode(photo.place)
        return self._insert(
            "INSERT INTO changes (run, photo, place, stamp, picture, file, kind, field, before, after, author) "
            "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            *(run, place, place, photo.stamp, photo.picture, _key(change.target.path), change.target.kind),
            *(change.field, json.dumps(change.before), json.dumps(change.after), author),
        )

    def forget(self, entry: int) -> None:
        self._query("DELETE FROM changes WHERE id = ?", entry)

    def owe(self, entry: int) -> None:
        self._query("UPDATE changes SET owed = 1 WHERE id = ?", entry)

    def changes(self, photo: Sighting) -> list[PastChange]:
        """Newest first."""
        columns = "id, run, photo, file, kind, field, before, after, owed, author"
        where = os.fsencode(photo.place), photo.picture
        rows = self._query(f"SELECT {columns} FROM changes WHERE place = ? AND +picture = ? ORDER BY id DESC", *where)
        return [_past_change(row) for row in rows]

    def authorship(self, photo: Sighting) -> Authorship:
        with self._failing_clearly():
            return Authorship.read(self._db, photo.place, photo.picture)

    def photos(self, run: int | None = None) -> list[Sighting]:
        """The photos that a run wrote for, or that any did. The last comes first."""
        return self._sightings("TRUE") if run is None else self._sightings("run = ?", run)

    def photos_at(self, place: Path) -> list[Sighting]:
        return self._sightings("place = ?", os.fsencode(place))

    def copies(self, picture: str) -> list[Sighting]:
        newest = f"SELECT id FROM changes WHERE picture = ? ORDER BY id DESC LIMIT {MAX_COPIES}"
        return self._sightings(f"id IN ({newest})", picture) if picture else []

    def follow(self, photo: Sighting, place: Path) -> None:
        """Note that a photo is now at `place`. Changes that were entered without a picture get this one's."""
        self._query(
            "UPDATE changes SET place = ?, picture = ? WHERE place = ? AND +picture IN (?, '')",
            *(os.fsencode(place), photo.picture, os.fsencode(photo.place), photo.picture),
        )

    def mark(self, path: Path, mark: str) -> None:
        """Remember that `path` reached a state that the caller has a digest for."""
        self._query("INSERT OR IGNORE INTO marks VALUES (?, ?)", _key(path), mark)

    def marked(self, path: Path, mark: str) -> bool:
        return bool(self._query("SELECT 1 FROM marks WHERE file = ? AND mark = ?", _key(path), mark))

    def files_marked(self, mark: str) -> list[Path]:
        return [_path(file) for (file,) in self._query("SELECT file FROM marks WHERE mark = ?", mark)]

    def unmark(self, path: Path) -> None:
        self._query("DELETE FROM marks WHERE file = ?", _key(path))

    def _sightings(self, condition: str, *values: object) -> list[Sighting]:
        rows = self._query(SIGHTINGS.format(condition), *values)
        return [Sighting(_path(place), stamp, picture) for place, stamp, picture, _ in rows]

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


def _key(path: Path) -> bytes:
    return os.fsencode(place_of(path))


def _path(key: bytes) -> Path:
    return Path(os.fsdecode(key))


def _past_change(row: Sequence[Any]) -> PastChange:
    entry, run, photo, file, kind, field, *sides, owed, author = row
    before, after = ({tag: tuple(values) for tag, values in json.loads(side).items()} for side in sides)
    change = Change(Target(_path(file), kind), field, before, after)
    return PastChange(entry, run, _path(photo), change, bool(owed), author)
