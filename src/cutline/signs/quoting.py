"""Quoting an anchor's words in a caption that lacks them."""

import re
from collections.abc import Sequence
from dataclasses import replace

from cutline.engines.protocol import SteerableView, View
from cutline.language.claims import quoted_spans
from cutline.language.sentences import close, without_full_stop
from cutline.signs.anchors import Anchor
from cutline.signs.spelling import settle_draft
from cutline.writing.draft import Draft, Prompting, continue_from

_SIGN_SCENE = re.compile(
    r"\b(?:sign(?:board|post|age)?|store|shop|building|business|restaurant|caf[eé]|hotel|motel|inn|bar|pub|market|mall|theat(?:er|re)"
    r"|museum|station|awning|entrance|billboard|marquee|bank|office|salon|store ?front|shop ?front)(?:e?s)?\b",
    re.I,
)
_BLANK_SIGN = re.compile(
    r"\b(?:an?|the)(?: [a-z]+){0,4} (?:sign|banner|label|poster|billboard|plaque)"
    r"(?P<place> on it\b|(?=\.$| (?:on|in|above|over|outside|hangs|hanging|is on|is in) ))"
)
_GOES_ON_TO_AN_ACTION = r".* (?:is|are|it \w+|\w{3,}(?:ing|ed) (?:at|to|on|in))\b"
_ENDS_IN_WHAT_IT_HAS = re.compile(rf"\b(?:with|has)\b(?!{_GOES_ON_TO_AN_ACTION})")


def is_about_signs(text: str) -> bool:
    return bool(_SIGN_SCENE.search(text))


def quote_in_sentence(sentence: str, anchors: Sequence[Anchor]) -> str:
    """Work the anchors' words into a sentence: on a sign that it leaves blank, or else in a last phrase."""
    blank = _BLANK_SIGN.search(sentence[:1].lower() + sentence[1:])
    if anchors and blank and not quoted_spans(sentence):
        start, end = blank.span("place")
        filled = f'{sentence[:start]} that reads "{anchors[0].phrase}"{sentence[end:]}'
        return quote_in_sentence(filled, anchors[1:])
    if not anchors:
        return sentence
    stem, quotes = without_full_stop(sentence), _quotes(anchors)
    link = " and" if _ENDS_IN_WHAT_IT_HAS.search(stem) else ", with"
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


def lead_with(view: View, brief: Prompting, draft: Draft, anchors: Sequence[Anchor]) -> list[Draft]:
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


def _ask_for_quote(view: View, brief: Prompting, draft: Draft, anchor: Anchor) -> Draft:
    """A model that cannot be forced can be asked, and if it does not comply, the draft takes the words."""
    request = f"Make it about this text in the picture, and quote the text exactly: {_quotes([anchor])}"
    (reply,) = continue_from(view, replace(brief, prompt=f"{brief.prompt}\n{request}"), [""])
    reply = replace(reply, text=settle_draft(view, brief.prompt, reply.text, anchor.graph)[0])
    return reply if anchor.is_in(reply.text) else replace(draft, text=quote_in_sentence(close(draft.text), [anchor]))


def _quotes(anchors: Sequence[Anchor]) -> str:
    *others, last = (f'"{anchor.phrase}"' for anchor in anchors)
    return f"{', '.join(others)} and {last}" if others else last


def _the_words(anchors: Sequence[Anchor]) -> str:
    text = " ".join(anchor.phrase for anchor in anchors)
    return "the words" if " " in text else "the word" if any(map(str.isalpha, text)) else "the number"
