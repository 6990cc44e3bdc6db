"""The geometry of a line of text, which may be slanted or seen in perspective."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from cutline.record import Box

Corners = NDArray[np.float32]
"""A line's four corners, clockwise from where its text starts."""

# In print heights. The boxes of neighbouring words touch, and those of one word's pieces share most of a letter.
MIN_SHARED = 0.25
MAX_STEP = 0.25


def clockwise(points: Corners) -> Corners:
    """Four corners in order from the top left."""
    left, right = (pair[pair[:, 1].argsort()] for pair in np.split(points[points[:, 0].argsort()], 2))
    return np.array([left[0], right[0], right[1], left[1]])


def sides(corners: Corners) -> tuple[float, float]:
    """The line's length and height."""
    top, right, bottom, left = np.linalg.norm(corners - np.roll(corners, -1, axis=0), axis=1).tolist()
    return max(top, bottom), max(left, right)


def part(corners: Corners, start: float, end: float) -> Box:
    """The upright box round the stretch of a line between two fractions of its length."""
    origins, directions = corners[[0, 3]], corners[[1, 2]] - corners[[0, 3]]
    points = np.concatenate([origins + directions * start, origins + directions * end]).clip(0, 1)
    left, top, right, bottom = (round(float(edge), 4) for edge in (*points.min(axis=0), *points.max(axis=0)))
    return left, top, right, bottom


def enclosing(boxes: Sequence[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def joined(first: Corners, second: Corners) -> Corners | None:
    """One line for both, if `second` starts inside `first` and goes on from it. The corners are in pixels."""
    (length, height), (other_length, _) = sides(first), sides(second)
    along = (first[1] - first[0]) / length
    across = np.array([-along[1], along[0]])
    top_step, bottom_step = np.abs((second[[0, 3]] - first[[1, 2]]) @ across)
    shared = float((first[1] - second[0]) @ along)
    is_level = max(top_step, bottom_step) <= MAX_STEP * height and (second[1] - second[0]) @ along > 0
    if is_level and MIN_SHARED * height <= shared < min(length, other_length):
        return np.array([first[0], second[1], second[2], first[3]])
    return None
