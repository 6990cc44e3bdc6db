"""Logistic regression, for the recipes' small models."""

import numpy as np


def fit(features, truth, decay=0.0):
    """By Newton's method."""
    x, y = features.reshape(truth.size, -1).astype(float), truth.ravel()
    weights = np.zeros(x.shape[1])
    for _ in range(25):
        chance = 1 / (1 + np.exp(-x @ weights))
        curvature = (x.T * chance * (1 - chance)) @ x + decay * np.eye(len(weights))
        weights += np.linalg.solve(curvature, x.T @ (y - chance) - decay * weights)
    return weights
