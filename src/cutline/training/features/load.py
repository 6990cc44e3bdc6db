"""Features for a data set's images, extracted once into a cache: a file of half-precision rows for each image."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from cutline.errors import CutlineError, describe
from cutline.files import replacing
from cutline.photos.find import is_photo
from cutline.photos.fingerprint import digest
from cutline.runtime.cache import cache_root
from cutline.runtime.progress import progress
from cutline.training.data.example import Example
from cutline.training.features import bottom_up
from cutline.training.features.mmf import Mmf
from cutline.training.features.mmf_stores import is_lmdb
from cutline.training.features.photos import Photos
from cutline.training.features.source import BOX, Features, FeatureSource, OcrOnly
from cutline.training.settings import RunSettings


@dataclass(frozen=True)
class FeatureSample:
    example: Example
    features: Callable[[], Features]
    """Reads them from the cache, since a large set's would not fit in memory."""


def choose_source(
    examples: Sequence[Example], regions: Path | None, tokens: Path | None, settings: RunSettings, *, with_text: bool
) -> FeatureSource:
    """`regions` and `tokens` are what --features and --text-features name."""
    for given in filter(None, (regions, tokens)):
        if not given.exists():
            raise CutlineError(f"there are no features at {given}")
    if tokens and not (with_text and regions and (regions.is_dir() or is_lmdb(regions))):
        raise CutlineError("--text-features is for MACap, beside MMF's features in --features")
    if regions is None:
        if with_text and _has_words_alone(examples):
            return OcrOnly(with_text=True)
        return Photos(settings.data.encoder, settings.stress, with_text=with_text, with_colours=settings.data.colours)
    if with_text and (unread := [example.image for example in examples if example.words is None]):
        raise CutlineError(f"with --features, the OCR tokens must come with the data, and {unread[0]} has none")
    files = sorted(regions.iterdir()) if regions.is_dir() else [regions]
    if tables := [file for file in files if bottom_up.FILE_NAME.fullmatch(file.name)]:
        return bottom_up.BottomUp(tables, with_text=with_text)
    return Mmf(regions, tokens, with_text=with_text)


def missing_inputs(examples: Sequence[Example], source: FeatureSource) -> dict[str, str]:
    """The faults that show without extracting anything."""
    return {example.image: source.lacking for example in examples if source.identity(example) is None}


def load_samples(examples: Sequence[Example], source: FeatureSource) -> tuple[list[FeatureSample], dict[str, str]]:
    """The samples, and the causes for the images that have none."""
    folder = cache_root() / "features" / f"{source.kind}-{'text' if source.with_text else 'regions'}"
    keyed = [(digest(repr(source.identity(example))), example) for example in examples]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / "lock"):  # of several processes, the first extracts for all
            causes = _extract_missing(dict(keyed), source, folder)
    except OSError as error:
        raise CutlineError(
            f"cannot keep features in {folder}: {describe(error)}. CUTLINE_CACHE moves this folder"
        ) from error
    if len(widths := sorted({_read_width(folder / key) for key, _ in keyed if key not in causes})) > 1:
        raise CutlineError(f"the features are of several kinds: their widths are {', '.join(map(str, widths))}")
    samples = [FeatureSample(it, partial(_read_features, folder / key)) for key, it in keyed if key not in causes]
    return samples, {example.image: causes[key] for key, example in keyed if key in causes}


def _extract_missing(examples: Mapping[str, Example], source: FeatureSource, folder: Path) -> dict[str, str]:
    """The causes for the keys that are still missing afterwards."""
    missing = {key: example for key, example in examples.items() if not (folder / key).exists()}
    causes = dict.fromkeys(missing, source.lacking)
    with progress("Extracting features", len(examples), len(examples) - len(missing)) as advance:
        for key, found in source.extract(missing) if missing else ():
            if isinstance(found, str):
                causes[key] = found
            else:
                _write_features(folder / key, found)
                del causes[key]
            advance(1)
    return causes


def _has_words_alone(examples: Sequence[Example]) -> bool:
    """Tokens without boxes, for images that are ids with no file."""
    listed = all(e.words is not None and e.word_boxes is None and not is_photo(e.image) for e in examples)
    return listed and sum(example.photo is None for example in examples) > len(examples) / 2


def _write_features(path: Path, features: Features) -> None:
    arrays = {"regions": features.regions.astype(np.float16, "C"), "tokens": features.tokens.astype(np.float16, "C")}
    with replacing(path) as partial:
        partial.write_bytes(save(arrays, {"words": json.dumps(features.words)}))


def _read_features(path: Path) -> Features:
    with _opened(path) as stored:
        regions, tokens = (stored.get_tensor(name).astype(np.float32) for name in ("regions", "tokens"))
        return Features(regions, tokens, tuple(json.loads(stored.metadata()["words"])))


def _read_width(path: Path) -> int:
    with _opened(path) as stored:
        return int(stored.get_slice("regions").get_shape()[1]) - BOX


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    try:
        with safe_open(path, "numpy") as stored:
            yield stored
    except (OSError, SafetensorError) as error:
        raise CutlineError(f"cannot read {path}: {describe(error)}. Delete it, and it is made again") from error
