"""What the review page needs of a run over documents: each picture, and the writing of what was accepted."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from cutline.documents.document import Document, DocumentError
from cutline.documents.findings import finding
from cutline.documents.opening import DocumentFile
from cutline.documents.stored import by_document, document_of, folder_of
from cutline.documents.writing import document_writer
from cutline.errors import PhotoError, PictureChangedError
from cutline.library.filing import Outcome
from cutline.library.run import Result
from cutline.photos.fingerprint import digest, stamp
from cutline.record import Record

STILL_THERE = "a rejected text is in the document already; cutline undo takes the write back"


def picture_of(record: Record, results: Path) -> bytes:
    """The record's own picture, and never another that has taken its place. Raises PhotoError."""
    if record.spot is None or not record.spot.picture_digest:
        raise PhotoError(record.error or "it needs no text")
    file = document_of(record, folder_of(results))
    try:
        uses = _opened(file, stamp(file.path)).uses[record.spot.number :]
    except DocumentError as error:
        raise PhotoError(f"{record.document}: {error}") from error
    if not uses or digest(data := uses[0].picture()) != record.spot.picture_digest:
        raise PictureChangedError(f"{record.document} or its picture has changed since it was read")
    return data


def write_accepted(records: Iterable[Record], results: Path) -> Iterator[Result]:
    """One for each accepted record, `fresh` if its text changed, and one for each rejected text that was written."""
    with document_writer(results) as writer:
        for file, own in by_document(records, folder_of(results)).items():
            accepted, name = [it for it in own if it.review in ("accepted", "edited")], str(own[0].document)
            try:
                written, error = writer.write(file, accepted), None
            except DocumentError as failure:
                written, error = set(), str(failure)
            for spot in (record.spot for record in accepted if record.spot):
                yield Result(name, outcome=Outcome(Path(name), error=error), fresh=spot.number in written)
            for spot in (it.spot for it in own if it.spot and it.review == "rejected" and _is_written(it, file)):
                yield Result(name, outcome=Outcome(Path(name), kept=(f"{name}:{spot.line}: {STILL_THERE}",)))


def _is_written(record: Record, file: DocumentFile) -> bool:
    assert record.spot
    with suppress(DocumentError, IndexError):
        use = _opened(file, stamp(file.path)).uses[record.spot.number]
        return (use.alt, finding(use)) != (record.alt_before, record.finding)
    return False


@lru_cache(maxsize=2)
def _opened(file: DocumentFile, _stamp: str) -> Document:
    return file.read(file.data())
