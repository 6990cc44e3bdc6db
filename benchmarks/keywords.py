"""Measure the keywords against the captions that people wrote.

python benchmarks/keywords.py COCO_FOLDER PHOTOS

The folder holds captions.json and images/. The 100 photos with the lowest ids are passed over. Without PHOTOS,
the concepts' four weights are fitted on those.
"""

import json
import re
import sys
from collections import defaultdict
from functools import cache
from pathlib import Path

import numpy as np

from cutline.concepts import keyword_check
from cutline.concepts.keyword_check import likely, opinions
from cutline.concepts.keywords import WEIGHTS, ConceptFinder, calibrated, general_vocabulary, keyword_vocabulary
from cutline.encoders.siglip import Siglip
from cutline.engines.onnx.engine import OnnxEngine
from cutline.language.words import folded_words
from cutline.photos.decode import decode
from cutline.record import Concept
from cutline.runtime.cache import cached

FITTING_PHOTOS = 100
TOP = 5
PLURAL = re.compile(r"(?<=ch|sh|ss)es$|(?<=x)es$|(?<!s)s$")
IRREGULAR = {"men": "man", "women": "woman", "children": "child", "knives": "knife", "leaves": "leaf", "buses": "bus"}


def stems(text):
    """Words with singular and plural made alike. Synonyms stay apart."""
    words = (IRREGULAR.get(word, word) for word in folded_words(text))
    return [PLURAL.sub("", word) for word in words]


def mentions(captions, names):
    text = " | ".join(f" {' '.join(stems(caption))} " for caption in captions)
    return [_stemmed(name) in text for name in names]


@cache
def _stemmed(name):
    return f" {' '.join(stems(name))} "


def photo_vectors(siglip, paths):
    def embed(folder):
        np.save(folder / "vectors.npy", [siglip.see(decode(path))[0] for path in paths])

    return np.load(cached("keyword-benchmark", (siglip.name, *map(str, paths)), embed) / "vectors.npy")


def fit(features, truth):
    """Logistic regression by Newton's method."""
    x, y = features.reshape(truth.size, -1).astype(float), truth.ravel()
    weights = np.zeros(x.shape[1])
    for _ in range(25):
        chance = 1 / (1 + np.exp(-x @ weights))
        weights += np.linalg.solve((x.T * chance * (1 - chance)) @ x, x.T @ (y - chance))
    return weights


def with_interval(values):
    means = np.random.default_rng(0).choice(values, (2000, len(values))).mean(axis=1)
    return "{:.2f} ({:.2f}-{:.2f})".format(np.mean(values), *np.percentile(means, [2.5, 97.5]))


def precision_and_recall(shown, truth):
    """The share of all keywords that are right, and the mean share of a photo's mentioned words that are found."""
    right, counts = (shown & truth).sum(axis=1), shown.sum(axis=1)
    draws = np.random.default_rng(0).integers(len(truth), size=(2000, len(truth)))
    low, high = np.percentile(right[draws].sum(axis=1) / counts[draws].sum(axis=1), [2.5, 97.5])
    recalls = [hits / row.sum() for hits, row in zip(right, truth, strict=True) if row.any()]
    return f"{counts.mean():.1f} | {right.sum() / counts.sum():.2f} ({low:.2f}-{high:.2f}) | {with_interval(recalls)}"


def second_opinion(engine, path, candidates):
    """Kept on disk, since it takes the vision tower."""

    def ask(folder):
        np.save(folder / "opinions.npy", opinions(engine().look(decode(path)), candidates))

    return np.load(cached("keyword-benchmark", (str(path), candidates), ask) / "opinions.npy")


def main(folder, count):
    coco = json.loads((folder / "captions.json").read_bytes())
    by_photo = defaultdict(list)
    for annotation in coco["annotations"]:
        by_photo[annotation["image_id"]].append(annotation["caption"])
    photos = sorted(coco["images"], key=lambda photo: photo["id"])
    photos = photos[FITTING_PHOTOS:][:count] if count else photos[:FITTING_PHOTOS]
    paths = [folder / "images" / photo["file_name"] for photo in photos]
    siglip, names = Siglip(), keyword_vocabulary() if count else general_vocabulary()
    finder, vectors, engine = ConceptFinder(siglip), photo_vectors(siglip, paths), cache(OnnxEngine)
    truth = np.array([mentions(by_photo[photo["id"]], names) for photo in photos])
    if not count:
        features = np.array([finder.features(vector, names) for vector in vectors])
        print(f"weights fitted: {fit(features, truth).round(1)}, in use: {WEIGHTS}")
        return

    rows = defaultdict(list)
    for path, vector in zip(paths, vectors, strict=True):
        candidates = finder.candidates(vector, is_photo=True)
        asked = calibrated(second_opinion(engine, path, candidates), keyword_check.WEIGHTS) if candidates else ()
        checked = [Concept(it.name, round(float(score), 3)) for it, score in zip(candidates, asked, strict=True)]
        for label, found in (
            ("Keywords", likely(checked)),
            ("Keywords without the second opinion", likely(candidates)),
            ("The five best concepts", finder.find(vector)[:TOP]),
        ):
            rows[label].append(np.isin(names, [concept.name for concept in found]))
    print(f"{len(truth)} photos, {len(names)} words, {truth.sum(axis=1).mean():.1f} mentioned for each photo")
    print("| | A photo gets | Precision | Recall |")
    for label, shown in rows.items():
        print(f"| {label} | {precision_and_recall(np.array(shown), truth)} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else None)
