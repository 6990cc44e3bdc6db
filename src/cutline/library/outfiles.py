"""The files that `-o` and `--report` name. Records are appended as the run goes; the rest is written at its end."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from itertools import chain, islice, product
from pathlib import Path

from cutline.errors import CutlineError, PhotoError
from cutline.files import replacing
from cutline.library.destinations import Destinations
from cutline.library.history import History
from cutline.library.own_files import content, is_filled, is_replaceable, require_no_input, require_ours
from cutline.library.swap import sweep
from cutline.library.whereabouts import Whereabouts, location_of, read_run
from cutline.outputs.exports import format_of, holds_records
from cutline.outputs.plain import NOTHING_LEFT, is_edited
from cutline.outputs.results import locked
from cutline.photos.fingerprint import digest
from cutline.photos.identity import place_of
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
        self._first, self._settings = next(filter(None, (self.results, *self.exports)), None), settings
        self.folder = place_of(self._first or "results").parent
        """Where records' locations start from."""

    def addressed(self, record: Record, image: str) -> Record:
        return replace(record, image=image, location=location_of(place_of(image), self.folder))

    def claim(self, stack: ExitStack, history: History | None, inputs: Sequence[str]) -> None:
        """Make sure, before any work is done, that the files can be written and that nobody's work is in them."""
        for path in filter(None, (*self._formats, self._report)):
            require_no_input(path, inputs)
            if history and path in self.exports and not self._to.overwrite:
                require_ours(path, history)
            if path == self._report and not self._to.overwrite and is_filled(path) and not _is_report(path):
                raise CutlineError(f"{path} is not a Cutline report; name another file, or --overwrite")
            if not self._to.dry_run:
                stack.enter_context(locked(path))
                sweep(path.parent)

    def require_same_run(self, history: History, settings: Iterable[str]) -> None:
        """For a run that skips photos with nothing to fill: another run's export would lose their rows."""
        for path in filter(is_filled, self.exports):
            made = content(path)
            runs = product(history.files_marked(made), settings)
            if not any(history.marked(then, made + self._run(asked, path, then)) for then, asked in runs):
                raise CutlineError(
                    f"{path} is from a run with other settings, and this one would leave out the photos that have "
                    "their captions already; repeat the command that made it, or name another file"
                )

    def private_journal(self, history: History) -> Path:
        """Where a run keeps its records if no `-o` does, so that it can be resumed all the same."""
        export = self.exports[0]
        journal = _journal_of(export, history)
        if not journal.exists() and is_filled(export):
            gone = (then for then in history.files_marked(content(export)) if not os.path.lexists(then))
            if former := next(filter(Path.exists, (_journal_of(then, history) for then in gone)), None):
                former.replace(journal)
        if history.marked(journal, EXPORTED) and not self.exports[0].exists():  # deleted, to start afresh
            journal.unlink(missing_ok=True)
        history.unmark(journal)
        return journal

    def write(self, records: Callable[[], Iterator[Record]], history: History, journal: Path | None = None) -> None:
        for path in self.exports:
            if not self._to.overwrite:
                require_ours(path, history)
            edits = {} if is_replaceable(path, history) else _edits_in(path)
            with replacing(path) as partial:
                self._formats[path](_with_edits(records(), edits) if edits else records(), partial, self._to.wording)
                if not edits:
                    history.mark(path, made := content(partial))
                    history.mark(path, made + self._run(self._settings, path, place_of(path)))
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
        if first or not is_filled(self._report):
            write_report(self._report, chain(first, records))

    def _run(self, settings: str, export: Path, then: Path) -> str:
        """Runs that agree in this share their records. `then` is where `export` was at the time."""
        first, now = (self._first or export).resolve(), place_of(export)
        if then != now:
            first = then if self._first == export else (then.parent / os.path.relpath(first, now.parent)).resolve()
        return digest(repr((settings, [first])))


def _journal_of(export: Path, history: History) -> Path:
    return history.folder / f"run-{digest(os.fsencode(export.resolve()))}.jsonl"


def _edits_in(export: Path) -> dict[Path, Record]:
    """What a person has changed in one of our tables, by photo. It outlasts --overwrite."""
    edits = {}
    with suppress(CutlineError):
        photos = Whereabouts(export, lambda: read_run(export))
        for record in filter(is_edited, read_run(export)) if export.suffix.lower() == ".csv" else ():
            try:
                edits[place_of(photos.find(record))] = record
            except PhotoError:
                edits[Path(f"{record.location} (gone)")] = record
    return edits


def _with_edits(records: Iterator[Record], edits: dict[Path, Record]) -> Iterator[Record]:
    left = dict(edits)
    for record in records:
        edit = left.pop(place_of(record.image), None)
        yield replace(edit, image=record.image, location=record.location) if edit else record
    yield from left.values()


def _is_report(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as stream:
        return REPORT_MARK in stream.read(1024)
    return False
