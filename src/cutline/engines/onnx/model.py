"""A built SmolVLM, loaded: each method is one run of one graph."""

import json
import math
import mmap
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from onnxruntime import InferenceSession, OrtValue
from PIL import Image

from cutline.errors import CutlineError, describe
from cutline.runtime.checkpoint import Floats
from cutline.runtime.lazy import Lazy
from cutline.runtime.session import open_session


@dataclass(frozen=True)
class Sizes:
    layers: int
    key_value_heads: int
    head_width: int
    max_positions: int


class VisionTower:
    """Loaded when it is first used."""

    def __init__(self, folder: Path, *, gpu: bool) -> None:
        self.name = folder.name
        self._session = Lazy(partial(_load, folder / "vision.onnx", gpu=gpu))
        self._seeing = threading.Lock() if gpu else nullcontext()  # DirectML takes one run at a time

    def pixels(self, photo: Image.Image) -> Floats:
        return one_tile(photo, self._session().get_inputs()[0].shape[-1])

    def see(self, photo: Image.Image) -> Floats:
        """The embeddings that stand for a photo in the prompt: (tokens, width)."""
        pixels = self.pixels(photo)
        with self._seeing:
            tokens: Floats = self._session().run(None, {"pixels": pixels})[0]
        return tokens


class OnnxModel:
    def __init__(self, folder: Path, decoder: Path) -> None:
        self.sizes = Sizes(**json.loads((folder / "sizes.json").read_bytes()))
        self._embeddings = np.load(folder / "embeddings.npy", mmap_mode="r")
        # Loading takes a second or two and needs no interpreter, so the caller can load the OCR meanwhile.
        loader = ThreadPoolExecutor(1, "loading")
        self._decoder = loader.submit(_load, decoder / "decoder.onnx")
        self._head = loader.submit(_load, folder / "head.onnx")
        loader.shutdown(wait=False)

    def embed(self, tokens: list[int]) -> Floats:
        return np.asarray(self._embeddings[tokens], np.float32)

    def empty_cache(self, capacity: int) -> Floats:
        """Room for every layer's keys and values: (layers, 2, 1, heads, capacity, head width)."""
        shape = (self.sizes.layers, 2, 1, self.sizes.key_value_heads, capacity, self.sizes.head_width)
        # Mapped memory goes back to the system with the photo. The heap would keep it.
        return np.frombuffer(mmap.mmap(-1, 4 * math.prod(shape), access=mmap.ACCESS_COPY), np.float32).reshape(shape)

    def decode(self, embeddings: Floats, adapted: Sequence[bool], visible: NDArray[np.bool_], cache: Floats) -> Floats:
        """The final states of new tokens, whose keys and values are added to `cache` in place.

        `visible` has a row for each new token, which marks the tokens of its own sequence up to itself.
        """
        length = visible.shape[1]
        inputs = {
            "embeddings": embeddings[None],
            "adapted": np.array(adapted, np.float32)[None, :, None],
            "last_index": np.array([length - 1], np.int32),
            "length": np.array(length, np.int32),
            "positions": visible.sum(axis=1, dtype=np.int64)[None] - 1,
            "visible": np.where(visible, np.float32(0), np.float32(-1e9))[None, None],
        }
        decoder = self._decoder.result()
        binding = decoder.io_binding()
        for name, array in inputs.items():
            binding.bind_cpu_input(name, array)
        binding.bind_output("states")
        for index, layer in enumerate(cache):
            for kind, array in zip(("keys", "values"), layer, strict=True):
                shared = OrtValue.ortvalue_from_numpy(array)
                binding.bind_ortvalue_input(f"past_{kind}_{index}", shared)
                binding.bind_ortvalue_output(f"{kind}_{index}", shared)
        decoder.run_with_iobinding(binding)
        return np.array(binding.get_outputs()[0].numpy()[0])

    def logits(self, states: Floats) -> Floats:
        logits: Floats = self._head.result().run(None, {"states": states})[0]
        return logits


def one_tile(photo: Image.Image, side: int) -> Floats:
    pixels: Floats = np.asarray(photo.resize((side, side), Image.Resampling.LANCZOS), "f") / 127.5 - 1
    return pixels.transpose(2, 0, 1)[None]


def _load(graph: Path, *, gpu: bool = False) -> InferenceSession:
    try:
        return open_session(graph, gpu=gpu)
    except CutlineError:
        raise
    except Exception as error:  # ONNX Runtime's errors share no base class
        cure = "try --device cpu" if gpu else "delete its folder to have it built again"
        raise CutlineError(f"cannot load {graph}; {cure} ({describe(error)[:200]})") from error
