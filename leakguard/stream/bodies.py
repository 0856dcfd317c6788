"""How each sort of body is filtered as it arrives."""

import codecs

from leakguard import limits
from leakguard.core.outlet import Release
from leakguard.core.places import Place
from leakguard.core.window import TextWindow
from leakguard.errors import Withheld
from leakguard.formats.shapes import filled
from leakguard.stream.aws import AwsFrames
from leakguard.stream.charsets import Unreadable, encoded, media_type, text_of_body
from leakguard.stream.event import Event
from leakguard.stream.events import EventFilter, Patience
from leakguard.stream.framing import Framing
from leakguard.stream.ledger import Ledger, Outgoing
from leakguard.stream.sniff import FRAMINGS, Sniffer, Unframed, Verdict

_NUMBER = "sequence_number"
_PLAIN_ERROR = {"event": "error", "data": {"error": {"message": "$text", "type": "leakguard_withheld"}}}


class Body:
    @property
    def backlog(self) -> int:
        """About how many bytes it has taken and not yet finished with."""
        raise NotImplementedError

    def feed(self, data: bytes) -> bytes:
        raise NotImplementedError

    def close(self) -> bytes:
        raise NotImplementedError

    def error(self, message: str) -> bytes:
        """An event that tells the client why the body ends here, if its format has one."""
        return b""


class AnyBody:
    """Holds a body's first bytes until they show what it is, and then reads it as that."""

    def __init__(self, ledger: Ledger, content_type: str, *, streams_text: bool = True) -> None:
        self._ledger, self._streams_text = ledger, streams_text
        self._name, self._label = media_type(content_type)
        self._sniffer = Sniffer(self._name)
        self._body: Body | None = None

    @property
    def is_stream(self) -> bool:
        """Whether some of it may leave before its end."""
        return self._name in FRAMINGS if self._body is None else type(self._body) is not WholeBody

    @property
    def framed(self) -> "FramedBody | None":
        return self._body if isinstance(self._body, FramedBody) else None

    @property
    def backlog(self) -> int:
        return self._body.backlog if self._body else len(self._sniffer.head)

    def feed(self, chunk: bytes | bytearray | memoryview) -> bytes:
        data = chunk if type(chunk) is bytes else bytes(memoryview(chunk))
        return self._body.feed(data) if self._body else self._begin(self._sniffer.feed(data, last=False))

    def close(self) -> bytes:
        first = b"" if self._body else self._begin(self._sniffer.feed(b"", last=True))
        assert self._body
        return first + self._body.close()

    def error(self, message: str) -> bytes:
        if self._body is None and self._name in FRAMINGS:
            self._body = FramedBody(self._ledger, FRAMINGS[self._name], self._label)
        return self._body.error(message) if self._body else b""

    def _begin(self, verdict: Verdict) -> bytes:
        if verdict is Unframed.UNDECIDED:
            _check_size(self._sniffer.head)
            return b""
        if verdict is Unframed.BINARY:
            raise Unreadable
        if not isinstance(verdict, Unframed):
            self._body = FramedBody(self._ledger, verdict, self._label)
        elif verdict is Unframed.TEXT and self._streams_text and self._label in ("utf-8", "utf8", "us-ascii"):
            self._body = TextBody(self._ledger)
        else:
            self._body = WholeBody(self._ledger, self._name, self._label)
        head = bytes(self._sniffer.head)
        self._sniffer.head.clear()
        return self._body.feed(head)


