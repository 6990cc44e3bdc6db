"""What the user asked of the scorer."""

import os
from dataclasses import dataclass

from cutline.datasets import Source
from cutline.errors import CutlineError


@dataclass(frozen=True, kw_only=True)
class Settings:
    split: str | None = None
    """Keep only the references of this split."""
    tokenized: bool | None = None
    """True takes all captions as they are, and False tokenizes all. None spares references that look tokenized."""
    frequencies: Source | None = None
    """Count CIDEr's document frequencies in these references, not in those of the scored images."""
    meteor: bool = False
    spice: bool = False
    clip_model: str | None = None
    """Add CLIPScore from this model: "clip", "siglip", or the hub name or folder of another of their kind."""
    images: str | os.PathLike[str] | None = None
    """The folder of photos for CLIPScore, where the predictions do not give their paths."""
    objects: str | os.PathLike[str] | None = None
    """Add CHAIR, from this file of the objects in each image."""
    synonyms: str | os.PathLike[str] | None = None
    """CHAIR's words for each class, if they are not in a synonyms.txt beside `objects`."""
    resamples: int = 1000
    seed: int = 0

    def __post_init__(self) -> None:
        if self.resamples < 100:
            raise CutlineError(f"confidence intervals need at least 100 resamples, not {self.resamples}")
        if self.synonyms and not self.objects:
            raise CutlineError("--synonyms needs --objects")
        if self.seed < 0:
            raise CutlineError(f"the seed must be 0 or more, not {self.seed}")
