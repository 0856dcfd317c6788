"""Where a value stands in a response."""

from typing import Any

from leakguard.formats import Shape
from leakguard.scan.jsontext import Container, Region


class Box:
    """One container of the response. `items` is a working copy, so edits never reach the input."""

    __slots__ = ("host", "items", "key", "parent", "shape")

    def __init__(
        self, items: Any, parent: "Box | None", key: Any, host: "Host | None", shape: Shape | None = None
    ) -> None:
        self.items = items
        self.parent = parent
        self.key = key
        self.host = host
        self.shape = shape

    def trail(self, key: Any) -> list[tuple["Box", Any]]:
        """Each container and key on the way from the top of the response to `self.items[key]`."""
        steps: list[tuple[Box, Any]] = []
        box: Box | None = self
        while box is not None:
            if box.parent is not None:
                steps.append((box, key))
                box, key = box.parent, box.key
            elif box.host is not None:
                key, box = box.host.key, box.host.box
            else:
                box = None
        return steps[::-1]

    def steps(self, key: Any) -> list[str | int]:
        return [step if type(box.items) is list else str(step) for box, step in self.trail(key)]

    def tool(self, key: Any) -> str | None:
        """The tool whose arguments these are. Only the response's own format says so, not JSON quoted within it."""
        trail = self.trail(key)
        if not trail or ((host := trail[0][0].host) and not host.region.is_whole_text):
            return None
        for box, step in trail:
            if box.shape is None or box.host is not trail[0][0].host:
                return None
            inner = box.shape.children.get(step) if type(box.items) is dict else box.shape.children.get("[]")
            if inner is None:
                return None
            if inner.is_arguments:
                name = box.items.get("name")
                return name if type(name) is str else None
        return None

    def layout(self) -> Container:
        """Where this container's members are in the JSON text that it was read from."""
        assert self.host
        if self.parent is None:
            return self.host.region.layout
        inner = self.parent.layout().members[self.key].inner
        assert inner
        return inner


class Host:
    """The string that a piece of JSON text was found in."""

    __slots__ = ("box", "depth", "in_key", "key", "region")

    def __init__(self, box: Box, key: Any, in_key: bool, region: Region, depth: int) -> None:
        """`depth` is 1 for JSON in a string, 2 for JSON in a string of that, and so on."""
        self.depth = depth
        self.box = box
        self.key = key
        self.in_key = in_key
        self.region = region
