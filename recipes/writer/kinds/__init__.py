"""Seeded pictures of every kind other than an ordinary photo, each with its printed lines and a true caption.

Besides the fonts named in `recipes.writer.fonts`, these need the Debian package fonts-noto-color-emoji.
"""

from collections.abc import Callable, Collection, Iterator
from functools import partial
from pathlib import Path
from random import Random

from ..drawn import Drawn
from . import charts, diagrams, documents, drawings, marks, packets, screens, textless


def draw_kinds(photos: Path, seed: int = 0, skip: Collection[str] = ()) -> Iterator[Drawn]:
    """About 300 pictures. Backgrounds come from the pictures under `photos`, less the file names in `skip`."""
    suffixes = (".jpg", ".jpeg", ".png", ".webp")
    paths = sorted(path for path in photos.rglob("*") if path.suffix.lower() in suffixes and path.name not in skip)
    if not paths:
        raise FileNotFoundError(f"There are no photos to use under {photos}.")
    plan: dict[str, tuple[int, Callable[[Random], Drawn]]] = {
        "receipt": (23, partial(documents.receipt, photos=paths)),
        "bill": (7, partial(documents.bill, photos=paths)),
        "ticket": (4, partial(documents.ticket, photos=paths)),
        "letter": (5, partial(documents.letter, photos=paths)),
        "form": (3, partial(documents.form, photos=paths)),
        "page": (3, partial(documents.page, photos=paths)),
        "packet": (49, partial(packets.packet, photos=paths)),
        "book": (6, partial(packets.book, photos=paths)),
        "chart": (75, charts.chart),
        "diagram": (25, diagrams.diagram),
        "screenshot": (35, screens.screenshot),
        "logo": (25, marks.logo),
        "icon": (15, marks.icon),
        "drawing": (10, drawings.drawing),
        "decoration": (8, textless.decoration),
        "unclear": (10, partial(textless.unclear, photos=paths)),
    }
    for name, (count, draw) in plan.items():
        for number in range(count):
            yield draw(Random(f"{seed} {name} {number}"))
