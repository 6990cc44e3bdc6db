"""The results file as a run appends to it. At every moment it has each photo at most once."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from cutline.errors import CutlineError, describe
from cutline.library.ledger import Ledger
from cutline.outputs.exports import export
from cutline.outputs.results import located, read_results
from cutline.record import Record

SYNC_SECONDS = 1.0
"""The most that a power cut can cost. A killed process costs nothing that was appended."""


class OtherSettingsError(CutlineError):
    pass


class Journal:
    def __init__(self, path: Path, ledger: Ledger) -> None:
        self.path = path
        self._ledger = ledger
        self._outdated = False
        self._descriptor: int | None = None
        self._synced = time.monotonic()

    def load(self, settings: str) -> None:
        """Put an earlier run's records in the ledger."""
        if not self.path.exists():
            return
        for record in read_results(self.path):
            if record.error is None and (record.settings_fingerprint or "").partition("+")[0] != settings:
                raise OtherSettingsError(
                    f"{self.path} holds results made with other settings; "
                    "repeat the command that made it, or name another file"
                )
            self._outdated |= self._ledger.put(located(record.image, self.path), record)

    def drop(self, image: str) -> None:
        """Forget the record of a photo that is to be done again."""
        self._outdated |= self._ledger.drop(image)

    def open(self) -> None:
        with self._failing_clearly():
            if self._outdated or not self._is_appendable():
                export(self._ledger.all_records(), self.path)
            flags = os.O_WRONLY | os.O_APPEND | os.O_CREAT | getattr(os, "O_BINARY", 0)
            self._descriptor = os.open(self.path, flags, 0o666)

    def append(self, record: Record) -> None:
        if self._descriptor is None:
            return  # a dry run
        line = (record.to_json() + "\n").encode()
        with self._failing_clearly():
            end = os.fstat(self._descriptor).st_size
            try:
                while line:
                    line = line[os.write(self._descriptor, line) :]
            except OSError:
                os.ftruncate(self._descriptor, end)  # a full disk takes half a line
                raise
            if time.monotonic() - self._synced > SYNC_SECONDS:
                os.fsync(self._descriptor)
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
