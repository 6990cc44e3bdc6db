"""Mending the names and quotations that a draft already has, by copying from an anchor's graph.

The paper's pointer network copies OCR tokens one by one. Here each way of copying them is written out, and the
model picks among these wordings.
"""

from collections.abc import Sequence
from itertools import product

from cutline.encoders.reading import ReadLine
from cutline.engines.protocol import SteerableView, View
from cutline.language.casing import readable
from cutline.language.claims import names, quoted_spans
from cutline.language.sentences import join_with_article
from cutline.language.words import WORD, content_words, similarity
from cutline.record import Span
from cutline.signs.anchors import Anchor, named_words
from cutline.writing.choose import best_wording
from cutline.writing.readings import mentions, naming_mentions, phrase

# How much less likely, in nats, the model may find a wording for being better grounded.
PER_COPIED_WORD = 4.5
FOR_DROPPING_A_GUESS = 10.0
SAME_SIGN = 0.55
MAX_WORDS_FROM_OTHER_LINES = 2


def replace_guesses(view: View, prompt: str, text: str, lines: Sequence[ReadLine], anchors: Sequence[Anchor]) -> str:
    """Where `text` has a name with words that nobody else read, try the signs that it may be a misreading of."""
    for start, end in reversed(names(text)):
        name = text[start:end]
        read = {word for found in mentions(name, lines) for word in content_words(name[found.start : found.end])}
        if content_words(name) <= read:
            continue
        rest = text[:start] + text[end:]
        is_quoted = (start, end) in quoted_spans(text)
        bonuses = {text: 0.0}
        for anchor in (anchor for anchor in anchors if not named_words(rest, anchor.graph)):
            drops_only = content_words(anchor.phrase) <= content_words(name)
            is_alike = similarity(name, anchor.phrase) >= SAME_SIGN or bool(read & content_words(anchor.phrase))
            if not drops_only and (is_alike or (is_quoted and not read and isinstance(view, SteerableView))):
                bonuses[_spliced(text, (start, end), anchor.phrase)] = FOR_DROPPING_A_GUESS * (1 + is_alike)
        text = best_wording(view, prompt, bonuses)
    return text


def complete_name(view: View, prompt: str, text: str, anchor: Anchor) -> str:
    """Where `text` names a part of the anchor's sign ("Pancake House"), give the rest ("Original Pancake House")."""
    named = naming_mentions(text, anchor.graph)
    if not named:
        return text
    run = named[:1]
    for mention in named[1:]:
        if not WORD.search(text, run[-1].end, mention.start):
            run.append(mention)
    start, end = run[0].start, run[-1].end
    words = anchor.words
    places = [words.index(word) for mention in run for word in mention.words]
    elsewhere = named_words(text[:start] + text[end:], anchor.graph)
    # A name that goes on in the draft has words that the OCR missed, and the graph's would not follow them.
    whole = next((text[a:start], text[end:b]) for a, b in [*names(text), (start, end)] if a <= start < b)
    goes_on_before, goes_on_after = (bool(WORD.search(part)) for part in whole)
    line_starts = [words.index(line.words[0]) for line in anchor.graph]
    firsts = [min(places)] + [p for p in line_starts if p < min(places) and not goes_on_before]
    lasts = [max(places) + 1] + [p for p in [*line_starts, len(words)] if p > max(places) + 1 and not goes_on_after]

    said = {words[place] for place in places}
    same_line = {word for line in anchor.graph if not said.isdisjoint(line.words) for word in line.words}
    is_quoted = any(left <= start < right for left, right in quoted_spans(text))
    bonuses = {text: 0.0}
    for first, last in product(firsts, lasts):
        copied = words[first:last]
        if len(copied) > len(said) and elsewhere.isdisjoint(copied):
            wording = _spliced(text, (start, end), _copy(text[start:end], anchor, places, first, last))
            gained = [word for word in copied if word not in said and not word.text.isdigit()]
            # The rest of a line belongs to a name more surely than another line does, which may be a slogan.
            own = sum(word in same_line for word in gained)
            others = len(gained) - own if is_quoted else min(len(gained) - own, MAX_WORDS_FROM_OTHER_LINES)
            bonuses[wording] = PER_COPIED_WORD * (2 * own + others)
    return best_wording(view, prompt, bonuses)


def _copy(name: str, anchor: Anchor, places: Sequence[int], first: int, last: int) -> str:
    """The anchor's words from `first` to `last`, keeping the draft's own spacing of `name` where it skips none."""
    words = anchor.words
    if sorted(set(places)) != list(range(places[0], places[-1] + 1)):
        return phrase(words[first:last])
    before, after = (
        " ".join(word.text for word in part) for part in (words[first : places[0]], words[places[-1] + 1 : last])
    )
    return readable(f"{before} {name} {after}".strip("& ")).removesuffix(".")


def _spliced(text: str, span: Span, name: str) -> str:
    return join_with_article(text[: span[0]], name + text[span[1] :])
