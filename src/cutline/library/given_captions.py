"""What `cutline check` is given: photos, each with the captions that someone wrote for it."""

import logging
import os
from collections.abc import Iterator
from pathlib import Path
from typing import get_args

from cutline.datasets import Dataset, read_dataset, text_formats
from cutline.datasets.matching import PhotoPaths
from cutline.datasets.read import captions_file_of
from cutline.errors import CutlineError
from cutline.library import fields
from cutline.photos import exiftool
from cutline.photos.find import find_photos, is_photo
from cutline.photos.identity import place_of
from cutline.photos.metadata import read_all_tags
from cutline.record import Caption, Style
from cutline.store.locate import FROM_RESULTS, folder_of, location_of

Given = dict[str, tuple[Caption, ...]]

log = logging.getLogger(__name__)


def read_given(source: Path, images: Path | None = None) -> Given:
    """By each photo's path. A photo that is named but not found is there too, so that it fails by itself."""
    paths = PhotoPaths(images, [source])
    if images is None and (captions_file_of(source) is None or (is_photo(source.name) and source.is_file())):
        return _in_library(source, paths)
    dataset = read_dataset(source)
    if not any(entry.captions for entry in dataset.entries):
        raise CutlineError(f"found no captions in {dataset.name}")
    given = _listed(dataset, paths, images or (source if source.is_dir() else source.parent))
    if not any(map(os.path.isfile, given)):
        cure = f" in {images}" if images else "; give --images DIR"
        raise CutlineError(f"found none of the photos, such as {dataset.entries[0].image}{cure}")
    return given


def checked_file(source: Path, results: Path | None) -> str | None:
    """For a stored run's records: the file of captions, if they came from one."""
    if results and (file := captions_file_of(source)) and file.is_file() and not is_photo(file.name):
        return location_of(place_of(file), folder_of(results)).rpartition(FROM_RESULTS)[2]
    return None


def _listed(dataset: Dataset, paths: PhotoPaths, home: Path) -> Given:
    given: Given = {}
    spellings: dict[str, str] = {}
    for entry, path in zip(dataset.entries, paths.of(dataset.entries), strict=True):
        photo = str(path or home / entry.image)
        photo = spellings.setdefault(os.path.abspath(photo), photo)  # noqa: PTH100
        texts = ["\n".join(entry.captions)] if dataset.format == text_formats.SIDECARS else entry.captions
        given[photo] = (*given.get(photo, ()), *map(Caption, texts))
    return given


def _in_library(source: Path, paths: PhotoPaths) -> Given:
    """A photo's text sidecar, or else the descriptions in its tags."""
    given = _listed(text_formats.read_sidecars(source), paths, source) if source.is_dir() else {}
    if not any(map(os.path.isfile, given)):
        given = {}  # no training set, so these are notes that lie among the photos
    others = [photo for photo in (str(Path(found)) for found in find_photos([source])) if photo not in given]
    if others and not given:
        exiftool.require("reading a photo's tags")
    described = {photo: captions for photo in others if (captions := tuple(_in_tags(Path(photo))))}
    if not given and not described:
        cure = "" if others else "; if the photos are elsewhere, give --images DIR"
        raise CutlineError(f"found no photo with a caption in {source}{cure}")
    if bare := [photo for photo in others if photo not in described]:
        log.warning("Left out, with no caption to check: %d of the photos, such as %r", len(bare), bare[0])
    return given | described


def _in_tags(photo: Path) -> Iterator[Caption]:
    sources = read_all_tags(photo)
    for style in get_args(Style):
        if text := next((text for tags in sources for text in fields.texts_in(tags, style)), None):
            yield Caption(text, style=style)
