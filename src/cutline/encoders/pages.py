"""Finding and reading every line of a page: in tiles if it is large, enlarged if its print is small, any way up."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import product
from statistics import fmean, median

import cv2
import numpy as np
from PIL import Image

from cutline.encoders.quads import Corners, sides
from cutline.encoders.reading import ReadLine
from cutline.encoders.text_regions import TALL, cut_out, find_lines
from cutline.runtime.checkpoint import Floats

Detect = Callable[[Image.Image], Floats]
"""From a picture whose sides are multiples of `STRIDE` to the chance that each pixel is text."""
Recognise = Callable[[Image.Image, Corners], ReadLine]

STRIDE = 32
TILE, OVERLAP = 1536, 96
FIRST_PIXELS, MAX_PIXELS = 1024 * 768, 16_000_000
MIN_SHORT_SIDE = 800
"""A long picture is not shrunk below this width, which is about that of a screenful of legible text."""
SMALL_PRINT, GOOD_PRINT = 14, 22
"""In the detector's pixels. It runs lower lines together, or misses them."""
FIRST_ENLARGEMENT, MAX_ENLARGEMENT = 1.5, 2.5
SAME_LEVEL = 8
SURE = 0.9
SAMPLE_LINES = 4


def find_every_line(picture: Image.Image, detect: Detect) -> list[Corners]:
    area = picture.width * picture.height
    most = min(math.sqrt(MAX_PIXELS / area), MAX_ENLARGEMENT)
    legible = min(MIN_SHORT_SIDE / min(picture.size), 1)
    scale = min(max(math.sqrt(FIRST_PIXELS / area), legible), FIRST_ENLARGEMENT, most)
    lines = _find(picture, scale, detect)
    height = median(min(sides(line)) for line in lines) if lines else math.inf
    if height * scale < SMALL_PRINT and (closer := min(GOOD_PRINT / height, most)) > 1.25 * scale:
        return _find(picture, closer, detect)
    return lines


def read_page(picture: Image.Image, found: Sequence[Corners], recognise: Recognise) -> list[tuple[ReadLine, Corners]]:
    """Each line, with its corners as fractions of the picture."""
    pixels, size = np.asarray(picture), np.array(picture.size, np.float32)

    def read(corners: Corners, turns: int) -> tuple[ReadLine, Corners]:
        turned = np.roll(corners, -turns, axis=0)
        line = recognise(cut_out(pixels, turned), turned / size)
        return replace(line, upside_down=turns % 4 == 2), turned / size

    def read_any_way(corners: Corners, turns: int) -> tuple[ReadLine, Corners]:
        """A line across the others is an axis's title or a note in the margin, unless it is one narrow figure."""
        length, height = sides(np.roll(corners, -turns, axis=0))
        tries = [turns] if height < TALL * length else [turns] * (height < 3 * length) + [turns + 3, turns + 1]
        readings = []
        for way in [*tries, turns + 2]:
            readings.append(read(corners, way))
            if readings[-1][0].confidence >= SURE:
                return readings[-1]
        return max(readings[:-1], key=lambda reading: reading[0].confidence)

    turns = _page_turns(found, lambda corners, way: read(corners, way)[0].confidence)
    return [read_any_way(corners, turns) for corners in found]


def _page_turns(found: Sequence[Corners], confidence: Callable[[Corners, int], float]) -> int:
    """By how many quarter turns the page lies clockwise. The lines' shapes leave two ways, and a few are read both."""
    turns = int(sum(height - length for length, height in map(sides, found)) > 0)
    level = [line for line in found if np.subtract(*sides(np.roll(line, -turns, axis=0))) > 0]
    # Lines of about a dozen letters are quick to read, and seldom the same upside down.
    sample = sorted(level, key=lambda line: abs(max(sides(line)) / min(sides(line)) - 7))[:SAMPLE_LINES]
    if not sample or (sure := fmean(confidence(line, turns) for line in sample)) > 0.97:
        return turns
    return turns + 2 * (fmean(confidence(line, turns + 2) for line in sample) > sure)


def _find(picture: Image.Image, scale: float, detect: Detect) -> list[Corners]:
    """The tiles' maps are joined before lines are sought, so no line is cut in two or found twice."""
    width, height = (max(1, round(side * scale / STRIDE)) * STRIDE for side in picture.size)
    scaled = picture.resize((width, height), Image.Resampling.BICUBIC)
    chances = np.zeros((height, width), np.float32)
    for (left, right), (top, bottom) in product(_spans(width), _spans(height)):
        tile = scaled.crop((left, top, right, bottom))
        seen = np.zeros((tile.height, tile.width), np.float32)
        if inked := _inked(tile):
            seen[inked[1] : inked[3], inked[0] : inked[2]] = detect(tile.crop(inked))
        x, y = (OVERLAP // 2 if start else 0 for start in (left, top))
        chances[top + y : bottom, left + x : right] = seen[y:, x:]
    return find_lines(chances, picture.size, limit=None)


def _spans(length: int) -> Iterator[tuple[int, int]]:
    for start in range(0, max(length - OVERLAP, 1), TILE - OVERLAP):
        yield start, min(start + TILE, length)


def _inked(tile: Image.Image) -> tuple[int, int, int, int] | None:
    """The tile without its blank margins, which would cost the detector as much as print does."""
    edges = cv2.morphologyEx(np.asarray(tile), cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    x, y, width, height = cv2.boundingRect(cv2.bitwise_not(cv2.inRange(edges, (0,) * 3, (SAME_LEVEL,) * 3)))
    left, top = (max(edge // STRIDE - 2, 0) * STRIDE for edge in (x, y))
    right, bottom = ((edge // STRIDE + 3) * STRIDE for edge in (x + width, y + height))
    return (left, top, min(right, tile.width), min(bottom, tile.height)) if width else None
