"""What the review page needs of a run over documents: each picture, and the writing of what was decided."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path

from cutline.documents.document import Document, DocumentError, PictureUse
from cutline.documents.document_file import DocumentFile
from cutline.documents.findings import finding
from cutline.documents.matching import is_picture_of, match_uses
from cutline.documents.resume import document_of
from cutline.documents.target import values_in, values_of
from cutline.documents.writing import document_writer
from cutline.errors import PhotoError, PictureChangedError
from cutline.photos.fingerprint import stamp
from cutline.record import ACCEPTED, Record
from cutline.store.locate import folder_of
from cutline.store.targets import Outcome


def is_unwritten(record: Record, results: Path) -> bool:
    """Whether the document lacks the record's accepted text, or still holds one that is no longer accepted."""
    try:
        use = use_of(record, results)
    except PhotoError:
        return record.review in ACCEPTED
    if record.review in ACCEPTED:
        return values_in(use) != values_of(record.captions[0].text)
    is_as_before = (finding(use), use.alt) == (record.finding, record.alt_before)
    return not is_as_before and any(values_in(use) == values_of(it.text) for it in record.captions)


def use_of(record: Record, results: Path) -> PictureUse:
    """The record's own picture as its document has it now, never another in its place. Raises PhotoError."""
    if record.spot is None or not record.spot.picture_digest:
        raise PhotoError(record.error or "it needs no text")
    file = document_of(record, folder_of(results))
    try:
        uses = _opened(file, stamp(file.path)).uses
    except DocumentError as error:
        raise PhotoError(f"{record.document}: {error}") from error
    for candidates in (uses[record.spot.number : record.spot.number + 1], uses):  # the first is quicker
        for at in match_uses([record], file, candidates).values():
            if is_picture_of(record, candidates[at].picture()):
                return candidates[at]
    raise PictureChangedError(f"{record.document} or its picture has changed since it was read")


def write_decisions(records: Iterable[Record], results: Path) -> Iterator[Outcome]:
    """An outcome for each accepted text, each that is taken back, and each document that fails."""
    folder = folder_of(results)
    documents: dict[Path, tuple[DocumentFile, list[Record]]] = {}
    for record in records:
        file = document_of(record, folder)
        documents.setdefault(file.place, (file, []))[1].append(record)
    with document_writer(results, [file for file, _ in documents.values()], applying=True) as writer:
        for file, own in documents.values():
            try:
                yield from writer.write(file, own, unreviewed=False)
            except PhotoError as error:
                yield Outcome(file.path, error=str(error))


@lru_cache(maxsize=2)
def _opened(file: DocumentFile, _stamp: str) -> Document:
    return file.read(file.data())
