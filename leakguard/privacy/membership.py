"""Membership attacks on scores. Each gives every example a score, higher for a member."""

from typing import NamedTuple

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier

from leakguard.privacy.models import Array

_TINY = 1e-30
_PRIOR_MODELS = 8
"""How many shadow models' worth of weight the overall spread has beside an example's own."""


class Shadow(NamedTuple):
    is_member: Array
    probabilities: Array


def loss(probabilities: Array, truth: Array) -> Array:
    """Ordered as the negative loss is, without losing scores near 1 to rounding."""
    return log_odds(probabilities, truth)


def confidence(probabilities: Array, truth: Array) -> Array:
    return log_odds(probabilities, probabilities.argmax(axis=1))


def entropy(probabilities: Array, truth: Array) -> Array:
    return (probabilities * np.log(np.maximum(probabilities, _TINY))).sum(axis=1)


def log_odds(probabilities: Array, column: Array) -> Array:
    is_chosen = np.arange(probabilities.shape[1]) == column[:, None]
    chosen, others = ((probabilities * mask).sum(axis=1) for mask in (is_chosen, ~is_chosen))
    return np.log(np.maximum(chosen, _TINY)) - np.log(np.maximum(others, _TINY))


def shadow(probabilities: Array, truth: Array, shadows: list[Shadow], seed: int) -> Array:
    """Shokri et al., 2017: a classifier learns from shadow models what an answer about a member looks like."""

    def features(rows: Array) -> Array:
        return np.column_stack([log_odds(rows, truth), confidence(rows, truth), entropy(rows, truth), truth])

    learner = HistGradientBoostingClassifier(max_depth=4, max_iter=60, random_state=seed)
    learner.fit(
        np.concatenate([features(one.probabilities) for one in shadows]),
        np.concatenate([one.is_member for one in shadows]),
    )
    return learner.predict_proba(features(probabilities))[:, 1]


def lira(probabilities: Array, truth: Array, shadows: list[Shadow]) -> Array:
    """Carlini et al., 2022: each example's score under models trained with it, against models trained without."""
    observed = log_odds(probabilities, truth)
    scores = np.array([log_odds(one.probabilities, truth) for one in shadows])
    is_in = np.array([one.is_member for one in shadows])
    densities = []
    for chosen in (is_in, ~is_in):
        count = chosen.sum(axis=0)
        mean = (scores * chosen).sum(axis=0) / count
        squares = ((scores - mean) ** 2 * chosen).sum(axis=0)
        overall = squares.sum() / max(1, (count - 1).sum())
        variance = (squares + _PRIOR_MODELS * overall) / (count - 1 + _PRIOR_MODELS) + 1e-3
        densities.append(-((observed - mean) ** 2) / (2 * variance) - np.log(variance) / 2)
    return densities[0] - densities[1]
