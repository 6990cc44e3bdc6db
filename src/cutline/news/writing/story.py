"""The article's sentences, which a caption takes whole or not at all, and the choice of the one that tells the news."""

import math
import re
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

from cutline.language.sentences import sentence_spans
from cutline.language.words import content_words, count_words
from cutline.news.article import Article
from cutline.news.boilerplate import SENTENCE_END
from cutline.news.mentions import Mention, Name, NameFinder
from cutline.news.selection import Gate
from cutline.news.writing.sentence_model import Rating, rate
from cutline.record import Span

LIKELY = 0.5
LEAST_NEWS, MOST_NEED = 0.05, 0.4
"""Bounds on a second sentence's chance to tell the news, and to need another sentence before it."""
WORTH_OF_GOING_ON, COST_OF_A_HEADLINE = 0.5, 0.6
"""Added to the log of the chance: for a name that the scene has too, and against a headline's clipped grammar."""
NEED_OF_A_DETAIL = 0.3
"""How much the label "detail" counts towards that need. After the scene, most details read well enough."""
SUMMARY_PLACES = 3
"""The headline, the standfirst and the lead."""


@dataclass(frozen=True)
class Sentence:
    text: str
    span: Span
    place: int
    rating: Rating
    names: frozenset[Name] = frozenset()
    unintroduced: frozenset[Name] = frozenset()
    """The people whom it calls by their surname alone."""
    is_headline: bool = False
    is_drafted: bool = False
    """Whether a larger model wrote it, and not the article's author."""

    @cached_property
    def words(self) -> int:
        return count_words(self.text)

    @cached_property
    def topics(self) -> set[str]:
        return content_words(self.text)

    @property
    def is_summary(self) -> bool:
        """Whether the article sums up its whole story here. It may do so three times, each in other words."""
        return not self.is_drafted and (
            self.is_headline or (self.place < SUMMARY_PLACES and self.rating.news >= LIKELY)
        )

    @property
    def tells_the_news(self) -> bool:
        """Each label has a bound of its own, since a standfirst gets a little of them all."""
        news, _, detail, sequel, unusable = self.rating
        return news >= LEAST_NEWS and NEED_OF_A_DETAIL * detail + sequel < MOST_NEED and unusable < LIKELY

    def chance_to_read_well(self, said: Set[Name], after: "Sentence | None", is_told: bool) -> float:
        """In a caption that has `said` these names, has perhaps told the story, and ends with `after`."""
        follows = after is not None and (after.place + 1, after.is_drafted) == (self.place, self.is_drafted)
        if follows and self.is_drafted:
            return 1.0
        news, aside, detail, sequel, _ = self.rating
        chance = 1 - sequel if self.is_drafted else news + aside + detail * is_told + sequel * follows
        return chance if self.unintroduced <= said else 0.0


def read_sentences(article: Article, names: NameFinder, most: int) -> Iterator[Sentence]:
    """Those among the first `most` that neither begin nor end inside a quotation. A headline must be one sentence."""
    spans = list(islice(_spans(article), most))
    texts = [article.text[slice(*span)] for span, _ in spans]
    ratings = rate(texts, has_headline=bool(article.headline))
    for place, ((span, is_whole), text, rating) in enumerate(zip(spans, texts, ratings, strict=True)):
        if is_whole:
            named, is_headline = _named(text, names.find(text)), span[0] < article.body_start
            yield Sentence(with_full_stop(text), span, place, rating, *named, is_headline=is_headline)


def read_draft(draft: str, gate: Gate) -> Iterator[Sentence]:
    spans = sentence_spans(draft)
    texts = [draft[slice(*span)] for span in spans]
    for place, (span, text, rating) in enumerate(zip(spans, texts, rate(texts, has_headline=False), strict=True)):
        selected = [it for it in gate.mentions(text) if it.name in gate.selected]
        yield Sentence(text, span, place, rating, *_named(text, selected), is_drafted=True)


def ranked(sentences: Sequence[Sentence], gate: Gate, said: Set[Name], room: int) -> list[Sentence]:
    """The sentences that can follow the scene alone in `room` words, best first."""

    def worth(sentence: Sentence) -> float:
        flow = WORTH_OF_GOING_ON * bool(sentence.names & said) - COST_OF_A_HEADLINE * sentence.is_headline
        return math.log(sentence.rating.news) + gate.worth(sentence.names - said) + flow

    usable = (it for it in sentences if it.words <= room and it.tells_the_news and it.unintroduced <= said)
    return sorted((it for it in usable if not gate.rejected(it.text)), key=worth, reverse=True)


def with_surnames(sentences: Sequence[Sentence], people: Set[Name], article: Article, gate: Gate) -> list[Sentence]:
    """The scene has given these people's full names. A last name stands for one only where the article uses it so."""
    used = {(it.name, article.text[slice(*it.span)]) for it in gate.mentions(article.text)}
    for person in people:
        if person.type == "PERSON" and (person, last := person.text.split()[-1]) in used:
            untitled = re.compile(rf"(^|(?<!\S)[a-z]\S* ){re.escape(person.text)}\b")
            sentences = [replace(it, text=untitled.sub(rf"\g<1>{last}", it.text)) for it in sentences]
    return list(sentences)


def with_full_stop(text: str) -> str:
    return text if SENTENCE_END.search(text) else f"{text.rstrip(' ,;:')}."


def _named(text: str, mentions: Sequence[Mention]) -> tuple[frozenset[Name], frozenset[Name]]:
    """All its names, and those of them that it gives as a surname alone."""
    people = (it for it in mentions if it.name.type == "PERSON" and it.name.text not in text)
    by_surname = frozenset(it.name for it in people if it.name.text.endswith(text[slice(*it.span)]))
    return frozenset(it.name for it in mentions), by_surname


def _spans(article: Article) -> Iterator[tuple[Span, bool]]:
    """Each sentence, and whether it is whole. The headline counts as one, and is not whole if it has several."""
    for line in re.finditer(r".+", article.text):
        is_headline, spans = line.start() < article.body_start, sentence_spans(line[0])
        is_several = is_headline and len(spans) > 1
        for start, end in [(0, len(line[0]))] if is_headline else spans:
            is_quoted = any(len(re.findall('["“”]', line[0][:edge])) % 2 for edge in (start, end))
            yield (line.start() + start, line.start() + end), not (is_quoted or is_several)
