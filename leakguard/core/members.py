"""Reads an object's member as a pair: its key is the name, and the object is its company."""

import re
from collections.abc import Iterable
from typing import Final

from leakguard.core.judge import Judge, Pair, holds
from leakguard.core.matcher import Matcher
from leakguard.core.objects import leaves, plain
from leakguard.core.places import Box, Key, Place
from leakguard.core.vocabulary import Meaning
from leakguard.findings import Kind
from leakguard.formats.forms import Deferred
from leakguard.letters import joined
from leakguard.policy import Rule
from leakguard.policy.paths import PathPattern

_DEEPEST_COUNTS: Final = 8
_LARGEST_COUNT: Final = 10**8
_ENUM_WORD: Final = re.compile(r"[a-z_-]{0,40}|[A-Z_]{1,40}")
_MOST_FIELDS: Final = 20_000
_LONGEST_NAME: Final = 80
_VALUE_KEYS: Final = frozenset("value values val answer fieldvalue valuestring stringvalue".split())
_NAME_KEYS: Final = frozenset("key name field label type attribute system question fieldname property id".split())
_SCHEMA_TYPES: Final = frozenset("string number integer boolean object array null".split())
_SCHEMA_KEYWORDS: Final = re.compile(
    r"type|title|description|format|pattern|properties|items|required|nullable|additionalProperties"
    r"|(?:min|max|exclusiveM)\w+|(?:any|one|all)Of|\$ref|readOnly|writeOnly|deprecated"
)


class Field:
    """What is known of a key, whatever its value."""

    def __init__(self, meanings: list[Meaning], is_paired: bool, is_on_path: bool, needs_scan: bool) -> None:
        self.meanings = meanings
        self.is_paired = is_paired
        """Whether a neighbour may name it, as in {"key": "ssn", "value": ...}."""
        self.needs_scan = needs_scan
        """Whether the key may be a finding itself."""
        self.needs_neighbours = is_paired or any(meaning.needs_company for meaning in meanings)
        depends = is_on_path or self.needs_neighbours or any(meaning.is_hint for meaning in meanings)
        self.rules: list[Rule] | None = None if depends else list(dict.fromkeys([one.rule for one in meanings]))
        """Those that it matches outright; None if that depends on its value or place."""
        self.is_plain = not (meanings or depends or needs_scan)
        self.last_walk: object = None
        """By this a walk lists each key once, with no set of them."""


BY_PATH: Final = Field([], False, True, False)


class _Member(Pair):
    def __init__(self, judge: Judge, box: Box, value: object) -> None:
        self._judge, self._box, self._value = judge, box, value

    def parents(self) -> Iterable[object]:
        return [self._box.name()]

    def neighbours(self) -> Iterable[object]:
        return self._box.neighbours()

    def has_form(self, rule: Rule) -> bool:
        value, form = self._value, self._judge.forms(rule).value
        if type(value) is str:
            return form.is_all_of(value.strip())
        if type(value) is bool:
            return rule.spec.flags
        if isinstance(value, dict) or (isinstance(value, list) and any(_is_object(item) for item in value)):
            return False
        return any(form.is_all_of(text) for text in leaves(plain(value)))


class Members:
    def __init__(self, judge: Judge, matcher: Matcher, active: Iterable[Rule]) -> None:
        self._judge, self._matcher = judge, matcher
        self._paths = [(PathPattern(path), rule) for rule in active for path in rule.spec.paths]
        self.checks_every_path = any(path.last_name is None for path, _ in self._paths)
        self.fields: dict[object, Field] = {}
        """Of the keys met so far."""

    def field(self, name: str) -> Field:
        known = self.fields.get(name)
        return self._describe(name) if known is None else known

    def _describe(self, name: str) -> Field:
        squashed = joined(name)
        is_on_path = any(path.last_name in (None, squashed) for path, _ in self._paths)
        needs_scan = len(name) > _LONGEST_NAME or self._matcher.find(name, True) is not None
        field = Field(self._judge.of_key(name), squashed in _VALUE_KEYS, is_on_path, needs_scan)
        # A key that is itself a finding is not kept in memory.
        if not needs_scan:
            if len(self.fields) >= _MOST_FIELDS:
                self.fields.clear()
            self.fields[name] = field
        return field

    def rules_for(self, field: Field, box: Box, key: Key, value: object) -> list[Rule]:
        """The rules that a value matches by where it stands, if it is a value at all."""
        if field.rules is not None:
            return field.rules
        pair = _Member(self._judge, box, value)
        meanings = field.meanings + self._named_by_neighbour(box) if field.is_paired else field.meanings
        rules = [meaning.rule for meaning in meanings if holds(meaning, pair)]
        if self._paths:
            steps = box.steps(key)
            rules += [rule for path, rule in self._paths if path.matches(steps)]
        return rules

    def takes_all_at(self, place: Place) -> bool:
        """Whether a rule takes any text at this place, or a container around it."""
        for box, key in place.trail():
            field = self.field(key) if isinstance(key, str) else BY_PATH
            if self.rules_for(field, box, key, {}):
                return True
        return False

    def are_counts(self, value: object, depth: int = 0) -> bool:
        """Whether a usage block holds only numbers and enum words, under keys that name nothing private."""
        if depth > _DEEPEST_COUNTS:
            return False
        if type(value) is dict:
            for name, member in value.items():
                field = self.field(name) if type(name) is str else None
                if field is None or field.rules or field.needs_scan or not self._is_count(member, depth):
                    return False
            return True
        return type(value) is list and all(self._is_count(element, depth) for element in value)

    def _is_count(self, item: object, depth: int) -> bool:
        if type(item) is int:
            return -_LARGEST_COUNT < item < _LARGEST_COUNT
        if type(item) is str:
            return _ENUM_WORD.fullmatch(item) is not None
        return item is None or type(item) is float or type(item) is bool or self.are_counts(item, depth + 1)

    def shows_something(self, value: object, rule: Rule) -> bool:
        marks = self._judge.marks
        if type(value) is str:
            return not marks.is_blank(value)
        if type(value) is bool:
            return rule.spec.flags or (rule.kind is not Kind.SECRET and not rule.built_in)
        if type(value) is dict:
            if _is_schema(value):
                return False
            if any(key and not key.isidentifier() for key in value):
                return True
        return not all(marks.is_blank(text) for text in leaves(value))

    def _named_by_neighbour(self, box: Box) -> list[Meaning]:
        meanings: list[Meaning] = []
        for key, item in box.neighbours().items():
            if type(item) is str and may_name_neighbour(key, item):
                meanings += [meaning for meaning in self.field(item).meanings if not meaning.needs_company]
        return meanings


def _is_object(item: object) -> bool:
    return isinstance(item.parsed() if isinstance(item, Deferred) else item, dict)


def may_name_neighbour(key: Key, value: str) -> bool:
    return len(value) < _LONGEST_NAME and joined(str(key)) in _NAME_KEYS


def _is_schema(value: dict[str, object]) -> bool:
    """In a tool's definition, `"email": {"type": "string"}` describes a field and holds no value."""
    if not all(_SCHEMA_KEYWORDS.fullmatch(key) for key in value):
        return False
    declared = value.get("type")
    if isinstance(declared, (str, list)):
        return all(name.lower() in _SCHEMA_TYPES for name in leaves(declared))
    return any(keyword in value for keyword in ("$ref", "anyOf", "oneOf", "allOf"))
