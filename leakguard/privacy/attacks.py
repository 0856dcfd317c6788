"""The attacks by name, and what they share for one model and one view of it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from leakguard.errors import LeakguardError
from leakguard.privacy import attributes, label_only, membership
from leakguard.privacy.inversion import Inverter
from leakguard.privacy.metrics import measured
from leakguard.privacy.models import Array, CannotRun, Data, Model
from leakguard.privacy.views import View

_THRESHOLDS = {
    "threshold-loss": membership.loss,
    "threshold-confidence": membership.confidence,
    "threshold-entropy": membership.entropy,
}
_LABEL_ONLY = {
    "label-gap": label_only.gap,
    "label-augmentation": label_only.augmentation,
    "label-boundary": label_only.boundary,
}
MEMBERSHIP_ATTACKS = (*_THRESHOLDS, "shadow", "lira", *_LABEL_ONLY)
ATTACKS = (
    *MEMBERSHIP_ATTACKS,
    "attribute-outputs",
    "attribute-representation",
    "inversion-gradient",
    "inversion-query",
)


@dataclass
class Target:
    model: Model
    data: Data
    train: Callable[[Array, Array], Any] | None
    shadow_counts: dict[str, int]
    sensitive: tuple[Any, Any] | None
    representation: Callable[[Array], Array] | None
    seed: int

    def __post_init__(self) -> None:
        self.truth: Array = np.searchsorted(self.model.classes, self.data.labels)
        self.probabilities = self.model.probabilities(self.data.inputs)
        self.shadows: list[membership.Shadow] = []
        self.label_only: dict[str, dict[str, Any]] = {}
        self._chance = np.random.default_rng([self.seed, 1])

    def train_shadow(self) -> None:
        """Models come in pairs on opposite halves, so every example is in half of them."""
        assert self.train
        size = len(self.truth)
        half = ~self.shadows[-1].is_member if len(self.shadows) % 2 else self._chance.permutation(size) < size // 2
        trained = Model(self.train(self.data.inputs[half], self.data.labels[half]), self.model.classes)
        self.shadows.append(membership.Shadow(half, trained.probabilities(self.data.inputs)))


class Attacker:
    def __init__(self, target: Target, view: View) -> None:
        self._target, self.view = target, view
        self._shadows: list[membership.Shadow] = []

    @cached_property
    def _seen(self) -> Array:
        return self.view.of(self._target.probabilities)

    def accuracy(self) -> float | None:
        """On the non-members, as a caller would get it."""
        target = self._target
        try:
            return float((self._seen.argmax(axis=1) == target.truth)[~target.data.is_member].mean())
        except CannotRun:
            return None

    def run(self, attack: str) -> dict[str, Any]:
        target = self._target
        if attack in _THRESHOLDS:
            return self._measured(_THRESHOLDS[attack](self._seen, target.truth), len(target.truth))
        if attack in _LABEL_ONLY:
            return self._by_labels(attack)
        if attack == "shadow":
            return self._measured(
                membership.shadow(self._seen, target.truth, self._seen_shadows(attack), target.seed), len(target.truth)
            )
        if attack == "lira":
            return self._measured(
                membership.lira(self._seen, target.truth, self._seen_shadows(attack)), len(target.truth)
            )
        if attack.startswith("attribute"):
            return self._attribute(attack)
        inverter = Inverter(target.data, target.truth)
        if attack == "inversion-gradient":
            return inverter.by_gradient(target.model)
        return inverter.by_queries(
            lambda inputs: self.view.of(target.model.probabilities(inputs)), np.random.default_rng(target.seed)
        )

    def _measured(self, scores: Array, queries: int) -> dict[str, Any]:
        return measured(self._target.data.is_member, scores, self._target.seed) | {"queries": queries}

    def _seen_shadows(self, attack: str) -> list[membership.Shadow]:
        """The attacker puts their own models behind the same policy."""
        if self._target.train is None:
            raise CannotRun("it trains shadow models, so it needs `train`")
        count = self._target.shadow_counts[attack]
        for one in self._target.shadows[len(self._shadows) : count]:
            self._shadows.append(one._replace(probabilities=self.view.of(one.probabilities)))
        return self._shadows[:count]

    def _by_labels(self, attack: str) -> dict[str, Any]:
        """A policy that changed no example's label is taken to change none of their variants' either."""
        target, queries = self._target, 0
        keeps_labels = np.array_equal(self._seen.argmax(axis=1), target.probabilities.argmax(axis=1))
        if keeps_labels and attack in target.label_only:
            return target.label_only[attack]

        def labels(inputs: Array) -> Array:
            nonlocal queries
            queries += len(inputs)
            return self.view.of(target.model.probabilities(inputs)).argmax(axis=1)

        scores = _LABEL_ONLY[attack](labels, target.data, target.truth, np.random.default_rng(target.seed))
        row = self._measured(scores, queries)
        return target.label_only.setdefault(attack, row) if keeps_labels else row

    def _attribute(self, attack: str) -> dict[str, Any]:
        target = self._target
        if target.sensitive is None:
            raise CannotRun("it needs `sensitive`: the attribute of each member and non-member")
        attribute = np.concatenate(target.sensitive)
        if len(attribute) != len(target.truth):
            raise LeakguardError("`sensitive` needs one value for each member and each non-member")
        if attack == "attribute-outputs":
            return attributes.infer(self._seen, target.truth, attribute, target.seed)
        if target.representation is None:
            raise CannotRun("it needs `representation`: a function from inputs to an inner layer's values")
        return attributes.infer(
            np.asarray(target.representation(target.data.inputs)), target.truth, attribute, target.seed
        )
