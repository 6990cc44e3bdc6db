"""Section 3.4: anchors, graphs and copied words, mined from an image's captions."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from cutline.language.words import FUNCTION_WORDS
from cutline.training.vocabulary import split_words


@dataclass(frozen=True)
class TargetWord:
    """A word of a caption."""

    text: str
    tokens: tuple[int, ...] = ()
    """The OCR tokens that it copies. A picture may have the same word more than once."""


class Labels:
    def __init__(self, captions: Sequence[str], tokens: Sequence[str]) -> None:
        places = defaultdict[tuple[str, ...], list[int]](list)
        for index, token in enumerate(tokens):
            places[split_words(token)].append(index)
        self.captions = [_aligned(split_words(caption), places) for caption in captions]
        self._mentions = Counter(token for caption in self.captions for token in _anchor_candidates(caption))

    def anchors(self, caption: Sequence[TargetWord] | None = None) -> list[int]:
        """The token that most captions mention, in the image or in one caption. A name's words usually tie."""
        words = [word for words in (self.captions if caption is None else [caption]) for word in words]
        mentioned = [word for word in words if word.tokens and word.tokens[0] in self._mentions]
        most = max((self._mentions[word.tokens[0]] for word in mentioned), default=0)
        best = (word for word in mentioned if self._mentions[word.tokens[0]] == most)
        return list(dict.fromkeys(token for word in best for token in word.tokens))

    def mentions(self, token: int) -> bool:
        return any(token in word.tokens for caption in self.captions for word in caption)

    def graph(self, anchor: int | None) -> set[int]:
        """The tokens that share a caption with the anchor."""
        copied = ({token for word in caption for token in word.tokens} for caption in self.captions)
        return {token for tokens in copied if anchor in tokens for token in tokens}


def _aligned(words: tuple[str, ...], places: Mapping[tuple[str, ...], Sequence[int]]) -> list[TargetWord]:
    """Match a caption's words with OCR tokens, longest first, since a token such as "$2.99" is several words."""
    longest, found, start = max(map(len, places), default=0), [], 0
    while start < len(words):
        runs = (words[start : start + length] for length in range(longest, 0, -1))
        run = next((run for run in runs if run in places), words[start : start + 1])
        found.append(TargetWord(" ".join(run), tuple(places.get(run, ()))))
        start += len(run)
    # "Of" is copied in "Bank of America", but not in "a photo of" because some sign has it too.
    stretches = (list(stretch) for _, stretch in groupby(found, lambda word: bool(word.tokens)))
    return [word if _anchor_candidates(stretch) else TargetWord(word.text) for stretch in stretches for word in stretch]


def _anchor_candidates(caption: Sequence[TargetWord]) -> list[int]:
    return list(dict.fromkeys(word.tokens[0] for word in caption if word.tokens and word.text not in FUNCTION_WORDS))
