"""JSX, Vue, Svelte and Astro. Their code is blanked, and what is left is read as HTML."""

import re
from functools import cache
from typing import TYPE_CHECKING

from cutline.documents.document import Document, DocumentError, FollowAddress
from cutline.documents.formats.expressions import (
    BLANK,
    BRACES,
    COMPONENT_TAG,
    PageTemplate,
    as_blanks,
    as_html_tags,
    blank_prop,
    blank_props,
    blank_templates,
)
from cutline.documents.formats.html import Pictures, with_picture_offsets
from cutline.documents.markup import SourceText, Utf8Text, as_spaces

if TYPE_CHECKING:
    from tree_sitter import Parser, Query

PICTURE_TAG = re.compile(r"<(?:[\w.:-]*(?i:img|image|picture)|svg|input)[\s/>]|role=.img")
ASTRO_CODE = re.compile(r"\A\W*?---\r?\n.*?^---|\{\s*/\*.*?\*/\s*\}", re.DOTALL | re.MULTILINE)
TEXT_EXPRESSION = re.compile(r"\{[^{}<>]*\}")
NOT_CODE = ("string_fragment", "template_string", "comment", "regex_pattern", "type_arguments", "type_parameters")
JSX_QUERY = """
[(jsx_opening_element name: (_)) (jsx_self_closing_element) (jsx_closing_element name: (_)) (jsx_text)] @markup
(jsx_expression) @expression
"""


def read_jsx(data: bytes, follow: FollowAddress) -> Document:
    source = SourceText(data)
    return _document(source, _only_jsx(source) if PICTURE_TAG.search(source.text) else "", follow)


def read_vue(data: bytes, follow: FollowAddress) -> Document:
    source = SourceText(data)
    return _document(source, blank_templates(source.text), follow)


def read_svelte(data: bytes, follow: FollowAddress) -> Document:
    source = SourceText(data)
    # Here a quoted value may hold expressions too.
    text = COMPONENT_TAG.sub(lambda tag: re.sub(BRACES, as_blanks, tag[0]), blank_props(source.text))
    return _document(source, TEXT_EXPRESSION.sub(as_blanks, text), follow)


def read_astro(data: bytes, follow: FollowAddress) -> Document:
    source = SourceText(data)
    return _document(
        source, TEXT_EXPRESSION.sub(as_blanks, blank_props(ASTRO_CODE.sub(as_spaces, source.text))), follow
    )


def _document(source: SourceText, blanked: str, follow: FollowAddress) -> Document:
    template = PageTemplate(source.text, as_html_tags(blanked))
    pictures = Pictures(template, with_picture_offsets(template.blanked), follow, source.line)
    # An icon gets its meaning where its component is used, unless it is all of a link or button here.
    elements = (it for it in pictures.elements() if it.tag != "svg" or it.get("role") or pictures.page.needs_name(it))
    return Document(list(map(pictures.use, elements)), source.edited)


def _only_jsx(source: SourceText) -> str:
    from tree_sitter import QueryCursor

    (parser, query), text = _grammar(), Utf8Text(source.text)
    root = parser.parse(text.data.replace(b"&", b"|")).root_node  # the grammar trips over a bare & in JSX
    nodes = [node for captured in QueryCursor(query).captures(root).values() for node in captured]
    kept, blanked_until = [" "] * len(source.text), 0
    for node in sorted(nodes, key=lambda node: node.start_byte):
        start, end = text.offset(node.start_byte), text.offset(node.end_byte)
        if start < blanked_until:
            continue
        code = source.text[start:end]
        if node.type != "jsx_expression":
            # Of a tag that is handed a picture, as in icon={<img />}, only that picture is kept.
            kept[start:end] = " " * len(code) if PICTURE_TAG.search(code, 1) and "<" in code[1:] else code
        elif kept[start] != " ":
            kept[start:end] = blank_prop(code, is_value=bool(node.parent and node.parent.type == "jsx_attribute"))
            blanked_until = end
        elif "<" not in code and not code.startswith("{/*"):
            kept[start] = BLANK
    for tag in PICTURE_TAG.finditer(source.text) if root.has_error else ():
        at = len(source.text[: tag.start()].encode(errors="replace"))
        around = root.named_descendant_for_byte_range(at, at + 1)
        if kept[tag.start()] == " " and around and around.type not in NOT_CODE:
            raise DocumentError(f"its JSX cannot be parsed at line {source.line(tag.start())}")
    return "".join(kept)


@cache
def _grammar() -> "tuple[Parser, Query]":
    """TSX is a superset of JSX."""
    from tree_sitter import Language, Parser, Query
    from tree_sitter_typescript import language_tsx

    language = Language(language_tsx())
    return Parser(language), Query(language, JSX_QUERY)
