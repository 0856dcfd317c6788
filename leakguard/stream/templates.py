"""Nearly every event of a provider's stream is the one before it with other text. Those are not parsed again.

A template is an event's bytes with holes: one for its piece, and one for each protocol field, whose form is tested.
"""

import json
from typing import Final

from mypy_extensions import i64

from leakguard.core import tokens
from leakguard.core.jsontext import layout_of
from leakguard.core.tokens import Tokenizer
from leakguard.formats.shapes import EACH, Shape
from leakguard.stream.channel import Channel, Slot
from leakguard.stream.layout import INDEX_KEYS, Layout, Node, Path

_STRICT: Final = json.JSONDecoder()
_DECIDING_KEYS: Final = frozenset([*INDEX_KEYS, "id", "object", "type", "role", "event_kind"])
_NO_ROLES: Final = Node()
LONGEST_EVENT: Final = 4096


class _Hole:
    def __init__(self, start: int, end: int, shape: Shape | None) -> None:
        self.start, self.end = start, end
        self.shape = shape
        """None for the piece."""
        self.before = ""


class Template:
    def __init__(self, text: str, holes: list[_Hole], channel: Channel, path: Path, layout: Layout) -> None:
        self.channel, self.path, self.layout = channel, path, layout
        self._holes = holes
        position = 0
        for hole in holes:
            hole.before, position = text[position : hole.start], hole.end
        self._after = text[position:]
        self.clean_at = -1
        """How many values the stream had learnt when such an event, but for its piece, was last found clean."""

    def piece_of(self, text: str) -> str:
        """Empty if the event does not fit."""
        piece = ""
        reader = Tokenizer(text)
        for hole in self._holes:
            if not _stands_at(text, reader.end, hole.before):
                return ""
            reader.end += len(hole.before)
            value = _valid_value(reader)
            if hole.shape is None and type(value) is str:
                piece = value
            elif hole.shape is None or not hole.shape.has_form(value):
                return ""
        return piece if len(text) - reader.end == len(self._after) and text.endswith(self._after) else ""


def template_of(
    text: str, source: str, data: object, slot: Slot, layout: Layout, markers: frozenset[str]
) -> Template | None:
    """`source` is the JSON of `data` within the event's `text`, and `slot` is its piece."""
    start = text.find(source)
    if start < 0 or len(text) > LONGEST_EVENT or not text.endswith("\n"):
        return None
    finder = _HoleFinder(text, slot.path, markers)
    finder.visit(data, start, (), layout.format.root, layout.root)
    has_piece = any(hole.shape is None for hole in finder.holes)
    return Template(text, finder.holes, slot.channel, slot.path, layout) if has_piece else None


class _HoleFinder:
    def __init__(self, text: str, piece_path: Path, markers: frozenset[str]) -> None:
        self._text, self._piece_path, self._markers = text, piece_path, markers
        self.holes: list[_Hole] = []

    def visit(self, holder: object, start: int, path: Path, shape: Shape | None, node: Node) -> None:
        if isinstance(holder, dict):
            items: list[tuple[object, object]] = list(holder.items())
        elif isinstance(holder, list):
            items = list(enumerate(holder))
        else:
            return
        members = layout_of(self._text, start + 1, isinstance(holder, dict), 0)
        for (key, value), member in zip(items, members, strict=False):
            step = key if isinstance(key, str) else EACH
            inner, child = shape.child(step) if shape else None, node.children.get(step, _NO_ROLES)
            # What says which text an event belongs to, or of which format it is, has to be the same.
            decides = bool(child.roles) or key in _DECIDING_KEYS or (not path and key in self._markers)
            if (*path, key) == self._piece_path:
                self.holes.append(_Hole(member.value_start, member.end, None))
            elif isinstance(value, (dict, list)):
                self.visit(value, member.value_start, (*path, key), inner, child)
            elif inner is not None and inner.has_form(value) and not (decides or inner.is_special):
                self.holes.append(_Hole(member.value_start, member.end, inner))


def _stands_at(text: str, start: i64, wanted: str) -> bool:
    return text[start : start + len(wanted)] == wanted


def _valid_value(reader: Tokenizer) -> object:
    """A string or a number that the standard parser would read in the same way; else None."""
    expected = reader.end
    token = reader.next()
    if reader.start != expected or token not in (tokens.STRING, tokens.SCALAR):
        return None
    if token == tokens.SCALAR:
        return reader.scalar()
    for index in range(reader.start, reader.end):
        code: i64 = ord(reader.text[index])
        if code < ord(" ") or code == ord("\\"):
            try:
                return _STRICT.raw_decode(reader.text, reader.start)[0]
            except ValueError:
                return None
    return reader.string(token)
