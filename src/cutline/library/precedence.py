"""Whether a record's text may take the place of the text that a field holds."""

import os
from dataclasses import dataclass
from pathlib import Path

from cutline.library.inputs import TABLE_SUFFIXES
from cutline.library.targets import Field, Kind
from cutline.outputs.plain import is_edited, is_reviewed
from cutline.photos.authorship import Author, Authorship, Write
from cutline.photos.fingerprint import Fingerprint, digest
from cutline.record import Record


def author_of(record: Record) -> Author:
    if record.captions_fingerprint is None and record.review == "pending":
        return "unknown"
    return "person" if is_reviewed(record) else "model"


@dataclass(frozen=True, kw_only=True)
class Precedence:
    record: Record
    past: Authorship
    results: Path | None
    """The place of the file that the record comes from."""
    applying: bool
    """Whether the user has asked for this file's text, rather than for captions."""
    overwrite: bool
    superseded: bool
    """Whether the record was made to replace an earlier one."""

    def reason_to_keep(self, present: str, wanted: str, kind: Kind, field: Field) -> str | None:
        """Text from before the record was made gives way to --overwrite. Later text never does, if it is a person's."""
        then, write = Fingerprint.parse(self.record.file_fingerprint), self._write_of(present, kind, field)
        if then is None or then.texts is None:
            was_there = all(it.to_a_copy for it in self.past.to(kind, field))
        else:
            was_there = digest(present) in then.texts
        if write and self._is_the_models(write) and (self.superseded or not was_there):
            return None
        if was_there:
            return None if self.overwrite else "that was there (--overwrite replaces it)"
        return None if write and self._revises(write, wanted) else "that was edited after the run"

    def _write_of(self, text: str, kind: Kind, field: Field) -> Write | None:
        """The text may also be in the photo, where a sidecar would hide it, or the other way round."""
        other = "embed" if kind == "xmp" else "xmp"
        hidden = self.past.of(text, other, field)
        return self.past.of(text, kind, field) or (hidden if hidden and hidden.author == "person" else None)

    def _is_the_models(self, write: Write) -> bool:
        if write.author != "unknown":
            return write.author == "model"
        # The first histories name no author. What came through another file, or a table, may have been edited there.
        is_table = self.results is not None and self.results.suffix.lower() in TABLE_SUFFIXES
        return write.results is None or (self._is_from_here(write) and not is_table)

    def _revises(self, write: Write, wanted: str) -> bool:
        """Whether a person has changed their mind: in the same file, or with new words in the one that they apply."""
        if self._is_from_here(write) and author_of(self.record) != "model":
            return True
        is_new = all(it.to_a_copy or wanted not in it.texts for it in self.past.to(write.kind, write.field))
        return self.applying and is_new and (is_edited(self.record) or author_of(self.record) == "unknown")

    def _is_from_here(self, write: Write) -> bool:
        if write.results is None or self.results is None:
            return write.results == self.results
        has_moved = write.results.name == self.results.name and not os.path.lexists(write.results)
        return write.results == self.results or has_moved
