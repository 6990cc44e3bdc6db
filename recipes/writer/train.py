"""Train the adapter that Cutline ships. docs/writer.md has the recipe in words.

python -m recipes.writer.train DATA RUN

DATA holds coco_more/. The same command goes on after an interruption. RUN/writer.safetensors is the result.
"""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path
from random import Random
from statistics import fmean

from cutline.engines.adapter import DEFAULT_MODEL
from cutline.gathering import gather
from cutline.loading import Models
from cutline.options import Options
from cutline.runtime.checkpoint import Checkpoint
from cutline.training.writer.decoder import new_adapter
from cutline.training.writer.learning import Course, Learner
from cutline.training.writer.lessons import Seen
from cutline.training.writer.sight import Sight
from recipes.writer.curriculum import drawn_lessons, drawn_pictures, photo_lessons, written_photos

COURSE = Course(passes=1, learning_rate=7e-4)


def seen_pictures(photos: Path, sight: Sight) -> Iterator[Seen]:
    models, random = Models(), Random(COURSE.seed)
    references = json.loads((photos / "references.json").read_bytes())
    for picture, name, rows in written_photos(photos):
        facts = gather(models, picture, Options())
        yield Seen(sight.see(picture), photo_lessons(facts, rows, references.get(name, ()), random))
    for drawn in drawn_pictures(photos):
        facts = gather(models, drawn.picture, Options()) if drawn.kind == "photo" else None
        yield Seen(sight.see(drawn.picture), drawn_lessons(drawn, facts, random))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("run", type=Path)
    arguments = parser.parse_args()
    arguments.run.mkdir(parents=True, exist_ok=True)
    checkpoint = Checkpoint(DEFAULT_MODEL)
    sight = Sight(checkpoint)
    pictures = list(seen_pictures(arguments.data / "coco_more", sight))
    print(f"{len(pictures):,} pictures with {sum(len(picture.lessons) for picture in pictures):,} lessons")
    losses = Learner(new_adapter(checkpoint, COURSE.seed), sight.chat, pictures, COURSE, arguments.run).learn()
    print(f"loss {fmean(losses[:20]):.3f} at first, {fmean(losses[-20:]):.3f} at last")


if __name__ == "__main__":
    main()
