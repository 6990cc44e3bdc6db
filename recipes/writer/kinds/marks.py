"""Logos and icons."""

from random import Random

from ..drawn import Drawn
from ..fonts import font
from . import words
from .sheet import DARK, Sheet
from .words import a, capital, pick

# Code points in Font Awesome 4.
SHAPES = """f111 circle|f0c8 square|f005 star|f004 heart|f06c leaf|f0e7 lightning bolt|f0c2 cloud|f043 drop|f06d flame
f13d anchor|f1b0 paw print|f135 rocket|f1b2 cube|f0ac globe|f132 shield|f186 crescent moon|f1bb tree|f10c ring"""
SYMBOLS = """f002 magnifying glass|f015 house|f013 gear|f0e0 envelope|f07a shopping cart|f023 padlock|f0f3 bell
f030 camera|f1f8 trash can|f040 pencil|f00c check mark|f061 right arrow|f060 left arrow|f073 calendar|f017 clock
f02f printer|f07b folder|f095 phone|f007 person|f075 speech bubble|f041 map pin|f019 download|f072 airplane|f084 key
f130 microphone|f0c6 paper clip|f06e eye|f024 flag|f071 warning triangle|f067 plus sign|f164 thumbs-up
f001 music note"""


def logo(rng: Random) -> Drawn:
    brand, layout = words.name(rng), pick(rng, "beside|beside|beside|under|under|plain|badge|wordless")
    code, shape = pick(rng, SHAPES).split(" ", 1)
    letters, color = rng.choice(list(DARK)), rng.choice(list(DARK))
    ground, ink, paint, setting = "white", DARK[letters], DARK[color], ""
    if rng.random() < 0.25 and layout != "badge":
        ground, ink, paint, setting = DARK[color], "white", "white", f" on {a(color)} background"
        letters = color = "white"
    width, height = (420, 400) if layout in ("under", "wordless") else (600, rng.randint(190, 280))
    sheet = Sheet(rng, width, height, ground, None)
    printed, bold, middle = rng.choice((brand, brand, brand.upper())), rng.random() < 0.75, height / 2
    if layout == "wordless":
        _glyph(rng, sheet, 210, 200, code, 250, paint)
        return sheet.drawn("logo", f"A logo in the shape of {a(color)} {shape}{setting}.")
    if layout == "beside":
        _glyph(rng, sheet, 95, middle, code, 110, paint)
        box = sheet.text(175, middle, printed, 76, ink, "lm", bold)
    elif layout == "under":
        _glyph(rng, sheet, 210, 135, code, 160, paint)
        box = sheet.text(210, 280, printed, 62, ink, bold=bold, fit=370)
    elif layout == "badge":
        shape = pick(rng, "oval|rectangle")
        (sheet.pen.ellipse if shape == "oval" else sheet.pen.rectangle)((20, 15, 580, height - 15), paint)
        sheet.text(300, middle, printed, 78, "white", bold=bold, fit=430)
        return sheet.drawn("logo", f"{brand} logo, with white letters on {a(color)} {shape}.")
    else:
        box = sheet.text(300, middle, printed, 96, ink, bold=bold, fit=530)
    look = f"in {letters} letters" if layout == "plain" else f"with {letters} letters {layout} {a(color)} {shape}"
    caption = f"{brand} logo, {look}{setting}"
    if rng.random() < 0.25:
        motto = pick(rng, f"Since {rng.randint(1890, 2020)}|Made to last|Think ahead|Always fresh|Go further|Live well")
        sheet.text((box[0] + box[2]) / 2, box[3] + 22, motto, 20, ink)
        caption = words.fitting(f'{caption}, and the words "{motto}"', caption)
    return sheet.drawn("logo", f"{caption}.")


def icon(rng: Random) -> Drawn:
    code, thing = pick(rng, rng.choice((SYMBOLS, SYMBOLS, SYMBOLS, SHAPES))).split(" ", 1)
    color, side = rng.choice([*DARK, "black", "black", "black"]), rng.choice((48, 64, 128, 256))
    sheet, plate = Sheet(rng, side, side), pick(rng, "|||circle|rounded square")
    if not plate:
        _glyph(rng, sheet, side / 2, side / 2, code, side * 0.75, DARK[color])
        return sheet.drawn("icon", f"{capital(a(color))} {thing} icon.")
    sheet.pen.rounded_rectangle((1, 1, side - 2, side - 2), side // (2 if plate == "circle" else 5), DARK[color])
    _glyph(rng, sheet, side / 2, side / 2, code, side * 0.54, "white")
    return sheet.drawn("icon", f"A white {thing} icon on {a(color)} {plate}.")


def _glyph(rng: Random, sheet: Sheet, x: float, y: float, code: str, size: float, color: str) -> None:
    sheet.pen.text((x, y), chr(int(code, 16)), color, font(rng, size, "symbol"), "mm")
