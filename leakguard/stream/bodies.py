"""How each content type is filtered as it arrives."""

import codecs
from email.message import Message
from functools import lru_cache
from typing import Protocol

from leakguard import limits
from leakguard.errors import Withheld
from leakguard.formats.shapes import filled
from leakguard.stream.aws import AwsFrames
from leakguard.stream.channel import Outgoing
from leakguard.stream.events import Event, EventFilter
from leakguard.stream.framing import Array, Framing, Lines, ServerSentEvents, decoded
from leakguard.stream.ledger import Ledger, Place
from leakguard.stream.prose import ProseWindow

FRAMINGS: dict[str, type[Framing]] = {
    "text/event-stream": ServerSentEvents,
    "application/vnd.amazon.eventstream": AwsFrames,
    **dict.fromkeys(
        ("application/x-ndjson", "application/ndjson", "application/jsonl", "application/stream+json"), Lines
    ),
    **dict.fromkeys(("application/x-jsonlines", "application/jsonlines", "application/json-lines"), Lines),
}
_PLAIN_ERROR = {"event": "error", "data": {"error": {"message": "$text", "type": "leakguard_withheld"}}}
_ARRAY_HEAD = 64


class Body(Protocol):
    def feed(self, data: bytes) -> bytes: ...
    def close(self) -> bytes: ...
    def error(self, message: str) -> bytes: ...


@lru_cache(maxsize=256)
def media_type(content_type: str) -> tuple[str, str]:
    """The type without its parameters, and the charset."""
    header = Message()
    header["content-type"] = content_type
    return header.get_content_type(), header.get_content_charset("utf-8")


def body_for(content_type: str, ledger: Ledger) -> Body:
    name, charset = media_type(content_type)
    if name in FRAMINGS:
        return FramedBody(ledger, FRAMINGS[name])
    return JsonBody(ledger) if name.endswith(("/json", "+json")) else TextBody(ledger, charset)


class Text:
    """A whole stream that is one text."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._window, self._outgoing = ProseWindow(ledger, Place()), Outgoing(ledger, Place())

    def feed(self, text: str) -> str:
        if not (released := self._window.feed(text)):
            return ""
        output = released[0][1] if len(released) == 1 else "".join([after for _, after in released])
        self._outgoing.add(output)
        return output

    def close(self) -> str:
        output = "".join(after for _, after in self._window.close())
        output = output if self._ledger.reply is None else self._ledger.reply
        self._outgoing.add(output)
        self._outgoing.flush()
        return output


class TextBody:
    def __init__(self, ledger: Ledger, charset: str) -> None:
        try:
            self._decoder, self._encoder = (
                codecs.getincrementaldecoder(charset)(),
                codecs.getincrementalencoder(charset)("replace"),
            )
        except LookupError:
            raise Withheld("the body's charset is unknown, so it cannot be read") from None
        self._text = Text(ledger)

    def feed(self, data: bytes) -> bytes:
        return self._encoder.encode(self._text.feed(self._decode(data, final=False)))

    def close(self) -> bytes:
        return self._encoder.encode(self._text.feed(self._decode(b"", final=True)) + self._text.close(), final=True)

    def error(self, message: str) -> bytes:
        return b""

    def _decode(self, data: bytes, *, final: bool) -> str:
        try:
            text = self._decoder.decode(data, final)
        except UnicodeError:
            text = "\0"
        if "\0" in text:
            raise Withheld("the body is not text in its charset, so it cannot be read")
        return text


class FramedBody:
    def __init__(self, ledger: Ledger, framing: type[Framing]) -> None:
        self._framing = framing(lambda text: ledger.filter_text(text, Place()))
        self._events = EventFilter(ledger)
        self._unsent: list[bytes] = []
        self._sequence = -1

    def feed(self, data: bytes) -> bytes:
        for event in self._framing.split(data):
            self._take(event)
        return self._output()

    def close(self) -> bytes:
        for event in self._framing.rest():
            self._take(event)
        self._write(self._events.close())
        return self._output()

    def error(self, message: str) -> bytes:
        """What was checked before the failure, and then the provider's own error event."""
        self._events.flush_counts()
        if isinstance(self._framing, AwsFrames):
            return self._output() + self._framing.exception(message)
        spec = (self._events.layout and self._events.layout.error) or _PLAIN_ERROR
        data = filled(spec["data"], {"$text": message, "$next": self._sequence + 1})
        return self._output() + self._framing.error(spec.get("event"), data)  # type: ignore[arg-type]

    def _take(self, event: Event) -> None:
        if event.data is None and ServerSentEvents.END.encode() in event.frame[0]:
            self._events.end_texts()
        self._write(self._events.feed(event))

    def _write(self, events: list[Event]) -> None:
        for event in events:
            self._unsent.append(self._framing.join(event))
            if type(event.data) is dict and type(number := event.data.get("sequence_number")) is int:
                self._sequence = number

    def _output(self) -> bytes:
        output, self._unsent = b"".join(self._unsent), []
        return output


class JsonBody:
    """Filtered whole at its end, unless it opens like Gemini's streamed array."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._buffer = bytearray()
        self._array: FramedBody | None = None

    def feed(self, data: bytes) -> bytes:
        if self._array is None:
            is_undecided = len(self._buffer) < _ARRAY_HEAD
            self._buffer += data
            if len(self._buffer) > limits.MAX_TEXT:
                raise Withheld(f"the body is longer than {limits.MAX_TEXT:,} bytes")
            if not (is_undecided and is_streamed_array(self._buffer)):
                return b""
            self._array, data = FramedBody(self._ledger, Array), bytes(self._buffer)
        return self._array.feed(data)

    def close(self) -> bytes:
        if self._array:
            return self._array.close()
        text = decoded(self._buffer)
        output: str = self._ledger.filter_whole(text)
        self._ledger.sent(output, 0)
        return output.encode()

    def error(self, message: str) -> bytes:
        return self._array.error(message) if self._array else b""


def is_streamed_array(head: bytes | bytearray) -> bool:
    squeezed = bytes(head[:_ARRAY_HEAD]).translate(None, b" \t\r\n")
    return squeezed.startswith((b'[{"candidates"', b'[{"usageMetadata"', b'[{"promptFeedback"'))
