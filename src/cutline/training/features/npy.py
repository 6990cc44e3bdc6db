"""NumPy files that hold pickles, read without running anything that they name."""

import pickle
from collections import OrderedDict
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib import format as npy

from cutline.errors import CutlineError, describe

_MODULES = ("numpy", "numpy.core.multiarray", "numpy._core.multiarray")


def load_npy(path: Path) -> Any:
    """Arrays of numbers or text, and lists, tuples and dictionaries of those. An array of objects becomes a list."""
    try:
        with path.open("rb") as file:
            read_header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
            if read_header(file)[2].hasobject:
                return _plain(_Unpickler(file, encoding="latin1").load())
        return np.load(path, allow_pickle=False)
    except Exception as error:  # a damaged pickle can raise almost anything
        raise CutlineError(f"cannot read {path}: {describe(error)}") from error


class _StandIn:
    """Records what the pickle says of an array or a type. NumPy's own classes would trust it."""

    def __init__(self, *arguments: Any) -> None:
        self.arguments = arguments

    def __setstate__(self, state: Any) -> None:
        self.state = state


class _Type(_StandIn):
    def dtype(self) -> np.dtype[Any]:
        dtype = np.dtype(str(self.arguments[0]))
        if dtype.kind not in "biufSUO":
            raise pickle.UnpicklingError(f"it holds an array of {dtype}, which is not plain")
        return dtype.newbyteorder(self.state[1])


class _Array(_StandIn):
    def value(self) -> Any:
        *_, shape, kind, by_column, content = self.state
        if kind.dtype().hasobject:
            return _plain(content if shape else content[0])
        return np.frombuffer(_bytes(content), kind.dtype()).reshape(shape, order="F" if by_column else "C")


def _scalar(kind: _Type, content: bytes | str) -> Any:
    return np.frombuffer(_bytes(content), kind.dtype())[0].item() if content else ""


def _bytes(content: bytes | str, _encoding: str = "latin1") -> bytes:
    return content.encode("latin1") if isinstance(content, str) else content


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        of_numpy = {"_reconstruct": _Array, "ndarray": _Array, "dtype": _Type, "scalar": _scalar}
        others = {("_codecs", "encode"): _bytes, ("collections", "OrderedDict"): OrderedDict}
        if found := of_numpy.get(name) if module in _MODULES else others.get((module, name)):
            return found
        raise pickle.UnpicklingError(f"it holds {module}.{name}, which is no plain array or container")


def _plain(value: Any) -> Any:
    if isinstance(value, _Array):
        return value.value()
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return type(value)(map(_plain, value)) if isinstance(value, list | tuple) else value
