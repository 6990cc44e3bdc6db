"""A caption's length, and VG-Cap's normaliser, which brings the long form to it by whole sentences."""

import math
from collections.abc import Sequence, Set
from dataclasses import dataclass

from cutline.news.mentions import Name
from cutline.news.selection import Gate
from cutline.news.writing.story import LIKELY, Sentence

NEWSROOM_WORDS = 45
PAPER_WORDS = 104
CLOSE_ENOUGH = 0.9
"""The share of the target that comes before any merit of the sentences."""
FLOORS = (LIKELY, 0.3, 0.1)
"""The least chance that a sentence reads well. Each is tried only if the one before leaves the caption short."""
SAME_POINT = 0.55
"""The share of a sentence's words that one before it may have too."""
WORTH_OF_A_NAME, WORTH_OF_A_WORD = 0.3, 0.03
WORTH_KEEPING = 3.0
"""What a larger model's own sentence is worth, and each name that it brings."""


@dataclass(frozen=True)
class Length:
    """The most words. Above a newsroom caption's it is the paper's long form, for which it is a target too."""

    words: int = NEWSROOM_WORDS

    @property
    def is_long(self) -> bool:
        return self.words > NEWSROOM_WORDS

    @property
    def draft_bounds(self) -> tuple[int, int]:
        """The paper's 100 to 120 for 104."""
        if self.is_long:
            return round(self.words * 100 / PAPER_WORDS), round(self.words * 120 / PAPER_WORDS)
        return self.words * 2 // 3, self.words


@dataclass(frozen=True)
class Draft:
    words: int
    names: frozenset[Name]
    sentences: tuple[Sentence, ...] = ()
    worth: float = 0.0
    opening_topics: Set[str] = frozenset()
    """The content words of what stands before `sentences`: the scene, or the editor's caption."""

    def plus(self, sentence: Sentence, floor: float) -> "Draft | None":
        """With `sentence` at its end, or None if it would not read well there."""
        last, new = self.sentences[-1] if self.sentences else None, len(sentence.names - self.names)
        chance = sentence.chance_to_read_well(self.names, last, bool(self.sentences))
        if chance < floor or (not sentence.is_drafted and self._has_said(sentence)):
            return None
        merit = WORTH_KEEPING * (1 + new) if sentence.is_drafted else sentence.rating.news + WORTH_OF_A_NAME * new
        worth = self.worth + math.log(chance) + merit + WORTH_OF_A_WORD * sentence.words
        words, names = self.words + sentence.words, self.names | sentence.names
        return Draft(words, names, (*self.sentences, sentence), worth, self.opening_topics)

    def _has_said(self, sentence: Sentence) -> bool:
        # A short scene may share most of its own words with the lead, so here only the sentence's share counts.
        if len(sentence.topics & self.opening_topics) > SAME_POINT * len(sentence.topics):
            return True
        return any(_same_point(sentence, earlier) for earlier in self.sentences)


def normalise(opening: Draft, sentences: Sequence[Sentence], gate: Gate, target: int) -> tuple[Sentence, ...]:
    """The sentences, in order, that best fill the caption, keep its selected names and bring in those that it lacks.

    A knapsack, which remembers the best draft of each length. The caption stays short if the article has no more.
    """
    passing = [it for it in sentences if it.is_drafted or (it.rating.unusable < LIKELY and not gate.rejected(it.text))]
    enough = CLOSE_ENOUGH * target
    for floor in FLOORS:
        best = {opening.words: opening}
        for sentence in passing:
            for draft in list(best.values()):
                if draft.words + sentence.words <= target and (longer := draft.plus(sentence, floor)):
                    best[longer.words] = max(best.get(longer.words, longer), longer, key=lambda it: it.worth)
        if max(best) >= enough:
            break
    return max(best.values(), key=lambda it: (min(it.words, enough), it.worth)).sentences


def _same_point(first: Sentence, second: Sentence) -> bool:
    if first.is_summary and second.is_summary:
        return True
    return len(first.topics & second.topics) > SAME_POINT * min(len(first.topics), len(second.topics))
