"""The Rosetta OCR files that come with TextCaps and TextVQA."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from cutline.errors import CutlineError, describe
from cutline.files import read_text
from cutline.record import Box
from cutline.training.data.example import Example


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
            yield str(row["image_id"]), words, tuple(rosetta_box(token["bounding_box"]) for token in row["ocr_info"])
    except KeyError as error:
        raise CutlineError(f"{file} is no Rosetta OCR file: it lacks the field {error}") from error
    except (TypeError, ValueError) as error:
        raise CutlineError(f"{file} is no Rosetta OCR file: {describe(error)}") from error


def rosetta_box(fields: Mapping[str, float]) -> Box:
    left, top = float(fields["top_left_x"]), float(fields["top_left_y"])
    return left, top, left + float(fields["width"]), top + float(fields["height"])
