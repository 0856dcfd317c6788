"""Admits a request, and puts the guard between its application and its client."""

import asyncio
import inspect
from contextlib import suppress
from typing import Any

from leakguard.asgi.crashes import guard_error_pages
from leakguard.asgi.exchange import Exchange
from leakguard.asgi.messages import CONTEXT_KEY, App, Ended, Message, Receive, Send, send_whole
from leakguard.asgi.sockets import Socket
from leakguard.context import NO_CONTEXT, Context, using
from leakguard.guard import Guard
from leakguard.http.gate import Gate, Refused, checkable_request
from leakguard.http.headers import as_bytes, as_text


class GuardMiddleware:
    """Takes the settings of `Gate`. `context` is a function, plain or async, from the ASGI scope to a `Context`."""

    def __init__(self, app: App, guard: Guard | None = None, **settings: Any) -> None:
        self.app, self.gate = app, Gate(guard, **settings)
        self._has_looked_outside = False

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        if not self._has_looked_outside:
            self._has_looked_outside = True
            guard_error_pages(scope.get("app"), self, self._send_error_page)
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        if not self.gate.covers(_route(scope)):
            self.gate.skip()
            return await self.app(scope, receive, send)
        try:
            context = scope[CONTEXT_KEY] = await self._admit(scope)
        except Refused as refusal:
            if scope["type"] == "websocket":
                return await send({"type": "websocket.close", "code": 1008})
            return await send_whole(send, refusal.head, refusal.body)
        return await self._guard(self.app, context, scope, receive, send)

    async def _admit(self, scope: Message) -> Context:
        gate = self.gate
        given = gate.context_of(scope) if gate.context_of else None
        headers = dict(as_text(scope["headers"])) if gate.keys else {}
        query = scope.get("query_string", b"").decode("latin-1")
        context = gate.identify(headers, query, await given if inspect.isawaitable(given) else given)
        if gate.rate_limit and gate.rate_limit.is_remote:
            await asyncio.to_thread(gate.admit, context)
        else:
            gate.admit(context)
        return context

    async def _guard(self, app: App, context: Context, scope: Message, receive: Receive, send: Send) -> None:
        gate = self.gate
        if not gate.shadow:
            scope["headers"] = as_bytes(checkable_request(as_text(scope["headers"])))
        # These let an application send a file or a body past the middleware.
        extensions = {name: on for name, on in (scope.get("extensions") or {}).items() if ".response" not in name}
        scope["extensions"] = extensions
        is_socket = scope["type"] == "websocket"
        exchange = Socket(gate, context, receive, send) if is_socket else Exchange(gate, context, scope, receive, send)
        try:
            with using(context), suppress(Ended):
                await app(scope, exchange.receive, exchange.send)
        finally:
            await exchange.finish()

    async def _send_error_page(self, page: App, scope: Message, receive: Receive, send: Send) -> None:
        if self.gate.covers(_route(scope)):
            await self._guard(page, scope.get(CONTEXT_KEY, NO_CONTEXT), scope, receive, send)
        else:
            await page(scope, receive, send)


def _route(scope: Message) -> str:
    return str(scope["path"].removeprefix(scope.get("root_path", "").rstrip("/")) or "/")
