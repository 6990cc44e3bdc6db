"""Building a SmolVLM checkpoint's three graphs: the vision tower, the decoder and its head."""

import json
import math
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file

from cutline.engines.adapter import PRODUCTS, Adapter
from cutline.errors import CutlineError
from cutline.runtime.blocks import EncoderShape, activate, linear, rms_norm, siglip_vision_tower
from cutline.runtime.checkpoint import Checkpoint, Floats, Weights
from cutline.runtime.graph import Graph, Value, building
from cutline.runtime.precision import Precision
from cutline.runtime.progress import with_bar
from cutline.runtime.session import RUNTIME_OPS

MODEL_TYPES = ("idefics3", "smolvlm")
# A config.json may leave out what equals transformers' default.
VISION_DEFAULTS = {"num_hidden_layers": 12, "hidden_act": "gelu_pytorch_tanh", "layer_norm_eps": 1e-6}
TEXT_DEFAULTS = {"num_hidden_layers": 32, "num_attention_heads": 32, "hidden_act": "silu", "rms_norm_eps": 1e-6}


def text_config(checkpoint: Checkpoint) -> dict[str, Any]:
    config = checkpoint.config
    if config.get("model_type") not in MODEL_TYPES:
        raise CutlineError(f"the ONNX engine runs SmolVLM models, and {checkpoint.name} is {config.get('model_type')}")
    text: dict[str, Any] = TEXT_DEFAULTS | config["text_config"]
    text.setdefault("num_key_value_heads", text["num_attention_heads"])
    text.setdefault("head_dim", text["hidden_size"] // text["num_attention_heads"])
    return text


def head_weights(checkpoint: Checkpoint) -> Weights:
    is_tied = checkpoint.config.get("tie_word_embeddings")
    return checkpoint.weights.under("model.text_model.embed_tokens" if is_tied else "lm_head")


def build_decoder(checkpoint: Checkpoint, precision: Precision, adapter: Adapter | None, folder: Path) -> None:
    config = text_config(checkpoint)
    with building(folder / "decoder.onnx", precision) as graph:
        _decoder(graph, checkpoint.weights.under("model.text_model"), config, adapter)


def build_vision(checkpoint: Checkpoint, precision: Precision, distilled: Path | None, folder: Path) -> None:
    config, weights = checkpoint.config, checkpoint.weights
    weights = Distilled(weights.path, load_file(distilled)) if distilled else weights
    with building(folder / "vision.onnx", precision) as graph:
        _vision(graph, weights.under("model"), VISION_DEFAULTS | config["vision_config"], config.get("scale_factor", 2))


def build_ends(checkpoint: Checkpoint, precision: Precision, folder: Path) -> None:
    """All that no adapter changes."""
    text = text_config(checkpoint)
    shutil.copyfile(checkpoint.file("tokenizer.json"), folder / "tokenizer.json")
    with building(folder / "head.onnx", precision) as graph:
        states = graph.input("states", np.float32, ["tokens", text["hidden_size"]])
        graph.output("logits", linear(graph, states, head_weights(checkpoint)))
    embeddings = checkpoint.weights["model.text_model.embed_tokens.weight"]
    np.save(folder / "embeddings.npy", embeddings if precision == "float32" else embeddings.astype(np.float16))
    sizes = {
        "layers": text["num_hidden_layers"],
        "key_value_heads": text["num_key_value_heads"],
        "head_width": text["head_dim"],
        "max_positions": text["max_position_embeddings"],
    }
    (folder / "sizes.json").write_text(json.dumps(sizes))


class Distilled(Weights):
    """A checkpoint's tensors after recipes/writer/tower.py, which replaces the small ones and adds to each matrix."""

    def __init__(self, path: Path, learnt: Mapping[str, Floats], prefix: str = "") -> None:
        super().__init__(path, prefix)
        self._learnt = learnt

    def under(self, name: str) -> Weights:
        return Distilled(self.path, self._learnt, f"{self.prefix}{name}.")

    def get(self, name: str) -> Floats | None:
        if (own := self._learnt.get(self.prefix + name)) is not None:
            return own.astype(np.float32)
        if (stock := super().get(name)) is None or f"{self.prefix}{name}.up" not in self._learnt:
            return stock
        return stock + (self[f"{name}.up"].T @ self[f"{name}.down"]).reshape(stock.shape)


def _vision(graph: Graph, model: Weights, config: dict[str, Any], scale: int) -> None:
    tower, grid = model.under("vision_model"), config["image_size"] // config["patch_size"]
    seen = math.isqrt(len(tower["embeddings.position_embedding.weight"]))
    pixels = graph.input("pixels", np.float32, [1, 3, *[seen * config["patch_size"]] * 2])
    x = siglip_vision_tower(graph, pixels, tower, EncoderShape.of(config))
    if seen != grid:  # a distilled tower's rows, and then its columns, are stretched to the grid that the decoder knows
        x = graph.op("MatMul", model["stretch"], graph.op("Reshape", x, [seen, -1]))
        x = graph.op("MatMul", model["stretch"], graph.op("Reshape", x, [grid, seen, -1]))
    # The pixel shuffle: each square of scale x scale patches becomes one token.
    x = graph.op("Reshape", x, [grid // scale, scale, grid // scale, -1])
    x = graph.op("Reshape", graph.op("Transpose", x, perm=[0, 2, 1, 3]), [(grid // scale) ** 2, -1])
    graph.output("tokens", linear(graph, x, model.under("connector.modality_projection.proj")))


def _decoder(graph: Graph, model: Weights, config: dict[str, Any], adapter: Adapter | None) -> None:
    """A Llama decoder over one flat run of tokens. `positions` and `visible` say which sequence each belongs to."""
    x = graph.input("embeddings", np.float32, [1, "new", config["hidden_size"]])
    adapted = graph.input("adapted", np.float32, [1, "new", 1])
    layout = (
        graph.input("last_index", np.int32, [1]),
        graph.input("length", np.int32, []),
        *map(graph.constant, rotary_tables(config)),
        graph.input("positions", np.int64, [1, "new"]),
        graph.input("visible", np.float32, [1, 1, "new", "all"]),
    )

    def product(index: int, name: str, x: Value) -> Value:
        stock = linear(graph, x, *(model.under(f"layers.{index}.{module}") for module in PRODUCTS[name]))
        if not (change := adapter and adapter.change(index, name)):
            return stock
        down, up = change
        return graph.op("Add", stock, graph.op("MatMul", graph.op("Mul", graph.op("MatMul", x, down), adapted), up))

    epsilon = config["rms_norm_eps"]
    for index in with_bar(range(config["num_hidden_layers"]), "Building the decoder (first use only)"):
        layer = model.under(f"layers.{index}")
        packed = product(index, "attention_in", rms_norm(graph, x, layer.under("input_layernorm"), epsilon))
        x = graph.op("Add", x, product(index, "attention_out", _cached_attention(graph, packed, index, layout, config)))
        packed = product(index, "mlp_in", rms_norm(graph, x, layer.under("post_attention_layernorm"), epsilon))
        gate, up = graph.multi_op("Split", 2, packed, axis=-1, num_outputs=2)
        hidden = graph.op("Mul", activate(graph, gate, config["hidden_act"]), up)
        x = graph.op("Add", x, product(index, "mlp_out", hidden))
    graph.output("states", rms_norm(graph, x, model.under("norm"), epsilon))


def _cached_attention(
    graph: Graph, packed: Value, index: int, layout: tuple[Value, ...], config: dict[str, Any]
) -> Value:
    shape = [1, config["num_key_value_heads"], "capacity", config["head_dim"]]
    past = [graph.input(f"past_{kind}_{index}", np.float32, shape) for kind in ("keys", "values")]
    heads = {"num_heads": config["num_attention_heads"], "kv_num_heads": config["num_key_value_heads"]}
    mixed, keys, values = graph.multi_op(
        "GroupQueryAttention", 3, packed, "", "", *past, *layout, **heads, do_rotary=1, domain=RUNTIME_OPS
    )
    graph.output(f"keys_{index}", keys)
    graph.output(f"values_{index}", values)
    return mixed


def rotary_tables(config: dict[str, Any]) -> tuple[np.ndarray, np.ndarray]:
    theta = (config.get("rope_parameters") or config).get("rope_theta", 10_000)
    frequencies = float(theta) ** -(np.arange(0, config["head_dim"], 2) / config["head_dim"])
    angles = np.outer(np.arange(config["max_position_embeddings"]), frequencies)
    return np.cos(angles), np.sin(angles)
