"""CSV with a row for each caption, which a person can edit and `cutline apply` can read back."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import cast, get_args

from cutline.errors import CutlineError
from cutline.outputs.plain import Wording, keywords
from cutline.record import Caption, Concept, Record, Style
from cutline.tables import Row, in_order, read_table

IMAGE_HEADINGS = ("image", "file_name", "file", "path", "photo", "image_path", "source_file")
HEADER = ("image", "caption", "style", "keywords", "warnings", "error", "fingerprint", "order")
KEYWORD = re.compile(r'\s*+"([^",;]*+[,;][^"]*+)"\s*+(?=[,;]|$)|([^,;]+)')
FORMULA = re.compile(r"'*\s*[=+\-@]")
"""What a spreadsheet would run. A leading apostrophe makes it text."""


def write_csv(records: Iterable[Record], partial: Path, wording: Wording) -> None:
    # Without a byte order mark, Excel reads UTF-8 as the system's old code page.
    with partial.open("w", encoding="utf-8-sig", errors="backslashreplace", newline="") as stream:
        writer = csv.writer(stream)
        writer.writerow(HEADER)
        for record in records:
            writer.writerows(["'" + c if FORMULA.match(c) else c for c in row] for row in _rows(record, wording))


def read_csv(path: Path) -> Iterator[Record]:
    rows = read_table(path, {"image": IMAGE_HEADINGS, "caption": ("caption", "text", "description")})
    by_image: dict[str, list[Row]] = {}
    for row in rows:
        by_image.setdefault(_cell(row, "image"), []).append(row)
    is_shuffled = len(by_image) < len(list(groupby(_cell(row, "image") for row in rows)))
    for image, same in by_image.items():
        if is_shuffled:  # without an order column, the styles' own order is the best that is left
            same.sort(key=lambda row: get_args(Style).index(_style(row, path)))
        same = in_order(same)
        if not image:
            raise CutlineError(f"{path}, line {same[0].line}: the image cell is empty")
        yield Record(
            image=image,
            captions=tuple(Caption(text, style=_style(row, path)) for row in same if (text := _cell(row, "caption"))),
            concepts=tuple(Concept(name, 1.0) for name in _split(_cell(same[0], "keywords"))),
            file_fingerprint=_cell(same[0], "fingerprint") or None,
        )


def _rows(record: Record, wording: Wording) -> Iterator[tuple[str, ...]]:
    if record.review == "rejected":
        return
    listed = ", ".join(f'"{name}"' if re.search("[,;]", name) else name for name in keywords(record))
    for order, caption in enumerate(record.captions[: 1 if wording.tags else None] or [Caption("")], start=1):
        text = wording.main(record) if wording.tags else wording.text(record, caption)
        notes = "; ".join(caption.warnings), record.error or ""
        yield record.image, text, caption.style, listed, *notes, record.file_fingerprint or "", str(order)


def _split(listed: str) -> list[str]:
    """A keyword that holds a comma or a semicolon stands in quotation marks."""
    names = (quoted or plain.strip() for quoted, plain in KEYWORD.findall(listed))
    return [name for name in names if name]


def _cell(row: Row, name: str) -> str:
    cell = row.cells.get(name, "")
    return cell.removeprefix("'") if FORMULA.match(cell) else cell


def _style(row: Row, path: Path) -> Style:
    style = _cell(row, "style").lower() or "caption"
    if style not in get_args(Style):
        raise CutlineError(f"{path}, line {row.line}: style must be one of {', '.join(get_args(Style))}, not {style!r}")
    return cast(Style, style)
