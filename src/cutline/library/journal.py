"""The results file as a run appends to it. At every moment it has each photo at most once."""

import os
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from cutline.errors import CutlineError, describe
from cutline.outputs.exports import export
from cutline.record import Record

SYNC_SECONDS = 1.0
"""The most that a power cut can cost. A killed process costs nothing that was appended."""


class Journal:
    """The file stays as it is until there is something to add, so a model that fails to load costs no record."""

    def __init__(self, path: Path, records: Callable[[], Iterable[Record]], *, outdated: bool) -> None:
        """An `outdated` file is first written anew, from `records`."""
        self.path, self._records, self._outdated = path, records, outdated
        self._descriptor: int | None = None
        self._synced = time.monotonic()

    def open(self) -> int:
        if self._descriptor is None:
            with self._failing_clearly():
                if self._outdated or not self._is_appendable():
                    export(self._records(), self.path)
                flags = os.O_WRONLY | os.O_APPEND | os.O_CREAT | getattr(os, "O_BINARY", 0)
                self._descriptor = os.open(self.path, flags, 0o666)
        return self._descriptor

    def append(self, record: Record) -> None:
        descriptor = self.open()
        line = (record.to_json() + "\n").encode()
        with self._failing_clearly():
            end = os.fstat(descriptor).st_size
            try:
                while line:
                    line = line[os.write(descriptor, line) :]
            except OSError:
                os.ftruncate(descriptor, end)  # a full disk takes half a line
                raise
            if time.monotonic() - self._synced > SYNC_SECONDS:
                os.fsync(descriptor)
                self._synced = time.monotonic()

    def close(self) -> None:
        if self._descriptor is not None:
            with suppress(OSError):
                os.fsync(self._descriptor)
            os.close(self._descriptor)
            with suppress(OSError):
                if self.path.stat().st_size == 0:
                    self.path.unlink()

    def _is_appendable(self) -> bool:
        """Whether the file is in UTF-8 and ends with a whole line."""
        if not self.path.exists() or self.path.stat().st_size == 0:
            return True
        with self.path.open("rb") as stream:
            opening = stream.read(2)
            stream.seek(-1, os.SEEK_END)
            return (opening, stream.read()) == (b'{"', b"\n")

    @contextmanager
    def _failing_clearly(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise CutlineError(f"cannot write {self.path}: {describe(error)}") from error
