"""Jupyter notebooks: the pictures in Markdown cells, attached ones too. Outputs are left out."""

import json
import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate
from typing import Any

from cutline.documents.addresses import local_path
from cutline.documents.document import Document, DocumentError, FollowAddress, PictureUse, TextEdit
from cutline.documents.formats.markdown import Markdown
from cutline.documents.markup import SourceText
from cutline.errors import PhotoError

STRING = re.compile(r'("[^"\\]*+(?:\\.[^"\\]*+)*+")(\s*:)?')
CHARACTER = re.compile(r"\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|\\u\w{4}|\\.|.", re.DOTALL)
ATTACHMENT = "attachment:"


def read(data: bytes, follow: FollowAddress) -> Document:
    source = SourceText(data)
    try:
        notebook = _Notebook(source, follow)
    except json.JSONDecodeError as error:
        raise DocumentError(f"it is not valid JSON: {error.msg} on line {error.lineno}") from error
    except (LookupError, TypeError, RecursionError) as error:
        raise DocumentError("it is not a notebook in format 4") from error
    return Document(notebook.uses(), notebook.edited)


class _Notebook:
    """The Markdown cells as one text, whose offsets can be mapped back to the JSON."""

    def __init__(self, source: SourceText, follow: FollowAddress) -> None:
        self._source, self._follow = source, follow
        text = re.sub("^\ufeff", " ", source.text)
        # Parsed a second time with its offset in the place of each string.
        values, offsets = json.loads(text), json.loads(STRING.sub(lambda it: it[0] if it[2] else str(it.start()), text))
        cells = zip(values["cells"], offsets["cells"], strict=True)
        self._cells = [(cell, _listed(places["source"])) for cell, places in cells if cell["cell_type"] == "markdown"]
        self._strings = [at for _, places in self._cells for at in places]
        lines = [line for cell, _ in self._cells for line in _listed(cell["source"])]
        self._text, self._starts = "".join(lines), [0, *accumulate(map(len, lines))]

    def uses(self) -> list[PictureUse]:
        ends = list(accumulate(len("".join(cell["source"])) for cell, _ in self._cells))
        spans = list(zip([0, *ends], ends, strict=False))
        uses = Markdown(self._text).uses(spans, self._follow, lambda offset: offset)
        return [self._placed(use, self._cells[bisect_right(ends, use.line)][0]) for use in uses]

    def edited(self, edits: Sequence[TextEdit]) -> bytes:
        def in_json(edit: TextEdit) -> TextEdit:
            """An insertion goes after the character before it, so that it stays in the same cell."""
            end = self._span(edit.end - 1)[1]
            start = self._span(edit.start)[0] if edit.start < edit.end else end
            return TextEdit(start, end, json.dumps(edit.text, ensure_ascii=False)[1:-1])

        return self._source.edited(map(in_json, edits))

    def _placed(self, use: PictureUse, cell: dict[str, Any]) -> PictureUse:
        """The Markdown reader has put the picture's offset in `line`."""
        picture = partial(self._attached, cell, use.address) if use.address.startswith(ATTACHMENT) else use.picture
        return replace(use, line=self._source.line(self._span(use.line)[0]), picture=picture)

    def _attached(self, cell: dict[str, Any], address: str) -> bytes:
        try:
            forms = cell["attachments"][local_path(address.removeprefix(ATTACHMENT))]
            content = "".join(next(iter(forms.values())))
        except (LookupError, TypeError, AttributeError, StopIteration) as error:
            raise PhotoError("the cell has no such attachment") from error
        return content.encode() if content.lstrip().startswith("<") else self._follow(f"data:;base64,{content}")

    def _span(self, offset: int) -> tuple[int, int]:
        string = bisect_right(self._starts, offset) - 1
        characters = CHARACTER.finditer(self._source.text, self._strings[string] + 1)
        return next(it for at, it in enumerate(characters, self._starts[string]) if at == offset).span()


def _listed(source: Any) -> list[Any]:
    return source if isinstance(source, list) else [source]
