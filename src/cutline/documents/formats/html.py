"""HTML and XHTML: `img`, image buttons, inline SVG, and whatever has the role of a picture."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from urllib.parse import urljoin

from cutline.documents.addresses import PICTURE_SUFFIX, is_local
from cutline.documents.document import Document, FollowAddress, PictureUse, Rewrite, TextEdit
from cutline.documents.formats.expressions import BLANK, PageTemplate, blank_templates
from cutline.documents.formats.page import Page, is_hidden, text_of
from cutline.documents.markup import (
    AT,
    Element,
    LineOf,
    SourceText,
    Tag,
    as_spaces,
    blank_except,
    collapsed,
    escaped,
    offset,
    parse_html,
    with_offsets,
)
from cutline.errors import PhotoError
from cutline.record import Span

TAGS = "img|input|svg|symbol"
ROLE = re.compile(r"""role=["']?img""")
BOUND = r"(?:.*[:@]|\[(?:attr\.)?|ng-)(?:{})\]?"
"""An attribute whose value is code, as in Vue or Angular."""
BOUND_TEXT = re.compile(rf".*{BLANK}.*|v-bind|{BOUND.format('alt|aria-label')}")
BOUND_SOURCE = re.compile(BOUND.format("src|srcset"))
LAZY_SOURCE = re.compile(r"data-(?:lazy-?|original-)?src|data-(?:original|lazy|echo)")
SOURCE_SETS = ("data-srcset", "data-lazy-srcset", "srcset")
CANDIDATE = re.compile(r"[\s,]*(\S*[^\s,])(?:,|\s+([\d.]+)[wx][^,]*)?")
BACKGROUND = re.compile(r"""url\(\s*["']?([^"')]*)""")
CDATA = re.compile(r"<!\[CDATA\[.*?(?:\]\]>|\Z)", re.DOTALL)
SHAPES = ("path", "rect", "circle", "ellipse", "line", "polyline", "polygon", "text", "image", "use")
XLINK = ' xmlns:xlink="http://www.w3.org/1999/xlink"'
NOT_XML = re.compile(rf"""\s(?:[\w:-]+="{BLANK}+"|{BLANK}+|[:@][\w.-]+(?:="[^"]*")?)""")
JSX_STYLE = re.compile(r"(?<=\s)(stroke|fill|clip|stop)(Width|Line[a-z]+|Dasharray|Opacity|Rule|Path|Color)(?==)")


def read(data: bytes, follow: FollowAddress) -> Document:
    source = SourceText(data, is_markup=True, ascii_means="ascii")
    template = PageTemplate(source.text, blank_templates(source.text))
    pictures = Pictures(template, with_picture_offsets(template.blanked), follow, source.line)
    return Document([replace(pictures.use(it), layout=_layout(it)) for it in pictures.elements()], source.edited)


def read_xhtml(data: bytes, follow: FollowAddress) -> Document:
    source = SourceText(data, is_markup=True)
    return Document(xhtml_uses(source, follow), source.edited)


def xhtml_uses(source: SourceText, follow: FollowAddress) -> list[PictureUse]:
    """The HTML parser takes `<title/>` as XML does, and does not stop at a stray end tag."""
    return _uses(CDATA.sub(as_spaces, source.text), source.text, follow, source.line, is_xml=True)


def raw_uses(text: str, blocks: Sequence[Span], follow: FollowAddress, line: LineOf) -> list[PictureUse]:
    """The pictures in the blocks of HTML that another format passes through."""
    return _uses(blank_except(text, blocks), text, follow, line, is_xml=False) if blocks else []


def _uses(html: str, text: str, follow: FollowAddress, line: LineOf, *, is_xml: bool) -> list[PictureUse]:
    if AT not in (html := with_picture_offsets(html)):
        return []
    pictures = Pictures(PageTemplate(text, text), html, follow, line, is_xml=is_xml)
    return list(map(pictures.use, pictures.elements()))


