"""What is wrong with a data set, said before any time is spent on it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from cutline.errors import CutlineError, note
from cutline.training.data.example import Example
from cutline.training.data.splits import MIN_HELD_OUT

MIN_IMAGES = 10
NAMED = 3

Faults = Mapping[str, str]
"""The cause, by the name of the image."""


def caption_faults(examples: Sequence[Example]) -> dict[str, str]:
    return {
        example.image: "an empty caption" if example.captions else "no caption"
        for example in examples
        if not example.captions or not all(any(map(str.isalnum, caption)) for caption in example.captions)
    }


def report(faults: Faults, *, skip: bool) -> None:
    """Stop, unless the user has asked to `skip` such images."""
    by_cause = defaultdict(list)
    for image, cause in faults.items():
        by_cause[cause].append(image)
    summary = "; ".join(
        f"{len(images):,} with {cause} ({', '.join(images[:NAMED])}{', ...' * (len(images) > NAMED)})"
        for cause, images in by_cause.items()
    )
    if faults and not skip:
        raise CutlineError(f"some images cannot be used: {summary}. Mend them, or leave them out with --skip-bad")
    if faults:
        note(f"Left out: {summary}")


def require_enough(train: int, held_out: int) -> None:
    if train + held_out < MIN_IMAGES or held_out < MIN_HELD_OUT:
        raise CutlineError(
            f"too little data: {train} images to learn from and {held_out} to validate on. Training needs "
            f"{MIN_IMAGES} in all, with {MIN_HELD_OUT} to validate on, and a useful model needs hundreds"
        )
