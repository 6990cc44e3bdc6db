"""Atomic writes, and text files read as people save them."""

import codecs
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from cutline.errors import CutlineError, describe

# UTF-32's marks come first because one of them begins with UTF-16's.
BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield an unused path beside `path`. What is written there takes `path`'s place whole, or not at all."""
    target = path.resolve()  # write through a link instead of replacing it
    partial = target.with_name(f".cutline-{uuid.uuid4().hex[:12]}.tmp")
    try:
        yield partial
        with partial.open("rb+") as written:
            os.fsync(written.fileno())
        if target.exists():
            shutil.copymode(target, partial)
        partial.replace(target)
    except OSError as error:
        raise CutlineError(f"cannot write {path}: {describe(error)}") from error
    finally:
        with suppress(OSError):
            partial.unlink()


def write_text(path: Path, text: str) -> None:
    """Replace `path` atomically with `text` in UTF-8."""
    with replacing(path) as partial:
        partial.write_bytes(text.encode("utf-8"))


def read_text(path: Path) -> str:
    """A user's text file, in whichever usual encoding it has, with "\\n" for line ends."""
    try:
        return decode_text(path.read_bytes())
    except OSError as error:
        raise CutlineError(f"cannot read {path}: {describe(error)}") from error
    except UnicodeError as error:
        raise CutlineError(f"cannot read {path}: it is not text in a known encoding; save it as UTF-8") from error


def decode_text(data: bytes) -> str:
    """Decode by the byte order mark, else as UTF-8, else as Windows-1252. Raises UnicodeError for binary data."""
    encoding = next((name for mark, name in BYTE_ORDER_MARKS if data.startswith(mark)), "utf-8-sig")
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError:
        text = data.decode("cp1252")
    if "\0" in text:
        raise UnicodeError("binary data")
    return text.replace("\r\n", "\n").replace("\r", "\n")
