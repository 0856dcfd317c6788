"""Guards what a function returns or yields."""

import inspect
import re
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import aclosing, closing
from functools import wraps
from typing import Any, TypeVar, cast

from leakguard.context import Context, current_context
from leakguard.guard import Guard

F = TypeVar("F", bound=Callable[..., Any])
_WHOLE_EVENT = re.compile(r'(?s)(?:data|event|id|retry|[0-9a-z]?):.*\n|"[^\n]*"\r?\n|\{\s*".*\}\s*').fullmatch


def guarded(guard: Guard | None = None) -> Callable[[F], F]:
    """For plain, async and generator functions. The `Context` is the current one at the time of the call."""
    if callable(guard):
        raise TypeError("call it first: @guarded() or @guarded(guard)")
    chosen = guard or Guard()

    def decorate(function: F) -> F:
        if inspect.iscoroutinefunction(function):

            @wraps(function)
            async def awaited(*args: Any, **kwargs: Any) -> Any:
                value, context = await function(*args, **kwargs), current_context()
                if isinstance(value, Iterator | AsyncIterator):
                    return _filtered(chosen, value, context)
                return (await chosen.afilter(value, context)).output

            return cast(F, awaited)

        @wraps(function)
        def called(*args: Any, **kwargs: Any) -> Any:
            return _filtered(chosen, function(*args, **kwargs), current_context())

        return cast(F, called)

    return decorate


def _filtered(guard: Guard, value: Any, context: Context) -> Any:
    if isinstance(value, Iterator):
        return filter_pieces(guard, value, context)
    if isinstance(value, AsyncIterator):
        return afilter_pieces(guard, value, context)
    return guard.filter(value, context).output


def _stream_for(guard: Guard, first: Any, context: Context) -> Any:
    if isinstance(first, bytes):
        return guard.wire_stream("text/plain", context)
    if not isinstance(first, str):
        return guard.event_stream(context)
    return _FramedText(guard, context) if _WHOLE_EVENT(first) else guard.text_stream(context)


class _FramedText:
    """Server-sent events or lines of JSON that a function yields as strings."""

    def __init__(self, guard: Guard, context: Context) -> None:
        self._stream = guard.wire_stream("text/plain", context)

    def feed(self, piece: str) -> str:
        return self._stream.feed(piece.encode()).decode()

    def close(self) -> str:
        return self._stream.close().decode()

    async def afeed(self, piece: str) -> str:
        return (await self._stream.afeed(piece.encode())).decode()

    async def aclose(self) -> str:
        return (await self._stream.aclose()).decode()


def _items(output: Any) -> list[Any]:
    return output if isinstance(output, list) else [output] * bool(output)


def filter_pieces(guard: Guard, pieces: Iterator[Any], context: Context) -> Iterator[Any]:
    """Filter a stream of text, bytes or events, whichever its first piece is."""
    stream = None
    with closing(pieces) if inspect.isgenerator(pieces) else closing(piece for piece in pieces) as source:
        for piece in source:
            stream = stream or _stream_for(guard, piece, context)
            yield from _items(stream.feed(piece))
    yield from _items(stream and stream.close())


async def afilter_pieces(guard: Guard, pieces: AsyncIterator[Any], context: Context) -> AsyncIterator[Any]:
    stream = None
    async with aclosing(pieces if inspect.isasyncgen(pieces) else (piece async for piece in pieces)) as source:
        async for piece in source:
            stream = stream or _stream_for(guard, piece, context)
            for item in _items(await stream.afeed(piece)):
                yield item
    for item in _items(stream and await stream.aclose()):
        yield item
