"""The files that `-o` and `--report` name. Records are appended as the run goes; the rest is written at its end."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import cache
from itertools import chain, islice
from pathlib import Path

from cutline.errors import CutlineError, PhotoError
from cutline.files import replacing
from cutline.language.edits import without_unverified
from cutline.library.output_config import OutputConfig
from cutline.outputs.exports import format_of, holds_records
from cutline.outputs.plain import NOTHING_LEFT, is_edited, publishable
from cutline.outputs.results import locked
from cutline.outputs.spreadsheet import read_csv
from cutline.photos.identity import place_of
from cutline.record import Record
from cutline.store.database import Store
from cutline.store.exports import exporting, is_filled, is_replaceable, require_no_input, require_ours
from cutline.store.locate import PhotoLocator, folder_of, location_of
from cutline.store.swap import TempFileCleaner

REPORT_MARK = b'<meta name="generator" content="Cutline">'


class OutputFiles:
    def __init__(self, outputs: OutputConfig) -> None:
        self._to, self._report = outputs, outputs.report
        if self._report and self._report.suffix.lower() not in (".html", ".htm"):
            raise CutlineError(f"the report is a web page, so name it NAME.html, not {self._report}")
        self._formats = {path: format_of(path) for path in outputs.files}
        self.results = next(filter(holds_records, outputs.files), None)
        self.exports = [path for path in self._formats if path != self.results]
        self.main = self.results or next(iter(self.exports), None)
        """The file that stands for the run."""
        self.folder = folder_of(self.main)

    def with_path(self, record: Record, image: str) -> Record:
        return replace(record, image=image, location=location_of(place_of(image), self.folder))

    @contextmanager
    def claimed(self, store: Store | None, inputs: Sequence[str | None]) -> Iterator[None]:
        """Make sure, before any work is done, that the files can be written and that nobody's work is in them."""
        with ExitStack() as locks:
            for path in filter(None, (*self._formats, self._report)):
                require_no_input(path, inputs)
                if store and path in self.exports and not self._to.overwrite:
                    require_ours(path, store)
                if path == self._report and not self._to.overwrite and is_filled(path) and not _is_report(path):
                    raise CutlineError(f"{path} is not a Cutline report; name another file, or --overwrite")
                if not self._to.dry_run:
                    locks.enter_context(locked(path))
                    TempFileCleaner().clean_beside(path)
            yield

    def write_exports(self, records: Callable[[], Iterator[Record]], store: Store) -> None:
        for path in self.exports:
            if not self._to.overwrite:
                require_ours(path, store)
            # A table with a person's edits is not remembered as ours, so the next run keeps them too.
            edits = {} if is_replaceable(path, store) else _edits_in(path)
            has_captions = any(map(publishable, records()))
            rows = _with_earlier_cells(records(), path)
            with replacing(path) if edits else exporting(path, store, has_captions=has_captions) as partial:
                self._formats[path](_with_edits(rows, edits) if edits else rows, partial, self._to.wording)
        if self.exports and not self._to.kinds:  # with --write, each such photo has been reported already
            for record in filter(self._to.wording.leaves_nothing, records()):
                logging.getLogger(__name__).warning("%r: %s", record.image, NOTHING_LEFT)

    def write_report(self, records: Iterator[Record]) -> None:
        """A run that skipped every photo leaves the last report in place."""
        if not self._report:
            return
        from cutline.outputs.report import write_report

        first = list(islice(records, 1))
        if first or not is_filled(self._report):
            write_report(self._report, chain(first, records))


def _rows_of(export: Path) -> Iterable[Record]:
    """Of the exports, only a CSV can be read back."""
    return read_csv(export) if export.suffix.lower() == ".csv" else ()


def _edits_in(export: Path) -> dict[Path, Record]:
    """What a person has changed in one of our tables, by photo. It outlasts --overwrite."""
    edits = {}
    with suppress(CutlineError):
        photos = PhotoLocator(export, lambda: _rows_of(export))
        for record in filter(is_edited, _rows_of(export)):
            try:
                edits[place_of(photos.find(record))] = record
            except PhotoError:
                edits[Path(f"{record.location} (gone)")] = record
    return edits


def _with_earlier_cells(records: Iterator[Record], export: Path) -> Iterator[Record]:
    """Keep the shortened captions in a CSV from Cutline 0.1, which its records do not hold and we cannot remake."""

    @cache
    def earlier() -> dict[tuple[str, str | None], Record]:
        with suppress(CutlineError):
            return {(it.image, it.file_fingerprint): it for it in _rows_of(export) if not is_edited(it)}
        return {}

    for record in records:
        is_cut = [bool(it.text) and it.verified_text is None and not without_unverified(it) for it in record.captions]
        row = earlier().get((record.image, record.file_fingerprint)) if any(is_cut) else None
        if row and len(row.captions) == len(record.captions):
            cells = zip(record.captions, row.captions, is_cut, strict=True)
            record = replace(
                record, captions=tuple(replace(it, verified_text=cell.text) if cut else it for it, cell, cut in cells)
            )
        yield record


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
