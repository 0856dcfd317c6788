"""Matches rules on a value by its key, its neighbours and its path."""

import re
from collections.abc import Collection, Sequence
from functools import cache
from typing import Any, NamedTuple

import regex

from leakguard import limits
from leakguard.findings import Kind
from leakguard.policy import Rule
from leakguard.policy.names import joined
from leakguard.policy.paths import PathPattern
from leakguard.scan.objects import leaves, plain
from leakguard.scan.places import Box
from leakguard.scan.spelling import fold_pattern
from leakguard.scan.text import TextMatcher
from leakguard.scan.vocabulary import Meaning, Tier, Vocabulary, is_beside, is_under

_DEEPEST_COUNTS = 8
_LARGEST_COUNT = 10**8
_ENUM_WORD = re.compile(r"[a-z_-]{0,40}|[A-Z_]{1,40}").fullmatch
_CACHED_KEYS = 20_000
_CACHED_KEY_LENGTH = 80
_VALUE_KEYS = frozenset({"value", "values", "val", "answer", "fieldvalue", "valuestring", "stringvalue"})
NAME_KEYS = frozenset(
    {
        "key",
        "name",
        "field",
        "label",
        "type",
        "attribute",
        "system",
        "question",
        "fieldname",
        "property",
        "id",
    }
)
_SCHEMA_TYPES = frozenset({"string", "number", "integer", "boolean", "object", "array", "null"})
_SCHEMA_KEYWORDS = re.compile(
    r"type|title|description|format|pattern|properties|items|required|nullable|additionalProperties"
    r"|(?:min|max|exclusiveM)\w+|(?:any|one|all)Of|\$ref|readOnly|writeOnly|deprecated"
)


class Key(NamedTuple):
    """What is known of a key, whatever its value."""

    meanings: tuple[Meaning, ...] = ()
    rules: tuple[Rule, ...] | None = ()
    """The rules that it matches outright; None if that depends on its value or place."""
    is_paired: bool = False
    """Whether a neighbour may name it, as in {"key": "ssn", "value": ...}."""
    needs_scan: bool = False


PLAIN_KEY = Key()


