"""A user's own list of keywords, read as people and photo programs save it."""

import re
from pathlib import Path

from cutline.errors import CutlineError
from cutline.files import read_text
from cutline.tables import heading_key, parse_table

HEADINGS = ("keyword", "keywords", "tag", "tags")
MAX_MEGABYTES = 2
MAX_KEYWORDS = 20_000
MAX_KEYWORD_CHARACTERS = 100

CELL = re.compile(r' *+"((?:[^"]|"")*+)" *+(?=[,;\t|]|$)|([^,;\t|]+)')
COMMENT_OR_BULLET = re.compile(r"^\s*(?:#\s.*|sep=.$|[-*•]\s|\d+[.)]\s)")
# Lightroom and Bridge put a [category] that is no keyword, and a {synonym}, on a line of its own.
NOT_A_KEYWORD = re.compile(r"\[.*\]|\{.*\}|\W*")


def read_vocabulary(path: Path) -> tuple[str, ...]:
    """Keywords that are divided by lines, or by commas, semicolons, tabs or bars, or a table's "keyword" column."""
    text = read_list(path)
    lines = _lines(text)
    first = next((cells for cells in lines if cells), [])
    wide = [cells for cells in lines if len(cells) > 1]
    if not wide and first and heading_key(first[0]) in HEADINGS:
        found = [(number, cells[0]) for number, cells in enumerate(lines, start=1) if cells][1:]
    # A table's header may stand below a title, or below a row that groups the columns.
    elif any(heading_key(cell) in HEADINGS for cells in (first, *wide[:2]) for cell in cells):
        found = [(row.line, row.cells["keyword"]) for row in parse_table(text, str(path), {"keyword": HEADINGS})]
    elif sum(any(cell.isdecimal() for cell in cells) for cells in wide) > max(len(wide) / 2, 1):
        raise CutlineError(f'{path} looks like a table; put the heading "keyword" over the column to use')
    else:
        found = [(number, cell) for number, cells in enumerate(lines, start=1) for cell in cells]
    for number, keyword in found:
        if len(keyword) > MAX_KEYWORD_CHARACTERS:
            raise CutlineError(f"{path}, line {number}: a keyword has at most {MAX_KEYWORD_CHARACTERS} characters")
    keywords = tuple(" ".join(keyword.split()) for _, keyword in found if not NOT_A_KEYWORD.fullmatch(keyword))
    if not 0 < len(keywords) <= MAX_KEYWORDS:
        raise CutlineError(f"{path} has {len(keywords):,} keywords; it needs from 1 to {MAX_KEYWORDS:,}")
    return keywords


def read_list(path: Path) -> str:
    """Its text, with bars for the slashes of digiKam's and Immich's paths. Among plain keywords, "AC/DC" is one."""
    text = read_text(path, MAX_MEGABYTES)
    lines = [line for line in text.split("\n") if line.strip()]
    has_paths = 2 * sum("/" in line for line in lines) > len(lines) > 1 and not re.search("[|\t]", text)
    return text.replace("/", "|") if has_paths else text


def _lines(text: str) -> list[list[str]]:
    """Each line's cells. Where most lines hold one keyword, a comma is part of one: "Washington, D.C."."""
    lines = [COMMENT_OR_BULLET.sub("", line).strip() for line in text.split("\n")]
    split = [_cells(line) for line in lines]
    alone, several = sum(len(cells) == 1 for cells in split), [cells for cells in split if len(cells) > 1]
    is_one_a_line = alone > len(several) or (alone == len(several) and all(len(cells) == 2 for cells in several))
    if not is_one_a_line or any(heading_key(cell) in HEADINGS for cells in several[:2] for cell in cells):
        return split
    return [
        [line.strip(", ")] if len(cells) > 1 and not re.search('["\t;|]', line) else cells
        for line, cells in zip(lines, split, strict=True)
    ]


def _cells(line: str) -> list[str]:
    cells = (quoted.replace('""', '"') or plain for quoted, plain in CELL.findall(line))
    return [cell.strip() for cell in cells if cell.strip()]
