"""A run's results file: JSON Lines, one record a line."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from cutline.errors import CutlineError, describe
from cutline.files import BYTE_ORDER_MARKS, decode_text, read_text
from cutline.record import Record

OPENING = '{"schema": '


def read_results(path: Path) -> Iterator[Record]:
    """The records in order, one in memory at a time. A last line that a killed run left half-written is ignored."""
    for number, line in enumerate(_lines(path), start=1):
        if not line.strip():
            continue
        try:
            yield Record.from_json(line)
        except CutlineError as error:
            if not _is_torn(line):
                raise CutlineError(f"{path}, line {number}: {error}") from error


def write_results(records: Iterable[Record], partial: Path) -> None:
    with partial.open("w", encoding="utf-8", newline="\n") as stream:
        stream.writelines(record.to_json() + "\n" for record in records)


def locate(image: str, listed_in: Path) -> Path:
    """A relative path starts from the working folder or, if there is no such file, from the file that lists it."""
    return Path(located(image, listed_in))


def located(image: str, listed_in: Path) -> str:
    """`locate`, keeping the spelling of a path that is right as it stands."""
    if not os.path.lexists(image) and os.path.lexists(beside := listed_in.parent / image):
        return str(beside)
    return image


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keep other runs and reviews from writing `path`. The lock ends with the process, however that ends."""
    marker = path.resolve().with_name(f".{path.resolve().name}.lock")
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(marker, timeout=0, thread_local=False))
        except Timeout as error:
            raise CutlineError(f"{path} is in use by another run or review") from error
        except OSError as error:
            raise CutlineError(f"cannot write {path}: {describe(error)}") from error
        try:
            yield
        finally:
            with suppress(OSError):
                marker.unlink()


def _lines(path: Path) -> Iterator[str]:
    try:
        with path.open("rb") as stream:
            if stream.peek(4).startswith(tuple(mark for mark, _ in BYTE_ORDER_MARKS)):
                yield from (line + "\n" for line in read_text(path).split("\n"))  # as PowerShell's ">" saves it
                return
            for line in stream:
                yield _decoded(line)
    except OSError as error:
        raise CutlineError(f"cannot read {path}: {describe(error)}") from error


def _decoded(line: bytes) -> str:
    try:
        return decode_text(line)
    except UnicodeError:
        return line.decode(errors="replace")  # and let the JSON reader say what is wrong


def _is_torn(line: str) -> bool:
    """Whether a line is the start of a record and no more. One whose braces close was spoilt in some other way."""
    text = line.rstrip("\0")  # a power cut leaves zeros
    syntax = re.sub(r'"(?:[^"\\]|\\.?)*(?:"|$)', "", text)
    unclosed = text.startswith(OPENING) and syntax.count("{") > syntax.count("}")
    return not line.endswith("\n") and (unclosed or OPENING.startswith(text))
