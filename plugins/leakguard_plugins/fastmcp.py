"""Middleware for FastMCP servers."""

from typing import Any

from fastmcp.exceptions import ToolError
from fastmcp.server.middleware import Middleware
from fastmcp.tools.base import InputRequiredToolResult, RawStructuredToolResult, ToolResult
from mcp import MCPError

from leakguard import Guard
from leakguard_plugins.mcp import DESCRIPTIONS, CallNext, filtered, filtered_error, outgoing


class LeakguardMiddleware(Middleware):
    """Filters results and errors, and the notifications and requests that a handler sends."""

    def __init__(self, guard: Guard | None = None) -> None:
        self._guard = guard or Guard()
        self._outgoing = outgoing(self._guard)

    async def on_request(self, context: Any, call_next: CallNext) -> Any:
        if context.method in DESCRIPTIONS:
            return await call_next(context)
        try:
            result = await self._with_guarded_session(context, call_next)
        except MCPError as error:
            raise await filtered_error(self._guard, error) from None
        except Exception as error:
            if (message := await filtered(self._guard, str(error))) == str(error):
                raise
            raise ToolError(message) from None
        if context.method == "resources/list":
            return [await self._listed(resource) for resource in result]
        return await (self._tool_result(result) if isinstance(result, ToolResult) else filtered(self._guard, result))

    async def _with_guarded_session(self, context: Any, call_next: CallNext) -> Any:
        request = context.fastmcp_context and context.fastmcp_context.request_context
        if request is None:
            return await call_next(context)
        session = request.session

        async def handle(guarded: Any) -> Any:
            request.session = guarded.session
            try:
                return await call_next(context)
            finally:
                request.session = session

        return await self._outgoing(request, handle)

    async def _tool_result(self, result: ToolResult) -> ToolResult:
        if isinstance(result, InputRequiredToolResult):
            return InputRequiredToolResult(await filtered(self._guard, result.input_required))
        structured: Any = {} if result.structured_content is None else result.structured_content
        parts = {"content": result.content, "structured_content": structured, "meta": result.meta}
        output = await filtered(self._guard, parts)
        structured = None if result.structured_content is None else output.get("structured_content")
        # A result keeps its raw form in a cache, so a copy of it would still hold the values.
        sort = RawStructuredToolResult if isinstance(result, RawStructuredToolResult) else ToolResult
        return sort(output.get("content"), structured, output.get("meta"), is_error=result.is_error)

    async def _listed(self, resource: Any) -> Any:
        """A resource also holds the function or file that it reads, which no client sees."""
        shown = {name: getattr(resource, name, None) for name in resource.to_mcp_resource().model_fields_set}
        output = await filtered(self._guard, shown)
        return resource if output == shown else resource.model_copy(update=dict.fromkeys(shown) | output)
