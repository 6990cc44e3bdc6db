"""A run's results file, and the way from its records back to their documents."""

import os
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from itertools import chain, islice
from pathlib import Path

from cutline.documents.addresses import Folder
from cutline.documents.opening import DocumentFile
from cutline.errors import CutlineError
from cutline.files import replacing
from cutline.library.whereabouts import FROM_RESULTS
from cutline.outputs.exports import holds_records
from cutline.outputs.results import locked, read_results, write_results
from cutline.record import Record

SAVE_SECONDS = 30


class StoredRun:
    """The records of each document. Those of documents that this run leaves out stay as they are."""

    def __init__(self, path: Path | None) -> None:
        self._path, self._saved_at = path, time.monotonic()
        self.folder = folder_of(path)
        self._records: dict[Path, Sequence[Record]] = {}
        if path and path.exists():
            records = list(read_results(path))
            if not all(record.spot for record in records):
                raise CutlineError(f"{path} holds another command's results; name another file")
            self._records = {file.place: own for file, own in by_document(records, self.folder).items()}

    def of(self, file: DocumentFile) -> Sequence[Record]:
        return self._records.get(file.place, ())

    def update(self, file: DocumentFile, records: Sequence[Record]) -> None:
        self._records[file.place] = records
        if time.monotonic() - self._saved_at > SAVE_SECONDS:
            self.save()

    def save(self) -> None:
        if self._path:
            with replacing(self._path) as partial:
                write_results(chain.from_iterable(self._records.values()), partial)
        self._saved_at = time.monotonic()


@contextmanager
def storing(path: Path | None) -> Iterator[StoredRun]:
    if path and not holds_records(path):
        raise CutlineError(f"proposals are stored as records, so name it RUN.jsonl, not {path}")
    with locked(path) if path else nullcontext():
        run = StoredRun(path)
        try:
            yield run
        finally:
            run.save()


def is_of_documents(results: Path) -> bool:
    with suppress(CutlineError):
        return holds_records(results) and results.is_file() and any(it.spot for it in islice(read_results(results), 1))
    return False


def folder_of(results: Path | None) -> Path:
    return Path(os.path.realpath(results.parent if results else "."))


def by_document(records: Iterable[Record], results_folder: Path) -> dict[DocumentFile, list[Record]]:
    grouped: dict[DocumentFile, list[Record]] = {}
    for record in records:
        grouped.setdefault(document_of(record, results_folder), []).append(record)
    return grouped


def document_of(record: Record, results_folder: Path) -> DocumentFile:
    """Where it was or, if it has moved along with the results, where it is now."""
    assert record.spot
    spot = record.spot
    moved = [results_folder / location.partition(FROM_RESULTS)[2] for location in (spot.location, spot.root)]
    places = moved if moved[0].is_file() else (spot.location, spot.root)
    path, root = (Path(os.path.normpath(place)) for place in places)
    return DocumentFile(path, Folder(root, spot.fetch))
