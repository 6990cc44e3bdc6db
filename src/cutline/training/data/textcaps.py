"""TextCaps' two formats: MMF's imdb files, which have a row for each caption, and Rosetta's OCR files."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from cutline.errors import CutlineError, describe
from cutline.files import read_text
from cutline.record import Box
from cutline.training.data.example import Example
from cutline.training.pickles import load_npy

_FILE_NAME = re.compile(r"(imdb_(?:karpathy_)?(?:train|val|test))(?:_filtered_by_image_id|_by_image)?\.npy")
_MARKS = ("<s>", "</s>")

Annotation = Mapping[str, Any]


def imdb_files(files: Sequence[Path]) -> list[Path]:
    """One for each split. MMF ships some twice, the second time with one row an image."""
    named = ((_FILE_NAME.fullmatch(file.name), file) for file in sorted(files, reverse=True))
    return sorted({match[1]: file for match, file in named if match}.values())


def read_imdb(file: Path, split: str | None) -> list[Example]:
    content = load_npy(file)
    rows = content.get("data") if isinstance(content, dict) else content
    if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
        raise CutlineError(f"{file} is no imdb file of MMF's: it holds no list of dictionaries")
    by_image = defaultdict[str, list[Annotation]](list)
    try:
        for row in rows[1:] if rows and "image_id" not in rows[0] else rows:
            by_image[str(row["image_id"])].append(row)
        return [_example(image_id, of_image, split) for image_id, of_image in by_image.items()]
    except KeyError as error:
        raise CutlineError(f"{file} is no imdb file of MMF's: a row lacks the field {error}") from error
    except (TypeError, ValueError) as error:
        raise CutlineError(f"{file} is no imdb file of MMF's: {describe(error)}") from error


def _example(image_id: str, rows: Sequence[Annotation], split: str | None) -> Example:
    first = rows[0]
    name = str(first.get("image_path") or f"{first['image_name']}.jpg")
    words = tuple(map(str, first["ocr_tokens"])) if "ocr_tokens" in first else None
    boxes = _word_boxes(first)
    if words is not None and boxes is not None and len(words) != len(boxes):
        raise ValueError(f"{name} has {len(words)} OCR tokens and {len(boxes)} boxes")
    regions = first.get("obj_normalized_boxes")
    region_boxes = None if regions is None else np.asarray(regions, np.float32).reshape(-1, 4)
    return Example(name, _captions(rows), image_id, split, words=words, word_boxes=boxes, region_boxes=region_boxes)


def _captions(rows: Sequence[Annotation]) -> tuple[str, ...]:
    """An imdb may hold the captions in three forms. Take the one with the most, and prefer text to tokens."""
    written = [row["caption_str"] for row in rows if "caption_str" in row]
    tokens = rows[0].get("reference_tokens", [row["caption_tokens"] for row in rows if "caption_tokens" in row])
    joined = [" ".join(word for word in words if word not in _MARKS) for words in tokens]
    return tuple(map(str, max(rows[0].get("reference_strs", ()), written, joined, key=len)))


def _word_boxes(row: Annotation) -> tuple[Box, ...] | None:
    if "ocr_normalized_boxes" in row:
        corners = np.asarray(row["ocr_normalized_boxes"], float).reshape(-1, 4).tolist()
        return tuple((left, top, right, bottom) for left, top, right, bottom in corners)
    return _rosetta_boxes(row) if "ocr_info" in row else None


def with_rosetta(examples: Sequence[Example], folder: Path) -> list[Example]:
    """Give each image the tokens that a Rosetta file in `folder` has for it."""
    files = sorted(filter(is_rosetta, folder.iterdir()))
    read = {image: (words, boxes) for file in files for image, words, boxes in _rows(file)}

    def with_tokens(example: Example) -> Example:
        found = read.get(example.id or example.stem)
        return example if found is None else replace(example, words=found[0], word_boxes=found[1])

    return list(map(with_tokens, examples))


def is_rosetta(file: Path) -> bool:
    return "rosetta" in file.name.lower() and file.suffix.lower() == ".json"


def _rows(file: Path) -> Iterator[tuple[str, tuple[str, ...], tuple[Box, ...]]]:
    try:
        for row in json.loads(read_text(file))["data"]:
            words = tuple(str(token["word"]) for token in row["ocr_info"])
            yield str(row["image_id"]), words, _rosetta_boxes(row)
    except KeyError as error:
        raise CutlineError(f"{file} is no Rosetta OCR file: it lacks the field {error}") from error
    except (TypeError, ValueError) as error:
        raise CutlineError(f"{file} is no Rosetta OCR file: {describe(error)}") from error


def _rosetta_boxes(row: Annotation) -> tuple[Box, ...]:
    fields = ("top_left_x", "top_left_y", "width", "height")
    boxes = ([float(token["bounding_box"][field]) for field in fields] for token in row["ocr_info"])
    return tuple((left, top, left + width, top + height) for left, top, width, height in boxes)
