"""Decides which hits a policy's `allow` entries, and the caller's own values, let through."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Final

import regex

from leakguard import limits
from leakguard.context import Context
from leakguard.core.hits import Hit
from leakguard.core.objects import leaves, plain
from leakguard.policy import AllowSpec, Rule
from leakguard.policy.paths import PathPattern

Ground = int
"""Why a hit is let through."""
NONE: Final = 0
BY_RULE: Final = 1
"""What this rule finds may pass."""
BY_VALUE: Final = 2
"""This value may pass, whichever rule finds it."""

_NUMBER: Final = regex.compile(r"\+?[\d ().-]{7,}")
_ADDRESS: Final = regex.compile(r"[\w.+'%-]+@([\w.-]+)")


class Allowance:
    def __init__(self, spec: AllowSpec) -> None:
        self._spec = spec
        self._tools = [spec.tool] if isinstance(spec.tool, str) else spec.tool
        self._values = frozenset([_comparable(value) for value in spec.values])
        self._domains = [domain.casefold().removeprefix("@") for domain in spec.domains]
        self._patterns = [regex.compile(pattern) for pattern in spec.patterns]
        self._paths = [PathPattern(path) for path in spec.paths]
        self._names_values = bool(spec.values or spec.domains or spec.patterns)

    def is_for(self, caller: Mapping[str, object]) -> bool:
        return all(_has(caller.get(name), wanted) for name, wanted in self._spec.caller.items())

    def ground(self, hit: Hit, tool: str | None) -> Ground:
        """`tool` receives the response, if that does not say so itself."""
        if not self._covers(hit.rule) or (self._tools and (hit.box.tool(hit.key) or tool) not in self._tools):
            return NONE
        if self._paths and not any(path.contains(hit.box.steps(hit.key)) for path in self._paths):
            return NONE
        if not self._names_values:
            return BY_RULE
        return BY_VALUE if _all_of(hit.value, self._allows_value) else NONE

    def always_passes(self, rule: Rule, tools: Iterable[str | None]) -> bool:
        """Whether these tools get what the rule finds, whoever calls and whatever the value."""
        has_conditions = bool(self._spec.caller or self._names_values or self._paths)
        return self._covers(rule) and not has_conditions and all(tool in self._tools for tool in tools)

    def _covers(self, rule: Rule) -> bool:
        spec = self._spec
        return not (spec.classes or spec.rules) or rule.category in spec.classes or rule.id in spec.rules

    def _allows_value(self, value: str) -> bool:
        address = _ADDRESS.fullmatch(value.casefold()) if self._domains else None
        return (
            _comparable(value) in self._values
            or (address is not None and any(_in_domain(address[1], domain) for domain in self._domains))
            or any(pattern.fullmatch(value, timeout=limits.PATTERN_SECONDS) for pattern in self._patterns)
        )


class Exemption:
    """What one request may receive."""

    def __init__(self, allowances: list[Allowance], own: frozenset[str], tool: str | None) -> None:
        self._allowances, self._own, self._tool = allowances, own, tool

    def ground(self, hit: Hit) -> Ground:
        if self._own and _all_of(hit.value, self._is_own):
            return BY_VALUE
        return max([NONE, *[allowance.ground(hit, self._tool) for allowance in self._allowances]])

    def _is_own(self, value: str) -> bool:
        return _comparable(value) in self._own


def exemption_for(allowances: Sequence[Allowance], context: Context) -> Exemption | None:
    open_to_caller = [allowance for allowance in allowances if allowance.is_for(context.caller)]
    own = frozenset([_comparable(leaf) for value in context.own for leaf in leaves(plain(value))])
    return Exemption(open_to_caller, own, context.tool) if open_to_caller or own else None


def _all_of(value: object, is_allowed: Callable[[str], bool]) -> bool:
    texts = [text for text in leaves(value) if text] + _data_keys(value)
    return bool(texts) and all(is_allowed(text) for text in texts)


def _data_keys(value: object) -> list[str]:
    """Keys that are values themselves, as in a map from address to note."""
    if isinstance(value, dict):
        return [key for key in value if not key.replace("-", "_").isidentifier()] + _data_keys(list(value.values()))
    return [key for item in value for key in _data_keys(item)] if isinstance(value, list) else []


def _comparable(value: str) -> str:
    """A number in any grouping, and anything else in any case. `a.nn@` and `ann@` stay two mailboxes."""
    if _NUMBER.fullmatch(value) and value.count(".") not in (1, 3):
        return "".join([char for char in value if char.isdigit()])
    return " ".join(value.casefold().split())


def _in_domain(host: str, domain: str) -> bool:
    return host.endswith(domain[1:]) if domain.startswith("*.") else host == domain


def _has(actual: object, wanted: object) -> bool:
    """Either side may list several, as with a caller who has two roles. True is not 1."""
    held = list(actual) if isinstance(actual, (list, tuple, set, frozenset)) else [actual]
    choices = wanted if isinstance(wanted, list) else [wanted]
    return any(
        one == choice and isinstance(one, bool) == isinstance(choice, bool) for one in held for choice in choices
    )