def with_picture_offsets(html: str, start: int = 0) -> str:
    """The HTML, in which each tag that may be a picture carries its own offset."""
    names = rf"{TAGS}|\w+(?=\s[^<>]*{ROLE.pattern})" if ROLE.search(html) else TAGS
    return with_offsets(html, names, start=start)


class Pictures:
    """The pictures in `html`, whose tags carry their offsets in `template`."""

    def __init__(
        self, template: PageTemplate, html: str, follow: FollowAddress, line: LineOf, *, is_xml: bool = False
    ) -> None:
        self.page = Page(parse_html(html), follow)
        self._template, self._text = template, template.blanked
        self._line, self._is_xml = line, is_xml

    def elements(self) -> Iterator[Element]:
        return (it for it in self.page.root.xpath(f"//*[@{AT}]") if _is_picture(it))

    def use(self, element: Element, rewrite: Rewrite | None = None) -> PictureUse:
        """`rewrite` is for an element that stands for other markup."""
        label, has_alt = self.page.label(element), element.tag in ("img", "input")
        alt = label or (element.get("alt") if has_alt else text_of(element.find("title")) or element.get("title"))
        is_presentation = element.get("role") in ("presentation", "none")
        is_silent = is_presentation or is_hidden(element)
        if has_alt:
            is_fixed = bool(label) or is_silent
        else:
            is_fixed = bool(element.get("aria-labelledby")) or is_hidden(element.getparent())
        is_decorative = is_silent or alt == ""
        if is_decorative and not (is_fixed or is_presentation) and self.page.needs_name(element):
            alt, is_decorative = "", False
        address, expression = self._address(element)
        picture: Callable[[], bytes] = partial(self.page.follow, address)
        if not address and (expression or element.tag == "svg"):
            picture = _unknown if expression else partial(self._drawing, element)
        is_computed = _has_computed_text(element)
        if is_computed and expression and self._repeats_source(element):
            alt, is_computed, is_fixed = address or expression[:100], False, True
        return PictureUse(
            line=self._line(offset(element)),
            address=address,
            name=expression[:100],
            alt=alt or "" if rewrite else alt,
            is_decorative=is_decorative,
            is_computed=is_computed,
            picture=picture,
            surroundings=partial(self.page.surroundings, element),
            rewrite=None if is_fixed else rewrite or partial(self._set_alt if has_alt else self._set_label, element),
        )

    def _address(self, element: Element) -> tuple[str, str]:
        """The picture's address, and the expression that gives it, if there is one."""
        address = _source(element)
        bound = next((value or name[1:] for name, value in element.items() if BOUND_SOURCE.fullmatch(name)), "")
        if bound or BLANK in address:
            expression = collapsed(bound or self._template.expression(address, offset(element)) or "…")
            return self._template.address(expression, self.page.follow), expression
        base = self.page.base
        if base and BLANK not in base and address and is_local(address) and not address.startswith("/"):
            address = base[: base.rfind("/") + 1] + address if is_local(base) else urljoin(base, address)
        return address, ""

    def _repeats_source(self, element: Element) -> bool:
        """In `src={logo} alt={logo}`, the text is the picture's address."""
        written = Tag(self._text, offset(element)).values(self._template.source)
        return any(written.get(f"{it}src") and written[f"{it}src"] == written.get(f"{it}alt") for it in ("", ":"))

    def _drawing(self, svg: Element) -> bytes:
        """An inline SVG as a file of its own, with the symbols that it uses from elsewhere on the page."""
        shared = (self.page.by_id.get(_reference(use).removeprefix("#")) for use in svg.iter("use"))
        symbols = {offset(it) for it in shared if it is not None and it.tag == "symbol" and it.get(AT)}
        tag = Tag(self._text, offset(svg))
        whole, inside = tag.outer(), tag.end - tag.start
        drawn = whole[:inside] + "".join(Tag(self._text, at).outer() for at in sorted(symbols)) + whole[inside:]
        drawn = JSX_STYLE.sub(lambda name: f"{name[1]}-{name[2].lower()}", NOT_XML.sub("", drawn))
        declared = "" if "xmlns:xlink" in whole[:inside] else XLINK
        return (drawn[:4] + declared + drawn[4:]).replace("&nbsp;", " ").encode(errors="replace")

    def _set_alt(self, element: Element, alt: str | None) -> list[TextEdit]:
        return Tag(self._text, offset(element)).set({"alt": alt})

    def _set_label(self, element: Element, alt: str | None) -> list[TextEdit]:
        tag = Tag(self._text, offset(element))
        if alt is None:
            title = re.compile("<title>[^<]*</title>").match(self._text, tag.end)
            return [TextEdit(*title.span(), "")] if title else tag.set({"aria-label": None, "aria-hidden": None})
        if not alt:
            return tag.set({"aria-hidden": "true"})
        if self._is_xml and not element.get("role") and element.find("title") is None and not is_hidden(element):
            return [TextEdit(tag.end, tag.end, f"<title>{escaped(alt)}</title>")]  # EPUB 2 allows no ARIA
        return tag.set({"role": "img", "aria-label": alt, "aria-hidden": None})


