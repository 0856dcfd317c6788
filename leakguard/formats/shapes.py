"""Compiles a format's paths into a tree that a walk follows beside the response."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from leakguard.errors import PolicyError
from leakguard.formats.forms import FORMS

EACH = "[]"
Steps = tuple[str, ...]
_ONLY_TYPE = frozenset({"type"})
_SCHEMA_TYPES = ("object", "string", "array", "integer", "number", "boolean", "function", "text")
_CHOICE = re.compile(r"\{([^{}]*)\}")
_STEP = re.compile(r"\[\]|[^.\[]+")
_CAPITAL = re.compile(r"(?<=[a-z])(?=[A-Z])")
_TYPES: dict[str, Callable[[Any], bool]] = {
    "dict": lambda value: isinstance(value, dict) or hasattr(value, "model_dump"),
    "bool": lambda value: type(value) is bool,
    "blocks": lambda value: isinstance(value, list) and any(map(_is_block, value)),
}


class Copy(NamedTuple):
    """A value that repeats content in a form that cannot be edited."""

    levels: int
    """How many containers up its original is."""
    becomes: Any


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
    __slots__ = (
        "children",
        "copy",
        "form",
        "is_arguments",
        "is_counts",
        "is_media",
        "is_special",
        "is_spelt",
        "offsets",
        "signed_by",
    )

    def __init__(self) -> None:
        self.children: dict[str, Shape] = {}
        self.form: Callable[[Any], bool] | None = None
        self.is_counts = self.is_media = self.is_spelt = self.is_arguments = False
        self.copy: Copy | None = None
        self.offsets: Offsets | None = None
        self.signed_by: str | None = None
        self.is_special = False
        """Whether it is anything but a protocol field or a way to one."""


class Format:
    def __init__(self, name: str, spec: Mapping[str, Any]) -> None:
        self.name, self.spec = name, spec
        self.root = Shape()
        for form, paths in spec.get("protocol", {}).items():
            for shape, _ in self._shapes(paths, special=form == "counts"):
                shape.is_counts = form == "counts"
                shape.form = None if shape.is_counts else _either(shape.form, FORMS[form])
        for key in ("media", "spelt", "arguments"):
            for shape, _ in self._shapes(spec.get(key, ()), special=key != "arguments"):
                setattr(shape, f"is_{key}", True)
        for entry in spec.get("signed", ()):
            for shape, _ in self._shapes([entry["path"]]):
                shape.signed_by = entry["by"]
        for entry in spec.get("copies", ()):
            for shape, steps in self._shapes([entry["path"]]):
                shape.copy = Copy(len(steps) - 1 - len(steps_of(entry.get("of", ""))), entry.get("becomes"))
        for entry in spec.get("offsets", ()):
            for shape, steps in self._shapes([entry["path"]]):
                shape.offsets = _offsets(entry, steps)

    def _shapes(self, paths: list[str], *, special: bool = True) -> Iterator[tuple[Shape, Steps]]:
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
        self._tests: list[
            tuple[str, str, Callable[[Any], object], list[tuple[str, Callable[[Any], object]]], Format]
        ] = []
        for name, spec in specs.items():
            try:
                compiled = Format(name, spec)
                for condition in spec["when"]:
                    (key, test), *rest = [(key, _test(wanted)) for key, wanted in condition.items()]
                    self._tests.append((key, snake_case(key), test, rest, compiled))
            except (KeyError, TypeError, ValueError, AttributeError, re.error) as error:
                raise PolicyError(f"the format '{name}' is not valid: {type(error).__name__}: {error}") from None
        self.markers = frozenset(key for test in self._tests for key in test[:2])
        """An object with none of these keys is of no format."""
        self._candidates: dict[frozenset[str], list[Any]] = {}

    def of(self, body: dict[Any, Any]) -> Format | None:
        present = self.markers.intersection(body)
        # Every level of a tool's JSON Schema has a `type`, and nothing else that marks a format.
        if present == _ONLY_TYPE and body["type"] in _SCHEMA_TYPES:
            return None
        if present not in self._candidates:
            self._candidates[present] = [test for test in self._tests if not present.isdisjoint(test[:2])]
        for key, other_key, test, rest, found in self._candidates[present]:
            if test(body.get(key, body.get(other_key))) and all(check(field(body, name)) for name, check in rest):
                return found  # type: ignore[no-any-return]
        return None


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


def field(body: Mapping[Any, Any], name: str) -> Any:
    return body.get(spelt_in(body, name))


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


def _either(first: Callable[[Any], bool] | None, second: Callable[[Any], bool]) -> Callable[[Any], bool]:
    return second if first in (None, second) or first is None else lambda value: first(value) or second(value)


def _test(wanted: str) -> Callable[[Any], object]:
    if wanted in _TYPES:
        return _TYPES[wanted]
    matches = re.compile(wanted).fullmatch
    # `object: list` is both a type and a word that OpenAI writes.
    return lambda value: (wanted == "list" and type(value) is list) or (isinstance(value, str) and matches(value))


def _is_block(item: Any) -> bool:
    return (item.get("type") if isinstance(item, dict) else getattr(item, "type", None)) in (
        "image",
        "audio",
        "resource",
    )
