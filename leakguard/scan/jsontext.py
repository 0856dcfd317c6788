"""JSON as text: whole, fenced in prose, or cut off. Keeps positions, and every duplicate key."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from leakguard import limits
from leakguard.scan.spelling import View, rewritten

STRING_BODY = re.compile(r'(?:[^"\\]++|\\.)*+', re.DOTALL)
TOKEN = re.compile(
    r"""[ \t\r\n]*+(?:
        (?P<string>"(?:[^"\\]++|\\.)*+(?:(?P<closed>")|\\?\Z))
      | (?P<scalar>(?:-?\d++(?:\.\d++)?+(?:[eE][+-]?\d++)?+|true|false|null|NaN|-?Infinity)
                   (?=[ \t\r]*+(?:[,\]}\n]|\Z)))
      | (?P<mark>[][{}:,]))""",
    re.VERBOSE | re.DOTALL | re.ASCII,
)
# An array counts only at the start of a line: elsewhere its strings read the same as prose.
OBJECT = re.compile(r'\{(?=\s*+"(?:[^"\\]|\\.){0,500}+"\s*+:)')
_ARRAY = re.compile(r'\n[ \t\ufeff]*+\[(?=\s*+["\d{\[-])')
OPENER = re.compile(rf"{OBJECT.pattern}|(?:\A|(?<=\n)){_ARRAY.pattern[2:]}")
CUE = r"% *\."
"""In the prefilter's alphabet: fires where an object may open. Other JSON reads like prose until edited."""
_ESCAPE = re.compile(r'\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}|\\u[0-9a-fA-F]{4}|\\["\\/bfnrt]')
_WHOLE_STRING = re.compile(r'\s*+("(?=[^"\n]*\\)(?:[^"\\\n]++|\\.)*+")\s*+')


class Duplicate(str):
    """A key that its object already has. Equal only to itself, so both members stay in a dict."""

    __slots__ = ()
    __hash__ = object.__hash__

    def __eq__(self, other: object) -> bool:
        return self is other


@dataclass(slots=True)
class Member:
    start: int
    key_end: int
    value_start: int
    end: int
    inner: "Container | None" = None
    body_end: int = 0
    """For a string, where its closing quote is or would be."""


@dataclass(slots=True)
class Container:
    values: Any
    members: dict[Any, Member] = field(default_factory=dict)

    def add(self, key: str | None, value: Any, member: Member) -> None:
        if key is None:
            self.members[len(self.values)] = member
            self.values.append(value)
        else:
            key = Duplicate(key) if key in self.values else key
            self.members[key] = member
            self.values[key] = value


class Region:
    """One JSON value within a text."""

    __slots__ = ("_layout", "end", "start", "text", "value")

    def __init__(self, text: str, start: int, end: int, value: Any, layout: Container | None = None) -> None:
        self.text, self.start, self.end, self.value, self._layout = text, start, end, value, layout

    @property
    def is_whole_text(self) -> bool:
        return not (self.text[: self.start] + self.text[self.end :]).strip("\ufeff \t\r\n")

    @property
    def layout(self) -> Container:
        """A container whose one member is the value. Worked out only when something has to be edited."""
        if self._layout is None:
            self._layout = _read(self.text, self.start)[0]
        return self._layout


def may_hold_json(text: str) -> bool:
    has_array = "[" in text and _ARRAY.search(f"\n{text}")
    return bool(has_array or ("{" in text and OBJECT.search(text)) or _WHOLE_STRING.fullmatch(text))


def regions(text: str, *, fast: bool = True) -> Iterator[Region]:
    whole_string = _WHOLE_STRING.fullmatch(text)
    if whole_string:
        layout, end = _read(text, whole_string.start(1))
        yield Region(text, whole_string.start(1), end, layout.values[0], layout)
        return
    position = 0
    while opener := OPENER.search(text, position):
        start = opener.end() - 1
        if fast:
            try:
                value, position = STRICT_DECODER.raw_decode(text, start)
            except (ValueError, RecursionError):
                # Each failure costs a pass over the text to find its line, so one is enough.
                fast = False
            else:
                yield Region(text, start, position, value)
                continue
        layout, position = _read(text, start)
        if layout.values and layout.values[0]:
            yield Region(text, start, position, layout.values[0], layout)
        else:
            position = start + 1


def loads(text: str) -> Any:
    """Like `json.loads`, but a repeated key does not hide the earlier one."""
    return KEEPING_DECODER.decode(text)


def string_view(text: str, start: int, end: int) -> View:
    """The content of a string, given the span between its quotes. An invalid escape is read as written."""
    return rewritten(text, _ESCAPE, _unescape, start, end)


def decode_string(body: str) -> str:
    return _ESCAPE.sub(lambda match: _unescape(match[0]), body) if "\\" in body else body


def encode_string(text: str) -> str:
    return json.dumps(text)[1:-1]


def decode_scalar(token: str) -> Any:
    try:
        return json.loads(token)
    except ValueError:
        # Leading zeros, or more digits than `int` takes.
        return Digits(token)


class Digits:
    """A number that JSON does not allow, kept as written."""

    def __init__(self, token: str) -> None:
        self._token = token

    def __str__(self) -> str:
        return self._token


def _unescape(escape: str) -> str:
    return str(json.loads(f'"{escape}"'))


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        raise ValueError("duplicate key")
    return members


def _all_members(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        members = {}
        for key, value in pairs:
            members[Duplicate(key) if key in members else key] = value
    return members


STRICT_DECODER = json.JSONDecoder(object_pairs_hook=_unique)
KEEPING_DECODER = json.JSONDecoder(object_pairs_hook=_all_members, strict=False)


def _read(text: str, position: int) -> tuple[Container, int]:
    """Read one value for as long as the text is JSON. It ends after the last member that could be read."""
    top = Container([])
    stack: list[tuple[Container, Member | None]] = [(top, None)]
    end = position
    while token := TOKEN.match(text, position):
        container, holder = stack[-1]
        if token["mark"] == "," and container.members:
            position = token.end()
            continue
        if token["mark"] in ("]", "}") and holder:
            holder.end = end = position = token.end()
            stack.pop()
        else:
            member = _read_member(text, token, container, len(stack) < limits.MAX_DEPTH)
            if member is None:
                break
            end = position = member.end
            if member.inner:
                stack.append((member.inner, member))
        if len(stack) == 1:
            break
    for _, holder in stack:
        if holder:
            holder.end = end
    return top, end


def _read_member(text: str, token: re.Match[str], container: Container, may_nest: bool) -> Member | None:
    start, key, key_end = token.start(token.lastgroup or 0), None, 0
    if type(container.values) is dict:
        colon = TOKEN.match(text, token.end()) if token["closed"] else None
        value_token = TOKEN.match(text, colon.end()) if colon and colon["mark"] == ":" else None
        if value_token is None:
            return None
        key, key_end, token = decode_string(token["string"][1:-1]), token.end(), value_token
    member = Member(start, key_end, token.start(token.lastgroup or 0), token.end())
    if token["string"]:
        member.body_end = token.end() - bool(token["closed"])
        value: Any = decode_string(text[member.value_start + 1 : member.body_end])
    elif token["scalar"]:
        value = decode_scalar(token["scalar"])
    elif token["mark"] in "[{" and may_nest:
        member.inner = Container([] if token["mark"] == "[" else {})
        value = member.inner.values
    else:
        return None
    container.add(key, value, member)
    return member
