"""The learning curves."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

from matplotlib.figure import Figure

from cutline.files import replacing
from cutline.training.logbook import Validation


def draw_curves(path: Path, checks: Sequence[Validation]) -> None:
    figure = Figure(figsize=(10, 4), layout="constrained")
    losses, scores = figure.subplots(1, 2, sharex=True)
    for term in dict.fromkeys(term for check in checks for term in check.losses):
        having = [check for check in checks if term in check.losses]
        losses.plot([check.step for check in having], [check.losses[term] for check in having], ".-", label=term)
    for stage, of_stage in groupby(checks, lambda check: check.stage):
        points = [(check.step, 100 * check.cider) for check in of_stage if check.cider is not None]
        scores.plot([step for step, _ in points], [cider for _, cider in points], "o-", label=stage)
    losses.set(title="Terms of the loss, weighted", xlabel="step")
    scores.set(title="CIDEr-D of greedy captions, held-out images", xlabel="step")
    for axes in (losses, scores):
        axes.legend(frameon=False, fontsize="small")
        axes.grid(alpha=0.3)
    with replacing(path) as partial:
        figure.savefig(partial, format="png", dpi=110)
