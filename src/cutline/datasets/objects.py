"""The objects that people labelled in each image: COCO's instance annotations, or a map from images to names."""

from collections import defaultdict
from pathlib import Path
from typing import Any

from cutline.datasets.dataset import Entry
from cutline.datasets.json_text import JsonText
from cutline.errors import CutlineError
from cutline.files import read_text


def read_objects(path: Path) -> dict[Entry, set[str]]:
    _, document = next(JsonText(read_text(path), str(path)).documents(), (0, {}))
    try:
        return _instances(document) if "categories" in document else _mapped(document)
    except (AttributeError, KeyError, TypeError) as error:
        raise CutlineError(f"{path} is neither COCO's instances nor a map from images to lists of objects") from error


def _instances(document: Any) -> dict[Entry, set[str]]:
    names = {category["id"]: category["name"].lower() for category in document["categories"]}
    labelled = defaultdict(set)
    for annotation in document["annotations"]:
        labelled[annotation["image_id"]].add(names[annotation["category_id"]])
    return {Entry(str(image["file_name"]), id=str(image["id"])): labelled[image["id"]] for image in document["images"]}


def _mapped(document: Any) -> dict[Entry, set[str]]:
    if not document or not all(isinstance(listed, list) for listed in document.values()):
        raise TypeError
    return {
        Entry(image): {(item if isinstance(item, str) else item["name"]).lower() for item in listed}
        for image, listed in document.items()
    }
