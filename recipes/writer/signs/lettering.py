"""Lay out one sign and set it into a picture."""

from dataclasses import dataclass
from itertools import combinations, pairwise
from random import Random

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageStat

from recipes.writer.drawn import Printed
from recipes.writer.fonts import font
from recipes.writer.signs.names import small_print

Box = tuple[float, float, float, float]

COLORS = {
    "red": (178, 30, 34),
    "blue": (28, 66, 150),
    "green": (22, 100, 58),
    "black": (24, 24, 26),
    "white": (240, 239, 234),
    "yellow": (240, 202, 52),
    "brown": (92, 56, 34),
}
INKS = {"white": ("red", "blue", "green", "black"), "yellow": ("black", "red", "blue")}
SPLIT = 0.45
"""How often a name's last word, such as "Hotel", is the small print."""


@dataclass(frozen=True)
class Spot:
    """Where a sign goes, in pixels. Its right end is `drop` lower than its left; a pole reaches down to `ground`."""

    sort: str  # board, letters, banner or pole
    box: Box
    where: str
    drop: float = 0
    ground: float = 0


@dataclass(frozen=True)
class Sign:
    """A sign as it was drawn. Bare letters have no color of board."""

    spot: Spot
    name: str
    printed: str
    small: str
    color: str
    ink: str
    lines: tuple[Printed, ...]


def put_sign(rng: Random, picture: Image.Image, spot: Spot, name: str, plain: bool = False) -> Sign:
    """Draw a sign on the picture. A `plain` one, such as a notice, has a sans-serif face and no small print."""
    left, top, right, bottom = spot.box
    width, height = round(right - left), round(bottom - top)
    light = ImageStat.Stat(picture.crop(spot.box).convert("L")).mean[0]
    if spot.sort == "letters":
        color, inks = "", INKS["white"] if light > 175 else ("black",) if light > 130 else ("white",)
    else:
        color = rng.choice((*COLORS, "white"))
        inks = INKS.get(color, ("white", "white", "white", "yellow"))
    ink = rng.choice(inks)
    tile = Image.new("RGBA", (width, height), (*COLORS[color], 255) if color else (*COLORS[ink], 0))
    draw = ImageDraw.Draw(tile)
    if color and spot.sort != "banner":
        edge = rng.choice((COLORS[ink], (60, 60, 60), (170, 170, 165)))
        draw.rectangle((0, 0, width - 1, height - 1), outline=edge, width=rng.randint(1, 4))

    printed = name.upper() if rng.random() < 0.5 else name
    small = small_print(rng) if not plain and height > 55 and rng.random() < 0.5 else ""
    large = printed
    if is_split := not plain and height > 55 and len(printed.split()) > 1 and rng.random() < SPLIT:
        large, small = printed.rsplit(maxsplit=1)
    face = font(rng, 40, "sans" if plain else None, bold=not color or rng.random() < 0.75)
    room = height * (0.7 if small else 0.92)
    rows, size = _wrap(rng, large, face, width * rng.uniform(0.8, 0.92), room)
    texts = [(row, face.font_variant(size=size)) for row in rows]
    if small:
        little = font(rng, 40, "sans")
        fitted = min(height * 0.18, size * 0.6, 40 * width * 0.85 / little.getlength(small))
        texts.append((small, little.font_variant(size=max(6, int(fitted)))))
    y = (height - sum(each.size * 1.15 for _, each in texts)) / 2
    boxes = []
    for text, each in texts:
        at = (width / 2, y + each.size * 0.58)
        if not color and light <= 130:
            draw.text((at[0] + 2, at[1] + 2), text, (15, 15, 15, 200), each, "mm")
        draw.text(at, text, COLORS[ink], each, "mm")
        boxes.append(draw.textbbox(at, text, each, "mm"))
        y += each.size * 1.15

    if spot.sort == "pole":
        for share in rng.choice(((0.5,), (0.15, 0.85))):
            x = left + width * share
            ImageDraw.Draw(picture).rectangle((x - 4, top + height / 2, x + 4, spot.ground), (70, 70, 72))
    matrix = _set_in(rng, picture, tile, spot, light)
    lines = tuple(Printed(text, _moved(box, matrix, picture.size)) for (text, _), box in zip(texts, boxes, strict=True))
    return Sign(spot, name, printed, small * (not is_split), color, ink, lines)


def _wrap(rng: Random, text: str, face: ImageFont.FreeTypeFont, width: float, height: float) -> tuple[list[str], int]:
    """The break into at most three lines that gives about the largest letters, and their size."""
    words = text.split()
    options = []
    for count in range(min(3, len(words))):
        for cuts in combinations(range(1, len(words)), count):
            rows = [" ".join(words[start:end]) for start, end in pairwise((0, *cuts, len(words)))]
            size = min(face.size * width / max(map(face.getlength, rows)), height / (1.15 * len(rows)))
            options.append((rows, max(6, int(size))))
    return max(options, key=lambda option: option[1] * rng.uniform(1, 1.2))


def _corners(box: Box) -> np.ndarray:
    left, top, right, bottom = box
    return np.array([(left, top), (right, top), (right, bottom), (left, bottom)], np.float32)


def _set_in(rng: Random, picture: Image.Image, tile: Image.Image, spot: Spot, light: float) -> np.ndarray:
    """Paste the tile in perspective, lit like its surroundings and with a shadow. Returns the transform."""
    quad = _corners(spot.box)
    taper = rng.uniform(-0.05, 0.05) * tile.height
    quad[1:3, 1] += (spot.drop + taper, spot.drop - taper)
    matrix = cv2.getPerspectiveTransform(_corners((0, 0, *tile.size)), quad)
    pixels = np.array(tile)
    shade = np.linspace(rng.uniform(0.85, 1), rng.uniform(0.85, 1), tile.width) * min(1, 0.8 + light / 600)
    pixels[..., :3] = pixels[..., :3] * shade[None, :, None] * 0.93 + light * 0.07
    layer = Image.fromarray(cv2.warpPerspective(pixels, matrix, picture.size))
    if spot.sort in ("board", "banner"):
        picture.paste((20, 20, 20), (2, 4), layer.getchannel("A").point(lambda alpha: alpha // 3))
    picture.paste(layer, (0, 0), layer)
    return matrix


def _moved(box: Box, matrix: np.ndarray, size: tuple[int, int]) -> Box:
    points = (cv2.perspectiveTransform(_corners(box)[None], matrix)[0] / size).clip(0, 1)
    (left, top), (right, bottom) = points.min(0).tolist(), points.max(0).tolist()
    return left, top, right, bottom
