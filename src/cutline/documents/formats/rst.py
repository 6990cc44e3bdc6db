"""reStructuredText: `image` and `figure`, also in substitutions, lists and tables.

Indents alone tell a directive from a code sample. docutils is seven times too slow for a check, so only
the tests use it, for comparison. tree-sitter's grammar does not look inside tables, or directives such as `note`.
"""

import re
from collections.abc import Iterator
from functools import partial

from cutline.documents.document import Document, FollowAddress, PictureUse, TextEdit, check_picture_count
from cutline.documents.formats.flow import PlainText
from cutline.documents.formats.html import raw_uses
from cutline.documents.markup import LineOf, SourceText, collapsed
from cutline.record import Span

PICTURE = re.compile(r"\.\. +(?:\|[^|\n]+\| +)?((?i:image|figure)):: *([^\r\n]*)")
RAW_HTML = re.compile(r"^([ \t]*)\.\. +raw:: +html[ \t\r]*$", re.MULTILINE)
CELL_END = re.compile(r" \||  ")
LIST_MARKERS = re.compile(r"[ \t\ufeff]*(?:(?:[-*+]|\(?\w{1,2}[.)]|#\.|:[^:\n]+:) +)*")
NOT_PROSE = re.compile(
    r"\.\. +(?:code|code-block|sourcecode|raw|math|doctest|test\w+|ipython|plot|graphviz|parsed-literal)::.*"
    r"|\.\.(?: +(?![|\[_]|[\w:.+-]+ ?::).*)?|(?!\.\. ).*::"
)
"""A line under which an indented block is code or a comment."""
OPTION = re.compile(r"(\r?\n([ \t]+)):([\w-]+):(.*?(?:\r?\n\2[ \t]+\S.*?)*)(?=\r?$)", re.MULTILINE)
HEADING = re.compile(r"(?:([^\w\s])\1{2,}\s+)?(?P<title>.+?)\s+([^\w\s])\3{2,}")


def read(data: bytes, follow: FollowAddress) -> Document:
    source = SourceText(data)
    return Document(uses(source.text, follow, source.line), source.edited)


def uses(text: str, follow: FollowAddress, line: LineOf) -> list[PictureUse]:
    check_picture_count(len(PICTURE.findall(text)))
    prose = _without_samples(text)
    raw = [_indented_block(text, it.end(), it[1]) for it in RAW_HTML.finditer(prose)] if "raw::" in prose else []
    return sorted([*_directives(text, prose, follow, line), *raw_uses(text, raw, follow, line)], key=lambda it: it.line)


def _indented_block(text: str, start: int, indent: str) -> Span:
    end = re.compile(rf"\n[ \t]{{0,{len(indent)}}}\S").search(text, start)
    return start, end.start() if end else len(text)


def _directives(text: str, prose: str, follow: FollowAddress, line: LineOf) -> Iterator[PictureUse]:
    surroundings = PlainText(text, HEADING, ".. ").surroundings
    for picture in PICTURE.finditer(prose):
        margin = text[text.rfind("\n", 0, picture.start()) + 1 : picture.start()]
        in_table = not LIST_MARKERS.fullmatch(margin)
        if in_table and not (margin.endswith("  ") or margin.lstrip()[:1] == margin.rstrip()[-1:] == "|"):
            continue
        column = len(margin.lstrip("\ufeff").expandtabs())
        # Below it, and indented further: the rest of its address, its options, and its caption.
        deeper = rf"\r?\n(?: {{{column + 1}}}|\t)[ \t]*"
        block = re.compile(
            rf"((?:{deeper}[^\s:].*?(?=\r?$))*)((?:{deeper}\S.*?(?=\r?$))*)(?:\s*?\n{deeper}(\S.*))?", re.M
        )
        below = block.match(text, picture.end())
        assert below
        given = {it[3]: it for it in OPTION.finditer(text, *below.span(2))}
        address = CELL_END.split(picture[2])[0].strip() if in_table else picture[2].strip() + "".join(below[1].split())
        address = address.replace("\\ ", " ")
        alt = _cell_alt(text, picture.start(), len(margin)) if in_table else given.get("alt") and given["alt"][4]
        link = collapsed(given["target"][4]) if "target" in given else ""
        caption = collapsed(below[3]) if picture[1] == "figure" else ""
        yield PictureUse(
            line=line(picture.start()),
            address=address,
            alt=alt and collapsed(alt),
            is_decorative=alt is not None and not alt.strip() and not link,
            picture=partial(follow, address),
            surroundings=partial(surroundings, picture.start(), caption, link),
            # A longer line would break the table's grid.
            rewrite=None if in_table else partial(_set_alt, text, below, given, column),
        )


def _without_samples(text: str) -> str:
    """Code and comments become spaces."""
    lines, opened_at = text.split("\n"), None
    for number, line in enumerate(lines):
        words = line.lstrip()
        if opened_at is not None and (not words or len(line) - len(words) > opened_at):
            lines[number] = " " * len(line)
            continue
        markers = LIST_MARKERS.match(line) if "::" in line or ".." in line else None
        opened_at = markers.end() if markers and NOT_PROSE.fullmatch(line.rstrip(), markers.end()) else None
    return "\n".join(lines)


def _cell_alt(text: str, start: int, column: int) -> str | None:
    for line in text[start : start + 5000].splitlines()[1:]:
        cell = line[column:].partition("|")[0].strip()
        if cell.startswith(":alt:"):
            return cell.removeprefix(":alt:")
        if not cell.startswith(":"):
            break
    return None


def _set_alt(
    text: str, below: re.Match[str], given: dict[str, re.Match[str]], column: int, alt: str | None
) -> list[TextEdit]:
    if old := given.get("alt"):
        return [TextEdit(*old.span(), "") if alt is None else TextEdit(*old.span(4), f" {alt}".rstrip())]
    # Options must line up with one another, and with a caption.
    indented = re.compile(r"(?:[ \t]*\r?\n)+([ \t]+)").match(text, below.start(2), below.end())
    newline, indent = "\r\n" if "\r\n" in text else "\n", indented[1] if indented else " " * (column + 3)
    return [] if alt is None else [TextEdit(below.start(2), below.start(2), f"{newline}{indent}:alt: {alt}".rstrip())]
