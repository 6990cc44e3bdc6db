"""CSV and TSV files, read as people and spreadsheets save them."""

import csv
import io
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from cutline.errors import CutlineError
from cutline.files import read_text

SEPARATORS = ",\t;|"
HEADER_WITHIN = 30  # lines; titles, notes and Excel's "sep=;" may stand above the header
PADDED_COLUMNS = 100  # short rows are padded only this far, since a sheet may have 16,384 columns
FILE_NAME = re.compile(r"\.[^\W_]{2,5}$")
LONGEST_HEADER = 1_000_000
LONGEST_CELL = 2**31 - 1  # csv's own limit is shorter than some articles

Columns = Mapping[str, Sequence[str]]
"""The caller's name for each column, and the headings that it may have, best first."""


@dataclass(frozen=True)
class Row:
    line: int
    """Where the row starts in the file, counted from 1."""
    cells: Mapping[str, str]
    """Trimmed text, by the caller's name for the column, or else by `heading_key` of its heading."""


@dataclass(frozen=True)
class _Header:
    line: int
    separator: str
    keys: list[str]


def read_table(path: Path, required: Columns, optional: Columns | None = None) -> list[Row]:
    """The rows below the first line that has a heading for each of the `required` columns.

    >>> read_table(path, {"image": ["image", "file_name"], "caption": ["caption", "text"]})[0].cells["image"]

    A short row is filled with empty cells. An `optional` column that the file lacks has no cell.
    """
    return parse_table(read_text(path), str(path), required, optional)


def parse_table(
    text: str, source: str, required: Columns, optional: Columns | None = None, *, rename: bool = True
) -> list[Row]:
    """`read_table` for text in memory. Errors name `source`. Without `rename`, all cells go by their headings."""
    csv.field_size_limit(LONGEST_CELL)
    lines = text.split("\n", HEADER_WITHIN)
    header = _find_header(lines, required)
    if header is None:
        wanted = " and ".join(f"{name} ({', '.join(headings[:4])})" for name, headings in required.items())
        seen = next((f"; the file begins {line.strip()[:80]!r}" for line in lines if line.strip()), "")
        raise CutlineError(f"{source}, line 1: found no header with a column for {wanted}{seen}")
    columns = {**(optional or {}), **required}
    names = _name_columns(header.keys, columns if rename else {})
    asked = {_position(header.keys, headings) for headings in columns.values()}
    blanks = {name: "" for at, name in enumerate(names) if at < PADDED_COLUMNS or at in asked}
    records = [
        (line, cells)
        for line, cells in _split_rows("\n".join(lines[header.line :]), header, source)
        if any(cells) and not _repeats(header, cells)
    ]
    if (column := _position(header.keys, required.get("image", ()))) is not None:
        _check_above(lines, header, column, source)
        _check_run_ons(records, len(names), column, source)
    for line, cells in records:
        if any(cells[len(names) :]):
            raise CutlineError(
                f"{source}, line {line}: {len(cells)} cells under {len(names)} headings; "
                f"put double quotes around text that contains {header.separator!r}"
            )
    return [Row(line, blanks | dict(zip(names, cells, strict=False))) for line, cells in records]


def in_order(rows: Sequence[Row]) -> list[Row]:
    """Sorted by the "order" column of our own CSV, which keeps a photo's first caption first after a user's sort."""

    def rank(row: Row) -> float:
        number = re.match(r"\d+", row.cells.get("order", ""))
        return float(number[0]) if number else math.inf

    return sorted(rows, key=rank)


def heading_key(heading: str) -> str:
    """One spelling for "File Name", "file-name" and " FILE_NAME"."""
    return "_".join(re.findall(r"[^\W_]+", heading.casefold()))


def _find_header(lines: Sequence[str], required: Columns) -> _Header | None:
    for number, line in enumerate(lines[:HEADER_WITHIN], start=1):
        headers = [_Header(number, mark, list(map(heading_key, _cells(line, mark)))) for mark in SEPARATORS]
        fitting = [h for h in headers if all(_position(h.keys, names) is not None for names in required.values())]
        if fitting:
            return max(fitting, key=lambda header: len(header.keys))
    return None


