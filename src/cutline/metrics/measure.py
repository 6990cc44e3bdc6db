"""One metric's result, in a form that the bootstrap can resample."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]


@dataclass(frozen=True)
class Measure:
    corpus: float
    """NaN where the score is not defined, as in `per_image`."""
    per_image: Floats
    resample: Callable[[Floats], Floats] | None = None
    """From how often each sample draws each image, (samples, images), to each sample's corpus score."""

    @staticmethod
    def of_sums(statistics: Floats, formula: Callable[[Floats], Floats]) -> "Measure":
        """A score that `formula` computes, row by row, from statistics that add up over images."""
        corpus = float(formula(statistics.sum(axis=0, keepdims=True))[0])
        return Measure(corpus, formula(statistics), lambda draws: formula(draws @ statistics))

    @staticmethod
    def of_mean(per_image: ArrayLike) -> "Measure":
        """The mean over the images whose value is not NaN."""
        values = np.asarray(per_image, dtype=np.float64)
        statistics = np.column_stack([np.nan_to_num(values), ~np.isnan(values)])
        return Measure.of_sums(statistics, lambda sums: ratio(sums[:, 0], sums[:, 1], otherwise=np.nan))


def ratio(above: ArrayLike, below: ArrayLike, *, otherwise: float = 0.0) -> Floats:
    """`above / below`, and `otherwise` where `below` is 0."""
    quotient = np.full(np.broadcast(above, below).shape, otherwise)
    np.divide(above, below, out=quotient, where=np.asarray(below) != 0)
    return quotient
