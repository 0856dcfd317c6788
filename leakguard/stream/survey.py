"""Finds the places of an event that belong to a longer text: by its format, or else by their keys."""

import re
from functools import lru_cache
from typing import Any, NamedTuple

from leakguard import limits
from leakguard.core.objects import too_deep
from leakguard.formats import Formats, Shape
from leakguard.formats.forms import is_media
from leakguard.formats.shapes import EACH
from leakguard.stream.layout import Indexes, Layout, Node, Path, Role, Sort, indexes_of, layout_of

BARE = ""
"""The key under which an event that is only a string keeps it."""
_PIECE_KEY = re.compile(
    r"(?i)|text|tokens?|content|piece|fragment|generation|output_?text|thinking|reasoning(?:_?content)?|transcript"
    r"|partial_?json|\w*(?:deltas?|chunk)|(?:delta|chunk|token)_?(?:text|content)"
).fullmatch
_PROTOCOL_KEY = re.compile(
    r"(?i:(?:.*[_-])?(?:u?u?id|type|event|kind|role|model|object|status|state|reason|at|time|timestamp|version|channel"
    r"|signature|cursor|method)|jsonrpc)|.*[a-z](?:Id|At|Type|Reason|Signature|Cursor)"
).fullmatch
_ONE_WORD = re.compile(r"[\w.:/+=-]*").fullmatch
_IN_SEQUENCE = frozenset({"parts", "tokens", "deltas"})
"""Lists whose elements follow each other in one text. In any other, each position has a text of its own."""
_BATCH_ROWS = (
    *({"custom_id", name} for name in ("body", "response", "result")),
    *({"recordId", "modelInput"}, {"request", "response"}),
)
_BATCH_KEYS = frozenset({"custom_id", "recordId", "request"})
_SHORTEST_FILE = 200
_NO_ROLES = Node()


class Found(NamedTuple):
    role: Role
    holder: Any
    key: Any
    path: Path
    indexes: Indexes
    """Those met on the way there."""


class Survey:
    """One event's places, and the provider's event that it is or holds."""

    __slots__ = ("_formats", "_sort", "body", "found", "is_record", "layout", "may_be_record")

    def __init__(self, data: Any, formats: Formats) -> None:
        self._formats, self._sort = formats, ""
        self.found: list[Found] = []
        self.layout: Layout | None = None
        self.body: Any = None
        """The object that `layout` describes."""
        self.is_record = type(data) is dict and _is_batch_row(data)
        """Whether the event is, or holds, a whole body, whose strings go on in no other event."""
        self.may_be_record = type(data) is dict and _is_conversation(data)
        """Whether even its pieces are as likely to be values of their own."""
        if data is not None and not self.is_record:
            self._open(data, (), ())

    def _open(self, value: Any, path: Path, indexes: Indexes) -> None:
        """Walk a container that no format has described so far."""
        formats = self._formats
        known = formats.of(value) if type(value) is dict else None
        if known is None:
            self._walk(value, path, indexes, _NO_ROLES, None, is_open=True)
            return
        layout, first = layout_of(known), len(self.found)
        if self.layout is None or self.layout.is_envelope:
            self.layout, self.body = layout, value
        self._sort = str(value.get("type") or value.get("event_kind"))
        self._walk(value, path, indexes, layout.root, known.root, is_open=layout.is_envelope)
        if layout.is_whole(value):
            declared = [found for found in self.found[first:] if found.role.is_declared]
            # Some vendors label their chunks as whole bodies.
            if not any(found.role.sort is Sort.DELTA and "delta" in found.path for found in declared):
                self.found[first:] = [found for found in declared if found.role.sort not in (Sort.DELTA, Sort.SO_FAR)]
                self.is_record = True

    def _walk(
        self, holder: Any, path: Path, indexes: Indexes, node: Node, shape: Shape | None, *, is_open: bool
    ) -> None:
        """In an open container every string may be a piece. In a provider's event, only one whose key says so."""
        if len(path) > limits.MAX_DEPTH:
            raise too_deep()
        is_object = type(holder) is dict
        if is_object:
            indexes += indexes_of(holder)
        key: Any
        for key, value in holder.items() if is_object else enumerate(holder):
            if value is None or key in node.skipped:
                continue
            step = key if is_object else EACH
            child = node.children.get(step, _NO_ROLES)
            inner = shape.children.get(step) if shape else None
            at = indexes if is_object else _in_list(path, indexes, key, value, child)
            has_role = child.roles and self._note_role(child, holder, key, path, at)
            if inner and (inner.forms or inner.is_special) and not _leads_to_text(inner, value):
                continue
            if type(value) is str:
                if value and not has_role:
                    self._guess(holder, key, (*path, key), at, is_open=is_open)
            elif type(value) is dict or type(value) is list:
                if is_open and child is _NO_ROLES and inner is None:
                    self._open(value, (*path, key), at)
                else:
                    self._walk(value, (*path, key), at, child, inner, is_open=is_open)

    def _note_role(self, node: Node, holder: Any, key: Any, path: Path, indexes: Indexes) -> bool:
        for role in node.roles:
            if role.when is None or role.when(self._sort):
                # An end that is an object has its own index.
                own = indexes_of(holder[key]) if type(holder[key]) is dict else ()
                self.found.append(Found(role, holder, key, (*path, key), indexes + own))
                return True
        return False

    def _guess(self, holder: Any, key: Any, path: Path, indexes: Indexes, *, is_open: bool) -> None:
        text = holder[key]
        name = key if type(key) is str else next((step for step in reversed(path) if type(step) is str), "-")
        is_piece, is_protocol = _meaning(name)
        if is_protocol and _ONE_WORD(text):
            return
        if is_piece or (not is_open and path[-2:-1] == ("delta",)):
            sort = Sort.DELTA
        elif is_open:
            sort = Sort.LOOSE
        else:
            return
        if len(text) >= _SHORTEST_FILE and is_media(text):
            sort = Sort.FILE
        whole = tuple([0 if type(step) is int else step for step in path])
        self.found.append(Found(Role(sort, whole), holder, key, path, indexes))


@lru_cache(maxsize=4096)
def _meaning(key: str) -> tuple[bool, bool]:
    """Whether the key names a piece of a text, and whether it names an id or an enum word."""
    return _PIECE_KEY(key) is not None, _PROTOCOL_KEY(key) is not None


def _leads_to_text(shape: Shape, value: Any) -> bool:
    """Any other place that a format singles out is protocol, or is only ever edited whole."""
    return bool(shape.bound or (shape.signed and type(value) is not str))


def _in_list(path: Path, indexes: Indexes, position: int, item: Any, node: Node) -> Indexes:
    if node is not _NO_ROLES:
        # Gemini leaves out an index of 0.
        return indexes if indexes or type(item) is not dict or "index" in item else (("index", 0),)
    if not position or (path and path[-1] in _IN_SEQUENCE) or (type(item) is dict and "index" in item):
        return indexes
    return (*indexes, ("", position))


def _is_conversation(data: dict[str, Any]) -> bool:
    """Such as a row of a fine-tuning file."""
    return type(turns := data.get("messages") or data.get("contents")) is list and len(turns) > 1


def _is_batch_row(data: dict[str, Any]) -> bool:
    return not _BATCH_KEYS.isdisjoint(data) and any(
        keys <= data.keys() and any(type(data[key]) is dict for key in keys) for keys in _BATCH_ROWS
    )
