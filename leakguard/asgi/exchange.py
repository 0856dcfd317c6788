"""One HTTP request and its response."""

import asyncio
from contextlib import suppress

from leakguard.asgi.messages import CONTEXT_KEY, FAILURE, RELINK_KEY, Ended, Message, Receive, Send, start_message
from leakguard.context import Context
from leakguard.errors import Withheld
from leakguard.http.gate import MONITORED_BYTES, Gate
from leakguard.http.headers import as_text
from leakguard.http.reply import Head, Reply
from leakguard.stream import Patience

_QUIET_SECONDS = {4: Patience.FOR_VALUES, 29: Patience.FOR_PROVIDERS}
"""Counted from the first whole second without new text."""


class Exchange:
    def __init__(self, gate: Gate, context: Context, scope: Message, receive: Receive, send: Send) -> None:
        self._gate, self._context, self._scope, self._receive, self._send = gate, context, scope, receive, send
        self._reply: Reply | None = None
        self._request = bytearray()
        self._has_started = False
        self._sending = asyncio.Lock()
        self._watcher: asyncio.Task[None] | None = None

    async def receive(self) -> Message:
        message = await self._receive()
        if self._context.caller and len(self._request) < MONITORED_BYTES:
            self._request += message.get("body", b"")
        return message

    async def send(self, message: Message) -> None:
        if message["type"] == "http.response.start":
            self._context = self._scope.get(CONTEXT_KEY, self._context)
            head = Head(message["status"], as_text(message.get("headers", ())))
            self._reply = Reply(self._gate.guard, self._context, head, self._scope["method"], message.get(RELINK_KEY))
        elif message["type"] == "http.response.body" and (reply := self._reply):
            if reply.error and message.get("more_body") and not self._gate.shadow:
                raise Ended
            async with self._sending:
                if not reply.is_done:
                    await self._forward(await reply.afeed(message.get("body", b""), last=not message.get("more_body")))
            if self._watcher is None and reply.progress is not None:
                # Under Trio, or any other loop than asyncio's, an event waits for the next.
                with suppress(RuntimeError):
                    self._watcher = asyncio.get_running_loop().create_task(self._flush_when_quiet(reply))
        elif message["type"] == FAILURE and (reply := self._reply):
            async with self._sending:
                if not reply.is_done:
                    await self._forward(reply.break_off(message["reason"]))
            return
        if self._gate.shadow:
            await self._send(message)

    async def _flush_when_quiet(self, reply: Reply) -> None:
        """An event of no known shape waits for the next, and its client may be what the application is waiting for."""
        progress, quiet = None, 0
        while not reply.is_done:
            await asyncio.sleep(1)
            async with self._sending:
                progress, quiet = reply.progress, quiet + 1 if reply.progress == progress else 0
                if progress is not None and quiet in _QUIET_SECONDS:
                    with suppress(OSError):
                        await self._forward(await reply.flush(_QUIET_SECONDS[quiet]))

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
        if self._watcher:
            self._watcher.cancel()
        if reply := self._reply:
            gate, context = self._gate, self._context
            request = bytes(self._request) or self._scope.get("raw_path", b"") + self._scope.get("query_string", b"")
            signs = await reply.count_with(lambda: gate.record(context, request, reply.result, reply.error))
            gate.alert(signs, context)
