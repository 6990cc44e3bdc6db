"""AsciiDoc: block and inline `image` macros.

Python has no maintained parser for it, so the tests compare this one with Asciidoctor.
"""

import re
from collections.abc import Iterator
from functools import partial
from html import unescape

from cutline.documents.addresses import is_local
from cutline.documents.document import Document, FollowAddress, PictureUse, TextEdit, check_picture_count
from cutline.documents.formats.flow import PlainText
from cutline.documents.formats.html import raw_uses
from cutline.documents.markup import SourceText, as_references, as_spaces

NOT_PROSE = re.compile(
    r"^(-{4,}|\.{4,}|/{4,}|\+{4,}|```)\w*[ \t]*\r?\n.*?(?:^\1[ \t]*\r?$|\Z)|^//[^\n]*|`\+[^\n]*?\+`|\+\+[^\n]+?\+\+"
    r"|(?:^\[(?:source|literal|listing|comment)[^\n]*\n(?![-.]{4})|^\r?\n[ \t]+(?![-*.]+ |\d+\. |image:))"
    r"(?:[^\r\n]+\r?\n?)+",
    re.DOTALL | re.MULTILINE,
)
PICTURE = re.compile(r"image:(?<![\w\\]image:)(:?)([^\s:\[][^\[\n]*)\[((?:\\\]|[^\]\n])*)\]")
ATTRIBUTE = re.compile(r"""\s*(?:([\w-]+)\s*=\s*)?("(?:\\.|[^"\\])*"|'[^']*'(?=\s*(?:,|$))|[^,]*)\s*(?:,|$)""")
ABOVE_BLOCK = re.compile(r"^(?:\.(\w.*?)\r?\n)?(?:\[(.*)\]\r?\n)?(?:\.(\w.*?)\r?\n)?\Z", re.MULTILINE)
"""A block's title and attributes, which may stand on the lines above it in either order."""
HEADING = re.compile(r"=+ +(?P<title>.+)")


def read(data: bytes, follow: FollowAddress) -> Document:
    source = SourceText(data)
    check_picture_count(count := source.text.count("image:"))
    blocks = NOT_PROSE.finditer(source.text) if "+++" in source.text else ()
    raw = [block.span() for block in blocks if block[0].startswith("+++")]
    uses = [*(_uses(source, follow) if count else ()), *raw_uses(source.text, raw, follow, source.line)]
    return Document(sorted(uses, key=lambda use: use.line), source.edited)


def _uses(source: SourceText, follow: FollowAddress) -> Iterator[PictureUse]:
    surroundings = PlainText(source.text, HEADING, "image::").surroundings
    text = NOT_PROSE.sub(as_spaces, source.text)
    defined = dict(re.findall(r"^:([\w-]+): +(.*?)\r?$", text, re.MULTILINE))

    def expanded(value: str) -> str:
        return re.sub(r"\{([\w-]+)\}", lambda name: defined.get(name[1], name[0]), value)

    for picture in PICTURE.finditer(text):
        line_start = text.rfind("\n", 0, picture.start()) + 1
        if picture[1] and text[line_start : picture.start()].rpartition("|")[2].strip("\ufeff "):
            continue
        head = ABOVE_BLOCK.search(text, max(line_start - 1000, 0), line_start) if picture[1] else None
        listed = list(ATTRIBUTE.finditer(text, *picture.span(3)))
        upper = ATTRIBUTE.finditer(text, *head.span(2)) if head and head[2] else ()
        named = {it[1]: it for it in (*upper, *listed) if it[1]}
        own = named.get("alt") or (None if listed[0][1] else listed[0])
        address, link = expanded(picture[2]), _value(named["link"][2]) if "link" in named else ""
        if is_local(address) and not address.startswith("/") and "imagesdir" in defined:
            address = f"{expanded(defined['imagesdir']).rstrip('/')}/{address}"
        yield PictureUse(
            line=source.line(picture.start()),
            address=address,
            alt=_value(own[2]) if own and own[2] else None,
            is_decorative=bool(own and own[2] == '""' and not link),
            is_computed=bool(own and re.search(r"(?<!\\)\{[\w-]+\}", own[2])),
            picture=partial(follow, address),
            surroundings=partial(surroundings, picture.start(), (head and (head[1] or head[3])) or "", link),
            rewrite=partial(_set_alt, picture, own),
        )


def _value(value: str) -> str:
    is_quoted = len(value) > 1 and value[0] == value[-1] and value[0] in "\"'"
    return unescape(re.sub(r"\\([\]\"])", r"\1", value[1:-1] if is_quoted else value.strip()))


def _set_alt(picture: re.Match[str], own: re.Match[str] | None, alt: str | None) -> list[TextEdit]:
    """Without quotes, a comma would make the rest of the text the picture's width."""
    value = "" if alt is None else '"' + as_references(alt, '"[]{|\\&<>*_#`+^~$') + '"'
    if own:
        return [TextEdit(*own.span(2), value)]
    return [TextEdit(picture.start(3), picture.start(3), value and f"{value},")]
