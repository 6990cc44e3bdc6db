"""What the review page needs of a run over documents: each picture, and the writing of what was accepted."""

from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from cutline.documents.document import Document, DocumentError
from cutline.documents.opening import DocumentFile
from cutline.documents.stored import by_document, document_of, folder_of
from cutline.documents.writing import document_writer
from cutline.errors import PhotoError
from cutline.photos.fingerprint import digest, stamp
from cutline.record import Record


def picture_of(record: Record, results: Path) -> bytes:
    """The record's own picture, and never another that has taken its place. Raises PhotoError."""
    assert record.spot
    file = document_of(record, folder_of(results))
    try:
        uses = _opened(file, stamp(file.path)).uses[record.spot.number :]
    except DocumentError as error:
        raise PhotoError(f"{record.document}: {error}") from error
    if not uses or digest(data := uses[0].picture()) != record.spot.picture_digest:
        raise PhotoError(f"{record.document} or its picture has changed since it was read")
    return data


def write_documents(records: Iterable[Record], results: Path) -> list[str]:
    """A summary, and a line for each document that could not be written."""
    written, failures = [], []
    with document_writer(results) as writer:
        for file, own in by_document(records, folder_of(results)).items():
            try:
                written.append(writer.write(file, own))
            except DocumentError as error:
                failures.append(f"{own[0].document}: {error}")
    return [
        f"{sum(written):,} written, in {sum(map(bool, written)):,} of the documents; {len(failures):,} failed.",
        *failures,
    ]


@lru_cache(maxsize=2)
def _opened(file: DocumentFile, _stamp: str) -> Document:
    return file.read(file.data())
