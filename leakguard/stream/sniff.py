"""Tells how a body is framed from its first bytes. Its content type only settles what they leave open."""

import json
import re
from enum import Enum
from zlib import crc32

from leakguard.core.tokens import Tokenizer
from leakguard.stream import charsets
from leakguard.stream.aws import AwsFrames
from leakguard.stream.framing import Framing, Lines, Objects, ServerSentEvents
from leakguard.stream.payload import Form, Frame, event_from, labelled_event_from

FRAMINGS: dict[str, type[Framing]] = {
    "text/event-stream": ServerSentEvents,
    "application/vnd.amazon.eventstream": AwsFrames,
    **dict.fromkeys(
        ("application/x-ndjson", "application/ndjson", "application/jsonl", "application/stream+json"), Lines
    ),
    **dict.fromkeys(("application/x-jsonlines", "application/jsonlines", "application/json-lines"), Lines),
    **dict.fromkeys(("application/x-jsonl", "application/json-seq"), Lines),
}


class Unframed(Enum):
    UNDECIDED = "more bytes are needed"
    TEXT = "one text, which can be read as it comes"
    WHOLE = "to be read once it is all there"
    BINARY = "not text"


Verdict = type[Framing] | Unframed
_AWS_PRELUDE = 12
_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*+")
_FIELD_NAMES = (b"data:", b"event:", b"id:", b"retry:", b":")
_LINE = re.compile(rb"([^\r\n]*+)(\r\n|\r|\n)")
_LABEL = re.compile(rb'[0-9a-z]:["{\[]|\x1e')
_LABEL_SO_FAR = re.compile(rb"[0-9a-z]:?|\xef\xbb?")
_GEMINI_KEYS = ("candidates", "usageMetadata", "promptFeedback", "responseId", "modelVersion", "createTime")
_GEMINI_STARTS = tuple(f'[{{"{key}"'.encode() for key in _GEMINI_KEYS)
_OBJECT = re.compile(rb'\{\s*+(?:["}]|\Z)')
_NEXT_OBJECT = re.compile(rb'\}\s*+\{\s*+["}]')
_NEXT_LINE = re.compile(r'\r?\n\s*+["{]')
_SHORT = 4096
_LENIENT = json.JSONDecoder(strict=False)


