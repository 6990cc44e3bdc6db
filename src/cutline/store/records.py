"""A run's records: read from where an earlier run left them, and saved as each is made, so that it can be resumed."""

import json
import math
import os
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, nullcontext, suppress
from pathlib import Path

from cutline.errors import CutlineError, describe
from cutline.files import replacing
from cutline.outputs.results import read_lines
from cutline.record import Record
from cutline.store.database import Store

SYNC_SECONDS = 1.0
"""How often appended records are flushed to disk. A power cut loses those since, and a killed process none."""
REWRITE_SECONDS = 30
"""How often a results file is written anew while its records keep changing."""
INSERT = "INSERT INTO records (export, image, line) VALUES (?, ?, ?)"


@contextmanager
def open_results(path: Path | None, *, dry_run: bool = False) -> Iterator["RunRecords"]:
    """The records of a results file, loaded into a temporary database. Changes are saved to the file."""
    file = ResultsFile(path) if path else None
    with closing(Store(temporary=True)) as store, closing(file) if file else nullcontext():
        with store.transaction():
            for line, record in file.read() if file else ():
                store.execute(INSERT, "", json.dumps(record.image), line.strip())
        yield RunRecords(store, file=None if dry_run else file)


class RunRecords:
    """One run's rows of `records`, by number. If it has a results `file`, that is kept in step.

    No record is dropped for good until there is something to save, so a model that fails to load costs none.
    """

    def __init__(self, store: Store, export: str = "", *, file: "ResultsFile | None" = None) -> None:
        self._store, self._export, self._file = store, export, file
        self._dropped: set[int] = set()
        self._needs_rewrite = False
        self._saved_at = -math.inf

    def __iter__(self) -> Iterator[tuple[int, Record]]:
        """Records may be changed or dropped meanwhile."""
        return ((number, self[number]) for number in self._numbers("TRUE"))

    def __getitem__(self, number: int) -> Record:
        return Record.from_json(self._line(number))

    def __setitem__(self, number: int, record: Record) -> None:
        statement = "UPDATE records SET image = ?, line = ? WHERE id = ?"
        self._store.execute(statement, json.dumps(record.image), record.to_json(), number)
        self._needs_rewrite = True

    def __delitem__(self, number: int) -> None:
        self._dropped.add(number)
        self._needs_rewrite = True

    def numbers_of(self, image: str) -> set[int]:
        return set(self._numbers("image = ?", json.dumps(image)))

    def add(self, record: Record) -> int:
        if self._needs_rewrite and time.monotonic() - self._saved_at > REWRITE_SECONDS:
            self.save()
        line = record.to_json()
        number = self._store.insert(INSERT, self._export, json.dumps(record.image), line)
        if self._file and not self._needs_rewrite:
            self._file.append(line)
        return number

    def save(self) -> None:
        with self._store.transaction():
            while self._dropped:
                self._store.execute("DELETE FROM records WHERE id = ?", self._dropped.pop())
        if self._file and self._needs_rewrite:
            self._file.rewrite(map(self._line, self._numbers("TRUE")))
        self._needs_rewrite, self._saved_at = False, time.monotonic()

    def _numbers(self, condition: str, *values: object) -> list[int]:
        rows = self._store.execute(f"SELECT id FROM records WHERE export = ? AND {condition}", self._export, *values)
        return sorted(number for (number,) in rows if number not in self._dropped)

    def _line(self, number: int) -> str:
        return str(self._store.execute("SELECT line FROM records WHERE id = ?", number)[0][0])


class ResultsFile:
    """What `-o RUN.jsonl` names, which people read, edit and review."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._descriptor: int | None = None
        self._synced_at = time.monotonic()

    def read(self) -> Iterator[tuple[str, Record]]:
        return read_lines(self._path) if self._path.exists() else iter(())

    def rewrite(self, lines: Iterable[str]) -> None:
        self.close()
        with replacing(self._path) as partial, partial.open("wb") as stream:
            stream.writelines(f"{line}\n".encode() for line in lines)

    def append(self, line: str) -> None:
        try:
            descriptor, rest = self._open(), f"{line}\n".encode()
            end = os.fstat(descriptor).st_size
            try:
                while rest:
                    rest = rest[os.write(descriptor, rest) :]
            except OSError:
                os.ftruncate(descriptor, end)  # a full disk takes half a line
                raise
            if time.monotonic() - self._synced_at > SYNC_SECONDS:
                os.fsync(descriptor)
                self._synced_at = time.monotonic()
        except OSError as error:
            raise CutlineError(f"cannot write {self._path}: {describe(error)}") from error

    def close(self) -> None:
        if self._descriptor is not None:
            with suppress(OSError):
                os.fsync(self._descriptor)
            os.close(self._descriptor)
            self._descriptor = None

    def _open(self) -> int:
        if self._descriptor is None:
            if not self._is_appendable():
                self.rewrite(line.strip() for line, _ in self.read())
            flags = os.O_WRONLY | os.O_APPEND | os.O_CREAT | getattr(os, "O_BINARY", 0)
            self._descriptor = os.open(self._path, flags, 0o666)
        return self._descriptor

    def _is_appendable(self) -> bool:
        """Whether the file is in UTF-8 and ends with a whole line."""
        if not self._path.exists() or self._path.stat().st_size == 0:
            return True
        with self._path.open("rb") as stream:
            opening = stream.read(2)
            stream.seek(-1, os.SEEK_END)
            return (opening, stream.read()) == (b'{"', b"\n")
