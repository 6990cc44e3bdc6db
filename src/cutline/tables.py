"""CSV and TSV files, read as people and spreadsheets save them."""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from cutline.errors import CutlineError
from cutline.files import read_text

SEPARATORS = ",\t;|"
HEADER_WITHIN = 30  # lines; titles, notes and Excel's "sep=;" may stand above the header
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

    Every row has a cell for every heading. An `optional` column that the file lacks has no cell.
    """
    return parse_table(read_text(path), str(path), required, optional)


def parse_table(
    text: str, source: str, required: Columns, optional: Columns | None = None, *, rename: bool = True
) -> list[Row]:
    """`read_table` for text in memory. Errors name `source`. Without `rename`, all cells go by their headings."""
    csv.field_size_limit(LONGEST_CELL)
    lines = text.split("\n")
    header = _find_header(lines, required)
    if header is None:
        wanted = " and ".join(f"{name} ({', '.join(headings[:4])})" for name, headings in required.items())
        raise CutlineError(f"{source}, line 1: found no header with a column for {wanted}")
    names = _name_columns(header.keys, {**(optional or {}), **required} if rename else {})
    rows = []
    for line, cells in _split_rows("\n".join(lines[header.line :]), header, source):
        if any(cells[len(names) :]):
            raise CutlineError(
                f"{source}, line {line}: {len(cells)} cells under {len(names)} headings; "
                f"put double quotes around text that contains {header.separator!r}"
            )
        if any(cells) and not _repeats(header, cells):
            padded = cells + [""] * (len(names) - len(cells))
            rows.append(Row(line, dict(zip(names, padded, strict=False))))
    return rows


def heading_key(heading: str) -> str:
    """One spelling for "File Name", "file-name" and " FILE_NAME"."""
    return "_".join(re.findall(r"[^\W_]+", heading.casefold()))


def _find_header(lines: Sequence[str], required: Columns) -> _Header | None:
    for number, line in enumerate(lines[:HEADER_WITHIN], start=1):
        headers = [
            _Header(number, separator, [heading_key(cell) for cell in cells])
            for separator in SEPARATORS
            for cells in csv.reader([line], delimiter=separator, skipinitialspace=True)
        ]
        fitting = [h for h in headers if all(_position(h.keys, names) is not None for names in required.values())]
        if fitting:
            return max(fitting, key=lambda header: len(header.keys))
    return None


def _position(keys: Sequence[str], headings: Sequence[str]) -> int | None:
    joined = [key.replace("_", "") for key in keys]  # "FileName" is "file_name" too
    wanted = (heading_key(heading).replace("_", "") for heading in headings)
    return next((joined.index(heading) for heading in wanted if heading in joined), None)


def _name_columns(keys: Sequence[str], columns: Columns) -> list[str]:
    """A name of its own for each column: a second "caption" becomes "caption_2"."""
    claimed = {_position(keys, headings): name for name, headings in columns.items()}
    taken, names = set(columns), []
    for position, key in enumerate(keys):
        name, copy = key, 1
        while name in taken:
            copy += 1
            name = f"{key}_{copy}"
        names.append(claimed.get(position, name))
        taken.add(names[-1])
    return names


def _repeats(header: _Header, cells: Sequence[str]) -> bool:
    """Files that were joined end to end repeat their header."""
    return len(cells) == len(header.keys) and all(
        heading_key(cell) == key for cell, key in zip(cells, header.keys, strict=True)
    )


def _split_rows(body: str, header: _Header, source: str) -> list[tuple[int, list[str]]]:
    """Spreadsheets quote cells, but scripts often join them with tabs or bars and leave quotes in as text."""
    seldom_in_text = header.separator in "\t|"
    try:
        rows = list(_records(body, header, source, quoted=True))
    except CutlineError:
        if seldom_in_text:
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
