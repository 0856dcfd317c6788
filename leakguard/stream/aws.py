"""Bedrock's binary frames: two lengths and their CRC, headers, a payload, and a CRC of it all."""

import base64
import struct
from collections.abc import Iterator
from typing import Any, NamedTuple
from zlib import crc32

from leakguard import limits
from leakguard.errors import Withheld
from leakguard.formats.forms import is_id
from leakguard.stream.event import Event
from leakguard.stream.framing import Framing, decoded
from leakguard.stream.payload import Form, Frame, dumped, event_from, in_its_envelope, written
from leakguard.stream.survey import BARE

_PRELUDE = struct.Struct(">III")
_STRING, _BYTES = 7, 6
_FIXED_SIZES = {0: 0, 1: 0, 2: 1, 3: 2, 4: 4, 5: 8, 8: 8, 9: 16}


class _Wrapping(NamedTuple):
    raw: bytes
    headers: dict[str, str]
    envelope: dict[str, Any] | None
    """What stands beside the `bytes` of a chunk."""


def frame(headers: dict[str, str], payload: bytes) -> bytes:
    encoded = ((name.encode(), value.encode()) for name, value in headers.items())
    block = b"".join(
        bytes([len(name)]) + name + struct.pack(">BH", _STRING, len(value)) + value for name, value in encoded
    )
    lengths = struct.pack(">II", _PRELUDE.size + len(block) + len(payload) + 4, len(block))
    message = lengths + struct.pack(">I", crc32(lengths)) + block + payload
    return message + struct.pack(">I", crc32(message))


class AwsFrames(Framing):
    ends_at_delimiter = False

    def split(self, data: bytes) -> Iterator[bytes]:
        buffer = self.buffer
        buffer += data
        while len(buffer) >= _PRELUDE.size:
            total, _, checksum = _PRELUDE.unpack_from(buffer)
            if crc32(buffer[:8]) != checksum or not _PRELUDE.size + 4 <= total <= limits.MAX_EVENT_BYTES:
                raise Withheld("a frame of the event stream is damaged or too long")
            if len(buffer) < total:
                return
            raw = bytes(buffer[:total])
            del buffer[:total]
            yield raw

    def rest(self) -> Iterator[Event]:
        return iter(())

    def events(self, raw: bytes) -> list[Event]:
        return [self._event(raw)]

    def _event(self, raw: bytes) -> Event:
        if crc32(raw[:-4]) != int.from_bytes(raw[-4:]):
            raise Withheld("a frame of the event stream is damaged")
        end = _PRELUDE.size + _PRELUDE.unpack_from(raw)[1]
        given = dict(_headers(raw[_PRELUDE.size : end]))
        headers = {name: text if name.endswith("-type") else self._filter_aside(text) for name, text in given.items()}
        name = headers.get(":event-type", "error")
        event = event_from(decoded(raw[end:-4]) or "{}", Frame(raw))
        if event.frame.form is not Form.JSON or type(event.data) is not dict:
            raise Withheld("a frame of the event stream does not hold a JSON object")
        is_changed, envelope = event.is_changed or headers != given, None
        if name == "chunk" and "bytes" in event.data:
            # InvokeModel wraps each of the model's own events, and InvokeAgent each piece of its answer.
            around = {key: value for key, value in in_its_envelope(event.data, event.frame).items() if key != "bytes"}
            envelope = around if around.keys() <= {"p"} and is_id(around.get("p", "p")) else self._filter_aside(around)
            is_changed |= envelope != around
            event = _unwrapped(decoded(base64.b64decode(event.data["bytes"])), raw)
        else:
            event.data, event.source = {name: event.data}, None
        event.is_changed |= is_changed
        event.frame = event.frame._replace(raw=_Wrapping(raw, headers, envelope))
        return event

    def join(self, event: Event) -> bytes:
        raw, headers, envelope = event.frame.raw
        if not event.is_changed:
            return bytes(raw)
        if envelope is None:
            payload: Any = next(iter(event.data.values()), {})
            return frame(headers, dumped(in_its_envelope(payload, event.frame)).encode())
        wrapped = base64.b64encode(written(event).encode(errors="replace")).decode()
        return frame(headers, dumped({"bytes": wrapped, **envelope}).encode())

    def exception(self, message: str) -> bytes:
        headers = {":exception-type": "modelStreamErrorException", ":content-type": "application/json"}
        return frame(headers | {":message-type": "exception"}, dumped({"message": message}).encode())


def _unwrapped(text: str, raw: bytes) -> Event:
    """Only an object is a model's event. An agent's text may happen to be quoted, or in brackets."""
    event = event_from(text, Frame(raw))
    if type(event.data) is dict and event.frame.form is Form.JSON:
        return event
    return Event({BARE: text}, Frame(raw, form=Form.TEXT), len(raw))


def _headers(block: bytes) -> Iterator[tuple[str, Any]]:
    """The headers that hold text; the others hold no content."""
    position = 0
    while position < len(block):
        name_end = position + 1 + block[position]
        sort, name, position = block[name_end], decoded(block[position + 1 : name_end]), name_end + 1
        if sort in (_STRING, _BYTES):
            end = position + 2 + int.from_bytes(block[position : position + 2])
            yield name, decoded(block[position + 2 : end])
            position = end
        else:
            position += _FIXED_SIZES[sort]
