"""The vision tower's output for each training picture. It stays frozen, so each is computed once and kept."""

import hashlib
import json

import numpy as np
from PIL.Image import Image

from cutline.engines.onnx.chat import Chat
from cutline.engines.onnx.engine import end_graphs
from cutline.engines.onnx.model import one_tile
from cutline.files import replacing
from cutline.runtime.cache import cache_root
from cutline.runtime.checkpoint import Checkpoint, Floats
from cutline.runtime.precision import best_precision
from cutline.runtime.session import gpu_providers, open_session


class Sight:
    def __init__(self, checkpoint: Checkpoint) -> None:
        gpu = bool(gpu_providers())
        folder = end_graphs(checkpoint, best_precision(), gpu=gpu)
        self.chat = Chat(folder / "tokenizer.json")
        self._side: int = json.loads((folder / "sizes.json").read_bytes())["image_side"]
        self._tower = open_session(folder / "vision.onnx", gpu=gpu)
        self._kept = cache_root() / "features" / folder.name
        self._kept.mkdir(parents=True, exist_ok=True)

    def see(self, picture: Image) -> Floats:
        pixels = one_tile(picture, self._side)
        path = self._kept / f"{hashlib.sha256(pixels.tobytes()).hexdigest()[:24]}.npy"
        if not path.exists():
            with replacing(path) as partial, partial.open("wb") as stream:
                np.save(stream, self._tower.run(None, {"pixels": pixels})[0].astype(np.float16))
        tokens: Floats = np.load(path)
        return tokens
