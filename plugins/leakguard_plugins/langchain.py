"""Middleware for LangChain agents, and a step for chains."""

from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from dataclasses import replace
from typing import Any

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
from langchain_core.messages import AIMessage, BaseMessage, ToolMessage
from langchain_core.runnables import RunnableGenerator
from langgraph.constants import TAG_NOSTREAM
from langgraph.types import Command

from leakguard import Guard, afilter_pieces, current_context, filter_pieces


class LeakguardMiddleware(AgentMiddleware):
    """Filters the model's messages and tool calls and, unless told not to, what tools return."""

    def __init__(self, guard: Guard | None = None, *, tool_results: bool = True) -> None:
        self._guard, self._filters_tool_results = guard or Guard(), tool_results

    def wrap_model_call(self, request: ModelRequest, handler: Callable[[ModelRequest], ModelResponse]) -> ModelResponse:
        return self._response(handler(_unstreamed(request)))

    async def awrap_model_call(
        self, request: ModelRequest, handler: Callable[[ModelRequest], Awaitable[ModelResponse]]
    ) -> ModelResponse:
        return self._response(await handler(_unstreamed(request)))

    def wrap_tool_call(self, request: Any, handler: Callable[[Any], Any]) -> Any:
        return self._tool_result(handler(request))

    async def awrap_tool_call(self, request: Any, handler: Callable[[Any], Awaitable[Any]]) -> Any:
        return self._tool_result(await handler(request))

    def _response(self, response: ModelResponse) -> ModelResponse:
        structured = self._guard.filter(response.structured_response, current_context()).output
        return ModelResponse([filter_message(self._guard, message) for message in response.result], structured)

    def _tool_result(self, result: Any) -> Any:
        if not self._filters_tool_results:
            return result
        if isinstance(result, Command):
            return replace(result, update=self._guard.filter(result.update, current_context()).output)
        return filter_message(self._guard, result)


def _unstreamed(request: ModelRequest) -> ModelRequest:
    """Tokens would reach the caller before this middleware sees them, so the message is sent once it is checked."""
    tags = [*(request.model.tags or ()), TAG_NOSTREAM]
    return request.override(model=request.model.model_copy(update={"tags": tags, "disable_streaming": True}))


def filter_message(guard: Guard, message: BaseMessage) -> BaseMessage:
    """The message is read as an Anthropic body, which gives tool calls their names and keeps signed blocks valid."""
    calls = message.tool_calls if isinstance(message, AIMessage) else []
    blocks = [{"type": "text", "text": message.content}] if isinstance(message.content, str) else message.content
    uses = [{"type": "tool_use", "name": call["name"], "input": call["args"]} for call in calls]
    extras = ("additional_kwargs", "invalid_tool_calls", *(("artifact",) * isinstance(message, ToolMessage)))
    rest = {name: getattr(message, name) for name in extras if hasattr(message, name)}
    body: dict[str, Any] = {"type": "message", "content": [*blocks, *uses], "rest": rest}
    result = guard.filter(body, current_context())
    if not result.removed:
        return message
    content = result.output["content"]
    if "rest" not in result.output:
        return message.model_copy(update={"content": content[0]["text"], "tool_calls": [], "additional_kwargs": {}})
    update = result.output["rest"] | {
        "content": content[0].get("text", "") if isinstance(message.content, str) else content[: len(blocks)],
        "response_metadata": {name: value for name, value in message.response_metadata.items() if name != "logprobs"},
    }
    if calls:
        update["tool_calls"] = [
            call | {"args": use["input"]} for call, use in zip(calls, content[len(blocks) :], strict=True)
        ]
    return message.model_copy(update=update)


def guard_step(guard: Guard | None = None) -> RunnableGenerator[Any, Any]:
    """For a chain, after its output parser: `prompt | model | StrOutputParser() | guard_step()`. It streams."""
    chosen = guard or Guard()

    def text(piece: Any) -> str:
        if not isinstance(piece, str):
            raise TypeError("guard_step takes text; put StrOutputParser() before it, or use the guarded transport")
        return str(piece)

    def transform(pieces: Iterator[Any]) -> Iterator[Any]:
        yield from filter_pieces(chosen, map(text, pieces), current_context())

    async def atransform(pieces: AsyncIterator[Any]) -> AsyncIterator[Any]:
        async for piece in afilter_pieces(chosen, (text(piece) async for piece in pieces), current_context()):
            yield piece

    return RunnableGenerator(transform, atransform)