class Text:
    """A whole stream that is one text."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._window, self._outgoing = TextWindow(ledger, Place()), Outgoing(ledger, Place())
        self.backlog = 0

    def feed(self, text: object) -> str:
        # A provider's empty delta is often None.
        if not text:
            return ""
        if not isinstance(text, str):
            raise Withheld(f"a text stream takes strings, not {type(text).__name__}; see wire_stream and event_stream")
        self.backlog += len(text)
        released: list[Release] = []
        self._window.feed(text, released)
        if not released:
            return ""
        for passed, _ in released:
            self.backlog -= len(passed)
        output = "".join([after for _, after in released])
        self._outgoing.add(output)
        return output

    def close(self) -> str:
        released: list[Release] = []
        self._window.close(released)
        output = "".join([after for _, after in released])
        output = output if self._ledger.reply is None else self._ledger.reply
        self._outgoing.add(output)
        self._outgoing.flush()
        return output


class TextBody(Body):
    """UTF-8, or Latin-1 if its first character beyond ASCII is not UTF-8."""

    def __init__(self, ledger: Ledger) -> None:
        self._text = Text(ledger)
        self._charset = "utf-8"
        self._decoder: codecs.IncrementalDecoder = codecs.getincrementaldecoder(self._charset)()
        self._is_ascii = True

    @property
    def backlog(self) -> int:
        return self._text.backlog

    def feed(self, data: bytes) -> bytes:
        return encoded(self._text.feed(self._decode(data, final=False)), self._charset)

    def close(self) -> bytes:
        text = self._text.feed(self._decode(b"", final=True)) + self._text.close()
        return encoded(text, self._charset)

    def _decode(self, data: bytes, *, final: bool) -> str:
        try:
            text = self._decoder.decode(data, final)
        except UnicodeDecodeError as error:
            if self._is_ascii and error.object[: error.start].isascii():
                self._charset = "latin-1"
            self._decoder = codecs.getincrementaldecoder(self._charset)("surrogateescape")
            text = self._decoder.decode(error.object, final)
        if "\0" in text:
            raise Unreadable
        self._is_ascii &= text.isascii()
        return text


class FramedBody(Body):
    def __init__(self, ledger: Ledger, framing: type[Framing], charset: str) -> None:
        self._framing = framing(ledger.filter_aside, charset)
        self._events = EventFilter(ledger, self._parse if framing.ends_at_delimiter else None)
        self._unsent: list[bytes] = []
        self._last_numbered: Event | None = None

    @property
    def backlog(self) -> int:
        return len(self._framing.buffer) + self._events.backlog

    @property
    def progress(self) -> int | None:
        return self._events.progress if self._events.backlog else None

    def pause(self, patience: Patience) -> bytes:
        self._write(self._events.pause(patience))
        return self._output()

    def feed(self, data: bytes) -> bytes:
        # Most chunks are one event, and then need not be searched for its end.
        ready = None if self._framing.buffer else self._events.feed_if_familiar(data)
        if ready is not None:
            self._write(ready)
        else:
            for raw in self._framing.split(data):
                self._feed_event(raw)
        return self._output()

    def _feed_event(self, raw: bytes) -> None:
        ready = self._events.feed_if_familiar(raw)
        if ready is not None:
            self._write(ready)
            return
        for event in self._framing.events(raw):
            self._write(self._events.feed(event))

    def _parse(self, raw: bytes) -> Event:
        return self._framing.events(raw)[0]

    def close(self) -> bytes:
        for event in self._framing.rest():
            self._write(self._events.feed(event))
        self._write(self._events.close())
        return self._output()

    def error(self, message: str) -> bytes:
        """What was checked before the failure, and then the provider's own error event."""
        self._events.flush_counts()
        if isinstance(self._framing, AwsFrames):
            return self._output() + self._framing.exception(message)
        spec = (self._events.error_layout and self._events.error_layout.error) or _PLAIN_ERROR
        data = filled(spec["data"], {"$text": message, "$next": self._last_number() + 1})
        return self._output() + self._framing.error(spec.get("event"), data)  # type: ignore[arg-type]

    def _write(self, events: list[Event]) -> None:
        for event in events:
            self._unsent.append(self._framing.join(event) if event.template is None else event.frame)
            if event.template is not None or (type(event.data) is dict and _NUMBER in event.data):
                self._last_numbered = event

    def _last_number(self) -> int:
        if (event := self._last_numbered) is None:
            return -1
        self._events.parse_now(event)
        return number if type(number := event.data.get(_NUMBER)) is int else -1

    def _output(self) -> bytes:
        output = b"".join(self._unsent)
        self._unsent.clear()
        return output


class WholeBody(Body):
    """Filtered at its end, as one response."""

    def __init__(self, ledger: Ledger, name: str, label: str) -> None:
        self._ledger, self._name, self._label = ledger, name, label
        self._buffer = bytearray()

    @property
    def backlog(self) -> int:
        return len(self._buffer)

    def feed(self, data: bytes) -> bytes:
        self._buffer += data
        _check_size(self._buffer)
        return b""

    def close(self) -> bytes:
        body = bytes(self._buffer)
        text, charset = text_of_body(body, self._name, self._label)
        output = self._filtered_events(text) if b"\0" in body else None
        output = self._ledger.filter_whole(text) if output is None else output
        return body if output == text else encoded(output, charset)

    def _filtered_events(self, text: str) -> str | None:
        """In UTF-16, a framing shows only once the body is decoded."""
        narrow = text.encode()
        framing = Sniffer(self._name).feed(narrow, last=True)
        if isinstance(framing, Unframed):
            return None
        events = FramedBody(self._ledger, framing, "utf-8")
        return (events.feed(narrow) + events.close()).decode()


def _check_size(body: bytearray) -> None:
    if len(body) > limits.MAX_TEXT:
        raise Withheld(f"the body is longer than {limits.MAX_TEXT:,} bytes")
