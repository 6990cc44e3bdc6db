"""A user's own list of keywords, read as people and photo programs save it."""

import re
from pathlib import Path

from cutline.errors import CutlineError
from cutline.files import read_text
from cutline.tables import heading_key, parse_table

HEADINGS = ("keyword", "keywords", "tag", "tags")
MAX_KEYWORDS = 20_000
MAX_KEYWORD_CHARACTERS = 100

CELL = re.compile(r'\s*"((?:[^"]|"")*)"\s*(?=[,;\t|]|$)|([^,;\t|]+)')
COMMENT_OR_BULLET = re.compile(r"^\s*(?:#\s.*|sep=.$|[-*•]\s|\d+[.)]\s)")
# Lightroom and Bridge put a [category] that is no keyword, and a {synonym}, on a line of its own.
NOT_A_KEYWORD = re.compile(r"\[.*\]|\{.*\}|\W*")


def read_vocabulary(path: Path) -> tuple[str, ...]:
    """Keywords that are divided by lines, commas, semicolons, tabs or bars, or a table's "keyword" column."""
    text = read_text(path)
    lines = [_cells(line) for line in text.split("\n")]
    first = next((cells for cells in lines if cells), [])
    wide = [cells for cells in lines if len(cells) > 1]
    # A table's header may stand below a title, or below a row that groups the columns.
    if any(heading_key(cell) in HEADINGS for cells in (first, *wide[:2]) for cell in cells):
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


def _cells(line: str) -> list[str]:
    cells = (quoted.replace('""', '"') or plain for quoted, plain in CELL.findall(COMMENT_OR_BULLET.sub("", line)))
    return [cell.strip() for cell in cells if cell.strip()]
