"""The text refiner (MACap's second stage): the draft rewritten under the anchors' graphs."""

import re
from collections.abc import Sequence
from dataclasses import replace

from cutline.encoders.reading import ReadLine
from cutline.engines.protocol import View
from cutline.language.claims import names, with_quotation_marks
from cutline.language.shorten import Limit, shorten
from cutline.language.words import content_words, count_words, fold, similarity
from cutline.signs.anchors import Anchor, named_words, propose_anchors
from cutline.signs.names import complete_name, replace_guesses
from cutline.signs.noise import is_garbled
from cutline.signs.quoting import is_about_signs, lead_with, quote_in_new_sentence, quote_in_sentence
from cutline.writing.draft import Draft, Prompting

# Anchor scores are about the height of the print, as a fraction of the photo.
WORTH_READING = 0.02
WORTH_ADDING_ELSEWHERE = 0.05
"""For a caption that is not about signs or shops, where an added quotation is more of a digression."""
RIVAL_SHARE = 0.25
"""A further sign joins a sentence only if it scores this share of the best one's score."""
SIGNS_IN_A_SENTENCE, SIGNS_IN_A_PARAGRAPH = 2, 5
SAME_NAME = 0.7
MAX_OVERLAP = 0.6


def refine(view: View, brief: Prompting, text: str, lines: Sequence[ReadLine]) -> str:
    """Mend the names that `text` has, then add the prominent signs that it lacks, as many as there is room for."""
    anchors = propose_anchors(lines, text)[:SIGNS_IN_A_PARAGRAPH]
    clear = [anchor for anchor in anchors if not any(map(is_garbled, anchor.graph))]
    text = replace_guesses(view, brief.prompt, with_quotation_marks(text), lines, clear[:3])
    for anchor in anchors:
        text = complete_name(view, brief.prompt, text, anchor)
    text = re.sub(r'\bthe word (?="[^" ]+ )', "the words ", text)
    text = re.sub(r'(\b(?:says|reads|saying) "[^"]+") on it\b', r"\1", text)
    unsaid = unsaid_anchors(text, lines)
    if not brief.one_sentence:
        return _add_to_paragraph(text, [anchor for anchor in unsaid if anchor.score >= WORTH_READING], brief.limit)
    signs = [anchor for anchor in unsaid if anchors and anchor.score >= _worth_adding(anchor, text, anchors[0])]
    has_one = any(anchor.is_in(text) for anchor in anchors)
    return _add_to_sentence(text, signs[: SIGNS_IN_A_SENTENCE - has_one], brief.aim, make_room=not has_one)


def unsaid_anchors(text: str, lines: Sequence[ReadLine]) -> list[Anchor]:
    """The anchors among the lines that `text` does not name, best first."""
    named = named_words(text, lines)
    its_names = [text[start:end] for start, end in names(text)]
    said = content_words(" ".join(its_names))
    left = [line for line in lines if named.isdisjoint(line.words) and not content_words(line.text) & said]
    return [
        anchor
        for anchor in propose_anchors(left)
        if not anchor.is_in(text) and not any(_is_much_like(anchor.phrase, name) for name in its_names)
    ]


def other_views(view: View, brief: Prompting, first: Draft, anchors: Sequence[Anchor]) -> list[tuple[Draft, Anchor]]:
    """A caption for each anchor, less those that overlap too much with an earlier one (MACap, Eqs. 14 and 17)."""
    kept: list[tuple[Draft, Anchor]] = []
    for draft, anchor in zip(lead_with(view, brief, replace(first, warnings=()), anchors), anchors, strict=True):
        if all(_jaccard(draft.text, earlier.text) <= MAX_OVERLAP for earlier in [first, *(d for d, _ in kept)]):
            kept.append((draft, anchor))
    return kept


def _worth_adding(sign: Anchor, text: str, best: Anchor) -> float:
    """The score that a sign needs. One that says what kind of place this is ("City Museum") need only be legible."""
    if is_about_signs(sign.phrase):
        return WORTH_READING
    return max(WORTH_READING if is_about_signs(text) else WORTH_ADDING_ELSEWHERE, RIVAL_SHARE * best.score)


def _add_to_sentence(text: str, signs: Sequence[Anchor], limit: Limit, *, make_room: bool) -> str:
    wordings = [quote_in_sentence(text, signs[:count]) for count in range(len(signs), 0, -1)]
    if signs and make_room:  # the main sign is worth more than the draft's last phrases
        wordings += [
            quote_in_sentence(shorten(text, Limit(words)), signs[:1]) for words in range(count_words(text), 1, -1)
        ]
    return next(filter(limit.allows, wordings), text)


def _add_to_paragraph(text: str, signs: Sequence[Anchor], limit: Limit) -> str:
    signs = signs[:SIGNS_IN_A_PARAGRAPH]
    kept = shorten(text, limit.less(quote_in_new_sentence(text, signs).removeprefix(text)))
    return quote_in_new_sentence(kept, signs) if kept else text


def _is_much_like(phrase: str, name: str) -> bool:
    return fold(phrase) in fold(name) or similarity(phrase, name) >= SAME_NAME


def _jaccard(first: str, second: str) -> float:
    ours, theirs = content_words(first), content_words(second)
    return len(ours & theirs) / max(len(ours | theirs), 1)
