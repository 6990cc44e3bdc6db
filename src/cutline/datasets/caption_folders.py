"""A folder in which photo.txt or photo.caption holds the captions of photo.jpg, one a line."""

from pathlib import Path

from cutline.datasets.dataset import Dataset, Entry, merged
from cutline.files import NOTE_MEGABYTES, read_text
from cutline.photos.find import CLUTTER, is_photo

FORMAT = "sidecars"
SUFFIXES = (".txt", ".caption")
ABOUT_THE_SET = ("readme", "license", "licence", "classes", "labels")


def read_sidecars(folder: Path) -> Dataset:
    found = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    files = sorted(path for path in found if not any(_is_clutter(part) for part in path.parts))
    photos = {path.with_suffix(""): path for path in files if is_photo(path.name)}
    entries = (
        Entry(photos.get(path.with_suffix(""), path.with_suffix("")).as_posix(), _lines(folder / path))
        for path in files
        if path.suffix.lower() in SUFFIXES
        and (path.with_suffix("") in photos or path.stem.lower() not in ABOUT_THE_SET)
    )
    return Dataset(str(folder), FORMAT, merged(entries))


def _lines(sidecar: Path) -> tuple[str, ...]:
    lines = read_text(sidecar, NOTE_MEGABYTES).split("\n")
    return tuple(line.strip() for line in lines if line.strip()) or ("",)


def _is_clutter(name: str) -> bool:
    return name.startswith(".") or name.lower() in CLUTTER
