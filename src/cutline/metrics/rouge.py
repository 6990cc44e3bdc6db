"""ROUGE-L (Lin, 2004) as the COCO toolkit has it: precision and recall each take their best reference."""

from collections.abc import Sequence

RECALL_WEIGHT = 1.2


def rouge_l(candidate: Sequence[str], references: Sequence[Sequence[str]]) -> float:
    places: dict[str, int] = {}
    for index, word in enumerate(candidate):
        places[word] = places.get(word, 0) | 1 << index
    common = [_longest_common_subsequence(places, len(candidate), reference) for reference in references]
    if not any(common):
        return 0.0
    precision = max(common) / len(candidate)
    recall = max(length / len(reference) for length, reference in zip(common, references, strict=True) if length)
    return (1 + RECALL_WEIGHT**2) * precision * recall / (recall + RECALL_WEIGHT**2 * precision)


def _longest_common_subsequence(places: dict[str, int], length: int, reference: Sequence[str]) -> int:
    """A whole row of the usual table is held in one integer, with a 0 bit wherever the row steps up."""
    row = every = (1 << length) - 1
    for place in filter(None, map(places.get, reference)):
        matched = row & place
        row = (row + matched) | (row - matched)
    return length - (row & every).bit_count()
