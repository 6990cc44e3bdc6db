"""What a larger model's caption claims, and which of its claims have a source."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from cutline.encoders.ner import Ner
from cutline.encoders.reading import ReadWord
from cutline.language.claims import claimed_words
from cutline.language.edits import find, is_covered
from cutline.language.lexicon import is_name
from cutline.language.sentences import quotations, sentence_spans
from cutline.language.values import Amount, find_amounts, find_dates
from cutline.language.words import FUNCTION_WORDS, WORD, fold, folded_words
from cutline.options import Options
from cutline.pipeline.check import check
from cutline.pipeline.facts import Facts
from cutline.pipeline.news.facts import NewsFacts
from cutline.pipeline.writers.large.answer import Answer
from cutline.pipeline.writers.large.story import cited_names
from cutline.reading.axes import axis_ticks
from cutline.record import Caption, Evidence, Span

NAMING_NUMBER = re.compile(r"\d+(?:0['’]?s|st|nd|rd|th|[DK])\b")
"""A decade, a century, 3D or 4K."""
AFTER_AN_ARTICLE = re.compile(r"\b(?:an?|the) $", re.IGNORECASE)


@dataclass(frozen=True)
class Claims:
    text: str
    answer: Answer
    facts: Facts
    options: Options
    ner: Callable[[], Ner]

    def at(self, span: Span) -> str:
        return self.text[span[0] : span[1]]

    @cached_property
    def read(self) -> list[ReadWord]:
        return [word for line in self.facts.lines for word in line.words]

    @cached_property
    def ticks(self) -> set[ReadWord]:
        """The numbers along a chart's axes. They vouch for no value, since an axis has every round number."""
        return axis_ticks(self.facts.rows) if self.facts.kind == "chart" else set()

    @cached_property
    def quoted(self) -> list[Span]:
        return quotations(self.text)

    @cached_property
    def recognised(self) -> list[Span]:
        return [span for name in self.answer.recognised or () for span in find(name, self.text)]

    @cached_property
    def direct(self) -> list[Evidence]:
        """From the picture, its tags and the user."""
        facts, options = self.facts, self.options
        lines = (replace(it, words=tuple(w for w in it.words if w not in self.ticks)) for it in facts.lines)
        context = "\n".join(filter(None, (facts.context, options.subject, options.prompt)))
        checked = check(Caption(self.text), replace(facts, lines=tuple(lines), context=context))
        return [piece for piece in checked.evidence if piece.source != "unverified"]

    @cached_property
    def sourced(self) -> list[Evidence]:
        """The direct evidence, and then that from the article or the page."""
        found = list(self.direct)
        named = cited_names(self.text, self.facts) if isinstance(self.facts, NewsFacts) else ()
        for piece in (*named, *self._from_background()):
            if not is_covered((piece.start, piece.end), found):
                found.append(piece)
        return found

    @cached_property
    def open_words(self) -> list[Span]:
        """The claimed words that have no source. One that the OCR read alike, though in doubt, needs none."""
        agreed = {part for word in self.read if word.is_doubtful for part in folded_words(word.text)}
        return [it for it in self._words if not is_covered(it, self.sourced) and fold(self.at(it)) not in agreed]

    @cached_property
    def open_amounts(self) -> list[Amount]:
        agreed = {amount.value for word in self.read if word.is_doubtful for amount in find_amounts(word.text)}
        return [
            amount
            for amount in find_amounts(self.text)
            if not is_covered(amount.digits, self.sourced) and amount.value not in agreed
            if not NAMING_NUMBER.match(self.text, amount.span[0])
        ]

    @cached_property
    def tagged_people(self) -> list[Span]:
        """People with no source whom the reply does not own up to. "An Ewok" is a kind, whatever the tagger says."""
        text = self.text
        # A first name may open a sentence, where it passes for a plain word: "Rose", "Tom".
        openings = (word for start, _ in sentence_spans(text) if (word := WORD.match(text, start)))
        first_names = [it.span() for it in openings if is_name(it[0]) and fold(it[0]) not in FUNCTION_WORDS]
        names = [
            span
            for span in (*self.open_words, *(it for it in first_names if not is_covered(it, self.sourced)))
            if text[span[0]].isupper() and not touches(span, [*self.recognised, *self.quoted])
        ]
        tagged = [(tag.start, tag.end) for tag in (self.ner().tag(text) if names else ()) if tag.label == "PER"]
        return [
            span
            for span in tagged
            if touches(span, names) and not AFTER_AN_ARTICLE.search(text[: span[0]])
            if " " in self.at(span) or not self.options.foreign_language  # the tagger knows only English
        ]

    @cached_property
    def _words(self) -> list[Span]:
        """The claimed words. A larger model marks its quotations, so plain words after "says" are no claim."""
        return [it for it in claimed_words(self.text) if not self.at(it).islower() or touches(it, self.quoted)]

    def _from_background(self) -> Iterator[Evidence]:
        facts = self.facts
        source = facts.article.text if isinstance(facts, NewsFacts) else "\n".join(it for _, it in facts.background)
        if not source:
            return
        days = {day: date.span for date in find_dates(source) for day in date.days}
        values = {amount.value: amount.span for amount in reversed(find_amounts(source))}
        phrases = (*self.quoted, *(word for word in self._words if not touches(word, self.quoted)))
        for span, place in (
            *((date.span, days.get(min(date.days))) for date in find_dates(self.text)),
            *((amount.span, values.get(amount.value)) for amount in find_amounts(self.text)),
            *((it, next(iter(find(re.sub(r"['’]s$|[.,]$", "", self.at(it)), source)), None)) for it in phrases),
        ):
            if place:
                yield Evidence(*span, "article", span=place) if facts.is_news else Evidence(*span, "context")


def touches(span: Span, others: Iterable[Span]) -> bool:
    return any(span[0] < end and start < span[1] for start, end in others)
