import os
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageCms, ImageDraw

from cutline.errors import PhotoError
from cutline.photos.decode import decode
from cutline.photos.find import find_photos
from tests.photos.samples import BLUE, RED, dng, encoded, flag

TURN = Image.Transpose
STORED_AS = {
    2: TURN.FLIP_LEFT_RIGHT,
    3: TURN.ROTATE_180,
    4: TURN.FLIP_TOP_BOTTOM,
    5: TURN.TRANSPOSE,
    6: TURN.ROTATE_90,
    7: TURN.TRANSVERSE,
    8: TURN.ROTATE_270,
}


def distance(one, other):
    assert one.size == other.size
    return np.abs(np.asarray(one, float) - np.asarray(other, float)).mean()


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF"])
@pytest.mark.parametrize("orientation", STORED_AS)
def test_every_orientation_comes_out_upright(kind, orientation):
    exif = Image.Exif()
    exif[274] = orientation
    photo = decode(encoded(flag().transpose(STORED_AS[orientation]), kind, exif=exif))
    assert distance(photo, flag()) < 6
    assert photo.info == {}
    assert not photo.getexif()


def test_broken_exif_does_not_cost_the_photo():
    assert distance(decode(encoded(flag(), "PNG", exif=b"Exif\0\0nonsense")), flag()) == 0


@pytest.mark.parametrize(
    ("inks", "backdrop"), [(["white"], 0), (["black"], 255), (["red"], 255), (["white", "black"], 128)]
)
@pytest.mark.parametrize("mode", ["RGBA", "LA", "P"])
def test_the_backdrop_contrasts_with_what_is_drawn(inks, backdrop, mode):
    sign = Image.new("RGBA", (120, 80))
    for row, ink in enumerate(inks):
        ImageDraw.Draw(sign).text((10, 5 + 35 * row), "SALE", fill=ink, font_size=30)
    assert decode(encoded(sign.convert(mode), "PNG")).getpixel((0, 0)) == (backdrop,) * 3


@pytest.mark.parametrize(
    ("levels", "expected"),
    [
        (np.array([[0, 32896, 51400]], np.uint16), [0, 128, 200]),
        (np.array([[0, 1000, 4000]], np.uint16), [0, 64, 255]),
        (np.array([[np.nan, 0.25, 0.8]], np.float32), [0, 64, 204]),
    ],
)
def test_deep_greys_are_scaled_not_clipped(levels, expected):
    assert np.asarray(decode(encoded(Image.fromarray(levels), "TIFF")))[0, :, 0].tolist() == expected


def test_the_colour_profile_is_applied():
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"----").replace(b"bXYZ", b"rXYZ").replace(b"----", b"bXYZ")
    assert decode(encoded(flag(), "PNG", icc_profile=swapped)).getpixel((0, 0)) == pytest.approx(BLUE, abs=2)
    assert decode(encoded(flag(), "PNG", icc_profile=b"broken")).getpixel((0, 0)) == RED


def test_cmyk_keeps_its_colours():
    assert distance(decode(encoded(flag().convert("CMYK"))), flag()) < 6


def test_an_animation_shows_its_first_frame_unless_that_is_blank():
    blank = Image.new("RGB", flag().size)
    assert distance(decode(encoded(flag(), "GIF", save_all=True, append_images=[blank])), flag()) == 0
    assert distance(decode(encoded(blank, "GIF", save_all=True, append_images=[flag()])), flag()) == 0


def test_a_raw_file_gives_its_largest_preview_upright(tmp_path):
    data = dng(flag().transpose(TURN.ROTATE_90), orientation=6)
    (tmp_path / "a.DNG").write_bytes(data)
    assert distance(decode(tmp_path / "a.DNG"), flag()) < 6
    assert distance(decode(data), flag()) < 6


def test_a_raw_file_without_a_jpeg_gives_its_thumbnail_or_says_so(tmp_path):
    assert decode(dng(None)).getcolors() == [(64, (90, 90, 90))]
    (tmp_path / "a.cr3").write_bytes(bytes(100))
    with pytest.raises(PhotoError, match="no preview"):
        decode(tmp_path / "a.cr3")


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "GIF", "TIFF", "AVIF", "BMP"])
def test_half_a_file_is_refused(kind):
    whole = encoded(Image.effect_noise((96, 96), 60).convert("RGB"), kind)
    with pytest.raises(PhotoError, match="damaged or cut short"):
        decode(whole[: len(whole) // 2])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "no such file"),
        (b"", "the file is empty"),
        (b"<html>Not found</html>", "not an image in a known format"),
        (b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 9 9\n", "not an image in a known format"),
    ],
)
def test_the_cause_is_named(tmp_path, content, cause):
    if content is not None:
        (tmp_path / "a.jpg").write_bytes(content)
    with pytest.raises(PhotoError, match=f"^{cause}$"):
        decode(tmp_path / "a.jpg")


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("side", [23_000, 100_000])
def test_a_picture_past_the_limit_is_refused_from_its_header(side):
    png = encoded(flag(), "PNG")
    header = b"IHDR" + struct.pack(">II", side, side) + png[24:29]
    with pytest.raises(PhotoError, match="over the limit of 500 megapixels"):
        decode(png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:])


def test_a_250_megapixel_jpeg_is_decoded_at_reduced_size(monkeypatch):
    panorama = encoded(Image.new("L", (25_000, 10_000), 200))
    allocated, new = [], Image.core.new
    monkeypatch.setattr(Image.core, "new", lambda mode, size: allocated.append(size) or new(mode, size))
    assert decode(panorama).getcolors() == [(2048 * 819, (200, 200, 200))]
    assert max(allocated) == (3125, 1250)


def test_every_real_format_decodes(data):
    paths = {Path(path).name: Path(path) for path in find_photos([data / "formats"])}
    assert len(paths) >= 50
    with pytest.raises(PhotoError, match="cut short"):
        decode(paths.pop("ultrahdr.jpg"))  # this sample ends where its pixels would begin
    photos = {name: decode(path, max_side=256) for name, path in paths.items()}
    assert {photo.mode for photo in photos.values()} == {"RGB"}
    blank = {name for name, photo in photos.items() if photo.getcolors(4)}
    assert blank == {"L_exif_xmp_iptc.heic", "metaphotoshop.jpg", "metapm.jpg", "multipage.tiff"}  # as stored
    for number in range(2, 9):
        assert distance(photos[f"Landscape_{number}.jpg"], photos["Landscape_1.jpg"]) < 3
    assert photos["arrow.heic"].size == (192, 256)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="the system has no named pipes")
def test_a_named_pipe_is_refused_without_waiting_for_a_writer(tmp_path):
    os.mkfifo(tmp_path / "pipe.jpg")
    with pytest.raises(PhotoError, match="a pipe or a device"):
        decode(tmp_path / "pipe.jpg")
