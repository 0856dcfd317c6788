"""Middleware for LangChain agents, and a step for chains."""

from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from dataclasses import replace
from typing import Any

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
from langchain_core.messages import BaseMessage
from langchain_core.runnables import RunnableGenerator
from langgraph.constants import TAG_NOSTREAM
from langgraph.types import Command

from leakguard import Guard, Result, afilter_pieces, current_context, filter_pieces
from leakguard_plugins.turns import Turn, without_second_copies

# Every other field of a message is content, whoever added it.
_PROTOCOL = frozenset({"type", "id", "tool_call_id", "status", "usage_metadata"})
_GROUNDING = "grounding_metadata"


class LeakguardMiddleware(AgentMiddleware):
    """Filters the model's messages and tool calls and, unless told not to, what tools return."""

    def __init__(self, guard: Guard | None = None, *, tool_results: bool = True) -> None:
        self._guard, self._filters_tool_results = guard or Guard(), tool_results

    def wrap_model_call(self, request: ModelRequest, handler: Callable[[ModelRequest], ModelResponse]) -> ModelResponse:
        response = handler(_unstreamed(request))
        messages = [self._filtered(message) for message in response.result]
        return ModelResponse(messages, self._filtered(response.structured_response))

    async def awrap_model_call(
        self, request: ModelRequest, handler: Callable[[ModelRequest], Awaitable[ModelResponse]]
    ) -> ModelResponse:
        response = await handler(_unstreamed(request))
        messages = [await self._afiltered(message) for message in response.result]
        return ModelResponse(messages, await self._afiltered(response.structured_response))

    def wrap_tool_call(self, request: Any, handler: Callable[[Any], Any]) -> Any:
        result = handler(request)
        return self._filtered(result) if self._filters_tool_results else result

    async def awrap_tool_call(self, request: Any, handler: Callable[[Any], Awaitable[Any]]) -> Any:
        result = await handler(request)
        return await self._afiltered(result) if self._filters_tool_results else result

    def _filtered(self, value: Any) -> Any:
        readable, rebuilt = _opened(value)
        return rebuilt(self._guard.filter(readable, current_context()))

    async def _afiltered(self, value: Any) -> Any:
        readable, rebuilt = _opened(value)
        return rebuilt(await self._guard.afilter(readable, current_context()))


def _unstreamed(request: ModelRequest) -> ModelRequest:
    """Tokens would reach the caller before this middleware sees them, so the message is sent once it is checked."""
    tags = [*(request.model.tags or ()), TAG_NOSTREAM]
    return request.override(model=request.model.model_copy(update={"tags": tags, "disable_streaming": True}))


def _opened(value: Any) -> tuple[Any, Callable[[Result[Any]], Any]]:
    """What to filter, and how to make the value again from the result."""
    if isinstance(value, BaseMessage):
        message = _Message(value)
        return message.turn.body, message.rebuilt
    if isinstance(value, Command):
        return value.update, lambda result: replace(value, update=result.output)
    return value, lambda result: result.output


class _Message:
    def __init__(self, message: BaseMessage) -> None:
        self._message, self._calls = message, getattr(message, "tool_calls", [])
        content = message.content
        blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
        uses = [{"type": "tool_use", "name": call["name"], "input": call["args"]} for call in self._calls]
        details = {name: value for name, value in message if name not in (*_PROTOCOL, "content", "tool_calls")}
        if grounding := message.response_metadata.get(_GROUNDING):
            # In Gemini's own shape, its quotes and offsets follow the edits to the text.
            candidate = {"content": {"parts": [{"text": str(message.text)}]}, _GROUNDING: grounding}
            details[_GROUNDING] = {"candidates": [candidate]}
        self.turn = Turn([*blocks, *uses], details)

    def rebuilt(self, result: Result[Any]) -> BaseMessage:
        message = self._message
        if result.output == self.turn.body:
            return message
        content, details = self.turn.read(result.output)
        if details is None:
            empty = {name: type(value)() for name, value in message if isinstance(value, dict | list)}
            absent = dict.fromkeys({"artifact", *(message.model_extra or ())} & dict(message).keys())
            return message.model_copy(update=empty | absent | {"content": content[0]["text"], "usage_metadata": None})
        if _GROUNDING in details:
            details["response_metadata"][_GROUNDING] = details.pop(_GROUNDING)["candidates"][0][_GROUNDING]
        for name in ("response_metadata", "additional_kwargs"):
            details[name] = without_second_copies(details.get(name, {}))
        blocks, uses = content[: len(content) - len(self._calls)], content[len(content) - len(self._calls) :]
        removed = dict.fromkeys(self.turn.body["details"].keys() - {_GROUNDING, *details})
        update = removed | details
        if isinstance(message.content, str):
            update["content"] = blocks[0].get("text", "")
        else:
            update["content"] = list(map(without_second_copies, blocks))
        if self._calls:
            update["tool_calls"] = [call | {"args": use["input"]} for call, use in zip(self._calls, uses, strict=True)]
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
