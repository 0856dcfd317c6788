"""A capability for pydantic-ai agents.

It wraps the model, so the stream, the stored messages and the run's output all come from the same filtered text.
"""

from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, fields, replace
from datetime import datetime
from typing import Any

from pydantic_ai.capabilities import AbstractCapability
from pydantic_ai.messages import ModelResponse, PartDeltaEvent, PartStartEvent, TextPart, TextPartDelta
from pydantic_ai.models import Model, StreamedResponse
from pydantic_ai.models.wrapper import WrapperModel

from leakguard import Context, Guard, current_context
from leakguard_plugins.turns import Turn, without_second_copies

# Every other field of a response or a part is content.
_PROTOCOL = frozenset(
    {"id", "kind", "part_kind", "tool_name", "tool_call_id", "tool_kind", "timestamp", "request_timestamp", "usage"}
    | {"model_name", "model_id", "provider_name", "provider_url", "provider_response_id", "finish_reason", "state"}
    | {"run_id", "conversation_id", "workspace_ref", "history_digest", "duration"}
)
_IN_THE_BLOCK = frozenset({"parts", "content", "args", "signature", "audio"})
_COPIED = ("provider_response_id", "finish_reason", "state", "metadata", "provider_details")
_BINDS_REASONING = ("anthropic", "bedrock")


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
        response, _ = await _filtered(self._guard, await self.wrapped.request(*args, **kwargs), current_context())
        return response

    @asynccontextmanager
    async def request_stream(self, *args: Any, **kwargs: Any) -> AsyncGenerator[StreamedResponse]:
        async with self.wrapped.request_stream(*args, **kwargs) as inner:
            yield _GuardedStream(inner, self._guard, current_context())


async def _filtered(guard: Guard, response: ModelResponse, context: Context) -> tuple[ModelResponse, dict[int, Any]]:
    """The response, and the parts that it still has, by their places in the original."""
    originals = list(response.parts)
    blocks = [_block(part) | {"position": position} for position, part in enumerate(originals)]
    turn = Turn(blocks, {"response": _details(response), "parts": list(map(_details, originals))})
    output = (await guard.afilter(turn.body, context)).output
    if output == turn.body:
        return response, dict(enumerate(originals))
    content, details = turn.read(output)
    if details is None:
        return replace(response, parts=[TextPart(content[0]["text"])], provider_details=None, metadata=None), {}
    parts: dict[int, Any] = {}
    position = -1
    for block in content:
        position = block.get("position", position + 1)
        is_same = block == blocks[position] and details["parts"][position] == _details(originals[position])
        part = originals[position] if is_same else _with_block(originals[position], block, details["parts"][position])
        parts[position] = part
    return replace(_with_details(response, details["response"]), parts=list(parts.values())), parts


def _details(holder: Any) -> dict[str, Any]:
    names = (one.name for one in fields(holder) if one.init)
    return {name: getattr(holder, name) for name in names if name not in _PROTOCOL | _IN_THE_BLOCK}


def _with_details(holder: Any, details: dict[str, Any]) -> Any:
    return replace(holder, **{name: without_second_copies(details.get(name)) for name in _details(holder)})


def _block(part: Any) -> dict[str, Any]:
    content: Any = getattr(part, "content", getattr(part, "audio", None))
    if hasattr(part, "args"):
        return {"name": part.tool_name, "input": part.args}
    if hasattr(part, "signature"):
        sort = "thinking" if part.provider_name in _BINDS_REASONING else "reasoning"
        return {"type": sort, "thinking": content, "signature": part.signature}
    if part.part_kind == "compaction":
        return {"content": content, "signature": (part.provider_details or {}).get("signature")}
    return {"source": {"data": content.data}} if hasattr(content, "media_type") else {"text": content}


def _with_block(part: Any, block: dict[str, Any], details: dict[str, Any]) -> Any:
    if "position" not in block:
        # A signed summary that had to become ordinary text.
        return TextPart(block["text"])
    part = _with_details(part, details)
    if hasattr(part, "audio"):
        return replace(part, audio=None, timestamps=None)
    if "source" in block:
        return replace(part, content=replace(part.content, data=block["source"]["data"]))
    if hasattr(part, "args"):
        return replace(part, args=block.get("input", ""))
    return replace(part, content=next((block[key] for key in ("thinking", "content", "text") if key in block), ""))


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
                if waiting:
                    _, parts = await _filtered(self._guard, self._inner.get(), self._context)
                    for item in self._whole_parts(waiting, parts):
                        yield item
                texts[event.index] = self._guard.text_stream(self._context)
                index, piece = event.index, event.part.content
            elif isinstance(event, PartDeltaEvent) and isinstance(event.delta, TextPartDelta):
                index, piece = event.index, event.delta.content_delta
            else:
                waiting += [event.index] if isinstance(event, PartStartEvent) and event.index not in waiting else []
                continue
            if text := await texts[index].afeed(piece):
                for item in self._parts_manager.handle_text_delta(vendor_part_id=index, content=text):
                    yield item
        response, parts = await _filtered(self._guard, self._inner.get(), self._context)
        for index, stream in texts.items():
            for item in self._end_of_text(index, await stream.aclose(), parts.get(index)):
                yield item
        for item in self._whole_parts(waiting, parts):
            yield item
        self._usage = self._inner.usage
        for name in _COPIED:
            setattr(self, name, getattr(response, name))

    def _end_of_text(self, index: int, text: str, part: TextPart | None) -> list[Any]:
        """With what the provider keeps beside it, such as a signature or citations."""
        names = ("id", "provider_name", "provider_details", "citations")
        beside = {name: value for name in names if (value := getattr(part, name, None))}
        if not (text or beside):
            return []
        return list(self._parts_manager.handle_text_delta(vendor_part_id=index, content=text, **beside))

    def _whole_parts(self, waiting: list[int], parts: dict[int, Any]) -> list[Any]:
        checked = [parts[index] for index in waiting if index in parts]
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
