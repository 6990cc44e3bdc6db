"""Wholly drawn street fronts, captioned from what was drawn."""

from dataclasses import dataclass
from random import Random

from PIL import Image, ImageDraw

from recipes.writer.drawn import Drawn
from recipes.writer.signs import scenery
from recipes.writer.signs.finish import finish
from recipes.writer.signs.lettering import COLORS, Spot, put_sign
from recipes.writer.signs.wording import names_for

WIDTH, HEIGHT = 896, 672
STORY = 105


@dataclass(frozen=True)
class Front:
    """What a drawn street holds."""

    layout: str  # front, awning, pole, pair (two shops) or both (a shop and a pole sign)
    material: str
    stories: int
    awning: str
    cars: tuple[str, ...]
    tree: bool
    lot: bool
    sky: str


def draw_front(rng: Random) -> Drawn:
    """A building with one or two signs, seen from the street."""
    layout = rng.choice(("front", "front", "front", "awning", "pole", "pole", "pair", "pair", "both", "both"))
    front = Front(
        layout=layout,
        material=rng.choice(list(scenery.WALLS)),
        stories=rng.choice((1, 1, 2, 2, 3)),
        awning=rng.choice(("red", "green", "blue", "black")) if layout == "awning" or rng.random() < 0.15 else "",
        cars=tuple(rng.sample(("red", "blue", "white", "black"), rng.choice((0, 1, 1, 2, 3)))),
        tree=rng.random() < 0.55,
        lot=rng.random() < 0.4,
        sky=rng.choice(list(scenery.SKIES)),
    )
    picture = Image.new("RGB", (WIDTH, HEIGHT))
    ground = rng.randint(490, 530)
    _street(rng, picture, front, ground)
    spots = _building(rng, picture, front, ground)
    for color, x in zip(front.cars, rng.sample((30, 330, 630), 3), strict=False):
        scenery.car(rng, picture, x + rng.randint(-25, 25), ground + rng.randint(105, 125), COLORS[color])
    picture = scenery.weathered(rng, picture)
    template = rng.choice(_templates(rng, front))
    names = names_for(rng, template, [""] * len(spots))
    signs = [put_sign(rng, picture, spot, name) for spot, name in zip(spots, names, strict=True)]
    more = f"The building has large dark windows on the ground floor and stands under {front.sky}."
    return finish(rng, picture, signs, template, more if rng.random() < 0.1 else "")


def _street(rng: Random, picture: Image.Image, front: Front, ground: int) -> None:
    scenery.gradient(picture, (0, 0, WIDTH, ground), *scenery.SKIES[front.sky])
    draw = ImageDraw.Draw(picture)
    for x in range(0, WIDTH, 112):
        skyline = (x, ground - rng.randint(30, 130), x + 112, ground)
        draw.rectangle(skyline, scenery.shaded((150, 152, 156), rng.uniform(0.8, 1.15)))
    scenery.gradient(picture, (0, ground, WIDTH, ground + 40), (160, 157, 150), (188, 184, 176))
    scenery.gradient(picture, (0, ground + 40, WIDTH, HEIGHT), (84, 84, 88), (116, 115, 114))
    for x in range(rng.randint(-80, 0), WIDTH, 140):
        bay = (x, ground + 48, x + (x - WIDTH / 2) * 0.3, HEIGHT - 10)
        draw.line(bay if front.lot else (x, HEIGHT - 24, x + 70, HEIGHT - 24), (215, 213, 200), 4)


