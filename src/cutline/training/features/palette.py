"""The colours inside a box. SigLIP's last layer says what a patch shows, and has mostly lost what colour it is."""

import math
from collections.abc import Sequence

import numpy as np
from PIL.Image import Image, Resampling

from cutline.record import Box
from cutline.runtime.checkpoint import Floats

LEVELS = 4
"""Of each of red, green and blue."""
BINS = LEVELS**3
SIDE = 256


def binned(photo: Image) -> np.ndarray:
    """The colour bin of each pixel of a small copy: (SIDE, SIDE). Smoothing would mix letters with their ground."""
    levels = np.asarray(photo.convert("RGB").resize((SIDE, SIDE), Resampling.NEAREST)) // (256 // LEVELS)
    return np.asarray(np.ravel_multi_index(tuple(levels.transpose(2, 0, 1)), (LEVELS,) * 3))


def palettes(bins: np.ndarray, boxes: Sequence[Box]) -> Floats:
    """For each box, the square root of each bin's share of its pixels, which is a unit vector: (boxes, BINS)."""
    counts = np.zeros((len(boxes), BINS), np.float32)
    for row, (left, top, right, bottom) in zip(counts, np.clip(np.reshape(boxes, (-1, 4)), 0, 1) * SIDE, strict=True):
        inside = bins[int(top) : math.ceil(bottom), int(left) : math.ceil(right)]
        row[:] = np.bincount(inside.ravel(), minlength=BINS)
    return np.asarray(np.sqrt(counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)), np.float32)
