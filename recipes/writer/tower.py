"""Distil the vision tower: teach it to give, from a smaller tile, the tokens that it gives from its own.

python -m recipes.writer.tower PICTURES RUN

It needs no labels. The same command goes on after an interruption. RUN/tower.safetensors is the result.
"""

import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path
from statistics import fmean

import numpy as np
import torch
from accelerate import Accelerator
from safetensors.numpy import save_file
from torch import Tensor
from torch.nn import functional

from cutline.engines.adapter import DEFAULT_MODEL
from cutline.engines.onnx.model import one_tile
from cutline.runtime.checkpoint import Checkpoint
from cutline.training.checkpoint import History
from cutline.training.loop import Task, Trainer
from cutline.training.schedule import Stage, batch_at, linear_decay
from cutline.training.settings import Training
from cutline.training.writer.products import frozen_products
from cutline.training.writer.samples import CachedVision
from recipes.writer.labels import read_round
from recipes.writer.pictures import open_picture

ROUNDS = (4, 5, "text")
SETTINGS = Training(steps=1700, batch_size=2, learning_rate=1e-3, warmup=0.01, save_every=25)
STOCK_GRID, GRID, PATCH, SHUFFLE, HEADS, LAYERS, RANK = 32, 24, 16, 4, 12, 12, 8
LOW_RANK_PACE, NORM_PACE = 20, 0.2
"""How fast each kind of tensor moves at the one learning rate. The first is in deviations of its matrix."""

PATCHES, POSITIONS = "vision_model.embeddings.patch_embedding", "vision_model.embeddings.position_embedding.weight"
CONNECTOR = "connector.modality_projection.proj"
ATTENTION, MLP = ("q_proj", "k_proj", "v_proj", "out_proj"), ("fc1", "fc2")
MODULES = (*(f"self_attn.{name}" for name in ATTENTION), *(f"mlp.{name}" for name in MLP))


class Student:
    """The tower and its connector in torch. It mirrors `_vision` in engines/onnx/build.py."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        model, layers = checkpoint.weights.under("model"), [f"vision_model.encoder.layers.{n}" for n in range(LAYERS)]
        matrices = [PATCHES, CONNECTOR, *map(".".join, product(layers, MODULES))]
        norms = ["vision_model.post_layernorm", *map(".".join, product(layers, ("layer_norm1", "layer_norm2")))]
        read = {name: _reader(checkpoint, name) for name in matrices}
        self._layers = layers
        self._products = frozen_products(checkpoint.identity, read, set(matrices[1:]), torch.device("cpu"), 1)

        vectors = [*(f"{it}.weight" for it in norms), *(f"{it}.bias" for it in norms + matrices if it != CONNECTOR)]
        start = {name: torch.from_numpy(model[name]) for name in vectors}
        # The stock tower does worse with a blend of positions than with the nearest one.
        positions = torch.from_numpy(model[POSITIONS]).T.unflatten(1, (STOCK_GRID, STOCK_GRID))
        start[POSITIONS] = functional.interpolate(positions[None], GRID, mode="nearest-exact")[0].flatten(1).T
        start["stretch"] = functional.interpolate(torch.eye(GRID)[None], STOCK_GRID, mode="linear")[0].T
        self._paces = dict.fromkeys(start, NORM_PACE) | {"stretch": 1.0}
        for name in matrices:
            matrix = read[name]()
            start[f"{name}.weight.down"] = torch.randn(RANK, matrix.shape[1]) / matrix.shape[1] ** 0.5
            start[f"{name}.weight.up"] = torch.zeros(RANK, len(matrix))
            self._paces |= {f"{name}.weight.down": 1.0, f"{name}.weight.up": LOW_RANK_PACE * float(matrix.std())}
        self.parameters = {name: (it / self._paces[name]).contiguous().requires_grad_() for name, it in start.items()}

    def __getitem__(self, name: str) -> Tensor:
        return self.parameters[name] * self._paces[name]

    def see(self, pixels: Tensor) -> Tensor:
        x = self._linear(PATCHES, functional.unfold(pixels, PATCH, stride=PATCH)[0].T) + self[POSITIONS]
        for layer in self._layers:
            normed = self._norm(f"{layer}.layer_norm1", x)
            packed = (self._linear(f"{layer}.self_attn.{name}", normed) for name in ATTENTION[:3])
            query, key, value = (it.view(1, len(x), HEADS, -1).transpose(1, 2) for it in packed)
            mixed = functional.scaled_dot_product_attention(query, key, value)[0].transpose(0, 1).flatten(1)
            x = x + self._linear(f"{layer}.self_attn.out_proj", mixed)
            # In torch the exact GELU is three times as fast as the tanh form that the tower runs with.
            hidden = functional.gelu(self._linear(f"{layer}.mlp.fc1", self._norm(f"{layer}.layer_norm2", x)))
            x = x + self._linear(f"{layer}.mlp.fc2", hidden)
        stretch, side = self["stretch"], STOCK_GRID // SHUFFLE
        x = stretch @ (stretch @ self._norm("vision_model.post_layernorm", x).view(GRID, -1)).view(STOCK_GRID, GRID, -1)
        return self._linear(CONNECTOR, x.reshape(side, SHUFFLE, side, -1).transpose(1, 2).reshape(side * side, -1))

    def _linear(self, name: str, x: Tensor) -> Tensor:
        y = torch.addmm(self._products[name](x), x @ self[f"{name}.weight.down"].T, self[f"{name}.weight.up"])
        return y if name == CONNECTOR else y + self[f"{name}.bias"]

    def _norm(self, name: str, x: Tensor) -> Tensor:
        return functional.layer_norm(x, x.shape[1:], self[f"{name}.weight"], self[f"{name}.bias"], 1e-6)


def _reader(checkpoint: Checkpoint, name: str) -> Callable[[], np.ndarray]:
    return lambda: (weight := checkpoint.weights[f"model.{name}.weight"]).reshape(len(weight), -1)


def token_loss(tokens: Tensor, wanted: Tensor) -> Tensor:
    """On each token's direction and length. A squared error would heed only the few tokens that are huge."""
    tokens, wanted = tokens - wanted.mean(0), wanted - wanted.mean(0)
    lengths: Tensor = (tokens.norm(dim=1) / wanted.norm(dim=1)).log().square()
    return (2 * (1 - functional.cosine_similarity(tokens, wanted)) + lengths).mean()


