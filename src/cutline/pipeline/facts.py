"""All that was gathered about one picture. Writers draw on it, and the checker holds their words against it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import ClassVar

from cutline.encoders.reading import ReadLine
from cutline.language.sentences import without_full_stop
from cutline.reading.layout import Row
from cutline.record import Caption, Concept, Kind, Record, Span, TextLine
from cutline.runtime.checkpoint import Floats

SCENES: tuple[Kind, ...] = ("photo", "drawing")
"""The kinds that show things, where the others show words or figures."""
_BETWEEN_NOTES = re.compile(r"[;\n]|(?<![a-z] \d)(?<![a-z] \d\d),(?!\d{3}\b)")  # not in "May 3, 2019" or "3,000"


@dataclass(frozen=True, kw_only=True)
class Facts:
    kind: Kind = "photo"
    form: tuple[str, ...] = ()
    """What sort of its kind it is, such as a line chart. A photo has one only if it shows a packet."""
    vector: Floats | None = field(default=None, compare=False, repr=False)
    """The picture as SigLIP sees it."""
    lines: tuple[ReadLine, ...] = ()
    rows: tuple[Row, ...] = field(default=(), compare=False, repr=False)
    """All that was read, exactly as it is printed, in reading order."""
    later_pages: tuple[tuple[Row, ...], ...] = field(default=(), compare=False, repr=False)
    """The rows of a scan's other pages, which only a transcript needs."""
    fields: tuple[tuple[str, str], ...] = ()
    """A document's "from", "date" and "total", or a page's "title" and a chart's two axes, as they are printed."""
    gist: tuple[str, ...] = ()
    """The few passages that say most about a screen, a chart or a diagram."""
    compared: tuple[str, ...] = ()
    """A chart's categories, or the entries of its legend."""
    labels: tuple[str, ...] = ()
    """All the passages of a chart or a diagram that were read clearly, from the top down."""
    concepts: tuple[Concept, ...] = ()
    """What SigLIP finds among the general words, for the writer."""
    likely_subjects: tuple[Concept, ...] = ()
    """What it takes the picture to be of, among specific things."""
    keywords: tuple[Concept, ...] = ()
    """The keywords that the user asked for, which go into the record."""
    candidates: tuple[Concept, ...] = field(default=(), compare=False, repr=False)
    """The shortlist for those keywords, which a writer may score again."""
    context: str = ""
    """What the user knows of the picture."""
    tagged: str = ""
    """What the picture's own tags say."""
    cited: tuple[tuple[str, Span], ...] = ()
    """What its news story settles about this very picture, and where it says so."""
    subjects: tuple[str, ...] = ()
    """A person's words for what may be in it: its tags' keywords, and those found from the user's own list."""
    background: tuple[tuple[str, str], ...] = ()
    """The text round it on a page or in an article, each part with a label. Only a larger model is told it."""
    is_checked: bool = False
    """Whether the writer has checked its captions itself, and has left unmarked what it trusts its model to know."""
    warnings: tuple[str, ...] = ()
    """Why any caption of this picture needs a look."""

    is_news: ClassVar[bool] = False

    @property
    def is_packet(self) -> bool:
        return self.kind == "photo" and bool(self.form)

    def record(self, image: str, captions: Sequence[Caption]) -> Record:
        text = tuple(TextLine(line.text, line.box, round(line.confidence, 3)) for line in self.lines)
        return Record(image=image, kind=self.kind, captions=tuple(captions), text=text, concepts=self.keywords)


def as_place(name: str) -> str:
    """A note that the writer will not take for the name of a person, as it does a bare "Austin"."""
    return f"in {name}"


def split_notes(notes: str) -> list[str]:
    """Split at commas and semicolons: "Maria, Lisbon, 2019" has three notes."""
    return [note for part in _BETWEEN_NOTES.split(notes) if (note := without_full_stop(part.strip()))]
