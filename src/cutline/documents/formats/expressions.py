"""The expressions in templates and components. They are blanked before parsing, and every offset stays as it was."""

import posixpath
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

from cutline.documents.addresses import PICTURE_SUFFIX
from cutline.documents.document import FollowAddress
from cutline.errors import PhotoError

BLANK = "\ue000"
UNTIL_END = r"(?:(?!\{#|<%|<\?)[^`]){0,5000}?(?:#\}|--\}\}|%>|\?>)"
TEMPLATE_EXPRESSION = re.compile(
    r"\{%-?\s*(comment|highlight)\b.{0,20000}?\{%-?\s*end\1\s*-?%\}"
    r"|\{\{[<%]\s*highlight\b.{0,20000}?/highlight\s*[>%]\}\}"
    r"|\{\{[^{}`]*\}\}|\{%[^{}`]*%\}|\$\{[^{}`<>]*\}"
    rf"|\{{(?:#[\s<-]|\{{!--){UNTIL_END}|<(?:%|\?php|\?=){UNTIL_END}",
    re.DOTALL,
)
"""Of Jinja, Liquid, Hugo, Handlebars, Vue, ERB and PHP."""
BRACES = r"\{(?:[^{}]++|" * 5 + r"\{[^{}]*+\}" + r")*+\}" * 5
COMPONENT_TAG = re.compile(
    rf"""<(?<!\\<)(?<!\]\(<)/?[A-Za-z](?:"[^"]*+"|'[^']*+'|{BRACES}|[^"'{{}}<>`]++){{0,400}}+>"""
)
IN_TAG = re.compile(rf"""(=\s*)?({BRACES})|"[^"]*"|'[^']*'""")
COMPONENT_NAME = re.compile(r"(</?)([A-Z][\w.]*|[a-z]+[:-](?:img|image|picture|link))(?=[\s/>])([^>]*)")
PICTURE_COMPONENT = re.compile(r"(?:img|image|picture)$", re.IGNORECASE)
PICTURE_SOURCE = re.compile(r"[\s:](?:src|srcset|sources|img|image)(?![\w-])", re.IGNORECASE)
COMPONENT = "x"
"""The tag that stands for a component whose content is unknown."""

NAME = re.compile(r"\s*([\w$]+)(?:\.src|\.default)?\s*")
UNDER_BASE = re.compile(r"`?\$?\{\{?[^{}]*(?:base|url|root|public)[^{}]*\}\}?/?([^{}`]+)`?", re.IGNORECASE)
ONE_PATH = re.compile(rf"""[^?+&$]*?["'`]([^"'`{{}}]+{PICTURE_SUFFIX})["'`][^?+&$"'`]*""", re.IGNORECASE)
IMPORT = re.compile(
    r"""(?:^|[>;])[ \t]*(?:(?:import|export)\s+(?:([\w$]+)|\{([^{}]*)\})\s*from\s*"""
    r"""|(?:export )?const ([\w$]+) = (?:require|new URL)\()["']([^"'?]+)""",
    re.MULTILINE,
)
MODULE_ENDINGS = ("", ".js", ".ts", "/index.js", "/index.ts")


@dataclass(frozen=True)
class PageTemplate:
    source: str
    blanked: str

    def expression(self, value: str, after: int) -> str:
        """The source of a blanked value, which is the first of its form after that offset."""
        start = self.blanked.find(value, after)
        return self.source[start : start + len(value)] if start >= 0 else ""

    def address(self, expression: str, follow: FollowAddress) -> str:
        """Where an expression plainly names one file: an import, a path under the site's base, or one quoted path."""
        if name := NAME.fullmatch(expression):
            return _imported(self.source, name[1], follow)
        if path := UNDER_BASE.fullmatch(expression):
            return f"/{path[1]}"
        return path[1] if (path := ONE_PATH.fullmatch(expression[:1000])) else ""


def as_blanks(expression: re.Match[str]) -> str:
    return BLANK * len(expression[0])


def blank_templates(text: str) -> str:
    return TEMPLATE_EXPRESSION.sub(as_blanks, text)


def blank_props(text: str) -> str:
    """The expressions in the tags of MDX, Svelte and Astro."""

    def blank(part: re.Match[str]) -> str:
        return (part[1] or "") + blank_prop(part[2], is_value=bool(part[1])) if part[2] else part[0]

    return COMPONENT_TAG.sub(lambda tag: IN_TAG.sub(blank, tag[0]) if "{" in tag[0] else tag[0], text)


def blank_prop(braces: str, *, is_value: bool) -> str:
    """A value gets quotes for its braces. The shorthand `{alt}` becomes a bound attribute, as Vue writes it."""
    if is_value:
        return f'"{BLANK * (len(braces) - 2)}"'
    return f" :{braces[1:-1]}" if braces[1:-1].isidentifier() else BLANK * len(braces)


def as_html_tags(text: str) -> str:
    """Components get the names of the elements that they stand for. An HTML parser would misread `<Title>`."""

    def rename(tag: re.Match[str]) -> str:
        opening, name, rest = tag.groups()
        if PICTURE_COMPONENT.search(name) and PICTURE_SOURCE.search(rest):
            element = "img"
        else:
            element = "a" if name.lower().endswith("link") else "button" if name.endswith("Button") else COMPONENT
        return opening + element.ljust(len(name)) + rest

    return COMPONENT_NAME.sub(rename, text)


def _imported(source: str, name: str, follow: FollowAddress) -> str:
    """A module that only gathers pictures, such as assets/index.js, is followed one step."""
    module, exported = _imports(source).get(name, ("", ""))
    if not module or re.search(f"{PICTURE_SUFFIX}$", module, re.IGNORECASE):
        return module
    folder, names = _module(module, follow)
    path, _ = names.get(exported, ("", ""))
    return posixpath.join(folder, path.removeprefix("./")) if path.startswith(".") else path


@lru_cache(4)
def _module(name: str, follow: FollowAddress) -> tuple[str, dict[str, tuple[str, str]]]:
    """Its folder, and what it imports."""
    for file in (name + ending for ending in MODULE_ENDINGS):
        with suppress(PhotoError):
            return posixpath.dirname(file), _imports(follow(file).decode(errors="replace"))
    return "", {}


@lru_cache(4)
def _imports(source: str) -> dict[str, tuple[str, str]]:
    """For each name, its module and what it is called there."""
    found = {}
    for default, listed, constant, module in IMPORT.findall(source):
        for words in filter(None, map(str.split, (default or constant or listed).split(","))):
            found[words[-1]] = module, words[0]
    return found
