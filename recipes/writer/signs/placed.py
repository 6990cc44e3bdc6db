"""Signs set into real photos, as placements.tsv says. That file is model-labelled.

Its columns, with every number a percentage of the whole photo:

- crop: left, top, right and bottom.
- signs: one or two, parted by ";", each as `sort[/trade] left top right bottom N where`. N is how much lower the
  right end is than the left, or for a pole, where it meets the ground.
- captions: templates parted by "|", each making one picture. The second sign is drawn only for one with {B}.
- more: a further sentence for a long description of the first picture, or "-".
"""

import csv
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from random import Random

from PIL import Image

from recipes.writer.drawn import Drawn
from recipes.writer.signs.finish import finish
from recipes.writer.signs.lettering import Spot, put_sign
from recipes.writer.signs.wording import names_for

SIDE = 896


@dataclass(frozen=True)
class Placement:
    """One picture to make from a photo."""

    photo: str
    crop: tuple[int, ...]
    signs: tuple[str, ...]
    caption: str
    more: str


def placements() -> Iterator[Placement]:
    """One placement for each caption in the table."""
    with Path(__file__).with_name("placements.tsv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            crop = tuple(map(int, row["crop"].split()))
            for index, caption in enumerate(row["captions"].split(" | ")):
                signs = tuple(row["signs"].split(";"))[: 2 if "{B}" in caption else 1]
                yield Placement(row["photo"], crop, signs, caption, "" if index else row["more"].strip("-"))


def set_into_photo(rng: Random, folder: Path, placement: Placement) -> Drawn:
    """Crop the photo, invent the names and draw their signs."""
    with Image.open(folder / placement.photo) as photo:
        box = tuple(share * side / 100 for share, side in zip(placement.crop, photo.size * 2, strict=True))
        width, height = box[2] - box[0], box[3] - box[1]
        scale = SIDE / max(width, height)
        picture = photo.convert("RGB").resize((round(width * scale), round(height * scale)), box=box)
    spots, trades = zip(*(_spot(sign, placement.crop, picture.size) for sign in placement.signs), strict=True)
    names = names_for(rng, placement.caption, trades)
    signs = [
        put_sign(rng, picture, spot, name, plain=trade in ("notice", "street", "station"))
        for spot, name, trade in zip(spots, names, trades, strict=True)
    ]
    return finish(rng, picture, signs, placement.caption, placement.more)


def _spot(sign: str, crop: tuple[int, ...], size: tuple[int, int]) -> tuple[Spot, str]:
    """A sign of the table in the cropped picture's pixels, and its trade."""
    head, *numbers, where = sign.split(maxsplit=6)
    sort, _, trade = head.partition("/")
    left, top, right, bottom, last = map(int, numbers)
    across, down = size[0] / (crop[2] - crop[0]), size[1] / (crop[3] - crop[1])
    box = ((left - crop[0]) * across, (top - crop[1]) * down, (right - crop[0]) * across, (bottom - crop[1]) * down)
    if sort == "pole":
        return Spot(sort, box, where, ground=(last - crop[1]) * down), trade
    return Spot(sort, box, where, drop=last * down), trade
