"""Markdown and MDX, with what MyST, MkDocs, Hugo, Pandoc, Quarto and Obsidian add.

The text is rendered to HTML in which each picture knows its offset in the source, and then read as any page is.
The parser knows only CommonMark, so each extension is first replaced by something of the same length that it knows.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from html import escape
from typing import Any

import pyromark

from cutline.documents.document import Document, DocumentError, FollowAddress, PictureUse, Rewrite, TextEdit, spliced
from cutline.documents.formats import markdown_pictures as pictures
from cutline.documents.formats import rst
from cutline.documents.formats.expressions import (
    BLANK,
    COMPONENT_TAG,
    PageTemplate,
    as_html_tags,
    blank_props,
    blank_templates,
)
from cutline.documents.formats.html import Pictures, with_picture_offsets
from cutline.documents.formats.markdown_pictures import MarkdownDialect, MarkdownPicture
from cutline.documents.markup import AT, LineOf, SourceText, Utf8Text, as_spaces, blank_except, offset
from cutline.record import Span

OPTIONS = pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_FOOTNOTES | pyromark.Options.ENABLE_DEFINITION_LIST
BLOCKS = frozenset(("Paragraph", "Item", "TableCell", "HtmlBlock", "DefinitionListTitle", "DefinitionListDefinition"))
MAX_DEPTH = 20

FILL, FIRST_STAND_IN, MAX_STAND_INS = "\x03", 0xF0000, 0x20000
STAND_IN = re.compile(f"[\U000f0000-\U0010ffff{FILL}]{FILL}*")
"""A private character that stands for a piece of HTML, and filling up to the length of its source."""

MAY_HAVE_PICTURE = re.compile(r"!\[|<[a-zA-Z]|\{(?:figure|image|eval-rst)\}|\{\{[<%]")
FRONT_MATTER = re.compile(r"\A(---|\+\+\+)[ \t]*\r?\n(?=[\w#\"']).*?^(?:\1|\.\.\.)[ \t]*\r?$", re.DOTALL | re.MULTILINE)
MDX_CODE = re.compile(r"i(?<![^\n]i)mport .*|\{/\*[^`]*?\*/\}")
INDENTED_BOX = re.compile(r"[!?=][!?=]{2}[!+]* (?=[\w\"])")
"""MkDocs' admonitions and tabs, whose content is indented as a list item's is."""
COLON_FENCE = re.compile(
    r"(:::++)(\{(?:figure|image|code[\w-]*)\}.{0,20000}?^[ \t>]*)\1(?!:)", re.DOTALL | re.MULTILINE
)
SIZE = re.compile(r" =\d*x\d*(?=\))")
ATTRIBUTES = re.compile(rf"[)\]]{pictures.ATTRIBUTES.pattern}")
DIRECTIVE = re.compile(r"\s*\{([\w:-]+)\}\s*(.*?)\s*")
HOLDS_PROSE = re.compile(
    "admonition|attention|caution|danger|error|hint|important|note|seealso|tip|warning|margin|sidebar|aside|topic"
    "|dropdown|toggle|div|container|only|epigraph|exercise|solution|(?:list-)?table|figure.*|image"
    "|(?:tab|grid|card|prf:).*"
)

Events = Iterator[tuple[Any, Any]]


def read(data: bytes, follow: FollowAddress, dialect: MarkdownDialect = "commonmark") -> Document:
    source = SourceText(data)
    start = int(source.text.startswith("\ufeff"))
    uses = Markdown(source.text, dialect).uses([(start, len(source.text))], follow, source.line)
    return Document(uses, source.edited)


@dataclass(frozen=True)
class _Passage:
    """Text that is parsed by itself: a file, a notebook's cell, or the inside of a directive."""

    text: Utf8Text
    start: int
    depth: int

    def span(self, place: Any) -> Span:
        return self.start + self.text.offset(place["start"]), self.start + self.text.offset(place["end"])