class Fields:
    def __init__(self, vocabulary: Vocabulary, active: Collection[Rule], matcher: TextMatcher) -> None:
        self._vocabulary, self._matcher = vocabulary, matcher
        self._active = frozenset(active)
        self._paths = [(PathPattern(path), rule) for rule in active for path in rule.spec.paths]
        self.checks_every_path = any(path.last_name is None for path, _ in self._paths)
        self.keys: dict[str, Key] = {}

    def describe(self, name: str) -> Key:
        # A key that was redacted to `[EMAIL]` does not make its value an address.
        named = () if "[" in name and self._matcher.marks.spans(name) else self._vocabulary.of_key(name)
        meanings = tuple(meaning for meaning in named if meaning.rule in self._active)
        squashed = joined(name)
        is_paired = squashed in _VALUE_KEYS
        depends = (
            is_paired
            or any(path.last_name in (None, squashed) for path, _ in self._paths)
            or any(meaning.tier is Tier.HINT or meaning.needs_company for meaning in meanings)
        )
        matches = self._matcher.find([name]) if len(name) <= _CACHED_KEY_LENGTH else None
        needs_scan = matches is None or bool(matches.spans or matches.json or matches.readings)
        rules = None if depends else tuple(dict.fromkeys(meaning.rule for meaning in meanings))
        key = Key(meanings, rules, is_paired, needs_scan)
        key = PLAIN_KEY if key == PLAIN_KEY else key
        # A key that is itself a finding is not kept in memory.
        if not needs_scan:
            if len(self.keys) >= _CACHED_KEYS:
                self.keys.clear()
            self.keys[name] = key
        return key

    def rules_for(self, key: Key, box: Box, step: Any, value: Any) -> list[Rule]:
        """The rules that a value matches by where it stands, if it is a value at all."""
        meanings = key.meanings + self._named_by_neighbour(box) if key.is_paired else key.meanings
        rules = [meaning.rule for meaning in meanings if self._holds(meaning, box, value)]
        if self._paths:
            steps = box.steps(step)
            rules += [rule for path, rule in self._paths if path.matches(steps)]
        return rules

    def may_take(self, steps: Sequence[str | int]) -> bool:
        """Whether a rule could take the whole value at this path, or a container around it."""
        return bool(self._paths) or any(self._meanings(step) for step in steps if type(step) is str)

    def are_counts(self, value: Any, depth: int = 0) -> bool:
        """Whether a usage block holds only numbers and enum words, under keys that name nothing private."""
        if type(value) is dict:
            for name in value:
                key = self.keys.get(name) or (type(name) is str and self.describe(name))
                if key is not PLAIN_KEY and (not key or key.rules or key.needs_scan):
                    return False
            value = value.values()
        elif type(value) is not list or depth > _DEEPEST_COUNTS:
            return False
        for item in value:
            if type(item) is int and -_LARGEST_COUNT < item < _LARGEST_COUNT:
                continue
            if not (
                item is None
                or type(item) in (float, bool)
                or (
                    _ENUM_WORD(item)
                    if type(item) is str
                    else depth < _DEEPEST_COUNTS and self.are_counts(item, depth + 1)
                )
            ):
                return False
        return True

    def shows_something(self, value: Any, rule: Rule) -> bool:
        if type(value) is str:
            return not self._matcher.marks.is_blank(value)
        if type(value) is bool:
            return rule.spec.flags or (rule.kind is not Kind.SECRET and not rule.built_in)
        if _is_schema(value):
            return False
        if type(value) is dict and any(key and not key.isidentifier() for key in value):
            return True
        return not all(map(self._matcher.marks.is_blank, leaves(value)))

    def _named_by_neighbour(self, box: Box) -> tuple[Meaning, ...]:
        names = [item for key, item in box.items.items() if type(item) is str and joined(str(key)) in NAME_KEYS]
        found = (meaning for name in names if len(name) < 80 for meaning in self._meanings(name))
        return tuple(meaning for meaning in found if not meaning.needs_company)

    def _meanings(self, name: str) -> tuple[Meaning, ...]:
        return (self.keys.get(name) or self.describe(name)).meanings

    def _holds(self, meaning: Meaning, box: Box, value: Any) -> bool:
        if meaning.tier is Tier.HINT:
            return _has_shape(meaning.rule, value)
        if not meaning.needs_company:
            return True
        if is_under(meaning.rule, _parent_name(box)):
            return True
        # A neighbour is weaker evidence than a parent, so the value has to look right too.
        return is_beside(meaning.rule, box.items) and (not meaning.rule.spec.value or _has_shape(meaning.rule, value))


def _has_shape(rule: Rule, value: Any) -> bool:
    if type(value) is bool:
        return rule.spec.flags
    shape = _shape(rule.spec.value or "").fullmatch
    if type(value) is str:
        return shape(value.strip(), timeout=limits.PATTERN_SECONDS) is not None
    if isinstance(value, dict) or (isinstance(value, list) and any(isinstance(item, dict) for item in value)):
        return False
    return any(shape(text, timeout=limits.PATTERN_SECONDS) for text in leaves(plain(value)))


@cache
def _shape(pattern: str) -> "regex.Pattern[str]":
    return regex.compile(fold_pattern(pattern))


def _parent_name(box: Box) -> Any:
    return next((key for outer, key in reversed(box.trail(None)[:-1]) if type(outer.items) is dict), "")


def _is_schema(value: Any) -> bool:
    """In a tool's definition, `"email": {"type": "string"}` describes a field and holds no value."""
    if type(value) is not dict or not all(_SCHEMA_KEYWORDS.fullmatch(key) for key in value):
        return False
    declared = value.get("type")
    if isinstance(declared, str | list):
        return all(name.lower() in _SCHEMA_TYPES for name in leaves(declared))
    return any(keyword in value for keyword in ("$ref", "anyOf", "oneOf", "allOf"))
