"""The ONNX engine: batched decoding and rescoring."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL.Image import Image

from cutline.engines.onnx.chat import Chat
from cutline.engines.onnx.model import Model
from cutline.engines.onnx.search import Search, log_softmax
from cutline.engines.onnx.tree import TokenTree
from cutline.engines.protocol import Reply, Request
from cutline.runtime.cache import cached
from cutline.runtime.checkpoint import Checkpoint
from cutline.runtime.precision import Precision, best_precision
from cutline.runtime.session import gpu_providers

DEFAULT_MODEL = "HuggingFaceTB/SmolVLM-500M-Instruct"


class OnnxEngine:
    capable = False

    def __init__(self, model: str = DEFAULT_MODEL, precision: Precision | None = None, *, gpu: bool = True) -> None:
        """With `gpu`, the vision tower runs on one if ONNX Runtime was installed with a provider for it."""
        gpu = gpu and bool(gpu_providers())
        folder = _graphs(Checkpoint(model), precision or best_precision(), gpu=gpu)
        self._model = Model(folder, gpu=gpu)
        self._chat = Chat(folder / "tokenizer.json")

    def look(self, photo: Image) -> "OnnxView":
        opening = np.concatenate([self._model.embed(self._chat.before_photo()), self._model.see(photo)])
        return OnnxView(TokenTree(self._model, opening), self._chat)


class OnnxView:
    def __init__(self, tree: TokenTree, chat: Chat) -> None:
        self._tree = tree
        self._chat = chat

    def encode(self, text: str) -> list[int]:
        return self._chat.encode(text)

    def generate(self, requests: Sequence[Request]) -> list[Reply]:
        searches = [Search(request, self._chat) for request in requests]
        while batch := [search for search in searches if search.waiting]:
            rows = self._tree.logits_after([sequence for search in batch for sequence in search.waiting])
            for search in batch:
                own, rows = np.split(rows, [len(search.waiting)])
                search.advance(own)
        return [search.reply() for search in searches]

    def score(self, prompt: str, replies: Sequence[str]) -> list[float]:
        opening = self._chat.after_photo(prompt)
        tokenised = [tuple(self._chat.reply(reply)) for reply in replies]
        stems = list(dict.fromkeys(tokens[:end] for tokens in tokenised for end in range(len(tokens))))
        if not stems:
            return [0.0] * len(replies)
        logits = self._tree.logits_after([[*opening, *stem] for stem in stems])
        after = dict(zip(stems, log_softmax(logits), strict=True))
        return [float(sum(after[tokens[:end]][token] for end, token in enumerate(tokens))) for tokens in tokenised]


def _graphs(checkpoint: Checkpoint, precision: Precision, *, gpu: bool) -> Path:
    def build_graphs(folder: Path) -> None:
        from cutline.engines.onnx.build import build

        build(checkpoint, precision, folder, gpu=gpu)

    kind = f"{precision}-gpu" if gpu else precision
    return cached(f"{checkpoint.name}-{kind}", (checkpoint.identity, kind), build_graphs)
