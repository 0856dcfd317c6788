"""Replacements in a text."""

from enum import Enum
from os.path import commonprefix
from typing import Final

from mypy_extensions import mypyc_attr

from leakguard.core import turns

_MOST_PARTS: Final = 4096

Extent = tuple[int, int]
"""A start and an end."""


class _Removal(Enum):
    REMOVE = "remove"


REMOVE: Final = _Removal.REMOVE
"""Returned by an action to drop a field, an element or a piece of text."""


@mypyc_attr(acyclic=True)
class Splice:
    def __init__(self, start: int, end: int, text: str) -> None:
        self.start, self.end, self.text = start, end, text

    def __lt__(self, other: "Splice") -> bool:
        turns.did(1)
        return self.start < other.start or (self.start == other.start and self.end < other.end)


def in_order(splices: list[Splice]) -> list[Splice]:
    for index in range(1, len(splices)):
        if splices[index].start <= splices[index - 1].start:
            return sorted(splices)
    return splices


def spliced(text: str, splices: list[Splice]) -> str:
    blocks: list[str] = []
    parts: list[str] = []
    position = 0
    for splice in in_order(splices):
        parts.append(text[position : splice.start])
        parts.append(splice.text)
        position = max(position, splice.end)
        if len(parts) > _MOST_PARTS:
            blocks.append("".join(parts))
            parts.clear()
            turns.did(turns.TURN)
    parts.append(text[position:])
    return "".join(blocks + parts if blocks else parts)


def changed_part(before: str, after: str) -> Splice:
    """The one splice that turns `before` into `after`."""
    head = len(commonprefix([before, after]))
    tail = len(commonprefix([before[head:][::-1], after[head:][::-1]]))
    return Splice(head, len(before) - tail, after[head : len(after) - tail])
