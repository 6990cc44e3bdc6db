"""Fit the keyword scores on some captioned photos, and measure them on the others.

python benchmarks/keywords.py COCO_FOLDER

The folder holds captions.json and images/. The 100 photos with the lowest ids are for fitting.
"""

import json
import re
import sys
from collections import defaultdict
from itertools import pairwise
from pathlib import Path

import numpy as np

from cutline.concepts.keywords import MAX_CONCEPTS, MIN_SCORE, WEIGHTS, ConceptFinder, calibrated, general_vocabulary
from cutline.encoders.siglip import Siglip
from cutline.language.words import FUNCTION_WORDS, folded_words
from cutline.photos.decode import decode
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
    return [f" {' '.join(stems(name))} " in text for name in names]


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


def report(label, scores, truth, captions, names):
    top = np.argsort(-scores, axis=1)[:, :TOP]
    right = np.take_along_axis(truth, top, axis=1)
    of_concepts = [hits.sum() / row.sum() for hits, row in zip(right, truth, strict=True) if row.any()]
    of_words = []
    for chosen, hits, references in zip(top, right, captions, strict=True):
        words = set(stems(" ".join(references))) - set(stems(" ".join(FUNCTION_WORDS)))
        of_words.append(len(words & {stem for at in chosen[hits] for stem in stems(names[at])}) / len(words))
    figures = (with_interval(values) for values in (right.mean(axis=1), of_concepts, of_words))
    print(f"| {label} | {' | '.join(figures)} |")


def main(folder):
    coco = json.loads((folder / "captions.json").read_bytes())
    by_photo = defaultdict(list)
    for annotation in coco["annotations"]:
        by_photo[annotation["image_id"]].append(annotation["caption"])
    photos = sorted(coco["images"], key=lambda photo: photo["id"])
    captions = [by_photo[photo["id"]] for photo in photos]
    siglip, names = Siglip(), general_vocabulary()
    finder = ConceptFinder(siglip)
    vectors = photo_vectors(siglip, [folder / "images" / photo["file_name"] for photo in photos])
    features = np.array([finder.features(vector, names) for vector in vectors])
    truth = np.array([mentions(references, names) for references in captions])

    fitting, held_out = slice(FITTING_PHOTOS), slice(FITTING_PHOTOS, None)
    print(f"weights fitted: {fit(features[fitting], truth[fitting]).round(1)}, in use: {WEIGHTS}")
    commonest = truth[fitting].mean(axis=0)
    features, truth, captions = features[held_out], truth[held_out], captions[held_out]
    scores = calibrated(features)
    print(f"{len(truth)} photos, {len(names)} concepts, {truth.sum(axis=1).mean():.1f} mentioned for each photo")
    print(f"| Ranking | Precision at {TOP} | Recall of concepts | Recall of all words |")
    report("Cutline's score", scores, truth, captions, names)
    report("SigLIP's cosine", features[..., 0], truth, captions, names)
    report("The commonest five", np.broadcast_to(commonest, truth.shape), truth, captions, names)

    shown = (scores >= MIN_SCORE) & (scores >= np.sort(scores, axis=1)[:, [-MAX_CONCEPTS]])
    print(f"shown: {shown.sum(axis=1).mean():.1f} a photo, {truth[shown].mean():.2f} of them mentioned")
    print("| Score | Keywords | Mean score | Share mentioned |")
    for low, high in pairwise((MIN_SCORE, 0.4, 0.6, 0.8, 1.0)):
        band = (low <= scores) & (scores < high)
        print(f"| {low} to {high} | {band.sum()} | {scores[band].mean():.2f} | {truth[band].mean():.2f} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
