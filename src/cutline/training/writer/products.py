"""The decoder's frozen matrix products, which are nearly all of training's time.

On a CPU they run in the captioner's own int8 kernel, forwards and backwards. That is faster than float32, and the
adapter learns on the very weights that it will be used with.
"""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch
from onnxruntime import InferenceSession
from torch import Tensor

from cutline.runtime.cache import cached
from cutline.runtime.checkpoint import Floats
from cutline.runtime.graph import building
from cutline.runtime.precision import best_precision
from cutline.runtime.quantise import quantised_product
from cutline.runtime.session import open_session

Product = Callable[[Tensor], Tensor]
Matrices = Mapping[str, Callable[[], Floats]]
"""How to read each matrix, of shape (out, in)."""


def frozen_products(
    identity: str, matrices: Matrices, learning: set[str], device: torch.device, cores: int
) -> dict[str, Product]:
    """`learning` names those that gradients pass through."""
    precision = best_precision()
    if device.type != "cpu" or precision == "float32":
        return {name: _exact(torch.from_numpy(read()).to(device)) for name, read in matrices.items()}

    def build(folder: Path) -> None:
        for name, read in matrices.items():
            weight = read()
            for way, matrix in [("forward", weight), ("back", weight.T)][: 1 + (name in learning)]:
                with building(folder / f"{name}-{way}.onnx", precision) as graph:
                    x = graph.input("x", np.float32, ["tokens", matrix.shape[1]])
                    graph.output("y", quantised_product(graph, x, matrix))

    folder = cached("writer-training", (identity, precision, sorted(learning)), build)
    sessions = {graph.stem: open_session(graph, cores=cores) for graph in folder.glob("*.onnx")}
    return {name: _quantised(sessions[f"{name}-forward"], sessions.get(f"{name}-back")) for name in matrices}


def _exact(weight: Tensor) -> Product:
    return lambda x: x @ weight.T


def _quantised(forward: InferenceSession, back: InferenceSession | None) -> Product:
    return lambda x: _Quantised.apply(x, forward, back)  # type: ignore[no-untyped-call]


class _Quantised(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, x: Tensor, forward: InferenceSession, back: InferenceSession | None) -> Tensor:
        context.back = back
        return _run(forward, x)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None, None]:
        return _run(context.back, gradients[0]), None, None


def _run(session: InferenceSession, x: Tensor) -> Tensor:
    return torch.from_numpy(session.run(None, {"x": x.detach().contiguous().numpy()})[0])
