"""The files that `-o` and `--report` name. Records are appended as the run goes; the rest is written at its end."""

import hashlib
import logging
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from itertools import chain, islice
from pathlib import Path

from cutline.errors import CutlineError, describe
from cutline.files import replacing
from cutline.library.destinations import Destinations
from cutline.library.history import History
from cutline.library.swap import sweep
from cutline.outputs.exports import format_of, holds_records
from cutline.outputs.plain import NOTHING_LEFT
from cutline.outputs.results import locked
from cutline.photos.fingerprint import digest
from cutline.record import Record

EXPORTED = "exported"
REPORT_MARK = b'<meta name="generator" content="Cutline">'


class OutFiles:
    def __init__(
        self, paths: Sequence[Path], report: Path | None, destinations: Destinations, settings: str = ""
    ) -> None:
        if report and report.suffix.lower() not in (".html", ".htm"):
            raise CutlineError(f"the report is a web page, so name it NAME.html, not {report}")
        self._to, self._report = destinations, report
        self._formats = {path: format_of(path) for path in paths}
        self.results = next(filter(holds_records, paths), None)
        self.exports = [path for path in self._formats if path != self.results]
        # Runs that agree in this share their records.
        self._run = digest(repr((settings, [path.resolve() for path in (self.results, *self.exports) if path][:1])))

    def claim(self, stack: ExitStack, history: History | None, inputs: Sequence[str]) -> None:
        """Make sure, before any work is done, that the files can be written and that nobody's work is in them."""
        for path in filter(None, (*self._formats, self._report)):
            if path.is_dir():
                raise CutlineError(f"cannot write {path}: it is a folder")
            if path.exists() and any(os.path.realpath(path) == os.path.realpath(given) for given in inputs):
                raise CutlineError(f"{path} is an input of this run; name another file for the results")
            if history and path in self.exports:
                self._require_replaceable(path, history)
            if path == self._report and not self._to.overwrite and _is_filled(path) and not _is_report(path):
                raise CutlineError(f"{path} is not a Cutline report; name another file, or --overwrite")
            if not self._to.dry_run:
                stack.enter_context(locked(path))
                sweep(path.parent)

    def require_same_run(self, history: History) -> None:
        """For a run that skips photos with nothing to fill: another run's export would lose their rows."""
        for path in filter(_is_filled, self.exports):
            if not history.marked(path, _content(path) + self._run):
                raise CutlineError(
                    f"{path} is from a run with other settings, and this one would leave out the photos that have "
                    "their captions already; repeat the command that made it, or name another file"
                )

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
                content = _content(partial)
                history.mark(path, content)
                history.mark(path, content + self._run)
        if self.exports and not self._to.kinds:  # or else the writer has said so
            for record in filter(self._to.wording.leaves_nothing, records()):
                logging.getLogger(__name__).warning("%r: %s", record.image, NOTHING_LEFT)
        if journal and journal != self.results:
            history.mark(journal, EXPORTED)

    def write_report(self, records: Iterator[Record]) -> None:
        """A run that skipped every photo leaves the last report in place."""
        if not self._report:
            return
        from cutline.outputs.report import write_report

        first = list(islice(records, 1))
        if first or not _is_filled(self._report):
            write_report(self._report, chain(first, records))

    def _require_replaceable(self, path: Path, history: History) -> None:
        if self._to.overwrite or not _is_filled(path):
            return
        if not history.marked(path, _content(path)):
            raise CutlineError(f"{path} holds something that Cutline did not write; name another file, or --overwrite")


def _is_filled(path: Path) -> bool:
    return path.exists() and path.stat().st_size > 0


def _is_report(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as stream:
        return REPORT_MARK in stream.read(1024)
    return False


def _content(path: Path) -> str:
    try:
        with path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    except OSError as error:
        raise CutlineError(f"cannot read {path}: {describe(error)}") from error
