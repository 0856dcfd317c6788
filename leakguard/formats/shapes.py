"""Compiles a format's paths into a tree that a walk follows beside the response."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import reduce
from typing import Any, Final, NamedTuple

from leakguard.errors import PolicyError
from leakguard.formats.forms import FORMS, Deferred

EACH: Final = "[]"
Steps = tuple[str, ...]
_ONLY_TYPE = frozenset({"type"})
_SCHEMA_TYPES = ("object", "string", "array", "integer", "number", "boolean", "function", "text")
_CHOICE = re.compile(r"\{([^{}]*)\}")
_STEP = re.compile(r"\[\]|[^.\[]+")
_CAPITAL = re.compile(r"(?<=[a-z])(?=[A-Z])")
_TYPES: dict[str, Callable[[Any], bool]] = {
    "dict": lambda value: isinstance(value, dict) or hasattr(value, "model_dump"),
    "bool": lambda value: type(value) is bool,
    "int": lambda value: type(value) is int,
    "blocks": lambda value: isinstance(value, list) and any(map(_is_block, value)),
    "timed": lambda value: _lists(value, ("word", "text"), ("start", "startOffset", "start_time")),
    "tokens": lambda value: _lists(value, ("token",), ("logprob", "bytes")),
}
Condition = Callable[[Any], bool]


class Copy(NamedTuple):
    """A value that repeats content in a form that cannot be edited."""

    levels: int
    """How many containers up its original is."""
    becomes: Any


class Signed(NamedTuple):
    """Text that is not valid beside its signature once it is edited."""

    by: Steps
    becomes: Any
    """What stands in place of the object that holds both; None to keep it and empty the text."""


class Parts(NamedTuple):
    """A list that repeats a text beside it, word by word or sentence by sentence."""

    of: list[str]
    keys: list[str]


class Offsets(NamedTuple):
    """An object that points into the answer."""

    start: str
    end: str
    quote: str | None
    part: str | None
    in_bytes: bool
    levels: int
    text: Steps | None
    """The way down to the answer, from `levels` containers up."""


class Shape:
    def __init__(self) -> None:
        self.children: dict[str, Shape] = {}
        self.forms: list[Callable[[object], bool]] = []
        """If it is a protocol field: the tests, one of which its value has to pass."""
        self.is_counts = self.is_media = self.is_spelt = self.is_arguments = False
        self.copy: Copy | None = None
        self.offsets: Offsets | None = None
        self.parts: Parts | None = None
        self.signed: Signed | None = None
        self.bound: Condition | None = None
        """Tests for the elements of this list that are valid only while all before them is unchanged."""
        self.is_special = False
        """Whether it is anything but a protocol field or a way to one."""

    def child(self, key: object) -> "Shape | None":
        return self.children.get(key) if isinstance(key, str) else None

    def has_form(self, value: object) -> bool:
        return any(form(value) for form in self.forms)

    def follows_edits(self) -> bool:
        return bool(self.copy or self.offsets or self.parts or self.signed or self.bound or self.is_media)


class Format:
    def __init__(self, name: str, spec: Mapping[str, Any]) -> None:
        self.name, self.spec = name, spec
        self.is_answer = "reply" in spec
        """Whether it is a model's or a tool's answer, which a uniform reply can stand for."""
        self.root = Shape()
        for form, paths in spec.get("protocol", {}).items():
            for shape, _ in self._shapes(paths, special=form == "counts"):
                shape.is_counts = form == "counts"
                shape.forms = [] if shape.is_counts else [*shape.forms, FORMS[form]]
        for shape, _ in self._shapes(spec.get("media", ())):
            shape.is_media = True
        for shape, _ in self._shapes(spec.get("spelt", ())):
            shape.is_spelt = True
        for shape, _ in self._shapes(spec.get("arguments", ()), special=False):
            shape.is_arguments = True
        for entry in spec.get("signed", ()):
            for shape, _ in self._shapes([entry["path"]]):
                shape.signed = Signed(steps_of(entry["by"]), entry.get("becomes"))
        for entry in spec.get("bound", ()):
            for shape, _ in self._shapes([entry["path"]]):
                shape.bound = any_of(entry["when"])
        for entry in spec.get("parts", ()):
            for shape, _ in self._shapes([entry["path"]]):
                shape.parts = Parts(entry["of"], entry["keys"])
                shape.children[EACH] = Shape()
        for entry in spec.get("copies", ()):
            for shape, steps in self._shapes([entry["path"]]):
                shape.copy = Copy(len(steps) - 1 - len(steps_of(entry.get("of", ""))), entry.get("becomes"))
        for entry in spec.get("offsets", ()):
            for shape, steps in self._shapes([entry["path"]]):
                shape.offsets = _offsets(entry, steps)

    def _shapes(self, paths: Iterable[str], *, special: bool = True) -> Iterator[tuple[Shape, Steps]]:
        for steps in (steps for path in paths for steps in expanded(path)):
            shape = self.root
            for step in steps:
                if step not in shape.children:
                    # The Python SDKs' objects spell the same fields with underscores.
                    shape.children[step] = shape.children[snake_case(step)] = Shape()
                shape = shape.children[step]
            shape.is_special |= special
            yield shape, steps


class Formats:
    def __init__(self, specs: Mapping[str, Mapping[str, Any]]) -> None:
        self._tests: list[tuple[str, str, Condition, Format]] = []
        for name, spec in specs.items():
            try:
                compiled = Format(name, spec)
                for condition in spec["when"]:
                    marker = steps_of(next(iter(condition)))[0]
                    self._tests.append((marker, snake_case(marker), _all_of(condition), compiled))
            except (LookupError, StopIteration, TypeError, ValueError, AttributeError, re.error) as error:
                raise PolicyError(f"the format '{name}' is not valid: {type(error).__name__}: {error}") from None
        self.markers = frozenset(key for test in self._tests for key in test[:2])
        """An object with none of these keys is of no format."""
        self._candidates: dict[frozenset[str], list[tuple[str, str, Condition, Format]]] = {}

    def of(self, body: dict[Any, Any]) -> Format | None:
        if self.markers.isdisjoint(body):
            return None
        present = self.markers.intersection(body)
        # Every level of a tool's JSON Schema has a `type`, and nothing else that marks a format.
        if present == _ONLY_TYPE and body["type"] in _SCHEMA_TYPES:
            return None
        if present not in self._candidates:
            self._candidates[present] = [test for test in self._tests if not present.isdisjoint(test[:2])]
        for _, _, holds, found in self._candidates[present]:
            if holds(body):
                return found
        return None


def any_of(conditions: Iterable[Mapping[str, str]]) -> Condition:
    """From a list such as a format's `when`."""
    tests = list(map(_all_of, conditions))
    return tests[0] if len(tests) == 1 else lambda body: any(test(body) for test in tests)


