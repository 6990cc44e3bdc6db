"""Tagged PDF: the figures in its structure tree. pikepdf reads and writes the tree, and PDFium draws the pages."""

import io
import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

from cutline.documents.document import (
    Control,
    Document,
    DocumentError,
    FollowAddress,
    PictureUse,
    Surroundings,
    TextEdit,
    UnsupportedError,
    check_picture_count,
)
from cutline.documents.formats.flow import Flow, Paragraph
from cutline.documents.markup import collapsed
from cutline.errors import CutlineError, PhotoError, describe, require_extra

HEADINGS = frozenset(("/Title", "/H", "/H1", "/H2", "/H3", "/H4", "/H5", "/H6"))
INLINE = frozenset(("/Span", "/Link", "/Em", "/Strong", "/Quote", "/Code", "/Reference", "/Lbl", "/Figure"))
DRAWN_SIDE, MAX_SCALE = 1600, 8
PDFIUM = threading.Lock()
"""PDFium must not be entered by two threads at once."""

Rectangle = tuple[float, float, float, float]
ContentId = tuple[int, int]
"""The index of a page, and the number of a piece of marked content on it."""


@dataclass
class _Block:
    role: str
    content: list[ContentId] = field(default_factory=list)
    figures: int = 0


@dataclass
class _Figure:
    element: Any
    block: int
    page: int | None
    link: Any
    content: list[ContentId] = field(default_factory=list)


def read(data: bytes, _follow: FollowAddress) -> Document:
    try:
        require_extra("pdf", "PDF", "pikepdf", "pypdfium2")
    except CutlineError as error:
        raise UnsupportedError(str(error)) from error
    with _translating_errors():
        pdf = _TaggedPdf(data)
        return Document([pdf.use(number) for number in range(len(pdf.figures))], partial(_edited, data))


