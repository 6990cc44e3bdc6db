import numpy as np
import pytest

from cutline.encoders.text_regions import find_lines, straighten
from tests.encoders.test_quads import quad


def marked(rows, columns, probability=0.9):
    probabilities = np.zeros((100, 200), np.float32)
    probabilities[rows, columns] = probability
    return probabilities


def test_a_core_grows_to_its_line_in_the_photos_pixels():
    # 60 by 20 pixels: each side moves out by 1.6 * 1200 / 160 = 12, and the photo is twice as wide as the map.
    (line,) = find_lines(marked(slice(40, 60), slice(50, 110)), (400, 100))
    assert line.tolist() == quad(76, 28, 244, 72).tolist()


def test_a_line_ends_at_the_photos_edge():
    (line,) = find_lines(marked(slice(0, 20), slice(150, 200)), (200, 100))
    assert (line[:, 0].max(), line[:, 1].min()) == (199, 0)


@pytest.mark.parametrize(("rows", "probability"), [(slice(40, 60), 0.3), (slice(40, 42), 0.9)], ids=["faint", "thin"])
def test_a_scrap_is_no_line(rows, probability):
    assert find_lines(marked(rows, slice(50, 110), probability), (200, 100)) == []


def test_a_tall_line_is_laid_level_from_its_top():
    pixels = np.zeros((100, 100, 3), np.uint8)
    pixels[:40] = 255
    crop, corners = straighten(pixels, quad(10, 10, 30, 70))
    assert (crop.size, corners[0].tolist()) == ((60, 20), [30, 10])
    assert (crop.getpixel((5, 10)), crop.getpixel((55, 10))) == ((255, 255, 255), (0, 0, 0))
