"""Putting back what was in a photo's files before Cutline wrote to them."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from pathlib import Path

from cutline.errors import PhotoError
from cutline.library.filing import Outcome
from cutline.library.history import History, PastChange
from cutline.library.targets import Change
from cutline.photos.fingerprint import stamp
from cutline.photos.tags import Tags


def undo(history: History, paths: Sequence[Path] = (), *, dry_run: bool = False) -> Iterator[Outcome]:
    """Take back all that came from the results files in `paths`, and the last run on the photos and folders there.

    Without `paths`, take back the last run.
    """
    chosen = filter(_choice(history, paths), history.newest_first())
    for photo, entries in groupby(chosen, key=lambda entry: entry.photo):
        changes: list[Change] = []
        kept: list[str] = []
        errors = []
        for _, of_one_file in groupby(entries, key=lambda entry: entry.change.target):
            batch = list(of_one_file)
            try:
                reverted, stayed = _revert([entry.change for entry in batch], dry_run)
            except PhotoError as error:
                errors.append(str(error))
                continue
            changes += reverted
            kept += stayed
            if not dry_run:
                history.unmark(photo)
                for entry in batch:
                    history.forget(entry.id)
        yield Outcome(photo, tuple(changes), tuple(kept), "; ".join(errors) or None)


def _choice(history: History, paths: Sequence[Path]) -> Callable[[PastChange], bool]:
    named_runs = {run for path in paths for run in history.runs_of(path)}
    places = [path.resolve() if path.is_dir() else path.parent.resolve() / path.name for path in paths]

    def is_in_place(entry: PastChange) -> bool:
        return not paths or any(entry.photo.is_relative_to(p) or entry.change.target.path == p for p in places)

    last = next((entry.run for entry in history.newest_first() if is_in_place(entry)), None)
    return lambda entry: entry.run in named_runs or (entry.run == last and is_in_place(entry))


def _revert(changes: list[Change], dry_run: bool) -> tuple[list[Change], list[str]]:
    """Take back one file's changes, newest first, in one write."""
    target = changes[0].target
    read_at = stamp(target.path)
    if not read_at:
        if not target.path.parent.is_dir():
            raise PhotoError(f"cannot restore {target.path}: its folder is not there")
        return [], []  # a person deleted it, or it was never written
    stored = target.read()
    tags, reverted, kept = dict(stored), [], []
    for change in changes:
        now = {tag: tags.get(tag, ()) for tag in change.after}
        restored = _without_added(change, now) if change.field == "keywords" else change.before
        if now == restored:
            continue
        if change.field == "keywords" or now == change.after:
            reverted.append(Change(target, change.field, now, restored))
            tags |= restored
        else:
            kept.append(f"{target.path}: kept the {change.field} that was edited after the run")
    differences = {tag: values for tag, values in tags.items() if values != stored.get(tag, ())}
    if differences and not dry_run:
        target.write(differences, read_at)
    return reverted, kept


def _without_added(change: Change, now: Tags) -> Tags:
    """Keywords that a person has added or removed since then stay that way."""
    return {
        tag: tuple(word for word in words if word in change.before[tag] or word not in change.after[tag])
        for tag, words in now.items()
    }
