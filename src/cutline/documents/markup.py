"""Markup that is parsed for its meaning, and edited in its source so that every other byte stays.

A parser does not say where a tag stood. So whatever looks like one of the tags of interest is first given its offset
as an attribute. Those in a comment or a script then never become elements, and the rest know their place.
"""

import codecs
import re
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from html import escape
from typing import Any

from lxml import etree

from cutline.documents.document import DocumentError, TextEdit, check_picture_count, spliced
from cutline.files import encoding_of
from cutline.record import Span

Element = Any
LineOf = Callable[[int], int]
"""The line number of an offset."""

AT = "cutline-at"
MAX_TAGS = 2_000_000
"""A parsed tag takes about 150 bytes."""
BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
CONTINUATION = re.compile(rb"[\x80-\xbf]")
TAG_NAME = re.compile(r"<([^\s/>]+)")
ATTRIBUTE = re.compile(r"""[\s/]*+([^\s/>][^\s/>=]*)(?:\s*=\s*("[^"]*"|'[^']*'|[^\s>]*))?""")
# Braces would open a template's expression, and a bar would end a cell of a Markdown table.
_SPECIAL = str.maketrans({"{": "&#123;", "|": "&#124;", '"': "&quot;", "\n": "&#10;", "\r": "&#13;", "\t": "&#9;"})


class SourceText:
    """A file's text with its own line ends and byte order mark. Markup may declare its encoding."""

    def __init__(self, data: bytes, *, is_markup: bool = False, ascii_means: str = "utf-8") -> None:
        try:
            self._encoding = _encoding(data, is_markup, ascii_means)
            self._data, self._decoded = data, data.decode(self._encoding, "surrogateescape")
        except (UnicodeError, LookupError) as error:
            raise DocumentError("it is not text, or its encoding is unclear; save it as UTF-8") from error
        self.text = re.sub(r"\r(?!\n)", "\n", self._decoded)

    def line(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset) + 1

    def edited(self, edits: Iterable[TextEdit]) -> bytes:
        """Outside Unicode, new letters become character references, which are right in any encoding."""
        if self._decoded.encode(self._encoding, "surrogateescape") != self._data:
            raise DocumentError(f"it cannot be written back unchanged in {self._encoding}; save it as UTF-8")
        if not self._encoding.startswith("utf"):
            edits = (replace(it, text=it.text.encode("ascii", "xmlcharrefreplace").decode()) for it in edits)
        return spliced(self._decoded, edits).encode(self._encoding, "surrogateescape")

    @cached_property
    def _line_starts(self) -> list[int]:
        return [found.end() for found in re.finditer("\n", self.text)]


def _encoding(data: bytes, is_markup: bool, ascii_means: str) -> str:
    if is_markup and not data.startswith(BYTE_ORDER_MARKS):
        from w3lib.encoding import html_body_declared_encoding

        if declared := html_body_declared_encoding(data[:4096]):
            return declared
    name = codecs.lookup(encoding_of(data)).name.removesuffix("-sig")
    if name == "utf-8" and data.isascii():
        return ascii_means
    return name + ("-le" if data.startswith(b"\xff") else "-be") if name in ("utf-16", "utf-32") else name


class Utf8Text:
    """For parsers that count bytes."""

    def __init__(self, text: str) -> None:
        self.data = text.encode(errors="replace")
        self.text = self.data.decode()
        self._continuations = array(
            "L", () if text.isascii() else map(re.Match.start, CONTINUATION.finditer(self.data))
        )

    def offset(self, byte: int) -> int:
        return byte - bisect_left(self._continuations, byte)


def as_spaces(found: re.Match[str]) -> str:
    """A replacement for `re.sub` that hides the match from a parser, and keeps every offset."""
    return " " * len(found[0])


def blank_except(text: str, spans: Iterable[Span]) -> str:
    """The text with spaces for all but those spans and the line ends."""
    kept = list(re.sub(r"[^\r\n]", " ", text))
    for start, end in spans:
        kept[start:end] = text[start:end]
    return "".join(kept)


