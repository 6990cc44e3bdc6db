"""Giving each use of a picture the record that an earlier run made of it. What a person decided is never dropped."""

import logging
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from itertools import islice, zip_longest
from pathlib import Path, PurePath

from cutline.documents.document import PictureUse
from cutline.documents.document_file import DocumentFile
from cutline.documents.findings import REPLACEABLE
from cutline.documents.folder import Folder
from cutline.documents.matching import has_other_picture, match_uses, with_context
from cutline.documents.proposing import Proposer, placed, warn_of_no_proposal
from cutline.errors import CutlineError
from cutline.outputs.exports import holds_records
from cutline.outputs.plain import is_reviewed
from cutline.outputs.results import locked, read_results
from cutline.photos.identity import FileIdentity, match_moved
from cutline.record import Record
from cutline.store.locate import FROM_RESULTS, folder_of
from cutline.store.records import RunRecords, open_results
from cutline.store.swap import TempFileCleaner


class DocumentRecords:
    """A run's records, by document. Those of documents that this run leaves out stay as they are."""

    def __init__(self, records: RunRecords, results: Path | None, files: Sequence[DocumentFile]) -> None:
        self._records, self._results, self.folder = records, results, folder_of(results)
        self._numbers: dict[Path, list[int]] = {}
        for number, record in records:
            if record.spot is None:
                raise CutlineError(f"{results} holds another command's results; name another file")
            self._numbers.setdefault(document_of(record, self.folder).place, []).append(number)
        lost = {FileIdentity(place, "", ""): place for place in self._numbers if not os.path.lexists(place)}
        new = [file.place for file in files if file.place not in self._numbers]
        for old, place in match_moved(lost, new, named=True).items():
            self._numbers[place] = self._numbers.pop(lost.pop(old))
        # A document that was renamed is known by its pictures.
        self._lost = {_picture_names(self.of(place)): place for place in lost.values()}

    def resume(
        self, file: DocumentFile, uses: Sequence[PictureUse], surveyed: Sequence[Record], proposer: Proposer
    ) -> Iterator[Record]:
        """For each use and its record from the survey, the record that the run now holds."""
        if file.place not in self._numbers and (old := self._lost.pop(_picture_names(surveyed), None)):
            self._numbers[file.place] = self._numbers.pop(old)
        numbers = self._numbers.setdefault(file.place, [])
        earlier, earlier_numbers = self.of(file.place), numbers.copy()
        matched = match_uses(earlier, file, uses)
        by_use = {use: at for at, use in matched.items()}
        decided = [earlier[at] for at in matched if is_reviewed(earlier[at])]
        records = []
        for position, (use, found) in enumerate(zip(uses, surveyed, strict=True)):
            at = by_use.get(position)
            record = _shared(use, found, decided) if at is None else self._reused(use, found, earlier[at], proposer)
            if record is None and proposer.is_wanted(use, found):
                record = proposer.propose(use, found if at is None else _as_first_found(found, earlier[at]))
                if at is not None:
                    numbers.remove(earlier_numbers[at])
                    del self._records[earlier_numbers[at]]
                numbers.append(self._records.add(record))  # at once, so that a killed run need not make it again
            elif record is None:
                warn_of_no_proposal(use, found)
            records.append(record or found)
            yield records[-1]
        for at, record in enumerate(earlier):
            if at not in matched and is_reviewed(record) and record.spot:
                self._warn_kept(record, "it is no longer in the document")
                location, root = file.locations(self.folder)
                spot = replace(record.spot, location=location, root=root)
                records.append(replace(record, document=str(file.path), spot=spot))
        self.update(file, records)

    def of(self, place: Path) -> list[Record]:
        return [self._records[number] for number in self._numbers.get(place, ())]

    def update(self, file: DocumentFile, records: Sequence[Record]) -> None:
        numbers = []
        for number, record in zip_longest(self._numbers.get(file.place, ()), records):
            if record is None:
                del self._records[number]
                continue
            if number is None:
                number = self._records.add(record)
            elif record != self._records[number]:
                self._records[number] = record
            numbers.append(number)
        self._numbers[file.place] = numbers

    def announce_lost(self) -> None:
        for place in (place for place in self._numbers if not os.path.lexists(place)):
            for record in filter(is_reviewed, self.of(place)):
                self._warn_kept(record, "the document is not there")

    def _reused(self, use: PictureUse, found: Record, earlier: Record, proposer: Proposer) -> Record | None:
        """The earlier record, unless it must be made again. One that is written stays, so a review can reject it."""
        if earlier.error and not is_reviewed(earlier):
            return None
        if is_reviewed(earlier) and has_other_picture(use, earlier):
            self._warn_kept(earlier, "the picture has changed; to describe it again, delete its record")
        elif not is_reviewed(earlier) and proposer.is_wanted(use, found) and not proposer.would_repeat(use, earlier):
            return None
        return _moved(earlier, use, replace(found, finding=earlier.finding, alt_before=earlier.alt_before))

    def _warn_kept(self, record: Record, why: str) -> None:
        message = "%s: %s: your decision stays in %s, but %s"
        logging.getLogger(__name__).warning(message, record.document, record.image, self._results, why)


@contextmanager
def open_document_records(results: Path | None, files: Sequence[DocumentFile]) -> Iterator[DocumentRecords]:
    if results and not holds_records(results):
        raise CutlineError(f"proposals are stored as records, so name it RUN.jsonl, not {results}")
    with locked(results) if results else nullcontext(), open_results(results) as records:
        if results:
            TempFileCleaner().clean_beside(results)
        try:
            yield DocumentRecords(records, results, files)
        finally:
            records.save()


def is_of_documents(results: Path) -> bool:
    with suppress(CutlineError):
        return holds_records(results) and results.is_file() and any(it.spot for it in islice(read_results(results), 1))
    return False


def document_of(record: Record, results_folder: Path) -> DocumentFile:
    """Where it was or, if it has moved along with the results, where it is now."""
    assert record.spot
    spot = record.spot
    moved = [results_folder / location.partition(FROM_RESULTS)[2] for location in (spot.location, spot.root)]
    places = moved if moved[0].is_file() else (spot.location, spot.root)
    path, root = (Path(os.path.normpath(place)) for place in places)
    return DocumentFile(path, Folder(root, spot.fetch))


def _shared(use: PictureUse, found: Record, decided: Iterable[Record]) -> Record | None:
    """A new use of a picture takes what a person decided for the same picture in the same document."""
    if found.spot is None or found.finding not in REPLACEABLE or not use.rewrite:
        return None
    for record in (it for it in decided if PurePath(it.image).name == PurePath(found.image).name):
        is_same_link = record.spot and record.spot.link == with_context(found.spot, use).link
        if is_same_link and not has_other_picture(use, record):
            return _moved(record, use, found)
    return None


def _moved(record: Record, use: PictureUse, found: Record) -> Record:
    assert record.spot
    assert found.spot
    spot = replace(found.spot, picture_digest=record.spot.picture_digest, thumbnail=record.spot.thumbnail)
    return placed(record, found, with_context(spot, use))


def _as_first_found(found: Record, earlier: Record) -> Record:
    """With the alt text that the first run saw, so that precedence.py can still tell what was written later."""
    if found.finding in REPLACEABLE:
        return found
    return replace(found, finding=earlier.finding, alt_before=earlier.alt_before)


def _picture_names(records: Iterable[Record]) -> tuple[str, ...]:
    return tuple(PurePath(record.image).name for record in records)
