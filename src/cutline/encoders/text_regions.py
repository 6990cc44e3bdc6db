"""From the text detector's map of probabilities to straightened lines, by Differentiable Binarization (Liao et al.).

RapidOCR has the same steps, but importing it takes over a second, which is a quarter of a one-photo run.
"""

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from cutline.encoders.quads import Corners, clockwise, sides
from cutline.runtime.checkpoint import Floats

# Lower thresholds than RapidOCR's, which suit documents: faint signs matter, and scraps are dropped later.
MIN_PIXEL, MIN_REGION = 0.2, 0.35
GROWTH = 1.6
"""The detector marks only the core of a line. Each side moves out by this many times its area over its perimeter."""
MIN_CORE_PIXELS, MIN_LINE_PIXELS = 3, 4
MAX_REGIONS = 1000
TALL = 1.5


def find_lines(probabilities: Floats, size: tuple[int, int], limit: int | None = MAX_REGIONS) -> list[Corners]:
    """The lines' corners, in whole pixels of a photo of `size`, which the map covers."""
    marked = cv2.dilate((probabilities > MIN_PIXEL).astype(np.uint8), np.ones((2, 2), np.uint8))
    outlines, _ = cv2.findContours(marked, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    scale = np.divide(size, probabilities.shape[::-1])
    lines = []
    for core in map(cv2.minAreaRect, outlines[:limit]):
        centre, (width, height), angle = core
        if min(width, height) >= MIN_CORE_PIXELS and _mean_inside(probabilities, cv2.boxPoints(core)) >= MIN_REGION:
            margins = GROWTH * width * height / (width + height)
            grown = cv2.boxPoints((centre, (width + margins, height + margins), angle))
            lines.append(clockwise((grown * scale).round().clip(0, np.subtract(size, 1)).astype(np.float32)))
    return [line for line in lines if min(sides(line)) >= MIN_LINE_PIXELS]


def straighten(pixels: NDArray[np.uint8], corners: Corners) -> tuple[Image.Image, Corners]:
    """The line cut out and laid level, and its corners. A tall one is taken to run downwards."""
    length, height = map(int, sides(corners))
    if height >= TALL * length:
        corners = np.roll(corners, -1, axis=0)
    return cut_out(pixels, corners), corners


def cut_out(pixels: NDArray[np.uint8], corners: Corners) -> Image.Image:
    """The line laid level, with its first corner at the top left."""
    length, height = map(int, sides(corners))
    level = np.array([(0, 0), (length, 0), (length, height), (0, height)], np.float32)
    warp = cv2.getPerspectiveTransform(corners, level)
    crop = cv2.warpPerspective(pixels, warp, (length, height), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    return Image.fromarray(crop)


def _mean_inside(probabilities: Floats, corners: cv2.typing.MatLike) -> float:
    points = corners.clip(0, np.subtract(probabilities.shape[::-1], 1)).astype(np.int32)
    left, top, width, height = cv2.boundingRect(points)
    inside = cv2.fillConvexPoly(np.zeros((height, width), np.uint8), points - np.array([left, top], np.int32), 1)
    return float(probabilities[top : top + height, left : left + width][inside > 0].mean())
