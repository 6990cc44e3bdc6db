"""The writer's training loop. What happens in a step depends on its number alone, so a run resumes exactly."""

import json
import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np
import torch
from pydantic import BaseModel, PositiveFloat, PositiveInt, ValidationError
from torch import Tensor

from cutline.engines.adapter import FILE, Adapter
from cutline.engines.onnx.chat import Chat
from cutline.errors import CutlineError, note
from cutline.photos.fingerprint import digest
from cutline.runtime.checkpoint import Checkpoint
from cutline.runtime.cores import physical_cores, threads
from cutline.training.progress import progress
from cutline.training.run_folder import read_tensors, write_tensors
from cutline.training.settings import Changes
from cutline.training.writer.decoder import Decoder, Exchange
from cutline.training.writer.lessons import Seen, Spoiler

CHECKPOINT = "checkpoint.safetensors"
PICTURES_A_STEP = 4
STEPS_A_CHECKPOINT = 20
WARM_UP = 0.05
MOMENTS = ("exp_avg", "exp_avg_sq", "step")


class Course(BaseModel, frozen=True, extra="forbid"):
    passes: PositiveInt
    learning_rate: PositiveFloat
    seed: int = 0

    def changed(self, changes: Changes) -> "Course":
        known = ", ".join(f"training.{name}" for name in Course.model_fields)
        if others := sorted(changes.keys() - {"training"}):
            raise CutlineError(f"the writer has no [{others[0]}] settings, only {known}")
        try:
            return Course.model_validate(self.model_dump() | dict(changes.get("training", {})))
        except ValidationError as error:
            first = error.errors()[0]
            raise CutlineError(f"the setting training.{first['loc'][0]}: {first['msg']} (it has {known})") from error


class Learner:
    """On a CPU each core takes a picture of its own, which wastes less than sharing each small product."""

    def __init__(self, start: Adapter, chat: Chat, pictures: Sequence[Seen], course: Course, folder: Path) -> None:
        self._start, self._chat, self._pictures, self._course, self._folder = start, chat, pictures, course, folder
        self._spoilt = Spoiler(pictures)
        device, cores = torch.device("cuda" if torch.cuda.is_available() else "cpu"), threads() or physical_cores()
        self._workers = 1 if device.type == "cuda" else min(cores, PICTURES_A_STEP)
        torch.set_num_threads(cores // self._workers)
        self._decoder = Decoder(Checkpoint(start.model), start, device, cores // self._workers)
        self._weights = list(self._decoder.parameters.values())
        self._optimiser = torch.optim.AdamW(self._weights, betas=(0.9, 0.98), weight_decay=0)
        self._order = [at for turn in range(course.passes) for at in _shuffled(len(pictures), course.seed, turn)]
        self._steps = math.ceil(len(self._order) / PICTURES_A_STEP)
        self._plan = digest(repr((course.model_dump(), [[it.text for it in picture.lessons] for picture in pictures])))

    def learn(self) -> list[float]:
        """Each step's loss for a token. The adapter is written when the last is done."""
        losses = self._resume()
        with progress("Training", self._steps, len(losses)) as advance, ThreadPoolExecutor(self._workers) as pool:
            while len(losses) < self._steps:
                losses.append(self._step(len(losses), pool))
                advance(1)
                if len(losses) % STEPS_A_CHECKPOINT == 0 or len(losses) == self._steps:
                    self._keep(losses)
        tensors = {name: weight.detach().cpu().numpy() for name, weight in self._decoder.parameters.items()}
        replace(self._start, tensors=tensors).save(self._folder / FILE)
        return losses

    def _step(self, step: int, pool: ThreadPoolExecutor) -> float:
        places = range(step * PICTURES_A_STEP, min((step + 1) * PICTURES_A_STEP, len(self._order)))
        losses, counts, gradients = zip(*pool.map(self._gradient, places), strict=True)
        for weight, parts in zip(self._weights, zip(*gradients, strict=True), strict=True):
            weight.grad = torch.stack(parts).sum(0) / sum(counts)
        torch.nn.utils.clip_grad_norm_(self._weights, 1)
        share = min((step + 1) / (WARM_UP * self._steps), 1 - step / self._steps)
        self._optimiser.param_groups[0]["lr"] = self._course.learning_rate * share
        self._optimiser.step()
        return float(sum(losses) / sum(counts))

    def _gradient(self, place: int) -> tuple[float, int, tuple[Tensor, ...]]:
        picture, chat = self._pictures[self._order[place]], self._chat
        random, exchanges = Random(f"{self._course.seed} {place}"), []
        for lesson in picture.lessons:
            prompt, reply = chat.after_photo(self._spoilt(lesson, random).for_adapter()), chat.reply(lesson.text)
            given = len(chat.reply(lesson.given))
            exchanges.append(Exchange([*prompt, *reply[:given]], [*reply[given:], chat.end]))
        loss = self._decoder.loss(chat.before_photo(), picture.tokens.astype(np.float32), exchanges)
        return loss.item(), sum(len(it.learnt) for it in exchanges), torch.autograd.grad(loss, self._weights)

    def _keep(self, losses: list[float]) -> None:
        tensors = dict(self._decoder.parameters)
        for name, weight in self._decoder.parameters.items():
            tensors |= {f"{name}.{moment}": self._optimiser.state[weight][moment] for moment in MOMENTS}
        write_tensors(self._folder / CHECKPOINT, tensors, json.dumps({"plan": self._plan, "losses": losses}))

    def _resume(self) -> list[float]:
        if not (self._folder / CHECKPOINT).exists():
            return []
        tensors, about = read_tensors(self._folder / CHECKPOINT)
        kept = json.loads(about)
        if kept.get("plan") != self._plan:
            raise CutlineError(f"{self._folder} was begun on other captions or settings; give --out a new folder")
        for name, weight in self._decoder.parameters.items():
            weight.data.copy_(tensors[name])
        state = {
            at: {moment: tensors[f"{name}.{moment}"] for moment in MOMENTS}
            for at, name in enumerate(self._decoder.parameters)
        }
        self._optimiser.load_state_dict(self._optimiser.state_dict() | {"state": state})
        note(f"Going on from step {len(kept['losses']):,} of {self._steps:,}")
        return list(kept["losses"])


def _shuffled(count: int, seed: int, turn: int) -> list[int]:
    return Random(f"{seed} pass {turn}").sample(range(count), count)
