"""Selecting what a writer is told: the best anchors of a photo, or the main lines of a page."""

from collections.abc import Sequence

from cutline.encoders.reading import ReadLine
from cutline.language.words import count_words, fold
from cutline.signs.anchors import prominence, propose_anchors
from cutline.signs.noise import is_legible, is_scrap, without_near_duplicates
from cutline.writing.cues import Cues
from cutline.writing.facts import SCENES, Facts, split_notes
from cutline.writing.fitting import omitted_spans
from cutline.writing.readings import phrase

MAX_ANCHORS, MAX_CONCEPTS, MAX_SUBJECTS, MAX_NOTES = 4, 6, 8, 12
PAGE_WORDS, WORDS_BESIDE_FIELDS = 45, 14
LABEL_LINES = 7
RUN_ON = ",;: "
"""At the end of a printed line these lead to the next, and the writer would copy them into its sentence."""


def select_cues(facts: Facts, omit: Sequence[str] = ()) -> Cues:
    def allowed(texts: Sequence[str], most: int) -> tuple[str, ...]:
        return tuple(text for text in texts if not omitted_spans(text, omit))[:most]

    lines = [line for line in facts.lines if not omitted_spans(line.text, omit)]
    seen = list(facts.form)
    if facts.is_packet:
        text = _label(lines)
    elif facts.kind in SCENES:
        text = [anchor.phrase for anchor in propose_anchors(lines, garbled=True)[:MAX_ANCHORS]]
        seen = [concept.name for concept in facts.concepts]
    else:
        upright = {cell.line for row in facts.rows for cell in row if cell.is_upright and facts.kind == "chart"}
        level = [line for line in lines if line not in upright]
        text = _main_lines(level, WORDS_BESIDE_FIELDS if len(facts.fields) > 1 else PAGE_WORDS)
    return Cues(
        kind="packet" if facts.is_packet else facts.kind,
        concepts=allowed(seen, MAX_CONCEPTS),
        subjects=allowed([it for it in facts.subjects if not _is_filing_mark(it)], MAX_SUBJECTS),
        text=tuple(text),
        fields=tuple((label, value.rstrip(RUN_ON)) for label, value in facts.fields if not omitted_spans(value, omit)),
        notes=allowed([*dict(facts.cited), *split_notes(facts.context), *split_notes(facts.tagged)], MAX_NOTES),
        story=facts.story,
    )


def _is_filing_mark(keyword: str) -> bool:
    """Such as "box 12" or "accession 42", which the writer would make a place or a brand of."""
    return any(map(str.isdigit, keyword))


def _label(lines: Sequence[ReadLine]) -> list[str]:
    """A packet's most prominent lines, from the top down. Its brand, goods and slogan make no one phrase.

    A bare number is most often a price on the shelf behind it.
    """
    worded = [line for line in lines if not is_scrap(line) and any(map(str.isalpha, line.text))]
    best = without_near_duplicates(sorted(worded, key=prominence, reverse=True))[:LABEL_LINES]
    return [phrase(line.words).rstrip(RUN_ON) for line in lines if line in best]


def _main_lines(lines: Sequence[ReadLine], budget: int) -> list[str]:
    """The largest print that fits, in reading order. Bare numbers, such as those along an axis, tell nothing alone."""
    worded: dict[str, ReadLine] = {}
    for line in filter(is_legible, lines):
        worded.setdefault(fold(line.text), line)
    kept = []
    for line in sorted(worded.values(), key=lambda line: -round(line.height, 2)):
        if count_words(line.text) <= budget:
            kept.append(line)
            budget -= count_words(line.text)
    return [phrase(line.words).rstrip(RUN_ON) for line in lines if line in kept]
