"""The words that a trained model can write, and their numbers."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

from cutline.metrics import tokenize

SPECIAL = ("<pad>", "<s>", "</s>", "<unk>", "<text>")
PAD, START, END, UNKNOWN, GAP = range(len(SPECIAL))
"""GAP stands in MACap's draft for a word to be copied from the picture."""

MIN_COVERAGE = 0.95
_BRACKETS = frozenset({"-lrb-", "-rrb-", "-lsb-", "-rsb-", "-lcb-", "-rcb-"})
_ENDINGS = frozenset({"'s", "n't", "'re", "'ve", "'ll", "'d", "'m"})


class Vocabulary:
    def __init__(self, words: Iterable[str]) -> None:
        self.words = tuple(dict.fromkeys((*SPECIAL, *words)))
        self._numbers = {word: number for number, word in enumerate(self.words) if number >= len(SPECIAL)}

    @staticmethod
    def count(captions: Iterable[Iterable[str]], min_count: int) -> "Vocabulary":
        """The words seen `min_count` times, most frequent first. A small set needs its rarer words too."""
        counts = Counter(word for words in captions for word in words)
        while sum(count for count in counts.values() if count >= min_count) < MIN_COVERAGE * counts.total():
            min_count -= 1
        frequent = (word for word, count in counts.items() if count >= min_count)
        return Vocabulary(sorted(frequent, key=lambda word: (-counts[word], word)))

    def __len__(self) -> int:
        return len(self.words)

    def __contains__(self, word: str) -> bool:
        return word in self._numbers

    def encode(self, words: Iterable[str]) -> list[int]:
        return [self._numbers.get(word, UNKNOWN) for word in words]

    def decode(self, numbers: Sequence[int]) -> list[str]:
        return [self.words[number] for number in numbers]


@lru_cache(2**18)
def split_words(caption: str) -> tuple[str, ...]:
    """The scorer's tokens, but with "dog's" in one piece, so that spaces alone make them a caption again."""
    words: list[str] = []
    for token in tokenize(caption):
        if token in _ENDINGS and words:
            words[-1] += token
        elif token not in _BRACKETS:
            words.append(token)
    return tuple(words)
