"""The text refiner (MACap's second stage): the draft rewritten under an anchor's graph.

The paper's pointer network copies OCR tokens. Here the graph's words are copied into the reply as forced tokens,
and the model only chooses among wordings or writes on after them.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

from cutline.encoders.reading import ReadWord
from cutline.engines.protocol import SteerableView, View
from cutline.evidence.draft import Brief, Draft, continue_from
from cutline.evidence.text import mentions
from cutline.language.casing import readable
from cutline.language.claims import claimed_words, quoted_spans
from cutline.language.sentences import close, join_with_article, without_full_stop
from cutline.language.words import FUNCTION_WORDS, WORD, count_words, fold
from cutline.selection.anchors import Anchor

NATS_PER_WORD = 6.0
"""How much less likely the model may find a sentence for each word that a name in it gains."""

_SIGN_SCENE = re.compile(
    r"\b(?:sign|store|shop|building|business|restaurant|caf[eé]|hotel|motel|inn|bar|pub|market|mall|theat(?:er|re)"
    r"|museum|station|awning|entrance|billboard|marquee|bank|office|salon|store ?front|shop ?front)(?:e?s)?\b",
    re.I,
)
_BLANK_SIGN = re.compile(
    r"\b(?:an?|the)(?: [a-z]+){0,4} (?:sign|banner|label|poster|billboard|plaque)"
    r"(?P<place> on it\b|(?=\.$| (?:on|in|above|over|outside|hangs|hanging|is on|is in) ))"
)


def phrase(words: Sequence[ReadWord]) -> str:
    return readable(" ".join(word.text for word in words)).strip("& ").removesuffix(".")


def is_about_signs(text: str) -> bool:
    return bool(_SIGN_SCENE.search(text))


def says(text: str, anchor: Anchor) -> bool:
    """Whether `text` has most of the anchor's own line."""
    said = {word for mention in mentions(text, [anchor.line]) for word in mention.words}
    words = [word for word in anchor.line.words if fold(word.text) not in FUNCTION_WORDS] or anchor.line.words
    return 2 * sum(len(word.text) for word in words if word in said) > sum(len(word.text) for word in words)


def complete_name(view: View, prompt: str, text: str, anchor: Anchor) -> str:
    """Where `text` names a part of the anchor's sign ("Pancake House"), give the rest ("Original Pancake House")."""
    claimed = claimed_words(text)
    found = mentions(text, anchor.graph)
    named = [mention for mention in found if any(mention.start <= start < mention.end for start, _ in claimed)]
    if not named:
        return text
    run = named[:1]
    for mention in named[1:]:
        if not WORD.search(text, run[-1].end, mention.start):
            run.append(mention)
    start, end = run[0].start, run[-1].end
    is_quoted = any(left <= start < right for left, right in quoted_spans(text))
    said = {word for mention in (named if is_quoted else found) for word in mention.words}
    places = [anchor.words.index(word) for mention in run for word in mention.words]
    # A name that goes on in the draft has words that the OCR missed, and the graph's would not follow them.
    before = [] if any(right == start - 1 for _, right in claimed) else _unsaid(anchor.words[: min(places)][::-1], said)
    after = [] if any(left == end + 1 for left, _ in claimed) else _unsaid(anchor.words[max(places) + 1 :], said)

    def with_words(left: Sequence[ReadWord], right: Sequence[ReadWord]) -> str:
        name = " ".join(filter(None, [phrase(left[::-1]), readable(text[start:end]), phrase(right)]))
        return join_with_article(text[:start], name + text[end:]) if left or right else text

    if is_quoted:
        return with_words(before, after)
    own = {word for line in anchor.graph if said & set(line.words) for word in line.words}
    same_line = with_words([word for word in before if word in own], [word for word in after if word in own])
    wordings = list(dict.fromkeys([text, same_line, with_words(before, after)]))
    if len(wordings) == 1 or not isinstance(view, SteerableView):
        return same_line
    scores = dict(zip(wordings, view.score(prompt, wordings), strict=True))
    return max(wordings, key=lambda wording: scores[wording] + NATS_PER_WORD * count_words(wording))


def quote_in_sentence(sentence: str, anchors: Sequence[Anchor]) -> str:
    """Work the anchors' words into a sentence: on a sign that it leaves blank, or else in a last phrase."""
    blank = _BLANK_SIGN.search(sentence[:1].lower() + sentence[1:])
    if anchors and blank and not quoted_spans(sentence):
        start, end = blank.span("place")
        filled = f'{sentence[:start]} that reads "{phrase(anchors[0].words)}"{sentence[end:]}'
        return quote_in_sentence(filled, anchors[1:])
    if not anchors:
        return sentence
    stem, quotes = without_full_stop(sentence), _quotes(anchors)
    link = " and" if re.search(r"\b(?:with|has)\b", stem) else ", with"
    if not is_about_signs(stem):
        return f"{stem}{link} {_the_words(anchors)} {quotes}."
    has_sign = bool(re.search(r"\bsigns?\b", stem))
    if len(anchors) > 1:
        return f"{stem}{link} {'others' if has_sign else 'signs'} that read {quotes}."
    return f"{stem}{link} {'another' if has_sign else 'a'} sign that reads {quotes}."


def quote_in_new_sentence(text: str, anchors: Sequence[Anchor]) -> str:
    if not anchors:
        return text
    return f"{text} {'Other text' if quoted_spans(text) else 'The text'} reads {_quotes(anchors)}."


def lead_with(view: View, brief: Brief, draft: Draft, anchors: Sequence[Anchor]) -> list[Draft]:
    """A new sentence about each anchor, which opens with its words and goes on to say where they are."""
    if not isinstance(view, SteerableView):
        return [_ask_for_quote(view, brief, draft, anchor) for anchor in anchors]
    openings = []
    for place, anchor in enumerate(anchors):
        if place % 2 == 0 and is_about_signs(draft.text):
            openings.append(f"A sign that reads {_quotes([anchor])} is")
        else:
            subject = _the_words([anchor]).capitalize()
            openings.append(f"{subject} {_quotes([anchor])} {'are' if subject.endswith('s') else 'is'}")
    return continue_from(view, replace(brief, one_sentence=True), openings)


def _ask_for_quote(view: View, brief: Brief, draft: Draft, anchor: Anchor) -> Draft:
    """A model that cannot be forced can be asked, and if it does not comply, the draft takes the words."""
    request = f"Make it about this text in the picture, and quote the text exactly: {_quotes([anchor])}"
    (reply,) = continue_from(view, replace(brief, prompt=f"{brief.prompt}\n{request}"), [""])
    return reply if says(reply.text, anchor) else replace(draft, text=quote_in_sentence(close(draft.text), [anchor]))


def _unsaid(words: Sequence[ReadWord], said: set[ReadWord]) -> list[ReadWord]:
    stop = next((place for place, word in enumerate(words) if word in said), len(words))
    return list(words[:stop])


def _quotes(anchors: Sequence[Anchor]) -> str:
    *others, last = (f'"{phrase(anchor.words)}"' for anchor in anchors)
    return f"{', '.join(others)} and {last}" if others else last


def _the_words(anchors: Sequence[Anchor]) -> str:
    text = " ".join(phrase(anchor.words) for anchor in anchors)
    return "the words" if " " in text else "the word" if any(map(str.isalpha, text)) else "the number"
