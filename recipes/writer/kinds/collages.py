"""Several photos in one picture, as papers and slides set them. Their captions are built of COCO's short ones."""

import json
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from random import Random

from PIL import Image, ImageOps

from ..drawn import Drawn
from .sheet import Sheet

SHORT_CAPTION = re.compile(r"(?:An?|Two) (?:[a-z]+ ){4,8}[a-z]+\.")
_HAS_A_VERB = re.compile(r"\b(?:is|are|has|have)\b|^\w+ (?:\w+ ){1,2}\w+s ")


def collage(rng: Random, photos: Sequence[Path]) -> Drawn:
    phrases = _phrases(photos[0].parents[1] / "references.json")
    across, down = rng.choice(((2, 1), (2, 1), (2, 1), (3, 1), (2, 2), (3, 2), (4, 2)))
    chosen = rng.sample([photo for photo in photos if photo.name in phrases], across * down)
    width, gap = 900 // across, rng.randint(4, 14)
    height, is_lettered = round(width * rng.uniform(0.65, 1.1)), rng.random() < 0.5
    sheet = Sheet(rng, width * across, height * down)
    for index, path in enumerate(chosen):
        x, y = width * (index % across), height * (index // across)
        with Image.open(path) as photo:
            sheet.image.paste(ImageOps.fit(photo.convert("RGB"), (width - gap, height - gap)), (x, y))
        if is_lettered:
            sheet.text(x + 22, y + 20, "abcdefgh"[index], 26, "white", bold=True)
    first, second = (phrases[path.name] for path in chosen[:2])
    if len(chosen) == 2 and len(f"{first} {second}".split()) <= 16:
        return sheet.drawn("photo", f"Two photos side by side: {first}, and {second}.")
    return sheet.drawn("photo", f"A collage of photos, including one of {first}.")


@cache
def _phrases(references: Path) -> dict[str, str]:
    """For each photo that has one, its shortest caption that is a noun phrase."""
    phrases = {}
    for name, captions in json.loads(references.read_bytes()).items():
        if fit := [it for it in map(str.strip, captions) if SHORT_CAPTION.fullmatch(it) and not _HAS_A_VERB.search(it)]:
            phrases[name] = min(fit, key=len).lower().rstrip(".")
    return phrases
