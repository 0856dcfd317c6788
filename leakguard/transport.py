"""Transports for `httpx2` and `httpx`, which guard any client that is built on either."""

from collections.abc import AsyncIterator, Callable, Iterator
from functools import cache, partial
from importlib import import_module
from typing import Any, Self

from leakguard.context import current_context
from leakguard.errors import Withheld
from leakguard.guard import Guard
from leakguard.http import telemetry
from leakguard.http.gate import checkable_request
from leakguard.http.headers import as_bytes, as_text
from leakguard.http.reply import Head, Reply

# The options of a client that take effect in its transport.
_CONNECTION = ("verify", "cert", "trust_env", "http1", "http2", "limits")
_UNFILTERED = ("reason_phrase", "network_stream")


class _Exchange:
    """One response, in whichever of the two libraries its request came from."""

    def __init__(self, guard: Guard, request: Any) -> None:
        self.library = import_module(type(request).__module__.partition(".")[0])
        self._guard, self._context, self._method = guard, current_context(), request.method
        request.headers = self.library.Headers(as_bytes(checkable_request(as_text(request.headers.raw))))

    def begin(self, response: Any) -> Reply:
        self.upstream = response
        head = Head(response.status_code, as_text(response.headers.raw))
        self.reply = Reply(self._guard, self._context, head, self._method)
        self._is_recorded = False
        return self.reply

    def feed(self, chunk: bytes | None) -> bytes:
        return self._unless_aborted(self.reply.feed(chunk or b"", last=chunk is None))

    async def afeed(self, chunk: bytes | None) -> bytes:
        return self._unless_aborted(await self.reply.afeed(chunk or b"", last=chunk is None))

    def _unless_aborted(self, output: bytes) -> bytes:
        if self.reply.must_abort:
            raise Withheld(str(self.reply.error))
        return output

    def response(self, first: bytes, chunks: Any) -> Any:
        assert self.reply.head
        status, headers = self.reply.head
        stream = _stream_class(self.library)(self, first, chunks)
        # The reason phrase is the server's own text, and the network stream is the unfiltered connection.
        extensions = {name: on for name, on in self.upstream.extensions.items() if name not in _UNFILTERED}
        return self.library.Response(status, headers=as_bytes(headers), stream=stream, extensions=extensions)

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
            yield await self._exchange.afeed(await anext(self._chunks, None))

    def close(self) -> None:
        self._exchange.upstream.close()
        self._exchange.record()

    async def aclose(self) -> None:
        await self._exchange.upstream.aclose()
        await self._exchange.reply.count_with(self._exchange.record)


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
        self._guard.warm_up()

    async def handle_async_request(self, request: Any) -> Any:
        exchange = _Exchange(self._guard, request)
        self._transport = self._transport or exchange.library.AsyncHTTPTransport()
        upstream = await self._transport.handle_async_request(request)
        try:
            reply, chunks, first = exchange.begin(upstream), aiter(upstream.stream), b""
            while reply.head is None:
                first = await exchange.afeed(await anext(chunks, None))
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
    """A client for an SDK's `http_client` argument. It takes the options of the library's own."""
    module = import_module(library)
    return module.Client(**_guarded_options(options, partial(GuardTransport, guard or Guard()), module.HTTPTransport))


def async_http_client(guard: Guard | None = None, *, library: str = "httpx2", **options: Any) -> Any:
    module, guarding = import_module(library), partial(AsyncGuardTransport, guard or Guard())
    return module.AsyncClient(**_guarded_options(options, guarding, module.AsyncHTTPTransport))


def _guarded_options(options: dict[str, Any], guarding: Callable[[Any], Any], plain: Any) -> dict[str, Any]:
    """A client makes a transport of its own for a proxy, so each one is made here, and the client given no proxy."""
    connection = {name: options[name] for name in _CONNECTION if name in options}
    proxy, mounts = options.get("proxy"), options.get("mounts") or {}
    routes = ({"all://": plain(proxy=proxy, **connection)} if proxy else {}) | dict(mounts)
    # Older releases of httpx also take these, each of which would make another transport.
    if refused := [name for name in ("proxies", "app") if options.get(name)]:
        raise TypeError(f"`{refused[0]}` cannot be guarded; use `proxy`, `mounts` or `transport`")
    return {name: value for name, value in options.items() if name not in ("proxy", "verify", "cert")} | {
        "transport": guarding(options.get("transport") or plain(**connection)),
        "mounts": {pattern: transport and guarding(transport) for pattern, transport in routes.items()},
    }