class Sniffer:
    def __init__(self, name: str) -> None:
        self._name, self._declared = name, FRAMINGS.get(name)
        self._is_textual = charsets.is_textual_type(name)
        self.head = bytearray()
        self._next_look = self._searched = 0
        self._spare_looks = 8

    def feed(self, data: bytes, *, last: bool) -> Verdict:
        self.head += data
        if not (last or self._is_worth_a_look(data)):
            return Unframed.UNDECIDED
        verdict = self._verdict(last)
        if verdict is Unframed.UNDECIDED and last:
            return Lines if self._declared is Lines else Unframed.WHOLE
        return verdict

    def _is_worth_a_look(self, data: bytes) -> bool:
        """A long start is read again only when it has doubled, or a few times at a line's end, so work stays linear."""
        if len(self.head) >= self._next_look:
            self._next_look = 2 * len(self.head) if len(self.head) > _SHORT else 0
            return True
        self._spare_looks -= b"\n" in data
        return b"\n" in data and self._spare_looks >= 0

    def _verdict(self, last: bool) -> Verdict:
        head = self.head
        if head.startswith((b"\0", b"\1")):
            if len(head) < _AWS_PRELUDE and not last:
                return Unframed.UNDECIDED
            if self._declared is AwsFrames or crc32(head[:8]) == int.from_bytes(head[8:_AWS_PRELUDE]):
                return AwsFrames
        if not (self._is_textual or charsets.could_be_text(head)):
            return Unframed.BINARY
        if charsets.is_wide(head):
            return Unframed.WHOLE
        start = _START.match(head).end()  # type: ignore[union-attr]
        opening = bytes(head[start : start + 64])
        if not opening or len(head) < 2 or _LABEL_SO_FAR.fullmatch(opening):
            return Unframed.UNDECIDED
        if opening.startswith(_FIELD_NAMES):
            return self._events_or_text(start, last)
        if any(name.startswith(opening) for name in _FIELD_NAMES):
            return Unframed.UNDECIDED
        if _LABEL.match(opening):
            return self._labelled_lines_or_text(start)
        if opening[:1] == b"[" and (verdict := self._array(opening)):
            return verdict
        if _OBJECT.match(head, start):
            return self._objects_or_whole(start)
        if opening[:1] == b'"' and "csv" not in self._name and self._declared is not Lines:
            return self._strings_or_text(start)
        return self._as_declared()

    def _strings_or_text(self, start: int) -> Verdict:
        first = Tokenizer(text := self.head[start:].decode("latin-1"))
        first.next()
        if "\n" not in text[: first.end] and "\r" not in text[: first.end]:
            if _NEXT_LINE.match(text, first.end):
                return Lines
            if not text[first.end :].strip("\r\n"):
                return Unframed.UNDECIDED
        return self._as_declared()

    def _as_declared(self) -> Verdict:
        if self._declared is not None and self._declared is not AwsFrames:
            return self._declared
        return Unframed.TEXT if self._is_textual and "json" not in self._name else Unframed.WHOLE

    def _events_or_text(self, start: int, last: bool) -> Verdict:
        """Server-sent events, if nothing but their fields stands before the end of the first that has data."""
        if self._declared is ServerSentEvents:
            return ServerSentEvents
        payloads, position = [], start
        while line := _LINE.match(self.head, position):
            position = line.end()
            if line[1].startswith(b"data:"):
                payloads.append(bytes(line[1][5:].strip()))
            elif line[1] and not line[1].startswith(_FIELD_NAMES):
                return self._as_declared()
            if any(payloads) and (not line[1] or len(payloads) > 1):
                is_yaml = "yaml" in self._name and payloads[0][:1] not in (b"{", b'"')
                return self._as_declared() if is_yaml else ServerSentEvents
        if last and position < len(self.head) and any(payloads) and self.head.startswith(b"data:", position):
            return ServerSentEvents
        return self._as_declared() if last else Unframed.UNDECIDED

    def _labelled_lines_or_text(self, start: int) -> Verdict:
        if (end := self.head.find(b"\n", start)) < 0:
            return Unframed.UNDECIDED
        event = labelled_event_from(self.head[start:end].decode(errors="replace"), Frame(b""))
        return self._as_declared() if event.frame.form is Form.TEXT else Lines

    def _array(self, opening: bytes) -> Verdict | None:
        squeezed = opening.translate(None, b" \t\r\n")
        if squeezed.startswith(_GEMINI_STARTS):
            return Objects
        if len(opening) < 64 and any(start.startswith(squeezed) for start in _GEMINI_STARTS):
            return Unframed.UNDECIDED
        is_spread = opening[1:].lstrip(b" \r").startswith(b"\n")
        return Unframed.WHOLE if is_spread or (squeezed.startswith(b'[{"') and self._declared is not Lines) else None

    def _objects_or_whole(self, start: int) -> Verdict:
        """One object is a whole response. It is an event only if another follows, or the type says so."""
        head = self.head
        searched, self._searched = max(start, self._searched - 64), len(head)
        if self._declared is Lines and (end := head.find(b"\n", searched)) >= 0 and end == head.find(b"\n", start):
            line = head[start:end]
            if line.strip() != b"{" and (_is_json(line) or not _NEXT_OBJECT.search(line)):
                return Lines
        if not _NEXT_OBJECT.search(head, searched):
            return Unframed.UNDECIDED
        text = head[start:].decode(errors="replace")
        try:
            _, end = _LENIENT.raw_decode(text)
        except (ValueError, RecursionError):
            return Unframed.UNDECIDED
        rest = text[end:].lstrip()
        if not rest.startswith("{"):
            return self._as_declared() if rest else Unframed.UNDECIDED
        return Lines if text.find("\n") in (end, end + 1) else Objects


def _is_json(line: bytearray) -> bool:
    return event_from(line.decode(errors="replace"), Frame(b"")).frame.form is Form.JSON
