"""The preview that a camera embeds in its RAW files."""

import io
from typing import BinaryIO

import rawpy
from PIL import Image

MAX_BYTES = 500_000_000  # LibRaw is given the whole file
ORIENTATIONS = dict(enumerate((1, 2, 4, 3, 5, 8, 6, 7)))
"""EXIF's number for each of LibRaw's."""


def preview(stream: BinaryIO) -> tuple[Image.Image, int] | None:
    """The largest preview, and the orientation of the file around it. None if it is no RAW file, or has no preview."""
    if stream.seek(0, io.SEEK_END) > MAX_BYTES:
        return None
    stream.seek(0)
    try:
        with rawpy.imread(stream) as raw:
            data, orientation = raw.extract_thumb().data, ORIENTATIONS.get(raw.sizes.flip, 1)
    except rawpy.LibRawError:
        return None
    picture = Image.open(io.BytesIO(data), formats=["JPEG"]) if isinstance(data, bytes) else Image.fromarray(data)
    return picture, orientation
