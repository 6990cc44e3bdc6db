"""Putting mended captions back into the table or JSON file that `cutline check` read. Its other bytes stay."""

import codecs
import json
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from cutline.datasets.dataset import Entry
from cutline.datasets.matching import match_images
from cutline.datasets.read import parse_dataset
from cutline.documents.document import TextEdit, spliced
from cutline.errors import CutlineError, PhotoError
from cutline.files import encoding_of
from cutline.photos.fingerprint import stamp
from cutline.photos.identity import FileIdentity, place_of
from cutline.record import ACCEPTED, Record
from cutline.store.database import Store
from cutline.store.targets import CONTENT, Change, Outcome, Target
from cutline.store.writer import RunWriter
from cutline.tables import SEPARATORS

MARK = "\ue000"
"""From Unicode's private area, so no caption has it."""


@dataclass(frozen=True)
class CaptionsFile:
    """One version of the file, as the store keeps it: its bytes decoded as Latin-1."""

    path: Path
    content: str
    photos: Sequence[str]

    @cached_property
    def encoding(self) -> str:
        found = encoding_of(data := self.content.encode("latin-1"))
        return "utf-8" if found in ("ascii", "utf-8-sig") and not data.startswith(codecs.BOM_UTF8) else found

    @cached_property
    def text(self) -> str:
        return self.content.encode("latin-1").decode(self.encoding)

    @cached_property
    def captions(self) -> dict[str, Counter[str]]:
        return self._parsed(self.text)

    def with_captions(self, wanted: Mapping[str, Counter[str]]) -> str:
        """The new content. It is read back first, so that an odd file cannot be spoilt."""
        cells = self._cells({it for photo in wanted for it in self.captions[photo] - wanted[photo]})
        # Photos may share a caption, so put a number in each cell and parse again to learn whose it is.
        numbered = spliced(self.text, (TextEdit(*cell.span(), f"{MARK}{at}") for at, cell in enumerate(cells)))
        marks = self._parsed(numbered)
        edits = []
        for photo, theirs in wanted.items():
            gone, new = self.captions[photo] - theirs, list((theirs - self.captions[photo]).elements())
            for cell in (cells[int(it[1:])] for it in marks.get(photo, ()) if re.fullmatch(rf"{MARK}\d+", it)):
                if old := next((it for it in +gone if cell[0] in self._escaped_forms(it)), None):
                    gone[old] -= 1
                    edits.append(TextEdit(*cell.span(), self._escaped(new.pop(0), cell)))
        if self._parsed(edited := spliced(self.text, edits)) != {**self.captions, **wanted}:
            raise PhotoError(f"cannot tell where {self.path} has each caption; download the mended ones instead")
        return edited.encode(self.encoding).decode("latin-1")

    def _parsed(self, text: str) -> dict[str, Counter[str]]:
        entries = parse_dataset(re.sub(r"\r\n?", "\n", text), self.path).entries
        pairs = match_images(entries, list(map(Entry, self.photos))).pairs
        return {photo.image: Counter(entry.captions) for entry, photo in pairs}

    def _cells(self, captions: set[str]) -> list[re.Match[str]]:
        spellings = sorted((it for caption in captions if caption for it in self._escaped_forms(caption)), key=len)
        either, edge = "|".join(map(re.escape, reversed(spellings))), rf'"\r\n{SEPARATORS}'
        return list(re.finditer(rf"(?<![^ {edge}])(?:{either})(?= *(?![^{edge}]))", self.text))

    def _escaped_forms(self, caption: str) -> set[str]:
        if self._is_json:
            escaped = {json.dumps(caption, ensure_ascii=ascii_only)[1:-1] for ascii_only in (True, False)}
            return escaped | {it.replace("/", r"\/") for it in escaped}
        doubled = caption.replace('"', '""')
        return {caption, doubled, doubled.replace("\n", "\r\n")}

    def _escaped(self, caption: str, cell: re.Match[str]) -> str:
        if self._is_json:
            return json.dumps(caption, ensure_ascii=self.content.isascii())[1:-1]
        before = self.text[max(cell.start() - 20, 0) : cell.start()].rstrip(" ")[-1:]
        if before == '"':
            return caption.replace('"', '""')
        separator = before if before in SEPARATORS else self.text[cell.end() : cell.end() + 1]
        needs_quotes = separator in (",", ";") and (separator in caption or '"' in caption)
        return '"' + caption.replace('"', '""') + '"' if needs_quotes else caption

    @cached_property
    def _is_json(self) -> bool:
        return self.text.lstrip().startswith(("{", "["))


class CaptionsFileWriter(RunWriter):
    def write(self, path: Path, photos: Sequence[str], records: Sequence[Record]) -> dict[str, Outcome]:
        target, file = Target(path, "txt"), FileIdentity(place_of(path), stamp(path), "")
        if not (before := target.read()):
            raise PhotoError(f"cannot read {path}: no such file")
        now = CaptionsFile(path, before[CONTENT][0], photos)
        own = (it.change for it in self.store.writes(file) if it.run in self.own_runs)
        past = [[CaptionsFile(path, side[CONTENT][0], photos) for side in (it.before, it.after)] for it in own]

        def is_ours(photo: str) -> bool:
            """Whether an earlier write from these results put the photo's present captions there."""
            present = now.captions.get(photo)
            return any(old.captions.get(photo) != present == new.captions.get(photo) for old, new in past)

        outcomes, wanted = {}, {}
        for record in records:
            photo, checked = record.image, Counter(it.text for it in record.original_captions or record.captions)
            is_accepted, held = record.review in ACCEPTED, now.captions.get(photo)
            decided = Counter(it.text for it in record.captions) if is_accepted else checked
            if held != decided and (held == checked or is_ours(photo)):
                wanted[photo] = decided
            elif is_accepted:
                line = f"{path}: kept what it has for {photo}, which was edited after the check"
                outcomes[photo] = Outcome(path, kept=() if held == decided else (line,))
        if wanted:
            after = before if self._dry_run else {CONTENT: (now.with_captions(wanted),)}
            self._commit(file, [change := Change(target, "text", before, after, "person")], file.stamp)
            for record in (it for it in records if it.image in wanted):
                outcomes[record.image] = Outcome(path, (change,), is_withdrawal=record.review not in ACCEPTED)
        return outcomes


def write_mended(
    path: Path, photos: Sequence[str], records: Sequence[Record], results: Path, *, dry_run: bool = False
) -> dict[str, Outcome]:
    """Make the file follow the decisions on `records`, which are of some of the run's `photos`.

    Each photo that is accepted, or whose earlier write is taken back, has an outcome.
    """
    with closing(Store()) as store:
        writer = CaptionsFileWriter(store, results, overwrite=False, dry_run=dry_run, applying=True)
        try:
            with writer.running():
                return writer.write(path, photos, records)
        except UnicodeError as error:
            raise CutlineError(f"cannot write {path} in its encoding; save it as UTF-8") from error
