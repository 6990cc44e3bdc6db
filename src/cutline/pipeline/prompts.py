"""The facts that were selected for one caption, and how each sort of model is told them."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median
from typing import Literal

from cutline.encoders.reading import ReadLine
from cutline.engines.protocol import SHORT_TASK
from cutline.language.words import count_words, fold
from cutline.pipeline.facts import SCENES, Facts, split_notes
from cutline.pipeline.fitting import omitted_spans
from cutline.reading.anchors import packet_label, propose_anchors
from cutline.reading.headings import is_menu
from cutline.reading.lines import as_printed, phrase
from cutline.reading.noise import is_legible
from cutline.record import Kind

PARAGRAPH_WORDS, WORDS_FOR_NOTES = 70, 5
SHORT_LONG_TASK = "Describe this image in one paragraph."

MAX_ANCHORS, MAX_CONCEPTS, MAX_SUBJECTS, MAX_NOTES = 4, 6, 8, 12
PAGE_WORDS, WORDS_BESIDE_FIELDS = 45, 14
LARGE_PRINT = 1.3
"""Times the usual height on its page."""
SURE_SUBJECT = 0.7
RUN_ON = ",;: "
"""At the end of a printed line these lead to the next, and the writer would copy them into its sentence."""


@dataclass(frozen=True, kw_only=True)
class Cues:
    kind: Kind | Literal["packet"] = "photo"
    concepts: tuple[str, ...] = ()
    """DIRM's visual concepts, likeliest first, of which about half are wrong; or the form of a packet or a page."""
    likely_subjects: tuple[str, ...] = ()
    """Each has a question mark unless SigLIP is sure of it."""
    subjects: tuple[str, ...] = ()
    text: tuple[str, ...] = ()
    """MACap's anchors, each as its graph of words, best first; or a page's main lines, in reading order."""
    fields: tuple[tuple[str, str], ...] = ()
    notes: tuple[str, ...] = ()
    """What a person knows, all of which the caption is to use."""
    words: int = 20
    paragraph: bool = False
    about_a_sign: bool = False
    """The reply is then begun with that sign, on a line of its own."""

    def usual_words(self, *, paragraph: bool, sentence: int = 20) -> int:
        """The length to ask for when the user names none."""
        return PARAGRAPH_WORDS if paragraph else sentence + WORDS_FOR_NOTES * bool(self.notes)

    def for_adapter(self) -> str:
        """The adapter was trained on exactly this form, so a change to it is a new format of adapter."""
        rows = [
            ("Seen", ", ".join(self.concepts)),
            ("Subject", ", ".join(self.likely_subjects)),
            ("Tags", ", ".join(self.subjects)),
            ("Text", " | ".join(self.text)),
            *((label.capitalize(), value) for label, value in self.fields),
            ("Known", ", ".join(self.notes)),
        ]
        task = "Other part" if self.about_a_sign else "Paragraph" if self.paragraph else "Caption"
        return "\n".join([*labelled(rows), f"{task}, {self.kind}, {self.words} words"])

    def for_small_model(self) -> str:
        """A simpler form, for a small model that was not trained on our prompt."""
        rows = [
            ("Text read in the picture, perhaps misread", " | ".join(self.text)),
            *((f"Its {label} field", value) for label, value in self.fields),
            ("Its keywords", ", ".join(self.subjects)),
            ("Known facts, to be worked in", ", ".join(self.notes)),
        ]
        return "\n".join([*labelled(rows), SHORT_LONG_TASK if self.paragraph else SHORT_TASK])


def labelled(rows: list[tuple[str, str]]) -> list[str]:
    """Each value is kept to its own line, so that it cannot pass for another row."""
    return [f"{label}: {' '.join(value.split())}" for label, value in rows if value]


def select_cues(facts: Facts, omit: Sequence[str] = ()) -> Cues:
    def allowed(texts: Sequence[str], most: int) -> tuple[str, ...]:
        return tuple(text for text in texts if not omitted_spans(text, omit))[:most]

    lines = [line for line in facts.lines if not omitted_spans(line.text, omit)]
    seen, likely = list(facts.form), []
    if facts.is_packet:
        text = [phrase(line.words).rstrip(RUN_ON) for line in packet_label(lines)]
    elif facts.kind in SCENES:
        text = [anchor.phrase for anchor in propose_anchors(lines, garbled=True)[:MAX_ANCHORS]]
        seen = [concept.name for concept in facts.concepts]
        likely = [it.name + "?" * (it.score < SURE_SUBJECT) for it in facts.likely_subjects]
    else:
        titles = fold(" ".join(dict(facts.fields).values())) if facts.kind != "document" else ""
        others = [line for line in lines if fold(line.text) not in titles]
        others = [line for line in others if facts.kind != "screenshot" or not is_menu(line.words)]
        text = _main_lines(others, WORDS_BESIDE_FIELDS if len(facts.fields) > 1 else PAGE_WORDS)
    return Cues(
        kind="packet" if facts.is_packet else facts.kind,
        concepts=allowed(seen, MAX_CONCEPTS),
        likely_subjects=tuple(likely),
        subjects=allowed([it for it in facts.subjects if not _is_filing_mark(it)], MAX_SUBJECTS),
        text=tuple(text),
        fields=tuple((label, value.rstrip(RUN_ON)) for label, value in facts.fields if not omitted_spans(value, omit)),
        notes=allowed([*dict(facts.cited), *split_notes(facts.context), *split_notes(facts.tagged)], MAX_NOTES),
    )


def _is_filing_mark(keyword: str) -> bool:
    """Whether it is like "box 12" or "accession 42", which the writer would take for a place or a brand."""
    return any(map(str.isdigit, keyword))


def _main_lines(lines: Sequence[ReadLine], budget: int) -> list[str]:
    """The large print, then the rest from the top as far as it fits. Bare numbers, as on an axis, tell nothing."""
    worded: dict[str, ReadLine] = {}
    for line in filter(is_legible, lines):
        worded.setdefault(fold(line.text), line)
    kept, large = [], LARGE_PRINT * median([line.height for line in lines] or [0])
    for line in sorted(worded.values(), key=lambda line: -max(line.height, large)):
        if count_words(line.text) <= budget:
            kept.append(line)
            budget -= count_words(line.text)
    return [as_printed(line.words).rstrip(RUN_ON + ".") for line in lines if line in kept]
