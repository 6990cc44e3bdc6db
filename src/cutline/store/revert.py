"""Taking back one file's writes. A write leaves the store only once its field is as it was."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path

from cutline.errors import PhotoError
from cutline.photos.fingerprint import stamp
from cutline.photos.identity import FileIdentity, picture_at
from cutline.photos.tags import Tags
from cutline.store.database import Store, Write
from cutline.store.swap import TempFileCleaner, require_writable
from cutline.store.targets import Change, Outcome, Target

MISSING = "it is not there. The history keeps it: put it back or name its new folder, and undo again"


def target_of(store: Store, write: Write, place: Path) -> Target:
    """Where the write's target would be if it had moved to `place` along with its photo."""
    target, old = write.change.target, write.place_then
    if place == old:
        return store.target(target.path, target.kind)
    was, now = (old.name, place.name) if target.path.name.startswith(old.name) else (old.stem, place.stem)
    return store.target(place.with_name(now + target.path.name[len(was) :]), target.kind)


class PendingTags:
    """A target's tags, with the writes that have been taken back so far."""

    def __init__(self, target: Target) -> None:
        self.target, self._read_at = target, stamp(target.path)
        self._stored = target.read()
        self._tags = dict(self._stored)
        self.reverted: list[Change] = []
        self.settled: list[int] = []
        """The writes whose fields will be as they were, once this is saved."""
        self.standing: set[str] = set()
        """The fields that hold a later run's text, which stays."""

    def shows(self, change: Change) -> bool:
        """Whether the field still holds what the change put there."""
        return not self.is_as_before(change) if change.field == "keywords" else self._now(change) == change.after

    def shows_somewhere(self, change: Change) -> bool:
        """`shows`, but in any field of a document, since a moved document's fields may have other names."""
        if change.target.kind == "document":
            return set(change.after.values()) <= set(self._tags.values())
        return self.shows(change)

    def is_as_before(self, change: Change) -> bool:
        return self._now(change) == self._restored(change)

    def revert(self, write: Write) -> None:
        restored = self._restored(write.change)
        self.reverted.append(replace(write.change, target=self.target, before=self._now(write.change), after=restored))
        self._tags |= restored
        self.settled.append(write.id)

    def save(self) -> None:
        if differences := {tag: new for tag, new in self._tags.items() if new != self._stored.get(tag, ())}:
            self.target.write(differences, self._read_at)

    def _now(self, change: Change) -> Tags:
        return {tag: self._tags.get(tag, ()) for tag in change.after}

    def _restored(self, change: Change) -> Tags:
        if change.field != "keywords":
            return change.before
        restored = {}
        for tag, now in self._now(change).items():  # keywords that a person has added or removed since stay that way
            before, after = change.before[tag], change.after[tag]
            back = (word for word in before if word in now or word not in after)
            restored[tag] = (*back, *(word for word in now if word not in before and word not in after))
        return restored


class Rollback:
    """Takes back a file's chosen writes, newest first, and those that earlier undos could not."""

    def __init__(self, store: Store, file: FileIdentity, is_chosen: Callable[[Write], bool]) -> None:
        self._store, self._file, self._is_chosen, self._is_at = store, file, is_chosen, cache(file.is_at)
        self._pending: dict[Path, PendingTags] = {}
        self._kept: list[str] = []
        self._errors: list[str] = []
        self.settled: list[int] = []
        """The writes whose fields are as they were, for the caller to drop."""
        self.left: list[int] = []
        """The writes that could not be taken back."""

    def run(self, cleaner: TempFileCleaner, *, dry_run: bool) -> Outcome:
        writes = self._store.writes(self._file)
        while writes and not self._is_due(writes[-1]):
            writes.pop()
        for write in writes:
            try:
                self._consider(write)
            except PhotoError as error:
                self._errors.append(str(error))
        reverted: list[Change] = []
        for pending in self._pending.values():
            try:
                if pending.reverted:
                    require_writable(pending.target.path)
                if pending.settled and not dry_run:
                    cleaner.clean_beside(pending.target.path)
                    pending.save()
                    self.settled += pending.settled
                reverted += pending.reverted
            except PhotoError as error:
                self._errors.append(str(error))
        kept, errors = dict.fromkeys(self._kept), dict.fromkeys(self._errors)
        return Outcome(self._file.place, tuple(reverted), tuple(kept), "; ".join(errors) or None, is_withdrawal=True)

    def _is_due(self, write: Write) -> bool:
        return write.owed or self._is_chosen(write)

    def _consider(self, write: Write) -> None:
        """Revert the write if its text is still there, settle it if the old text is back, and else leave it."""
        change, places = write.change, [self._file.place]
        if write.place_then != self._file.place and change.target.kind in ("txt", "xmp"):
            places.append(write.place_then)  # a sidecar may have stayed behind when its photo moved
        places = sorted((it for it in places if not self._holds_another(it)), key=self._is_at, reverse=True)
        by_place = {place: self._pending_for(target_of(self._store, write, place)) for place in places}
        holder = next((pending for pending in by_place.values() if pending.shows(change)), None)
        own = next((pending for place, pending in by_place.items() if self._is_at(place)), None)
        if not self._is_due(write):
            if holder and change.field != "keywords":
                holder.standing.add(change.field)
        elif holder and change.field not in holder.standing:
            holder.revert(write)
        elif own and change.field not in own.standing and own.is_as_before(change):
            own.settled.append(write.id)
        else:
            any_there = next((pending for pending in by_place.values() if stamp(pending.target.path)), None)
            self._leave(write, holder or own or any_there)

    def _leave(self, write: Write, pending: PendingTags | None) -> None:
        self.left.append(write.id)
        target = pending.target if pending else target_of(self._store, write, self._file.place)
        field, path = write.change.field, target.path
        if pending is None or not stamp(path):
            if self._is_chosen(write):
                self._errors.append(f"cannot restore {path}: {MISSING}")
        elif not write.owed:
            is_later = field in pending.standing
            why = "of a later run; undoing that one takes back both" if is_later else "that was edited after the run"
            self._kept.append(f"{path}: kept the {field} {why}")

    def _holds_another(self, place: Path) -> bool:
        """Whether another photo that we wrote for is there. An unknown picture may be this one, retouched."""
        return bool(not self._is_at(place) and stamp(place) and self._store.files_showing(picture_at(place)))

    def _pending_for(self, target: Target) -> PendingTags:
        if target.path not in self._pending:
            self._pending[target.path] = PendingTags(target)
        return self._pending[target.path]
