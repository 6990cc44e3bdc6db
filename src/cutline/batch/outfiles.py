"""The files that `-o` and `--report` name. Records are appended as the run goes; the rest is written at its end."""

import hashlib
import logging
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

from cutline.errors import CutlineError, describe
from cutline.files import replacing
from cutline.outputs.destinations import Destinations
from cutline.outputs.exports import format_of, holds_records
from cutline.outputs.history import History
from cutline.outputs.plain import NOTHING_LEFT
from cutline.outputs.results import locked
from cutline.outputs.swap import sweep
from cutline.photos.fingerprint import digest
from cutline.record import Record

EXPORTED = "exported"


class OutFiles:
    def __init__(self, paths: Sequence[Path], report: Path | None, destinations: Destinations) -> None:
        if report and report.suffix.lower() not in (".html", ".htm"):
            raise CutlineError(f"the report is a web page, so name it NAME.html, not {report}")
        self._to, self._report = destinations, report
        self._formats = {path: format_of(path) for path in paths}
        self.results = next(filter(holds_records, paths), None)
        self.exports = [path for path in self._formats if path != self.results]

    def claim(self, stack: ExitStack, history: History | None, inputs: Sequence[str]) -> None:
        """Make sure, before any work is done, that the files can be written and that nobody's work is in them."""
        for path in filter(None, (*self._formats, self._report)):
            if path.is_dir():
                raise CutlineError(f"cannot write {path}: it is a folder")
            if path.exists() and any(os.path.realpath(path) == os.path.realpath(given) for given in inputs):
                raise CutlineError(f"{path} is an input of this run; name another file for the results")
            if history and path in self.exports:
                self._require_replaceable(path, history)
            if not self._to.dry_run:
                stack.enter_context(locked(path))
                sweep(path.parent)

    def private_journal(self, history: History) -> Path:
        """Where a run keeps its records if no `-o` does, so that it can be resumed all the same."""
        journal = history.folder / f"run-{digest(os.fsencode(self.exports[0].resolve()))}.jsonl"
        if history.marked(journal, EXPORTED) and not self.exports[0].exists():  # deleted, to start afresh
            journal.unlink(missing_ok=True)
        history.unmark(journal)
        return journal

    def write(self, records: Callable[[], Iterator[Record]], history: History, journal: Path | None = None) -> None:
        for path in self.exports:
            self._require_replaceable(path, history)
            with replacing(path) as partial:
                self._formats[path](records(), partial, self._to.wording)
                history.mark(path, _content(partial))
        if self.exports and not self._to.kinds:  # or else the writer has said so
            for record in filter(self._to.wording.leaves_nothing, records()):
                logging.getLogger(__name__).warning("%r: %s", record.image, NOTHING_LEFT)
        if journal and journal != self.results:
            history.mark(journal, EXPORTED)

    def write_report(self, records: Iterator[Record]) -> None:
        if self._report:
            from cutline.outputs.report import write_report

            write_report(self._report, records)

    def _require_replaceable(self, path: Path, history: History) -> None:
        if self._to.overwrite or not path.exists() or path.stat().st_size == 0:
            return
        if not history.marked(path, _content(path)):
            raise CutlineError(f"{path} holds something that Cutline did not write; name another file, or --overwrite")


def _content(path: Path) -> str:
    try:
        with path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    except OSError as error:
        raise CutlineError(f"cannot read {path}: {describe(error)}") from error
