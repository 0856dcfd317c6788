"""Attribute inference: reading a sensitive attribute from what a model gives away."""

from typing import Any

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.model_selection import train_test_split

from leakguard.privacy.models import Array
from leakguard.stats import wilson


def infer(features: Array, truth: Array, attribute: Array, seed: int) -> dict[str, Any]:
    """The baseline knows each example's true class, and nothing of the model."""
    learning, testing = train_test_split(np.arange(len(truth)), test_size=0.5, random_state=seed)

    def correct(columns: Array) -> int:
        learner = HistGradientBoostingClassifier(max_depth=4, random_state=seed).fit(
            columns[learning], attribute[learning]
        )
        return int((learner.predict(columns[testing]) == attribute[testing]).sum())

    attack, baseline = correct(np.column_stack([truth, features.reshape(len(truth), -1)])), correct(truth[:, None])
    return {
        "accuracy": attack / len(testing),
        "baseline": baseline / len(testing),
        "intervals": {"accuracy": wilson(attack, len(testing)), "baseline": wilson(baseline, len(testing))},
        "queries": len(truth),
    }
