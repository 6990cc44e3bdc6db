"""The ways in which Markdown's dialects write a picture, and where each keeps its alt text."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from html import unescape
from typing import Literal

from cutline.documents.addresses import PICTURE_SUFFIX
from cutline.documents.document import Rewrite, TextEdit
from cutline.documents.markup import as_references
from cutline.record import Span

MarkdownDialect = Literal["commonmark", "mdx", "docusaurus", "quarto", "pandoc"]

DECORATIVE, DECORATIVE_IN_MDX = "<!-- decorative -->", "{/* decorative */}"
"""Empty brackets are what people leave when they write no text, so they cannot also mean that none is needed."""
MARK = re.compile(f"{re.escape(DECORATIVE)}|{re.escape(DECORATIVE_IN_MDX)}|")
NEEDS_BACKSLASH = r"[\[\]*`]|(?<![^\W_])_|_(?![^\W_])"
NEEDS_REFERENCE = r"[<{|\\]|&(?=#?\w+;)|\$(?=.*\$)|~(?=.*~)"
LABEL_SPECIALS = re.compile(f"({NEEDS_BACKSLASH})|{NEEDS_REFERENCE}")
"""As little as possible is escaped, since MkDocs shows a backslash before anything else, and Hugo may show any."""
SIZE_HINTS = re.compile(
    r"(?:\\?\| ?(?:\d+(?:x\d+)?(?:, \d+%)?|left|right|center)|(?:^| )(?:w|h|width|height):\d\S*){1,4}$"
)
"""Obsidian, Discourse and Marp keep them in the brackets."""

QUOTED = r'"(?:\\.|[^"\\])*+"'
ATTRIBUTES = re.compile(rf'\{{(?![{{%/])(?:{QUOTED}|[^{{}}"\n]){{0,2000}}+\}}')
ATTRIBUTE_SPECIALS = '&<>{}|"\\'
ALT_ATTRIBUTE = re.compile(rf"""{QUOTED}|( ?)(?<![\w-])((?:fig-)?alt)=({QUOTED}|'[^']*'|[^\s}}]+)""")
PARAMETER = re.compile(rf"\s+([\w-]+)\s*=\s*({QUOTED}|`[^`]*`|[^\s\"`>%]+)")
SHORTCODE = re.compile(rf"\{{\{{[<%]\s*figure((?:{PARAMETER.pattern})++)\s*/?[>%]\}}\}}")
WIKI_EMBED = re.compile(rf"!\[\[([^\[\]|#\n]+{PICTURE_SUFFIX})(?:#[^\[\]|\\\n]*)?((?:\\?\|[^\[\]\n]*)?)\]\]", re.I)
OPTIONS = re.compile(r"\s*?---\r?\n.*?^---$|(?:[ \t]*:[\w-]+:.*?(?:\n|\Z)(?::?[ \t]+\S.*?\n)*)*", re.S | re.M)
ALT_OPTION = re.compile(r"^[ \t>]*:?alt:([^\r\n]*(?:\r?\n[ \t>]*?:?[ \t]+(?![\w-]+:)[^\s:>`-][^\r\n]*)*)", re.M)


@dataclass(frozen=True, kw_only=True)
class MarkdownPicture:
    address: str
    alt: str | None
    """Empty for a decoration."""
    caption: str = ""
    link: str = ""
    rewrite: Rewrite


def image(
    source: str, label: Span, end: int, words: str, link: Mapping[str, str], dialect: MarkdownDialect
) -> MarkdownPicture:
    """`![words](a.png){attributes}`, or with a reference. `end` is where the attributes would start."""
    if end == label[1] + 1 and source.startswith("[]", end):
        end += 2
    attributes = ATTRIBUTES.match(source, end) if dialect != "mdx" else None
    after = attributes.end() if attributes else end
    mark = MARK.match(source, after)
    assert mark
    if hints := SIZE_HINTS.search(source[slice(*label)]):
        words = words.removesuffix(hints[0].replace("\\|", "|"))
    # In Pandoc and Quarto, the words of a picture that stands alone are its caption, which readers see.
    is_pandoc = dialect in ("quarto", "pandoc")
    is_figure = dialect == "quarto" and _stands_alone(source, label[0] - 2, mark.end())
    own = next((it for it in ALT_ATTRIBUTE.finditer(source, end, after) if it[2]), None)
    alt = _attribute_value(own[3]) if own else None if is_figure else words or None

    def set_attribute(alt: str | None) -> list[TextEdit]:
        name = own[2] if own else "fig-alt" if dialect == "quarto" else "alt"
        new = f'{name}="{as_references(alt, ATTRIBUTE_SPECIALS)}"' if alt else ""
        if own and attributes and not new and attributes[0][1:-1] == own[0]:
            return [TextEdit(*attributes.span(), "")]
        if own:
            return [TextEdit(*own.span(), new and own[1] + new)]
        at, added = (after - 1, f" {new}") if attributes else (end, f"{{{new}}}")
        return [TextEdit(at, at, added)] if new else []

    def set_label(alt: str | None) -> list[TextEdit]:
        text = LABEL_SPECIALS.sub(lambda it: f"\\{it[1]}" if it[1] else f"&#{ord(it[0])};", alt or "")
        if text and hints and hints[0][0].isalpha():
            text += " "
        edits = [TextEdit(label[0], label[0] + hints.start() if hints else label[1], text)]
        if source[label[1] : end] in ("]", "][]"):  # the old text also names the reference
            edits.append(TextEdit(label[1] + 1, end, f"[{source[slice(*label)]}]"))
        return edits

    def rewrite(alt: str | None) -> list[TextEdit]:
        edits = set_attribute(alt) if own or is_pandoc else set_label(alt)
        if not alt and words and not is_figure and (own or is_pandoc):
            edits += set_label("")
        marker = DECORATIVE_IN_MDX if dialect == "mdx" else DECORATIVE
        return [*edits, TextEdit(*mark.span(), marker if alt == "" else "")]

    return MarkdownPicture(
        address=link["dest_url"],
        alt=alt or "" if mark[0] else alt,
        caption=words if is_figure and words else link["title"],
        rewrite=rewrite,
    )


