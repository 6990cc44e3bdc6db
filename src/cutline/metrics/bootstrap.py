"""The paired bootstrap (Koehn, 2004): both systems are scored on the same redrawn sets of images."""

import math
from collections.abc import Iterator, Mapping

import numpy as np

from cutline.metrics.measure import Floats, Measure
from cutline.metrics.outcome import Difference, Interval

CONFIDENCE = 0.95
CELLS_AT_ONCE = 2_000_000  # bounds memory, however many images there are


def paired_bootstrap(
    ours: Mapping[str, Measure], others: Mapping[str, Measure], images: int, resamples: int, seed: int
) -> dict[str, Difference]:
    """A difference for each score that both systems have."""
    names = [name for name in ours if name in others and not math.isnan(ours[name].corpus - others[name].corpus)]
    samples: dict[str, list[Floats]] = {name: [] for name in names}
    for draws in _draws(images, resamples, seed):
        for name in names:
            if (mine := ours[name].resample) and (theirs := others[name].resample):
                samples[name].append(np.column_stack([mine(draws), theirs(draws)]))
    return {name: _difference(ours[name].corpus, others[name].corpus, samples[name]) for name in names}


def _draws(images: int, resamples: int, seed: int) -> Iterator[Floats]:
    """How often each sample holds each image."""
    random, step = np.random.default_rng(seed), max(1, CELLS_AT_ONCE // images)
    for start in range(0, resamples, step):
        drawn = random.integers(images, size=(min(step, resamples - start), images))
        yield np.array([np.bincount(sample, minlength=images) for sample in drawn], np.float64)


def _difference(score: float, other: float, batches: list[Floats]) -> Difference:
    samples = np.concatenate([np.empty((0, 2)), *batches])
    samples = samples[~np.isnan(samples).any(axis=1)]
    if not len(samples):
        return Difference(score, other, score - other)
    differences = samples[:, 0] - samples[:, 1]
    # Two-sided, and never 0: the samples cannot show more than one part in their number.
    against = min((differences <= 0).sum(), (differences >= 0).sum())
    p_value = min(1.0, 2 * (int(against) + 1) / (len(differences) + 1))
    return Difference(
        score, other, score - other, _interval(differences), p_value, _interval(samples[:, 0]), _interval(samples[:, 1])
    )


def _interval(samples: Floats) -> Interval:
    low, high = np.quantile(samples, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2])
    return float(low), float(high)
