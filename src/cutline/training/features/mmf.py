"""MMF's features: NAME.npy has an image's vectors, and NAME_info.npy their boxes in pixels."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from cutline.errors import CutlineError
from cutline.photos.fingerprint import stamp
from cutline.runtime.checkpoint import Floats
from cutline.training.data.example import Example
from cutline.training.features.features import BOX, Features, rows
from cutline.training.features.npy import load_npy
from cutline.training.features.source import Extracted, Source


class Mmf(Source):
    kind = "mmf"
    lacking = "no feature file"

    def __init__(self, regions: Path, tokens: Path | None, *, with_text: bool) -> None:
        """`tokens` has the vectors of the OCR tokens, in the order of the Rosetta files."""
        super().__init__(with_text=with_text)
        self._folders = [{file.stem: file for file in folder.rglob("*.npy")} for folder in (regions, tokens) if folder]

    def identity(self, example: Example) -> object | None:
        files = self._files(example)
        return (files and ([(str(file.resolve()), stamp(file)) for file in files], self.given_text(example))) or None

    def extract(self, wanted: Mapping[str, Example]) -> Extracted:
        for key, example in wanted.items():
            yield key, self._features(example, *self._files(example))

    def _files(self, example: Example) -> list[Path]:
        needed = self._folders if example.words else self._folders[:1]
        files = [folder.get(example.stem) or folder.get(example.id or "") for folder in needed]
        return [] if None in files else list(filter(None, files))

    def _features(self, example: Example, regions_file: Path, tokens_file: Path | None = None) -> Features:
        vectors = _vectors(regions_file)
        regions = rows(vectors, _boxes(regions_file.with_stem(f"{regions_file.stem}_info"), len(vectors)))
        if tokens_file is None:
            return self.with_given_tokens(example, regions)
        looks, expected = _vectors(tokens_file), (len(example.words or ()), vectors.shape[1])
        if looks.shape != expected:
            raise CutlineError(f"{tokens_file} has the shape {looks.shape}, and the image's OCR tokens need {expected}")
        return self.with_given_tokens(example, regions, looks)


def _vectors(file: Path) -> Floats:
    content = load_npy(file)
    vectors = content.get("features", content.get("image_feat")) if isinstance(content, dict) else content
    if not isinstance(vectors, np.ndarray) or vectors.ndim != 2 or vectors.dtype.kind != "f" or not vectors.size:
        raise CutlineError(f"{file} holds no features: expected an array of floats with a row for each region")
    return vectors.astype(np.float32)


def _boxes(info_file: Path, count: int) -> Floats:
    """Zeros for older features, which came without boxes."""
    if not info_file.exists():
        return np.zeros((count, BOX), np.float32)
    info = load_npy(info_file)
    try:
        size = np.array([info["image_width"], info["image_height"]] * 2, np.float32)
        return np.asarray(info["bbox"], np.float32).reshape(count, BOX) / size
    except (IndexError, KeyError, TypeError, ValueError) as error:
        raise CutlineError(f"{info_file} lacks image_width, image_height or a bbox for each region") from error
