"""The images of a data set and their photos, from one file or from a folder as its publisher laid it out."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from cutline.datasets import Entry, read_dataset
from cutline.datasets.matching import match_images
from cutline.datasets.text_formats import read_sidecars
from cutline.errors import CutlineError
from cutline.files import read_text
from cutline.photos.find import find_photos, is_photo
from cutline.training.data.example import Example
from cutline.training.data.textcaps import imdb_files, is_rosetta, read_imdb, with_rosetta

SPLITS = {
    **dict.fromkeys(("train", "training", "restval"), "train"),
    **dict.fromkeys(("val", "valid", "validation", "dev"), "val"),
    **dict.fromkeys(("test", "testing"), "test"),
}
_SPLIT_IN_NAME = re.compile(rf"(?<![a-z])({'|'.join(SPLITS)})(?:images)?(?![a-z])", re.I)
_CAPTION_FILE = re.compile(
    r".*\.token(\.txt)?|captions\.txt"
    r"|(.*(caption|textcaps).*|dataset.*|metadata|image_info_.*|train|val|test)\.(json|jsonl|csv|tsv)",
    re.I,
)
# What comes beside a set's captions: Flickr8k's lemmas, a subset of COCO's test set, and a description.
_COMPANION = re.compile(r"\.lemma\.|test-dev|dataset_(infos?|dict)\.|dataset-metadata", re.I)
_IMAGE_LIST = re.compile(r".*(train|dev|val|test)images\.txt", re.I)


def find_examples(path: Path) -> list[Example]:
    if not path.exists():
        raise CutlineError(f"there is no data set at {path}")
    folder = path if path.is_dir() else path.parent
    files = _caption_files(path) if path.is_dir() else [path]
    by_file = [list(_read(file, folder)) for file in files]
    if _overlap(by_file):
        names = ", ".join(str(file.relative_to(folder)) for file in files)
        raise CutlineError(
            f"{path} has several caption files for the same images ({names}); give --data one of them, or a folder "
            "with only those that belong together"
        )
    examples = [example for of_file in by_file for example in of_file] if files else _sidecars(folder)
    return with_rosetta(_with_listed_splits(examples, folder), folder)


def would_be_read(file: Path, path: Path) -> bool:
    """Whether `file` is a part of the data set at `path`, or would become one."""
    file, path = file.resolve(), path.resolve()
    if not path.is_dir():
        return file == path or (file.parent == path.parent and is_rosetta(file))
    return file.parent in _caption_folders(path) and (_holds_captions(file) or is_rosetta(file))


def _overlap(by_file: Sequence[Sequence[Example]]) -> bool:
    """COCO's editions give one photo different names and splits, but the same id and captions."""
    seen = set[object]()
    for examples in by_file:
        own: set[object] = {(example.image, example.split) for example in examples}
        own |= {(example.id, caption) for example in examples if example.id for caption in example.captions}
        if own & seen:
            return True
        seen |= own
    return False


def _caption_files(folder: Path) -> list[Path]:
    files = sorted(file for home in _caption_folders(folder) for file in home.iterdir())
    return list(filter(_holds_captions, files)) or imdb_files(files)


def _caption_folders(folder: Path) -> list[Path]:
    names = (*SPLITS, "annotations")
    return [folder, *(path for path in folder.iterdir() if path.is_dir() and path.name.lower() in names)]


def _holds_captions(file: Path) -> bool:
    return bool(_CAPTION_FILE.fullmatch(file.name) and not _COMPANION.search(file.name))


def _read(file: Path, folder: Path) -> Iterator[Example]:
    named = _SPLIT_IN_NAME.search(file.relative_to(folder).as_posix())
    if file.suffix.lower() == ".npy":
        yield from read_imdb(file, SPLITS[named[1].lower()] if named else None)
        return
    home = file.parent.name if file.parent != folder and file.parent.name.lower() in SPLITS else ""
    for entry in _uncaptioned(file) or read_dataset(file).entries:
        image = f"{home}/{entry.image}" if home else entry.image
        split = entry.split or (named[1] if named else None)
        if split and split.lower() not in SPLITS:
            raise CutlineError(f"{file}: {entry.image} is in the split {split!r}; expected train, restval, val or test")
        yield Example(image, entry.captions, entry.id, split and SPLITS[split.lower()], words=entry.text)


def _uncaptioned(file: Path) -> list[Entry]:
    """The test sets of COCO and TextCaps only list their images."""
    if file.suffix.lower() != ".json" or "test" not in file.name.lower():
        return []
    try:
        document = json.loads(read_text(file))
        rows = [] if "annotations" in document else document.get("data") or document["images"]
        if any(key in row for row in rows for key in ("caption_str", "reference_strs", "sentences", "caption")):
            return []
        ids = [str(row.get("image_id", row.get("id"))) for row in rows]
        return [Entry(row.get("file_name") or row["image_path"], id=id_) for row, id_ in zip(rows, ids, strict=True)]
    except (AttributeError, KeyError, TypeError, ValueError):
        return []  # the usual reader knows more formats, and says what is wrong


def _sidecars(folder: Path) -> list[Example]:
    entries = read_sidecars(folder).entries
    if not entries:
        raise CutlineError(f"found no captions in {folder}: no photo.txt beside a photo, and no file of captions")
    return [
        Example(entry.image, entry.captions, split=SPLITS.get(entry.image.partition("/")[0].lower()))
        for entry in entries
    ]


def _with_listed_splits(examples: list[Example], folder: Path) -> list[Example]:
    """Flickr8k names each split's images in a file. An image in none of them is not part of the set."""
    lists = {file: match[1] for file in sorted(folder.iterdir()) if (match := _IMAGE_LIST.fullmatch(file.name))}
    if not lists or any(example.split for example in examples):
        return examples
    by_name = {example.image: example for example in examples}
    return [
        replace(by_name.get(name) or Example(name), split=SPLITS[split.lower()])
        for file, split in lists.items()
        for name in dict.fromkeys(filter(None, map(str.strip, read_text(file).split("\n"))))
    ]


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
