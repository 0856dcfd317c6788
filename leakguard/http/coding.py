"""Undoes a body's compression in bounded steps."""

import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from importlib.util import find_spec
from typing import Any

from leakguard import limits
from leakguard.errors import Withheld

_STEP = 1 << 18
_MOST_CODINGS = 3
_READABLE = ("gzip", "x-gzip", "deflate", "identity", *(("br",) if find_spec("brotli") else ()))


def readable_codings(accepted: str) -> str:
    """A request's `Accept-Encoding`, without what would make the response unreadable."""
    kept = [one.strip() for one in accepted.split(",") if one.partition(";")[0].strip().lower() in _READABLE]
    return ", ".join(kept) or "identity"


class Decoder:
    """For the values of a response's `Content-Encoding`, which name the codings in the order of their use."""

    def __init__(self, values: Sequence[str]) -> None:
        names = (name.strip().lower() for value in values for name in value.split(","))
        self._names = [name for name in names if name not in ("", "identity", "none")]
        self._layers: list[_Layer] = []

    def expand(self, data: bytes, *, last: bool = True) -> bytes:
        """All that these bytes expand to."""
        if data and self._names and not self._layers:
            if len(self._names) > _MOST_CODINGS:
                raise Withheld(f"the body is compressed more than {_MOST_CODINGS} times over")
            self._layers = list(map(_layer_for, reversed(self._names)))
        for layer in self._layers:
            data = layer.expand(data, last)
        return data

    def preview(self, data: bytes, most: int) -> bytes:
        """What `expand` would give, up to `most` bytes; that many if it cannot be told cheaply."""
        if not (data and self._names):
            return data
        if self._names in (["gzip"], ["x-gzip"]):
            with suppress(zlib.error):
                inner = self._layers[0].inner.copy() if self._layers else zlib.decompressobj(zlib.MAX_WBITS | 32)
                plain: bytes = inner.decompress(data, most)
                if not inner.unused_data:
                    return plain
        return bytes(most)


class _Layer:
    inner: Any

    def expand(self, data: bytes, last: bool) -> bytes:
        plain = bytearray()
        for piece in self._pieces(data):
            plain += piece
            if len(plain) > limits.MAX_TEXT:
                raise Withheld(f"the body expands to more than {limits.MAX_TEXT:,} bytes")
        if last and not self._has_ended():
            raise Withheld("the compressed body is cut off")
        return bytes(plain)

    def _pieces(self, data: bytes) -> Iterator[bytes]:
        raise NotImplementedError

    def _has_ended(self) -> bool:
        raise NotImplementedError


class _Zlib(_Layer):
    def __init__(self, *, may_be_raw: bool) -> None:
        self.inner = zlib.decompressobj(zlib.MAX_WBITS | 32)
        self._start: bytes | None = b"" if may_be_raw else None

    def _pieces(self, data: bytes) -> Iterator[bytes]:
        try:
            data = self._after_start(data)
            while data and not (self.inner.eof and not data.strip(b"\0")):
                # A gzip body may be several members, one after another, and may be padded with zeros.
                self.inner = zlib.decompressobj(zlib.MAX_WBITS | 32) if self.inner.eof else self.inner
                yield self.inner.decompress(data, _STEP)
                data = self.inner.unused_data if self.inner.eof else self.inner.unconsumed_tail
            while not self.inner.eof and (piece := self.inner.decompress(b"", _STEP)):
                yield piece
        except zlib.error:
            raise Withheld("the body is not compressed as its Content-Encoding says, or is damaged") from None

    def _after_start(self, data: bytes) -> bytes:
        """Many servers send `deflate` without zlib's header, which its first two bytes would be."""
        if self._start is None:
            return data
        self._start += data
        if len(self._start) < 2:
            return b""
        data, self._start = self._start, None
        has_header = data[:2] == b"\x1f\x8b" or (data[0] & 0x0F == 8 and int.from_bytes(data[:2]) % 31 == 0)
        self.inner = self.inner if has_header else zlib.decompressobj(-zlib.MAX_WBITS)
        return data

    def _has_ended(self) -> bool:
        return bool(self.inner.eof)


class _Brotli(_Layer):
    def __init__(self) -> None:
        import brotli

        self.inner = brotli.Decompressor()

    def _pieces(self, data: bytes) -> Iterator[bytes]:
        while piece := self.inner.process(data, output_buffer_limit=_STEP):
            yield piece
            data = b""

    def _has_ended(self) -> bool:
        return bool(self.inner.is_finished())


def _layer_for(name: str) -> _Layer:
    if name == "br" and name not in _READABLE:
        raise Withheld("the body is compressed with br; install brotli to read it")
    if name not in _READABLE:
        raise Withheld("the body is compressed in a way that cannot be read; use gzip, deflate or br")
    return _Brotli() if name == "br" else _Zlib(may_be_raw=name == "deflate")
