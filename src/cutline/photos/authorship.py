"""Whose text a field holds. What the history does not list is a person's."""

import json
import os
import sqlite3
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from cutline.errors import CutlineError
from cutline.photos.history_file import HISTORY_NAME, connect, state_folder
from cutline.photos.identity import picture_at, place_of

Author = Literal["model", "person", "unknown"]
"""Text of unknown origin is kept as a person's is, and trusted no more than a model's."""
MAX_WRITES_TO_COPIES = 200
WRITES = """
    SELECT kind, field, before, after, author, results FROM changes LEFT JOIN runs ON runs.id = run
    WHERE {} ORDER BY changes.id DESC LIMIT ?
"""


@dataclass(frozen=True)
class Write:
    """Text that Cutline put into one field."""

    kind: str
    field: str
    texts: frozenset[str]
    """For keywords, those that it added."""
    author: Author
    results: Path | None
    """The file that the text came from."""
    to_a_copy: bool


@dataclass(frozen=True)
class Authorship:
    writes: tuple[Write, ...] = ()
    """A photo's own, newest first, and then those to its copies, whose text a copy takes along."""

    @staticmethod
    def read(db: sqlite3.Connection, photo: Path, picture: str) -> "Authorship":
        place = os.fsencode(place_of(photo))
        own = db.execute(WRITES.format("place = ?"), (place, -1)).fetchall()
        others = WRITES.format("picture = ? AND place != ?")
        copies = db.execute(others, (picture, place, MAX_WRITES_TO_COPIES)).fetchall() if picture else []
        return Authorship((*(_write(row, False) for row in own), *(_write(row, True) for row in copies)))

    def to(self, kind: str, field: str) -> list[Write]:
        return [write for write in self.writes if (write.kind, write.field) == (kind, field)]

    def of(self, text: str, kind: str, field: str) -> Write | None:
        """The write that put `text` there, or None if a person did."""
        return next((write for write in self.to(kind, field) if text in write.texts), None)

    def guesses(self) -> set[str]:
        """The captions and titles that no person is known to have worded."""
        captions = (write for write in self.writes if write.field in ("caption", "title"))
        return {text for write in captions if write.author != "person" for text in write.texts}

    def keywords(self, kind: str) -> set[str]:
        return {text for write in self.to(kind, "keywords") for text in write.texts}


def read_authorship(photo: Path) -> Authorship:
    """Empty if there is no history to read."""
    with suppress(OSError, sqlite3.Error, CutlineError):
        if (history := state_folder() / HISTORY_NAME).exists():
            with closing(connect(history)) as db:
                return Authorship.read(db, photo, picture_at(photo))
    return Authorship()


def _write(row: Sequence[Any], to_a_copy: bool) -> Write:
    kind, field, old, new, author, results = row
    before, after = ({text for values in json.loads(side).values() for text in values} for side in (old, new))
    if kind == "txt":  # stored as its bytes, a character each
        after = {text.encode("latin-1").decode().strip() for text in after}
    texts = frozenset(after - before if field == "keywords" else after)
    return Write(kind, field, texts, author, Path(os.fsdecode(results)) if results else None, to_a_copy)
