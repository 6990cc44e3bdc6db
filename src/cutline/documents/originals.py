"""The copies of documents as they were before Cutline wrote to them, which stand beside the undo history."""

import json
import time
from dataclasses import asdict, dataclass
from pathlib import Path

from cutline.errors import CutlineError, describe
from cutline.files import replacing
from cutline.library.history import History

FORMAT = 1
KEPT, OWED = ".original", ".owed"


@dataclass(frozen=True, kw_only=True)
class Change:
    format: int = FORMAT
    run: int
    """In the same count as the runs that wrote to photos."""
    document: str
    results: str | None
    before: str
    after: str
    """Digests of the whole file."""


@dataclass(frozen=True)
class Original:
    """Its file has the change on one line, and then the document's bytes."""

    path: Path
    change: Change

    @property
    def is_owed(self) -> bool:
        """Whether an undo has asked for it, and had to leave it."""
        return self.path.suffix == OWED

    def data(self) -> bytes:
        return self.path.read_bytes().partition(b"\n")[2]

    def owe(self) -> None:
        self.path.replace(self.path.with_suffix(OWED))

    def forget(self) -> None:
        self.path.unlink()


def keep(history: History, change: Change, data: bytes) -> Original:
    path = _folder(history) / f"{change.run:010d}-{time.time_ns()}{KEPT}"
    with replacing(path) as partial:
        path.parent.mkdir(exist_ok=True)
        partial.write_bytes(json.dumps(asdict(change)).encode() + b"\n" + data)
    return Original(path, change)


def originals(history: History) -> list[Original]:
    """Newest first."""
    return [_read(path) for path in sorted(_folder(history).glob("*-*"), reverse=True) if path.suffix in (KEPT, OWED)]


def _read(path: Path) -> Original:
    try:
        with path.open("rb") as stream:
            fields = json.loads(stream.readline())
        if fields["format"] > FORMAT:
            raise CutlineError(f"{path} has format {fields['format']}, which needs a newer Cutline")
        return Original(path, Change(**fields))
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise CutlineError(f"cannot read {path}, which is part of the undo history: {describe(error)}") from error


def _folder(history: History) -> Path:
    return history.folder / "documents"
