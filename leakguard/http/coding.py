"""Undoes a body's compression in bounded steps."""

import zlib
from collections.abc import Iterator
from typing import Any

from leakguard import limits
from leakguard.errors import Withheld

_STEP = 1 << 18


class Decompressor:
    def __init__(self, encoding: str) -> None:
        self._is_brotli = encoding == "br"
        if encoding not in ("gzip", "x-gzip", "deflate", "br"):
            raise Withheld("the body is compressed in a way that cannot be read; use gzip, deflate or br")
        try:
            self._inner = self._new()
        except ImportError:
            raise Withheld("the body is compressed with br; install brotli to read it") from None
        self._has_read = False

    def _new(self) -> Any:
        if self._is_brotli:
            import brotli

            return brotli.Decompressor()
        return zlib.decompressobj(zlib.MAX_WBITS | 32)

    def _pieces(self, data: bytes) -> Iterator[bytes]:
        self._has_read |= bool(data)
        return self._brotli(data) if self._is_brotli else self._zlib(data)

    def _zlib(self, data: bytes) -> Iterator[bytes]:
        while data:
            # A gzip body may be several members, one after another.
            self._inner = self._new() if self._inner.eof else self._inner
            yield self._inner.decompress(data, _STEP)
            data = self._inner.unused_data if self._inner.eof else self._inner.unconsumed_tail
        while not self._inner.eof and (piece := self._inner.decompress(b"", _STEP)):
            yield piece

    def _brotli(self, data: bytes) -> Iterator[bytes]:
        while piece := self._inner.process(data, output_buffer_limit=_STEP):
            yield piece
            data = b""

    def expand(self, data: bytes, *, last: bool = True) -> bytes:
        """All that these bytes expand to."""
        plain = bytearray()
        for piece in self._pieces(data):
            plain += piece
            if len(plain) > limits.MAX_TEXT:
                raise Withheld(f"the body expands to more than {limits.MAX_TEXT:,} bytes")
        if last:
            self._finish()
        return bytes(plain)

    def _finish(self) -> None:
        if self._has_read and not (self._inner.is_finished() if self._is_brotli else self._inner.eof):
            raise Withheld("the compressed body is cut off")
