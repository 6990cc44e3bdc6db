"""Packaged goods and book covers, on a shelf or against a blurred photo."""

from collections.abc import Sequence
from pathlib import Path
from random import Random

import numpy as np
from PIL import Image, ImageDraw

from ..drawn import Drawn
from ..fonts import face
from . import words
from .camera import askew, expose, photo
from .goods import GOODS, SIZES, SMALL_PRINT
from .sheet import CLEAR, COLORS, DARK, LIGHT, Sheet
from .words import a, capital, pick, some

# Width, height, and the height at which the label starts.
SHAPES = {
    "carton": (270, 560, 110),
    "bottle": (230, 640, 230),
    "can": (280, 430, 30),
    "jar": (320, 430, 85),
    "tub": (400, 350, 45),
    "box": (380, 500, 20),
    "bag": (370, 500, 40),
}


def packet(rng: Random, photos: Sequence[Path]) -> Drawn:
    row = pick(rng, GOODS, "\n")
    item, phrase = _packet(rng, row)
    shelved = rng.random() < 0.5
    scene = _scene(rng, photos)
    x, y = scene.width * rng.uniform(0.46, 0.54), scene.height * 0.47
    scale = min(scene.height * rng.uniform(0.72, 0.84) / item.height, scene.width * 0.7 / item.width)
    width, height = item.width * scale, item.height * scale
    if shelved:
        floor = y + height / 2
        scene.image.paste(Image.blend(scene.image, Image.new("RGBA", scene.image.size, "#333"), 0.6))
        scene.pen.rectangle((0, floor - 25, scene.width, floor + 12), "#aaa9a4")
        scene.pen.rectangle((0, floor + 12, scene.width, floor + 58), pick(rng, "#ddd|#eee|#b22|#444"))
        scene.pen.rectangle((x - 55, floor + 16, x + 55, floor + 54), pick(rng, "white|#fde43a"))
        scene.text(x, floor + 35, f"{rng.randint(1, 19)}.{pick(rng, '99|49|95|50')}", 26, bold=True)
        for side in (-1, 1):
            other = rng.choice((item, _packet(rng, row)[0]))
            wide, high = other.width * height * 0.9 / other.height, height * 0.9
            for place in range(2):
                center = x + side * (width / 2 + (wide + 14) * (place + 0.5) + 10)
                scene.place(other, askew(rng, center, floor - high / 2 - 8, wide, high, 0.01))
    scene.place(item, askew(rng, x, y, width, height, 0.025 if shelved else 0.13))
    caption = f"{phrase}, on a store shelf." if shelved else f"{phrase}."
    if shelved and "," not in phrase:
        caption = f"{phrase} on a store shelf."
    return expose(rng, scene).drawn("photo", words.fitting(caption, f"{phrase}."))


def book(rng: Random, photos: Sequence[Path]) -> Drawn:
    color, ink = _colors(rng)
    cover = Sheet(rng, 380, 560, COLORS[color], rng.choice(("serif", "display")))
    art, thing = pick(rng, "🦊 fox|⛵ sailboat|🌙 crescent moon|🌹 rose|🔑 key|🦉 owl|🌲 tree|🏰 castle").split(" ", 1)
    title = [
        pick(rng, "The Last|A Quiet|The Hidden|Beyond the|The Long|Another|The Little|Before the"),
        pick(rng, f"Winter|Garden|Voyage|Promise|Harvest|Island|Storm|Night|{words.coined(rng)}"),
    ]
    author, case = words.person(rng), rng.choice((str, str.upper))
    for index, line in enumerate(title):
        cover.text(190, 75 + 62 * index, case(line), 52, COLORS[ink], bold=True, fit=330)
    cover.emoji(190, 300, art, 200)
    cover.text(190, 460, case(author), 30, COLORS[ink])
    cover.text(190, 520, pick(rng, "A novel|The international bestseller|With a new introduction"), 15, COLORS[ink])
    scene = _scene(rng, photos)
    height = scene.height * 0.8
    scene.place(cover, askew(rng, scene.width / 2, scene.height / 2, height * 0.68, height, 0.1))
    caption = f'The book "{" ".join(title)}" by {author}, with {a(thing)} on its {color} cover.'
    return expose(rng, scene).drawn("photo", caption)


def _scene(rng: Random, photos: Sequence[Path]) -> Sheet:
    scene = Sheet(rng, *rng.choice(((540, 720), (640, 640), (560, 680), (700, 620))))
    scene.image.paste(photo(rng, photos, scene.image.size, rng.uniform(12, 20)))
    return scene


def _colors(rng: Random) -> list[str]:
    """A dark and a light color, in either order."""
    return rng.sample([rng.choice(list(DARK)), rng.choice([*LIGHT, "white", "white", "white"])], 2)


