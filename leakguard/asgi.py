"""Middleware for FastAPI, Starlette, Django and any other ASGI application."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable, MutableMapping
from contextlib import suppress
from typing import Any

from leakguard.context import Context, using
from leakguard.errors import Withheld
from leakguard.guard import Guard
from leakguard.http.gate import MONITORED_BYTES, PARTIAL_REQUEST_HEADERS, Gate, Refused
from leakguard.http.reply import Head, Reply
from leakguard.http.websocket import SocketFilter

Message = MutableMapping[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]
App = Callable[[Message, Receive, Send], Awaitable[None]]
_PARTIAL = {name.encode() for name in PARTIAL_REQUEST_HEADERS}


class GuardMiddleware:
    """Takes the settings of `Gate`. `context` is a function, plain or async, from the ASGI scope to a `Context`."""

    def __init__(self, app: App, guard: Guard | None = None, **settings: Any) -> None:
        self.app, self.gate = app, Gate(guard, **settings)

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        gate = self.gate
        if scope["type"] == "lifespan" or not gate.covers(_route(scope)):
            return await self.app(scope, receive, send)
        try:
            context = await self._admit(scope)
        except Refused as refusal:
            if scope["type"] == "websocket":
                return await send({"type": "websocket.close", "code": 1008})
            return await send_whole(send, refusal.head, refusal.body)
        if not gate.shadow:
            scope["headers"] = [header for header in scope["headers"] if header[0] not in _PARTIAL]
        # These let an application send a file or a body past the middleware.
        extensions = {name: on for name, on in (scope.get("extensions") or {}).items() if ".response" not in name}
        scope["extensions"] = extensions
        exchange = (
            _Socket(gate, context, receive, send)
            if scope["type"] == "websocket"
            else _Http(gate, context, scope, receive, send)
        )
        try:
            with using(context), suppress(_Ended):
                await self.app(scope, exchange.receive, exchange.send)
        finally:
            await exchange.finish()
        return None

    async def _admit(self, scope: Message) -> Context:
        gate = self.gate
        given = gate.context_of(scope) if gate.context_of else None
        headers = (
            {name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]} if gate.keys else {}
        )
        context = gate.identify(headers, await given if inspect.isawaitable(given) else given)
        if gate.rate_limit and gate.rate_limit.is_remote:
            await asyncio.to_thread(gate.admit, context)
        else:
            gate.admit(context)
        return context


async def send_whole(send: Send, head: Head, body: bytes) -> None:
    await send(start_message(head))
    await send({"type": "http.response.body", "body": body})


def start_message(head: Head) -> Message:
    headers = [(name.encode("latin-1"), value.encode("latin-1")) for name, value in head.headers]
    return {"type": "http.response.start", "status": head.status, "headers": headers}


def _route(scope: Message) -> str:
    return str(scope["path"].removeprefix(scope.get("root_path", "").rstrip("/")) or "/")


class _Ended(OSError):
    """Stops an application that is still sending after the guard has ended its response, as a lost client would."""


class _Http:
    def __init__(self, gate: Gate, context: Context, scope: Message, receive: Receive, send: Send) -> None:
        self._gate, self._context, self._scope, self._receive, self._send = gate, context, scope, receive, send
        self._reply: Reply | None = None
        self._request = bytearray()
        self._has_started = False

    async def receive(self) -> Message:
        message = await self._receive()
        if self._context.caller and len(self._request) < MONITORED_BYTES:
            self._request += message.get("body", b"")
        return message

    async def send(self, message: Message) -> None:
        if message["type"] == "http.response.start":
            headers = [(name.decode("latin-1"), value.decode("latin-1")) for name, value in message.get("headers", ())]
            self._reply = Reply(
                self._gate.guard, self._context, Head(message["status"], headers), self._scope["method"]
            )
        elif message["type"] == "http.response.body" and (reply := self._reply):
            if reply.error and message.get("more_body") and not self._gate.shadow:
                raise _Ended
            if not reply.is_done:
                await self._forward(reply.feed(message.get("body", b""), last=not message.get("more_body")))
        elif message["type"] == "leakguard.failure" and (reply := self._reply):
            if not reply.is_done:
                await self._forward(reply.fail(Withheld(message["reason"])))
            return
        if self._gate.shadow:
            await self._send(message)

    async def _forward(self, body: bytes) -> None:
        reply = self._reply
        if self._gate.shadow or not (reply and reply.head):
            return
        if not self._has_started:
            self._has_started = True
            await self._send(start_message(reply.head))
        if reply.must_abort:
            # Ending the body properly would pass it off as complete.
            raise Withheld(str(reply.error))
        if body or reply.is_done:
            await self._send({"type": "http.response.body", "body": body, "more_body": not reply.is_done})

    async def finish(self) -> None:
        if self._reply:
            request = bytes(self._request) or self._scope.get("raw_path", b"") + self._scope.get("query_string", b"")
            self._gate.finish(self._context, request, self._reply.result, self._reply.error)


class _Socket:
    """Messages are read as one stream, which pauses when the application listens or goes quiet."""

    _QUIET_SECONDS = 1.0

    def __init__(self, gate: Gate, context: Context, receive: Receive, send: Send) -> None:
        self._gate, self._context, self._receive, self._send = gate, context, receive, send
        self._filter = SocketFilter(gate.guard, context)
        self._timer: asyncio.Task[None] | None = None
        self._sending = asyncio.Lock()
        self._sender: asyncio.Task[Any] | None = None

    async def receive(self) -> Message:
        if asyncio.current_task() is self._sender:
            await self._deliver(self._filter.flush)
        return await self._receive()

    async def send(self, message: Message) -> None:
        if self._filter.error and not self._gate.shadow:
            raise _Ended
        if message["type"] == "websocket.send":
            self._sender = asyncio.current_task()
            payload = message["bytes"] if message.get("text") is None else message["text"]
            await self._deliver(lambda: self._filter.feed(payload))
            if self._timer and not self._sending.locked():
                self._timer.cancel()
            self._timer = asyncio.create_task(self._flush_when_quiet())
            if not self._gate.shadow:
                return
        elif message["type"] == "websocket.close" and not self._gate.shadow:
            await self._deliver(self._filter.flush)
            message = {**message, "reason": self._filter.reason(message.get("reason") or "")}
        if self._gate.shadow or not self._filter.error:
            await self._send(message)

    async def _flush_when_quiet(self) -> None:
        await asyncio.sleep(self._QUIET_SECONDS)
        with suppress(OSError, RuntimeError):
            await self._deliver(self._filter.flush)

    async def _deliver(self, work: Callable[[], list[str | bytes]]) -> None:
        async with self._sending:
            if self._filter.error:
                return
            payloads = work()
            if self._gate.shadow:
                return
            for payload in payloads:
                await self._send({"type": "websocket.send", "text" if isinstance(payload, str) else "bytes": payload})
            if self._filter.error:
                await self._send({"type": "websocket.close", "code": 1008, "reason": "leakguard withheld a message"})

    async def finish(self) -> None:
        if self._timer:
            self._timer.cancel()
        with suppress(OSError, RuntimeError):
            await self._deliver(self._filter.flush)
        self._gate.finish(self._context, b"", self._filter.result, self._filter.error)
