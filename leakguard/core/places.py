"""Where a value stands in a response."""

from collections.abc import Iterable, Iterator
from typing import Any, Final, cast

from mypy_extensions import mypyc_attr

from leakguard.core.jsontext import BATCH, Region, Unparsed
from leakguard.formats.shapes import EACH, Shape

Key = object
"""A member's key, or an element's index."""
Step = str | int

ARGUMENTS: Final = ("arguments", "args", "input")
"""Beside such a key, `name` is a tool's."""
_NO_MEMBERS: Final[dict[Key, object]] = {}
_NO_ELEMENTS: Final[list[object]] = []


@mypyc_attr(acyclic=True)
class Box:
    """One container of the response. Its items are a working copy, so edits never reach the input."""

    def __init__(self, items: object, parent: "Box | None", key: Key, host: "Host | None") -> None:
        self.is_object = isinstance(items, dict)
        self.members = cast(dict[Key, object], items) if self.is_object else _NO_MEMBERS
        self.elements = _NO_ELEMENTS if self.is_object else cast(list[object], items)
        self.parent, self.key, self.host = parent, key, host
        """A box with no parent is no container of the response's own: it holds all of it, or the JSON of a string."""
        self.shape: Shape | None = None
        self.place: Place | None = None
        """Of a box that holds a piece of a stream."""

    def items(self) -> object:
        return self.members if self.is_object else self.elements

    def get(self, key: Key) -> object:
        return self.members[key] if self.is_object else self.elements[cast(int, key)]

    def put(self, key: Key, value: object) -> None:
        if self.is_object:
            self.members[key] = value
        else:
            self.elements[cast(int, key)] = value

    def unparsed_items(self) -> Iterator[dict[Key, Unparsed]]:
        """A batch at a time."""
        items: dict[Key, Unparsed] = {}
        size = 0
        keys: Iterable[Key] = self.members if self.is_object else range(len(self.elements))
        for key in keys:
            item = self.get(key)
            if isinstance(item, Unparsed):
                items[key], size = item, size + item.end - item.start
            if size >= BATCH:
                yield items
                items, size = {}, 0
        if items:
            yield items

    def forget_items(self, top: "Box") -> None:
        """From here up to `top`, keep only what a finding tells of its place."""
        box = self
        while box is not top:
            is_call = "name" in box.members and any(key in box.members for key in ARGUMENTS)
            call: dict[Key, object] = {"name": box.members["name"], ARGUMENTS[0]: None} if is_call else _NO_MEMBERS
            box.members, box.elements = call, _NO_ELEMENTS
            if box.parent is not None:
                box = box.parent
            else:
                assert box.host is not None
                box.host.regions, box = [], box.host.box

    def trail(self, key: Key) -> list[tuple["Box", Key]]:
        """Each container and key on the way from the top of the response to this item."""
        steps: list[tuple[Box, Key]] = []
        box = self
        while True:
            if box.parent is not None:
                steps.append((box, key))
                box, key = box.parent, box.key
            elif (host := box.host) is not None:
                box, key = host.box, host.key
            else:
                steps.reverse()
                return steps if box.place is None else box.place.trail() + steps

    def steps(self, key: Key) -> list[Step]:
        return [str(step) if box.is_object else cast(int, step) for box, step in self.trail(key)]

    def name(self) -> Key:
        """The key of the nearest member that this container is, or is in."""
        box, key = self, cast(Key, "")
        while True:
            if box.parent is not None:
                box, key = box.parent, box.key
            elif (host := box.host) is not None:
                box, key = host.box, host.key
            else:
                return "" if box.place is None else box.place.name()
            if box.is_object:
                return key

    def neighbours(self) -> dict[Key, object]:
        """An object's members, with those that a stream has already let go."""
        host, parent = self.host, self.parent
        if host is None or parent is None or parent.parent is not None or not host.earlier:
            return self.members
        return host.earlier | self.members

    def tool(self, key: Key) -> str | None:
        """The tool whose arguments these are. Only the response's own format says so, not JSON quoted within it."""
        trail = self.trail(key)
        if not trail or ((host := trail[0][0].host) and not host.is_whole_text):
            return None
        for box, step in trail:
            if box.shape is None or box.host is not trail[0][0].host:
                return None
            inner = box.shape.child(step if box.is_object else EACH)
            if inner is None:
                return None
            if inner.is_arguments:
                name = box.members.get("name")
                return name if type(name) is str else None
        return None


class Host:
    """The string that some JSON was found in."""

    def __init__(self, box: Box, key: Key, in_key: bool, regions: list[Region], depth: int) -> None:
        self.box, self.key, self.in_key = box, key, in_key
        self.regions = regions
        """One for each element of the box that holds the JSON."""
        first = regions[0]
        self.text, self.start, self.end, self.earlier = first.text, first.start, regions[-1].end, first.earlier
        self.is_whole_text = len(regions) == 1 and first.is_whole_text()
        self.depth = depth
        """1 for JSON in a string, 2 for JSON in a string of that, and so on."""


class Place:
    """Where a stream's text would stand in the whole response."""

    def __init__(self, steps: tuple[Step, ...] = (), tool: str | None = None) -> None:
        self.steps, self.tool = steps, tool

    def within(self, steps: list[Step]) -> "Place":
        return Place((*self.steps, *steps), self.tool)

    def name(self) -> str:
        return next((step for step in self.steps[::-1] if isinstance(step, str)), "")

    def trail(self) -> list[tuple[Box, Key]]:
        """Empty containers that stand for those around the text."""
        trail: list[tuple[Box, Key]] = []
        box, key = Box([], None, None, None), cast(Key, 0)
        for step in self.steps:
            box = Box({} if isinstance(step, str) else [], box, key, None)
            key = step
            trail.append((box, key))
        return trail

    def wrap(self, value: object) -> Any:
        for step in self.steps[::-1]:
            value = {step: value} if isinstance(step, str) else [value]
        return value

    def unwrap(self, value: object) -> str:
        """Empty if the text was removed, and a placeholder if a container around it became one."""
        for _ in self.steps:
            if isinstance(value, dict):
                value = next(iter(value.values()), "")
            elif isinstance(value, list):
                value = value[0] if value else ""
        return str(value)
