"""The parts of a drawn street: sky, walls, windows, awnings, trees and cars."""

from random import Random

import cv2
import numpy as np
from PIL import Image, ImageDraw

from recipes.writer.signs.lettering import Box

Color = tuple[int, ...]

SKIES = {
    "a blue sky": ((84, 140, 214), (196, 218, 238)),
    "a gray sky": ((166, 170, 178), (222, 224, 226)),
}
WALLS = {
    "red brick": (150, 72, 54),
    "brick": (128, 84, 64),
    "white": (228, 226, 218),
    "beige": (208, 190, 158),
    "gray": (146, 148, 150),
    "stone": (178, 168, 150),
    "yellow": (220, 192, 110),
    "glass": (84, 120, 146),
}


def shaded(color: Color, factor: float) -> Color:
    """A lighter or darker color."""
    return tuple(min(255, int(value * factor)) for value in color)


def gradient(picture: Image.Image, box: Box, upper: Color, lower: Color) -> None:
    """Fill a box, fading from one color at the top to another at the bottom."""
    left, top, right, bottom = map(round, box)
    column = np.linspace(upper, lower, bottom - top).astype(np.uint8)[:, None]
    picture.paste(Image.fromarray(column).resize((right - left, bottom - top), Image.Resampling.NEAREST), (left, top))


def wall(rng: Random, picture: Image.Image, box: Box, material: str) -> None:
    """A wall with a cornice, in courses if it is of brick, stone or glass."""
    left, top, right, bottom = map(round, box)
    color = shaded(WALLS[material], rng.uniform(0.92, 1.06))
    gradient(picture, box, color, shaded(color, 0.88))
    draw = ImageDraw.Draw(picture)
    if unit := {"brick": (20, 8), "stone": (56, 26), "glass": (48, 56)}.get(material.split()[-1]):
        for row, y in enumerate(range(top, bottom, unit[1])):
            for x in range(left - (row % 2 * unit[0] // 2 if material != "glass" else 0), right, unit[0]):
                block = (max(x, left), y, min(x + unit[0], right), min(y + unit[1], bottom))
                draw.rectangle(block, shaded(color, rng.uniform(0.84, 1.12)), (150, 140, 130))
    draw.rectangle((left - 5, top - 10, right + 5, top), shaded(color, rng.choice((0.55, 1.15))))
    draw.rectangle((left, top, right, top + 4), shaded(color, 0.5))


def window(rng: Random, picture: Image.Image, box: Box, frame: Color) -> None:
    """A framed window, dark but for its reflections."""
    left, top, right, bottom = map(round, box)
    patches = np.random.default_rng(rng.getrandbits(32)).uniform(0.3, 1.3, (5, 5, 1)) * (62, 74, 84)
    picture.paste(Image.fromarray(patches.astype(np.uint8)).resize((right - left, bottom - top)), (left, top))
    draw = ImageDraw.Draw(picture)
    draw.rectangle(box, outline=frame, width=3)
    draw.line(((left + right) / 2, top, (left + right) / 2, bottom), frame, 2)


def awning(picture: Image.Image, box: Box, color: Color) -> None:
    """A sloping awning with a valance and a shadow."""
    left, top, right, bottom = box
    draw = ImageDraw.Draw(picture, "RGBA")
    draw.rectangle((left, bottom, right, bottom + 26), (0, 0, 0, 90))
    draw.polygon(((left + 8, top), (right - 8, top), (right + 8, bottom), (left - 8, bottom)), color)
    draw.rectangle((left - 8, bottom, right + 8, bottom + 10), shaded(color, 0.7))


def tree(rng: Random, picture: Image.Image, x: float, ground: float, height: float) -> None:
    """A leafy tree."""
    draw = ImageDraw.Draw(picture)
    draw.rectangle((x - 6, ground - height * 0.6, x + 6, ground), (68, 54, 42))
    for _ in range(700):
        dx, dy, size = rng.triangular(-1, 1), rng.triangular(-1, 1), rng.uniform(3, 10)
        at = (x + dx * height * 0.33, ground - height * (0.66 - dy * 0.36))
        draw.ellipse((*at, at[0] + size * 1.4, at[1] + size), shaded((66, 102, 48), rng.uniform(0.5, 1.4) - dy * 0.3))


def car(rng: Random, picture: Image.Image, x: float, ground: float, color: Color) -> None:
    """A car seen from the side, 220 pixels long."""
    draw = ImageDraw.Draw(picture, "RGBA")
    flip = rng.random() < 0.5

    def points(*pairs: tuple[int, int]) -> list[tuple[float, float]]:
        return [(x + (220 - dx if flip else dx), ground - dy) for dx, dy in pairs]

    draw.ellipse((x - 8, ground - 14, x + 228, ground + 8), (0, 0, 0, 130))
    roof = ((52, 52), (82, 76), (110, 79), (156, 76), (186, 54))
    draw.polygon(points((2, 14), (0, 34), (10, 45), *roof, (216, 50), (220, 30), (216, 14)), color)
    draw.polygon(points((2, 14), (1, 28), (220, 28), (216, 14)), shaded(color, 0.7))
    draw.polygon(points((62, 52), (86, 72), (153, 72), (175, 53)), (40, 50, 58))
    draw.line(points((120, 74), (120, 20)), shaded(color, 0.6), 3)
    for wheel in (x + 44, x + 176):
        draw.ellipse((wheel - 19, ground - 36, wheel + 19, ground + 2), (150, 152, 156), (20, 20, 20), 9)


def weathered(rng: Random, picture: Image.Image) -> Image.Image:
    """The picture with uneven light and grain."""
    noise = np.random.default_rng(rng.getrandbits(32))
    light = sum(
        cv2.resize(noise.normal(0, spread, (cells, cells)).astype(np.float32), picture.size)
        for cells, spread in ((5, 0.06), (40, 0.02), (350, 0.035))
    )
    return Image.fromarray((np.asarray(picture) * (1 + light[..., None])).clip(0, 255).astype(np.uint8))
