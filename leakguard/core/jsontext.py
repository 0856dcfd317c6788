"""JSON as text: whole, fenced in prose, or cut off. Keeps every duplicate key, and can say where each member is."""

import json
from typing import Any, Final

from mypy_extensions import mypyc_attr

from leakguard import limits
from leakguard.core import tokens, turns
from leakguard.core.openers import next_opener, start_of_whole_string
from leakguard.core.tokens import Token, Tokenizer
from leakguard.formats.forms import Deferred
from leakguard.letters import CharSet
from leakguard.strings import Duplicate

BATCH: Final = 1 << 15
"""How much of a long text is kept parsed at a time."""
_MOST_PARSED_MEMBERS: Final = 256
_LARGEST_PARSED_NUMBER: Final = 999
_AROUND_JSON: Final = CharSet("\ufeff \t\r\n")
_MOST_SHARED_KEYS: Final = 4096
_ENDLESS: Final = 1 << 40
_NOTHING: Final = object()


@mypyc_attr(acyclic=True)
class Member:
    """Where a member or an element stands in its text."""

    def __init__(self, start: int, key_end: int, value_start: int, end: int, content_end: int) -> None:
        self.start, self.key_end, self.value_start, self.end = start, key_end, value_start, end
        self.content_end = content_end
        """For a string, where its closing quote is or would be."""


@mypyc_attr(acyclic=True)
class Unparsed(Deferred):
    """Stands in a long container for a short item."""

    def __init__(self, text: str, start: int, end: int) -> None:
        self.text, self.start, self.end = text, start, end

    def parsed(self) -> object:
        return parsed([self])[0]

    def member(self) -> Member:
        return Member(self.start, self.start, self.start, self.end, self.end - (self.text[self.start] == '"'))


class Region:
    """One JSON value within a text."""

    def __init__(self, text: str, start: int, end: int, value: object) -> None:
        self.text, self.start, self.end, self.value = text, start, end, value
        self.content_end = end
        self.earlier: dict[object, object] | None = None
        """If it is some members of a stream's object, without braces: the keys that came before them."""

    def is_whole_text(self) -> bool:
        return _is_only_space(self.text, self.end, len(self.text)) and _is_only_space(self.text, 0, self.start)


def _is_only_space(text: str, start: int, end: int) -> bool:
    return all(_AROUND_JSON.has(ord(text[index])) for index in range(start, end))


class _Reader:
    """Reads for as long as the text is JSON. It ends after the last member that could be read."""

    def __init__(self, text: str, position: int, keeps_values: bool) -> None:
        self.tokens = Tokenizer(text, position)
        self.end = position
        self._keeps_values = keeps_values
        self._has_stopped = False
        self._keys: dict[str, str] = {}
        self._limit: int = _ENDLESS
        self._defers = False

    def region_at(self, start: int, longest: int = _ENDLESS, defers: bool = False) -> Region | None:
        """It breaks off soon after `longest` characters."""
        self.tokens, self.end = Tokenizer(self.tokens.text, start), start
        self._has_stopped, self._limit, self._defers = False, start + longest, defers
        token = self.tokens.next()
        value = self.value(token, 0)
        if value is _NOTHING:
            return None
        region = Region(self.tokens.text, start, self.end, value)
        region.content_end -= token == tokens.STRING
        return region

    def value(self, token: Token, depth: int) -> object:
        value: object = None
        if token in (tokens.STRING, tokens.OPEN_STRING):
            value = self.tokens.string(token) if self._keeps_values else None
        elif token == tokens.SCALAR:
            value = self.tokens.scalar() if self._keeps_values else None
        elif token not in (tokens.OPEN_OBJECT, tokens.OPEN_ARRAY) or depth + 1 >= limits.MAX_DEPTH:
            self._has_stopped = True
            return _NOTHING
        self.end = self.tokens.end
        if token in (tokens.OPEN_OBJECT, tokens.OPEN_ARRAY):
            return self.container(token == tokens.OPEN_OBJECT, depth + 1, None)
        return value

    def container(self, is_object: bool, depth: int, layout: list[Member] | None) -> object:
        """From just inside its bracket."""
        members: dict[object, object] = {}
        elements: list[object] = []
        is_empty = True
        while not self._has_stopped and self.end <= self._limit:
            token = self.tokens.next()
            if token == tokens.COMMA and not is_empty:
                continue
            if token in (tokens.CLOSE_OBJECT, tokens.CLOSE_ARRAY):
                self.end = self.tokens.end
                break
            start, key_end, key = self.tokens.start, self.tokens.end, ""
            if is_object:
                key = self._key() if token == tokens.STRING else ""
                has_key = token == tokens.STRING and self.tokens.next() == tokens.COLON
                token = self.tokens.next() if has_key else tokens.NOT_JSON
            value_start = self.tokens.start
            value = self.value(token, depth)
            if value is _NOTHING:
                break
            is_empty = False
            if layout is not None:
                layout.append(Member(start, key_end, value_start, self.end, self.end - (token == tokens.STRING)))
            if self._defers and self._may_wait(value, token, len(members) if is_object else -1, value_start):
                value = Unparsed(self.tokens.text, value_start, self.end)
            if self._keeps_values and is_object:
                members[Duplicate(key) if key in members else key] = value
            elif self._keeps_values:
                elements.append(value)
            turns.did_one()
        return members if is_object else elements

    def _may_wait(self, value: object, token: Token, members: int, start: int) -> bool:
        """Not what tells a format, an embedding or a member's neighbours. `members` is -1 in an array."""
        if self._has_stopped or self.end - start > BATCH or 0 <= members < _MOST_PARSED_MEMBERS:
            return False
        if isinstance(value, (int, float)):
            return abs(value) > _LARGEST_PARSED_NUMBER
        return token in (tokens.OPEN_OBJECT, tokens.OPEN_ARRAY) or (members < 0 and token == tokens.STRING)

    def _key(self) -> str:
        """Records repeat their keys, and one copy of each will do."""
        if not self._keeps_values:
            return ""
        key = self.tokens.string(tokens.STRING)
        return self._keys.setdefault(key, key) if len(self._keys) < _MOST_SHARED_KEYS else self._keys.get(key, key)


