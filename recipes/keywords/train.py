"""Fit the keyword head and the weights of the keywords' second opinion, on photos that people have captioned.

python -m recipes.keywords.train FOLDER

The folder holds references.json and images/. Of its photos, those that the writer was taught on are used.
It rewrites concepts/keyword_head.npz, and prints the values for concepts/keyword_check.py.
"""

import json
import sys
from pathlib import Path

import numpy as np

from benchmarks.keywords import fit, mentions, photo_vectors, precision_and_recall
from cutline.concepts.keyword_check import opinions
from cutline.concepts.keyword_head import SHIPPED, KeywordHead
from cutline.concepts.keywords import WEIGHTS, ConceptFinder, best_of, calibrated, keyword_vocabulary
from cutline.encoders.siglip import Siglip
from cutline.engines.onnx.engine import OnnxEngine
from cutline.photos.decode import decode

TAUGHT = Path(__file__).parents[1] / "writer" / "captions.tsv"
DIRECTIONS = 64
PENALTIES = np.array([0.08, 3 / 30**2, *[0.05] * DIRECTIONS])
"""On the squares of a word's offset, its cosine's weight and the directions'. Chosen by cross-validation."""
MIN_MENTIONS = 4
"""A word that fewer photos mention learns only its offset."""
FOLDS, ASKED_PHOTOS = 4, 110


def fit_head(names, vectors, features, truth):
    mean, basis = vectors.mean(axis=0), np.linalg.eigh(np.cov(vectors.T))[1][:, ::-1][:, :DIRECTIONS]
    inputs = np.c_[np.ones((len(vectors), 2)), (vectors - mean) @ basis]
    weights = np.zeros((len(names), len(PENALTIES)))
    for word, row in enumerate(weights):
        cosines, used = features[:, word, 0], len(row) if truth[:, word].sum() >= MIN_MENTIONS else 1
        inputs[:, 1] = cosines - cosines.mean()
        row[:used] = fit_correction(inputs[:, :used], truth[:, word], features[:, word] @ WEIGHTS, PENALTIES[:used])
        row[0] -= row[1] * cosines.mean()
    return KeywordHead(np.array([name.casefold() for name in names]), mean, basis, weights)


def fit_correction(inputs, truth, logits, penalties):
    """Ridge logistic regression on top of `logits`, by Newton's method in steps short enough to converge."""
    weights = np.zeros(len(penalties))
    for _ in range(10):
        chance = 1 / (1 + np.exp(-logits - inputs @ weights))
        curvature = (inputs.T * chance * (1 - chance)) @ inputs + np.diag(penalties)
        step = np.linalg.solve(curvature, inputs.T @ (truth - chance) - penalties * weights)
        weights += step / max(1, np.abs(inputs @ step).max() / 3)
    return weights


def unseen_scores(names, vectors, features, truth):
    """Each photo's scores under a head that was fitted without it."""
    logits, folds = features @ WEIGHTS, np.arange(len(vectors)) % FOLDS
    for fold in range(FOLDS):
        head = fit_head(names, vectors[folds != fold], features[folds != fold], truth[folds != fold])
        for photo in np.flatnonzero(folds == fold):
            logits[photo] += head.corrections(vectors[photo], names, features[photo, :, 0])
    return 1 / (1 + np.exp(-logits))


def fit_second_opinion(paths, names, scores, truth):
    engine, rows, places = OnnxEngine(), [], []
    for photo, path in enumerate(paths):
        if candidates := best_of(names, scores[photo]):
            rows += list(opinions(engine.look(decode(path)), candidates))
            places += [(photo, names.index(candidate.name)) for candidate in candidates]
    rows, places = np.array(rows), tuple(np.transpose(places))
    weights = fit(rows, truth[places])
    print(f"WEIGHTS: {weights.round(2)}")
    final = np.zeros(truth.shape)
    final[places] = calibrated(rows, weights)
    for threshold in (0.5, 0.525, 0.55, 0.575, 0.6):
        print(f"MIN_SCORE {threshold}: {precision_and_recall(final >= threshold, truth)}")


def main(folder):
    references = json.loads((folder / "references.json").read_bytes())
    taught = dict.fromkeys(row.partition("\t")[0] for row in TAUGHT.read_text("utf-8").splitlines()[1:])
    paths, siglip, names = [folder / "images" / name for name in taught], Siglip(), keyword_vocabulary()
    vectors, finder = photo_vectors(siglip, paths), ConceptFinder(siglip)
    features = np.array([finder.features(vector, names) for vector in vectors])
    truth = np.array([mentions(references[name], names) for name in taught])
    fit_head(names, vectors, features, truth).save(SHIPPED)
    scores = unseen_scores(names, vectors, features, truth)
    fit_second_opinion(paths[:ASKED_PHOTOS], names, scores[:ASKED_PHOTOS], truth[:ASKED_PHOTOS])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
