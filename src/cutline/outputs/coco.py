"""COCO's results format: a list with one caption for each image id."""

import json
from collections.abc import Iterable
from pathlib import Path, PurePath

from cutline.datasets.coco_ids import coco_id
from cutline.outputs.plain import Wording
from cutline.record import Record


def write_coco(records: Iterable[Record], partial: Path, wording: Wording) -> None:
    with partial.open("w", encoding="ascii", newline="\n") as stream:  # pycocotools reads in the system's encoding
        stream.write("[")
        separator = "\n"
        for record in records:
            if caption := wording.main(record):
                entry = {"image_id": image_id(record.image), "caption": caption, "file_name": record.image}
                stream.write(separator + json.dumps(entry))
                separator = ",\n"
        stream.write("\n]\n")


def image_id(image: str) -> int | str:
    """The number in a name of COCO's own kind, or else the path."""
    return image if (number := coco_id(PurePath(image).stem)) is None else number
