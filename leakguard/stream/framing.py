"""Cuts a body's bytes into events, and writes events back as bytes."""

import re
from collections import deque
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any, ClassVar

from leakguard import limits
from leakguard.core.jsontext import ObjectEnds
from leakguard.errors import Withheld
from leakguard.formats.forms import is_id
from leakguard.stream.event import Event
from leakguard.stream.payload import Form, Frame, dumped, event_from, labelled_event_from, written
from leakguard.stream.survey import BARE

Filter = Callable[[Any], Any]
_OPEN_JSON = re.compile(r'\s*(?:[0-9a-z]:)?(?:[{\[]\s*(?:["{\[]|\Z)|"[^"]*\Z)')


def decoded(data: bytes | bytearray) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError:
        raise Withheld("the stream is not UTF-8 text, so it cannot be read") from None


def _without_content(frame: Frame, *, is_last: bool) -> Event:
    event = Event(None, frame)
    event.is_last = is_last
    return event


class Framing:
    """Events that end at a delimiter."""

    delimiter: ClassVar[re.Pattern[bytes]]
    ends_at_delimiter: ClassVar[bool] = True

    def __init__(self, filter_aside: Filter, charset: str = "utf-8") -> None:
        """`filter_aside` is for what stands around the payloads, and `charset` for an event that is not UTF-8."""
        self._filter_aside, self._charset = filter_aside, charset
        self.buffer = bytearray()
        self._searched = 0

    def split(self, data: bytes) -> Iterator[bytes]:
        """The bytes of each event that is now complete."""
        buffer = self.buffer
        buffer += data
        start = 0
        while (end := self._end_of_event(max(start, self._searched))) is not None:
            yield bytes(buffer[start:end])
            start = end
        del buffer[:start]
        self._searched = max(0, len(buffer) - 3)
        if len(buffer) > limits.MAX_EVENT_BYTES:
            raise Withheld(f"an event is longer than {limits.MAX_EVENT_BYTES:,} bytes")

    def _end_of_event(self, position: int) -> int | None:
        match = self.delimiter.search(self.buffer, position)
        return match.end() if match else None

    def rest(self) -> Iterator[Event]:
        """The last event, unless it was cut off within a character or within its JSON."""
        raw, self.buffer = bytes(self.buffer), bytearray()
        if raw and (self._charset != "utf-8" or raw.decode(errors="ignore").encode() == raw):
            for event in self.events(raw):
                if not (event.frame.form is Form.TEXT and _OPEN_JSON.match(event.data[BARE])):
                    yield event

    def _decode(self, raw: bytes) -> tuple[str, str]:
        for charset in ("utf-8", self._charset):
            try:
                text = raw.decode(charset)
            except (UnicodeError, LookupError):
                continue
            if "\0" not in text:
                return text, charset
        raise Withheld("the stream is not UTF-8 text, so it cannot be read")

    def events(self, raw: bytes) -> list[Event]:
        raise NotImplementedError

    def join(self, event: Event) -> bytes:
        frame: Frame = event.frame
        if not event.is_changed:
            return bytes(frame.raw)
        return (frame.head + self._payload(event) + frame.tail).encode(frame.charset, "replace")

    def _payload(self, event: Event) -> str:
        return written(event)

    def error(self, name: str | None, data: Any) -> bytes:
        return dumped(data).encode() + b"\n"


class Lines(Framing):
    """NDJSON, and lines that have a label before their JSON."""

    delimiter = re.compile(rb"\n")
    _SCALAR = re.compile(r"\s*(?:-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?|true|false|null)\s*").fullmatch
    _is_vercel = False

    def events(self, raw: bytes) -> list[Event]:
        text, charset = self._decode(raw)
        line = text.rstrip("\r\n")
        if not line.strip():
            return [Event(None, Frame(raw))]
        frame = Frame(raw, tail=text[len(line) :], charset=charset)
        if self._SCALAR(line):
            kept = self._filter_aside(line)
            return [Event(None, Frame(raw if kept == line else (dumped(kept) + frame.tail).encode()))]
        event = labelled_event_from(line, frame)
        event.is_line, self._is_vercel = True, self._is_vercel or bool(event.name)
        return [event]

    def error(self, name: str | None, data: Any) -> bytes:
        return f"3:{dumped(data['error']['message'])}\n".encode() if self._is_vercel else super().error(name, data)