def _is_picture(element: Element) -> bool:
    """What is inside an SVG or something with the role of a picture is a piece of that."""
    ancestors = element.iterancestors()
    if not element.get(AT).isdigit() or any(it.tag == "svg" or it.get("role") in ("img", "math") for it in ancestors):
        return False
    if element.tag != "svg":
        return "img" in (element.tag, element.get("role")) or element.get("type", "").lower() == "image"
    # An SVG that only defines symbols, or that holds links, is not a picture.
    is_drawn = any(next(shape.iterancestors("defs", "symbol"), None) is None for shape in element.iter(*SHAPES))
    return is_drawn and element.find(".//a") is None


def _has_computed_text(element: Element) -> bool:
    text = element.get("alt", "") + element.get("aria-label", "")
    return BLANK in text or any(map(BOUND_TEXT.fullmatch, element.keys()))


def _source(element: Element) -> str:
    if element.tag == "svg":  # a book's cover is often one picture in an SVG frame
        shapes = list(element.iter(*SHAPES))
        return _reference(shapes[0]) if [shape.tag for shape in shapes] == ["image"] else ""
    if element.tag not in ("img", "input"):
        inner, background = element.find(".//img"), BACKGROUND.search(element.get("style", ""))
        return background[1] if background else "" if inner is None else _source(inner)
    # On a page that loads its pictures late, `src` is a stand-in.
    values = {name: value.strip() for name, value in element.items() if value.strip()}
    if lazy := next(filter(LAZY_SOURCE.fullmatch, values), None):
        return str(values[lazy])
    source: str = values.get("src") or values.get("img") or values.get("image") or values.get("sources") or ""
    if source and not source.startswith("data:") and values.keys().isdisjoint(SOURCE_SETS[:2]):
        return source
    holders = (element, *next(element.iterancestors("picture"), element).iter("source"))
    others = [_largest(it.get(name, "")) for it in holders for name in SOURCE_SETS]
    others += (value for name, value in values.items() if name[:5] == "data-" and re.search(PICTURE_SUFFIX, value))
    is_stand_in = "lazy" in element.get("class", "")
    return next((it for it in others if it and not it.startswith("data:")), "" if is_stand_in else source)


def _layout(element: Element) -> str:
    outline = [f"{it.tag}.{it.get('class', '')}" for it in element.iterancestors() if it.tag not in ("html", "body")]
    return " ".join([*outline, *(it.get("d") or _reference(it) for it in element.iter(*SHAPES))])


def _unknown() -> bytes:
    raise PhotoError("its address is an expression, so Cutline cannot tell which picture it is")


def _reference(element: Element) -> str:
    return str(next((value for name, value in element.items() if name.endswith("href")), ""))


def _largest(srcset: str) -> str:
    candidates = CANDIDATE.findall(srcset)
    return str(max(candidates, key=lambda it: (len(it[1].partition(".")[0]), it[1]), default=[""])[0])
