"""Seeded pictures of signs whose text is known: signs set into real photos, and wholly drawn street fronts."""

from collections.abc import Iterator
from pathlib import Path
from random import Random

from recipes.writer.drawn import Drawn
from recipes.writer.signs.fronts import draw_front
from recipes.writer.signs.placed import placements, set_into_photo

FRONTS = 90


def draw_signs(photos: Path, seed: int = 0) -> Iterator[Drawn]:
    """Every picture for a seed. `photos` is the coco_more folder, or the folder of its images."""
    folder = photos / "images" if (photos / "images").is_dir() else photos
    for index, placement in enumerate(placements()):
        yield set_into_photo(Random(f"placed {seed} {index}"), folder, placement)
    for index in range(FRONTS):
        yield draw_front(Random(f"front {seed} {index}"))
