"""The digests of the exports that Cutline made, so that no other file is replaced without --overwrite."""

import os
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from cutline.errors import CutlineError, describe
from cutline.files import file_digest, replacing
from cutline.photos.fingerprint import digest
from cutline.store.database import Store, as_path
from cutline.store.records import RunRecords


@contextmanager
def guarding_output(path: Path, inputs: Iterable[Path | None], *, overwrite: bool) -> Iterator[None]:
    """For a command with one output: check that `path` may be replaced, and remember what is then written to it."""
    require_no_input(path, inputs)
    try:
        store = Store()
    except CutlineError:
        store = Store(temporary=True)
    with closing(store):
        if not overwrite:
            require_ours(path, store)
        yield
        _remember(store, _content(path), path.resolve(), has_captions=True)


@contextmanager
def exporting(path: Path, store: Store, *, has_captions: bool) -> Iterator[Path]:
    """`files.replacing`, for an export. Its digest is stored before the rename too, in case the run is killed."""
    with replacing(path) as partial:
        yield partial
        _remember(store, content := _content(partial), "", has_captions)
    _remember(store, content, path.resolve(), has_captions)


def records_of(export: Path, store: Store) -> RunRecords:
    """The records of the run that makes `export`. They follow it if it was moved, and go if it was deleted."""
    place = export.resolve()
    records = RunRecords(store, _key(place))
    if not export.exists() and store.execute("SELECT 1 FROM exports WHERE place = ?", place):
        store.execute("DELETE FROM records WHERE export = ?", _key(place))
        store.execute("UPDATE OR REPLACE exports SET place = '' WHERE place = ?", place)
    elif is_filled(export):
        for (stored,) in store.execute("SELECT place FROM exports WHERE digest = ? AND place != ''", _content(export)):
            if not os.path.lexists(former := as_path(stored)) and not any(records):
                store.execute("UPDATE records SET export = ? WHERE export = ?", _key(place), _key(former))
    return records


def require_no_input(path: Path, inputs: Iterable[Path | str | None]) -> None:
    if path.is_dir():
        raise CutlineError(f"cannot write {path}: it is a folder")
    if path.exists() and any(it and os.path.exists(it) and path.samefile(it) for it in inputs):  # noqa: PTH110
        raise CutlineError(f"{path} is an input of this run; name another file for the results")


def require_ours(path: Path, store: Store) -> None:
    if not is_replaceable(path, store):
        raise CutlineError(f"{path} holds something that Cutline did not write; name another file, or --overwrite")


def is_replaceable(path: Path, store: Store) -> bool:
    return not is_filled(path) or bool(store.execute("SELECT 1 FROM exports WHERE digest = ?", _content(path)))


def has_captions(path: Path, store: Store) -> bool:
    query = "SELECT 1 FROM exports WHERE digest = ? AND has_captions"
    return is_filled(path) and bool(store.execute(query, _content(path)))


def is_filled(path: Path) -> bool:
    return path.exists() and path.stat().st_size > 0


def _remember(store: Store, content: str, place: Path | str, has_captions: bool) -> None:
    store.execute("REPLACE INTO exports VALUES (?, ?, ?)", content, place, has_captions)


def _key(place: Path) -> str:
    return digest(os.fsencode(place))


def _content(path: Path) -> str:
    try:
        return file_digest(path)
    except OSError as error:
        raise CutlineError(f"cannot read {path}: {describe(error)}") from error
