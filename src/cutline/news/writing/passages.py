"""The sentences that a caption can be made of, each in all the forms that pass the gate."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from cutline.language.sentences import sentence_spans
from cutline.language.words import content_words, count_words
from cutline.news.article import Article
from cutline.news.mentions import Name, name_key
from cutline.news.selection import Gate
from cutline.news.writing.grammar import (
    QUOTATION,
    is_balanced,
    is_clause,
    is_first_person,
    is_personal,
    is_sentence,
    leans_back,
    presumes_story,
)
from cutline.news.writing.trimming import shorter_forms, tidy, without_epithet, without_listener
from cutline.record import Span

MAX_SENTENCES = 120
MIN_WORDS = 5
STANDFIRST_WITHIN = 2  # sentences; a later line without a full stop may be an advert or a link to another story

# What a passage loses, in the units of `Gate.worth`.
PER_SENTENCE_DOWN, FURTHEST_DOWN = 0.06, 0.9  # a story's point comes first
OFF_TOPIC = 0.4  # for having none of the headline's words
HEADLINE = 0.45  # its grammar is clipped
PER_WORD_CUT = 0.004
PER_WORD_SHORT, TELLING_WORDS = 0.03, 11
FIRST_NAME_ONLY = 0.6
STALE, PERSONAL, QUOTING = 0.15, 0.9, 0.4

STALE_WORDS = re.compile(
    r"\b(?:today|yesterday|tomorrow|tonight|(?:this|last|next) (?:week(?:end)?|month|year))\b", re.I
)
# It speaks of the page, or says who is in a picture that need not be this one.
OF_THE_PAGE = re.compile(
    r"\b(?:pictured|(?:in|see) (?:the|this) (?:photo|picture|image)|(?:seen|shown) (?:above|below|here)"
    r"|(?:above|below|here)(?=[.,:]| in))|https?:|www\.|@\w"
    r"|\bhere(?:['’]s| is| are)\b|\((?:left|right)\)|\.\.\.|…|[|<>{}\[\]]",
    re.IGNORECASE,
)
# "Mrs Quill" and "his wife Quill" may be someone else, and "Quill's Farm" is a name of its own.
NAME_GOES_BACK = re.compile(r"(?: [A-Z]\w*\.? |-|\b(?i:Mrs|Lady|the|wife|son|daughter|brother|sister|baby)\.? )$")
NAME_GOES_ON = re.compile(r"(?:['’]s)? [A-Z]|-")
HONORIFIC = re.compile(r"\b(?:Mr|Ms|Miss)\.? $")


@dataclass(frozen=True)
class Passage:
    text: str
    names: frozenset[Name] = frozenset()
    cost: float = 0.0
    span: Span | None = None
    """The article's sentence that it comes from."""
    follows: Span | None = None
    """The sentence that has to stand before it, for a "he" or an "it" to refer to."""
    presumes_story: bool = False
    """Whether it reads badly without some other sentence of the article before it."""
    introduced: frozenset[Name] = frozenset()
    """The people whom the article has named in full by this point."""

    @cached_property
    def words(self) -> int:
        return count_words(self.text)

    @cached_property
    def topics(self) -> set[str]:
        return content_words(self.text)


Sentence = tuple[Passage, ...]
"""The forms of one sentence. A caption takes one of them at most."""


def article_sentences(article: Article, gate: Gate) -> list[Sentence]:
    """In the article's order. A sentence that has no form without a rejected name is not among them."""
    sentences: list[Sentence] = []
    before: Span | None = None
    topic = _stems(article.text.partition("\n")[0])
    full_names = [it for it in gate.mentions(article.text) if " " in article.text[slice(*it.span)]]
    for rank, (span, quoted) in zip(range(MAX_SENTENCES), _spans(article), strict=False):
        raw, is_headline = article.text[slice(*span)], span[0] < article.body_start
        text = tidy(raw)
        is_part_of_headline = is_headline and raw != article.headline
        is_link = rank > STANDFIRST_WITHIN and not _has_full_stop(raw) and topic.isdisjoint(_stems(raw))
        if not quoted and not is_part_of_headline and not is_link and _is_statement(raw, is_headline):
            cost = HEADLINE if is_headline else min(PER_SENTENCE_DOWN * (rank - bool(article.headline)), FURTHEST_DOWN)
            cost += OFF_TOPIC * len(topic - _stems(text)) / max(len(topic), 1)
            introduced = frozenset(it.name for it in full_names if it.start < span[0])
            forms = (
                _placed(replace(it, introduced=introduced), cost, span, before, gate) for it in forms_of(text, gate)
            )
            sentences.append(tuple(form for form in forms if form))
        before = span
    return [sentence for sentence in sentences if sentence]


