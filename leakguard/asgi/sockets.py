"""One WebSocket, whose messages are read as one stream."""

import asyncio
import sys
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

from leakguard.asgi.messages import Ended, Message, Receive, Send
from leakguard.context import Context
from leakguard.errors import Withheld, fail_closed
from leakguard.http.gate import Gate
from leakguard.http.headers import as_bytes, as_text, filtered
from leakguard.pacing import LIGHT
from leakguard.stream import MessageStream, Patience

# Nothing says that a socket's text has ended, and its client may be waiting. Seconds until what is held leaves:
_LISTENING = 0.05
"""if the task that sent it is now listening; a shorter look is a poll between two tokens;"""
_QUIET = 1.0
"""if nothing follows, and it is plain words or a whole value;"""
_SILENT = 5.0
"""if nothing follows, whatever it is."""
Payloads = list[str | bytes]


class Socket:
    def __init__(self, gate: Gate, context: Context, receive: Receive, send: Send) -> None:
        self._gate, self._context, self._receive, self._send = gate, context, receive, send
        self._ledger = gate.guard.ledger(context)
        self._stream = MessageStream(self._ledger, passes_binary=gate.guard.policy.pass_unread == "all")
        self._timer: asyncio.Task[None] | None = None
        self._sending = asyncio.Lock()
        self._sender: asyncio.Task[object] | None = None

    async def receive(self) -> Message:
        if asyncio.current_task() is not self._sender or not self._stream.backlog:
            return await self._receive()
        listening = asyncio.create_task(self._flush_after(_LISTENING))
        try:
            return await self._receive()
        finally:
            listening.cancel()

    async def send(self, message: Message) -> None:
        is_shadow = self._gate.shadow
        if self._stream.error and not is_shadow:
            raise Ended
        if message["type"] == "websocket.send":
            self._sender = asyncio.current_task()
            self._stop_timer()
            payload = message["bytes"] if message.get("text") is None else message["text"]
            await self._deliver(partial(self._stream.afeed, payload))
            self._stop_timer()
            self._timer = asyncio.create_task(self._flush_when_quiet()) if self._stream.backlog else None
            if not is_shadow:
                return
        elif message["type"] == "websocket.accept" and message.get("headers"):
            kept = fail_closed(filtered, as_text(message["headers"]), self._ledger.filter_aside)
            message = message if is_shadow else {**message, "headers": as_bytes(kept)}
        elif message["type"] == "websocket.close" and not is_shadow:
            await self._deliver(self._end)
            message = {**message, "reason": self._reason(message.get("reason") or "")}
        if is_shadow or not self._stream.error:
            await self._send(message)

    async def _end(self) -> Payloads:
        """An application that ends in good order has not been cut off."""
        return [*await self._stream.aflush(), *await self._stream.aclose()]

    def _reason(self, text: str) -> str:
        try:
            return str(fail_closed(self._ledger.filter_aside, text))
        except Withheld:
            return ""

    def _stop_timer(self) -> None:
        if self._timer:
            self._timer.cancel()

    async def _flush_when_quiet(self) -> None:
        await self._flush_after(_QUIET, Patience.FOR_VALUES)
        await self._flush_after(_SILENT - _QUIET)

    async def _flush_after(self, seconds: float, patience: Patience = Patience.NONE) -> None:
        await asyncio.sleep(seconds)
        # Once messages have left the stream they must be sent, even if the wait is cancelled.
        await asyncio.shield(self._deliver_if_open(partial(self._stream.aflush, patience)))

    async def _deliver_if_open(self, work: Callable[[], Awaitable[Payloads]]) -> None:
        with suppress(OSError, RuntimeError):
            await self._deliver(work)

    async def _deliver(self, work: Callable[[], Awaitable[Payloads]]) -> None:
        async with self._sending:
            if self._stream.error:
                return
            try:
                payloads = await work()
            except Withheld:
                payloads = []
            if self._gate.shadow:
                return
            for payload in payloads:
                await self._send({"type": "websocket.send", "text" if isinstance(payload, str) else "bytes": payload})
            if self._stream.error:
                await self._send({"type": "websocket.close", "code": 1008, "reason": "leakguard withheld a message"})

    async def finish(self) -> None:
        self._stop_timer()
        await self._deliver_if_open(self._stream.aclose if sys.exception() else self._end)
        stream, gate = self._stream, self._gate
        signs = await stream.pacer.run(LIGHT + 1, gate.record, self._context, b"", stream.result, stream.error)
        gate.alert(signs, self._context)
