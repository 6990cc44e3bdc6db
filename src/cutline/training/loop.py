"""The training loop. Every process runs it; the first alone touches the run folder, and tells the others."""

import math
import time
from collections.abc import Callable, Sequence
from statistics import fmean
from typing import Any, TypeVar, cast

import torch
from accelerate import Accelerator
from accelerate.utils import broadcast_object_list, gather_object

from cutline.errors import CutlineError, note
from cutline.files import write_text
from cutline.metrics import CiderScorer
from cutline.training.curves import draw_curves
from cutline.training.features.load import Sample
from cutline.training.logbook import Logbook, Validation
from cutline.training.method import Method, Stage
from cutline.training.progress import progress
from cutline.training.run_folder import Run, read_tensors, write_tensors
from cutline.training.schedule import batch_at, rate_factor, step_seed
from cutline.training.snapshot import Snapshot, write_checkpoint

VALIDATION_BATCH = 50

Value = TypeVar("Value")


class Trainer:
    def __init__(
        self,
        accelerator: Accelerator,
        run: Run,
        model: Method[Any],
        train: Sequence[Sample],
        held_out: Sequence[Sample],
    ) -> None:
        self._accelerator, self._run, self._model = accelerator, run, model
        self._train, self._held_out = train, held_out
        self._settings = model.settings.training
        self._batch_size = max(min(self._settings.batch_size, len(train)), accelerator.num_processes)
        self._scorer = CiderScorer(sample.example.captions for sample in held_out)
        self._parallel_model, self._optimiser = accelerator.prepare(model.to(accelerator.device), model.optimiser())
        self._history = Logbook()

    def train(self) -> Logbook:
        if saved := self._on_main(
            lambda: Snapshot.read(self._run.checkpoint) if self._run.checkpoint.exists() else None
        ):
            saved.restore(self._model, self._optimiser)
            self._history = saved.history
            self._say(f"Going on from step {saved.history.total_steps:,}")
        self._began_at = time.monotonic() - self._history.seconds
        for stage in self._model.stages()[self._history.stage :]:
            self._run_stage(stage)
            self._model.load_state_dict(self._on_main(lambda: read_tensors(self._run.weights(stage.name))[0]))  # noqa: B023
            self._optimiser.state.clear()
            self._history.stage, self._history.step = self._history.stage + 1, 0
            self._save()
        return self._history

    def _run_stage(self, stage: Stage) -> None:
        history = self._history
        every = stage.check_every or math.ceil(len(self._train) / self._batch_size)
        with progress(stage.name, stage.steps, history.step, shown=self._accelerator.is_main_process) as advance:
            while history.step < stage.steps and not self._has_stalled(stage):
                self._step(stage)
                advance(1)
                is_check = history.step % every == 0 or history.step == stage.steps
                if is_check:
                    self._check(stage)
                if is_check or history.total_steps == 1 or history.step % self._settings.save_every == 0:
                    self._save()
        if history.step < stage.steps:
            self._say(f"{stage.name}: stopped early, after {self._settings.patience} checks without a better CIDEr")

    def _has_stalled(self, stage: Stage) -> bool:
        history = self._history
        return bool(history.scores(stage.name) and history.checks_since_best(stage.name) >= self._settings.patience)

    def _step(self, stage: Stage) -> None:
        accelerator, history, settings = self._accelerator, self._history, self._settings
        torch.manual_seed(step_seed(settings.seed, history.total_steps, accelerator.process_index))
        images = batch_at(history.total_steps, self._batch_size, len(self._train), settings.seed)
        batch = [self._train[index] for index in images[accelerator.process_index :: accelerator.num_processes]]
        for group in self._optimiser.param_groups:
            group["lr"] = stage.learning_rate * rate_factor(history.step, stage.steps, settings.warmup)
        self._parallel_model.train()
        terms = self._parallel_model(batch, stage, history.step)
        accelerator.backward(sum(terms.values()))
        norm = accelerator.clip_grad_norm_(self._model.parameters(), settings.max_gradient)
        if accelerator.scaler is None and not torch.isfinite(norm):
            raise CutlineError(f"training diverged at step {history.total_steps:,}; try a lower learning rate")
        self._optimiser.step()
        self._optimiser.zero_grad()
        for name, term in terms.items():
            history.recent_losses.setdefault(name, []).append(term.item())
        history.step, history.total_steps = history.step + 1, history.total_steps + 1

    def _check(self, stage: Stage) -> None:
        history = self._history
        cider = self._validate() if history.step > stage.first_check or history.step == stage.steps else None
        losses = {name: fmean(values) for name, values in history.recent_losses.items()}
        seconds = round(time.monotonic() - self._began_at, 1)
        history.checks.append(
            Validation(stage=stage.name, step=history.total_steps, seconds=seconds, losses=losses, cider=cider)
        )
        history.recent_losses = {}
        score = "" if cider is None else f", CIDEr {100 * cider:.1f}"
        self._say(f"{stage.name}: step {history.step:,} of {stage.steps:,}, loss {sum(losses.values()):.3f}{score}")
        self._on_main(lambda: self._keep(stage, scored=cider is not None))

    def _validate(self) -> float:
        self._model.eval()
        ours = self._held_out[self._accelerator.process_index :: self._accelerator.num_processes]
        scores: list[float] = []
        for start in range(0, len(ours), VALIDATION_BATCH):
            batch = ours[start : start + VALIDATION_BATCH]
            references = [sample.example.captions for sample in batch]
            written = self._model.write([sample.features() for sample in batch], beam=1, references=references)
            scores += self._scorer.score([each.captions[0].text for each in written], references).tolist()
        return fmean(gather_object(scores))

    def _keep(self, stage: Stage, *, scored: bool) -> None:
        for scope in (stage.name, None) if scored else ():
            if self._history.checks_since_best(scope) == 0:
                write_tensors(self._run.weights(scope), self._model.state_dict())
        checks = self._history.checks
        write_text(self._run.folder / "history.jsonl", "".join(check.model_dump_json() + "\n" for check in checks))
        draw_curves(self._run.folder / "curves.png", checks)

    def _save(self) -> None:
        self._history.seconds = time.monotonic() - self._began_at
        self._on_main(lambda: write_checkpoint(self._run.checkpoint, self._history, self._model, self._optimiser))

    def _on_main(self, work: Callable[[], Value]) -> Value:
        return on_main(self._accelerator, work)

    def _say(self, line: str) -> None:
        if self._accelerator.is_main_process:
            note(line)


def on_main(accelerator: Accelerator, work: Callable[[], Value]) -> Value:
    """Do `work` in the first process, and give every process its result or its error."""
    outcome: list[Any] = [None]
    if accelerator.is_main_process:
        try:
            outcome = [work()]
        except CutlineError as error:
            outcome = [error]
    if accelerator.num_processes > 1:
        broadcast_object_list(outcome)
    if isinstance(outcome[0], CutlineError):
        raise outcome[0]
    return cast(Value, outcome[0])
