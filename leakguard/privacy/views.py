"""A model's answers as a caller gets them: through the real guard, then read as well as an attacker could."""

from typing import Any

import numpy as np

from leakguard.errors import Withheld
from leakguard.guard import Guard
from leakguard.privacy.models import Array, CannotRun

_BAND_SCORES = {"high": 0.97, "medium": 0.75, "low": 0.4}
_BARE_LABEL = 0.9


class View:
    def __init__(self, guard: Guard | None) -> None:
        self._guard = guard
        self.name = guard.policy.name if guard else None

    def of(self, probabilities: Array) -> Array:
        """The best estimate of each row that its filtered response allows."""
        if self._guard is None:
            return probabilities
        rows = zip(probabilities.argmax(axis=1).tolist(), probabilities.tolist(), strict=True)
        try:
            outputs = [self._guard.filter({"label": label, "probs": row}).output for label, row in rows]
        except Withheld as error:
            raise CannotRun(f"the policy gives no answer to attack: {error}") from None
        return np.array([_estimate(output, probabilities.shape[1]) for output in outputs])


def _estimate(output: dict[str, Any], width: int) -> list[float]:
    scores, label = output.get("probs"), output.get("label")
    if type(scores) is list and len(scores) == width:
        row = [_BAND_SCORES.get(score, 0.0) if type(score) is str else float(score or 0) for score in scores]
        if type(scores[0]) is not str:
            # The label breaks a tie between rounded scores.
            return [score + 1e-9 * (index == label) for index, score in enumerate(row)]
        top = max(row)
    elif type(scores) is dict:
        top, label = _BAND_SCORES.get(str(scores.get("band")), _BARE_LABEL), scores.get("label", label)
    else:
        top, label = _BARE_LABEL, scores if type(scores) is int else label
    if type(label) is not int:
        return [1 / width] * width
    top = max(top, 1 / width + 0.01)
    return [top if index == label else (1 - top) / (width - 1) for index in range(width)]
