"""MMF's Faster R-CNN features, of an image's regions and of its OCR tokens."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from cutline.errors import CutlineError
from cutline.runtime.checkpoint import Floats
from cutline.training.data.example import Example
from cutline.training.features.mmf_stores import Fields, MmfStore, open_store
from cutline.training.features.source import BOX, Extracted, Features, FeatureSource, rows

VECTORS = ("features", "image_feat", "feature", "image_feature")
"""What MMF's extractors have called them."""
MMF_TOKENS = 50
"""MMF reads no further than this, so its files need not agree on the tokens beyond."""


class Mmf(FeatureSource):
    kind = "mmf"
    lacking = "no feature file"

    def __init__(self, regions: Path, tokens: Path | None, *, with_text: bool) -> None:
        """`tokens` has the vectors of the OCR tokens, in the order that the data set lists them."""
        super().__init__(with_text=with_text)
        self._stores = [open_store(path) for path in (regions, tokens) if path]

    def identity(self, example: Example) -> object | None:
        if not (entries := self._entries(example)):
            return None
        stored = [store.identity(name) for store, name in entries]
        return stored, self.given_text(example), example.region_boxes is not None and example.region_boxes.tobytes()

    def extract(self, wanted: Mapping[str, Example]) -> Extracted:
        for key, example in wanted.items():
            found = [(store.read(name), f"{name} in {store.path}") for store, name in self._entries(example)]
            yield key, self._features(example, *found)

    def _entries(self, example: Example) -> list[tuple[MmfStore, str]]:
        """Each store that the image needs, with the image's name in it. Empty if one of them lacks the image."""
        stores = self._stores if example.words else self._stores[:1]
        entries = [(store, name) for store in stores if (name := store.find(example))]
        return entries if len(entries) == len(stores) else []

    def _features(
        self, example: Example, of_regions: tuple[Fields, str], of_tokens: tuple[Fields, str] | None = None
    ) -> Features | str:
        vectors = _vectors(*of_regions)
        if not vectors.size:
            return "no regions"
        regions = rows(vectors, _boxes(example, len(vectors), *of_regions))
        if of_tokens is None:
            return self.with_given_tokens(example, regions)
        ocr_rows, words = _vectors(*of_tokens), example.words or ()
        if len(ocr_rows) != len(words) and min(len(ocr_rows), len(words)) < MMF_TOKENS:
            return "other OCR tokens than --text-features has"
        if ocr_rows.shape[1] != vectors.shape[1]:
            raise CutlineError(
                f"{of_tokens[1]} is {ocr_rows.shape[1]} wide, and the image's regions {vectors.shape[1]}"
            )
        boxes = example.word_boxes and example.word_boxes[: len(ocr_rows)]
        kept = replace(example, words=words[: len(ocr_rows)], word_boxes=boxes)
        return self.with_given_tokens(kept, regions, ocr_rows[: len(words)])


def _vectors(fields: Fields, place: str) -> Floats:
    """The cells of a grid count as regions."""
    vectors = next((fields[name] for name in VECTORS if name in fields), None)
    if not isinstance(vectors, np.ndarray) or vectors.ndim < 2 or vectors.dtype.kind != "f" or not vectors.shape[-1]:
        raise CutlineError(f"{place} holds no features: expected an array of floats with a row for each region")
    return vectors.astype(np.float32).reshape(-1, vectors.shape[-1])


def _boxes(example: Example, count: int, fields: Fields, place: str) -> Floats:
    """The imdb's, as MMF takes them; else those in pixels beside the vectors; else zeros, for the oldest files."""
    if example.region_boxes is not None and len(example.region_boxes) == count:
        return example.region_boxes
    if fields.get("bbox") is None:
        return np.zeros((count, BOX), np.float32)
    try:
        size = np.array([float(fields["image_width"]), float(fields["image_height"])] * 2, np.float32)
        return np.asarray(fields["bbox"], np.float32).reshape(count, BOX) / size
    except (KeyError, TypeError, ValueError) as error:
        raise CutlineError(f"{place} lacks image_width, image_height or a bbox for each region") from error
