"""Taking back one photo's changes. A change leaves the history only once its field is as it was."""

from collections.abc import Container
from dataclasses import replace
from functools import cache
from pathlib import Path

from cutline.errors import PhotoError
from cutline.library.filing import Outcome
from cutline.library.history import History, PastChange
from cutline.library.swap import parted_links
from cutline.library.targets import Change, Target
from cutline.photos.fingerprint import stamp
from cutline.photos.identity import Sighting, picture_at
from cutline.photos.tags import Tags

MISSING = "it is not there. The history keeps it: put it back or name its new folder, and undo again"


class Draft:
    """A file's tags, with the changes that have been taken back so far."""

    def __init__(self, target: Target) -> None:
        self.target, self._read_at = target, stamp(target.path)
        self._stored = target.read()
        self._tags = dict(self._stored)
        self.reverted: list[Change] = []
        self.settled: list[int] = []
        self.standing: set[str] = set()
        """The fields that hold a later run's text, which stays."""

    def shows(self, change: Change) -> bool:
        if change.field == "keywords":
            return not self.is_as_before(change)
        return self._now(change) == change.after

    def is_as_before(self, change: Change) -> bool:
        return self._now(change) == self._restored(change)

    def revert(self, past: PastChange) -> None:
        change = past.change
        self.reverted.append(
            replace(change, target=self.target, before=self._now(change), after=self._restored(change))
        )
        self._tags |= self.reverted[-1].after
        self.settled.append(past.id)

    def save(self) -> None:
        if differences := {tag: new for tag, new in self._tags.items() if new != self._stored.get(tag, ())}:
            self.target.write(differences, self._read_at)

    def _now(self, change: Change) -> Tags:
        return {tag: self._tags.get(tag, ()) for tag in change.after}

    def _restored(self, change: Change) -> Tags:
        if change.field != "keywords":
            return change.before
        return {  # keywords that a person has added or removed since then stay that way
            tag: tuple(word for word in words if word in change.before[tag] or word not in change.after[tag])
            for tag, words in self._now(change).items()
        }


class Reversal:
    """Takes back what `runs` wrote for a photo, and what earlier undos had to leave."""

    def __init__(self, history: History, photo: Sighting, runs: Container[int]) -> None:
        self._history, self._photo, self._runs = history, photo, runs
        self._is_at = cache(photo.is_at)
        self._drafts: dict[Target, Draft] = {}
        self._left: list[int] = []
        self._kept: list[str] = []
        self._errors: list[str] = []

    def carry_out(self, *, dry_run: bool) -> Outcome:
        changes = self._history.changes(self._photo)
        while changes and not self._is_wanted(changes[-1]):
            changes.pop()
        for past in changes:
            try:
                self._consider(past)
            except PhotoError as error:
                self._errors.append(str(error))
        reverted = [change for draft in self._drafts.values() for change in self._save(draft, dry_run)]
        if not dry_run:
            for entry in self._left:
                self._history.owe(entry)
            for place in {self._photo.place, *(past.photo for past in changes)} if reverted else ():
                self._history.unmark(place)
        kept, errors = dict.fromkeys(self._kept), dict.fromkeys(self._errors)
        return Outcome(self._photo.place, tuple(reverted), tuple(kept), "; ".join(errors) or None)

    def _is_wanted(self, past: PastChange) -> bool:
        return past.owed or past.run in self._runs

    def _consider(self, past: PastChange) -> None:
        change = past.change
        places = [place for place in dict.fromkeys((past.photo, self._photo.place)) if not self._holds_another(place)]
        drafts = {place: self._draft(past.target_for(place)) for place in sorted(places, key=self._is_at, reverse=True)}
        holder = next((draft for draft in drafts.values() if draft.shows(change)), None)
        own = next((draft for place, draft in drafts.items() if self._is_at(place)), None)
        if not self._is_wanted(past):
            if holder and change.field != "keywords":
                holder.standing.add(change.field)
        elif holder and change.field not in holder.standing:
            holder.revert(past)
        elif own and change.field not in own.standing and own.is_as_before(change):
            own.settled.append(past.id)
        else:
            self._leave(past, holder or own or next((it for it in drafts.values() if stamp(it.target.path)), None))

    def _leave(self, past: PastChange, draft: Draft | None) -> None:
        self._left.append(past.id)
        field, path = past.change.field, (draft.target if draft else past.target_for(self._photo.place)).path
        if draft is None or not stamp(path):
            if past.run in self._runs:
                self._errors.append(f"cannot restore {path}: {MISSING}")
        elif not past.owed:
            if field in draft.standing:
                self._kept.append(f"{path}: kept the {field} of a later run; undoing that one takes back both")
            else:
                self._kept.append(f"{path}: kept the {field} that was edited after the run")

    def _holds_another(self, place: Path) -> bool:
        """A picture that the history has never seen may be this photo, retouched."""
        return bool(stamp(place) and not self._is_at(place) and self._history.copies(picture_at(place)))

    def _draft(self, target: Target) -> Draft:
        if target not in self._drafts:
            self._drafts[target] = Draft(target)
        return self._drafts[target]

    def _save(self, draft: Draft, dry_run: bool) -> list[Change]:
        links = parted_links(draft.target.path) if draft.reverted else []
        if not dry_run:
            try:
                draft.save()
            except PhotoError as error:
                self._errors.append(str(error))
                return []
            for entry in draft.settled:
                self._history.forget(entry)
        self._kept += links
        return draft.reverted