def _all_of(condition: Mapping[str, str]) -> Condition:
    if not condition:
        return lambda body: True
    tests = [(steps_of(path), _test(wanted)) for path, wanted in condition.items()]
    (steps, first), *rest = tests
    if len(steps) == 1 and not rest:
        # The usual case, which is tried on every event of a stream.
        name = steps[0]
        return lambda body: bool(first(body[name] if type(body) is dict and name in body else member(body, name)))
    return lambda body: (
        bool(first(member_at(body, steps))) and all(test(member_at(body, steps)) for steps, test in rest)
    )


def member_at(value: Any, steps: Steps) -> Any:
    return reduce(member, steps, value)


def member(value: Any, name: str) -> Any:
    """Of a dict or an SDK's object; None if it has none."""
    if isinstance(value, Deferred):
        value = value.parsed()
    if not isinstance(value, dict):
        value = vars(value) if hasattr(value, "model_dump") else {}
    return value[name] if name in value else value.get(snake_case(name))


def expanded(path: str) -> Iterator[Steps]:
    """`a.{b,c}[]` gives the steps of `a.b[]` and of `a.c[]`."""
    if choice := _CHOICE.search(path):
        for option in choice[1].split(","):
            yield from expanded(path[: choice.start()] + option + path[choice.end() :])
    else:
        yield steps_of(path)


def steps_of(path: str) -> Steps:
    return tuple(_STEP.findall(path))


def snake_case(name: str) -> str:
    return name if name.islower() or name == EACH else _CAPITAL.sub("_", name).lower()


def spelt_in(body: Mapping[Any, Any], name: str) -> str:
    return name if name in body or snake_case(name) not in body else snake_case(name)


def filled(template: Any, values: Mapping[str, Any]) -> Any:
    """A copy of a format's template, with `$text` and the like replaced."""
    if isinstance(template, dict):
        return {key: filled(item, values) for key, item in template.items()}
    if isinstance(template, list):
        return [filled(item, values) for item in template]
    return values.get(template, template) if isinstance(template, str) else template


def _offsets(entry: Mapping[str, Any], steps: Steps) -> Offsets:
    text = steps_of(entry.get("text", ""))
    shared = next((n for n, pair in enumerate(zip(steps, text, strict=False)) if pair[0] != pair[1]), 0)
    names = entry["start"], entry["end"], entry.get("quote"), entry.get("part")
    return Offsets(*names, entry.get("in_bytes", False), len(steps) - 1 - shared, text[shared:] or None)


def _test(wanted: str) -> Callable[[Any], object]:
    if wanted in _TYPES:
        return _TYPES[wanted]
    matches = re.compile(wanted).fullmatch
    # `object: list` is both a type and a word that OpenAI writes.
    return lambda value: (wanted == "list" and type(value) is list) or (isinstance(value, str) and matches(value))


def _is_block(item: Any) -> bool:
    return member(item, "type") in ("image", "audio", "resource")


def _lists(value: Any, *groups: tuple[str, ...]) -> bool:
    """Whether it is a list whose first element has a member of each group."""
    if not (value and isinstance(value, list)):
        return False
    return all(any(member(value[0], name) is not None for name in group) for group in groups)
