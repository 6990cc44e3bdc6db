"""Where the user said that the data is."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Inputs:
    data: Path
    images: Path | None = None
    features: Path | None = None
    text_features: Path | None = None
    skip_bad: bool = False
