"""Putting back what was in a photo's files before Cutline wrote to them: which runs, and where their photos are."""

import logging
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from cutline.errors import CutlineError, PhotoError
from cutline.library.filing import Outcome
from cutline.library.history import History
from cutline.library.inputs import TABLE_SUFFIXES
from cutline.library.reverting import Draft, Reversal
from cutline.library.whereabouts import announce, read_run
from cutline.outputs.exports import holds_records
from cutline.photos.find import find_photos, is_photo
from cutline.photos.fingerprint import Fingerprint
from cutline.photos.identity import Sighting, place_of, reunite, surroundings


def undo(history: History, paths: Sequence[Path] = (), *, dry_run: bool = False) -> Iterator[Outcome]:
    """Take back all that came from the results files in `paths`, and the last run on the photos and folders there.

    Without `paths`, take back the last run.
    """
    with history.alone():
        results = [path for path in paths if holds_records(path) or path.suffix.lower() in TABLE_SUFFIXES]
        results += [path for path in paths if path not in results and place_of(path) in history.runs().values()]
        places = [path.resolve() if path.is_dir() else place_of(path) for path in paths if path not in results]
        if places:
            files = find_photos(place for place in places if place.is_dir() or is_photo(place.name))
            lost = [photo for photo in history.photos() if not photo.seems_at(photo.place)]
            _follow(history, lost, map(place_of, files), named=True)
        if runs := {run for path in results for run in runs_of(history, path)}:
            folders = [place_of(path).parent for path in results]
            photos = [photo for run in history.runs() if run in runs for photo in _photos(history, run, folders)]
            for photo in {(photo.place, photo.picture): photo for photo in photos}.values():
                yield Reversal(history, photo, runs).carry_out(dry_run=dry_run)
        if places or not paths:
            yield from _undo_last(history, places, dry_run)


def _undo_last(history: History, places: Sequence[Path], dry_run: bool) -> Iterator[Outcome]:
    """A run that was undone before is passed over, unless more of it can be put back now."""

    def is_chosen(photo: Sighting) -> bool:
        if not places or any(map(photo.place.is_relative_to, places)):
            return True
        sidecars = [place for place in places if place.parent == photo.place.parent]
        return bool(sidecars) and any(past.target_for(photo.place).path in sidecars for past in history.changes(photo))

    waiting: list[Outcome] = []
    for run in history.runs():
        if not any(map(is_chosen, history.photos(run))):
            continue
        moved_here = _photos(history, run)
        photos = list(filter(is_chosen, moved_here)) or moved_here  # a place that they have left still names them
        if any(past.run == run and not past.owed for photo in photos for past in history.changes(photo)):
            if waiting:
                logging.getLogger(__name__).warning("Going further back. %s", waiting[0].error)
            # Repeating the command for a drive that is still unplugged must not take back some earlier run.
            is_unplugged = not any(map(_has_files, {photo.place.parent for photo in photos}))
            yield from (Reversal(history, photo, {run}).carry_out(dry_run=dry_run or is_unplugged) for photo in photos)
            return
        outcomes = [Reversal(history, photo, {run}).carry_out(dry_run=dry_run) for photo in photos]
        if any(outcome.changes for outcome in outcomes):
            yield from (outcome for outcome in outcomes if outcome.changes or outcome.error)
            return
        waiting += [outcome for outcome in outcomes if outcome.error]
    yield from {outcome.photo: outcome for outcome in waiting}.values()


def _photos(history: History, run: int, folders: Sequence[Path] = ()) -> list[Sighting]:
    """A run's photos, after a search for those that have moved."""
    photos = history.photos(run)
    lost = [photo for photo in photos if not photo.is_at(photo.place)]
    nearby = surroundings((photo.place for photo in lost), (photo.place for photo in photos), folders) if lost else ()
    moved = _follow(history, lost, nearby, named=False)
    announce(moved)
    return [replace(photo, place=moved.get(photo, photo.place)) for photo in photos]


def _follow(history: History, lost: Sequence[Sighting], files: Iterable[Path], *, named: bool) -> dict[Sighting, Path]:
    left = {(photo.place, photo.picture) for photo in lost}

    def is_free(place: Path) -> bool:
        return not any(
            (place, photo.picture) not in left and photo.seems_at(place) for photo in history.photos_at(place)
        )

    def bears_our_text(photo: Sighting, place: Path) -> bool:
        """Which a copy from before the run does not."""
        with suppress(PhotoError):
            is_there = any(Draft(past.target_for(place)).shows(past.change) for past in history.changes(photo))
            return is_there and (place == photo.place or not photo.is_at(photo.place))
        return False

    found = reunite(lost, filter(is_free, files), named=named, accept=bears_our_text)
    moved = {photo: place for photo, place in found.items() if place != photo.place}
    for photo, place in moved.items():
        history.follow(photo, place)
    return moved


def runs_of(history: History, results: Path) -> set[int]:
    """The runs that wrote from this file, also when it had another path."""
    place, runs = place_of(results), history.runs()
    own = {run for run, file in runs.items() if file == place}
    gone = [
        run for run, file in runs.items() if file and not os.path.lexists(file) and (file.name == place.name or not own)
    ]
    known: set[str] = set()
    with suppress(CutlineError):
        for record in read_run(results) if gone else ():
            then = Fingerprint.parse(record.file_fingerprint)
            known |= {Path(record.image).name, then.picture if then else ""}

    def is_of_these_photos(run: int) -> bool:
        marks = [photo.picture or photo.place.name for photo in history.photos(run)]
        return 2 * sum(mark in known for mark in marks) > len(marks)

    return own | set(filter(is_of_these_photos, gone))


def _has_files(folder: Path) -> bool:
    with suppress(OSError), os.scandir(folder) as entries:
        return any(entries)
    return False