class Distillation(Task):
    def __init__(self, folder: Path, names: Sequence[str], pool: ThreadPoolExecutor) -> None:
        checkpoint = Checkpoint(DEFAULT_MODEL)
        self._folder, self._names, self._pool = folder, names, pool
        self._teacher, self.student = CachedVision(checkpoint), Student(checkpoint)
        self.settings, self.weights = SETTINGS, self.student.parameters
        self.stages = [Stage("Distilling", SETTINGS.steps, SETTINGS.learning_rate, schedule=linear_decay)]

    def backward(self, stage: Stage, history: History) -> dict[str, float]:
        batch = batch_at(history.step, SETTINGS.batch_size, len(self._names), SETTINGS.seed)
        losses, gradients = zip(*self._pool.map(self._gradients, batch), strict=True)
        for weight, parts in zip(self.weights.values(), zip(*gradients, strict=True), strict=True):
            weight.grad = torch.stack(parts).mean(0)
        return {"tokens": fmean(losses)}

    def _gradients(self, place: int) -> tuple[float, tuple[Tensor, ...]]:
        torch.set_flush_denormal(True)  # it holds for one thread
        picture = open_picture(self._folder, self._names[place])
        tokens = self.student.see(torch.from_numpy(one_tile(picture, GRID * PATCH)))
        loss = token_loss(tokens, torch.from_numpy(self._teacher.see(picture)).float())
        return loss.item(), torch.autograd.grad(loss, list(self.weights.values()))


def main(pictures: Path, run: Path) -> None:
    run.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(SETTINGS.seed)
    torch.set_num_threads(1)  # each core takes a picture of its own
    names = list(dict.fromkeys(name for it in ROUNDS for name in read_round(it)))
    with ThreadPoolExecutor(SETTINGS.batch_size) as pool:
        task = Distillation(pictures, names, pool)
        losses = Trainer(task, run, Accelerator(cpu=True)).train().recent_losses["tokens"]
    learnt = {f"model.{name}": task.student[name].detach().half().numpy() for name in task.weights}
    save_file(learnt, run / "tower.safetensors")
    print(f"{len(names):,} pictures. Loss: {fmean(losses[:20]):.3f} at first, {fmean(losses[-20:]):.3f} at last")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
