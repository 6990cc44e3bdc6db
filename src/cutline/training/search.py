"""Turning a model's scores for the next word into captions: beam search, and sampling."""

from dataclasses import dataclass
from typing import Protocol

import torch
from torch import Tensor

from cutline.training.vocabulary import END, GAP, PAD, START, UNKNOWN

NEVER_WRITTEN = (PAD, START, UNKNOWN, GAP)


class StepDecoder(Protocol):
    """Captions under way, one to a row. The rows of one image or anchor stand together."""

    device: torch.device

    def step(self, words: Tensor) -> Tensor:
        """Take each row's latest word, (rows,), and give the logits of its next: (rows, choices)."""

    def keep(self, rows: Tensor) -> None:
        """Let each row go on from the row that `rows` names for it."""


@dataclass(frozen=True)
class Hypothesis:
    words: tuple[int, ...]
    log_probability: float
    cut: bool
    """It reached the word limit before the model ended it."""

    def score(self, length_power: float) -> float:
        return self.log_probability / float((len(self.words) + 1) ** length_power)


@torch.no_grad()
def beam_search(
    decoder: StepDecoder,
    items: int,
    width: int,
    max_words: int,
    length_power: float = 0.0,
    never: tuple[int, ...] = NEVER_WRITTEN,
) -> list[list[Hypothesis]]:
    """Up to `width` captions for each item, best first by log-probability / length ** `length_power`.

    `decoder` starts with one row for each item.
    """
    written = torch.full((items, 1), START, device=decoder.device)
    totals = torch.zeros(items, 1, device=decoder.device)
    for step in range(max_words + 1):
        scores = _next_scores(decoder, written, never)
        choices = scores.shape[1]
        beams = totals.shape[1]
        totals, best = (totals.reshape(-1, 1) + scores).view(items, -1).topk(min(width, beams * choices))
        rows = (best // choices + beams * torch.arange(items, device=best.device)[:, None]).flatten()
        written = torch.cat([written[rows], (best % choices).view(-1, 1)], dim=1)
        if step == max_words or (_ended(written) | totals.flatten().isinf()).all():
            break
        if width > 1:
            decoder.keep(rows)
    found = (
        [_hypothesis(row, total) for row, total in zip(*item, strict=True) if total > -torch.inf]
        for item in zip(written.view(items, totals.shape[1], -1).tolist(), totals.tolist(), strict=True)
    )
    return [sorted(beam, key=lambda hypothesis: -hypothesis.score(length_power)) for beam in found]


@torch.no_grad()
def sample(decoder: StepDecoder, greedy: Tensor, max_words: int) -> list[list[int]]:
    """A caption for each row, with its END unless it was cut. Rows where `greedy` is true take the likeliest words."""
    written = torch.full((len(greedy), 1), START, device=decoder.device)
    while written.shape[1] <= max_words + 1 and not _ended(written).all():
        scores = _next_scores(decoder, written, NEVER_WRITTEN)
        # One draw a row, where torch.multinomial makes one for every word of the vocabulary.
        shares = scores.exp().cumsum(dim=1)
        drawn = torch.searchsorted(shares, (1 - torch.rand_like(shares[:, -1:])) * shares[:, -1:])
        words = torch.where(greedy[:, None], scores.argmax(dim=1, keepdim=True), drawn)
        written = torch.cat([written, words], dim=1)
    return [row[1 : row.index(END) + 1] if END in row else row[1:-1] for row in written.tolist()]


def barred(logits: Tensor, previous: Tensor, never: tuple[int, ...] = NEVER_WRITTEN) -> Tensor:
    """(rows, choices), with -inf for what may not follow each row's `previous` word. No caption is empty."""
    is_barred = torch.zeros_like(logits, dtype=torch.bool)
    is_barred[:, never], is_barred[:, END] = True, previous == START
    return logits.masked_fill(is_barred, -torch.inf)


def _next_scores(decoder: StepDecoder, written: Tensor, never: tuple[int, ...]) -> Tensor:
    """The next word's log-probabilities. A caption that has ended is padded at no cost."""
    logits = decoder.step(written[:, -1].clamp(min=PAD + 1))  # a decoder would give no row for padding
    scores = barred(logits.float().log_softmax(dim=1), written[:, -1], never)
    ended = _ended(written)
    scores[ended] = -torch.inf
    scores[ended, PAD] = 0
    return scores


def _ended(written: Tensor) -> Tensor:
    return (written[:, -1] == END) | (written[:, -1] == PAD)


def _hypothesis(row: list[int], total: float) -> Hypothesis:
    if END in row:
        return Hypothesis(tuple(row[1 : row.index(END)]), total, cut=False)
    return Hypothesis(tuple(row[1:-1]), total, cut=True)
