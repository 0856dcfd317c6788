"""Python values beyond JSON's: how each is read, and put back together."""

import copy
import dataclasses
from collections import deque
from collections.abc import Callable, Mapping
from datetime import date, time, timedelta
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network
from pathlib import PurePath
from typing import Any, NamedTuple
from uuid import UUID

from pydantic import BaseModel

from leakguard import limits
from leakguard.core.tokens import Digits
from leakguard.errors import Withheld
from leakguard.formats.forms import Deferred

_PRINTABLE = (
    *(float, date, time, timedelta, Decimal, Fraction, UUID, PurePath, Digits),
    *(IPv4Address, IPv6Address, IPv4Network, IPv6Network),
)


class Unpacked(NamedTuple):
    items: dict[Any, Any] | list[Any]
    rebuild: Callable[[Any], Any]
    aliases: Mapping[str, str] = {}
    """The names under which fields are serialised."""


def text_of(value: object) -> str | None:
    """A single value as text; None for a container, or a type that cannot be read."""
    if isinstance(value, Enum):
        return text_of(value.value)
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, bytes | bytearray):
        return _decode(value)
    if isinstance(value, int):
        return str(Decimal(value))
    if isinstance(value, _PRINTABLE):
        return str(value)
    if type(value).__module__.startswith("pydantic") and not isinstance(value, BaseModel):
        if hasattr(value, "get_secret_value"):
            return text_of(value.get_secret_value())
        if hasattr(value, "unicode_string") or hasattr(value, "email"):
            return str(value)
    return None


def key_text(key: object) -> str:
    if type(key) is str:
        return key
    text = text_of(key)
    return " ".join(leaves(plain(key))) if text is None else text


def like(original: object, text: str) -> object:
    """Edited text in the original's type where that is bytes, and otherwise as a string."""
    return type(original)(text.encode()) if type(original) in (bytes, bytearray) else text  # type: ignore[call-arg]


def unpack(value: Any) -> Unpacked:
    if isinstance(value, BaseModel):
        return _unpack_model(value)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        fields = {field.name: getattr(value, field.name, None) for field in dataclasses.fields(value)}
        fields |= getattr(value, "__dict__", {})
        return Unpacked(dict(fields), lambda items: _with_attributes(value, dict.fromkeys(fields) | items))
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        names = value._fields
        return Unpacked(dict(zip(names, value, strict=True)), lambda new: type(value)(*map(new.get, names)))
    if isinstance(value, Mapping):
        return Unpacked(dict(value), lambda items: _with_items(value, items))
    if isinstance(value, list | tuple | set | frozenset | deque):
        return Unpacked(list(value), type(value))
    if isinstance(value, Enum):
        return Unpacked([value.value], lambda items: value if items == [value.value] else next(iter(items), None))
    raise Withheld(f"a value of type {type(value).__name__} cannot be read; convert it to text or a dict first")


def plain(value: object, depth: int = 0) -> Any:
    """The value in JSON's types."""
    if value is None or type(value) in (str, int, float, bool):
        return value
    if isinstance(value, Deferred):
        return plain(value.parsed(), depth)
    if (text := text_of(value)) is not None:
        return text
    if depth > limits.MAX_DEPTH:
        raise too_deep()
    items = value if type(value) is dict or type(value) is list else unpack(value).items
    if isinstance(items, list):
        return [plain(item, depth + 1) for item in items]
    return {key if isinstance(key, str) else str(key): plain(item, depth + 1) for key, item in items.items()}


def leaves(value: object) -> list[str]:
    """The text of each string and number in a plain value."""
    found: list[str] = []
    _add_leaves(value, found)
    return found


def _add_leaves(value: object, found: list[str]) -> None:
    if isinstance(value, dict):
        for member in value.values():
            _add_leaves(member, found)
    elif isinstance(value, list):
        for element in value:
            _add_leaves(element, found)
    elif value is not None and not isinstance(value, bool):
        found.append(str(value))


def too_deep() -> Withheld:
    return Withheld(f"the response is nested more than {limits.MAX_DEPTH} levels deep, or contains itself")


def _decode(data: bytes | bytearray) -> str:
    try:
        text = data.decode()
    except UnicodeDecodeError as error:
        raise Withheld(f"the bytes are not UTF-8 text (at offset {error.start}), so they cannot be read") from None
    if "\0" in text:
        raise Withheld("the bytes hold a NUL, so they are binary or UTF-16; only UTF-8 text can be read")
    return text


def _with_attributes(original: Any, items: dict[str, Any]) -> Any:
    clone = copy.copy(original)
    for name, item in items.items():
        object.__setattr__(clone, name, item)
    return clone


def _with_items(original: Mapping[Any, Any], items: dict[Any, Any]) -> Any:
    if not isinstance(original, dict):
        return items
    clone = copy.copy(original)
    clone.clear()
    for key, item in items.items():
        clone[key] = item
    return clone


def _unpack_model(model: BaseModel) -> Unpacked:
    declared = type(model).model_fields
    computed = {name: getattr(model, name) for name in type(model).model_computed_fields}
    extra = model.__pydantic_extra__

    def rebuild(items: dict[str, Any]) -> BaseModel:
        clone = model.model_copy()
        stored = {name: items.get(name) for name in model.__dict__ if name in declared or name in items}
        object.__setattr__(clone, "__dict__", stored)
        if extra is not None:
            rest = {name: item for name, item in items.items() if name not in stored and name not in computed}
            object.__setattr__(clone, "__pydantic_extra__", rest)
        for name, before in computed.items():
            if items.get(name) != before and getattr(clone, name) == before:
                raise Withheld("a computed field holds a finding and cannot be edited; filter model_dump() instead")
        return clone

    aliases = {name: alias for name, info in declared.items() if (alias := info.serialization_alias or info.alias)}
    return Unpacked({**model.__dict__, **(extra or {}), **computed}, rebuild, aliases)