def _cells(line: str, separator: str) -> list[str]:
    return next(csv.reader([line[:LONGEST_HEADER]], delimiter=separator, skipinitialspace=True))


def _check_above(lines: Sequence[str], header: _Header, column: int, source: str) -> None:
    """If the header was sorted in with the rows, those above it must not be skipped as a title."""
    for number, line in enumerate(lines[: header.line - 1], start=1):
        cells = _cells(line, header.separator)
        if len(cells) == len(header.keys) and sum(map(bool, cells)) > 1 and FILE_NAME.search(cells[column]):
            raise CutlineError(
                f"{source}, line {number}: a row stands above the header; move line {header.line} to the top"
            )


def _check_run_ons(records: Sequence[tuple[int, list[str]]], width: int, column: int, source: str) -> None:
    """The rest of a caption that ran on to a second line shows as words where the other rows name an image."""

    def is_prose(cells: list[str]) -> bool:
        name = cells[column] if column < len(cells) else ""
        is_cut = len(cells) < width and not any(map(str.isdigit, name))
        return not FILE_NAME.search(name) and (" " in name or is_cut)

    odd = [(line, cells) for line, cells in records if is_prose(cells)]
    if 0 < len(odd) <= len(records) / 2:
        raise CutlineError(
            f"{source}, line {odd[0][0]}: {odd[0][1][0][:40]!r} names no image. If it is the rest of the line above, "
            "join the two or put double quotes around the text"
        )


def _position(keys: Sequence[str], headings: Sequence[str]) -> int | None:
    joined = [key.replace("_", "") for key in keys]  # "FileName" is "file_name" too
    wanted = (heading_key(heading).replace("_", "") for heading in headings)
    return next((joined.index(heading) for heading in wanted if heading in joined), None)


def _name_columns(keys: Sequence[str], columns: Columns) -> list[str]:
    """A name of its own for each column: a second "caption" becomes "caption_2"."""
    claimed = {_position(keys, headings): name for name, headings in columns.items()}
    taken, names = set(columns), []
    copies: dict[str, int] = {}
    for position, key in enumerate(keys):
        name = claimed.get(position, key)
        while name in taken and position not in claimed:
            copies[key] = copies.get(key, 1) + 1
            name = f"{key}_{copies[key]}"
        names.append(name)
        taken.add(name)
    return names


def _repeats(header: _Header, cells: Sequence[str]) -> bool:
    """Files that were joined end to end repeat their header."""
    return len(cells) == len(header.keys) and all(
        heading_key(cell) == key for cell, key in zip(cells, header.keys, strict=True)
    )


def _split_rows(body: str, header: _Header, source: str) -> list[tuple[int, list[str]]]:
    """Spreadsheets quote cells, but scripts often join them with tabs or bars and leave quotes in as text."""
    try:
        rows = list(_records(body, header, source, quoted=True))
    except CutlineError:
        if header.separator in "\t|":  # these seldom occur in text, so the cells need no quotes
            return list(_records(body, header, source, quoted=False))
        unpadded = re.sub(f'"[ \t]+(?={header.separator}|$)', '"', body, flags=re.MULTILINE)
        return list(_records(unpadded, header, source, quoted=True))
    swallowed_rows = header.separator == "\t" and any(
        "\t" in cell.partition("\n")[2] for _, cells in rows for cell in cells
    )
    return list(_records(body, header, source, quoted=False)) if swallowed_rows else rows


def _records(body: str, header: _Header, source: str, *, quoted: bool) -> Iterator[tuple[int, list[str]]]:
    quote = '"' if quoted else None
    reader = csv.reader(
        io.StringIO(body), delimiter=header.separator, quotechar=quote, skipinitialspace=True, strict=True
    )
    line = header.line + 1
    try:
        for cells in reader:
            yield line, [cell.strip() for cell in cells]
            line = header.line + reader.line_num + 1
    except csv.Error as error:
        raise CutlineError(
            f'{source}, line {line}: a quoted cell is not closed where it ends; write a quote inside a cell as ""'
        ) from error
