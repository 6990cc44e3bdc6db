import base64
from pathlib import Path

import pytest
from PIL import Image

from cutline.errors import PhotoError
from cutline.photos.decode import decode
from cutline.photos.find import find_photos

RED, BLUE = (255, 0, 0), (0, 0, 255)


def svg(body=""):
    spaces = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'
    return f'<svg {spaces} viewBox="0 0 40 10"><rect width="40" height="10" fill="blue"/>{body}</svg>'.encode()


def showing(address, attribute="href"):
    return svg(f'<image {attribute}="{address}" width="40" height="10"/>')


def middle(document):
    picture = decode(document)
    return picture.getpixel((picture.width // 2, picture.height // 2))


@pytest.fixture
def red(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Image.new("RGB", (40, 10), RED).save("red.png")
    return tmp_path / "red.png"


def test_an_svg_in_a_folder_is_found_and_drawn_in_proportion(tmp_path):
    (tmp_path / "logo.SVG").write_bytes(b'<?xml version="1.0"?>\n<!-- drawn by hand -->\n' + svg())
    (found,) = find_photos([tmp_path])
    assert decode(Path(found)).size == (1536, 384)


def test_a_picture_inside_the_file_is_drawn(red):
    assert middle(showing(f"data:image/png;base64,{base64.b64encode(red.read_bytes()).decode()}")) == RED


def test_no_picture_outside_the_file_is_drawn(red):
    nested = f"data:image/svg+xml;base64,{base64.b64encode(showing(red)).decode()}"
    for document in (showing(red), showing(red, "xlink:href"), showing("red.png"), showing(nested)):
        assert middle(document) == BLUE


def test_an_svg_that_is_cut_short_says_so():
    with pytest.raises(PhotoError, match="damaged or cut short"):
        decode(svg()[:-9])
