"""What a camera or a scanner does to a flat drawing: backgrounds, perspective, uneven light, blur and grain."""

import math
from collections.abc import Sequence
from pathlib import Path
from random import Random

import cv2
import numpy as np
from PIL import Image, ImageOps

from .sheet import Sheet


def photo(rng: Random, photos: Sequence[Path], size: tuple[int, int], blur: float) -> Image.Image:
    """A random photo, cropped to a size and blurred by a radius in pixels."""
    with Image.open(rng.choice(photos)) as opened:
        small = ImageOps.fit(opened.convert("RGB"), (size[0] // 4, size[1] // 4), Image.Resampling.BILINEAR)
    blurred = cv2.GaussianBlur(np.asarray(small), (0, 0), blur / 4)
    return Image.fromarray(cv2.resize(blurred, size))


def askew(rng: Random, x: float, y: float, width: float, height: float, amount: float) -> list[tuple[float, float]]:
    """The corners of a rectangle about a center, turned and tapered by up to about `amount` radians."""
    turn, lean, swing = (rng.uniform(-amount, amount) for _ in range(3))
    corners = []
    for across, down in ((-1, -1), (1, -1), (1, 1), (-1, 1)):
        dx, dy = across * width / 2 * (1 + lean * down), down * height / 2 * (1 + swing * across / 2)
        corners.append((x + dx * math.cos(turn) - dy * math.sin(turn), y + dx * math.sin(turn) + dy * math.cos(turn)))
    return corners


def expose(rng: Random, sheet: Sheet, shade: float = 0.25) -> Sheet:
    """Add uneven light, slight blur and grain."""
    noise = np.random.default_rng(rng.getrandbits(32))
    light = noise.uniform(1 - shade, 1.03, (3, 3, 1)) * noise.uniform(1 - shade / 4, 1, 3)
    pixels = cv2.GaussianBlur(np.asarray(sheet.image.convert("RGB")), (0, 0), rng.uniform(0.3, 0.9))
    lit = pixels * cv2.resize(light.astype("float32"), sheet.image.size, interpolation=cv2.INTER_CUBIC)
    lit += noise.standard_normal((sheet.height, sheet.width, 1), dtype="float32") * rng.uniform(1, 5)
    sheet.image.paste(Image.fromarray(lit.clip(0, 255).astype("uint8")))
    return sheet


def captured(rng: Random, paper: Sheet, photos: Sequence[Path]) -> Sheet:
    """The paper as scanned, or as photographed against a background."""
    scanned = rng.random() < 0.55
    wider, taller = (1.04, 1.03) if scanned else (rng.uniform(1.25, 1.6), 1.2)
    scene = Sheet(rng, int(paper.width * wider), int(paper.height * taller))
    if not scanned:
        scene.image.paste(photo(rng, photos, scene.image.size, 22))
    amount = 0.012 if scanned else 0.06
    scene.place(paper, askew(rng, scene.width / 2, scene.height / 2, paper.width, paper.height, amount))
    return expose(rng, scene, 0.04 if scanned else 0.28)
