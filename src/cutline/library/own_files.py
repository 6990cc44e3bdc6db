"""Knowing an output that Cutline made, by its content, so that no other file is replaced unasked."""

import os
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from cutline.errors import CutlineError, describe
from cutline.files import file_digest
from cutline.library.history import History


@contextmanager
def making(path: Path, inputs: Iterable[Path | None], *, overwrite: bool) -> Iterator[None]:
    """For a command with one output: check that `path` may be replaced, and remember what is then written to it."""
    require_no_input(path, filter(None, inputs))
    try:
        history = History()
    except CutlineError:
        history = History(lasting=False)
    with closing(history):
        if not overwrite:
            require_ours(path, history)
        yield
        history.mark(path, content(path))


def require_no_input(path: Path, inputs: Iterable[Path | str]) -> None:
    if path.is_dir():
        raise CutlineError(f"cannot write {path}: it is a folder")
    if path.exists() and any(os.path.exists(given) and path.samefile(given) for given in inputs):  # noqa: PTH110
        raise CutlineError(f"{path} is an input of this run; name another file for the results")


def require_ours(path: Path, history: History) -> None:
    if not is_replaceable(path, history):
        raise CutlineError(f"{path} holds something that Cutline did not write; name another file, or --overwrite")


def is_replaceable(path: Path, history: History) -> bool:
    return not is_filled(path) or bool(history.files_marked(content(path)))


def is_filled(path: Path) -> bool:
    return path.exists() and path.stat().st_size > 0


def content(path: Path) -> str:
    try:
        return file_digest(path)
    except OSError as error:
        raise CutlineError(f"cannot read {path}: {describe(error)}") from error
