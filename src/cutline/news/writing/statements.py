"""The article's sentences that could say why a photo is news, and how near each comes to the point."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

from cutline.encoders.meaning import Embedder
from cutline.language.sentences import sentence_spans
from cutline.language.words import count_words
from cutline.news.article import Article
from cutline.news.writing.alignment import stems
from cutline.news.writing.syntax import is_balanced, is_clause
from cutline.news.writing.tidying import tidy
from cutline.record import Span

MIN_WORDS = 5
STANDFIRST_WITHIN = 2  # sentences; a later line without a full stop may be an advert or a link to another story
LEAD_SENTENCES = 3
OF_HEADLINE, OF_LEAD, OF_PHOTO = 0.5, 0.3, 0.2
"""Their shares in a sentence's relevance."""


@dataclass(frozen=True)
class Statement:
    text: str
    """Freed from its page."""
    span: Span
    before: Span | None
    """The sentence before it, whether that is a statement or not."""
    rank: int
    """0 for the headline, and 1 for the sentence after it."""
    has_full_stop: bool
    relevance: float = 0.0


def find_statements(article: Article, most: int) -> list[Statement]:
    """Among the first `most` sentences."""
    found, before = [], None
    topic = stems(article.text.partition("\n")[0])
    for rank, (span, quoted) in enumerate(islice(_spans(article), most), not article.headline):
        raw = article.text[slice(*span)]
        is_link = rank > STANDFIRST_WITHIN and not _has_full_stop(raw) and topic.isdisjoint(stems(raw))
        if not quoted and not is_link and _is_statement(raw):
            found.append(Statement(tidy(raw), span, before, rank, _has_full_stop(raw)))
        before = span
    return found


def with_relevance(statements: list[Statement], article: Article, seen: str, embedder: Embedder) -> list[Statement]:
    """Relevance is a mean of cosines: to the headline, to the story's lead, and to the words for what is `seen`."""
    if not statements:
        return []
    headline = article.text.partition("\n")[0]
    vectors = embedder.embed([headline, seen, *(it.text for it in statements)])
    point = OF_HEADLINE * vectors[0] + OF_PHOTO * bool(seen) * vectors[1]
    point += OF_LEAD * vectors[2 : 2 + LEAD_SENTENCES].mean(axis=0)
    return [replace(it, relevance=float(own @ point)) for it, own in zip(statements, vectors[2:], strict=True)]


def _spans(article: Article) -> Iterator[tuple[Span, bool]]:
    """Each sentence, and whether it begins inside a quotation."""
    for line in re.finditer(r".+", article.text):
        spans = [(0, len(line[0]))] if line.start() < article.body_start else sentence_spans(line[0])
        for start, end in spans:
            yield (line.start() + start, line.start() + end), not is_balanced(line[0][:start])


def _has_full_stop(raw: str) -> bool:
    return raw.rstrip("\"'”’)").endswith((".", "!"))


def _is_statement(raw: str) -> bool:
    if count_words(raw) < MIN_WORDS or raw[0].islower() or raw.rstrip("\"'”’").endswith(("?", ":", ",")):
        return False
    is_label = not _has_full_stop(raw) and re.search(r"[:?!] ", raw)
    return not is_label and is_clause(tidy(raw))
