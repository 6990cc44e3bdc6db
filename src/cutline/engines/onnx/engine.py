"""The ONNX engine: batched greedy decoding and rescoring."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL.Image import Image

from cutline.engines.onnx.chat import Chat
from cutline.engines.onnx.model import Model
from cutline.engines.onnx.tree import TokenTree
from cutline.engines.protocol import Logits, Reply, Request
from cutline.runtime.cache import cached
from cutline.runtime.checkpoint import Checkpoint
from cutline.runtime.precision import Precision, best_precision

DEFAULT_MODEL = "HuggingFaceTB/SmolVLM-500M-Instruct"


class OnnxEngine:
    capable = False

    def __init__(self, model: str = DEFAULT_MODEL, precision: Precision | None = None) -> None:
        folder = _graphs(Checkpoint(model), precision or best_precision())
        self._model = Model(folder)
        self._chat = Chat(folder / "tokenizer.json")

    def look(self, photo: Image) -> "OnnxView":
        opening = np.concatenate([self._model.embed(self._chat.before_photo()), self._model.see(photo)])
        return OnnxView(TokenTree(self._model, opening), self._chat)


@dataclass
class _Sequence:
    request: Request
    prompt: list[int]
    reply: list[int]
    written: int = 0
    finished: bool = False

    @property
    def open(self) -> bool:
        return not self.finished and self.written < self.request.max_tokens


class OnnxView:
    def __init__(self, tree: TokenTree, chat: Chat) -> None:
        self._tree = tree
        self._chat = chat

    def encode(self, text: str) -> list[int]:
        return self._chat.encode(text)

    def generate(self, requests: Sequence[Request]) -> list[Reply]:
        sequences = [_Sequence(r, self._chat.after_photo(r.prompt), self._chat.reply(r.prefix)) for r in requests]
        while batch := [sequence for sequence in sequences if sequence.open]:
            rows = self._tree.logits_after([sequence.prompt + sequence.reply for sequence in batch])
            for sequence, logits in zip(batch, rows, strict=True):
                self._advance(sequence, logits)
        return [Reply(self._text(sequence), cut=not sequence.finished) for sequence in sequences]

    def score(self, prompt: str, replies: Sequence[str]) -> list[float]:
        opening = self._chat.after_photo(prompt)
        tokenised = [tuple(self._chat.reply(reply)) for reply in replies]
        stems = list(dict.fromkeys(tokens[:end] for tokens in tokenised for end in range(len(tokens))))
        if not stems:
            return [0.0] * len(replies)
        logits = self._tree.logits_after([[*opening, *stem] for stem in stems])
        logits -= logits.max(axis=1, keepdims=True)
        after = dict(zip(stems, logits - np.log(np.exp(logits).sum(axis=1, keepdims=True)), strict=True))
        return [float(sum(after[tokens[:end]][token] for end, token in enumerate(tokens))) for tokens in tokenised]

    def _advance(self, sequence: _Sequence, logits: Logits) -> None:
        logits[self._chat.never_written] = -np.inf
        for rule in sequence.request.filters:
            rule(sequence.reply, logits)
        token = int(logits.argmax())
        if token == self._chat.end:
            sequence.finished = True
            return
        sequence.reply.append(token)
        sequence.written += 1
        stop = sequence.request.stop
        sequence.finished = stop is not None and stop(self._text(sequence))

    def _text(self, sequence: _Sequence) -> str:
        return self._chat.decode(sequence.reply).strip()


def _graphs(checkpoint: Checkpoint, precision: Precision) -> Path:
    def build_graphs(folder: Path) -> None:
        from cutline.engines.onnx.build import build

        build(checkpoint, precision, folder)

    return cached(f"{checkpoint.name}-{precision}", (checkpoint.identity, precision), build_graphs)
