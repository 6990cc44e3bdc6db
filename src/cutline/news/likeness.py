"""What SigLIP can say of a photo and an article: whether it shows people, which names it looks like, and if it fits."""

from collections import Counter
from dataclasses import replace
from functools import cache, lru_cache
from statistics import fmean
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from cutline.encoders.siglip import Siglip
from cutline.encoders.text_vectors import text_vectors
from cutline.news.article import Article
from cutline.news.digest import Picture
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
ALONE: dict[str, Literal["he", "she"]] = {
    "a photo of a man": "he",
    "a portrait of a man": "he",
    "a photo of a woman": "she",
    "a portrait of a woman": "she",
}
NOT_ALONE = (
    *(f"a photo of {who}" for who in ("two people", "a couple", "two men", "two women", "a group of people")),
    *("a photo of a family", "a photo of a crowd", "a protester holding a placard", "a collage of photos"),
    *OTHER_SUBJECTS[:6],
)
LIKELY_ALONE = 0.5
SHARPNESS = 100  # about the scale that SigLIP learnt for its cosines
COMPARED_NAMES, COMPARED_LINES = 4, 3
UNRELATED_BELOW, DOUBTFUL_BELOW = 0.02, 0.03  # about 4% and 8% of true pairs fall below these


class Likeness:
    def __init__(self, siglip: Siglip) -> None:
        self._vector = lru_cache(256)(lambda text: siglip.embed_texts([text])[0])
        self._subject_vectors = cache(lambda texts: text_vectors(siglip, texts))

    def measured(self, picture: Picture, photo: Floats, names: NameFinder, article: Article) -> Picture:
        """With the cosines to the most mentioned names. SigLIP knows famous faces, so it is given no person's."""
        things = Counter(it.name.text for it in names.find(article.text) if it.name.type not in ("PERSON", "DATE"))
        likeness = {name: self._cosine(photo, name) for name, _ in things.most_common(COMPARED_NAMES)}
        portrait = float(self._softmax(photo, (*PEOPLE, *OTHER_SUBJECTS))[: len(PEOPLE)].sum())
        return replace(picture, likeness=likeness, portrait=portrait, pronoun=self._pronoun(photo))

    def to_article(self, photo: Floats, article: Article) -> float:
        """Between the best and the mean cosine to its opening lines, since any one of them may be cryptic."""
        cosines = [self._cosine(photo, line) for line in article.text.split("\n")[:COMPARED_LINES]]
        return (max(cosines) + fmean(cosines)) / 2

    def _pronoun(self, photo: Floats) -> Literal["he", "she"] | None:
        shares = dict(zip(ALONE, self._softmax(photo, (*ALONE, *NOT_ALONE)), strict=False))
        return ALONE[max(shares, key=shares.__getitem__)] if sum(shares.values()) >= LIKELY_ALONE else None

    def _softmax(self, photo: Floats, subjects: tuple[str, ...]) -> NDArray[np.float64]:
        odds = np.exp(SHARPNESS * (self._subject_vectors(subjects) @ photo).astype(float))
        return np.asarray(odds / odds.sum(), np.float64)

    def _cosine(self, photo: Floats, text: str) -> float:
        return float(self._vector(text) @ photo)
