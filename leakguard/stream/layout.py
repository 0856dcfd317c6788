"""Finds the deltas, tool names and ends in a stream's event, by its format or by guesswork."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from typing import Any, NamedTuple

from leakguard import limits
from leakguard.formats import Format, Shape
from leakguard.formats.forms import is_id
from leakguard.formats.shapes import EACH, expanded, steps_of
from leakguard.scan.objects import too_deep

INDEX_KEYS = (
    "index",
    "output_index",
    "content_index",
    "summary_index",
    "contentBlockIndex",
    "thought",
    "jsonPath",
)
_PROTOCOL_NAME = re.compile(
    r"(?i)(?:.*[_-])?(?:id|type|event|kind|role|model|object|status|state|reason|at|time|timestamp|version)|(?-i:.*[a-z](?:Id|At|Type|Reason))"
)
_INDEX_KEYS = frozenset(INDEX_KEYS)
Indexes = tuple[tuple[str, Any], ...]


class Role(NamedTuple):
    sort: str
    """`delta`, `audio`, `tool_name`, `signature`, `end` or `so_far`."""
    when: Callable[[str], object] | None = None
    """Tests the event's `type`."""
    whole: tuple[str | int, ...] = ()
    is_answer: bool = False
    is_held: bool = False
    is_arguments: bool = False


Found = tuple[Role, Any, Any, Indexes]
"""A role, the container and key that have it, and the indexes met on the way there."""


class _Node:
    __slots__ = ("children", "roles")

    def __init__(self) -> None:
        self.children: dict[str, _Node] = {}
        self.roles: list[Role] = []


class Layout:
    def __init__(self, known: Format) -> None:
        self.format = known
        spec: Mapping[str, Any] = known.spec.get("stream", {})
        self.interleaves, self.repeats = bool(spec.get("interleaves")), bool(spec.get("repeats"))
        self.error: Mapping[str, Any] | None = spec.get("error")
        self._root = _Node()
        for sort in ("tool_names", "signatures", "deltas", "audio", "ends", "so_far"):
            for entry in spec.get(sort, ()):
                self._add(sort.removesuffix("s"), {"path": entry} if isinstance(entry, str) else entry)

    def _add(self, sort: str, entry: Mapping[str, Any]) -> None:
        when = re.compile(entry["when"]).fullmatch if "when" in entry else None
        whole = tuple(0 if step == EACH else step for step in steps_of(entry.get("whole", "")))
        role = Role(sort, when, whole, *(entry.get(flag, False) for flag in ("answer", "held", "arguments")))
        for steps in expanded(entry["path"]):
            node = self._root
            for step in steps:
                node = node.children.setdefault(step, _Node())
            node.roles.append(role)

    def find(self, event: dict[str, Any]) -> list[Found]:
        found: list[Found] = []
        _follow(event, self._root, (), str(event.get("type")), found)
        return found


def _follow(holder: dict[str, Any], node: _Node, indexes: Indexes, sort: str, found: list[Found]) -> None:
    if not _INDEX_KEYS.isdisjoint(holder):
        indexes += _indexes(holder)
    for key in holder:
        if (child := node.children.get(key)) is None or (value := holder[key]) is None:
            continue
        if type(value) is list and (each := child.children.get(EACH)):
            for item in value:
                if type(item) is dict:
                    # Gemini leaves out an index of 0.
                    implied = (("index", 0),) if not indexes and "index" not in item else ()
                    _follow(item, each, indexes + implied, sort, found)
        elif type(value) is dict and child.children:
            _follow(value, child, indexes, sort, found)
        for role in child.roles:
            if role.when is None or role.when(sort):
                found.append((role, holder, key, indexes))
                break


def _indexes(holder: dict[str, Any]) -> Indexes:
    return tuple(
        (key, holder[key]) for key in INDEX_KEYS if type(holder.get(key)) in (int, str) or holder.get(key) is True
    )


@cache
def layout_of(known: Format) -> Layout | None:
    return Layout(known) if "stream" in known.spec else None


def every_text(value: Any, steps: tuple[str | int, ...] = (), indexes: Indexes = ()) -> Iterator[Found]:
    """For an event of no known shape: each string that is not plainly an id or an enum word."""
    if len(steps) > limits.MAX_DEPTH:
        raise too_deep()
    is_object = type(value) is dict
    indexes += _indexes(value) if is_object else ()
    key: Any
    for key, item in value.items() if is_object else enumerate(value):
        step = key if is_object else 0
        if type(item) in (dict, list):
            yield from every_text(item, (*steps, step), indexes if is_object or not key else (*indexes, ("", key)))
        elif type(item) is str and not (is_object and is_id(item) and _PROTOCOL_NAME.fullmatch(key)):
            yield (
                Role("delta", whole=(*steps, step)),
                value,
                key,
                indexes if is_object or not key else (*indexes, ("", key)),
            )


def special_places(holder: Any, shape: Shape, indexes: Indexes = ()) -> Iterator[tuple[Shape, Any, Any, Indexes]]:
    """The second copies and citations of an event."""
    is_object = type(holder) is dict
    indexes += _indexes(holder) if is_object else ()
    key: Any
    for key, item in list(holder.items() if is_object else enumerate(holder)):
        if item and (inner := shape.children.get(key if is_object else EACH)):
            if inner.copy or inner.offsets:
                yield inner, holder, key, indexes
            elif type(item) in (dict, list):
                yield from special_places(item, inner, indexes)


def carrier_for(value: Any, holder: Any, key: Any, *, is_root: bool = True) -> tuple[Any, Any] | None:
    """An event like this one that has only the way to one delta, and that delta's new container."""
    inner = None
    if value is not holder:
        for step, item in value.items() if type(value) is dict else enumerate(value):
            if type(item) in (dict, list) and (inner := carrier_for(item, holder, key, is_root=False)):
                key = step
                break
        else:
            return None
    if type(value) is list:
        return ([inner[0]], inner[1]) if inner else None
    kept = {
        *INDEX_KEYS,
        "type",
        *(("id", "object", "created", "created_at", "model", "done") if is_root else ("role",)),
    }
    copy = {name: item for name, item in value.items() if name in kept} | {key: inner[0] if inner else ""}
    return copy, inner[1] if inner else copy
