"""Logistic regression that leans towards given coefficients, so that a few examples cannot lead it astray."""

import numpy as np
from scipy.special import expit

from lockedroom.arrays import Flags, Floats

_PRIOR_STRENGTH = 5.0
_MOST_STEPS = 50
_LONGEST_STEP = 1.0


def fit_logistic(features: Floats, outcomes: Flags, weights: Floats, prior: Floats) -> Floats:
    """The likeliest coefficients, by Newton's method. `features` has a column for each of them."""
    coefficients = prior.copy()
    for _ in range(_MOST_STEPS):
        chance = expit(features @ coefficients)
        slope = features.T @ (weights * (outcomes - chance)) + _PRIOR_STRENGTH * (prior - coefficients)
        curvature = (features.T * (weights * chance * (1 - chance))) @ features + _PRIOR_STRENGTH * np.eye(len(prior))
        step = np.linalg.solve(curvature, slope)
        coefficients += step / max(1, np.abs(step).max() / _LONGEST_STEP)
        if np.abs(step).max() < 1e-4:
            break
    return coefficients
