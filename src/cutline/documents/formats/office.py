"""What Word and PowerPoint share: parts, their relationships, and drawings that hold a picture."""

import io
import posixpath
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from itertools import islice

from cutline.documents.archive import ZipArchive, resolved
from cutline.documents.document import Control, DocumentError, PictureUse, Surroundings, TextEdit
from cutline.documents.findings import classify
from cutline.documents.markup import Element, Tag, attribute, collapsed, offset, parse_xml, with_offsets
from cutline.errors import PhotoError

TAGS = r"(?:\w+:)?(?:docPr|cNvPr|extLst|decorative|shape|rect)"
DECORATIVE = (
    '<a:ext xmlns:a="{}" uri="{{C183D7F6-B498-43B3-948B-1728B52AA6E4}}">'
    '<adec:decorative xmlns:adec="http://schemas.microsoft.com/office/drawing/2017/decorative" val="1"/></a:ext>'
)
WHOLE, DEGREE = 100_000, 60_000
METAFILES = (".emf", ".wmf", ".emz", ".wmz")


class Part:
    def __init__(self, archive: ZipArchive, name: str) -> None:
        self._archive, self.name = archive, name

    @staticmethod
    def main(archive: ZipArchive) -> "Part":
        if main := next(Part(archive, "").related("officeDocument"), None):
            return main
        raise DocumentError("it is not an office document")

    @cached_property
    def root(self) -> Element:
        return parse_xml(with_offsets(self._text, TAGS, quote='"'), self.name)

    def related(self, *kinds: str) -> Iterator["Part"]:
        return (self.part(key) for key, it in self._relations.items() if it.get("Type", "").split("/")[-1] in kinds)

    def part(self, key: str) -> "Part":
        return Part(self._archive, resolved(self.name, self.target(key)))

    def target(self, key: str) -> str:
        return attribute(self._relations.get(key), "Target")

    def tag(self, element: Element) -> Tag:
        return Tag(self._text, offset(element))

    def link(self, element: Element | None, text: str = "") -> Control | None:
        """A hyperlink that leads out of the document. `text` is what else it holds."""
        relation = self._relations.get(attribute(element, "id"))
        if attribute(relation, "TargetMode") != "External":
            return None
        return Control(target=attribute(relation, "Target"), is_named=bool(text), title=attribute(element, "tooltip"))

    def drawing(
        self, properties: Sequence[Element], blip: Element, line: int, surroundings: Callable[[], Surroundings]
    ) -> PictureUse:
        """The first of `properties` has the alt text. Word has a second, which screen readers pass over."""
        keys = (attribute(it, name) for name in ("embed", "link") for it in blip.iter("{*}*"))
        address, own = self.target(next(filter(None, keys), "")), properties[0]
        groups = _groups(own)
        is_in_decoration = any(map(_is_marked, groups))
        group_text = "" if own.get("descr") else _written_text(groups, address)
        describe = partial(self._describe, properties, blip.tag[1:].partition("}")[0])
        return PictureUse(
            line=line,
            address=address,
            alt=group_text or own.get("descr"),
            is_decorative=_is_marked(own) or is_in_decoration,
            offered=_written_text(properties[1:], address),
            picture=partial(self._as_shown, address, blip),
            surroundings=surroundings,
            rewrite=None if is_in_decoration or group_text else describe,
        )

    def picture(self, address: str) -> bytes:
        if address.lower().endswith(METAFILES):
            raise PhotoError("it is a Windows metafile, which Cutline cannot draw")
        return self._archive.follow(self.name, address)

    def _describe(self, properties: Sequence[Element], namespace: str, alt: str | None) -> list[TextEdit]:
        own = properties[0]
        holders = [own, *(it for it in properties[1:] if it.get("descr") and it.get("descr") == own.get("descr"))]
        edits = [edit for it in holders for edit in self.tag(it).set({"descr": alt or None})]
        mark, extensions = own.find(".//{*}decorative"), own.find("{*}extLst")
        if mark is not None:
            edits += self.tag(mark).set({"val": "1" if alt == "" else "0"})
        elif alt == "" and extensions is not None:
            edits.append(self.tag(extensions).append(DECORATIVE.format(namespace)))
        elif alt == "":
            listed = f'<a:extLst xmlns:a="{namespace}">{DECORATIVE.format(namespace)}</a:extLst>'
            edits.append(self.tag(own).append(listed))
        return edits

    def _as_shown(self, address: str, blip: Element) -> bytes:
        """The file holds the whole picture, of which the page may show a piece, turned."""
        from cutline.photos.decode import decode

        data, fill = self.picture(address), blip.getparent()
        cuts = [max(number(fill.find("{*}srcRect"), side), 0) / WHOLE for side in "ltrb"]
        turn = round(number(fill.getparent().find(".//{*}xfrm"), "rot") / DEGREE / 90) % 4
        if not (any(cuts) or turn):
            return data
        whole = decode(data)
        left, top, right, bottom = (round(cut * side) for cut, side in zip(cuts, whole.size * 2, strict=True))
        piece = whole.crop((left, top, max(whole.width - right, left + 1), max(whole.height - bottom, top + 1)))
        piece.rotate(-90 * turn, expand=True).save(png := io.BytesIO(), "PNG", compress_level=1)
        return png.getvalue()

    @cached_property
    def _text(self) -> str:
        return self._archive.source(self.name).text

    @cached_property
    def _relations(self) -> dict[str, Element]:
        folder, name = posixpath.split(self.name)
        listed = posixpath.join(folder, "_rels", f"{name}.rels")
        relations = self._archive.xml(listed).iter("{*}Relationship") if listed in self._archive else ()
        return {relation.get("Id"): relation for relation in relations}


def shown(root: Element, *tags: str) -> Iterator[Element]:
    """The elements, without the copies that are kept for older programs and those whose deletion is tracked."""
    found = root.iter(*(f"{{*}}{tag}" for tag in tags))
    return (it for it in found if next(it.iterancestors("{*}Fallback", "{*}del", "{*}moveFrom"), None) is None)


def words(paragraph: Element) -> str:
    """A paragraph's text, without that of any text box that is anchored in it."""
    runs = (it for it in paragraph.iter("{*}t", "{*}br", "{*}tab") if next(it.iterancestors("{*}p")) is paragraph)
    return collapsed("".join(it.text or " " for it in runs))


def number(element: Element | None, name: str) -> int:
    value = attribute(element, name)
    return int(value) if value.removeprefix("-").isdecimal() else 0


def _groups(properties: Element) -> list[Element]:
    """The properties of the groups that a shape is in. Word keeps those of the outermost with its frame."""
    found = [group.find(".//{*}cNvPr") for group in properties.iterancestors("{*}grpSp")]
    found += [frame.find("{*}docPr") for frame in islice(properties.iterancestors("{*}inline", "{*}anchor"), 1)]
    return [it for it in found if it is not None and it is not properties]


def _written_text(properties: Sequence[Element], address: str) -> str:
    texts = (collapsed(it.get("descr")) for it in properties)
    return next((text for text in texts if classify(text, address) == "present"), "")


def _is_marked(properties: Element | None) -> bool:
    return properties is not None and attribute(properties.find(".//{*}decorative"), "val") in ("1", "true")