def _packet(rng: Random, row: str) -> tuple[Sheet, str]:
    """One container with its label, and the phrase that describes it."""
    shapes, goods, varieties, art, sizes = row.split(";")
    goods, _, foreign = goods.partition("=")
    shape, brand = pick(rng, shapes), words.name(rng)
    variety = pick(rng, varieties) if rng.random() < 0.8 else ""
    size = pick(rng, SIZES[sizes]) if rng.random() < 0.7 else ""
    printed = goods
    if foreign and rng.random() < 0.35:
        printed, variety = foreign, ""
    base, accent = _colors(rng)
    ground, ink = COLORS[base], COLORS[accent]
    width, height, top = SHAPES[shape]
    item = _container(rng, shape, ground, ink)
    middle, room, fit = width / 2, height - top - 25, width * 0.78
    band = (0, top + room * 0.03, width, top + room * 0.27)
    outline = item.image.getchannel("A")
    rng.choice((item.pen.rectangle, item.pen.rectangle, item.pen.ellipse))(band, ink)
    item.pen.rectangle((0, top + room * 0.88, width, top + room), ink)
    item.text(middle, top + room * 0.15, rng.choice((brand, brand.upper())), room * 0.14, ground, bold=True, fit=fit)
    item.face = face(rng)
    case = rng.choice((str.upper, capital, capital))
    goods_at, variety_at = rng.sample((0.35, 0.46), 2)
    item.text(middle, top + room * goods_at, case(printed), room * 0.115, ink, bold=True, fit=fit)
    if variety:
        item.text(middle, top + room * variety_at, case(variety), room * 0.07, ink, fit=fit)
    if art:
        item.emoji(middle + rng.uniform(-25, 25), top + room * 0.665, art, int(room * 0.28))
    item.face = face(rng, "sans")
    notes = some(rng, SMALL_PRINT, 2)
    item.text(middle, top + room * 0.84, notes[0], 13, ink, fit=fit)
    item.text(middle, top + room * 0.94, size or notes[1], 22 if size else 13, ground, fit=fit)
    _shade(rng, item, outline, rounded=shape not in ("box", "carton"))
    contents = f"{goods} {variety}" if variety.endswith("mg") else f"{variety} {goods}".strip()
    colors = f"{base} and {accent}"
    holder = f"{shape} of {brand} {contents}"
    amount = f", {size}" if size else ""
    if shape in ("bottle", "jar"):
        return item, f"A {holder}{amount}{',' * bool(size)} with {a(colors)} label"
    return item, f"{capital(a(colors))} {holder}{amount}"


def _container(rng: Random, shape: str, ground: str, ink: str) -> Sheet:
    """The blank container, on a clear ground."""
    w, h, top = SHAPES[shape]
    item = Sheet(rng, w, h, CLEAR, None)
    pen, glass = item.pen, pick(rng, "#5b3a1a|#c9d3d6|#d8c9a0|#e8e8e4")
    if shape == "carton":
        pen.polygon([(14, 0), (w - 14, 0), (w - 14, 24), (w, top), (w, h), (0, h), (0, top), (14, 24)], ground)
        pen.line([(14, 24), (w - 14, 24), (w, top), (0, top), (14, 24)], "#888", 2)
        pen.ellipse((w / 2 - 32, 42, w / 2 + 32, 92), "#eee", "#999", 3)
    elif shape in ("bottle", "jar"):
        neck, shoulder = (w * 0.33, 135) if shape == "bottle" else (w * 0.08, 48)
        pen.rectangle((neck + 4, 30, w - neck - 4, shoulder + 40), glass)
        pen.rounded_rectangle((0, shoulder, w, h), 100 if shape == "bottle" else 40, glass, corners=(1, 1, 0, 0))
        pen.rounded_rectangle((neck, 0, w - neck, 46), 8, ink)
        pen.rectangle((0, top, w, h - 25), ground)
    elif shape == "can":
        pen.rounded_rectangle((0, h - 50, w, h), 24, "#aeb1b5")
        pen.rectangle((0, 18, w, h - 20), ground)
        pen.ellipse((0, 0, w, 36), "#c9ccd0", "#85888c", 4)
    elif shape == "tub":
        pen.polygon([(8, 30), (w - 8, 30), (w - 40, h), (40, h)], ground)
        pen.rounded_rectangle((0, 0, w, 38), 10, ink)
    elif shape == "bag":
        pen.polygon([(0, 0), (w, 0), (w - 18, 50), (w - 4, h / 2), (w - 18, h - 40), (w, h), (0, h)], ground)
        pen.polygon([(0, 0), (18, 50), (4, h / 2), (18, h - 40), (0, h)], CLEAR)
        for x in range(10, w - 8, 7):
            pen.line((x, 2, x, 22), "#888")
    else:
        pen.polygon([(22, 0), (w - 22, 0), (w, top), (w, h), (0, h), (0, top)], ground)
        pen.line((0, top, w, top), "#777", 2)
    return item


def _shade(rng: Random, item: Sheet, outline: Image.Image, rounded: bool) -> None:
    """Darken the sides, add a glint, and trim the label to the container's outline."""
    across = np.linspace(-1, 1, item.width, dtype="float32")[None, :, None]
    glint = np.exp(-(((across - rng.uniform(-0.6, 0.6)) / 0.09) ** 2)) * 38 * rounded
    pixels = np.asarray(item.image.convert("RGB")) * (1 - (0.42 if rounded else 0.08) * across**4) + glint
    item.image = Image.fromarray(pixels.clip(0, 255).astype("uint8"))
    item.image.putalpha(outline)
    item.pen = ImageDraw.Draw(item.image)
