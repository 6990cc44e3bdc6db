"""Letting the model pick among wordings."""

from collections.abc import Mapping

from cutline.engines.protocol import SteerableView, View


def best_wording(view: View, prompt: str, bonuses: Mapping[str, float]) -> str:
    """The one whose log-probability plus bonus is highest. On a view that cannot score, the bonus decides alone."""
    totals = dict(bonuses)
    if len(totals) > 1 and isinstance(view, SteerableView):
        for wording, score in zip(bonuses, view.score(prompt, list(bonuses)), strict=True):
            totals[wording] += score
    return max(totals, key=lambda wording: totals[wording])
