"""A finished run under review. Each decision is stored in its results file, and nowhere else."""

import re
import secrets
import threading
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from cutline.documents.reviewing import use_of
from cutline.errors import CutlineError, PhotoError, PictureChangedError
from cutline.files import DATA_MEGABYTES, check_size, replacing
from cutline.outputs.report.preview import CHANGED, Preview
from cutline.outputs.report.status import rank, status
from cutline.outputs.results import read_lines
from cutline.photos.fingerprint import digest, stamp
from cutline.record import ACCEPTED, Record
from cutline.store.locate import PhotoLocator
from cutline.web.actions import Action, revise

StatusFilter = Literal["", "open", "doubtful", "accepted", "rejected", "failed"]
Digests = Annotated[str, Field(pattern="^[0-9a-f ]*$")]
OPEN = ("doubtful", "pending")
ORDER = (*OPEN, "failed", *ACCEPTED, "rejected")
STATUSES: dict[StatusFilter, tuple[str, ...]] = {
    "": ORDER,
    "open": OPEN,
    "doubtful": ("doubtful",),
    "accepted": ACCEPTED,
    "rejected": ("rejected",),
    "failed": ("failed",),
}
UNSPACED = "\u0e00-\u0eff\u2e80-\u9fff"
"""Thai, Lao, Chinese and Japanese, where each character is searched for as a word is."""
SEARCH_WORD = re.compile(rf"[{UNSPACED}]|[^\W\d_{UNSPACED}]+|\d+")
IGNORED_IN_SEARCH = re.compile("[\u0300-\u036f'’]")


@dataclass(frozen=True)
class ShownRecord:
    """A record as a page shows it."""

    number: int
    version: str | None = None
    sees: Digests = ""
    """The digests of the old texts on its card."""


@dataclass(frozen=True)
class StoredRecord:
    """A record, kept as its line: that is smaller, and saving need not serialise the whole run again."""

    line: bytes
    image: str
    status: str
    rank: tuple[bool, float, int]

    @staticmethod
    def of(line: str, record: Record) -> "StoredRecord":
        is_open = record.error is None and record.review == "pending"
        place = rank(record) if is_open else (True, 1, 0)
        # `rank` has counted the doubts, which is slow enough to do once.
        state = ("doubtful" if place[2] else "pending") if is_open else status(record)
        if record.spot and not record.captions and record.error is None:
            state = "settled"  # a document's picture that has its text already is shown under no filter
        return StoredRecord(f"{line.strip()}\n".encode(), record.image, state, place)

    @property
    def record(self) -> Record:
        return Record.from_json(self.line.decode())

    @cached_property
    def version(self) -> str:
        """Made from the content, so it outlives a restart and needs no field in the file."""
        return digest(self.line)

    @cached_property
    def words(self) -> str:
        record = self.record
        texts = [record.image, record.document or "", record.kind]
        texts += [it.text for it in record.captions] + [it.text for it in record.text]
        texts += [it.name for it in record.entities]
        texts += [name for it in record.concepts for name in (*it.parents, it.name)]
        return f" {' '.join(_search_words(' '.join(texts)))} "

    def has(self, words: Iterable[str]) -> bool:
        """Whole words only, though "hat" also finds "hats" and "hat's"."""
        return all(f" {word} " in self.words or f" {word}s " in self.words for word in words)


