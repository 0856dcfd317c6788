"""Runs every attack on the unfiltered model, and then on its view through each policy."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from os import PathLike
from typing import Any

from sklearn.base import BaseEstimator, clone

from leakguard.documents import rendered
from leakguard.errors import LeakguardError
from leakguard.guard import Guard
from leakguard.policy.source import suggest
from leakguard.privacy.attacks import ATTACKS, MEMBERSHIP_ATTACKS, Attacker, Target
from leakguard.privacy.models import Array, CannotRun, Data, Model, classes_of
from leakguard.privacy.narrative import VERSION, judge, narrate
from leakguard.privacy.views import View

_RESULTS = ("rows", "attribute", "inversion", "not_run")


@dataclass(frozen=True)
class Report:
    data: dict[str, Any]

    def to_dict(self) -> dict[str, Any]:
        return self.data

    def render(self, form: str = "text") -> str:
        """As `text`, `json`, `markdown` or `html`."""
        return rendered(form, self.data, narrate)


def audit_model(
    predict: Any,
    members: tuple[Any, Any],
    non_members: tuple[Any, Any],
    policies: Sequence[str | PathLike[str] | Guard] = ("classifier",),
    train: Callable[[Array, Array], Any] | None = None,
    attacks: Sequence[str] | None = None,
    seed: int = 0,
    *,
    shadow_models: int = 4,
    lira_models: int = 12,
    sensitive: tuple[Any, Any] | None = None,
    representation: Callable[[Array], Array] | None = None,
    image_shape: tuple[int, ...] | None = None,
    max_auc: float = 0.6,
    max_tpr: float = 0.03,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Report:
    """docs/models.md explains each argument."""
    chosen = _chosen(attacks)
    views = [View(None), *(View(one if isinstance(one, Guard) else Guard(one)) for one in policies)]
    data = Data.of(members, non_members, image_shape)
    if train is None and isinstance(predict, BaseEstimator):
        train = partial(_refit, predict)
    counts = {"shadow": shadow_models, "lira": max(4, lira_models + lira_models % 2)}
    target = Target(Model(predict, classes_of(predict, data)), data, train, counts, sensitive, representation, seed)
    needed = max((counts[name] for name in chosen if name in counts and train), default=0)
    total = needed + len(views) * len(chosen)
    for number in range(needed):
        target.train_shadow()
        progress(number + 1, total)
    report: dict[str, Any] = {
        "version": VERSION,
        "members": len(members[1]),
        "non_members": len(non_members[1]),
        "seed": seed,
    }
    report |= {"rows": [], "attribute": [], "inversion": [], "not_run": [], "utility": []}
    for view in views:
        _run_all(
            Attacker(target, view),
            chosen,
            report,
            lambda: progress(needed + sum(len(report[key]) for key in _RESULTS), total),
        )
    report["verdict"] = judge(report, views[-1].name, max_auc, max_tpr)
    return Report(report)


def _chosen(attacks: Sequence[str] | None) -> list[str]:
    """A family's name, such as `threshold` or `label`, stands for all its attacks."""
    families = [name.removesuffix("-only") for name in attacks or ATTACKS]
    for name in families:
        if not any(name in (attack, attack.partition("-")[0]) for attack in ATTACKS):
            raise LeakguardError(f"there is no attack '{name}'; {suggest(name, ATTACKS)}")
    return [attack for attack in ATTACKS if attack in families or attack.partition("-")[0] in families]


def _refit(estimator: Any, inputs: Array, labels: Array) -> Any:
    return clone(estimator).fit(inputs, labels)


def _run_all(attacker: Attacker, attacks: list[str], report: dict[str, Any], advance: Callable[[], None]) -> None:
    policy = attacker.view.name
    report["utility"].append({"policy": policy, "accuracy": attacker.accuracy()})
    for attack in attacks:
        if policy is None or attack not in ("attribute-representation", "inversion-gradient"):
            try:
                section = "rows" if attack in MEMBERSHIP_ATTACKS else attack.partition("-")[0]
                report[section].append({"policy": policy, "attack": attack, **attacker.run(attack)})
            except CannotRun as reason:
                report["not_run"].append({"policy": policy, "attack": attack, "reason": str(reason)})
        advance()
