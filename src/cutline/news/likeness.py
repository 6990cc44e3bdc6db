"""What SigLIP can say of a photo and an article: whether it shows people, which names it looks like, and if it fits."""

from collections import Counter
from functools import cached_property

import numpy as np

from cutline.encoders.siglip import Siglip
from cutline.news.article import Article
from cutline.news.mentions import NameFinder
from cutline.runtime.checkpoint import Floats

PEOPLE = ("a portrait of a man", "a portrait of a woman", "a celebrity", "a couple posing for a photo")
OTHER_SUBJECTS = (
    "a landscape",
    "an animal",
    "plants",
    "food",
    "a building",
    "an object",
    "a crowd",
    "a worker at work",
)
SHARPNESS = 100  # about the scale that SigLIP learnt for its cosines
COMPARED_NAMES = 4


class Likeness:
    def __init__(self, siglip: Siglip) -> None:
        self._siglip = siglip

    def portrait(self, photo: Floats) -> float:
        shares = np.exp(SHARPNESS * (self._subjects @ photo).astype(np.float64))
        return float(shares[: len(PEOPLE)].sum() / shares.sum())

    def to_names(self, photo: Floats, names: NameFinder, article: Article) -> dict[str, float]:
        """Cosines to the most mentioned names. SigLIP knows famous faces, so it is never asked about a person."""
        things = Counter(it.name.text for it in names.find(article.text) if it.name.type not in ("PERSON", "DATE"))
        return {name: self._cosine(photo, name) for name, _ in things.most_common(COMPARED_NAMES)}

    def to_article(self, photo: Floats, article: Article) -> float:
        """The cosine to the headline or to the opening paragraph, whichever is higher."""
        return max(self._cosine(photo, line) for line in article.text.split("\n")[:2])

    def _cosine(self, photo: Floats, text: str) -> float:
        return float(self._siglip.embed_texts([text])[0] @ photo)

    @cached_property
    def _subjects(self) -> Floats:
        return self._siglip.embed_texts(PEOPLE + OTHER_SUBJECTS)
