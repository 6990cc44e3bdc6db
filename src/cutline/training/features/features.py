"""The features of one image."""

from dataclasses import dataclass

import numpy as np

from cutline.record import Box
from cutline.runtime.checkpoint import Floats

BOX = 4


@dataclass(frozen=True)
class Features:
    """Each row is an appearance vector and then a box: left, top, right and bottom, as fractions of the photo."""

    regions: Floats
    """(regions, width + 4)"""
    tokens: Floats
    """(words, width + 4)"""
    words: tuple[str, ...] = ()

    @property
    def width(self) -> int:
        return int(self.regions.shape[1]) - BOX

    def box(self, token: int) -> Box:
        """All 0 where the data set gives none."""
        left, top, right, bottom = (round(edge, 4) for edge in self.tokens[token, -BOX:].tolist())
        return left, top, right, bottom


def rows(vectors: Floats, boxes: object) -> Floats:
    """Each vector is scaled to a mean square of 1, so that one model suits the features of every extractor."""
    scale = np.sqrt(np.square(vectors, dtype=np.float64).sum(axis=1, keepdims=True) / max(vectors.shape[1], 1))
    corners = np.asarray(boxes, np.float32).reshape(len(vectors), BOX).clip(0, 1)
    return np.concatenate([vectors / np.maximum(scale, 1e-6), corners], axis=1, dtype=np.float32)
