"""Captions and articles, cut into the pieces that a page can light up."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

from cutline.language.edits import find
from cutline.language.sentences import sentence_spans
from cutline.outputs.report.status import current_captions
from cutline.record import Box, Caption, Doubt, Evidence, Record, Span, TextLine

NOTES = {
    "text": "Read in the picture.",
    "concept": "A model sees this in the picture.",
    "article": "From the article.",
    "context": "From the context that you gave.",
    "metadata": "From the photo's own metadata.",
    "unverified": "Unverified: only the model says so.",
}
MAX_QUOTED_CHARACTERS = 300


@dataclass(frozen=True)
class Mark:
    """A run of a caption's words with one source, with a doubt, or with neither."""

    text: str
    start: int
    evidence: Evidence | None = None
    note: str = ""
    sentence: Span | None = None
    """The whole sentences of the article that hold the evidence's span."""
    doubt: Doubt | None = None


@dataclass(frozen=True)
class Marked:
    captions: list[list[Mark]]
    mentions: dict[str, tuple[Span, Span]]
    """For each of the article's names, where it first stands, and the sentence round it."""
    article: list[tuple[int, str]]
    """The article in pieces, each with its offset, cut wherever a mark's span or sentence starts or ends."""


def mark_up(record: Record) -> Marked:
    article = record.article_text or ""
    sentences = sentence_spans(article)
    captions = [[_mark(*run, record, sentences) for run in _runs(caption)] for caption in current_captions(record)]
    mentions = {
        entity.name: (found[0], _sentence_of(found[0], sentences))
        for entity in record.entities
        if (found := find(entity.name, article))
    }
    spans = [span for mention in mentions.values() for span in mention]
    for mark in (mark for marks in captions for mark in marks):
        spans += filter(None, (mark.evidence.span if mark.evidence else None, mark.sentence))
    return Marked(captions, mentions, [(start, article[start:end]) for start, end in _cut(article, spans)])


def quoted_only(record: Record) -> Record:
    """The record with no more of the picture's text than its captions quote. The rest may be a card's number."""
    quotes = []
    for caption in current_captions(record):
        for piece in caption.evidence:
            if piece.box and (lines := _lines_at(piece.box, record)):
                confidence = min(line.confidence for line in lines)
                quotes.append(TextLine(caption.text[piece.start : piece.end], piece.box, confidence))
    captions = tuple(replace(caption, anchor=None) for caption in record.captions)
    return replace(record, captions=captions, text=tuple(dict.fromkeys(quotes)))


def _lines_at(box: Box, record: Record) -> list[TextLine]:
    return [line for line in record.text if _overlap(line.box, box)]


def _cut(text: str, spans: Iterable[Span]) -> list[Span]:
    edges = {0, len(text), *(edge for span in spans for edge in span if 0 < edge < len(text))}
    return list(pairwise(sorted(edges)))


def _runs(caption: Caption) -> list[tuple[str, int, Evidence | Doubt | None]]:
    """Each with its offset. Where evidence overlaps, doubt wins, and then the narrowest."""
    evidence = sorted(caption.evidence, key=lambda item: (item.source != "unverified", item.end - item.start))
    ranked: list[Evidence | Doubt] = [*caption.doubts, *evidence]

    def best(piece: Span) -> Evidence | Doubt | None:
        return next((item for item in ranked if item.start <= piece[0] < item.end), None)

    pieces = _cut(caption.text, ((item.start, item.end) for item in ranked))
    runs = ((list(run), item) for item, run in groupby(pieces, best))
    return [(caption.text[run[0][0] : run[-1][1]], run[0][0], item) for run, item in runs]


def _mark(text: str, start: int, source: Evidence | Doubt | None, record: Record, sentences: list[Span]) -> Mark:
    if source is None:
        return Mark(text, start)
    if isinstance(source, Doubt):
        return Mark(text, start, note=f"Doubted: it is true with a chance of {source.score:.0%}.", doubt=source)
    if source.span and record.article_text:
        sentence = _sentence_of(source.span, sentences)
        return Mark(text, start, source, f"From the article: {_quote(record.article_text[slice(*sentence)])}", sentence)
    if source.box and (lines := _lines_at(source.box, record)):
        read, confidence = " ".join(line.text for line in lines), min(line.confidence for line in lines)
        return Mark(text, start, source, f"Read in the picture as {_quote(read)} (confidence {confidence:.0%}).")
    return Mark(text, start, source, NOTES[source.source])


def _sentence_of(span: Span, sentences: list[Span]) -> Span:
    touched = [sentence for sentence in sentences if sentence[0] < span[1] and span[0] < sentence[1]] or [span]
    return touched[0][0], touched[-1][1]


def _quote(text: str) -> str:
    return f"“{text[:MAX_QUOTED_CHARACTERS].strip()}{'…' * (len(text) > MAX_QUOTED_CHARACTERS)}”"


def _overlap(a: Box, b: Box) -> bool:
    """Whether the boxes share at least half of the smaller one. Neighbouring lines of a sign share less."""
    shared = (max(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), min(a[3], b[3]))
    return _area(shared) > min(_area(a), _area(b)) / 2


def _area(box: Box) -> float:
    return max(0.0, box[2] - box[0]) * max(0.0, box[3] - box[1])
