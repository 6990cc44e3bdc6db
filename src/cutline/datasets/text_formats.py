"""The plain-text formats: Flickr token files, tables of images and captions, and a .txt sidecar for each photo."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import get_args

from cutline.datasets.dataset import Dataset, Entry, merged
from cutline.datasets.field_names import CAPTION, FILE, ID, WEAK_ID, FieldError, entry_of
from cutline.errors import CutlineError
from cutline.files import NOTE_MEGABYTES, read_text
from cutline.photos.find import is_clutter, is_photo
from cutline.record import Style
from cutline.tables import in_order, parse_table

_TOKEN_LINE = re.compile(r"(?P<image>[^\t]+?)(?:(?P<number>#\d+)(?:\t| |$)|\t)(?P<caption>.*)")
_COLUMNS = {"image": FILE + ID + WEAK_ID, "caption": (*CAPTION, "caption_1", "caption_0", "article_id_1")}
SIDECARS = "sidecars"
SIDECAR_SUFFIXES = (".txt", ".caption")
ABOUT_THE_SET = ("readme", "license", "licence", "classes", "labels")


def is_token_file(text: str) -> bool:
    """Whether it begins like "photo.jpg#0<tab>A caption", with or without the number."""
    match = _TOKEN_LINE.fullmatch(text.lstrip().partition("\n")[0])
    return match is not None and (is_photo(match["image"]) or (bool(match["number"]) and "\t" in match[0]))


def read_token_file(text: str, name: str) -> Dataset:
    rows = []
    for number, line in enumerate(text.split("\n"), start=1):
        if match := _TOKEN_LINE.fullmatch(line.lstrip()):
            rows.append(Entry(match["image"].strip(), (match["caption"].strip(),)))
        elif line.strip():
            raise CutlineError(f"{name}, line {number}: expected an image's name, a tab and a caption")
    return Dataset(name, "Flickr tokens", merged(rows))


def read_caption_table(text: str, name: str) -> Dataset:
    # A blank cell holds no caption, unless the image has no other.
    entries = (
        replace(entry, captions=tuple(filter(None, entry.captions)) or entry.captions[:1])
        for entry in merged(_table_rows(text, name))
    )
    return Dataset(name, "table", tuple(entries))


def _table_rows(text: str, name: str) -> Iterator[Entry]:
    first_styles: dict[str, str] = {}
    rows = parse_table(text, name, _COLUMNS, rename=False)
    for row in in_order(rows) if rows and "style" in rows[0].cells else rows:
        try:
            entry = entry_of(row.cells)
        except FieldError as error:
            raise CutlineError(f"{name}, line {row.line}: {error}") from error
        # In our own CSV, as in records, an alt text and a long description are no alternatives to each other.
        style = row.cells.get("style", "")
        if first_styles.setdefault(entry.image, style) == style or style not in get_args(Style):
            yield entry


def read_sidecars(folder: Path) -> Dataset:
    found = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    files = sorted(path for path in found if not any(map(is_clutter, path.parts)))
    photos = {path.with_suffix(""): path for path in files if is_photo(path.name)}
    entries = (
        Entry(photos.get(path.with_suffix(""), path.with_suffix("")).as_posix(), _lines(folder / path))
        for path in files
        if path.suffix.lower() in SIDECAR_SUFFIXES
        and (path.with_suffix("") in photos or path.stem.lower() not in ABOUT_THE_SET)
    )
    return Dataset(str(folder), SIDECARS, merged(entries))


def _lines(sidecar: Path) -> tuple[str, ...]:
    lines = read_text(sidecar, NOTE_MEGABYTES).split("\n")
    return tuple(line.strip() for line in lines if line.strip()) or ("",)
