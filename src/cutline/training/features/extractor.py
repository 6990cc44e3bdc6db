"""Our own features: SigLIP's patches as regions, and OCR words with the look of the patches under them."""

import math
from collections.abc import Sequence

import numpy as np

from cutline.encoders.reading import ReadLine
from cutline.record import Box
from cutline.runtime.checkpoint import Floats
from cutline.training.features.features import Features, rows
from cutline.training.features.palette import palettes

GRID = 7
WHOLE: Box = (0, 0, 1, 1)
CELLS: list[Box] = [(x / GRID, y / GRID, (x + 1) / GRID, (y + 1) / GRID) for y in range(GRID) for x in range(GRID)]


def features_of(
    vector: Floats,
    patches: Floats,
    words: Sequence[str] = (),
    boxes: Sequence[Box] = (),
    colours: np.ndarray | None = None,
) -> Features:
    """Fifty regions: the whole photo, then a grid of 7 by 7. With `binned` colours, each row has its palette too."""

    def described(looks: Floats, places: Sequence[Box]) -> Floats:
        if colours is not None:  # it weighs as much as all the rest
            looks = np.hstack([looks, palettes(colours, places) * np.linalg.norm(looks, axis=1, keepdims=True)])
        return rows(looks, places)

    regions = described(np.concatenate([vector[None], pool(patches, CELLS)]), [WHOLE, *CELLS])
    return Features(regions, described(pool(patches, boxes), boxes), tuple(words))


def words_of(lines: Sequence[ReadLine]) -> tuple[list[str], list[Box]]:
    words = [word for line in lines for word in line.words]
    return [word.text for word in words], [word.box for word in words]


def pool(patches: Floats, boxes: Sequence[Box]) -> Floats:
    """For each box, the mean of the patches, weighted by how much of each it covers: (boxes, width)."""
    side = math.isqrt(len(patches))
    left, top, right, bottom = np.asarray(boxes, np.float32).reshape(-1, 4).T[:, :, None] * side
    edges = np.arange(side)
    across = (np.minimum(right, edges + 1) - np.maximum(left, edges)).clip(min=0)
    down = (np.minimum(bottom, edges + 1) - np.maximum(top, edges)).clip(min=0)
    covered = (down[:, :, None] * across[:, None, :]).reshape(len(boxes), len(patches))
    weights = covered / np.maximum(covered.sum(axis=1, keepdims=True), 1e-9)
    return np.asarray(weights.astype(np.float32) @ patches)
