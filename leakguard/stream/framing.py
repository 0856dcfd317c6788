"""Cuts a body's bytes into events, and writes events back as bytes."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any, ClassVar

from leakguard import limits
from leakguard.errors import Withheld
from leakguard.formats.forms import is_id
from leakguard.scan import jsontext
from leakguard.stream.events import Event

TextFilter = Callable[[str], str]


def parsed(text: str) -> tuple[Any, bool]:
    """An object or array, or None; and whether it must be written again because it repeats a key."""
    text = text.strip("\ufeff \t\r\n")
    if text[:1] not in ("{", "["):
        return None, False
    try:
        try:
            value, end = jsontext.STRICT_DECODER.raw_decode(text)
            return (value, False) if end == len(text) else (None, False)
        except ValueError:
            return json.loads(text, strict=False), True
    except (ValueError, RecursionError):
        return None, False


def dumped(data: Any) -> str:
    return json.dumps(data, separators=(",", ":"))


def decoded(data: bytes | bytearray) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError:
        raise Withheld("the stream is not UTF-8 text, so it cannot be read") from None


class Framing:
    """Events that end at a delimiter."""

    delimiter: ClassVar[re.Pattern[bytes]]

    def __init__(self, filter_text: TextFilter) -> None:
        self._filter_text = filter_text
        self._buffer = bytearray()
        self._searched = 0

    def split(self, data: bytes) -> Iterator[Event]:
        buffer = self._buffer
        buffer += data
        start = 0
        while (end := self._end_of_event(max(start, self._searched))) is not None:
            yield self._event(bytes(buffer[start:end]))
            start = end
        del buffer[:start]
        self._searched = max(0, len(buffer) - 3)
        if len(buffer) > limits.MAX_EVENT_BYTES:
            raise Withheld(f"an event is longer than {limits.MAX_EVENT_BYTES:,} bytes")

    def _end_of_event(self, position: int) -> int | None:
        match = self.delimiter.search(self._buffer, position)
        return match.end() if match else None

    def rest(self) -> Iterator[Event]:
        """The last event, unless it was cut off."""
        raw, self._buffer = bytes(self._buffer), bytearray()
        if raw and raw.decode(errors="ignore").encode() == raw:
            event = self._event(raw)
            if not (event.frame[-1] and (event.data or {}).get("", "").lstrip()[:1] in ("{", "[")):
                yield event

    def _event(self, raw: bytes) -> Event:
        raise NotImplementedError

    def join(self, event: Event) -> bytes:
        raise NotImplementedError

    def error(self, name: str | None, data: Any) -> bytes:
        raise NotImplementedError


def _content(text: str, raw: bytes, *frame: Any) -> Event:
    """Text that is not an object or array is given the key "", so that it too has a window."""
    data, is_changed = parsed(text)
    return Event({"": text} if data is None else data, (raw, *frame, data is None), len(raw), is_changed)


def _written(event: Event) -> str:
    return str(event.data.get("", "")) if event.frame[-1] else dumped(event.data)


class Lines(Framing):
    delimiter = re.compile(rb"\n")

    def _event(self, raw: bytes) -> Event:
        text = decoded(raw)
        body = text.rstrip("\r\n")
        return _content(body, raw, text[len(body) :]) if body.strip() else Event(None, (raw, "", False))

    def join(self, event: Event) -> bytes:
        raw, ending, _ = event.frame
        return (_written(event) + ending).encode() if event.is_changed else bytes(raw)

    def error(self, name: str | None, data: Any) -> bytes:
        return dumped(data).encode() + b"\n"


class ServerSentEvents(Framing):
    # A final CR waits for the next byte, which may be its LF.
    delimiter = re.compile(rb"\n\n|\n\r\n|\r\r\n|[\r\n]\r(?=[^\n])")
    _USUAL = re.compile(r"((?:event: [\w.-]+\r?\n)?data: ?)([^\r\n]*+)([\r\n]*+)")
    _LINE = re.compile(r"([^\r\n]*)(\r\n|\r|\n|\Z)")
    END = "[DONE]"

    def _event(self, raw: bytes) -> Event:
        text = decoded(raw)
        if usual := self._USUAL.fullmatch(text):
            head, payload, tail = usual.groups()
            return Event(None, (raw, head, tail, False)) if payload == self.END else _content(payload, raw, head, tail)
        return self._unusual_event(text, raw)

    def _unusual_event(self, text: str, raw: bytes) -> Event:
        """With comments, ids or several lines of data. Every other line is filtered where it stands."""
        head, payloads, ending, is_changed = "", [], "\n", False
        for line, end in self._LINE.findall(text.lstrip("\ufeff")):
            name, _, value = line.partition(":")
            ending = end or ending
            if name == "data":
                payloads.append(value.removeprefix(" "))
            elif line:
                kept = line if name in ("event", "id") and is_id(value.strip()) else self._filter_text(line)
                head, is_changed = head + kept + ending, is_changed or kept != line
        payload = "\n".join(payloads)
        if not payloads or payload == self.END:
            last = f"data: {payload}{ending}" * bool(payloads)
            return Event(None, ((head + last + ending).encode() if is_changed else raw, "", "", False))
        event = _content(payload, raw, head + "data: ", ending * 2)
        event.is_changed |= is_changed
        return event

    def join(self, event: Event) -> bytes:
        raw, head, tail, _ = event.frame
        if not event.is_changed:
            return bytes(raw)
        return str(head + _written(event).replace("\n", "\ndata: ") + tail).encode()

    def error(self, name: str | None, data: Any) -> bytes:
        return (f"event: {name}\n" * bool(name) + f"data: {dumped(data)}\n\n").encode()


class Array(Framing):
    """A JSON array whose elements arrive one by one, as Gemini's do."""

    _STRUCTURE = re.compile(rb'"(?:[^"\\]++|\\.)*+(?P<closed>")?|[{}]', re.DOTALL)
    _BETWEEN = re.compile(r"[\ufeff\s\[,]*")

    def __init__(self, filter_text: TextFilter) -> None:
        super().__init__(filter_text)
        self._depth = self._unread = 0
        self._has_written = False

    def split(self, data: bytes) -> Iterator[Event]:
        self._unread += len(data)
        return super().split(data) if b"}" in data or self._unread > limits.MAX_EVENT_BYTES else self._wait(data)

    def _wait(self, data: bytes) -> Iterator[Event]:
        self._buffer += data
        return iter(())

    def _end_of_event(self, position: int) -> int | None:
        for token in self._STRUCTURE.finditer(self._buffer, len(self._buffer) - self._unread):
            if token[0][:1] == b'"' and not token["closed"]:
                self._unread = len(self._buffer) - token.start()
                return None
            self._depth += {b"{": 1, b"}": -1}.get(bytes(token[0][:1]), 0)
            if token[0] == b"}" and self._depth <= 0:
                self._unread = len(self._buffer) - token.end()
                return token.end()
        self._unread = 0
        return None

    def _event(self, raw: bytes) -> Event:
        text = decoded(raw)
        head = self._BETWEEN.match(text)[0]  # type: ignore[index]
        event = _content(text[len(head) :], raw, head)
        if event.frame[-1]:
            raise Withheld("the streamed array holds something that is not a JSON object")
        return event

    def rest(self) -> Iterator[Event]:
        if self._buffer.strip() == b"]":
            yield Event(None, (bytes(self._buffer), "", False))

    def join(self, event: Event) -> bytes:
        raw, head, _ = event.frame
        self._has_written = True
        return ((",\n" if event.is_carrier else head) + _written(event)).encode() if event.is_changed else bytes(raw)

    def error(self, name: str | None, data: Any) -> bytes:
        return f"{',' if self._has_written else '['}{dumped(data)}]".encode()
