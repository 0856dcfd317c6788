"""Actions that coarsen a model's scores: one number, a vector, a map from label to score, or a batch of those."""

import hmac
import json
import math
from collections.abc import Callable, Sequence
from typing import Annotated, Any

from pydantic import Field

from leakguard.context import Context
from leakguard.core.objects import leaves
from leakguard.core.splices import REMOVE
from leakguard.policy import Rule
from leakguard.redact.action import Action
from leakguard.redact.keyed import KEY_VARIABLE, derived_key

Share = Annotated[float, Field(gt=0, lt=1)]
Change = Callable[[list[float]], list[Any]]
BANDS = ("high", "medium", "low")
_NOISE_GRID = 20
"""Scores are put on a grid of this many steps before noise, and that is all that averaging can recover."""


def band(high: Share = 0.9, medium: Share = 0.6) -> Action:
    name = _band_names(high, medium)
    return _action(lambda scores: list(map(name, scores)), _has_no_number)


def round_scores(places: Annotated[int, Field(ge=0, le=6)] = 1) -> Action:
    def is_rounded(value: Any) -> bool:
        return all(round(number, places) == number for number in _numbers(value))

    return _action(lambda scores: [round(score, places) for score in scores], is_rounded, keeps_scale=True)


def top1(band: bool = False, high: Share = 0.9, medium: Share = 0.6) -> Action:
    """With `band`, the winner's band stands beside its label."""
    name = _band_names(high, medium)

    def winner(value: Any, rule: Rule) -> Any:
        if _is_number(value):
            return name(_probabilities([value], rule)[0]) if band else REMOVE
        if type(value) is list and value and all(type(row) in (list, dict) for row in value) and not _labelled(value):
            return [None if (best := winner(row, rule)) is REMOVE else best for row in value]
        pairs = _labelled(value)
        if not pairs:
            return REMOVE
        scores = _probabilities([score for _, score in pairs], rule)
        label = pairs[scores.index(max(scores))][0]
        return {"label": label, "band": name(max(scores))} if band else label

    def ranks(scores: list[float], rule: Rule) -> list[Any]:
        best = scores.index(max(scores))
        return [REMOVE if index != best else name(score) if band else None for index, score in enumerate(scores)]

    def is_finished(value: Any) -> bool:
        rows = value if type(value) is list and value and type(value[0]) is dict else [value]
        if band:
            return all(
                row in BANDS or (type(row) is dict and row.keys() == {"label", "band"} and row["band"] in BANDS)
                for row in rows
            )
        return type(value) is int or _has_no_number(value)

    return Action(_in_text(winner), is_finished, strictness=30, ranks=ranks)


def noise(scale: Share = 0.02, key_env: str = KEY_VARIABLE, key_file: str | None = None) -> Action:
    key = derived_key(key_env, key_file, "noise 1")

    def laplace(index: int, step: int) -> float:
        uniform = (int.from_bytes(hmac.digest(key, f"{index} {step}".encode(), "sha256")[:6]) + 0.5) / 2**48 - 0.5
        return math.copysign(scale * math.log(1 - 2 * abs(uniform)), uniform)

    def noisy(scores: list[float]) -> list[float]:
        steps = [round(score * _NOISE_GRID) for score in scores]
        moved = [min(1.0, max(0.0, step / _NOISE_GRID + laplace(index, step))) for index, step in enumerate(steps)]
        total = (sum(moved) or 1.0) if is_distribution(scores) and sum(scores) > 0.99 else None
        cents = _as_cents(moved, total)
        best, leader = scores.index(max(scores)), cents.index(max(cents))
        cents[best], cents[leader] = cents[leader], cents[best]
        for index, amount in enumerate(cents):
            if index != best and amount == cents[best] > 0:
                cents[index], cents[best] = amount - 1, min(100, amount + 1)
        return [amount / 100 for amount in cents]

    return _action(noisy, None)


def is_distribution(scores: Sequence[float]) -> bool:
    """Whether these are the classes of one prediction, and not a batch or independent labels."""
    return len(scores) > 1 and min(scores) >= 0 and sum(scores) <= 1.02


