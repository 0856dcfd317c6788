"""The JSON tokenizer. It keeps positions, forgives what a cut-off or sloppy text lacks, and can go on with more."""

import json
import string
from typing import Final

from librt.strings import StringWriter
from mypy_extensions import i64

from leakguard.core import turns
from leakguard.core.views import View
from leakguard.letters import CharSet

Token = int
"""One of the names below, or the code of a bracket, colon or comma."""
END: Final = 0
STRING: Final = 1
OPEN_STRING: Final = 2
"""One that the text ends in."""
SCALAR: Final = 3
NOT_JSON: Final = 4
OPEN_OBJECT: Final = ord("{")
CLOSE_OBJECT: Final = ord("}")
OPEN_ARRAY: Final = ord("[")
CLOSE_ARRAY: Final = ord("]")
COLON: Final = ord(":")
COMMA: Final = ord(",")

SPACE: Final = CharSet(" \t\r\n")
_MARKS: Final = CharSet("{}[]:,")
_IN_SCALAR: Final = CharSet(string.ascii_letters + string.digits + "+-.")
_BEFORE_LINE_END: Final = CharSet(" \t\r")
_AFTER_SCALAR: Final = CharSet(",]}\n")
_HEX: Final = CharSet(string.hexdigits)
_WORDS: Final[dict[str, object]] = {word: json.loads(word) for word in "true false null NaN Infinity -Infinity".split()}
_ESCAPED: Final = '"\\/bfnrt'
_UNESCAPED: Final = '"\\/\b\f\n\r\t'
_LONGEST_INTEGER: Final = 4000


class Digits:
    """A number that JSON or `int` does not allow, kept as written."""

    def __init__(self, token: str) -> None:
        self._token = token

    def __str__(self) -> str:
        return self._token


class Tokenizer:
    def __init__(self, text: str, position: int = 0) -> None:
        self.text = text
        self.start: i64 = position
        self.end: i64 = position
        """Of the last token. The next is read from here."""
        self.may_go_on = False
        """Whether more text could change the last token."""
        self._has_escapes = False
        self._read_up_to: i64 = 0
        """Within an open string, so that it is not read again from its start."""

    def next(self) -> Token:
        text, start = self.text, self.end
        while start < len(text) and SPACE.has(ord(text[start])):
            start += 1
        self.start = self.end = start
        self.may_go_on = start == len(text)
        if self.may_go_on:
            return END
        code = ord(text[start])
        if code == ord('"'):
            return self._string()
        if _MARKS.has(code):
            self.end += 1
            return code
        return self._scalar()

    def again_with(self, more: str) -> None:
        """Take more text, and read the last token once more."""
        self.text += more
        self.end = self.start

    def more_of_string(self, more: str) -> Token:
        """Go on with an open string, whose start may have been forgotten."""
        self.text += more
        return self._string_from(self._read_up_to)

    def skip(self) -> None:
        """Go past what is no JSON."""
        self.end = self.start + 1
        while self.end < len(self.text) and _IN_SCALAR.has(ord(self.text[self.end])):
            self.end += 1

    def forget(self, length: int) -> None:
        """Drop the start of the text."""
        self.text = self.text[length:]
        self.start, self.end = self.start - length, self.end - length
        self._read_up_to = max(0, self._read_up_to - length)

    def string(self, token: Token) -> str:
        """The last token's content. An invalid escape is read as written."""
        end = self.end - 1 if token == STRING else self.end
        return unescaped(self.text, self.start + 1, end) if self._has_escapes else self.text[self.start + 1 : end]

    def scalar(self) -> object:
        token = self.text[self.start : self.end]
        if token in _WORDS:
            return _WORDS[token]
        digits = token.removeprefix("-")
        if len(digits) > _LONGEST_INTEGER or (digits.startswith("0") and digits[1:2].isdigit()):
            return Digits(token)
        return int(token) if digits.isdigit() else float(token)

    def _string(self) -> Token:
        if self._read_up_to > self.start:
            return self._string_from(self._read_up_to)
        self._has_escapes = False
        return self._string_from(self.start + 1)

    def _string_from(self, position: i64) -> Token:
        text = self.text
        quote: i64 = text.find('"', position)
        while quote >= 0 and _is_escaped(text, position, quote):
            quote = text.find('"', quote + 1)
            turns.did(1)
        self.may_go_on = quote < 0
        self.end = len(text) if self.may_go_on else quote + 1
        self._has_escapes = self._has_escapes or text.find("\\", position, self.end) >= 0
        self._read_up_to = self.end - i64(_is_escaped(text, position, self.end)) if self.may_go_on else i64(0)
        return OPEN_STRING if self.may_go_on else STRING

    def _scalar(self) -> Token:
        text, end = self.text, self.start
        while end < len(text) and _IN_SCALAR.has(ord(text[end])):
            end += 1
        after = end
        while after < len(text) and _BEFORE_LINE_END.has(ord(text[after])):
            after += 1
        self.may_go_on = after == len(text)
        if not (self.may_go_on or _AFTER_SCALAR.has(ord(text[after]))):
            return NOT_JSON
        if not (_is_number(text, self.start, end) or text[self.start : end] in _WORDS):
            return NOT_JSON
        self.end = end
        return SCALAR


