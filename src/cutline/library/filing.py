"""Writing records beside and into their photos, without losing what a person wrote."""

import logging
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from cutline.errors import CutlineError, PhotoError
from cutline.library import fields
from cutline.library.destinations import Destinations
from cutline.library.history import History
from cutline.library.swap import sweep
from cutline.library.targets import Change, Field, Target
from cutline.outputs.plain import NOTHING_LEFT, keywords, publishable
from cutline.photos import exiftool
from cutline.photos.fingerprint import Fingerprint, digest, stamp
from cutline.photos.sidecars import Namesakes, existing_sidecars
from cutline.photos.tags import Tags
from cutline.record import Record, Style

Contents = Mapping[Target, Tags]
TEXT: Field = "text"
SUPERSEDED = "superseded"


@dataclass(frozen=True)
class Outcome:
    photo: Path
    changes: tuple[Change, ...] = ()
    """What was written or, in a dry run, would be."""
    kept: tuple[str, ...] = ()
    """A line for each text that stayed in place of ours."""
    error: str | None = None


class Filer:
    """One run's writes, which `cutline undo` takes back together. For one thread at a time."""

    def __init__(self, destinations: Destinations, results: Path | None = None) -> None:
        if {"xmp", "embed"} & set(destinations.kinds):
            exiftool.require()
        self._to = destinations
        self._results = results
        self._run: int | None = None
        self._swept: Path | None = None
        self._would_supersede: set[Path] = set()
        self._namesakes = Namesakes()
        try:
            self.history = History()
        except CutlineError as error:
            if destinations.overwrite:
                raise
            logging.getLogger(__name__).warning("%s. This run cannot be undone.", error)
            self.history = History(lasting=False)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, interruption: object, *_: object) -> None:
        if self._run is not None and interruption is None:
            self.history.finish(self._run)
        self.history.close()

    def targets(self, photo: Path) -> list[Target]:
        return self._to.targets(photo, self._namesakes)

    def supersede(self, photo: Path) -> None:
        """Let the photo's next record replace what Cutline wrote for it, which is out of date."""
        if self._to.dry_run:
            self._would_supersede.add(photo)
        else:
            self.history.mark(photo, SUPERSEDED)

    def has_room(self, photo: Path, styles: Sequence[Style]) -> bool:
        """Whether captions in these styles would be written anywhere. Raises PhotoError if the files are unusable."""
        targets = self.targets(photo)
        contents = _read(photo, targets)

        def is_open(target: Target, field: Field) -> bool:
            if field == "keywords":
                return not self.history.written(target, field)
            return not fields.held(contents[target], field) and not self._hidden(target, field, contents)

        tagged: list[Field] = [] if self._to.wording.tags else [style for style in styles if style != "text"]
        if self._to.keywords:
            tagged.append("keywords")
        if self._to.overwrite or self._is_superseded(photo):
            return True
        return any(is_open(t, field) for t in targets for field in ([TEXT] if t.kind == "txt" else tagged))

    def has_written(self, record: Record, photo: Path) -> bool:
        """Whether this very record was written, and no file has changed since. This opens none of them."""
        try:
            return self.history.marked(photo, self._state(record, photo))
        except PhotoError:
            return False

    def write(self, record: Record, photo: Path) -> Outcome:
        """Write all that may be written. A file that fails does not stop the photo's others."""
        if not publishable(record):
            return Outcome(photo)
        try:
            _require_same_photo(record, photo)
            stamps = {target: stamp(target.path) for target in self.targets(photo)}
            contents = _read(photo, list(stamps))
        except PhotoError as error:
            return Outcome(photo, error=str(error))
        changes, kept, errors = [], [], []
        if any(target.kind != "txt" for target in stamps) and self._to.wording.leaves_nothing(record):
            errors.append(NOTHING_LEFT)
        for target, read_at in stamps.items():
            try:
                planned = list(self._plan(record, photo, target, contents))
                kept += [step for step in planned if isinstance(step, str)]
                changes += self._commit(photo, [step for step in planned if isinstance(step, Change)], read_at)
            except PhotoError as error:
                errors.append(str(error))
        if not errors and not self._to.dry_run:
            self.history.unmark(photo)
            self.history.mark(photo, self._state(record, photo))
        return Outcome(photo, tuple(changes), tuple(kept), "; ".join(errors) or None)

    def _plan(self, record: Record, photo: Path, target: Target, contents: Contents) -> Iterator[Change | str]:
        """For each field, a change or the reason for none."""
        tags = contents[target]
        wanted: dict[Field, Tags] = {}
        for field, text in self._texts(record, target):
            if fields.held(tags, field) == (text,):
                continue
            present = fields.held(tags, field) or self._hidden(target, field, contents)
            if reason := self._reason_to_keep(record, photo, set(present) - {text}, self._ours(target, field)):
                yield f"{target.path}: kept the {field} {reason}"
            else:
                wanted[field] = fields.text_tags(tags, field, text)
        if self._to.keywords and target.kind != "txt":
            embedded = contents.get(Target(photo, "embed"), {})
            wanted["keywords"] = fields.keyword_tags(tags, target.kind, keywords(record), embedded)
        for field, after in wanted.items():
            before = {tag: tags.get(tag, ()) for tag in after}
            if before != after:
                yield Change(target, field, before, after)

    def _texts(self, record: Record, target: Target) -> list[tuple[Field, str]]:
        wording = self._to.wording
        if target.kind != "txt":
            return [] if wording.tags else list(wording.by_style(record).items())
        if line := wording.training_line(record):
            return [(TEXT, line)]
        if wording.is_meant_empty(record):
            return []
        missing = "keywords" if wording.tags else "caption, or none without unverified claims (see --keep-unverified)"
        raise PhotoError(f"cannot write {target.path}: the record has no {missing}")

    def _reason_to_keep(self, record: Record, photo: Path, present: set[str], ours: set[str]) -> str | None:
        """Text from before the record was made gives way to --overwrite. Later text gives way only if it is ours."""
        then = Fingerprint.parse(record.file_fingerprint)
        for text in sorted(present):
            was_there = not ours if then is None or then.texts is None else digest(text) in then.texts
            if text in ours and (not was_there or self._is_superseded(photo)):
                continue
            if not was_there:
                return "that was edited after the run"
            if not self._to.overwrite:
                return "that was there (--overwrite replaces it)"
        return None

    def _is_superseded(self, photo: Path) -> bool:
        return photo in self._would_supersede or self.history.marked(photo, SUPERSEDED)

    def _hidden(self, target: Target, field: Field, contents: Contents) -> list[str]:
        """What people wrote in the photo or its sidecars. Programs show only one of the two, so ours could hide it."""
        others = [] if target.kind == "txt" else [other for other in contents if other.kind != "txt"]
        return [
            text
            for other in others
            for text in fields.held(contents[other], field)
            if text not in self._ours(other, field)
        ]

    def _ours(self, target: Target, field: Field) -> set[str]:
        return {text for change in self.history.written(target, field) for text in fields.held(change.after, field)}

    def _commit(self, photo: Path, changes: list[Change], read_at: str) -> list[Change]:
        if not changes or self._to.dry_run:
            return changes
        if photo.parent != self._swept:
            self._swept = photo.parent
            sweep(photo.parent)
        self._run = self._run or self.history.begin(self._results)
        entries = [self.history.enter(self._run, photo, change) for change in changes]
        try:
            changes[0].target.write({tag: new for change in changes for tag, new in change.after.items()}, read_at)
        except PhotoError:
            for entry in entries:
                self.history.forget(entry)
            raise
        return changes

    def _state(self, record: Record, photo: Path) -> str:
        files = [(target.path.name, stamp(target.path)) for target in self.targets(photo)]
        return digest(repr((replace(self._to, dry_run=False), record, stamp(photo), files)))


def _read(photo: Path, targets: list[Target]) -> Contents:
    """The targets' tags and, as far as they can be read, those of the photo's other places for XMP."""
    contents = {target: target.read() for target in targets}
    if any(target.kind != "txt" for target in targets):
        for other in (Target(photo, "embed"), *(Target(path, "xmp") for path in existing_sidecars(photo))):
            with suppress(PhotoError):
                contents[other] = contents[other] if other in contents else other.read()
    return contents


def _require_same_photo(record: Record, photo: Path) -> None:
    if not os.path.isfile(photo):  # noqa: PTH113  (it does not raise for a folder that cannot be entered)
        raise PhotoError("no such file")
    then = Fingerprint.parse(record.file_fingerprint)
    if then and not then.matches(photo):
        raise PhotoError("the picture has changed since it was captioned")