class Markdown:
    def __init__(self, source: str, dialect: MarkdownDialect = "commonmark") -> None:
        self._source = source
        self._dialect: MarkdownDialect = "quarto" if dialect == "commonmark" and "fig-alt=" in source else dialect
        self._is_mdx = dialect in ("mdx", "docusaurus")
        blanked = blank_templates(blank_props(source))
        self._template = PageTemplate(source, as_html_tags(blanked) if self._is_mdx else blanked)
        self._rewrites: dict[int, Rewrite] = {}
        self._stand_ins: list[str] = []
        self._rst: list[Span] = []

    def uses(self, cells: Sequence[Span], follow: FollowAddress, line: LineOf) -> list[PictureUse]:
        """Each of the `cells` is parsed by itself, and together they make one page."""
        if not MAY_HAVE_PICTURE.search(self._source):
            return []
        html = "".join(self._render(self._as_commonmark(*cell), cell[0]) for cell in cells)
        if self._stand_ins or FILL in html:
            html = STAND_IN.sub(
                lambda it: "" if it[0][0] == FILL else self._stand_ins[ord(it[0][0]) - FIRST_STAND_IN], html
            )
        found = Pictures(self._template, html, follow, line)
        uses = [found.use(element, self._rewrites.get(offset(element))) for element in found.elements()]
        return uses + rst.uses(blank_except(self._source, self._rst), follow, line) if self._rst else uses

    def _as_commonmark(self, start: int, end: int) -> str:
        source, text = self._source[start:end], self._template.blanked[start:end]
        text = FRONT_MATTER.sub(as_spaces, text if text.isascii() else STAND_IN.sub(as_spaces, text))
        if "{{" in source:  # these were blanked as a template's expressions
            text = self._with_embeds(text, start, pictures.SHORTCODE.finditer(source), pictures.shortcode)
        text = self._with_embeds(text, start, pictures.WIKI_EMBED.finditer(text), pictures.wiki_embed)
        text = COMPONENT_TAG.sub(partial(self._tag, start), MDX_CODE.sub(as_spaces, text) if self._is_mdx else text)
        if self._is_mdx:  # it has no indented code
            return _dedent(text, r"[ \t]+")
        text = ATTRIBUTES.sub(lambda it: it[0][0].ljust(len(it[0]), FILL), SIZE.sub(as_spaces, text))
        text = INDENTED_BOX.sub(lambda it: "-   ".ljust(len(it[0]), FILL) if _opens_line(it) else it[0], text)
        return COLON_FENCE.sub(lambda it: it[2].join(["~" * len(it[1])] * 2), text)

    def _tag(self, start: int, tag: re.Match[str]) -> str:
        """A tag would open a block in which Markdown is not read."""
        is_open = self._is_mdx or re.search(r"\smarkdown\b", tag[0]) or BLANK in tag[0]
        return self._stand_in(tag, with_picture_offsets(tag[0], start + tag.start())) if is_open else tag[0]

    def _with_embeds(
        self, text: str, start: int, matches: Iterator[re.Match[str]], parse: Callable[[str, int], MarkdownPicture]
    ) -> str:
        edits = []
        for found in matches:
            at = start + found.start()
            edits.append(TextEdit(*found.span(), self._stand_in(found, self._html(at, parse(self._source, at)))))
        return spliced(text, edits)

    def _stand_in(self, found: re.Match[str], html: str) -> str:
        if len(self._stand_ins) == MAX_STAND_INS:
            raise DocumentError(f"it is over the limit of {MAX_STAND_INS:,} components")
        self._stand_ins.append(STAND_IN.sub("", html))
        return chr(FIRST_STAND_IN + len(self._stand_ins) - 1).ljust(len(found[0]), FILL)

    def _render(self, text: str, start: int, depth: int = 0) -> str:
        passage, html = _Passage(Utf8Text(text), start, depth), list[str]()
        links = self._definition if depth else None
        events: Events = pyromark.events_with_range(text, options=OPTIONS, merge_text=True, broken_link_callback=links)
        for event, place in events:
            if "Text" in event:
                html.append(event["Text"].replace("&", "&amp;").replace("<", "&lt;"))
                continue
            kind, value = (event, None) if isinstance(event, str) else event.popitem()
            if value is None:  # a break or a rule
                html.append(" ")
            elif kind in ("Start", "End"):
                name, fields = (value, None) if isinstance(value, str) else value.popitem()
                if name in BLOCKS:
                    html.append("<br>")
                elif name == "Heading":
                    html.append("<h2>" if kind == "Start" else "</h2>")
                elif name == "Link":
                    html.append(f'<a href="{_plain(fields["dest_url"])}">' if fields else "</a>")
                elif name == "Image":
                    html.append(self._image(passage, fields, place, events))
                elif name == "CodeBlock":
                    html.append(self._fence(passage, fields, place, events))
            elif kind in ("Html", "InlineHtml"):
                first, last = passage.span(place)
                html.append(with_picture_offsets(text[first - start : last - start], first))
            elif kind == "Code":
                html.append(_plain(value))
        return "".join(html)

    def _image(self, passage: _Passage, link: Any, place: Any, events: Events) -> str:
        start, end = passage.span(place)
        words, label_end, depth = [], start + 2, 1
        for event, inner in events:
            kind, value = ("Text", " ") if isinstance(event, str) else event.popitem()
            if not (depth := depth + (kind == "Start") - (kind == "End")):
                break
            if kind in ("Text", "Code"):
                words.append(value)
            label_end = passage.span(inner)[1]
        label = start + 2, self._source.index("]", label_end)
        return self._html(start, pictures.image(self._source, label, end, "".join(words), link, self._dialect))

    def _fence(self, passage: _Passage, block: Any, place: Any, events: Events) -> str:
        """A MyST directive may hold a picture or prose. Any other block is code."""
        content, (start, end) = "", passage.span(place)
        for event, inner in events:
            if "End" in event:
                break
            content, end = content + event["Text"], passage.span(inner)[1]
        directive = DIRECTIVE.fullmatch(block["Fenced"]) if block != "Indented" else None
        if directive and directive[1] == "eval-rst":
            self._rst.append((start, end))
        if not (directive and HOLDS_PROSE.fullmatch(directive[1]) and passage.depth < MAX_DEPTH):
            return f"<pre>{_plain(content)}</pre>"
        name, argument, options = *directive.groups(), pictures.directive_options(content)
        text, at = passage.text.text, start - passage.start
        lines = text[at : end - passage.start].split("\n", len(options.splitlines()) + 1)
        rest = f"\n{lines[-1]}" if content[len(options) :].strip() else ""
        margin = at - text.rfind("\n", 0, at) - 1
        body = rest and self._render(_dedent(rest, rf"[ \t>]{{0,{margin}}}"), end - len(rest), passage.depth + 1)
        if name in ("figure", "image") and argument and not argument.startswith("#"):  # that names a notebook's cell
            picture = pictures.directive(self._source, start, argument, options)
            return f"<figure>{self._html(start, picture)}<figcaption>{body}</figcaption></figure>"
        return f"<div>{body}</div>"

    def _html(self, start: int, picture: MarkdownPicture) -> str:
        self._rewrites[start] = picture.rewrite
        alt = "" if picture.alt is None else f' alt="{_plain(picture.alt)}"'
        html = f'<img {AT}={start} src="{_plain(picture.address)}" title="{_plain(picture.caption)}"{alt}>'
        return f'<a href="{_plain(picture.link)}">{html}</a>' if picture.link else html

    def _definition(self, link: Any) -> tuple[str, str] | None:
        """A reference inside a directive is defined outside it."""
        found = self._definitions.get(link["reference"].casefold())
        return found and (found["dest"], found["title"] or "")

    @cached_property
    def _definitions(self) -> dict[str, Any]:
        found = pyromark.reference_definitions(Utf8Text(self._template.blanked).text, options=OPTIONS)
        return {label.casefold(): definition for label, definition in found.items()}


def _plain(text: str) -> str:
    return escape(STAND_IN.sub("", text)) if text else ""


def _dedent(text: str, margin: str) -> str:
    """Each line's margin moves to the end of the line before, so that its words keep their offsets."""
    return re.sub(rf"(\r?\n)({margin})", lambda found: " " * len(found[2]) + found[1], text)


def _opens_line(found: re.Match[str]) -> bool:
    before = found.string[max(found.start() - 100, 0) : found.start()]
    return not before.rpartition("\n")[2].strip(" \t>")
