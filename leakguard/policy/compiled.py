"""A loaded policy: its files merged, and every name in them resolved."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from leakguard.findings import Kind
from leakguard.policy.schema import AllowSpec, RuleSpec, WaiverSpec
from leakguard.policy.source import Origin


@dataclass(frozen=True, slots=True, eq=False)
class Rule:
    id: str
    kind: Kind
    category: str | None
    placeholder: str
    """Such as `[EMAIL]`."""
    built_in: bool = field(repr=False)
    spec: RuleSpec = field(repr=False)
    """As written, but with the terms in its patterns filled in."""
    origin: Origin = field(repr=False)


@dataclass(frozen=True, slots=True, eq=False)
class Choice:
    """One entry of `filter`."""

    action: str
    options: Mapping[str, Any]
    origin: Origin


@dataclass(frozen=True, slots=True)
class Policy:
    name: str
    description: str
    rules: tuple[Rule, ...] = field(repr=False)
    """All that is counted: the catalogue, then the policy's own."""
    choices: Mapping[Rule, Choice] = field(repr=False)
    """What `filter` says of each rule that it reaches."""
    entries: tuple[Choice, ...] = field(repr=False)
    """Every entry of `filter`, overridden ones too, so that all can be checked."""
    allow: tuple[AllowSpec, ...] = field(repr=False)
    waivers: tuple[tuple[WaiverSpec, Origin], ...] = field(repr=False)
    pass_unread: str
    files: tuple[Path, ...] = field(repr=False)
    """The policy's file, and those that it extends."""
    terms: Mapping[str, str] = field(repr=False)
    """The catalogue's terms, some of which the scanner reads."""

    @property
    def filtered(self) -> list[Rule]:
        return [rule for rule, choice in self.choices.items() if choice.action != "keep"]

    def rule(self, rule_id: str) -> Rule:
        """The catalogue's rule with this id."""
        return next(rule for rule in self.rules if rule.built_in and rule.id == rule_id)

    def counting_also(self, rules: Iterable[Rule]) -> Self:
        """This policy with a wider count, and the same filter."""
        union = {(rule.origin, rule.id): rule for rule in (*rules, *self.rules)}
        return replace(self, rules=tuple(union.values()))