def with_offsets(text: str, names: str, *, quote: str = "", start: int = 0) -> str:
    """`names` is a pattern. In HTML the offset needs no quotes, which would end a value that the tag stands in."""
    tags = re.compile(rf"<(?:{names})(?=[\s/>])", re.IGNORECASE)
    check_picture_count(sum(1 for _ in tags.finditer(text)))
    return tags.sub(lambda tag: f"{tag[0]} {AT}={quote}{start + tag.start()}{quote} ", text)


def offset(element: Element) -> int:
    return int(element.get(AT))


def parse_html(text: str) -> Element:
    _check_tag_count(text)
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True)
    # Browsers show what follows these tags too.
    root = etree.fromstring(re.sub(r"</(?:body|html)\s*>", "", text, flags=re.I).encode(errors="replace"), parser)
    if parser.error_log.filter_from_fatals():
        raise DocumentError("its tags are nested too deeply")
    return etree.Element("html") if root is None else root


def parse_xml(text: str, name: str) -> Element:
    _check_tag_count(text)
    parser = etree.XMLParser(encoding="utf-8", resolve_entities=False, huge_tree=True)
    try:
        return etree.fromstring(text.encode(errors="replace"), parser)
    except etree.XMLSyntaxError as error:
        raise DocumentError(f"its part {name} is damaged: {error.msg}") from error


def _check_tag_count(text: str) -> None:
    if text.count("<") > MAX_TAGS:
        raise DocumentError(f"a page of it is over the limit of {MAX_TAGS:,} tags")


def local_name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def attribute(element: Element, name: str) -> str:
    """The value of the attribute of that name in any namespace, or an empty string."""
    values = () if element is None else (value for key, value in element.items() if key.rpartition("}")[2] == name)
    return next(iter(values), "")


def collapsed(text: str | None) -> str:
    return " ".join((text or "").split())


def escaped(text: str) -> str:
    return escape(text, quote=False).translate(_SPECIAL)


def as_references(text: str, characters: str) -> str:
    return text.translate({ord(character): f"&#{ord(character)};" for character in characters})


class Tag:
    """A start tag in its source."""

    def __init__(self, text: str, start: int) -> None:
        opening = TAG_NAME.match(text, start)
        assert opening
        self._text, self.start, self.name = text, start, opening[1]
        self._attributes: dict[str, re.Match[str]] = {}
        self._last = opening.end()
        while found := ATTRIBUTE.match(text, self._last):
            self._attributes.setdefault(found[1].lower(), found)
            self._last = found.end()
        self.end = text.find(">", self._last) + 1
        self.is_empty = "/" in text[self._last : self.end]

    def values(self, source: str) -> dict[str, str]:
        """The attributes as they are written in `source`, which has the same offsets."""
        return {name: source[slice(*found.span(2))] for name, found in self._attributes.items()}

    def set(self, values: Mapping[str, str | None]) -> list[TextEdit]:
        """None takes an attribute away."""
        edits: list[TextEdit] = []
        for name, value in values.items():
            old = self._attributes.get(name)
            if value is None:
                edits += [TextEdit(*old.span(), "")] if old else []
            elif old and (old[2] or "").startswith("'"):
                edits.append(TextEdit(*old.span(2), "'" + escaped(value).replace("'", "&#39;") + "'"))
            elif old:
                edits.append(TextEdit(old.end(1), old.end(), f'="{escaped(value)}"'))
            else:
                edits.append(TextEdit(self._last, self._last, f' {name}="{escaped(value)}"'))
        return edits

    def append(self, markup: str) -> TextEdit:
        """An edit that adds `markup` after the element's last child."""
        if self.is_empty:
            return TextEdit(self._last, self.end, f">{markup}</{self.name}>")
        return TextEdit(closing := self._closing()[0], closing, markup)

    def outer(self) -> str:
        """The whole element."""
        return self._text[self.start : self.end if self.is_empty else self._closing()[1]]

    def _closing(self) -> tuple[int, int]:
        depth = 1
        for tag in re.compile(rf"<(/?){re.escape(self.name)}(?=[\s/>])[^>]*>", re.I).finditer(self._text, self.end):
            depth += -1 if tag[1] else not tag[0].endswith("/>")
            if not depth:
                return tag.span()
        return self.end, self.end
