"""A pretrained model's files, from a folder or the model hub."""

import json
import re
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open

from cutline.errors import CutlineError, describe

WEIGHTS = "model.safetensors"
HUB_NAME = re.compile(r"\w[\w.-]*(?:/\w[\w.-]*)?")

Floats = NDArray[np.float32]


class Checkpoint:
    """Files are fetched one by one, when first asked for."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.folder = Path(name) if Path(name).is_dir() else None
        if self.folder is None and (not HUB_NAME.fullmatch(name) or Path(name).is_file()):
            cause = "is a file; give the folder that holds the model" if Path(name).is_file() else "does not exist"
            raise CutlineError(f"the model folder {name} {cause}")

    @property
    def identity(self) -> str:
        """Changes when a folder's weights do. A hub model goes by its name, so knowing it needs no network."""
        if self.folder is None:
            return self.name
        weights = self.file(WEIGHTS).stat()
        return f"{self.folder.resolve()}:{weights.st_size}:{weights.st_mtime_ns}"

    def file(self, filename: str) -> Path:
        if self.folder is None:
            return self._download(filename)
        if not (self.folder / filename).is_file():
            raise CutlineError(f"the model folder {self.name} has no {filename}")
        return self.folder / filename

    @cached_property
    def config(self) -> dict[str, Any]:
        try:
            return dict(json.loads(self.file("config.json").read_bytes()))
        except (TypeError, ValueError) as error:
            raise CutlineError(f"the config.json of {self.name} is damaged: {describe(error)}") from error

    @cached_property
    def weights(self) -> "Weights":
        return Weights(self.file(WEIGHTS))

    def _download(self, filename: str) -> Path:
        from huggingface_hub import hf_hub_download, try_to_load_from_cache

        try:
            cached = try_to_load_from_cache(self.name, filename)
            return Path(cached if isinstance(cached, str) else hf_hub_download(self.name, filename))
        except Exception as error:  # the hub's errors, its HTTP client's and the disk's share no base class
            raise CutlineError(
                f"cannot get {filename} of the model {self.name}, which is not a folder here. "
                f"Check the name, and the network on first use ({describe(error)[:200]})"
            ) from error


class Weights:
    """The tensors under one prefix of a safetensors file: `weights.under("encoder.layers.0")["fc1.bias"]`."""

    def __init__(self, path: Path, prefix: str = "") -> None:
        self.path = path
        self.prefix = prefix

    def under(self, name: str) -> "Weights":
        return Weights(self.path, f"{self.prefix}{name}.")

    def __getitem__(self, name: str) -> Floats:
        tensor = self.get(name)
        if tensor is None:
            raise CutlineError(f"{self.path} has no tensor {self.prefix}{name}, so it is another kind of model")
        return tensor

    def get(self, name: str) -> Floats | None:
        import ml_dtypes  # noqa: F401  (teaches NumPy bfloat16; slow to import, and only a build needs it)

        try:
            # Opened for each tensor, so that the pages of the file do not pile up in memory during a build.
            with safe_open(self.path, framework="np") as stored:
                names = stored.keys()
                return stored.get_tensor(self.prefix + name).astype(np.float32) if self.prefix + name in names else None
        except SafetensorError as error:
            raise CutlineError(f"{self.path} is damaged; delete it and try again ({describe(error)})") from error
