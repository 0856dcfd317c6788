"""Bedrock's binary frames: two lengths and their CRC, headers, a payload, and a CRC of it all."""

import base64
import struct
from collections.abc import Iterator
from typing import Any
from zlib import crc32

from leakguard import limits
from leakguard.errors import Withheld
from leakguard.stream.events import Event
from leakguard.stream.framing import Framing, decoded, dumped, parsed

_PRELUDE = struct.Struct(">III")
_STRING, _BYTES = 7, 6
_FIXED_SIZES = {0: 0, 1: 0, 2: 1, 3: 2, 4: 4, 5: 8, 8: 8, 9: 16}


def frame(headers: dict[str, str], payload: bytes) -> bytes:
    encoded = ((name.encode(), value.encode()) for name, value in headers.items())
    block = b"".join(
        bytes([len(name)]) + name + struct.pack(">BH", _STRING, len(value)) + value for name, value in encoded
    )
    lengths = struct.pack(">II", _PRELUDE.size + len(block) + len(payload) + 4, len(block))
    message = lengths + struct.pack(">I", crc32(lengths)) + block + payload
    return message + struct.pack(">I", crc32(message))


class AwsFrames(Framing):
    def split(self, data: bytes) -> Iterator[Event]:
        buffer = self._buffer
        buffer += data
        while len(buffer) >= _PRELUDE.size:
            total, _, checksum = _PRELUDE.unpack_from(buffer)
            if crc32(buffer[:8]) != checksum or not _PRELUDE.size + 4 <= total <= limits.MAX_EVENT_BYTES:
                raise Withheld("a frame of the event stream is damaged or too long")
            if len(buffer) < total:
                return
            raw = bytes(buffer[:total])
            del buffer[:total]
            yield self._event(raw)

    def rest(self) -> Iterator[Event]:
        return iter(())

    def _event(self, raw: bytes) -> Event:
        if crc32(raw[:-4]) != int.from_bytes(raw[-4:]):
            raise Withheld("a frame of the event stream is damaged")
        end = _PRELUDE.size + _PRELUDE.unpack_from(raw)[1]
        written = dict(_headers(raw[_PRELUDE.size : end]))
        headers = {
            name: value if name.endswith("-type") else self._filter_text(value) for name, value in written.items()
        }
        payload, is_changed = parsed(decoded(raw[end:-4]) or "{}")
        if type(payload) is not dict:
            raise Withheld("a frame of the event stream does not hold a JSON object")
        name, envelope = headers.get(":event-type", "error"), None
        data = {name: payload}
        if name == "chunk" and "bytes" in payload:
            # InvokeModel wraps each of the model's own events.
            envelope = {key: self._filter_text(str(value)) for key, value in payload.items() if key != "bytes"}
            data, inner_changed = parsed(decoded(base64.b64decode(payload["bytes"])))
            if data is None:
                raise Withheld("a chunk of the event stream does not hold JSON")
            is_changed |= inner_changed or any(value != payload[key] for key, value in envelope.items())
        return Event(data, (raw, headers, envelope), len(raw), is_changed or headers != written)

    def join(self, event: Event) -> bytes:
        raw, headers, envelope = event.frame
        if not event.is_changed:
            return bytes(raw)
        if envelope is None:
            return frame(headers, dumped(next(iter(event.data.values()), {})).encode())
        return frame(
            headers,
            dumped({"bytes": base64.b64encode(dumped(event.data).encode()).decode(), **envelope}).encode(),
        )

    def exception(self, message: str) -> bytes:
        headers = {":exception-type": "modelStreamErrorException", ":content-type": "application/json"}
        return frame(headers | {":message-type": "exception"}, dumped({"message": message}).encode())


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
