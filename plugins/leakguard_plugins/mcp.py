"""Middleware for servers built on the `mcp` package."""

from collections.abc import Awaitable, Callable
from typing import Any

from mcp import MCPError
from mcp.types import INTERNAL_ERROR

from leakguard import Guard, Withheld, current_context

# These describe the server, and a client must be able to match what they name.
_DESCRIPTIONS = frozenset({"initialize", "server/discover", "tools/list", "prompts/list", "resources/templates/list"})


class LeakguardMiddleware:
    """Filters tool results, resources, prompts and errors."""

    def __init__(self, guard: Guard | None = None) -> None:
        self._guard = guard or Guard()

    async def __call__(self, ctx: Any, call_next: Callable[[Any], Awaitable[Any]]) -> Any:
        try:
            try:
                result = await call_next(ctx)
            except MCPError as error:
                message, data = self._filtered([error.message, error.data])
                raise MCPError(error.code, message, data) from None
            return result if ctx.method in _DESCRIPTIONS else self._filtered(result)
        except Withheld as error:
            raise MCPError(INTERNAL_ERROR, f"leakguard: {error}") from None

    def _filtered(self, value: Any) -> Any:
        return self._guard.filter(value, current_context()).output
