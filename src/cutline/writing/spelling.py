"""Settling how a sign is spelt. The model and the OCR make different mistakes, so each judges the other's reading.

A spelling's score is its log-probability under the model less its cost under the OCR's frame probabilities.
"""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from cutline.encoders.ctc import spelling_cost
from cutline.encoders.reading import ReadLine, ReadWord
from cutline.engines.protocol import SteerableView, View
from cutline.evidence.draft import READING_PROMPT
from cutline.evidence.text import mentions
from cutline.language.casing import readable
from cutline.language.claims import claimed_words
from cutline.language.lexicon import is_known, one_letter_away
from cutline.language.words import FUNCTION_WORDS, WORD, fold, similarity
from cutline.record import Span

SAME_WORD = 0.65
PLAUSIBLE_COST = 7.0
"""In nats. The OCR gives a letter that it is sure of well over this."""
NEGLIGIBLE_COST = 3.0
CUT_OFF_COST = 2.0
"""For a longer spelling of a word at the end of a line, where the OCR's crop may have missed letters."""


@dataclass(frozen=True)
class Dispute:
    span: Span
    """The draft's reading."""
    word: ReadWord
    at_line_end: bool


def settle_draft(view: View, prompt: str, draft: str, lines: Sequence[ReadLine]) -> tuple[str, list[ReadLine]]:
    """The draft and the lines, each corrected where the other read a word better."""
    lines = list(lines)
    # From the right, so that the earlier spans stay true.
    for dispute in sorted(_disputes(draft, lines), key=lambda dispute: dispute.span, reverse=True):
        start, end = dispute.span
        ours, theirs = draft[start:end], _in_case_of(draft[start:end], dispute.word.text)
        cost = _cost(dispute.word, ours, at_line_end=dispute.at_line_end)
        is_claim = any(start <= left < end for left, _ in claimed_words(draft))
        if not is_claim:  # a plain word may only happen to look like a sign's
            draft_wins = cost <= PLAUSIBLE_COST and not is_known(dispute.word.text)
        else:
            following = re.match(r"\W*\w*", draft[end:])
            texts = [draft[:start] + spelling + (following[0] if following else "") for spelling in (ours, theirs)]
            draft_wins = _best(view, prompt, texts, [cost, _doubt(dispute.word)]) == 0
        if draft_wins:
            lines = _respelt(lines, dispute.word, ours)
        elif is_claim:
            draft = draft[:start] + theirs + draft[end:]
    return draft, lines


def settle_lines(view: View, lines: Sequence[ReadLine], wanted: Sequence[ReadLine], draft: str) -> list[ReadLine]:
    """Reread the unknown words of the `wanted` lines: one may be the OCR's runner-up, or two words run together."""
    agreed = {word for mention in mentions(draft, lines) for word in mention.words}
    lines = list(lines)
    for line in wanted:
        for place, word in enumerate(line.words):
            if word in agreed or not (rivals := dict(_rival_readings(word))):
                continue
            costs = {word.text: _doubt(word)} | rivals
            before = [earlier.text for earlier in line.words[:place]]
            ending = '"' if word == line.words[-1] else ""
            texts = [f'A sign that says "{readable(" ".join([*before, spelling]))}{ending}' for spelling in costs]
            lines = _respelt(lines, word, list(costs)[_best(view, READING_PROMPT, texts, list(costs.values()))])
    return lines


def _disputes(draft: str, lines: Sequence[ReadLine]) -> list[Dispute]:
    """Pair the words that only the draft has with the likest words that only the OCR has."""
    found = mentions(draft, lines)
    agreed = {word for mention in found for word in mention.words}
    free = [w for w in WORD.finditer(draft) if not any(mention.start <= w.start() < mention.end for mention in found)]
    claimed = claimed_words(draft)
    spans = [word.span() for word in free if len(word[0]) > 2 and word[0].lower() not in FUNCTION_WORDS]
    spans += [(a[0], b[1]) for a in spans for b in spans if b[0] == a[1] + 1 and a in claimed and b in claimed]
    pairs = [
        (similarity(draft[slice(*span)], word.text), Dispute(span, word, word in (line.words[0], line.words[-1])))
        for span in spans
        for line in lines
        for word in line.words
        if word not in agreed and len(fold(word.text)) > 2
    ]
    disputes: list[Dispute] = []
    for likeness, pair in sorted(pairs, key=lambda pair: -pair[0]):
        taken = any(d.word == pair.word or (d.span[0] < pair.span[1] and pair.span[0] < d.span[1]) for d in disputes)
        if likeness >= SAME_WORD and not taken:
            disputes.append(pair)
    return disputes


def _rival_readings(word: ReadWord) -> Iterator[tuple[str, float]]:
    text = word.text
    if not text.isalpha() or len(text) < 4 or is_known(text):
        return
    for spelling in one_letter_away(text):
        if (cost := _cost(word, spelling)) <= PLAUSIBLE_COST:
            yield _in_case_of(text, spelling), cost
    if text.isupper() or text.istitle():
        for cut in range(3, len(text) - 2):
            if is_known(text[:cut]) and is_known(text[cut:]):
                yield f"{text[:cut]} {_in_case_of(text, text[cut:])}", NEGLIGIBLE_COST


def _best(view: View, prompt: str, texts: Sequence[str], costs: Sequence[float]) -> int:
    """Which text scores highest. Without the model's scores, the OCR's costs decide alone."""
    scores = view.score(prompt, texts) if isinstance(view, SteerableView) else [0.0] * len(texts)
    return max(range(len(texts)), key=lambda index: scores[index] - costs[index])


def _cost(word: ReadWord, spelling: str, *, at_line_end: bool = False) -> float:
    cost = math.inf if word.letter_costs is None else spelling_cost(word.letter_costs, spelling)
    return min(cost, CUT_OFF_COST) if at_line_end and fold(word.text) in fold(spelling) else cost


def _doubt(word: ReadWord) -> float:
    """A cost for the OCR's own reading where that is no word that English has."""
    return 0 if is_known(word.text) else NEGLIGIBLE_COST


def _respelt(lines: Sequence[ReadLine], word: ReadWord, spelling: str) -> list[ReadLine]:
    corrected = replace(word, text=spelling.upper() if word.text.isupper() else spelling)
    return [replace(line, words=tuple(corrected if w == word else w for w in line.words)) for line in lines]


def _in_case_of(model: str, spelling: str) -> str:
    spelling = spelling.rstrip(".!?")
    if model.isupper():
        return spelling.upper()
    return spelling.lower() if model.islower() else readable(spelling[:1].upper() + spelling[1:])
