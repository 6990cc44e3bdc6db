import struct
import zlib

import pytest
from PIL import Image

from cutline.errors import PhotoError
from cutline.photos.decode import decode
from tests.photos.samples import dng, encoded, flag

TURNED = Image.Exif()
TURNED[0x0112] = 6
JPEG, PNG = encoded(flag(), exif=TURNED), encoded(flag(), "PNG")
PROGRESSIVE = encoded(flag(), progressive=True)


def with_segment(marker, data):
    return JPEG[:2] + struct.pack(">BBH", 0xFF, marker, len(data) + 2) + data + JPEG[2:]


def with_chunk(kind, data, flaw=0):
    chunk = struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data) ^ flaw)
    return PNG[:33] + chunk + PNG[33:]


FLAWS = {
    "no end marker": (JPEG, JPEG[:-2]),
    "progressive, no end marker": (PROGRESSIVE, PROGRESSIVE[:-2]),
    "a line end first": (JPEG, b"\r\n" + JPEG),
    "an empty profile": (JPEG, with_segment(0xE2, b"ICC_PROFILE\0")),
    "half a Photoshop block": (JPEG, with_segment(0xED, b"Photoshop 3.0\08BIM\x03\xed")),
    "a wrong checksum": (PNG, with_chunk(b"tEXt", b"a\0b", flaw=1)),
    "3 MB of text": (PNG, with_chunk(b"zTXt", b"a\0\0" + zlib.compress(b"x" * 3_000_000))),
    "half a chunk": (PNG, with_chunk(b"pHYs", b"a")),
}


@pytest.mark.parametrize("flaw", FLAWS)
def test_whole_pixels_are_read_whatever_surrounds_them(flaw):
    sound, flawed = FLAWS[flaw]
    assert decode(flawed) == decode(sound)


@pytest.mark.parametrize("mode", ["L", "RGB", "CMYK"])
def test_a_jpeg_that_lacks_its_last_tenth_is_refused(mode):
    whole = encoded(Image.effect_noise((256, 256), 60).convert(mode))
    with pytest.raises(PhotoError, match="cut short"):
        decode(whole[: len(whole) * 9 // 10])


@pytest.mark.parametrize("kind", ["TGA", "PCX", "QOI", "DDS"])
def test_rarer_formats_are_read(kind):
    assert decode(encoded(flag(), kind)).tobytes() == flag().tobytes()


def test_a_raw_file_without_any_preview_is_developed(tmp_path):
    rgb = struct.pack("<HHII", 273, 4, 1, 16 + 3 * 256)
    (tmp_path / "a.dng").write_bytes(dng(None).replace(rgb, struct.pack("<HHII", 273, 4, 1, 0)))
    assert decode(tmp_path / "a.dng").getcolors()[0][1] == (0, 0, 0)  # the sensor's data, not the thumbnail
