"""A run's folder belongs to one command at a time, and holds nothing else."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from cutline.errors import CutlineError, describe

LOCK = ".lock"


@contextmanager
def owning(folder: Path, own_files: Collection[str], *, is_begun: bool = False) -> Iterator[None]:
    """Unless it `is_begun` as a run, the folder may hold only `own_files`."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        foreign = [file for file in folder.iterdir() if file.name[0] != "." and file.name not in own_files]
        if foreign and not is_begun:
            raise CutlineError(f"{folder} holds other files, such as {foreign[0].name}; give --out a new folder")
        lock = FileLock(folder / LOCK, timeout=0).acquire()
    except Timeout as error:
        raise CutlineError(f"another command is training in {folder}") from error
    except OSError as error:
        raise CutlineError(f"cannot write the run to {folder}: {describe(error)}") from error
    with lock:
        for leftover in folder.glob(".cutline-*.tmp"):
            leftover.unlink()
        yield
