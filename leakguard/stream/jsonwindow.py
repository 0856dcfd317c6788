"""A window on streamed JSON. Members leave one by one, and a long string goes through a window of its own.

Each piece is filtered behind an outline of the containers around it, so that rules see its keys and neighbours.
"""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from os.path import commonprefix
from typing import Protocol

from leakguard import limits
from leakguard.errors import Withheld
from leakguard.policy.names import joined
from leakguard.scan import jsontext
from leakguard.scan.fields import NAME_KEYS, PLAIN_KEY
from leakguard.stream.ledger import Ledger, Place

Release = tuple[str, str]
"""A piece of the input, and what leaves in its place."""

_SHORT_STRING = 48
_MOST_NEIGHBOURS = 48
_LONGEST_TOKEN = 1024
_SPACE = re.compile(r"[ \t\r\n]*+")
_UNFINISHED_SCALAR = re.compile(r"[-+.\w]*+[ \t\r]*+\Z")
_WHOLE_ESCAPES = re.compile(
    r'(?:[^"\\]++|\\u[dD][89abAB]..(?:\\u....|(?=[^\\]|\\[^u]))|\\u(?![dD][89abAB])[^"]{4}|\\u(?=.{0,3}")|\\[^u])*+',
    re.DOTALL,
)


class Window(Protocol):
    def feed(self, text: str) -> list[Release]: ...
    def close(self) -> list[Release]: ...


def changed_part(before: str, after: str) -> tuple[int, int, str]:
    """The one splice that turns `before` into `after`."""
    head = len(commonprefix([before, after]))
    tail = len(commonprefix([before[head:][::-1], after[head:][::-1]]))
    return head, len(before) - tail, after[head : len(after) - tail]


@dataclass
class _Frame:
    is_object: bool
    key: str | None = None
    has_colon: bool = False
    neighbours: dict[str, str | None] = field(default_factory=dict)


