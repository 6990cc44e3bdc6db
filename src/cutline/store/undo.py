"""`cutline undo`: which runs to take back, and where their photos and documents are now."""

import logging
import os
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import chain
from pathlib import Path

from cutline.errors import CutlineError, PhotoError
from cutline.outputs.exports import holds_records
from cutline.outputs.spreadsheet import TABLE_SUFFIXES
from cutline.photos.find import find_photos, is_photo
from cutline.photos.fingerprint import Fingerprint
from cutline.photos.identity import FileIdentity, files_like, match_moved, nearby_files, place_of
from cutline.store.database import Store
from cutline.store.locate import announce_moves, folder_of, read_run
from cutline.store.revert import PendingTags, Rollback, target_of
from cutline.store.swap import TempFileCleaner
from cutline.store.targets import Outcome

WRITES_A_TRANSACTION = 200
"""If an undo is killed, the next finds up to this many fields as they were, and only drops their writes."""


def undo(store: Store, paths: Sequence[Path] = (), *, dry_run: bool = False) -> Iterator[Outcome]:
    """Take back all that came from the results files in `paths`, and the last run on the files and folders there.

    Without `paths`, take back the last run.
    """
    with store.lock():
        known = set(store.runs().values())
        results, places = [], []
        for path in paths:
            if holds_records(path) or path.suffix.lower() in TABLE_SUFFIXES or place_of(path) in known:
                results.append(path)
            else:
                places.append(place_of(path) if is_photo(path.name) and not path.is_dir() else path.resolve())
        if places:
            _search_named(store, places)
        if runs := {run for path in results for run in runs_of(store, path, or_renamed=True)}:
            folders = [folder_of(path) for path in results]
            files = (file for run in store.runs() if run in runs for file in _files_of(store, run, folders))
            yield from _revert(store, {(it.place, it.picture): it for it in files}.values(), runs, dry_run)
        if places or not paths:
            yield from _undo_last(store, places, dry_run)


def runs_of(store: Store, results: Path, *, or_renamed: bool = False) -> set[int]:
    """The runs that wrote from this results file, even before it was moved or, with `or_renamed`, renamed.

    A run whose results file is gone counts if this one has records of most of its files.
    """
    place, runs = place_of(results), store.runs()
    own = {run for run, file in runs.items() if file == place}
    gone = {run: file.name for run, file in runs.items() if file and not os.path.lexists(file)}
    alike = [run for run, name in gone.items() if name == place.name]
    if or_renamed and not (own or alike):
        alike = [run for run, name in gone.items() if not os.path.lexists(place.with_name(name))]
    recorded: set[str] = set()  # the photos' picture digests, and the files' names
    with suppress(CutlineError):
        for record in read_run(results) if alike else ():
            then = Fingerprint.parse(record.file_fingerprint)
            recorded |= {Path(record.document or record.image).name, then.picture if then else ""}

    def is_of_these_files(run: int) -> bool:
        files = store.files(run)
        return 2 * sum((file.picture or file.place.name) in recorded for file in files) > len(files)

    return own | set(filter(is_of_these_files, alike))


def follow_moves(
    store: Store, lost: Sequence[FileIdentity], places: Iterable[Path], *, named: bool
) -> dict[FileIdentity, Path]:
    """Find the lost files among `places`, and tell the store. Only a file that shows our text counts."""
    vacated = {(file.place, file.picture) for file in lost}

    def is_free(place: Path) -> bool:
        return not any((place, it.picture) not in vacated and it.seems_at(place) for it in store.files_at(place))

    def shows_our_text(file: FileIdentity, place: Path) -> bool:
        """This tells the file itself from a backup that was made before the run."""
        if place != file.place and file.is_at(file.place):
            return False
        with suppress(PhotoError):
            pending = cache(PendingTags)
            return any(
                pending(target_of(store, write, place)).shows_somewhere(write.change) for write in store.writes(file)
            )
        return False

    found = match_moved(lost, filter(is_free, places), named=named, accept=shows_our_text)
    moved = {file: place for file, place in found.items() if place != file.place}
    for file, place in moved.items():
        store.move(file, place)
    return moved


def _undo_last(store: Store, places: Sequence[Path], dry_run: bool) -> Iterator[Outcome]:
    """A run that was undone before is passed over, unless more of it can be put back now."""

    def is_named(file: FileIdentity) -> bool:
        if not places or any(map(file.place.is_relative_to, places)):
            return True
        beside = [place for place in places if place.parent == file.place.parent]
        return bool(beside) and any(target_of(store, it, file.place).path in beside for it in store.writes(file))

    still_missing: list[Outcome] = []
    for run in store.runs():
        if places and not any(map(is_named, store.files(run))):
            continue
        everywhere = _files_of(store, run)
        files = list(filter(is_named, everywhere)) or everywhere  # none is named if they have just been found elsewhere
        if any(write.run == run and not write.owed for file in files for write in store.writes(file)):
            if still_missing:
                logging.getLogger(__name__).warning("Going further back. %s", still_missing[0].error)
            # If the user names a folder that has other files in it, the missing ones were deleted: do not retry.
            are_deleted = bool(places) and any(map(_has_files, {file.place.parent for file in files}))
            yield from _revert(store, files, {run}, dry_run, retry=not are_deleted)
            return
        outcomes = list(_revert(store, files, {run}, dry_run))
        if any(outcome.changes for outcome in outcomes):
            yield from (outcome for outcome in outcomes if outcome.changes or outcome.error)
            return
        still_missing += [outcome for outcome in outcomes if outcome.error]
    yield from {outcome.file: outcome for outcome in still_missing}.values()


def _revert(
    store: Store, files: Iterable[FileIdentity], runs: Container[int], dry_run: bool, *, retry: bool = True
) -> Iterator[Outcome]:
    """Writes that cannot be taken back are marked as owed, which lets the next undo go on to an earlier run.

    With `retry`, none is marked if every file fails, as on an unplugged drive, so the next undo tries this run again.
    """
    cleaner, settled, left = TempFileCleaner(), [], []
    for file in files:
        rollback = Rollback(store, file, lambda write: write.run in runs)
        outcome = rollback.run(cleaner, dry_run=dry_run)
        left += rollback.left
        settled += rollback.settled
        if len(settled) >= WRITES_A_TRANSACTION:
            store.drop_writes(settled)
            settled.clear()
        retry = retry and bool(outcome.error) and not outcome.changes
        yield outcome
    store.drop_writes(settled)
    if not (retry or dry_run):
        store.owe_writes(left)


def _search_named(store: Store, places: Sequence[Path]) -> None:
    lost = [file for file in store.files() if not file.seems_at(file.place)]
    photos = map(place_of, find_photos(place for place in places if place.is_dir() or is_photo(place.name)))
    documents = [file.place for file in lost if not is_photo(file.place.name)]
    others = (it for it in chain(places, files_like(documents, places)) if not is_photo(it.name)) if documents else ()
    follow_moves(store, lost, chain(photos, others), named=True)


def _files_of(store: Store, run: int, folders: Sequence[Path] = ()) -> list[FileIdentity]:
    """A run's files, after a search for those that have moved."""
    files = store.files(run)
    if not (lost := [file for file in files if not file.is_at(file.place)]):
        return files
    nearby = nearby_files([file.place for file in lost], (file.place for file in files), folders)
    moved = follow_moves(store, lost, nearby, named=False)
    announce_moves(moved)
    return [replace(file, place=moved.get(file, file.place)) for file in files]


def _has_files(folder: Path) -> bool:
    with suppress(OSError), os.scandir(folder) as entries:
        return any(entries)
    return False
