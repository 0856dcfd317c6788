"""One form for callables, scikit-learn estimators and PyTorch modules."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from leakguard.errors import LeakguardError

Array = Any
_BATCH = 4096


class CannotRun(Exception):
    """Why an attack does not apply."""


@dataclass
class Data:
    """Members first, then non-members."""

    inputs: Array
    labels: Array
    """As the user wrote them."""
    is_member: Array
    image_shape: tuple[int, ...] | None

    @classmethod
    def of(cls, members: tuple[Any, Any], non_members: tuple[Any, Any], image_shape: tuple[int, ...] | None) -> "Data":
        (inputs, labels), (other_inputs, other_labels) = (
            [np.asarray(part) for part in pair] for pair in (members, non_members)
        )
        if len(inputs) != len(labels) or len(other_inputs) != len(other_labels) or labels.ndim != 1:
            raise LeakguardError("members and non_members are each (X, y), with one label for each row of X")
        if min(len(labels), len(other_labels)) < 10 or inputs.shape[1:] != other_inputs.shape[1:]:
            raise LeakguardError("members and non_members need at least 10 rows each, and rows of one shape")
        is_member = np.arange(len(labels) + len(other_labels)) < len(labels)
        shape = image_shape or _image_shape(inputs.shape[1:])
        return cls(np.concatenate([inputs, other_inputs]), np.concatenate([labels, other_labels]), is_member, shape)

    def numeric_inputs(self) -> Array:
        if self.inputs.dtype.kind not in "fiub":
            raise CannotRun("it changes inputs by small amounts, and these inputs are not numbers")
        return self.inputs if self.inputs.dtype.kind == "f" else self.inputs.astype(np.float32)


def _image_shape(shape: tuple[int, ...]) -> tuple[int, ...] | None:
    """A flat row is taken for a picture if it is a square of at least 8 by 8."""
    side = math.isqrt(shape[0]) if len(shape) == 1 else 0
    return shape if len(shape) > 1 else (side, side) if side >= 8 and side * side == shape[0] else None


class Model:
    def __init__(self, model: Any, classes: Array) -> None:
        """`classes` are the labels in the order of the model's columns, unless it names its own."""
        self.given, self.classes = model, classes
        self.is_torch = hasattr(model, "state_dict") and hasattr(model, "forward")
        self._own_classes = getattr(model, "classes_", getattr(getattr(model, "__self__", None), "classes_", None))
        self.call: Callable[[Array], Any] = (
            self._call_torch
            if self.is_torch
            else getattr(model, "predict_proba", None) or getattr(model, "predict", model)
        )
        if not callable(self.call):
            raise LeakguardError("the model must be a function, a scikit-learn estimator or a PyTorch module")

    def probabilities(self, inputs: Array) -> Array:
        """A model that gives only labels is read as sure of each."""
        return np.concatenate(
            [self._of_batch(inputs[start : start + _BATCH]) for start in range(0, len(inputs), _BATCH)]
        )

    def _of_batch(self, inputs: Array) -> Array:
        output = np.asarray(self.call(inputs))
        if (
            len(output) != len(inputs)
            or output.ndim > 2
            or (output.dtype.kind == "f" and not np.isfinite(output).all())
        ):
            raise LeakguardError("the model must return a label or a row of finite scores for each input")
        output = output[:, 0] if output.shape[1:] == (1,) else output
        if output.ndim == 1:
            if output.dtype.kind == "f" and len(self.classes) == 2 and not np.isin(output, self.classes).all():
                chance = output if output.min() >= 0 and output.max() <= 1 else 1 / (1 + np.exp(-output.clip(-60, 60)))
                return np.stack([1 - chance, chance], axis=1).astype(float)
            return (output[:, None] == self.classes).astype(float)
        scores = output.astype(float)
        if scores.min() < 0 or not np.allclose(scores.sum(axis=1), 1, atol=0.1):
            scores = np.exp(scores - scores.max(axis=1, keepdims=True))
            scores /= scores.sum(axis=1, keepdims=True)
        if self._own_classes is not None:
            return scores @ (np.asarray(self._own_classes)[:, None] == self.classes)
        if scores.shape[1] != len(self.classes):
            raise LeakguardError(
                f"the model gives {scores.shape[1]} scores, and the labels name {len(self.classes)} classes"
            )
        return scores

    def _call_torch(self, inputs: Array) -> Array:
        import torch

        was_training = self.given.training
        try:
            with torch.no_grad():
                return self.given.eval()(self.as_tensor(inputs)).double().cpu().numpy()
        finally:
            self.given.train(was_training)

    def as_tensor(self, inputs: Array) -> Any:
        import torch

        weights = next(self.given.parameters())
        return torch.as_tensor(inputs, dtype=weights.dtype if inputs.dtype.kind == "f" else None, device=weights.device)


def classes_of(model: Any, data: Data) -> Array:
    """Integer labels are column numbers, even where some class has no example."""
    known = np.unique(data.labels)
    if (own := getattr(model, "classes_", None)) is not None:
        return np.union1d(own, known)
    if known.dtype.kind in "iu" and known.min() >= 0:
        probe = Model(model, known)
        sample = np.asarray(probe.call(data.inputs[:2]))
        if sample.ndim == 2 and sample.shape[1] > known.max():
            return np.arange(sample.shape[1])
    return known