def _as_cents(scores: list[float], total: float | None) -> list[int]:
    if total is None:
        return [round(100 * score) for score in scores]
    cents = [math.floor(100 * score / total) for score in scores]
    by_remainder = sorted(range(len(cents)), key=lambda index: cents[index] - 100 * scores[index] / total)
    for index in by_remainder[: 100 - sum(cents)]:
        cents[index] += 1
    return cents


def _band_names(high: float, medium: float) -> Callable[[float], str]:
    if medium >= high:
        raise ValueError("`medium` must be below `high`")
    return lambda score: BANDS[(score < high) + (score < medium)]


def _action(change: Change, finished: Callable[[Any], bool] | None, *, keeps_scale: bool = False) -> Action:
    def changed(scores: list[float], rule: Rule) -> list[Any]:
        return change(scores if keeps_scale else _probabilities(scores, rule))

    def apply(value: Any, rule: Rule) -> Any:
        if _is_number(value):
            return changed([value], rule)[0]
        if type(value) not in (list, dict):
            return value
        items = list(value.values() if type(value) is dict else value)
        new = changed(items, rule) if items and all(map(_is_number, items)) else [apply(item, rule) for item in items]
        return dict(zip(value, new, strict=True)) if type(value) is dict else new

    return Action(_in_text(apply), finished, strictness=15, ranks=changed)


def _in_text(apply: Callable[[Any, Rule], Any]) -> Callable[[Any, Rule, Context], Any]:
    """Scores written as text are read as JSON. Any that cannot be read are redacted."""

    def apply_to_any(value: Any, rule: Rule, context: Context) -> Any:
        if type(value) is not str:
            return apply(_with_numbers(value), rule)
        try:
            new = apply(json.loads(value), rule)
        except (ValueError, RecursionError):
            return rule.placeholder
        return new if new is REMOVE or type(new) is str else json.dumps(new)

    return apply_to_any


def _with_numbers(value: Any) -> Any:
    """Decimals arrive as text. A score that is not finite counts as the lowest."""
    if type(value) is dict:
        return {key: _with_numbers(item) for key, item in value.items()}
    if type(value) is list:
        return list(map(_with_numbers, value))
    if type(value) is str and "." in value and (numbers := _numbers(value)):
        return numbers[0]
    return -1e9 if type(value) is float and not math.isfinite(value) else value


def _probabilities(scores: list[float], rule: Rule) -> list[float]:
    if rule.category != "raw-scores" and min(scores) >= 0 and max(scores) <= 1:
        return scores
    if rule.category != "raw-scores" and min(scores) >= 0 and max(scores) <= 100:
        return [score / 100 for score in scores]
    if len(scores) == 1:
        return [math.exp(scores[0]) if scores[0] <= 0 else 1 / (1 + math.exp(-scores[0]))]
    weights = [math.exp(score - max(scores)) for score in scores]
    return [weight / sum(weights) for weight in weights]


def _labelled(value: Any) -> list[tuple[Any, float]]:
    """A vector's labels are its indexes."""
    pairs: list[tuple[Any, Any]] = (
        list(value.items()) if type(value) is dict else list(enumerate(value)) if type(value) is list else []
    )
    if pairs and all(type(item) in (dict, list) and len(item) == 2 for _, item in pairs):
        records = (list(item.values() if type(item) is dict else item) for _, item in pairs)
        pairs = [(a, b) if type(b) is float else (b, a) for a, b in records if type(a) is not type(b)]
    return pairs if all(_is_number(score) for _, score in pairs) else []


def _is_number(value: Any) -> bool:
    return type(value) in (int, float)


def _numbers(value: Any) -> list[float]:
    numbers = []
    for text in leaves(value):
        for word in text.strip("[]").split(","):
            try:
                numbers.append(float(word))
            except ValueError:
                continue
    return numbers


def _has_no_number(value: Any) -> bool:
    return not _numbers(value)
