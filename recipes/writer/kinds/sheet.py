"""A drawing surface that remembers each line printed on it, and where."""

import textwrap
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from random import Random

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ..drawn import Drawn, Printed
from ..fonts import Family, face, sized

Color = str | tuple[int, ...]
Box = tuple[float, float, float, float]
CLEAR = (255, 255, 255, 0)
DARK = {
    "red": "#cf2027",
    "blue": "#1c5fc4",
    "green": "#23883b",
    "orange": "#ef7612",
    "purple": "#6c2f9e",
    "black": "#17171a",
    "brown": "#69401f",
    "dark blue": "#14275e",
    "teal": "#0d8585",
}
LIGHT = {"white": "#fbfbf8", "yellow": "#fbd92e", "cream": "#f5e9c6", "pink": "#f8b3cd", "light blue": "#b0dcf7"}
COLORS = DARK | LIGHT


class Sheet:
    """A picture being drawn in one typeface. Boxes are in pixels until `drawn` is called."""

    def __init__(self, rng: Random, width: int, height: int, color: Color = "white", family: Family | None = "sans"):
        self.width, self.height = width, height
        self.image = Image.new("RGBA", (width, height), color)
        self.pen = ImageDraw.Draw(self.image)
        self.face = face(rng, family)
        self.lines: list[tuple[str, Box]] = []

    def text(
        self,
        x: float,
        y: float,
        text: str,
        size: float,
        fill: Color = "#222",
        anchor: str = "mm",
        bold: bool = False,
        fit: float | None = None,
    ) -> Box:
        """Print a line, shrunk to be no wider than `fit`, or than the room that the sheet leaves."""
        fit = fit or {"l": self.width - x, "r": x, "m": 2 * min(x, self.width - x)}[anchor[0]] - 16
        length = sized(self.face[bold], round(size)).getlength(text)
        font = sized(self.face[bold], int(round(size) * min(1, fit / length)))
        self.pen.text((x, y), text, fill, font, anchor)
        box = self.pen.textbbox((x, y), text, font, anchor)
        self.lines.append((text, box))
        return box

    def paragraph(self, x: float, y: float, text: str, size: int, width: float, fill: Color = "#222") -> float:
        """Print wrapped text, and return the height at which the next line would go."""
        letter = sized(self.face[0], size).getlength(text) / len(text)
        for line in textwrap.wrap(text, int(width / letter * 0.95)):
            self.text(x, y, line, size, fill, "lm", fit=width)
            y += size * 1.45
        return y

    def emoji(self, x: float, y: float, character: str, size: int) -> None:
        """Set a small color picture about a center."""
        art = _emoji(character).resize((size, size), Image.Resampling.BICUBIC)
        self.image.alpha_composite(art, (int(x - size / 2), int(y - size / 2)))

    def barcode(self, rng: Random, x: int, y: int, width: int, height: int) -> None:
        self.pen.rectangle((x - 4, y - 3, x + width + 4, y + height + 3), "white")
        for left in range(x, x + width, 4):
            self.pen.rectangle((left, y, left + rng.randrange(3), y + height), "#111")

    def cut(self, height: float) -> None:
        """Drop the blank part below a height."""
        self.height = int(height)
        self.image = self.image.crop((0, 0, self.width, self.height))
        self.pen = ImageDraw.Draw(self.image)

    def place(self, other: "Sheet", corners: Sequence[tuple[float, float]]) -> None:
        """Lay another sheet on this one in perspective. The corners run clockwise from the top left."""
        matrix = cv2.getPerspectiveTransform(_corners((0, 0, other.width, other.height)), np.array(corners, "float32"))
        warped = cv2.warpPerspective(np.asarray(other.image), matrix, self.image.size)
        self.image.alpha_composite(Image.fromarray(warped))
        for text, box in other.lines:
            points = cv2.perspectiveTransform(_corners(box)[None], matrix)[0]
            (left, top), (right, bottom) = points.min(0).tolist(), points.max(0).tolist()
            self.lines.append((text, (left, top, right, bottom)))

    def drawn(
        self, kind: str, caption: str, long: str = "", fields: tuple[tuple[str, str], ...] = (), form: str = ""
    ) -> Drawn:
        """The finished picture. A line that runs off the side keeps about the letters that show."""
        lines = []
        for text, (left, top, right, bottom) in self.lines:
            density = len(text) / max(right - left, 1)
            shown = text[round(max(-left, 0) * density) : max(round((self.width - left) * density), 0)].strip()
            if shown.strip("-") and 0 < (top + bottom) / 2 < self.height:
                x0, y0, x1, y1 = np.clip(np.divide((left, top, right, bottom), self.image.size * 2), 0, 1).tolist()
                lines.append(Printed(shown, (x0, y0, x1, y1)))
        return Drawn(
            self.image.convert("RGB"), kind, tuple(lines), caption, fields, long=long, form=(form,) * bool(form)
        )


def _corners(box: Box) -> np.ndarray:
    left, top, right, bottom = box
    return np.array([(left, top), (right, top), (right, bottom), (left, bottom)], "float32")


@cache
def _emoji(character: str) -> Image.Image:
    path = next(Path("/usr/share/fonts").rglob("NotoColorEmoji.ttf"), None)
    if path is None:
        raise FileNotFoundError("The Debian package fonts-noto-color-emoji is not installed.")
    art = Image.new("RGBA", (136, 136), CLEAR)
    font = ImageFont.truetype(path, 109)  # the one size that this bitmap font holds
    ImageDraw.Draw(art).text((0, 4), character, font=font, embedded_color=True)
    return art