def wiki_embed(source: str, start: int) -> MarkdownPicture:
    """Obsidian's `![[a.png|text|300]]`."""
    embed = WIKI_EMBED.match(source, start)
    mark = embed and MARK.match(source, embed.end())
    assert embed and mark  # noqa: PT018
    text = SIZE_HINTS.sub("", embed[2])
    bar = "\\|" if source[source.rfind("\n", 0, start) + 1 : start].lstrip(" >").startswith("|") else "|"

    def rewrite(alt: str | None) -> list[TextEdit]:
        new = bar + as_references(alt, "[]|{\\") if alt else ""
        start, marker = embed.start(2), DECORATIVE if alt == "" else ""
        return [TextEdit(start, start + len(text), new), TextEdit(*mark.span(), marker)]

    alt = unescape(text.partition("|")[2]) or ("" if mark[0] else None)
    return MarkdownPicture(address=f"[[{embed[1]}]]", alt=alt, rewrite=rewrite)


def shortcode(source: str, start: int) -> MarkdownPicture:
    """Hugo's `{{< figure src="a.png" >}}`, whose caption serves as its alt text if it has no other."""
    figure = SHORTCODE.match(source, start)
    assert figure
    given = {it[1]: it for it in PARAMETER.finditer(source, *figure.span(1))}
    values = {name: it[2][1:-1].replace('\\"', '"') if it[2][0] in '"`' else it[2] for name, it in given.items()}

    def rewrite(alt: str | None) -> list[TextEdit]:
        value = f"`{alt}`" if alt and "\\" in alt else '"' + (alt or "").replace('"', '\\"') + '"'
        old = given["alt"].span() if "alt" in given else (figure.end(1), figure.end(1))
        return [TextEdit(*old, "" if alt is None else f" alt={value}")]

    return MarkdownPicture(
        address=values.get("src", ""),
        alt=values.get("alt", values.get("caption") or None),
        caption=values.get("caption") or values.get("title", ""),
        link=values.get("link", ""),
        rewrite=rewrite,
    )


def directive(source: str, start: int, address: str, options: str) -> MarkdownPicture:
    """MyST's `figure` and `image`. `start` is that of the fence."""
    alt, link = ALT_OPTION.search(options), re.search(r"^:?target: *(\S+)", options, re.MULTILINE)
    rewrite = partial(_set_option, source, start, len(options.splitlines()))
    return MarkdownPicture(
        address=address, alt=_option_value(alt[1]) if alt else None, link=link[1] if link else "", rewrite=rewrite
    )


def directive_options(content: str) -> str:
    options = OPTIONS.match(content)
    return options[0] if options else ""


def _set_option(source: str, start: int, lines: int, alt: str | None) -> list[TextEdit]:
    """`lines` of options follow the directive's own."""
    below = re.compile(rf"[^\r\n]*(\r?\n|)((?:.*\n?){{{lines}}})").match(source, start)
    assert below
    old = ALT_OPTION.search(source, *below.span(2))
    if alt is None:
        return [TextEdit(old.start() - len(below[1]), old.end(), "")] if old else []
    is_plain = alt[:1].isalnum() and not re.search(r": | #|:$|\{", alt)
    value = alt if is_plain else json.dumps(alt, ensure_ascii=False).replace("{", "\\u007b")
    if old:
        return [TextEdit(*old.span(1), f" {value}")]
    indent = re.sub(r"[^>\s]", " ", source[source.rfind("\n", 0, start) + 1 : start].lstrip("\ufeff"))
    opening = re.compile(r"[ \t>]*---(?=\r?\n)").match(source, *below.span(2))
    at, newline = opening.end() if opening else below.start(1), below[1] or "\n"
    return [TextEdit(at, at, f"{newline}{indent}{'alt' if opening else ':alt'}: {value}")]


def _option_value(option: str) -> str:
    value = " ".join(re.sub(r"\n:", " ", option).split())
    try:
        return str(json.loads(value)) if value.startswith('"') else re.sub(r"^'(.*)'$|^[|>]-? ", r"\1", value)
    except ValueError:
        return value


def _attribute_value(value: str) -> str:
    return unescape(value[1:-1].replace('\\"', '"') if value[0] in "\"'" else value)


def _stands_alone(source: str, start: int, end: int) -> bool:
    before = source[max(start - 100, 0) : start].rpartition("\n")[2]
    return not (before.strip(" \t>\ufeff") or source[end : end + 100].partition("\n")[0].strip())
