"""All that changes from step to step, as functions of the step alone. That is what makes resuming exact."""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray


def rate_factor(step: int, steps: int, warmup: float) -> float:
    """A linear rise over the first `warmup` share of the steps, then half a cosine down to 0."""
    rising = math.ceil(warmup * steps)
    if step < rising:
        return (step + 1) / rising
    return (1 + math.cos(math.pi * (step - rising) / (steps - rising))) / 2


def batch_at(step: int, size: int, images: int, seed: int) -> list[int]:
    """The images of a step. Each epoch takes all of them once, in an order of its own."""
    places = (divmod(place, images) for place in range(step * size, (step + 1) * size))
    return [int(_order(images, seed, epoch)[index]) for epoch, index in places]


def step_seed(seed: int, step: int, process: int) -> int:
    return int(np.random.SeedSequence([seed, step, process]).generate_state(1)[0])


@lru_cache(maxsize=2)
def _order(images: int, seed: int, epoch: int) -> NDArray[np.int64]:
    return np.random.default_rng([seed, epoch]).permutation(images)
