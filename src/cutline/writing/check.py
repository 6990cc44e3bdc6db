"""The last step: every quoted word, name and number gets its evidence, or is marked as having none."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from cutline.encoders.reading import ReadLine
from cutline.language.claims import claimed_words
from cutline.language.words import WORD
from cutline.options import Options
from cutline.record import Box, Evidence, Source
from cutline.writing.readings import find_runs, mentions

UNIT = re.compile(r"[$£€¥](?=\d)|(?<=\d)%")


def find_evidence(
    text: str, lines: Sequence[ReadLine], options: Options, *, all_quoted: bool = False
) -> tuple[Evidence, ...]:
    """In the order of the text, and never overlapping. The picture's own text comes before what the user said."""
    claimed = [word.span() for word in WORD.finditer(text)] if all_quoted else claimed_words(text)
    found: list[Evidence] = []
    for candidate in (
        *(Evidence(m.start, m.end, "text", _enclosing([word.box for word in m.words])) for m in mentions(text, lines)),
        *_from_notes(text, options.context, "context"),
        *_from_notes(text, options.tagged, "metadata"),
        *(Evidence(start, end, "unverified") for start, end in claimed),
    ):
        is_claim = any(candidate.start <= start < candidate.end for start, _ in claimed)
        is_claim = is_claim or _is_given_name(text[candidate.start : candidate.end], candidate.source, options)
        if is_claim and not any(e.start < candidate.end and candidate.start < e.end for e in found):
            found.append(candidate)
    sources = " ".join([*(line.text for line in lines), options.context or "", options.tagged or ""])
    found += _guessed_units(text, found, sources)
    return tuple(_joined(text, sorted(found, key=lambda evidence: evidence.start)))


def _is_given_name(words: str, source: Source, options: Options) -> bool:
    """At the start of a sentence, only the user's own capital tells "Rose" or "Maria" from a plain word."""
    notes = {"context": options.context, "metadata": options.tagged}.get(source) or ""
    return words.istitle() and words in map(str.strip, re.split("[,;\n]", notes))


def _guessed_units(text: str, found: Sequence[Evidence], sources: str) -> list[Evidence]:
    """A sign that says "3,000" vouches for the number in "$3,000", but not for the dollars."""
    vouched = [piece for piece in found if piece.source != "unverified"]
    return [
        Evidence(*unit.span(), "unverified")
        for unit in UNIT.finditer(text)
        if unit[0] not in sources and not any(piece.start <= unit.start() < piece.end for piece in found)
        if any(unit.end() == piece.start or unit.start() == piece.end for piece in vouched)
    ]


def _from_notes(text: str, notes: str | None, source: Source) -> Iterator[Evidence]:
    for mention in find_runs(text, [[(word, word) for word in WORD.findall(notes or "")]]):
        yield Evidence(mention.start, mention.end, source)


def _joined(text: str, evidence: Sequence[Evidence]) -> list[Evidence]:
    """Neighbouring words from one source become one piece, unless they have boxes of their own."""
    joined: list[Evidence] = []
    for piece in evidence:
        last = joined[-1] if joined else None
        if last and last.source == piece.source != "text" and re.fullmatch("[ -]", text[last.end : piece.start]):
            joined[-1] = replace(last, end=piece.end)
        else:
            joined.append(piece)
    return joined


def _enclosing(boxes: Sequence[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)
