"""The ONNX engine: batched decoding and rescoring."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import cast

import numpy as np
from PIL.Image import Image

from cutline.engines.adapter import DEFAULT_MODEL, Adapter
from cutline.engines.chat_habits import CAPABLE_PARAMETERS
from cutline.engines.judge import Judge, Trace, Verdict
from cutline.engines.onnx.chat import Chat
from cutline.engines.onnx.model import OnnxModel, VisionTower
from cutline.engines.onnx.search import Search, log_softmax
from cutline.engines.onnx.tree import TokenTree
from cutline.engines.protocol import Reply, Request
from cutline.files import file_digest
from cutline.runtime.cache import cached
from cutline.runtime.checkpoint import Checkpoint, Floats
from cutline.runtime.precision import Precision, best_precision
from cutline.runtime.session import gpu_providers


class OnnxEngine:
    def __init__(
        self,
        model: str = DEFAULT_MODEL,
        precision: Precision | None = None,
        *,
        gpu: bool = True,
        adapter: Adapter | None = None,
    ) -> None:
        """With `gpu`, the vision tower runs on one if ONNX Runtime was installed with a provider for it."""
        gpu = gpu and bool(gpu_providers())
        checkpoint, precision = Checkpoint(model), precision or best_precision()
        folder = end_graphs(checkpoint, precision)
        self._model = OnnxModel(folder, _decoder_graph(checkpoint, precision, adapter))
        self._tower = vision_tower(checkpoint, precision, None, gpu=gpu)
        distilled = adapter.tower if adapter else None
        self._quick_tower = vision_tower(checkpoint, precision, distilled, gpu=gpu) if distilled else self._tower
        self.capable = model != DEFAULT_MODEL and checkpoint.weights.count() >= CAPABLE_PARAMETERS
        self.manner = adapter.manner if adapter else None
        self._judge = adapter.judge if adapter else None
        self._chat = Chat(folder / "tokenizer.json")

    def look(self, photo: Image) -> "OnnxView":
        return self._view(self._tower.see(photo))

    def glance(self, photo: Image) -> "OnnxView":
        return self._view(self._quick_tower.see(photo))

    def _view(self, picture: Floats) -> "OnnxView":
        opening = np.concatenate([self._model.embed(self._chat.before_photo()), picture])
        return OnnxView(TokenTree(self._model, opening), self._chat, self._judge)


@dataclass(frozen=True)
class OnnxView:
    _tree: TokenTree
    _chat: Chat
    _judge: Judge | None
    _adapted: bool = False

    def adapted(self) -> "OnnxView":
        return (JudgedOnnxView if self._judge else OnnxView)(self._tree, self._chat, self._judge, True)

    def encode(self, text: str) -> list[int]:
        return self._chat.encode(text)

    def generate(self, requests: Sequence[Request]) -> list[Reply]:
        searches = [Search(request, self._chat) for request in requests]
        while batch := [search for search in searches if search.waiting]:
            waiting = [sequence for search in batch for sequence in search.waiting]
            rows = self._tree.logits_after(waiting, adapted=self._adapted)
            for search in batch:
                own, rows = np.split(rows, [len(search.waiting)])
                search.advance(own)
        return [search.reply() for search in searches]

    def expect(self, prompts: Sequence[str]) -> None:
        self._tree.expect([self._chat.after_photo(prompt) for prompt in prompts], adapted=self._adapted)

    def score(self, prompt: str, replies: Sequence[str]) -> list[float]:
        return [float(own.sum()) for own in self._log_probabilities(prompt, replies)]

    def _log_probabilities(self, prompt: str, replies: Sequence[str]) -> list[Floats]:
        """The log-probability of each token of each reply."""
        opening = self._chat.after_photo(prompt)
        tokenised = [tuple(self._chat.reply(reply)) for reply in replies]
        stems = list(dict.fromkeys(tokens[:end] for tokens in tokenised for end in range(len(tokens)))) or [()]
        logits = self._tree.logits_after([[*opening, *stem] for stem in stems], adapted=self._adapted)
        after = dict(zip(stems, log_softmax(logits), strict=True))
        return [np.array([after[tokens[:end]][token] for end, token in enumerate(tokens)]) for tokens in tokenised]


class JudgedOnnxView(OnnxView):
    def judge(self, prompt: str, replies: Sequence[str]) -> list[Verdict]:
        return [cast(Judge, self._judge)(trace) for trace in self.traces(prompt, replies)]

    def traces(self, prompt: str, replies: Sequence[str]) -> list[Trace]:
        chat, opening = self._chat, self._chat.after_photo(prompt)
        whole = [[*opening, *chat.reply(reply)] for reply in replies]
        self._tree.expect(whole, adapted=True)
        own = self._log_probabilities(prompt, replies)
        stems = ([tokens[: end + 1] for end in range(len(opening), len(tokens))] for tokens in whole)
        states = (self._tree.states_after(it, adapted=True) for it in stems)
        return list(map(Trace, replies, map(chat.reply_spans, replies), states, own))


def end_graphs(checkpoint: Checkpoint, precision: Precision) -> Path:
    """The folder with the head, the embeddings and the tokenizer."""

    def build(folder: Path) -> None:
        from cutline.engines.onnx.build import build_ends

        build_ends(checkpoint, precision, folder)

    return cached(f"{checkpoint.name}-head", (checkpoint.identity, precision, "head"), build)


def vision_tower(checkpoint: Checkpoint, precision: Precision, distilled: Path | None, *, gpu: bool) -> VisionTower:
    """The int8 product is a CPU's kernel, so the graph for a `gpu` is float32."""
    precision = "float32" if gpu else precision

    def build(folder: Path) -> None:
        from cutline.engines.onnx.build import build_vision

        build_vision(checkpoint, precision, distilled, folder)

    key = (checkpoint.identity, precision, distilled and file_digest(distilled))
    return VisionTower(cached(f"{checkpoint.name}-vision", key, build), gpu=gpu)


def _decoder_graph(checkpoint: Checkpoint, precision: Precision, adapter: Adapter | None) -> Path:
    def build(folder: Path) -> None:
        from cutline.engines.onnx.build import build_decoder

        build_decoder(checkpoint, precision, adapter, folder)

    return cached(f"{checkpoint.name}-decoder", (checkpoint.identity, precision, adapter and adapter.digest), build)
