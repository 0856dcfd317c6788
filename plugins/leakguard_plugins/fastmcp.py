"""Middleware for FastMCP servers."""

from typing import Any

from fastmcp.exceptions import ToolError
from fastmcp.server.middleware import Middleware
from fastmcp.tools import ToolResult

from leakguard import Guard, current_context


class LeakguardMiddleware(Middleware):
    """Filters tool results, resources, prompts and errors."""

    def __init__(self, guard: Guard | None = None) -> None:
        self._guard = guard or Guard()

    async def on_call_tool(self, context: Any, call_next: Any) -> Any:
        result = await self._checked_call(context, call_next)
        parts = {"content": result.content, "structured_content": result.structured_content or {}, "meta": result.meta}
        output = self._filtered(parts)
        # A result keeps its raw form in a cache, so a copy of it would still hold the values.
        return ToolResult(
            output.get("content"),
            output.get("structured_content") or None,
            output.get("meta"),
            is_error=result.is_error,
        )

    async def on_read_resource(self, context: Any, call_next: Any) -> Any:
        return self._filtered(await self._checked_call(context, call_next))

    async def on_get_prompt(self, context: Any, call_next: Any) -> Any:
        return self._filtered(await self._checked_call(context, call_next))

    async def _checked_call(self, context: Any, call_next: Any) -> Any:
        try:
            return await call_next(context)
        except Exception as error:
            if (message := self._filtered(str(error))) == str(error):
                raise
            raise ToolError(message) from None

    def _filtered(self, value: Any) -> Any:
        return self._guard.filter(value, current_context()).output