class ServerSentEvents(Framing):
    # A final CR waits for the next byte, which may be its LF.
    delimiter = re.compile(rb"\n\n|\n\r\n|\r\r\n|[\r\n]\r(?=[^\n])")
    _USUAL = re.compile(r"((?:event: ([\w.-]+)\r?\n)?data: ?)([^\r\n]*+)([\r\n]*+)")
    _DATA_LINE = re.compile(r"(?:\A\ufeff?|(?<=[\r\n]))data(?:: ?|(?=[\r\n]))([^\r\n]*)")
    _ID_LINE = re.compile(r"((?:\A|(?<=[\r\n]))(?:event|id): ?([^\r\n]*))")
    _NAME = re.compile(r"(?:\A|(?<=[\r\n]))event: ?([^\r\n]*)")
    _END = "[DONE]"
    # MCP's older transport tells the client where to post, and waits for it.
    _ENDPOINT = re.compile(r"(?:https?://[\w.:-]+)?[a-zA-Z0-9/_-]*\?(?i:session_?id)=[\w-]+").fullmatch

    def events(self, raw: bytes) -> list[Event]:
        text, charset = self._decode(raw)
        if usual := self._USUAL.fullmatch(text):
            head, name, payload, tail = usual.groups()
            return [self._event(payload, Frame(raw, head, tail, Form.JSON, charset), name or "")]
        lines = list(self._DATA_LINE.finditer(text))
        if len(lines) > 1 and all(self._is_complete(line[1]) for line in lines):
            # Some servers leave out the blank lines, and their clients read line by line.
            cuts = [0, *(line.end() for line in lines[:-1]), len(text)]
            return [self._unusual(text[start:end], charset) for start, end in pairwise(cuts)]
        return [self._unusual(text, charset)]

    def _is_complete(self, payload: str) -> bool:
        return payload == self._END or event_from(payload, Frame(b"")).frame.form is not Form.TEXT

    def _event(self, payload: str, frame: Frame, name: str) -> Event:
        if payload == self._END or (name == "endpoint" and self._ENDPOINT(payload)):
            return _without_content(frame, is_last=payload == self._END)
        return labelled_event_from(payload, frame, name)

    def _unusual(self, text: str, charset: str) -> Event:
        """With comments, ids or several lines of data. Every other line is filtered where it stands."""
        lines = list(self._DATA_LINE.finditer(text))
        if not lines:
            return Event(None, Frame(self._aside(text).encode(charset, "replace")))
        edges = [0, *(edge for line in lines for edge in line.span()), len(text)]
        *gaps, tail = (self._aside(text[start:end]) for start, end in zip(edges[::2], edges[1::2], strict=True))
        raw = "".join(gap + line[0] for gap, line in zip(gaps, lines, strict=True)) + tail
        # An edited payload is written in one place, after the lines that stood within it.
        head = gaps[0] + "".join(gap.lstrip("\r\n") for gap in gaps[1:])
        frame = Frame(raw.encode(charset, "replace"), f"{head}data: ", tail, charset=charset)
        name = self._NAME.search(head + tail)
        return self._event("\n".join(line[1] for line in lines), frame, name[1] if name else "")

    def _aside(self, text: str) -> str:
        kept: list[str] = []
        position = 0
        for line in self._ID_LINE.finditer(text):
            if is_id(line[2].strip()):
                kept += (self._filtered(text[position : line.start()]), line[0])
                position = line.end()
        return "".join(kept) + self._filtered(text[position:])

    def _filtered(self, text: str) -> str:
        return str(self._filter_aside(text)) if text.strip() else text

    def _payload(self, event: Event) -> str:
        payload = written(event).replace("\n", "\ndata: ")
        # A client takes one space after the colon for part of the framing.
        return f" {payload}" if payload[:1] == " " and event.frame.head[-1] == ":" else payload

    def error(self, name: str | None, data: Any) -> bytes:
        return (f"event: {name}\n" * bool(name) + f"data: {dumped(data)}\n\n").encode()


class Objects(Framing):
    """JSON objects that follow each other, or arrive one by one in an array, as Gemini's do."""

    ends_at_delimiter = False
    _BETWEEN = re.compile(r"[\ufeff\s\[\],]*")

    def __init__(self, filter_aside: Filter, charset: str = "utf-8") -> None:
        super().__init__(filter_aside, charset)
        self._ends = ObjectEnds()
        self._found: deque[int] = deque()
        self._is_array = self._has_written = False

    def split(self, data: bytes) -> Iterator[bytes]:
        self._found = deque(len(self.buffer) + end for end in self._ends.within(data))
        return super().split(data)

    def _end_of_event(self, position: int) -> int | None:
        return self._found.popleft() if self._found else None

    def events(self, raw: bytes) -> list[Event]:
        text, charset = self._decode(raw)
        head = self._BETWEEN.match(text)[0]  # type: ignore[index]
        if head == text:
            return [Event(None, Frame(raw))]
        self._is_array |= "[" in head
        event = event_from(text[len(head) :], Frame(raw, head, charset=charset))
        event.is_line = not self._is_array
        return [event]

    def join(self, event: Event) -> bytes:
        self._has_written = True
        if event.is_carrier:
            event.frame = event.frame._replace(head=",\n" if self._is_array else "\n")
        return super().join(event)

    def error(self, name: str | None, data: Any) -> bytes:
        if self._is_array:
            return f"{',' if self._has_written else '['}{dumped(data)}]".encode()
        return super().error(name, data)
