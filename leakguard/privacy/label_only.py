"""Membership attacks that need only labels (Choquette-Choo et al., 2021)."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy import ndimage

from leakguard.privacy.models import Array, Data

Labels = Callable[[Array], Array]
_NOISE_LEVELS = (0.25, 0.5, 0.75, 1.0, 1.25, 1.5, 2.0, 2.5)
_DIRECTIONS, _HALVINGS = 6, 7


def gap(labels: Labels, data: Data, truth: Array, chance: np.random.Generator) -> Array:
    return (labels(data.inputs) == truth).astype(float)


def augmentation(labels: Labels, data: Data, truth: Array, chance: np.random.Generator) -> Array:
    """How often the label stays right under shifts, rotations and noise."""
    survived = np.mean([labels(changed) == truth for changed in _variants(data, chance)], axis=0)
    return gap(labels, data, truth, chance) + survived


def boundary(labels: Labels, data: Data, truth: Array, chance: np.random.Generator) -> Array:
    """The distance to the nearest change of label, on the way to examples of other classes."""
    inputs = data.numeric_inputs()
    given = labels(inputs)
    nearest = np.full(len(inputs), np.inf)
    for _ in range(_DIRECTIONS):
        other = chance.permutation(len(inputs))
        way = inputs[other] - inputs
        low, high = np.zeros(len(inputs)), np.ones(len(inputs))
        for _ in range(_HALVINGS):
            middle = (low + high) / 2
            holds = labels(inputs + (way.T * middle.astype(inputs.dtype)).T) == truth
            low, high = np.where(holds, middle, low), np.where(holds, high, middle)
        distance = high * np.linalg.norm(way.reshape(len(way), -1), axis=1)
        nearest = np.minimum(nearest, np.where(given[other] != truth, distance, np.inf))
    nearest[np.isinf(nearest)] = np.median(nearest[np.isfinite(nearest)]) if np.isfinite(nearest).any() else 1
    return np.where(given == truth, nearest, 0)


def _variants(data: Data, chance: np.random.Generator) -> Iterator[Array]:
    inputs = data.numeric_inputs()
    spread = inputs.std(axis=0)
    for level in _NOISE_LEVELS:
        yield inputs + (level * spread * chance.standard_normal(inputs.shape, np.float32)).astype(inputs.dtype)
    if data.image_shape:
        images = inputs.reshape(len(inputs), *data.image_shape)
        axes = tuple(sorted(1 + np.argsort(data.image_shape)[-2:]))
        for axis in axes:
            yield from (np.roll(images, step, axis).reshape(inputs.shape) for step in (-1, 1))
        for angle in (-8, 8):
            yield ndimage.rotate(images, angle, axes, reshape=False, order=1).reshape(inputs.shape)
