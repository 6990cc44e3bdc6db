"""The preview that a camera embeds in its RAW files."""

import io
from typing import BinaryIO

import rawpy
from PIL import Image

MAX_BYTES = 500_000_000  # LibRaw is given the whole file
ORIENTATIONS = dict(enumerate((1, 2, 4, 3, 5, 8, 6, 7)))
"""EXIF's number for each of LibRaw's."""


def preview(stream: BinaryIO, *, develop: bool) -> tuple[Image.Image, int] | None:
    """The largest preview, and the orientation of the file around it. None if it is no RAW file.

    With `develop`, a file without a preview gives its sensor's data. LibRaw would do that to a plain grey TIFF too.
    """
    if stream.seek(0, io.SEEK_END) > MAX_BYTES:
        return None
    stream.seek(0)
    try:
        with rawpy.imread(stream) as raw:
            try:
                data, orientation = raw.extract_thumb().data, ORIENTATIONS.get(raw.sizes.flip, 1)
            except (rawpy.LibRawNoThumbnailError, rawpy.LibRawUnsupportedThumbnailError):
                if not develop:
                    return None
                data, orientation = raw.postprocess(half_size=True, use_camera_wb=True), 1
    except rawpy.LibRawError:
        return None
    if isinstance(data, bytes):
        return Image.open(io.BytesIO(data), formats=["JPEG"]), orientation
    return Image.fromarray(data[..., 0] if data.shape[2] == 1 else data), orientation