class _TaggedPdf:
    def __init__(self, data: bytes) -> None:
        import pikepdf

        self._data, self.file = data, pikepdf.open(io.BytesIO(data))
        if self.file.is_encrypted:
            raise UnsupportedError("it is encrypted")
        if b"/ByteRange" in data:  # a signature's dictionary is never compressed
            raise UnsupportedError("it is signed, and any change would break the signature")
        tree = self.file.Root.get("/StructTreeRoot")
        if tree is None or not _children(tree):
            raise UnsupportedError("it is not tagged, so it has no place for alt text; export it again with tags")
        self.figures: list[_Figure] = []
        self._blocks = [_Block("")]
        self._pages = {page.objgen: index for index, page in enumerate(self.file.pages)}
        self._roles: Any = tree.get("/RoleMap") or {}
        self._visited: set[tuple[int, int]] = set()
        self._objects: dict[int, dict[int, list[tuple[Rectangle, str]]]] = {}
        for child in _children(tree):
            self._visit(child, None, None, None)

    def use(self, number: int) -> PictureUse:
        figure = self.figures[number]
        alt, actual = (
            str(it) if (it := figure.element.get(key)) is not None else None for key in ("/Alt", "/ActualText")
        )
        return PictureUse(
            line=(figure.content[0][0] if figure.content else figure.page or 0) + 1,
            address="",
            name="(figure)",
            alt=alt or actual or alt,
            is_decorative=not alt and actual == "",
            picture=partial(self._draw, figure),
            surroundings=partial(self._surroundings, figure),
            rewrite=lambda alt: [TextEdit(number, number + (alt is None), alt or "")],
        )

    def _visit(self, node: Any, page: int | None, figure: _Figure | None, link: Any) -> None:
        """`page`, `figure` and `link` are those that the node is inside."""
        if not isinstance(node, int):
            if not hasattr(node, "keys") or node.objgen in self._visited:
                return
            if node.is_indirect:
                self._visited.add(node.objgen)
            page = self._pages.get(node.Pg.objgen, page) if node.get("/Pg") is not None else page
        if isinstance(node, int) or "/S" not in node:
            if page is not None and isinstance(number := node if isinstance(node, int) else node.get("/MCID"), int):
                (figure or self._blocks[-1]).content.append((page, number))
            return
        role = self._role(node)
        if role == "/Figure" and figure is None:
            self.figures.append(figure := _Figure(node, len(self._blocks) - 1, page, link))
            self._blocks[-1].figures += 1
            check_picture_count(len(self.figures))
        elif role == "/Artifact" or (figure is None and role not in INLINE and node.get("/Alt")):
            return
        is_block = role not in INLINE and (figure is None or role == "/Caption")
        if is_block:
            self._blocks.append(_Block(role))
        for child in _children(node):
            self._visit(child, page, None if is_block else figure, node if role == "/Link" else link)
        if is_block:
            self._blocks.append(_Block(""))

    def _role(self, element: Any) -> str:
        """A program may have names of its own, which it maps to the standard ones in one step or several."""
        role = str(element.S)
        for _ in range(10):
            role = str(self._roles.get(role, role)) if role.startswith("/") else role
        return role

    def _surroundings(self, figure: _Figure) -> Surroundings:
        actions = (it.get("/Obj", {}).get("/A", {}) for it in _children(figure.link or {}) if not isinstance(it, int))
        target = next((str(action["/URI"]) for action in actions if "/URI" in action), None)
        is_named = bool(target) and any(isinstance(it, int) for it in _children(figure.link))
        control = Control(target=target, is_named=is_named) if target else None
        return self._flow.surroundings(figure.block, control=control, language=str(self.file.Root.get("/Lang", "")))

    @cached_property
    def _flow(self) -> Flow:
        def paragraph(block: _Block) -> Paragraph:
            words = " ".join(text for _, text in self._content(block.content))
            return Paragraph(collapsed(words), block.role in HEADINGS, block.role == "/Caption", block.figures)

        return Flow(list(map(paragraph, self._blocks)))

    def _draw(self, figure: _Figure) -> bytes:
        index = figure.content[0][0] if figure.content else figure.page
        boxes = [box for box, _ in self._content([it for it in figure.content if it[0] == index])]
        stated = (it.get("/BBox") for it in _listed(figure.element.get("/A")) if hasattr(it, "keys"))
        # The stated box knows of cropping, which the bounds of the content do not.
        boxes = [tuple(map(float, box)) for box in stated if box is not None and len(box) == 4][:1] or boxes  # type: ignore[assignment]
        if index is None or not boxes:
            raise PhotoError("the figure has no content that can be drawn")
        with self._page(index) as page:
            xs, ys = [x for box in boxes for x in box[::2]], [y for box in boxes for y in box[1::2]]
            left, bottom, right, top = page.get_bbox()
            left, bottom, right, top = max(left, min(xs)), max(bottom, min(ys)), min(right, max(xs)), min(top, max(ys))
            if right <= left or top <= bottom:
                raise PhotoError("the figure is outside its page")
        with self._page(index, (left, bottom, right, top)) as page:
            scale = min(DRAWN_SIDE / max(right - left, top - bottom), MAX_SCALE)
            page.render(scale, draw_annots=False).to_pil().save(picture := io.BytesIO(), "PNG", compress_level=1)
        return picture.getvalue()

    def _content(self, ids: Sequence[ContentId]) -> Iterator[tuple[Rectangle, str]]:
        """The bounds and the text of what is drawn under those marks."""
        import pypdfium2

        for index, number in ids:
            if index not in self._objects:
                self._objects[index] = defaultdict(list)
                objects = self._objects[index]
                with suppress(PhotoError), self._page(index) as page:
                    for it in page.get_objects(max_depth=1, textpage=page.get_textpage()):
                        text = it.extract() if isinstance(it, pypdfium2.PdfTextObj) else ""
                        objects[pypdfium2.raw.FPDFPageObj_GetMarkedContentID(it)].append((it.get_bounds(), text))
            yield from self._objects[index][number]

    @contextmanager
    def _page(self, index: int, crop: Rectangle | None = None) -> Iterator[Any]:
        import pypdfium2

        try:
            with PDFIUM, closing(pypdfium2.PdfDocument(self._data)) as document:
                if crop:
                    document[index].set_cropbox(*crop)
                yield document[index]
        except pypdfium2.PdfiumError as error:
            raise PhotoError(f"its page cannot be drawn: {describe(error)}") from error


def _edited(data: bytes, edits: Sequence[TextEdit]) -> bytes:
    """An edit's start is the number of a figure. One that ends after it takes the text away."""
    import pikepdf

    with _translating_errors():
        pdf = _TaggedPdf(data)
        for edit in edits:
            element = pdf.figures[edit.start].element
            if element.get("/ActualText") == "":
                del element["/ActualText"]
            if edit.end > edit.start:
                del element["/Alt"]
                continue
            element.Alt = edit.text
            if not edit.text:  # to make it an artifact, the page's content would have to change
                element.ActualText = ""
        pdf.file.save(
            saved := io.BytesIO(),
            compress_streams=False,
            stream_decode_level=pikepdf.StreamDecodeLevel.none,
            fix_metadata_version=False,
            deterministic_id=True,
            linearize=pdf.file.is_linearized,
        )
    return saved.getvalue()


def _children(element: Any) -> list[Any]:
    return _listed(element.get("/K"))


def _listed(value: Any) -> list[Any]:
    import pikepdf

    if isinstance(value, pikepdf.Array):
        return list(value)
    return [] if value is None else [value]


@contextmanager
def _translating_errors() -> Iterator[None]:
    import pikepdf

    try:
        yield
    except pikepdf.PasswordError as error:
        raise UnsupportedError("it is encrypted") from error
    except (pikepdf.PdfError, ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
        raise DocumentError(f"it is damaged, or not a PDF ({describe(error).rpartition(': ')[2]})") from error
