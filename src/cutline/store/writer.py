"""One run's writes, which `cutline undo` takes back together. library/ and documents/ say what to write."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cached_property
from pathlib import Path
from typing import Self

from cutline.errors import PhotoError
from cutline.photos.fingerprint import stamp
from cutline.photos.identity import FileIdentity, place_of
from cutline.record import ACCEPTED, Record
from cutline.store.authorship import Authorship
from cutline.store.database import Store, Write
from cutline.store.precedence import Precedence
from cutline.store.revert import Rollback
from cutline.store.swap import TempFileCleaner, require_writable
from cutline.store.targets import Change, Outcome
from cutline.store.undo import runs_of


class RunWriter:
    """For one thread at a time."""

    def __init__(self, store: Store, results: Path | None, *, overwrite: bool, dry_run: bool, applying: bool) -> None:
        """It holds the store's lock throughout if it is `applying` finished results, and else only while it writes."""
        self.store, self._results = store, results and place_of(results)
        self._overwrite, self._dry_run, self._applying = overwrite, dry_run, applying
        self._run: int | None = None
        self._cleaner = TempFileCleaner()

    @contextmanager
    def running(self) -> Iterator[Self]:
        """A run that is interrupted stays open, and the next one on the same results goes on with it."""
        with self.store.lock() if self._applying and not self._dry_run else nullcontext():
            yield self
            if self._run is not None:
                self.store.finish_run(self._run)

    @cached_property
    def own_runs(self) -> set[int]:
        """The runs that wrote from the same results."""
        return runs_of(self.store, self._results) if self._results else set()

    def _lock(self) -> AbstractContextManager[None]:
        return nullcontext() if self._dry_run or self._applying else self.store.lock()

    def _precedence(self, record: Record, past: Authorship, *, outdated: bool = False) -> Precedence:
        is_approved = record.review in ACCEPTED and not self.store.temporary  # only what can be undone is overwritten
        return Precedence(
            record=record,
            past=past,
            own_runs=self.own_runs,
            overwrite=self._overwrite or is_approved,
            applying=self._applying,
            outdated=outdated,
        )

    def _commit(self, file: FileIdentity, changes: Sequence[Change], read_at: str, *, keep_time: bool = True) -> None:
        """Make changes to one target, which had the stamp `read_at` when it was read. Raises PhotoError."""
        target = changes[0].target
        require_writable(target.path)
        if self._dry_run:
            return
        self._cleaner.clean_beside(target.path)
        if self._run is None:
            self._run = self.store.begin_run(self._results)
            self.own_runs.add(self._run)
        writes = self.store.add_writes(self._run, file, changes)
        try:
            target.write({tag: new for it in changes for tag, new in it.after.items()}, read_at, keep_time=keep_time)
        except PhotoError:
            self.store.drop_writes(writes)
            raise
        if target.kind in ("embed", "document"):
            self.store.restamp(file, stamp(file.place))

    def _withdraw(self, file: FileIdentity, is_unwanted: Callable[[Write], bool]) -> Outcome | None:
        """Take back a file's unwanted writes, if it has any, as `cutline undo` would."""
        if not any(map(is_unwanted, self.store.writes(file))):
            return None
        rollback = Rollback(self.store, file, is_unwanted)
        outcome = rollback.run(self._cleaner, dry_run=self._dry_run)
        self.store.drop_writes(rollback.settled)
        self.store.owe_writes(() if self._dry_run else rollback.left)
        return outcome
