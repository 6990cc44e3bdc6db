"""The files that Cutline writes to, each seen as a map of tags, and the changes that it makes to them."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from cutline.errors import PhotoError, describe
from cutline.files import MEGABYTE, NOTE_MEGABYTES, decode_text
from cutline.photos.fingerprint import stamp
from cutline.photos.metadata import is_bare_jpeg
from cutline.photos.retag import all_tags, retagged
from cutline.photos.tags import Tags, read_tags
from cutline.record import Record
from cutline.store.swap import replacing_safely

TargetKind = Literal["txt", "xmp", "embed", "document"]
Author = Literal["model", "person", "unknown"]
"""Text of unknown origin, as from someone's own table, is kept as a person's is, and trusted no more than a model's."""

DATASET_SUFFIXES, DATASET_MEGABYTES = (".csv", ".tsv", ".json", ".jsonl"), 20
"""A table or JSON file of captions has the kind "txt" too: the history keeps its whole content."""
CONTENT = "Content"
"""The one tag of a .txt file: its bytes, a character each, so that undoing restores them whatever their encoding."""


@dataclass(frozen=True)
class Target:
    """A photo, or one of its sidecars. documents/ has the subclass for documents."""

    path: Path
    kind: TargetKind

    def read(self) -> Tags:
        with as_photo_error(f"cannot read {self.path}"):
            if not os.path.lexists(self.path):
                return {}
            if self.kind == "txt":
                limit = DATASET_MEGABYTES if self.path.suffix.lower() in DATASET_SUFFIXES else NOTE_MEGABYTES
                if self.path.stat().st_size > limit * MEGABYTE:
                    raise PhotoError(f"it is over the limit of {limit} MB")
                return {CONTENT: (self.path.read_bytes().decode("latin-1"),)}
            blank = is_bare_jpeg(self.path) if self.kind == "embed" else self.path.stat().st_size == 0
            return {} if blank else read_tags(self.path)

    def write(self, changes: Tags, read_at: str, *, keep_time: bool = True) -> None:
        """Change some tags atomically, unless the file has changed since it had the stamp `read_at`."""
        with as_photo_error(f"cannot write {self.path}"):
            if self.kind != "txt":
                self._retag(changes, read_at, keep_time)
            elif changes[CONTENT]:
                with replacing_safely(self.path, read_at) as partial:
                    partial.write_bytes(changes[CONTENT][0].encode("latin-1"))
            else:
                self._delete(read_at)

    def _retag(self, changes: Tags, read_at: str, keep_time: bool) -> None:
        with retagged(self.path, changes, sidecar=self.kind == "xmp") as copy:
            if self.kind == "xmp" and not any(changes.values()) and not all_tags(copy):
                self._delete(read_at)
                return
            with replacing_safely(self.path, read_at, keep_time=keep_time and self.kind == "embed") as partial:
                shutil.copyfile(copy, partial)

    def _delete(self, read_at: str) -> None:
        if stamp(self.path) != read_at:
            raise PhotoError("another program changed it just now")
        self.path.unlink()


@dataclass(frozen=True)
class Change:
    """One field of one file. `before` and `after` name the same tags."""

    target: Target
    field: str
    """What a person would call one value, though it may be stored in several tags."""
    before: Tags
    after: Tags
    author: Author

    @property
    def texts(self) -> set[str]:
        """What it put there. For keywords, those that it added."""
        if self.target.kind == "txt":
            return {line_in(self.after)}
        before, after = ({text for texts in side.values() for text in texts} for side in (self.before, self.after))
        return after - before if self.field == "keywords" else after

    def summary(self) -> str:
        """The change in words, for a person."""
        if self.target.path.suffix.lower() in DATASET_SUFFIXES:
            return str(self.target.path)
        tag = next(iter(self.after))
        old, new = (_shown(side, tag) for side in (self.before, self.after))
        return f"{self.target.path}: {self.field}: {old} -> {new}"


@dataclass(frozen=True)
class Outcome:
    """What came of writing for one photo or document, or of undoing that."""

    file: Path
    changes: tuple[Change, ...] = ()
    """What was written or, in a dry run, would be."""
    kept: tuple[str, ...] = ()
    """A line for each text that stayed in place of ours."""
    error: str | None = None
    is_withdrawal: bool = False
    """Whether the changes took our text out."""


@dataclass(frozen=True)
class Result:
    """What a command reports of one photo or document."""

    image: str
    record: Record | None = None
    """None if the photo had nothing to fill."""
    outcome: Outcome | None = None
    fresh: bool = False
    """Whether the record was made in this run."""

    @property
    def error(self) -> str | None:
        return (self.record and self.record.error) or (self.outcome and self.outcome.error) or None

    @property
    def status(self) -> Literal["done", "skipped", "failed"]:
        if self.error:
            return "failed"
        return "done" if self.fresh or (self.outcome and self.outcome.changes) else "skipped"


def line_tags(line: str) -> Tags:
    return {CONTENT: (f"{line}\n".encode().decode("latin-1"),)}


def line_in(tags: Tags) -> str:
    (content,) = tags.get(CONTENT) or ("",)
    try:
        return decode_text(content.encode("latin-1")).strip() if content else ""
    except UnicodeError:
        return content  # it cannot be decoded, but the file must not count as empty


def _shown(tags: Tags, tag: str) -> str:
    text = line_in(tags) if tag == CONTENT else ", ".join(filter(None, tags[tag]))
    return repr(text) if text else "(empty)"


@contextmanager
def as_photo_error(what: str) -> Iterator[None]:
    """Turn a failure into a PhotoError, which fails this file and lets the run go on."""
    try:
        yield
    except (OSError, PhotoError) as error:
        cause = describe(error)
        raise PhotoError(cause if cause.startswith("cannot ") else f"{what}: {cause}") from error
