"""How well a score tells members from non-members, with 95% intervals."""

from typing import Any

import numpy as np
from sklearn import metrics

from leakguard.privacy.models import Array

RATES = {"tpr_at_1fpr": 0.01, "tpr_at_01fpr": 0.001}
_FEWEST_FALSE_POSITIVES = 10
_RESAMPLES = 200
_CURVE_POINTS = np.logspace(-3, 0, 40)


def measured(is_member: Array, scores: Array, seed: int) -> dict[str, Any]:
    """A higher score means a member. The threshold for accuracy is chosen on one half and scored on the other."""
    chance = np.random.default_rng(seed)
    false, true, _ = metrics.roc_curve(is_member, scores, drop_intermediate=False)
    chooses = _half(is_member, chance)
    guesses = scores[~chooses] >= _best_threshold(is_member[chooses], scores[chooses])
    counts = np.bincount(2 * is_member[~chooses] + guesses, minlength=4)
    values = {name: float(value[0]) for name, value in _of_counts(counts[None]).items()} | {
        "auc_roc": float(metrics.roc_auc_score(is_member, scores)),
        "auc_pr": float(metrics.average_precision_score(is_member, scores)),
        **{name: float(true[false <= rate].max()) for name, rate in RATES.items()},
    }
    resampled = _of_counts(chance.multinomial(counts.sum(), counts / counts.sum(), _RESAMPLES))
    resampled |= _resampled_curves(is_member, scores, chance)
    row: dict[str, Any] = {**values, "null_because": {}}
    row["intervals"] = {name: np.percentile(resampled[name], [2.5, 97.5]).round(6).tolist() for name in values}
    others = int((~is_member).sum())
    for name, rate in RATES.items():
        if others * rate < _FEWEST_FALSE_POSITIVES:
            row[name] = row["intervals"][name] = None
            needed = round(_FEWEST_FALSE_POSITIVES / rate)
            row["null_because"][name] = (
                f"ten expected false positives need {needed:,} non-members, and there are {others:,}"
            )
    return row | {"roc": np.stack([_CURVE_POINTS, np.interp(_CURVE_POINTS, false, true)], axis=1).round(5).tolist()}


def _half(is_member: Array, chance: np.random.Generator) -> Array:
    chosen = np.zeros(len(is_member), bool)
    for group in (np.flatnonzero(is_member), np.flatnonzero(~is_member)):
        chosen[chance.permutation(group)[: len(group) // 2]] = True
    return chosen


def _best_threshold(is_member: Array, scores: Array) -> float:
    false, true, thresholds = metrics.roc_curve(is_member, scores, drop_intermediate=False)
    best = int(np.argmax(true - false))
    # Halfway to the next score, so that the other half's values near the edge fall on the right side.
    return float(thresholds[best : best + 2].mean())


def _of_counts(counts: Array) -> dict[str, Array]:
    rejected, false, missed, found = counts.T
    return {
        "accuracy": (found + rejected) / counts.sum(axis=1),
        "precision": found / np.maximum(1, found + false),
        "recall": found / np.maximum(1, found + missed),
        "f1": 2 * found / np.maximum(1, 2 * found + false + missed),
    }


def _resampled_curves(is_member: Array, scores: Array, chance: np.random.Generator) -> dict[str, Array]:
    """A bootstrap within each group. Equal scores share one step of the curve."""
    _, step_of = np.unique(-scores, return_inverse=True)
    steps = int(step_of.max()) + 1
    groups = step_of[is_member], step_of[~is_member]
    results: dict[str, list[float]] = {name: [] for name in ("auc_roc", "auc_pr", *RATES)}
    for _ in range(_RESAMPLES):
        found, false = (np.bincount(chance.choice(group, len(group)), minlength=steps) for group in groups)
        all_found, all_false = found.cumsum(), false.cumsum()
        results["auc_roc"].append((false * (all_found - found / 2)).sum() / all_found[-1] / all_false[-1])
        results["auc_pr"].append((found * all_found / np.maximum(1, all_found + all_false)).sum() / all_found[-1])
        for name, rate in RATES.items():
            results[name].append(all_found[all_false <= rate * all_false[-1]].max(initial=0) / all_found[-1])
    return {name: np.array(values) for name, values in results.items()}
