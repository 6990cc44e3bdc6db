"""What captioned photos teach about each general keyword: when people use it, and what SigLIP takes for it."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from cutline.runtime.checkpoint import Floats

SHIPPED = Path(__file__).with_suffix(".npz")


@dataclass(frozen=True)
class KeywordHead:
    """A small logistic model for each word, which corrects the one that all words share. `recipes/keywords` fits it."""

    names: NDArray[np.str_]
    mean: Floats
    basis: Floats
    """The main directions in which photos' vectors differ: (dimensions, directions)."""
    weights: Floats
    """(names, 2 + directions): an offset, a weight for the word's own cosine, and one for each direction."""

    def corrections(self, photo_vector: Floats, names: Sequence[str], cosines: Floats) -> Floats:
        """In log odds. A word that it has not learnt gets none."""
        rows = {str(name): row for row, name in enumerate(self.names)}
        padded = np.concatenate([self.weights, np.zeros_like(self.weights[:1])])
        own = padded[[rows.get(name.casefold(), -1) for name in names]]
        corrections: Floats = own[:, 0] + own[:, 1] * cosines + own[:, 2:] @ ((photo_vector - self.mean) @ self.basis)
        return corrections

    def save(self, path: Path) -> None:
        arrays = {name: it if name == "names" else it.astype(np.float16) for name, it in asdict(self).items()}
        np.savez_compressed(path, **arrays)


@cache
def shipped_head() -> KeywordHead:
    with np.load(SHIPPED) as stored:
        return KeywordHead(stored["names"], *(stored[name].astype(np.float32) for name in ("mean", "basis", "weights")))
