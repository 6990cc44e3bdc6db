"""How far a run has come, and what each validation found."""

from pydantic import BaseModel


class Validation(BaseModel, frozen=True):
    stage: str
    step: int
    """Counted from the start of the run."""
    seconds: float
    losses: dict[str, float]
    """The mean of each term since the last check."""
    cider: float | None
    """Of greedy captions for the held-out images, once the whole model is in training."""


class Logbook(BaseModel):
    stage: int = 0
    step: int = 0
    """Steps done in this stage."""
    total_steps: int = 0
    seconds: float = 0.0
    checks: list[Validation] = []
    recent_losses: dict[str, list[float]] = {}

    def scores(self, stage: str | None = None) -> list[float]:
        return [check.cider for check in self.checks if check.cider is not None and stage in (None, check.stage)]

    def checks_since_best(self, stage: str | None = None) -> int:
        scores = self.scores(stage)
        return len(scores) - 1 - scores.index(max(scores))
