"""Faster R-CNN features in the TSV files of Anderson et al. (2018)."""

import re
from base64 import b64decode
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from cutline.datasets.coco_ids import plain_id
from cutline.errors import CutlineError, describe
from cutline.files import MEGABYTE, check_size
from cutline.photos.fingerprint import stamp
from cutline.runtime.checkpoint import Floats
from cutline.training.data.example import Example
from cutline.training.features.features import rows
from cutline.training.features.source import Extracted, Source

FILE_NAME = re.compile(r".*\.tsv(\.\d+)?", re.I)
ROW_MEGABYTES = 50
COLUMNS = "image_id, image_w, image_h, num_boxes, boxes, features"


class BottomUp(Source):
    kind = "bottom-up"
    lacking = "no row in the feature files"

    def __init__(self, files: Sequence[Path], *, with_text: bool) -> None:
        super().__init__(with_text=with_text)
        self._files = files
        self._stamps = [(str(file.resolve()), stamp(file)) for file in files]

    def identity(self, example: Example) -> object | None:
        return self._stamps, example.image, example.id, self.given_text(example)

    def extract(self, wanted: Mapping[str, Example]) -> Extracted:
        # A file's name goes before an id, which in Karpathy's Flickr splits only numbers the rows.
        keys = {_plain(example.id): key for key, example in wanted.items() if example.id}
        keys |= {_plain(example.stem): key for key, example in wanted.items()}
        done: set[str] = set()
        for file in self._files:
            with file.open("rb") as lines:
                for number, line in enumerate(
                    iter(partial(lines.readline, ROW_MEGABYTES * MEGABYTE + 1), b""), start=1
                ):
                    check_size(f"{file}, line {number}", len(line), ROW_MEGABYTES)
                    key = keys.get(_plain(line[: line.find(b"\t")].decode("utf-8-sig", "replace")))
                    if key is not None and key not in done:
                        done.add(key)
                        yield key, self.with_given_tokens(wanted[key], _regions(line, f"{file}, line {number}"))


def _plain(name: str) -> str:
    return plain_id(re.sub(r"\.jpe?g$", "", name))


def _regions(line: bytes, place: str) -> Floats:
    try:
        _, width, height, count, *encoded = line.strip().split(b"\t")
        boxes, vectors = (np.frombuffer(b64decode(column), "<f4").reshape(int(count), -1) for column in encoded)
        return rows(vectors, boxes / ([float(width), float(height)] * 2))
    except ValueError as error:
        raise CutlineError(f"{place}: expected the columns {COLUMNS} ({describe(error)})") from error
