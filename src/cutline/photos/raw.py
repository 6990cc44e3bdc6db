"""The preview that a camera embeds in its RAW files.

Makers index their previews in different ways, but nearly all store them as ordinary JPEG streams.
Looking for those streams reads every make with one rule.
"""

import io
import re
import struct
from collections.abc import Iterator
from contextlib import suppress

from PIL import ExifTags, Image

from cutline.errors import PhotoError

HEAD_BYTES = 65536
SIGNATURE = re.compile(rb"FUJIFILMCCD-RAW|IIR[OS]|MMOR|IIU\0|II\*\0....CR|....ftypcrx ", re.DOTALL)
# Olympus and Panasonic change TIFF's magic number, and Canon's CR3 keeps its TIFF header inside a box.
TIFF_HEADER = re.compile(rb"II(?:\*\0|R[OS]|U\0)|MM(?:\0\*|OR)")
JPEG_START = re.compile(rb"\xff\xd8\xff[\xc0\xc4\xdb\xdd\xe0-\xef\xfe]")
VIEWABLE_FRAMES = (0xC0, 0xC1, 0xC2)
"""Baseline and progressive JPEG. Sensor data is often JPEG too, but of the lossless kind."""
START_OF_SCAN = 0xDA


def looks_raw(head: bytes) -> bool:
    """Whether a file that begins with `head` is a RAW file, whatever its name."""
    if SIGNATURE.match(head):
        return True
    tags = _first_directory(head) if TIFF_HEADER.match(head) else {}
    camera_thumbnail_first = ExifTags.Base.Make in tags and tags.get(ExifTags.Base.NewSubfileType) == 1
    return ExifTags.Base.DNGVersion in tags or camera_thumbnail_first


def orientation(head: bytes) -> int:
    return _first_directory(head).get(ExifTags.Base.Orientation, 1)


def preview(data: bytes) -> Image.Image:
    """The largest preview, with only its header read."""
    if found := max(_jpeg_streams(data), default=None):
        return Image.open(io.BytesIO(data[found[1] :]), formats=["JPEG"])
    with suppress(OSError):
        thumbnail = Image.open(io.BytesIO(data), formats=["TIFF"])
        if thumbnail.mode == "RGB":
            return thumbnail
    raise PhotoError("the RAW file has no preview that can be read; export it as a JPEG")


def _jpeg_streams(data: bytes) -> Iterator[tuple[int, int]]:
    """The pixel count and the offset of each JPEG stream that a viewer could show."""
    for start in JPEG_START.finditer(data):
        position = start.start() + 2
        with suppress(struct.error):
            while True:
                lead, marker, length, bits, height, width = struct.unpack_from(">BBHBHH", data, position)
                if lead != 0xFF or marker == START_OF_SCAN:
                    break
                if marker in VIEWABLE_FRAMES and bits == 8:
                    yield width * height, start.start()
                    break
                position += 2 + length


def _first_directory(head: bytes) -> dict[int, int]:
    """The tags of the first TIFF directory. Only the values of single integers mean anything."""
    tags: dict[int, int] = {}
    if header := TIFF_HEADER.search(head):
        tiff = head[header.start() :]
        order = "<" if tiff.startswith(b"II") else ">"
        with suppress(struct.error):
            (offset,) = struct.unpack_from(order + "I", tiff, 4)
            (count,) = struct.unpack_from(order + "H", tiff, offset)
            for entry in range(offset + 2, offset + 2 + 12 * count, 12):
                tag, kind = struct.unpack_from(order + "HH", tiff, entry)
                (tags[tag],) = struct.unpack_from(order + ("H" if kind == 3 else "I"), tiff, entry + 8)
    return tags