def region_at(text: str, start: int) -> Region | None:
    return _Reader(text, start, True).region_at(start)


def parsed(items: list[Unparsed]) -> list[object]:
    """They are of one text."""
    reader = _Reader(items[0].text, 0, True)
    regions = [reader.region_at(item.start) for item in items]
    return [region.value for region in regions if region is not None]


def bare_members(text: str, earlier: dict[object, object]) -> Region:
    reader = _Reader(text, 0, True)
    value = reader.container(True, 1, None)
    region = Region(text, 0, reader.end, value)
    region.earlier = earlier
    return region


def layout_of(text: str, inside: int, is_object: bool, depth: int) -> list[Member]:
    """The members of the container whose content begins at `inside`, and which lies `depth` containers deep."""
    layout: list[Member] = []
    _Reader(text, inside, False).container(is_object, depth, layout)
    return layout


def next_regions(text: str, position: int, is_batch: bool = False) -> list[Region]:
    """All that follow or, for a batch, either as many as fill it or one that is longer.

    In a longer one, the short items of arrays and large objects are `Unparsed`.
    """
    reader = _Reader(text, position, True)
    start = start_of_whole_string(text) if position == 0 else -1
    if start >= 0 and (whole := reader.region_at(start)) is not None:
        return [whole]
    found: list[Region] = []
    room = longest = BATCH if is_batch else _ENDLESS
    start = next_opener(text, position)
    while start >= 0:
        region = reader.region_at(start, longest)
        if region is None or not region.value:
            start = next_opener(text, start + 1)
            continue
        room -= region.end - start
        if room < 0 and found:
            break
        if room < 0:
            region = reader.region_at(start, _ENDLESS, True)
            assert region is not None
            return [region]
        found.append(region)
        start = next_opener(text, region.end)
    return found


class ObjectEnds:
    """Finds where each of a row of objects ends, in bytes that arrive in pieces."""

    def __init__(self) -> None:
        self._tokens = Tokenizer("")
        self._is_in_string = False
        self._depth = 0

    def within(self, data: bytes) -> list[int]:
        reader, ends = self._tokens, []
        # All of JSON's own characters are ASCII, so a character for each byte will do.
        more, offset = data.decode("latin-1"), len(reader.text)
        if self._is_in_string:
            token = reader.more_of_string(more)
        else:
            reader.again_with(more)
            token = reader.next()
        while token not in (tokens.END, tokens.OPEN_STRING):
            if token == tokens.NOT_JSON:
                reader.skip()
            elif token == tokens.OPEN_OBJECT:
                self._depth += 1
            elif token == tokens.CLOSE_OBJECT:
                self._depth = max(0, self._depth - 1)
                if not self._depth:
                    ends.append(int(reader.end) - offset)
            token = reader.next()
        self._is_in_string = token == tokens.OPEN_STRING
        reader.forget(max(0, len(reader.text) - 1) if self._is_in_string else len(reader.text))
        return ends


def _unique(pairs: list[tuple[str, object]]) -> dict[str, object]:
    members = dict(pairs)
    if len(members) < len(pairs):
        raise ValueError("duplicate key")
    return members


def _all_members(pairs: list[tuple[str, object]]) -> dict[str, object]:
    members: dict[str, object] = {}
    for key, value in pairs:
        members[Duplicate(key) if key in members else key] = value
    return members


# For input that has to be valid JSON, the standard parser is the judge.
STRICT_DECODER: Final = json.JSONDecoder(object_pairs_hook=_unique)
KEEPING_DECODER: Final = json.JSONDecoder(object_pairs_hook=_all_members, strict=False)


def loads(text: str) -> Any:
    """Like `json.loads`, but a repeated key does not hide the earlier one."""
    return KEEPING_DECODER.decode(text)
