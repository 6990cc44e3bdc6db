"""Atomic writes, bounded reads and downloads, and text files read as people save them."""

import hashlib
import logging
import os
import re
import shutil
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from cutline import __version__
from cutline.errors import CutlineError, describe

CLEAR_LEAD = 0.03
"""The confidence by which chardet's reading of a text must beat any other."""
WESTERN_LEAD, DEAD_HEAT = 0.01, 0.0001
"""Windows-1252 is far commoner, so a smaller lead is enough: over Windows' other code pages, and over the rest."""
PLAIN_LINE = re.compile(rb"^[^\0\n<\x80-\xff]*+\n", re.MULTILINE)
"""ASCII lines, which would drown the few that show the encoding. Lines of markup stay, as they may declare it."""
MEGABYTE = 1_000_000
NOTE_MEGABYTES = 1
"""For a prompt, a sidecar or a file of settings."""
ARTICLE_MEGABYTES = 20
DATA_MEGABYTES = 2000
"""For a table, a file of captions or a corpus."""
PIPE_MEGABYTES = 300
DOWNLOAD_SECONDS = 60
RENAME_WAITS = (0.05, 0.2, 0.5, 1.0) if os.name == "nt" else ()
"""Windows refuses to replace a file while a virus scanner or an indexer has it open."""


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
        _rename(partial, target)
    except OSError as error:
        raise CutlineError(f"cannot write {path}: {describe(error)}") from error
    finally:
        with suppress(OSError):
            partial.unlink()


def _rename(partial: Path, target: Path) -> None:
    for wait in RENAME_WAITS:
        with suppress(PermissionError):
            partial.replace(target)
            return
        time.sleep(wait)
    partial.replace(target)


def write_text(path: Path, text: str) -> None:
    """Replace `path` atomically with `text` in UTF-8."""
    with replacing(path) as partial:
        partial.write_bytes(text.encode("utf-8"))


def file_digest(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def read_bytes(path: Path, megabytes: int) -> bytes:
    """A file past the limit is refused unread, and a pipe as soon as it passes it."""
    pieces: list[bytes] = []
    try:
        check_size(path, path.stat().st_size, megabytes)
        with path.open("rb") as stream:
            if path.is_file():
                return stream.read()
            while piece := stream.read(MEGABYTE):
                pieces.append(piece)
                check_size(path, len(pieces) * MEGABYTE, min(megabytes, PIPE_MEGABYTES))
    except OSError as error:
        raise CutlineError(f"cannot read {path}: {describe(error)}") from error
    return b"".join(pieces)


def download(url: str, megabytes: int, accept: str) -> tuple[bytes, str | None]:
    """The body, and the encoding that the server declares. An error gives the cause alone."""
    import httpx

    headers = {"User-Agent": f"cutline/{__version__}", "Accept": accept}
    data, deadline = bytearray(), time.monotonic() + DOWNLOAD_SECONDS
    try:
        with httpx.stream("GET", url, headers=headers, timeout=DOWNLOAD_SECONDS / 2, follow_redirects=True) as response:
            if not response.is_success:
                raise CutlineError(f"the server answered {response.status_code} {response.reason_phrase}")
            for chunk in response.iter_bytes():
                data += chunk
                check_size("it", len(data), megabytes)
                if time.monotonic() > deadline:
                    raise CutlineError("the server is too slow")
            return bytes(data), response.charset_encoding and response.encoding
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
        raise CutlineError(describe(error)) from error


def check_size(source: Path | str, size: int, megabytes: int) -> None:
    if size > megabytes * MEGABYTE:
        raise CutlineError(f"{source} is over the limit of {megabytes:,} MB")


def read_text(path: Path, megabytes: int = DATA_MEGABYTES) -> str:
    """A user's text file, in whichever usual encoding it has, with "\\n" for line ends."""
    try:
        return decode_text(read_bytes(path, megabytes), str(path))
    except UnicodeError as error:
        raise CutlineError(
            f"cannot read {path}: it is not text, or its encoding is unclear; save it as UTF-8"
        ) from error


def decode_text(data: bytes, name: str = "") -> str:
    """The text, with "\\n" for line ends. Raises UnicodeError for binary data. A guess is reported under `name`."""
    encoding = encoding_of(data)
    if name and not encoding.lower().startswith(("utf", "ascii")):
        logging.getLogger(__name__).warning(
            "%s was read as %s. If letters look wrong, save it as UTF-8.", name, encoding
        )
    return data.decode(encoding).replace("\r\n", "\n").replace("\r", "\n")


def encoding_of(data: bytes) -> str:
    """UTF-8, or chardet's answer. Raises UnicodeError for binary data, and for text that could as well be another."""
    with suppress(UnicodeError):
        if "\0" not in data.decode() and not data.startswith(b"%PDF"):
            return "utf-8-sig"
    import chardet

    telling = PLAIN_LINE.sub(b"", data)
    best, *rivals = chardet.detect_all(telling, ignore_threshold=True, prefer_superset=True, max_bytes=len(data))
    if best["encoding"] is None:
        raise UnicodeError("binary data")
    text = telling.decode(best["encoding"])
    is_western = text == telling.decode("cp1252", "replace")
    for rival in rivals:
        name = rival["encoding"] or best["encoding"]
        lead = CLEAR_LEAD if not is_western else WESTERN_LEAD if name.startswith("Windows") else DEAD_HEAT
        if best["confidence"] - rival["confidence"] < lead and telling.decode(name, "replace") != text:
            raise UnicodeError("no encoding is clearly right")
    return best["encoding"]


def text_or_file(given: str | None) -> str | None:
    """A flag's value, or the text of the file that it names after an "@"."""
    return read_text(Path(given[1:]), NOTE_MEGABYTES).strip() if given and given.startswith("@") else given
