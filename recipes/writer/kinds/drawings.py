"""Clip-art scenes."""

from random import Random

from ..drawn import Drawn
from .sheet import Sheet
from .words import a, pick, some

# The color of the ground, its name, and what may stand on it.
PLACES = (
    (
        "#7cc653",
        "on green grass",
        "🐄 cow|🐑 sheep|🐎 horse|🐓 rooster|🐕 dog|🐇 rabbit|🚜 tractor|🌳 tree|🏠 house|⛺ tent",
    ),
    ("#ecd292", "on sand", "🐪 camel|🌵 cactus|🌴 palm tree|🐢 turtle|🦀 crab|🐍 snake"),
    ("#2f8fd8", "on blue water", "⛵ sailboat|🐳 whale|🦆 duck|🚢 ship|🦢 swan|🐬 dolphin"),
    ("#fafcff", "in the snow", "⛄ snowman|🐧 penguin|🌲 pine tree|🦌 deer|🛷 sled"),
)


def drawing(rng: Random) -> Drawn:
    ground, place, things = rng.choice(PLACES)
    (art, thing), (other_art, other) = (choice.split(" ", 1) for choice in some(rng, things, 2))
    start = pick(rng, "Cartoon|Illustration|Cartoon drawing")
    if rng.random() < 0.2:
        sheet = Sheet(rng, 360, 360)
        sheet.emoji(180, 180, art, 290)
        return sheet.drawn("drawing", f"{start} of {a(thing)} on a white background.")
    skies = "#aee0fa;☀;under a yellow sun|#8fcdf5;☁;under a white cloud|#1b2552;🌙;under a crescent moon"
    sky, above, weather = pick(rng, skies).split(";")
    sheet = Sheet(rng, 600, 440, sky)
    sheet.pen.rectangle((0, rng.randint(240, 290), 600, 440), ground)
    sheet.emoji(rng.randint(70, 530), 75, above, 105)
    for x, character, size in zip(rng.sample((165, 430), 2), (art, other_art), (210, 170), strict=True):
        sheet.emoji(x, rng.randint(275, 310), character, size)
    return sheet.drawn("drawing", f"{start} of {a(thing)} and {a(other)} {place}, {weather}.")
