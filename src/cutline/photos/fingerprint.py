"""Telling whether a photo is still the one that a record describes."""

import hashlib
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from cutline.errors import PhotoError

PICTURE_SIDE = 256


@dataclass(frozen=True)
class Fingerprint:
    """A photo as it was when it was captioned."""

    stamp: str
    """Size and modification time, which settle most cases without a read."""
    picture: str
    """A digest of the pixels, which a copy or a new star rating does not change."""
    texts: frozenset[str] | None
    """Digests of the captions that it had, if they could be read. Any other that turns up was written later."""

    @staticmethod
    def take(photo: Path, texts: Iterable[str] | None) -> "Fingerprint":
        return Fingerprint(
            stamp(photo), picture_digest(photo), None if texts is None else frozenset(map(digest, texts))
        )

    @staticmethod
    def parse(text: str | None) -> "Fingerprint | None":
        if not (parts := re.fullmatch(r"v1:([\d@-]+):(\w+)(?::([\w+]*))?", text or "")):
            return None
        return Fingerprint(parts[1], parts[2], None if parts[3] is None else frozenset(parts[3].split("+")) - {""})

    def __str__(self) -> str:
        texts = "" if self.texts is None else ":" + "+".join(sorted(self.texts))
        return f"v1:{self.stamp}:{self.picture}{texts}"

    def matches(self, photo: Path) -> bool:
        try:
            return stamp(photo) == self.stamp or picture_digest(photo) == self.picture
        except PhotoError:
            return False


def stamp(path: Path | str) -> str:
    """Size and modification time, or nothing if the file is not there."""
    try:
        status = os.stat(path)  # noqa: PTH116  (making a Path would take longer than this)
    except (OSError, ValueError):
        return ""
    return f"{status.st_size}@{status.st_mtime_ns}"


def digest(value: str | bytes) -> str:
    data = value.encode("utf-8", "surrogatepass") if isinstance(value, str) else value
    return hashlib.sha256(data).hexdigest()[:16]


def picture_digest(photo: Path) -> str:
    """Raises PhotoError. Several steps ask about a photo in turn, so the last few answers are kept."""
    try:
        status = photo.stat()
    except (OSError, ValueError):
        return _digest_pixels.__wrapped__(photo, ())  # decoding names the cause
    return _digest_pixels(photo, (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))


@lru_cache(maxsize=64)
def _digest_pixels(photo: Path, _state: tuple[int, ...]) -> str:
    from cutline.photos.decode import decode  # resuming a finished run needs no decoder

    return digest(decode(photo, max_side=PICTURE_SIDE).tobytes())
