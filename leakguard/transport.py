"""Transports for `httpx2` and `httpx`, which guard any client that is built on either."""

from collections.abc import AsyncIterator, Iterator
from functools import cache
from importlib import import_module
from typing import Any, Self

from leakguard.context import current_context
from leakguard.errors import Withheld
from leakguard.guard import Guard
from leakguard.http import telemetry
from leakguard.http.gate import PARTIAL_REQUEST_HEADERS
from leakguard.http.reply import Head, Reply


class _Exchange:
    """One response, in whichever of the two libraries its request came from."""

    def __init__(self, guard: Guard, request: Any) -> None:
        self.library = import_module(type(request).__module__.partition(".")[0])
        self._guard, self._context, self._method = guard, current_context(), request.method
        request.headers["accept-encoding"] = "gzip, deflate"
        for name in PARTIAL_REQUEST_HEADERS:
            request.headers.pop(name, None)

    def begin(self, response: Any) -> Reply:
        self.upstream = response
        self.reply = Reply(
            self._guard, self._context, Head(response.status_code, response.headers.multi_items()), self._method
        )
        self._is_recorded = False
        return self.reply

    def feed(self, chunk: bytes | None) -> bytes:
        output = self.reply.feed(chunk or b"", last=chunk is None)
        if self.reply.must_abort:
            raise Withheld(str(self.reply.error))
        return output

    def response(self, first: bytes, chunks: Any) -> Any:
        assert self.reply.head
        status, headers = self.reply.head
        stream = _stream_class(self.library)(self, first, chunks)
        return self.library.Response(status, headers=headers, stream=stream, extensions=self.upstream.extensions)

    def record(self) -> None:
        if not self._is_recorded:
            self._is_recorded = True
            telemetry.record_reply(None, self.reply.result, self.reply.error, shadow=False)


class _Body:
    def __init__(self, exchange: _Exchange, first: bytes, chunks: Any) -> None:
        self._exchange, self._first, self._chunks = exchange, first, chunks

    def __iter__(self) -> Iterator[bytes]:
        yield self._first
        while not self._exchange.reply.is_done:
            yield self._exchange.feed(next(self._chunks, None))

    async def __aiter__(self) -> AsyncIterator[bytes]:
        yield self._first
        while not self._exchange.reply.is_done:
            yield self._exchange.feed(await anext(self._chunks, None))

    def close(self) -> None:
        self._exchange.upstream.close()
        self._exchange.record()

    async def aclose(self) -> None:
        await self._exchange.upstream.aclose()
        self._exchange.record()


@cache
def _stream_class(library: Any) -> Any:
    return type("GuardedBody", (_Body, library.SyncByteStream, library.AsyncByteStream), {})


class GuardTransport:
    """`transport` does the sending; by default, the plain one of the client's library."""

    def __init__(self, guard: Guard | None = None, transport: Any = None) -> None:
        self._guard, self._transport = guard or Guard(), transport

    def handle_request(self, request: Any) -> Any:
        exchange = _Exchange(self._guard, request)
        self._transport = self._transport or exchange.library.HTTPTransport()
        upstream = self._transport.handle_request(request)
        try:
            reply, chunks, first = exchange.begin(upstream), iter(upstream.stream), b""
            while reply.head is None:
                first = exchange.feed(next(chunks, None))
        except BaseException:
            upstream.close()
            raise
        return exchange.response(first, chunks)

    def close(self) -> None:
        if self._transport:
            self._transport.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()


class AsyncGuardTransport:
    def __init__(self, guard: Guard | None = None, transport: Any = None) -> None:
        self._guard, self._transport = guard or Guard(), transport

    async def handle_async_request(self, request: Any) -> Any:
        exchange = _Exchange(self._guard, request)
        self._transport = self._transport or exchange.library.AsyncHTTPTransport()
        upstream = await self._transport.handle_async_request(request)
        try:
            reply, chunks, first = exchange.begin(upstream), aiter(upstream.stream), b""
            while reply.head is None:
                first = exchange.feed(await anext(chunks, None))
        except BaseException:
            await upstream.aclose()
            raise
        return exchange.response(first, chunks)

    async def aclose(self) -> None:
        if self._transport:
            await self._transport.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *details: object) -> None:
        await self.aclose()


def http_client(guard: Guard | None = None, *, library: str = "httpx2", **options: Any) -> Any:
    """A client for an SDK's `http_client` argument."""
    return import_module(library).Client(transport=GuardTransport(guard), **options)


def async_http_client(guard: Guard | None = None, *, library: str = "httpx2", **options: Any) -> Any:
    return import_module(library).AsyncClient(transport=AsyncGuardTransport(guard), **options)