class JsonWindow:
    def __init__(self, ledger: Ledger, place: Place, window_at: Callable[[Place], Window]) -> None:
        self._ledger, self._place, self._window_at = ledger, place, window_at
        self._text = ""
        """From the last release onwards."""
        self._position = self._readable = 0
        self._frames: list[_Frame] = []
        self._outline = ""
        self._held_until: int | None = None
        """The number of open containers at which a finished value may leave again."""
        self._string: Window | None = None
        self._last_out = ""
        self._waiting: list[str] = []
        self._waiting_size = 0
        self._awaits_quote = False
        self.rest: str | None = None
        """What follows the JSON, once it has ended."""

    def feed(self, text: str) -> list[Release]:
        released: list[Release] = []
        self._waiting.append(text)
        self._waiting_size += len(text)
        if not self._awaits_quote or '"' in text:
            self._take_waiting()
            while self.rest is None and (self._read_string(released) if self._string else self._read_token(released)):
                pass
        if len(self._text) + self._waiting_size > limits.MAX_HELD:
            raise Withheld(f"a stream would have to hold more than {limits.MAX_HELD:,} characters of JSON")
        return released

    def close(self) -> list[Release]:
        released: list[Release] = []
        self._take_waiting()
        if self._string:
            self._position = len(self._text)
            self._through_string(self._string.close(), released)
        elif (token := jsontext.TOKEN.match(self._text, self._position)) and self._expects_value(token):
            self._readable = len(self._text)
        self._end(released)
        return released

    def _take_waiting(self) -> None:
        self._text += "".join(self._waiting)
        self._waiting, self._waiting_size, self._awaits_quote = [], 0, False

    def _expects_value(self, token: re.Match[str]) -> bool:
        frame = self._frames[-1] if self._frames else None
        return token["mark"] not in tuple("]},:") and not (frame and frame.is_object and not frame.has_colon)

    def _read_token(self, released: list[Release]) -> bool:
        text, frames = self._text, self._frames
        start = _SPACE.match(text, self._position).end()  # type: ignore[union-attr]
        if text[start : start + 1] == '"' and self._streams_string(start):
            return self._open_string(start, released)
        token = jsontext.TOKEN.match(text, start)
        if token and token["string"] and not token["closed"]:
            self._awaits_quote = len(text) - start > _SHORT_STRING + 1
            return False
        if not (token and (token["mark"] or token["string"])) and _UNFINISHED_SCALAR.match(text, start):
            return len(text) - start > _LONGEST_TOKEN and self._end(released)
        if token is None:
            return self._end(released)
        frame, mark = frames[-1] if frames else None, token["mark"]
        if frame and frame.is_object and not frame.has_colon and (token["string"] or mark == ":"):
            if (frame.key is None) != (mark is None):
                return self._end(released)
            frame.has_colon = mark == ":"
            if frame.key is None:
                self._name(frame, jsontext.decode_string(token["string"][1:-1]))
        elif mark in ("]", "}") and frame and frame.key is None:
            frames.pop()
            self._finish_value(token.end(), None, released)
            return bool(frames) or self._end(released)
        elif mark in ("[", "{") and self._expects_value(token) and len(frames) < limits.MAX_DEPTH:
            frames.append(_Frame(mark == "{"))
            self._readable = token.end()
        elif mark is None and self._expects_value(token):
            self._finish_value(token.end(), token["string"], released)
            return True
        elif not (mark == "," and frame and frame.key is None):
            return self._end(released)
        self._position = token.end()
        return True

    def _name(self, frame: _Frame, name: str) -> None:
        """A key that means something holds its value; one that depends on its neighbours holds them too."""
        frame.key = name
        fields = self._ledger.redactor.scanner.fields
        key = fields.keys.get(name) or fields.describe(name)
        if key is not PLAIN_KEY or fields.checks_every_path:
            waits = key.is_paired or key.needs_scan or any(meaning.needs_company for meaning in key.meanings)
            level = len(self._frames) - waits
            self._held_until = level if self._held_until is None else min(level, self._held_until)

    def _finish_value(self, end: int, string: str | None, released: list[Release]) -> None:
        self._position = self._readable = end
        if self._frames and (frame := self._frames[-1]).key is not None:
            if len(frame.neighbours) < _MOST_NEIGHBOURS and not self._ledger.openers.matcher.find([frame.key]).spans:
                is_name = string and len(string) < 80 and joined(frame.key) in NAME_KEYS
                frame.neighbours[frame.key] = jsontext.decode_string(string[1:-1]) if string and is_name else None
            frame.key, frame.has_colon = None, False
        if self._held_until is None or len(self._frames) <= self._held_until:
            self._held_until = None
            self._release(released)

    def _release(self, released: list[Release]) -> None:
        piece, outline = self._text[: self._readable], self._outline
        self._text, self._position, self._readable = (
            self._text[len(piece) :],
            max(0, self._position - len(piece)),
            0,
        )
        if piece:
            output = self._ledger.filter_text(outline + piece, self._place)
            if not output.startswith(outline):
                outline = commonprefix([output, self._ledger.filter_text(outline, self._place, is_trial=True)])
            output = output[len(outline) :]
            if self._last_out in ("{", "[") and output.lstrip().startswith(","):
                # The members before this one were removed.
                output = output.lstrip()[1:].lstrip()
            self._last_out = output.rstrip()[-1:] or self._last_out
            released.append((piece, output))
        self._outline = "".join(map(_outline_of, self._frames[:-1])) + "".join(map(_last_outline_of, self._frames[-1:]))

    def _end(self, released: list[Release]) -> bool:
        if not (self._outline or released or self._readable):
            self._readable = 1
        self._release(released)
        self.rest, self._text = self._text, ""
        return False

    def _streams_string(self, start: int) -> bool:
        frame = self._frames[-1] if self._frames else None
        if self._held_until is not None or frame is None or (frame.is_object and not frame.has_colon):
            return False
        body = jsontext.STRING_BODY.match(self._text, start + 1, start + _SHORT_STRING + 3)
        return body is not None and len(body[0]) > _SHORT_STRING

    def _open_string(self, start: int, released: list[Release]) -> bool:
        self._readable = self._position = start + 1
        self._release(released)
        steps = [0 if frame.key is None else frame.key for frame in self._frames]
        self._string = self._window_at(self._place._replace(steps=(*self._place.steps, *steps)))
        return True

    def _read_string(self, released: list[Release]) -> bool:
        assert self._string
        body = _WHOLE_ESCAPES.match(self._text, self._position)
        assert body
        self._position = body.end()
        self._through_string(self._string.feed(jsontext.decode_string(body[0])), released)
        if self._text[self._position : self._position + 1] != '"':
            return False
        self._through_string(self._string.close(), released)
        self._string, self._text = None, self._text[1:]
        released.append(('"', '"'))
        self._finish_value(0, None, released)
        return True

    def _through_string(self, inner: list[Release], released: list[Release]) -> None:
        """Turn releases of the string's content into releases of the JSON text, keeping its own escapes."""
        if not inner:
            return
        view = jsontext.string_view(self._text, 0, self._position)
        plain = written = 0
        for before, after in inner:
            end = view.original_end(plain + len(before)) if before else written
            output = self._text[written:end]
            if after != before:
                first, last, replacement = changed_part(before, after)
                first, last = view.original_start(plain + first), view.original_start(plain + last)
                encoded = json.dumps(replacement, ensure_ascii=output.isascii())[1:-1]
                output = self._text[written:first] + encoded + self._text[min(last, end) : end]
            released.append((self._text[written:end], output))
            plain, written = plain + len(before), end
        self._text, self._position = self._text[written:], self._position - written


def _outline_of(frame: _Frame) -> str:
    return f"{_last_outline_of(frame)},{json.dumps(frame.key or '')}:" if frame.is_object else "["


def _last_outline_of(frame: _Frame) -> str:
    return json.dumps({**frame.neighbours, "": []})[:-1] if frame.is_object else "[[]"
