"""What sentences mean: how alike two are, and whether one follows from another."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from tokenizers import Tokenizer

from cutline.encoders.bert import Bert
from cutline.runtime.blocks import linear
from cutline.runtime.checkpoint import Floats
from cutline.runtime.graph import Graph, Value
from cutline.runtime.precision import Precision

DEFAULT_EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
DEFAULT_ENTAILMENT = "cross-encoder/nli-MiniLM2-L6-H768"
MAX_TOKENS = 256


class _SentenceModel(Bert):
    VOCABULARY = "tokenizer.json"

    def _read(self, text: str, pair: str | None = None) -> Floats:
        return self._run(self._whole_tokenizer.encode(text, pair).ids)

    @cached_property
    def _whole_tokenizer(self) -> Tokenizer:
        tokenizer = Tokenizer.from_file(str(self._folder / self.VOCABULARY))
        tokenizer.no_padding()
        tokenizer.enable_truncation(MAX_TOKENS)
        return tokenizer


class Embedder(_SentenceModel):
    def __init__(self, model: str = DEFAULT_EMBEDDER, precision: Precision | None = None) -> None:
        super().__init__(model, "", precision)

    def embed(self, texts: Sequence[str]) -> Floats:
        """(texts, dimensions), of unit length."""
        means = np.array([self._read(text).mean(axis=0) for text in texts], np.float32)
        return np.asarray(means / np.linalg.norm(means, axis=1, keepdims=True), np.float32)

    def _top(self, graph: Graph, states: Value) -> Value:
        return states


class Entailment(_SentenceModel):
    """A RoBERTa that was trained for natural language inference."""

    def __init__(self, model: str = DEFAULT_ENTAILMENT, precision: Precision | None = None) -> None:
        super().__init__(model, "classifier", precision)

    def chance(self, premise: str, claim: str) -> float:
        odds = np.exp(self._read(premise, claim)[0])
        return float(odds[self.labels.index("entailment")] / odds.sum())

    def _top(self, graph: Graph, states: Value) -> Value:
        head = self._checkpoint.weights.under(self._head)
        hidden = graph.op("Tanh", linear(graph, states, head.under("dense"), exact=True))
        return linear(graph, hidden, head.under("out_proj"), exact=True)