def forms_of(sentence: str, gate: Gate) -> Sentence:
    for mention in reversed(gate.mentions(sentence)):
        if mention.name.type in ("ORG", "OTHER") and mention.name not in gate.selected:
            sentence = without_listener(sentence, mention.span)
    forms = shorter_forms(sentence)
    for form in forms[:]:
        first = next((it for it in gate.mentions(form) if it.name.type == "PERSON"), None)
        if first and (shorter := without_epithet(form, first.span)):
            forms.append(shorter)
    return tuple(
        Passage(
            form,
            frozenset(mention.name for mention in gate.mentions(form)),
            PER_WORD_CUT * (count_words(sentence) - count_words(form)),
        )
        for form in forms
        if not gate.rejected(form)
    )


def with_full_names(passage: Passage, known: frozenset[Name], gate: Gate) -> Passage:
    """A person whom the caption has not yet named gets the whole name: "Ms Coffey" becomes "Thérèse Coffey"."""
    text = passage.text
    firsts = {it.name: it for it in reversed(gate.mentions(text)) if it.name not in known}
    for mention in sorted(firsts.values(), key=lambda it: -it.start):
        before, after = HONORIFIC.sub("", text[: mention.start]), text[mention.end :]
        is_bare = not NAME_GOES_BACK.search(before) and not NAME_GOES_ON.match(after) and is_balanced(before)
        is_short = " " not in text[slice(*mention.span)]
        if mention.name.type == "PERSON" and is_bare and is_short and not _is_doubtful(mention.name, passage):
            text = before + mention.name.text + after
    return passage if text == passage.text else replace(passage, text=text)


def _is_doubtful(name: Name, passage: Passage) -> bool:
    """A first name alone may be another's, unless the article has given it in full before."""
    return name not in passage.introduced and name_key(name.text)[-1] not in name_key(passage.text)


def _spans(article: Article) -> Iterator[tuple[Span, bool]]:
    """Each sentence, and whether it begins inside a quotation."""
    for line in re.finditer(r".+", article.text):
        for start, end in sentence_spans(line[0]):
            yield (line.start() + start, line.start() + end), not is_balanced(line[0][:start])


def _stems(text: str) -> set[str]:
    return {word[:5] for word in content_words(text)}


def _has_full_stop(raw: str) -> bool:
    return raw.rstrip("\"'”’)").endswith((".", "!"))


def _is_statement(raw: str, is_headline: bool) -> bool:
    if count_words(raw) < MIN_WORDS or raw[0].islower() or raw.rstrip("\"'”’").endswith(("?", ":", ",")):
        return False
    if is_headline or not _has_full_stop(raw):  # a headline, standfirst or label
        is_standfirst = count_words(raw) > 16 and not is_headline
        has_verb = is_clause(raw, participles=is_standfirst) or (is_standfirst and is_sentence(raw, participles=False))
        return has_verb and ": " not in raw and "? " not in raw
    return is_clause(raw) or is_sentence(raw)


def _placed(form: Passage, cost: float, span: Span, before: Span | None, gate: Gate) -> Passage | None:
    """The form with what it costs and needs at its place in the article, or None if no caption can use it."""
    text = form.text
    is_speech = text[0] in "\"“'‘" or re.search(r""": ["“'‘]""", text)
    if OF_THE_PAGE.search(text) or not is_balanced(text) or is_first_person(text):
        return None
    if is_speech and not gate.mentions(QUOTATION.sub("", text)):  # nobody is said to have said it
        return None
    person_at = next((it.start for it in gate.mentions(text) if it.name.type == "PERSON"), None)
    leans = leans_back(text, person_at)
    if leans and before is None:
        return None
    cost += form.cost + PER_WORD_SHORT * max(TELLING_WORDS - form.words, 0) + STALE * bool(STALE_WORDS.search(text))
    cost += PERSONAL * is_personal(text) + QUOTING * bool(is_speech)
    cost += FIRST_NAME_ONLY * any(_is_doubtful(name, form) for name in form.names if name.type == "PERSON")
    return replace(form, cost=cost, span=span, follows=before if leans else None, presumes_story=presumes_story(text))
