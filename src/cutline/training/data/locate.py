"""Finding the photo of each image, wherever it lies under the data set's folder."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from cutline.datasets import Entry
from cutline.datasets.matching import match_images
from cutline.errors import CutlineError
from cutline.photos.find import find_photos, is_photo
from cutline.training.data.example import Example


def with_photos(examples: Sequence[Example], data: Path, images: Path | None) -> list[Example]:
    """`photo` stays None where there is none."""
    if images is not None and not images.is_dir():
        raise CutlineError(f"--images: there is no folder {images}")
    home = images or (data if data.is_dir() else data.parent)
    if images is None and home.name == "annotations":  # COCO keeps its photos beside this folder
        home = home.parent
    found = {
        example.image: home / example.image
        for example in examples
        if is_photo(example.image) and (home / example.image).is_file()
    }
    if sought := {
        example.image: Entry(example.image, id=example.id) for example in examples if example.image not in found
    }:
        taken = set(found.values())
        others = [path for path in map(Path, find_photos([home])) if path not in taken]
        # By the bare name too, since TextCaps says train/x.jpg for what it ships as train_images/x.jpg.
        pairs = match_images(list(sought.values()), [Entry(path.as_posix()) for path in others]).pairs
        found |= {entry.image: Path(photo.image) for entry, photo in pairs}
    return [replace(example, photo=found.get(example.image)) for example in examples]
