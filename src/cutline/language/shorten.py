"""Making a text fit a limit, by whole sentences or else whole phrases."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from cutline.language.sentences import close, quotations, sentences
from cutline.language.words import AUXILIARIES, CONNECTIVES, DETERMINERS, PREPOSITIONS, count_words

PHRASE_STARTS = (PREPOSITIONS - {"of"}) | CONNECTIVES | AUXILIARIES | {"next", "called", "named"}
# "in front of" and its kin are one preposition.
_HALF_PREPOSITION = re.compile(r" (?:in front|on top|(?:in|on|at) the (?:middle|side|top|edge|end|back|front))$")


@dataclass(frozen=True)
class Limit:
    words: int
    characters: int = 10_000

    def allows(self, text: str) -> bool:
        return count_words(text) <= self.words and len(text) <= self.characters

    def less(self, text: str) -> "Limit":
        """What is left after `text` and a space."""
        return Limit(self.words - count_words(text), self.characters - len(text) - 1)


def shorten(text: str, limit: Limit) -> str:
    """As much of `text` as fits and still ends like a sentence; empty if not even a word does."""
    parts = sentences(text)
    for count in range(len(parts), 0, -1):
        if limit.allows(kept := " ".join(parts[:count])):
            return kept
    return next((cut for cut in cuts(parts[0]) if limit.allows(cut)), "") if parts else ""


def cuts(sentence: str) -> Iterator[str]:
    """Shorter forms of a sentence, best first: cut between phrases, then between any two words."""
    quoted = quotations(sentence)
    gaps = [gap.start() for gap in re.finditer(" ", sentence)][::-1]
    outside = [gap for gap in gaps if not any(start <= gap < end for start, end in quoted)]
    for gap in [gap for gap in outside if _between_phrases(sentence, gap)] + outside + gaps:
        head = _HALF_PREPOSITION.sub("", sentence[:gap])
        head = re.sub(r" (?:with|has|and) the (?:words?|name|numbers?|letters?)$", "", head)
        if cut := close(head + '"' * (head.count('"') % 2)):
            yield cut


def _between_phrases(sentence: str, gap: int) -> bool:
    before, after = sentence[:gap].split()[-1], sentence[gap:].split()[0]
    if after == "and":  # "a black and white cat" is one phrase
        return sentence[gap:].split()[1:2] in [[word] for word in DETERMINERS]
    is_participle = after.endswith("ing") and before.lower() not in DETERMINERS
    return before.endswith((";", ":")) or after in PHRASE_STARTS or is_participle
