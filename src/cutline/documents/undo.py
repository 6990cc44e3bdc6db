"""Taking back a run, whether it wrote to documents or to photos."""

from collections.abc import Iterator, Sequence
from itertools import takewhile
from pathlib import Path

from cutline.documents.document import DocumentError
from cutline.documents.originals import Original, originals
from cutline.documents.writing import replace_content
from cutline.library import undo as photos
from cutline.library.filing import Outcome
from cutline.library.history import History
from cutline.library.run import Result
from cutline.photos.fingerprint import digest, stamp
from cutline.photos.identity import place_of

EDITED = "kept, since it was edited after the run. Take that edit back, and undo again"
MISSING = "it cannot be read. The history keeps it: put it back, and undo again"


def undo(history: History, paths: Sequence[Path] = (), *, dry_run: bool = False) -> Iterator[Result]:
    """All that came from the results files in `paths`, and the last run on the rest. Without `paths`, the last run."""
    with history.alone():
        kept = originals(history)
        results = {str(place_of(path)) for path in paths} & {original.change.results for original in kept}
        others = [path for path in paths if str(place_of(path)) not in results]
        chosen = [original for original in kept if original.change.results in results]
        last = _last_run(history, kept, [path.resolve() for path in others]) if others or not paths else []
        yield from _restore([it for it in kept if it in chosen or it in last] if chosen else last, dry_run)
        others = [path for path in others if not (last and path.is_dir())]
        if others or not (paths or last):
            for outcome in photos.undo(history, others, dry_run=dry_run):
                yield Result(str(outcome.photo), outcome=outcome)


def _last_run(history: History, kept: Sequence[Original], places: Sequence[Path]) -> list[Original]:
    """Nothing if a later one wrote to photos there. One that had to be left is passed over while it still must be."""

    def is_here(path: Path) -> bool:
        return not places or any(map(path.is_relative_to, places))

    def can_be_restored(original: Original) -> bool:
        return not original.is_owed or _digest_of(original) == original.change.after

    here = [it for it in kept if is_here(Path(it.change.document)) and can_be_restored(it)]
    for run in (run for run in (history.runs() if here else ()) if run > here[0].change.run):
        changes = (past for photo in history.photos(run) if is_here(photo.place) for past in history.changes(photo))
        if any(past.run == run and not past.owed for past in changes):
            return []
    return list(takewhile(lambda it: it.change.run == here[0].change.run, here))


def _restore(chosen: Sequence[Original], dry_run: bool) -> Iterator[Result]:
    states: dict[Path, str | None] = {}
    for original in chosen:
        change, path = original.change, Path(original.change.document)
        read_at = stamp(path)
        now = states.get(path) or _digest_of(original)
        if now not in (change.before, change.after):
            if not dry_run:
                original.owe()
            outcome = Outcome(path, kept=(f"{path}: {EDITED}",)) if now else Outcome(path, error=MISSING)
            yield Result(str(path), outcome=outcome)
            continue
        try:
            if not dry_run:
                if now == change.after:
                    replace_content(path, read_at, original.data())
                original.forget()
        except DocumentError as error:
            yield Result(str(path), outcome=Outcome(path, error=str(error)))
        else:
            states[path] = change.before
            yield Result(str(path), outcome=Outcome(path, kept=(f"would restore {path}",) * dry_run), fresh=True)


def _digest_of(original: Original) -> str | None:
    try:
        return digest(Path(original.change.document).read_bytes())
    except OSError:
        return None