def _building(rng: Random, picture: Image.Image, front: Front, ground: int) -> list[Spot]:
    """Draw the building and its tree, and give the places for signs."""
    pole = front.layout in ("pole", "both")
    pole_left = rng.random() < 0.5
    left, right = rng.randint(20, 130), WIDTH - rng.randint(20, 130)
    if pole:
        left, right = (300, right) if pole_left else (left, WIDTH - 300)
    fascia = ground - 255
    scenery.wall(rng, picture, (left, fascia - 12 - (front.stories - 1) * STORY, right, ground), front.material)
    frame = rng.choice(((225, 225, 220), (40, 40, 42), (150, 152, 155)))
    bays = rng.randint(4, 6)
    step = (right - left) / bays
    for bay in range(bays):
        x = left + bay * step
        for story in range(1, front.stories):
            y = fascia - story * STORY + 10
            scenery.window(rng, picture, (x + step * 0.25, y, x + step * 0.75, y + 72), frame)
        scenery.window(rng, picture, (x + 10, ground - 135, x + step - 10, ground - (bay != bays // 2) * 28), frame)
    if front.awning:
        top = ground - (215 if front.layout == "awning" else 150)
        scenery.awning(picture, (left + 10, top, right - 10, ground - 118), COLORS[front.awning])
    if front.tree:
        on_left = not pole_left if pole else pole_left
        scenery.tree(rng, picture, left - 25 if on_left else right + 15, ground + 22, rng.randint(220, 300))

    def fascia_spot(start: float, end: float, where: str) -> Spot:
        inset = (end - start) * rng.uniform(0.07, 0.24)
        box = (start + inset, fascia + rng.randint(0, 22), end - inset, fascia + 98)
        return Spot(rng.choice(("board", "board", "letters")), box, where)

    middle = (left + right) / 2
    if front.layout == "awning":
        return [Spot("letters", (left + 80, ground - 208, right - 80, ground - 122), f"on the {front.awning} awning")]
    if front.layout == "pair":
        return [fascia_spot(left, middle, "above the left shop"), fascia_spot(middle, right, "above the right shop")]
    spots = [] if front.layout == "pole" else [fascia_spot(left, right, "above the entrance")]
    if pole:
        x, y = 30 if pole_left else WIDTH - 280, rng.choice((rng.randint(70, 230), ground - 170))
        box = (x, y, x + rng.randint(200, 250), y + rng.randint(110, 165))
        spots.append(Spot("pole", box, "beside the building", ground=ground + 25))
    return spots


def _templates(rng: Random, front: Front) -> list[str]:
    """Captions that are true of the front."""
    height = rng.choice(("", ("low ", "two-story ", "three-story ")[front.stories - 1]))
    building = f"{height}{front.material} building"
    place = "behind a parking lot" if front.lot else rng.choice(("beside a road", "along a street"))
    cars = "cars" if len(front.cars) > 1 else f"a {front.cars[0]} car" if front.cars else ""
    features = [f"a {front.awning} awning"] if front.awning else ["large front windows"]
    if cars or front.tree:
        features.append(f"{cars} parked outside" if cars else "a tree beside it")
    detail = " and ".join(features) if len(features) > 1 else f"{features[0]} {place}"
    if front.layout == "pair":
        return [
            f"{{A}} and {{B}} share a {building} with {features[-1]}.",
            f"Signs for {{A}} and {{B}} hang on a {building} {place}.",
            f"{{A}} stands next door to {{B}} in a {building}.",
        ]
    if front.layout == "both":
        return [
            f"{{A}}, a {building} {place}, next to a sign for {{B}}.",
            f"A sign for {{B}} stands beside {{A}}, a {building}.",
        ]
    if front.layout == "pole":
        return [
            f"A {{c}} sign for {{A}} stands beside a {building} with {features[-1]}.",
            f"The {{A}} sign stands by a {'parking lot' if front.lot else 'road'} next to a {building}.",
        ]
    named = f"{{A}}, a {building} with {detail}."
    if front.layout == "awning":
        return [named, f"The {front.awning} awning of {{A}} shades the windows of a {building} {place}."]
    return [
        named,
        named,
        f"The {{A}} sign hangs above the entrance of a {building} {place}.",
        f'A {building} with a "{{A}}" sign stands {place} under {front.sky}.',
        f"The front of {{A}}, a {building} with {features[-1]}.",
    ]
