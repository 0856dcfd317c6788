"""Decides which hits a policy's `allow` entries, and the caller's own values, let through."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import regex

from leakguard import limits
from leakguard.context import Context
from leakguard.policy import AllowSpec
from leakguard.policy.paths import PathPattern
from leakguard.scan.hits import Hit
from leakguard.scan.objects import leaves, plain
from leakguard.scan.overlap import Exemption, Ground

_NUMBER = regex.compile(r"\+?[\d ().-]{7,}")
_ADDRESS = regex.compile(r"[\w.+'%-]+@([\w.-]+)")


class Allowance:
    def __init__(self, spec: AllowSpec) -> None:
        self._spec = spec
        self._tools = [spec.tool] if isinstance(spec.tool, str) else spec.tool
        self._values = frozenset(map(_comparable, spec.values))
        self._domains = [domain.casefold().removeprefix("@") for domain in spec.domains]
        self._patterns = [regex.compile(pattern) for pattern in spec.patterns]
        self._paths = [PathPattern(path) for path in spec.paths]
        self._names_values = bool(spec.values or spec.domains or spec.patterns)

    def is_for(self, caller: Mapping[str, object]) -> bool:
        return all(_has(caller.get(name), wanted) for name, wanted in self._spec.caller.items())

    def ground(self, hit: Hit, context: Context) -> Ground | None:
        spec = self._spec
        if (spec.classes or spec.rules) and not (hit.rule.category in spec.classes or hit.rule.id in spec.rules):
            return None
        if self._tools and (hit.box.tool(hit.key) or context.tool) not in self._tools:
            return None
        if self._paths and not any(path.contains(hit.box.steps(hit.key)) for path in self._paths):
            return None
        if not self._names_values:
            return Ground.RULE
        return Ground.VALUE if _all_of(hit.value, self._allows_value) else None

    def _allows_value(self, value: str) -> bool:
        address = _ADDRESS.fullmatch(value.casefold()) if self._domains else None
        return (
            _comparable(value) in self._values
            or (address is not None and any(_in_domain(address[1], domain) for domain in self._domains))
            or any(pattern.fullmatch(value, timeout=limits.PATTERN_SECONDS) for pattern in self._patterns)
        )


def exemption_for(allowances: Sequence[Allowance], context: Context) -> Exemption | None:
    open_to_caller = [allowance for allowance in allowances if allowance.is_for(context.caller)]
    own = frozenset(_comparable(leaf) for value in context.own for leaf in leaves(plain(value)))
    if not (open_to_caller or own):
        return None

    def ground(hit: Hit) -> Ground | None:
        if own and _all_of(hit.value, lambda value: _comparable(value) in own):
            return Ground.VALUE
        grounds = {allowance.ground(hit, context) for allowance in open_to_caller}
        return next((ground for ground in (Ground.VALUE, Ground.RULE) if ground in grounds), None)

    return ground


def _all_of(value: Any, is_allowed: Any) -> bool:
    texts = [text for text in leaves(value) if text] + list(_data_keys(value))
    return bool(texts) and all(map(is_allowed, texts))


def _data_keys(value: Any) -> Iterable[str]:
    """Keys that are values themselves, as in a map from address to note."""
    if isinstance(value, dict):
        yield from (key for key in value if not key.replace("-", "_").isidentifier())
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _data_keys(item)


def _comparable(value: str) -> str:
    """A number in any grouping, and anything else in any case. `a.nn@` and `ann@` stay two mailboxes."""
    if _NUMBER.fullmatch(value) and value.count(".") not in (1, 3):
        return "".join(filter(str.isdigit, value))
    return " ".join(value.casefold().split())


def _in_domain(host: str, domain: str) -> bool:
    return host.endswith(domain[1:]) if domain.startswith("*.") else host == domain


def _has(actual: object, wanted: object) -> bool:
    """Either side may list several, as with a caller who has two roles. True is not 1."""
    held = actual if isinstance(actual, list | tuple | set | frozenset) else [actual]
    choices = wanted if isinstance(wanted, list) else [wanted]
    return any(
        one == choice and isinstance(one, bool) == isinstance(choice, bool) for one in held for choice in choices
    )
