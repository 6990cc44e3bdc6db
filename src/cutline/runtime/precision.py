"""The arithmetic that a graph's matrix products use, chosen for this CPU."""

import os
from functools import cache
from pathlib import Path
from typing import Literal, cast, get_args

import numpy as np

from cutline.errors import CutlineError
from cutline.runtime.cache import cached
from cutline.runtime.session import open_session

Precision = Literal["float32", "int8", "int7"]
"""With `int7`, activations still have 8 bits. The weights give one up, so that no sum of two products overflows."""

PROBE_SIZE = 64


def best_precision() -> Precision:
    asked = os.environ.get("CUTLINE_PRECISION")
    if not asked:
        return "int7" if int8_saturates() else "int8"
    if asked not in get_args(Precision):
        raise CutlineError(f"CUTLINE_PRECISION must be one of {', '.join(get_args(Precision))}, not {asked!r}")
    return cast(Precision, asked)


@cache
def int8_saturates() -> bool:
    """Whether the CPU lacks dot-product instructions (VNNI and its kin), and so sums int8 products in 16 bits.

    Trying the worst case tells on every system and architecture, which reading feature flags does not.
    """
    graph = cached("int8-probe", (PROBE_SIZE,), _build_probe) / "probe.onnx"  # importing onnx can take a second
    (product,) = open_session(graph).run(None, {"x": np.full((PROBE_SIZE, PROBE_SIZE), 255, np.uint8)})
    return bool((product != PROBE_SIZE * 255 * 127).any())


def _build_probe(folder: Path) -> None:
    from onnx import TensorProto, helper, numpy_helper

    shape = [PROBE_SIZE, PROBE_SIZE]
    graph = helper.make_graph(
        [helper.make_node("MatMulInteger", ["x", "w"], ["y"])],
        "worst case",
        [helper.make_tensor_value_info("x", TensorProto.UINT8, shape)],
        [helper.make_tensor_value_info("y", TensorProto.INT32, shape)],
        [numpy_helper.from_array(np.full(shape, 127, np.int8), "w")],
    )
    model = helper.make_model(graph, ir_version=10, opset_imports=[helper.make_opsetid("", 21)])
    (folder / "probe.onnx").write_bytes(model.SerializeToString())
