"""Our writer's own weights: low-rank changes (LoRA) to the upper layers of SmolVLM's decoder.

They act only on the tokens of the writer's prompts and replies. The picture's tokens and any other question go through
the stock model, so one decoder, and one cache of the picture, serves both. docs/writer.md describes the file.
"""

import hashlib
import json
import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from PIL.Image import Image
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from cutline.engines.judge import Judge
from cutline.engines.protocol import Engine, SteerableView
from cutline.errors import CutlineError, describe
from cutline.files import replacing
from cutline.runtime.checkpoint import Floats

DEFAULT_MODEL = "HuggingFaceTB/SmolVLM-500M-Instruct"
FORMAT = 2
FILE = "writer.safetensors"
SHIPPED = Path(__file__).with_name(FILE)
SHIPPED_TOWER = SHIPPED.with_name("tower.safetensors")
JUDGE = "judge."
"""Starts the names of its tensors."""
PRODUCTS: Mapping[str, tuple[str, ...]] = {
    "attention_in": ("self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"),
    "attention_out": ("self_attn.o_proj",),
    "mlp_in": ("mlp.gate_proj", "mlp.up_proj"),
    "mlp_out": ("mlp.down_proj",),
}
"""A layer's four matrix products, and the checkpoint's modules that stand side by side in each."""


@dataclass(frozen=True)
class Manner:
    """What an adapter learnt to write when nothing else is asked for."""

    words: int = 20
    phrases: tuple[str, ...] = ()
    """Names that belong to the house style, such as a credit. They are no claims about the picture."""
    knows_subjects: bool = True
    """Whether its prompt has the row of likely subjects, which came with format 2."""


class AdaptableView(SteerableView, Protocol):
    def adapted(self) -> SteerableView:
        """The same picture, with the adapter at work."""
        ...


@runtime_checkable
class AdaptableEngine(Engine, Protocol):
    @property
    def manner(self) -> Manner | None:
        """None if the engine has no adapter."""
        ...

    def look(self, photo: Image) -> AdaptableView: ...


@dataclass(frozen=True)
class Adapter:
    model: str
    tensors: Mapping[str, Floats]
    """For each adapted product, "LAYER.PRODUCT.down" of shape (in, rank) and "LAYER.PRODUCT.up" of (rank, out)."""
    manner: Manner = Manner()
    judge: Judge | None = None
    tower: Path | None = None
    """A distilled vision tower, for a glance in half of the stock one's time. Only the shipped adapter has one."""

    def change(self, layer: int, product: str) -> tuple[Floats, Floats] | None:
        down = self.tensors.get(f"{layer}.{product}.down")
        return None if down is None else (down, self.tensors[f"{layer}.{product}.up"])

    @property
    def digest(self) -> str:
        return hashlib.sha256(b"".join(self.tensors[name].tobytes() for name in sorted(self.tensors))).hexdigest()

    def save(self, path: Path) -> None:
        about = json.dumps({"format": FORMAT, "model": self.model, **asdict(self.manner)})
        judge = {JUDGE + name: tensor for name, tensor in (asdict(self.judge) if self.judge else {}).items()}
        halved = {name: tensor.astype("float16", order="C") for name, tensor in {**self.tensors, **judge}.items()}
        with replacing(path) as partial:
            partial.write_bytes(save(halved, {"cutline": about}))

    @staticmethod
    def load(path: Path) -> "Adapter":
        try:
            with safe_open(path, framework="np") as stored:
                about: dict[str, Any] = json.loads((stored.metadata() or {})["cutline"])
                if about["format"] > FORMAT:
                    raise CutlineError(f"the writer {path} has format {about['format']}, which needs a newer Cutline")
                names = stored.keys()
                tensors = {name: stored.get_tensor(name).astype("float32") for name in names}
            manner = Manner(int(about["words"]), tuple(about["phrases"]), about.get("knows_subjects", False))
            judge = {name.removeprefix(JUDGE): tensors.pop(name) for name in names if name.startswith(JUDGE)}
            tower = SHIPPED_TOWER if path == SHIPPED else None
            return Adapter(about["model"], tensors, manner, Judge(**judge) if judge else None, tower)
        except (OSError, SafetensorError, KeyError, TypeError, ValueError) as error:
            raise CutlineError(f"the writer {path} is damaged: {describe(error)}") from error


def adapter_file(model: str | None) -> Path | None:
    """The shipped one for the default model, a run's own for a run of `cutline train writer`, and else none."""
    if model in (None, DEFAULT_MODEL):
        return SHIPPED
    return Path(str(model), FILE) if os.path.isfile(os.path.join(str(model), FILE)) else None  # noqa: PTH113, PTH118
