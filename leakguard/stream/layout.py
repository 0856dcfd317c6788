"""What a format's `stream` section says: which places of an event are deltas, tool names, signatures and ends."""

import re
from collections.abc import Callable, Iterator, Mapping
from enum import IntEnum
from functools import cache
from typing import Any, NamedTuple

from leakguard.formats import Format, Shape
from leakguard.formats.shapes import EACH, any_of, expanded, snake_case, steps_of

INDEX_KEYS = (
    "index",
    "output_index",
    "content_index",
    "summary_index",
    "contentBlockIndex",
    "thought",
    "jsonPath",
)
_INDEX_KEYS = frozenset(INDEX_KEYS)
_ONLY_INDEX = frozenset({"index"})
_OUTER_INDEXES = ("index", "output_index", "contentBlockIndex")
Indexes = tuple[tuple[str, Any], ...]
Path = tuple[Any, ...]


class Sort(IntEnum):
    """What a place in an event is, in the order in which an event's places take effect."""

    TOOL_NAME = 0
    DELTA = 1
    """A piece of a text."""
    LOOSE = 2
    """A string that may be a piece of a text, or a value of its own."""
    AUDIO = 3
    SIGNATURE = 4
    FINISH = 5
    """Says that a text has ended, which some providers say with every piece."""
    BLOCK_END = 6
    END = 7
    SO_FAR = 8
    BLOCK_INDEX = 9
    FILE = 10


_SECTIONS = {
    "audio": Sort.AUDIO,
    "tool_names": Sort.TOOL_NAME,
    "signatures": Sort.SIGNATURE,
    "deltas": Sort.DELTA,
    "finishes": Sort.FINISH,
    "block_ends": Sort.BLOCK_END,
    "ends": Sort.END,
    "so_far": Sort.SO_FAR,
}


class Role(NamedTuple):
    sort: Sort
    whole: tuple[str | int, ...] = ()
    """The text's path in the whole response."""
    when: Callable[[str], object] | None = None
    """Tests the event's `type`."""
    is_declared: bool = False
    """Whether a format names it; if not, it was told by its key."""
    is_answer: bool = False
    is_held: bool = False
    is_arguments: bool = False
    is_across_blocks: bool = False
    is_by_type: bool = False
    """Whether events of each type have a text of their own here."""


class Node:
    __slots__ = ("children", "roles", "skipped")

    def __init__(self) -> None:
        self.children: dict[str, Node] = {}
        self.roles: list[Role] = []
        self.skipped: frozenset[str] = frozenset()
        """The protocol fields here that have no role, so that a walk need not look at them."""


class Layout:
    def __init__(self, known: Format) -> None:
        self.format = known
        spec: Mapping[str, Any] = known.spec.get("stream", {})
        self.interleaves, self.repeats = bool(spec.get("interleaves")), bool(spec.get("repeats"))
        self.is_envelope = bool(spec.get("is_envelope")) or not spec
        """Whether the format leaves open what its events hold."""
        self.error: Mapping[str, Any] | None = spec.get("error")
        self.is_whole = any_of(spec.get("whole", ()))
        self.whole_ends = bool(spec.get("whole_ends"))
        doubt = spec.get("may_be_whole")
        self.may_be_whole = any_of([] if doubt is None else doubt.get("when", [{}]))
        """Tests for an event that looks like a whole body, if it has both text and a finish reason."""
        self.id_key: str = (doubt or {}).get("id", "")
        blocks = spec.get("blocks", {})
        self.is_bound = any_of(blocks.get("bound", ()))
        self.root = Node()
        for section, sort in _SECTIONS.items():
            for entry in spec.get(section, ()):
                self._add(sort, {"path": entry} if isinstance(entry, str) else entry)
        if "index" in blocks:
            self._add(Sort.BLOCK_INDEX, {"path": blocks["index"]})
        _note_skipped(self.root, known.root)

    def _add(self, sort: Sort, entry: Mapping[str, Any]) -> None:
        role = Role(
            sort,
            whole=tuple(0 if step == EACH else step for step in steps_of(entry.get("whole", ""))),
            when=re.compile(entry["when"]).fullmatch if "when" in entry else None,
            is_declared=True,
            is_answer=entry.get("answer", False),
            is_held=entry.get("held", False),
            is_arguments=entry.get("arguments", False),
            is_across_blocks=entry.get("across_blocks", False),
            is_by_type=entry.get("by_type", "when" in entry and entry.get("arguments", False)),
        )
        for steps in expanded(entry["path"]):
            node = self.root
            for step in steps:
                if step not in node.children:
                    node.children[step] = node.children[snake_case(step)] = Node()
                node = node.children[step]
            node.roles.append(role)


def _note_skipped(node: Node, shape: Shape) -> None:
    node.skipped = frozenset(key for key, inner in shape.children.items() if inner.forms and key not in node.children)
    for key in node.children.keys() & shape.children.keys():
        _note_skipped(node.children[key], shape.children[key])


@cache
def layout_of(known: Format) -> Layout:
    return Layout(known)


def indexes_of(holder: dict[str, Any]) -> Indexes:
    present = _INDEX_KEYS.intersection(holder)
    if not present:
        return ()
    if present == _ONLY_INDEX and type(index := holder["index"]) is int:
        return (("index", index),)
    return tuple(
        [(key, holder[key]) for key in INDEX_KEYS if type(holder.get(key)) in (int, str) or holder.get(key) is True]
    )


def outer_index(indexes: Indexes) -> Any:
    """The index of the choice or block."""
    return indexes[0][1] if indexes and indexes[0][0] in _OUTER_INDEXES else 0


def special_places(holder: Any, shape: Shape, indexes: Indexes = ()) -> Iterator[tuple[Shape, Any, Any, Indexes]]:
    """The second copies and citations of an event."""
    is_object = type(holder) is dict
    indexes += indexes_of(holder) if is_object else ()
    key: Any
    for key, item in list(holder.items() if is_object else enumerate(holder)):
        if item and (inner := shape.children.get(key if is_object else EACH)):
            if inner.copy or inner.offsets:
                yield inner, holder, key, indexes
            elif type(item) in (dict, list):
                yield from special_places(item, inner, indexes)


def located(data: Any, path: Path) -> Any:
    """The value at a path; None if an edit has taken it away."""
    try:
        for step in path:
            data = data[step] if type(data) in (dict, list) else None
    except (LookupError, TypeError):
        return None
    return data


def carrier_for(value: Any, path: Path, *, is_root: bool = True) -> Any:
    """An event like this one that has only the way to one delta, which is empty."""
    if not path:
        return ""
    inner = carrier_for(value[path[0]], path[1:], is_root=False)
    if type(value) is list:
        return [inner]
    own = ("id", "object", "created", "created_at", "model", "done") if is_root else ("role",)
    return {name: item for name, item in value.items() if name in (*INDEX_KEYS, "type", *own)} | {path[0]: inner}
