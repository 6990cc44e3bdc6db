"""SigLIP: pictures and texts as unit vectors in one space. Each tower is built and loaded when first used."""

import shutil
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from onnxruntime import InferenceSession
from PIL import Image
from tokenizers import Tokenizer

from cutline.runtime.blocks import EncoderShape, activate, attention, encoder, layer_norm, linear, siglip_vision_tower
from cutline.runtime.cache import cached
from cutline.runtime.checkpoint import Checkpoint, Floats, Weights
from cutline.runtime.graph import Graph, Value, building
from cutline.runtime.precision import Precision, best_precision
from cutline.runtime.session import open_session

DEFAULT_SIGLIP = "google/siglip-base-patch16-224"
# A config.json may leave out what equals transformers' default.
DEFAULTS = {
    "num_hidden_layers": 12,
    "num_attention_heads": 12,
    "hidden_act": "gelu_pytorch_tanh",
    "layer_norm_eps": 1e-6,
    "image_size": 224,
}
END = "</s>"  # the model was trained with this as its padding too


class Siglip:
    def __init__(self, model: str = DEFAULT_SIGLIP, precision: Precision | None = None) -> None:
        self.name = model
        self._checkpoint = Checkpoint(model)
        self._precision = precision or best_precision()

    @property
    def dimensions(self) -> int:
        return int(self._vision.get_outputs()[0].shape[-1])

    def embed_images(self, photos: Sequence[Image.Image]) -> Floats:
        """(photos, dimensions)."""
        return np.array([self.see(photo)[0] for photo in photos], np.float32)

    def see(self, photo: Image.Image) -> tuple[Floats, Floats]:
        """A photo's unit vector, and the states of its patches, row by row: (patches, width)."""
        side = self._vision.get_inputs()[0].shape[-1]
        pixels = np.asarray(photo.convert("RGB").resize((side, side), Image.Resampling.BICUBIC), np.float32)
        vector, patches = self._vision.run(None, {"pixels": pixels.transpose(2, 0, 1)[None] / 127.5 - 1})
        return vector[0], patches[0]

    def embed_texts(self, texts: Sequence[str]) -> Floats:
        """(texts, dimensions). The model reads a text's first 63 tokens."""
        session, tokenizer = self._text
        tokens = (np.array([tokenizer.encode(text).ids], np.int64) for text in texts)
        return np.array([session.run(None, {"tokens": row})[0][0] for row in tokens], np.float32)

    @cached_property
    def _vision(self) -> InferenceSession:
        key = (self._checkpoint.identity, self._precision, "vision", 1)
        return open_session(cached(f"{self.name}-vision", key, self._build_vision) / "vision.onnx")

    @cached_property
    def _text(self) -> tuple[InferenceSession, Tokenizer]:
        folder = cached(f"{self.name}-text", (self._checkpoint.identity, self._precision, "text", 1), self._build_text)
        session, tokenizer = open_session(folder / "text.onnx"), Tokenizer.from_file(str(folder / "tokenizer.json"))
        length = session.get_inputs()[0].shape[-1]
        tokenizer.enable_truncation(length)
        tokenizer.enable_padding(length=length, pad_id=tokenizer.token_to_id(END), pad_token=END)
        return session, tokenizer

    def _build_vision(self, folder: Path) -> None:
        config = DEFAULTS | self._checkpoint.config.get("vision_config", {})
        tower, side = self._checkpoint.weights.under("vision_model"), config["image_size"]
        with building(folder / "vision.onnx", self._precision) as graph:
            pixels = graph.input("pixels", np.float32, [1, 3, side, side])
            patches = siglip_vision_tower(graph, pixels, tower, _shape(config))
            pooled = _attention_pool(graph, patches, tower.under("head"), _shape(config))
            graph.output("vector", _unit(graph, pooled, tower["head.probe"].size))
            graph.output("patches", patches)

    def _build_text(self, folder: Path) -> None:
        shape = _shape(DEFAULTS | self._checkpoint.config.get("text_config", {}))
        tower = self._checkpoint.weights.under("text_model")
        positions = tower["embeddings.position_embedding.weight"]
        shutil.copyfile(self._checkpoint.file("tokenizer.json"), folder / "tokenizer.json")
        with building(folder / "text.onnx", self._precision) as graph:
            tokens = graph.input("tokens", np.int64, [1, len(positions)])
            x = graph.op("Add", graph.op("Gather", tower["embeddings.token_embedding.weight"], tokens), positions)
            x = encoder(graph, x, tower.under("encoder.layers"), shape)
            last = layer_norm(graph, graph.op("Gather", x, -1, axis=1), tower.under("final_layer_norm"), shape.epsilon)
            projected = linear(graph, last, tower.under("head"), exact=True)
            graph.output("vector", _unit(graph, projected, len(tower["head.weight"])))


def _shape(config: dict[str, Any]) -> EncoderShape:
    return EncoderShape(
        config["num_hidden_layers"], config["num_attention_heads"], config["hidden_act"], config["layer_norm_eps"]
    )


def _attention_pool(graph: Graph, patches: Value, head: Weights, shape: EncoderShape) -> Value:
    """One learned query attends over the patches."""
    weights, biases = (np.split(head[f"attention.in_proj_{part}"], 3) for part in ("weight", "bias"))
    query = graph.constant(head["probe"] @ weights[0].T + biases[0])
    key, value = (graph.op("Add", graph.op("MatMul", patches, weights[at].T), biases[at]) for at in (1, 2))
    x = linear(graph, attention(graph, query, key, value, shape.heads), head.under("attention.out_proj"), exact=True)
    normed = layer_norm(graph, x, head.under("layernorm"), shape.epsilon)
    hidden = activate(graph, linear(graph, normed, head.under("mlp.fc1"), exact=True), shape.activation)
    return graph.op("Add", x, linear(graph, hidden, head.under("mlp.fc2"), exact=True))


def _unit(graph: Graph, x: Value, width: int) -> Value:
    return graph.op("LpNormalization", graph.op("Reshape", x, [1, width]), axis=-1, p=2)