def _is_escaped(text: str, start: i64, position: i64) -> bool:
    first = position
    while first > start and ord(text[first - 1]) == ord("\\"):
        first -= 1
    return (position - first) & 1 == 1


def _is_number(text: str, start: i64, end: i64) -> bool:
    position = _after_digits(text, start + 1 if start < end and text[start] == "-" else start, end)
    if 0 < position < end and text[position] == ".":
        position = _after_digits(text, position + 1, end)
    if 0 < position < end - 1 and text[position] in "eE":
        position = _after_digits(text, position + (2 if text[position + 1] in "+-" else 1), end)
    return position == end


def _after_digits(text: str, start: i64, end: i64) -> i64:
    """-1 if there is none."""
    position = start
    while position < end and ord("0") <= ord(text[position]) <= ord("9"):
        position += 1
    return position if position > start else i64(-1)


def unescaped(text: str, start: i64, end: i64) -> str:
    plain = StringWriter()
    while start < end:
        code: i64 = ord(text[start])
        length = _escape_length(text, start, end) if code == ord("\\") else i64(1)
        plain.append(_escaped_code(text, start, length) if length > 1 else code)
        start += length
        turns.did(1)
    return plain.getvalue()


def string_view(text: str, start: int, end: int) -> View:
    """The content of a string, given the span between its quotes."""
    view = View(text, start)
    position = text.find("\\", start, end)
    while position >= 0:
        length = _escape_length(text, position, end)
        if length > 1:
            view.replace(position, position + length, chr(_escaped_code(text, position, length)))
        position = text.find("\\", position + length, end)
    return view.finish(end)


def before_open_escape(text: str, start: int) -> int:
    """How far the content of an open string can be read: not into an escape that more text could finish."""
    position = text.find("\\", start)
    while position >= 0:
        length = _escape_length(text, position, len(text))
        rest = text[position + length : position + length + 6]
        if length == 1 and (not rest or (rest[0] == "u" and len(rest) < 5)):
            return position
        if length == 6 and _is_high_half(_unit(text, position)) and len(rest) < 6 and "\\u".startswith(rest[:2]):
            return position
        position = text.find("\\", position + length)
    return len(text)


def escaped(text: str) -> str:
    is_plain = all(ord(" ") <= ord(char) <= ord("~") and char != '"' and char != "\\" for char in text)
    return text if is_plain else json.dumps(text)[1:-1]


def _escape_length(text: str, start: i64, end: i64) -> i64:
    """1 for a backslash that begins no escape, and 12 for a pair of surrogates."""
    if start + 1 < end and text[start + 1] in _ESCAPED:
        return 2
    if not _is_unit(text, start, end):
        return 1
    is_pair = _is_high_half(_unit(text, start)) and _is_unit(text, start + 6, end)
    return 12 if is_pair and 0xDC00 <= _unit(text, start + 6) <= 0xDFFF else 6


def _escaped_code(text: str, start: i64, length: i64) -> i64:
    if length == 2:
        return ord(_UNESCAPED[_ESCAPED.find(text[start + 1])])
    first = _unit(text, start)
    return first if length == 6 else 0x10000 + (first - 0xD800 << 10) + _unit(text, start + 6) - 0xDC00


def _is_unit(text: str, start: i64, end: i64) -> bool:
    if start + 6 > end or text[start] != "\\" or text[start + 1] != "u":
        return False
    return all(_HEX.has(ord(text[index])) for index in range(start + 2, start + 6))


def _unit(text: str, start: i64) -> i64:
    unit: i64 = 0
    for index in range(start + 2, start + 6):
        code: i64 = ord(text[index])
        unit = unit * 16 + (code - ord("0") if code <= ord("9") else (code | 0x20) - ord("a") + 10)
    return unit


def _is_high_half(unit: i64) -> bool:
    return 0xD800 <= unit <= 0xDBFF
