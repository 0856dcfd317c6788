"""A capability for pydantic-ai agents.

It wraps the model, so the stream, the stored messages and the run's output all come from the same filtered text.
"""

from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from pydantic_ai.capabilities import AbstractCapability
from pydantic_ai.messages import ModelResponse, PartDeltaEvent, PartStartEvent, TextPart, TextPartDelta
from pydantic_ai.models import Model, StreamedResponse
from pydantic_ai.models.wrapper import WrapperModel

from leakguard import Context, Guard, current_context

_COPIED = ("provider_response_id", "finish_reason", "state", "metadata")


@dataclass
class Leakguard(AbstractCapability[Any]):
    guard: Guard = field(default_factory=Guard)

    async def before_model_request(self, ctx: Any, request_context: Any) -> Any:
        return replace(request_context, model=GuardedModel(request_context.model, self.guard))


class GuardedModel(WrapperModel):
    def __init__(self, wrapped: Model, guard: Guard) -> None:
        super().__init__(wrapped)
        self._guard = guard

    async def request(self, *args: Any, **kwargs: Any) -> ModelResponse:
        response = await self.wrapped.request(*args, **kwargs)
        parts = _filtered(self._guard, list(response.parts), current_context())
        if parts == list(response.parts):
            return response
        return replace(response, parts=parts, provider_details=_without_logprobs(response.provider_details))

    @asynccontextmanager
    async def request_stream(self, *args: Any, **kwargs: Any) -> AsyncGenerator[StreamedResponse]:
        async with self.wrapped.request_stream(*args, **kwargs) as inner:
            yield _GuardedStream(inner, self._guard, current_context())


def _filtered(guard: Guard, parts: list[Any], context: Context) -> list[Any]:
    """The parts are read as an Anthropic body, which gives tool calls their names and keeps signed blocks valid."""
    blocks = [_block(part) for part in parts]
    output: Any = guard.filter(
        {"type": "message", "content": [block for _, block in blocks], "whole": 1}, context
    ).output
    if "whole" not in output:
        return [TextPart(output["content"][0]["text"])]
    edited = zip(parts, blocks, output["content"], strict=True)
    return [part if new == old else _with(part, name, new) for part, (name, old), new in edited]


def _block(part: Any) -> tuple[str, dict[str, Any]]:
    if hasattr(part, "args"):
        return "input", {"name": part.tool_name, "input": part.args}
    if hasattr(part, "signature"):
        return "thinking", {"thinking": part.content, "signature": part.signature}
    if hasattr(content := getattr(part, "content", None), "media_type"):
        return "source", {"source": {"data": getattr(content, "data", None)}}
    return "text", {"text": content, "citations": getattr(part, "citations", None)}


def _with(part: Any, name: str, block: dict[str, Any]) -> Any:
    if name == "source":
        return replace(part, content=replace(part.content, data=block["source"]["data"]))
    more = {"citations": block["citations"]} if block.get("citations") else {}
    return replace(
        part, **{"args" if name == "input" else "content": block.get(name, "")}, provider_details=None, **more
    )


def _without_logprobs(details: dict[str, Any] | None) -> dict[str, Any] | None:
    return details and {name: value for name, value in details.items() if "logprobs" not in name}


class _GuardedStream(StreamedResponse):
    """Text streams. Reasoning and tool calls follow whole, once the text around them has ended."""

    def __init__(self, inner: StreamedResponse, guard: Guard, context: Context) -> None:
        super().__init__(inner.model_request_parameters)
        self._inner, self._guard, self._context = inner, guard, context

    async def _get_event_iterator(self) -> AsyncIterator[Any]:
        texts: dict[int, Any] = {}
        waiting: list[int] = []
        async for event in self._inner:
            self._usage = self._inner.usage
            if isinstance(event, PartStartEvent) and isinstance(event.part, TextPart):
                for item in self._whole_parts(waiting):
                    yield item
                texts[event.index] = self._guard.text_stream(self._context)
                index, piece = event.index, event.part.content
            elif isinstance(event, PartDeltaEvent) and isinstance(event.delta, TextPartDelta):
                index, piece = event.index, event.delta.content_delta
            else:
                waiting += [event.index] if isinstance(event, PartStartEvent) and event.index not in waiting else []
                continue
            for item in self._text(index, texts[index].feed(piece)):
                yield item
        for item in [event for index, text in texts.items() for event in self._text(index, text.close())]:
            yield item
        for item in self._whole_parts(waiting):
            yield item
        self._usage, self.provider_details = self._inner.usage, _without_logprobs(self._inner.provider_details)
        for name in _COPIED:
            setattr(self, name, getattr(self._inner, name))

    def _text(self, index: int, text: str) -> list[Any]:
        return list(self._parts_manager.handle_text_delta(vendor_part_id=index, content=text)) if text else []

    def _whole_parts(self, waiting: list[int]) -> list[Any]:
        parts = self._inner.get().parts
        checked = _filtered(self._guard, [parts[index] for index in waiting], self._context) if waiting else []
        waiting.clear()
        return [self._parts_manager.handle_part(vendor_part_id=None, part=part) for part in checked]

    async def close_stream(self) -> None:
        await self._inner.close_stream()

    @property
    def model_name(self) -> str:
        return self._inner.model_name

    @property
    def provider_name(self) -> str | None:
        return self._inner.provider_name

    @property
    def provider_url(self) -> str | None:
        return self._inner.provider_url

    @property
    def timestamp(self) -> datetime:
        return self._inner.timestamp
