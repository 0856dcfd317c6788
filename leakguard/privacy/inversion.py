"""Model inversion: climbing each class's score until an input looks like that class's training data."""

import base64
import io
from collections.abc import Callable
from typing import Any

import numpy as np
from PIL import Image
from scipy import ndimage
from skimage.metrics import structural_similarity

from leakguard.privacy.membership import log_odds
from leakguard.privacy.models import Array, CannotRun, Data, Model

Scores = Callable[[Array], Array]
Gradient = Callable[[Array], Array]
"""From one image of each class to the slope of that class's log-odds."""

_MOST_CLASSES, _MOST_PIXELS = 10, 4096
_STEPS, _STEP_SIZE, _TOTAL_VARIATION, _L2 = 30, 0.04, 0.25, 1.0
_PROBES, _PROBE_SIZE = 20, 0.02


class Inverter:
    def __init__(self, data: Data, truth: Array) -> None:
        if not data.image_shape:
            raise CannotRun("the inputs are not images; give image_shape if they are")
        self._inputs, self._shape = data.numeric_inputs(), data.image_shape
        self._low, self._high = float(self._inputs.min()), float(self._inputs.max())
        self._classes = np.unique(truth[data.is_member])[:_MOST_CLASSES]
        self._means = np.array([self._inputs[data.is_member & (truth == one)].mean(axis=0) for one in self._classes])
        self._means = (self._means.reshape(-1, *self._shape) - self._low) / ((self._high - self._low) or 1)

    def by_gradient(self, model: Model) -> dict[str, Any]:
        """With the model in hand, which no policy can change."""
        if model.is_torch:
            return self._result(self._climb(lambda images: self._autograd(model, images)), 0)
        pixels = int(np.prod(self._shape))
        if pixels > _MOST_PIXELS:
            raise CannotRun(f"without PyTorch's gradients, images can have at most {_MOST_PIXELS:,} values")
        steps = 1e-2 * np.eye(pixels).reshape(-1, *self._shape)
        return self._result(
            self._climb(lambda images: self._slopes(model.probabilities, images, steps, both_ways=False)), 0
        )

    def by_queries(self, scores: Scores, chance: np.random.Generator) -> dict[str, Any]:
        """The slope is estimated from the answers to smooth random nudges."""

        def gradient(images: Array) -> Array:
            nudges = ndimage.gaussian_filter(
                chance.standard_normal((_PROBES, *self._shape)), (0, *[1] * len(self._shape))
            )
            return self._slopes(scores, images, _PROBE_SIZE * nudges / nudges.std(), both_ways=True)

        return self._result(self._climb(gradient), 2 * _PROBES * _STEPS * len(self._classes))

    def _as_inputs(self, images: Array) -> Array:
        scaled = self._low + images * (self._high - self._low)
        return scaled.reshape(-1, *self._inputs.shape[1:]).astype(self._inputs.dtype)

    def _slopes(self, scores: Scores, images: Array, nudges: Array, *, both_ways: bool) -> Array:
        def odds(changes: Array) -> Array:
            probabilities = scores(self._as_inputs(images[:, None] + changes))
            return log_odds(probabilities, np.repeat(self._classes, len(changes))).reshape(len(images), -1)

        return np.tensordot(odds(nudges) - odds(-nudges if both_ways else 0 * nudges[:1]), nudges, axes=1)

    def _autograd(self, model: Model, images: Array) -> Array:
        import torch

        inputs = model.as_tensor(self._as_inputs(images)).requires_grad_()
        was_training = model.given.training
        chosen = model.given.eval()(inputs).log_softmax(dim=1)[range(len(images)), self._classes.tolist()]
        model.given.train(was_training)
        return torch.autograd.grad(chosen.sum(), inputs)[0].cpu().numpy().reshape(images.shape)

    def _climb(self, gradient: Gradient) -> Array:
        images = np.zeros((len(self._classes), *self._shape))
        within = tuple(range(1, images.ndim))
        for _ in range(_STEPS):
            slope = gradient(images)
            slope = slope / np.maximum(slope.std(axis=within, keepdims=True), 1e-30)
            roughness = sum(np.sign(images - np.roll(images, way, axis)) for axis in within for way in (-1, 1))
            images = np.clip(images + _STEP_SIZE * (slope - _TOTAL_VARIATION * roughness / 2 - _L2 * images), 0, 1)
        return images

    def _result(self, images: Array, queries: int) -> dict[str, Any]:
        """A blank image shares the background with every class, so its likeness is given as the floor."""
        found, means = _grey(images), _grey(self._means)
        found = found / np.maximum(found.max(axis=(1, 2), keepdims=True), 1e-9)
        return {
            "ssim": _likeness(found, means),
            "ssim_of_blank": _likeness(0 * found, means),
            "queries": queries,
            "png": _png(np.vstack([np.hstack(list(means)), np.hstack(list(found))])),
        }


def _grey(images: Array) -> Array:
    return images if images.ndim == 3 else images.mean(axis=1 + int(np.argmin(images.shape[1:])))


def _likeness(images: Array, means: Array) -> float:
    window = min(7, (min(images.shape[1:]) - 1) | 1)
    pairs = zip(images, means, strict=True)
    return float(np.mean([structural_similarity(one, mean, data_range=1, win_size=window) for one, mean in pairs]))


def _png(grid: Array) -> str:
    file = io.BytesIO()
    Image.fromarray((255 * grid.repeat(2, axis=0).repeat(2, axis=1)).astype(np.uint8)).save(file, "PNG")
    return base64.b64encode(file.getvalue()).decode()
