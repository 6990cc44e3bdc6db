"""A run's results file: JSON Lines, one record a line."""

import io
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from cutline.errors import CutlineError, describe
from cutline.files import MEGABYTE, check_size, decode_text
from cutline.photos.tags import is_utf8
from cutline.record import Record

OPENING = '{"schema": '
LINE_MEGABYTES = 10


def read_results(path: Path) -> Iterator[Record]:
    """The records in order, one in memory at a time. A last line that a killed run left half-written is ignored."""
    return (record for _, record in read_lines(path))


def read_lines(path: Path) -> Iterator[tuple[str, Record]]:
    """The same, each with its line."""
    for number, line in enumerate(_lines(path), start=1):
        if not line.strip():
            continue
        try:
            yield line, Record.from_json(line)
        except CutlineError as error:
            if not _is_torn(line):
                raise CutlineError(f"{path}, line {number}: {error}") from error


def write_results(records: Iterable[Record], partial: Path) -> None:
    with partial.open("w", encoding="utf-8", newline="\n") as stream:
        stream.writelines(record.to_json() + "\n" for record in records)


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
            # UTF-8 as we write it, or UTF-16 as PowerShell's ">" saves it. Edited lines may be in a code page.
            text = io.TextIOWrapper(stream, json.detect_encoding(stream.peek(4)), "surrogateescape")
            while line := text.readline(LINE_MEGABYTES * MEGABYTE + 1):
                check_size(f"a line of {path}", len(line), LINE_MEGABYTES)
                is_legacy = not line.isascii() and not is_utf8(line) and not _is_torn(line)
                yield decode_text(line.encode(errors="surrogateescape")) if is_legacy else line
    except OSError as error:
        raise CutlineError(f"cannot read {path}: {describe(error)}") from error
    except UnicodeError as error:
        raise CutlineError(f"cannot read {path}: it is not text in a known encoding; save it as UTF-8") from error


def _is_torn(line: str) -> bool:
    """Whether a line is the start of a record and no more. One whose braces close was spoilt in some other way."""
    text = line.rstrip("\0")  # a power cut leaves zeros
    syntax = re.sub(r'"(?:[^"\\]|\\.?)*+(?:"|$)', "", text)
    unclosed = text.startswith(OPENING) and syntax.count("{") > syntax.count("}")
    return not line.endswith("\n") and (unclosed or OPENING.startswith(text))
