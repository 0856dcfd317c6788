"""Middleware for servers built on the `mcp` package."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial
from typing import Any

from mcp import MCPError
from mcp.server import OutgoingMiddleware
from mcp.types import INTERNAL_ERROR

from leakguard import Guard, Withheld, current_context

DESCRIPTIONS = frozenset({"initialize", "server/discover", "tools/list", "prompts/list", "resources/templates/list"})
"""These describe the server, and a client must be able to match what they name."""
CallNext = Callable[[Any], Awaitable[Any]]


class LeakguardMiddleware:
    """Filters results and errors, and the notifications and requests that a handler sends."""

    def __init__(self, guard: Guard | None = None) -> None:
        self._guard = guard or Guard()
        self._outgoing = outgoing(self._guard)

    async def __call__(self, ctx: Any, call_next: CallNext) -> Any:
        try:
            try:
                result = await self._outgoing(ctx, call_next)
            except MCPError as error:
                raise await filtered_error(self._guard, error) from None
            return result if ctx.method in DESCRIPTIONS else await filtered(self._guard, result)
        except Withheld as error:
            raise MCPError(INTERNAL_ERROR, f"leakguard: {error}") from None


async def filtered(guard: Guard, value: Any) -> Any:
    return (await guard.afilter(value, current_context())).output


async def filtered_error(guard: Guard, error: MCPError) -> MCPError:
    message, *data = await filtered(guard, [error.message, error.data])
    return MCPError(error.code, message, *data)


def outgoing(guard: Guard) -> OutgoingMiddleware:
    return OutgoingMiddleware(partial(_send, guard))


async def _send(guard: Guard, message: Any, call_next: CallNext) -> Any:
    """A notification that must not leave is dropped, and its handler goes on."""
    try:
        output = await filtered(guard, {"jsonrpc": "2.0", "method": message.method, "params": dict(message.params)})
        if "params" not in output:
            raise Withheld("a message to the client would tell whether a record exists")
    except Withheld:
        if message.is_notification:
            return None
        raise
    return await call_next(replace(message, params=output["params"]))
