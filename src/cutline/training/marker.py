"""Telling a run folder from a pretrained model's, without importing torch."""

import os
from pathlib import Path

DESCRIPTION = "run.json"
WEIGHTS = "weights.safetensors"


def is_run(model: str | os.PathLike[str] | None) -> bool:
    return model is not None and os.path.isfile(Path(model) / DESCRIPTION)  # noqa: PTH113  (Path raises on odd names)
