"""The plain-text formats: Flickr token files, and tables with an image and a caption column, OpenEvents' among them."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import get_args

from cutline.datasets.dataset import Dataset, Entry, merged
from cutline.datasets.field_names import CAPTION, FILE, ID, WEAK_ID, FieldError, entry_of
from cutline.errors import CutlineError
from cutline.photos.find import is_photo
from cutline.record import Style
from cutline.tables import in_order, parse_table

_TOKEN_LINE = re.compile(r"(?P<image>[^\t]+?)(?:(?P<number>#\d+)(?:\t| |$)|\t)(?P<caption>.*)")
_COLUMNS = {"image": FILE + ID + WEAK_ID, "caption": (*CAPTION, "caption_1", "caption_0", "article_id_1")}


def is_token_file(text: str) -> bool:
    """Whether it begins like "photo.jpg#0<tab>A caption", with or without the number."""
    match = _TOKEN_LINE.fullmatch(text.lstrip().partition("\n")[0])
    return match is not None and (is_photo(match["image"]) or (bool(match["number"]) and "\t" in match[0]))


def read_token_file(text: str, name: str) -> Dataset:
    return Dataset(name, "Flickr tokens", merged(_token_lines(text, name)))


def read_caption_table(text: str, name: str) -> Dataset:
    # A blank cell holds no caption, unless the image has no other.
    entries = (
        replace(entry, captions=tuple(filter(None, entry.captions)) or entry.captions[:1])
        for entry in merged(_table_rows(text, name))
    )
    return Dataset(name, "table", tuple(entries))


def _token_lines(text: str, name: str) -> Iterator[Entry]:
    for number, line in enumerate(text.split("\n"), start=1):
        if not line.strip():
            continue
        match = _TOKEN_LINE.fullmatch(line.lstrip())
        if match is None:
            raise CutlineError(f"{name}, line {number}: expected an image's name, a tab and a caption")
        yield Entry(match["image"].strip(), (match["caption"].strip(),))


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
