"""Small photos, made the way cameras and programs make them."""

import io
import shutil
import struct

import pytest
from PIL import Image

from cutline.photos import exiftool

RED, BLUE = (220, 30, 30), (30, 30, 220)


def flag(size=(64, 32)):
    """Blue with a red top-left corner, so that every turn and mirror looks different."""
    picture = Image.new("RGB", size, BLUE)
    picture.paste(RED, (0, 0, size[0] // 2, size[1] // 2))
    return picture


def encoded(picture, kind="JPEG", **options):
    stream = io.BytesIO()
    picture.save(stream, kind, **options)
    return stream.getvalue()


def photo(path, colour=BLUE, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", (16, 16), colour).save(path, **options)
    return path


def dng(preview, orientation=1):
    """A DNG with a small RGB thumbnail first, then the sensor's data and a JPEG preview in sub-directories."""
    thumbnail, sensor, jpeg = bytes([90] * 8 * 8 * 3), bytes(32 * 32 * 2), encoded(preview) if preview else b""
    short, long = 3, 4

    def directory(size, bits, compression, photometric, samples, offset, data, more):
        tags = {256: size[0], 257: size[1], 258: bits, 259: compression, 262: photometric, 277: samples, 278: size[1]}
        entries = {tag: (short, 1, value) for tag, value in tags.items()}
        entries |= {273: (long, 1, offset), 279: (long, 1, len(data))} | more
        packed = b"".join(struct.pack("<HHII", tag, *entries[tag]) for tag in sorted(entries))
        return (struct.pack("<H", len(entries)) + packed + bytes(4)).ljust(256, b"\0")

    pixels = 16 + 3 * 256
    reduced = {254: (long, 1, 1)}
    subdirectories = (long, 2, 8) if preview else (long, 1, 16 + 256)
    main = reduced | {274: (short, 1, orientation), 330: subdirectories, 50706: (1, 4, 0x0401)}
    return b"".join(
        (
            b"II*\0" + struct.pack("<III", 16, 16 + 256, 16 + 512),
            directory((8, 8), 8, 1, 2, 3, pixels, thumbnail, main),
            directory((32, 32), 16, 1, 32803, 1, pixels + len(thumbnail), sensor, {254: (long, 1, 0)}),
            directory(preview.size if preview else (0, 0), 8, 7, 6, 3, pixels + len(thumbnail + sensor), jpeg, reduced),
            thumbnail + sensor + jpeg,
        )
    )


needs_exiftool = pytest.mark.skipif(not shutil.which("exiftool"), reason="ExifTool is not installed")


def tag(path, *assignments):
    """Edit a file, or begin a sidecar, as another program would."""
    printed, complaints = exiftool.execute("-overwrite_original", *assignments, path.absolute())
    assert "1 image files" in printed, complaints
    return path
