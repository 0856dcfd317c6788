"""The common tree that every schema reader gives."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple


class Position(NamedTuple):
    file: Path
    line: int
    column: int


Locate = Callable[[], Position]
"""Few places are ever reported, so a position is worked out only when asked for."""


@dataclass(slots=True, eq=False)
class Type:
    kind: str = "any"
    """`object`, `array`, `map`, `string`, `integer`, `number`, `boolean`, `any` or `unread`."""
    name: str = ""
    fields: list["Field"] = field(default_factory=list)
    members: list["Type"] = field(default_factory=list)
    """Elements, alternatives and bases: types whose values stand where this one's do."""
    format: str = ""
    is_open: bool = False
    """Whether an object may have properties that are not declared."""
    is_closed: bool = False
    """Whether its values come from a fixed list."""
    examples: list[Any] = field(default_factory=list)
    locate: Locate | None = None
    """Of a reference that could not be followed."""

    def alternatives(self) -> list["Type"]:
        """This type, and all that stands where it does."""
        found = {self: None}
        pending = [self]
        while pending:
            fresh = [member for member in pending.pop().members if member not in found]
            found |= dict.fromkeys(fresh)
            pending += fresh
        return list(found)

    def inner(self) -> Iterator["Type"]:
        yield from self.members
        yield from (item.type for item in self.fields)


@dataclass(slots=True, eq=False)
class Field:
    name: str
    type: Type
    locate: Locate
    is_required: bool = False
    waiver: str | None = None
    """The reason given in the schema itself, where it can have no comment."""


@dataclass(slots=True, eq=False)
class Operation:
    name: str
    returns: list[Type]
    locate: Locate
    takes: list[Field] = field(default_factory=list)
    """What the caller sends."""
    tells_apart: list[str] = field(default_factory=list)
    """Statuses or results that could tell a known person from an unknown one."""
    tool: str | None = None
    """Set where `returns` holds what a model writes into this tool's arguments."""
    waiver: str | None = None


def is_input_name(name: str) -> bool:
    """In a file without routes or services, only a type's name says that it is a request's."""
    return name.endswith(("Request", "Req", "Input", "Params"))
