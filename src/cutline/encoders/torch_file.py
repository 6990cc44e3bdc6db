"""Weights that `torch.save` wrote, read without torch and without running anything that the file names."""

import io
import pickle
import zipfile
from collections import OrderedDict
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import save_file

from cutline.errors import CutlineError, describe

TORCH_WEIGHTS = "pytorch_model.bin"
STORAGE_TYPES = {"FloatStorage": "<f4", "HalfStorage": "<f2", "LongStorage": "<i8"}


def to_safetensors(source: Path, target: Path) -> Path:
    try:
        with zipfile.ZipFile(source) as archive:
            tensors = dict(_Tensors(archive).load())
    except Exception as error:  # a damaged pickle can raise almost anything
        raise CutlineError(f"cannot read the weights in {source}: {describe(error)}") from error
    save_file(tensors, target)
    return target


class _Tensors(pickle.Unpickler):
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._root = archive.namelist()[0].partition("/")[0]
        super().__init__(io.BytesIO(archive.read(f"{self._root}/data.pkl")))

    def find_class(self, module: str, name: str) -> Any:
        if module == "torch" and name in STORAGE_TYPES:
            return STORAGE_TYPES[name]
        if (module, name) == ("torch._utils", "_rebuild_tensor_v2"):
            return _tensor
        if (module, name) == ("collections", "OrderedDict"):
            return OrderedDict
        raise pickle.UnpicklingError(f"it holds {module}.{name}, which is no plain tensor")

    def persistent_load(self, storage: Any) -> np.ndarray:
        _, dtype, key, *_ = storage
        return np.frombuffer(self._archive.read(f"{self._root}/data/{key}"), dtype)


def _tensor(storage: np.ndarray, offset: int, shape: tuple[int, ...], strides: tuple[int, ...], *_: Any) -> np.ndarray:
    size = storage.itemsize
    # Unlike `as_strided`, this constructor checks that the view stays inside its storage.
    return np.ndarray(shape, storage.dtype, storage, offset * size, [stride * size for stride in strides]).copy()