class ReviewedRun:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._stamp = stamp(path)
        if path.is_file():  # a review holds the whole run
            check_size(path, path.stat().st_size, DATA_MEGABYTES)
        self._entries = [StoredRecord.of(line, record) for line, record in read_lines(path)]
        if not self._entries:
            raise CutlineError(f"{path} has no records to review")
        self.images = [entry.image for entry in self._entries]
        self.identity = digest("\0".join([str(path.resolve()), *self.images]))
        """The same for as long as each number means the same photo."""
        self.is_of_documents = self.record(0).spot is not None
        self.checked_file = next((it.checked_file for it in self.records() if it.captions), None)
        self.photos = PhotoLocator(path, self.records)
        self._saving = threading.Lock()
        self._undoable: dict[str, dict[int, tuple[StoredRecord, StoredRecord]]] = {}
        """For each saved change, the records before and after."""

    def __len__(self) -> int:
        return len(self._entries)

    def stored(self, number: int) -> StoredRecord:
        if not 0 <= number < len(self._entries):
            raise CutlineError(f"{self.path} has no record number {number}")
        return self._entries[number]

    def record(self, number: int) -> Record:
        return self.stored(number).record

    def records(self) -> Iterator[Record]:
        """All of them as they are at this moment, whatever is decided while they are read."""
        return (entry.record for entry in self._entries)

    def decided(self) -> list[int]:
        return [number for number, entry in enumerate(self._entries) if entry.status in (*ACCEPTED, "rejected")]

    def picture(self, record: Record) -> Path | bytes | Preview:
        """The record's own, and never another that has taken its name. A preview says why there is none."""
        try:
            return use_of(record, self.path).picture() if record.spot else self.photos.find(record)
        except PictureChangedError:
            return CHANGED
        except PhotoError as error:
            return Preview(problem=str(error))

    def has_changed(self, record: Record) -> bool:
        return self.picture(record) == CHANGED

    def order(self, show: StatusFilter = "", search: str = "", *, surest_first: bool = False) -> list[int]:
        """The numbers of the matching records: the most doubtful first, and those already decided last."""
        words, entries = _search_words(search), self._entries
        numbers = [at for at, it in enumerate(entries) if it.status in STATUSES[show] and (not words or it.has(words))]
        numbers.sort(key=lambda at: entries[at].rank, reverse=surest_first)
        first = ORDER.index("pending") if surest_first else 0  # then a doubtful record goes by its rank alone
        return sorted(numbers, key=lambda at: max(ORDER.index(entries[at].status), first))

    def counts(self) -> dict[StatusFilter, int]:
        tally = Counter(entry.status for entry in self._entries)
        return {show: sum(tally[state] for state in states) for show, states in STATUSES.items()}

    def change(self, targets: Iterable[ShownRecord], change: Action) -> tuple[str, list[int], list[int]]:
        """Save it for them all at once. Returns a token for `undo`, the numbers changed, and those out of date."""
        with self._saving:
            changed, stale = {}, []
            for target in targets:
                before = self.stored(target.number)
                if target.version not in (None, before.version):
                    stale.append(target.number)
                elif (record := revise(old := before.record, change, target.sees.split())) != old:
                    changed[target.number] = before, StoredRecord.of(record.to_json(), record)
            self._save({number: after for number, (_, after) in changed.items()})
            self._undoable[token := secrets.token_hex(8)] = changed
            return token, list(changed), stale

    def undo(self, token: str) -> list[int]:
        """Take a change back from the records that are as it left them. Returns their numbers."""
        with self._saving:
            if (changed := self._undoable.get(token)) is None:
                raise CutlineError("that change cannot be undone, since the review was restarted")
            earlier = {at: before for at, (before, after) in changed.items() if self._entries[at].line == after.line}
            if changed and not earlier:
                raise CutlineError("not undone: the photo has been changed again since")
            self._save(earlier)
            return list(earlier)

    def require_current(self) -> None:
        """Call this before writing the decisions elsewhere, in case the results file has changed."""
        with self._saving:
            self._require_unchanged("nothing was written")

    def _save(self, changed: dict[int, StoredRecord]) -> None:
        self._require_unchanged("not saved")
        if not changed:
            return
        entries = self._entries.copy()
        for number, entry in changed.items():
            entries[number] = entry
        with replacing(self.path) as partial, partial.open("wb", buffering=1 << 20) as file:
            file.writelines(entry.line for entry in entries)
        self._entries, self._stamp = entries, stamp(self.path)

    def _require_unchanged(self, consequence: str) -> None:
        if stamp(self.path) != self._stamp:
            raise CutlineError(f"{consequence}: another program has changed {self.path}; start the review again")


def _search_words(text: str) -> list[str]:
    return SEARCH_WORD.findall(IGNORED_IN_SEARCH.sub("", unicodedata.normalize("NFKD", text.casefold())))
