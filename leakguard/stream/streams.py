"""The streams that callers use. Each fails closed: after an error it releases nothing more."""

from collections.abc import AsyncIterable, AsyncIterator, Callable, Iterable, Iterator
from typing import Any, Generic, TypeVar

from pydantic import BaseModel

from leakguard.errors import Blocked, Withheld, fail_closed
from leakguard.result import Result
from leakguard.scan.objects import plain
from leakguard.stream.bodies import Text, body_for
from leakguard.stream.events import Event, EventFilter
from leakguard.stream.ledger import Ledger

In = TypeVar("In")
Out = TypeVar("Out")
_TYPICAL_EVENT = 300


class _Stream(Generic[In, Out]):
    def __init__(self, ledger: Ledger, feed: Callable[[In], Out], close: Callable[[], Out], nothing: Out) -> None:
        self._ledger, self._feed, self._close, self._nothing = ledger, feed, close, nothing
        self._is_closed = False
        self.error: Withheld | None = None
        """Why the stream ended early, if it did."""

    def feed(self, piece: In) -> Out:
        """What may leave now."""
        if self._is_closed:
            return self._after_end()
        try:
            return fail_closed(self._feed, piece)
        except Withheld as error:
            return self._fail(error)

    def close(self) -> Out:
        """All that was still held. Call it only when the source has ended; after its failure, just stop."""
        if self._is_closed:
            return self._nothing
        self._is_closed = True
        try:
            return fail_closed(self._close)
        except Withheld as error:
            return self._fail(error)

    @property
    def result(self) -> Result[None]:
        """The findings; complete after `close`."""
        return Result(None, self._ledger.removed, self._ledger.count)

    def iterate(self, pieces: Iterable[In]) -> Iterator[Any]:
        for piece in pieces:
            yield from self._items(self.feed(piece))
            if self.error:
                return
        yield from self._items(self.close())

    async def aiterate(self, pieces: AsyncIterable[In]) -> AsyncIterator[Any]:
        async for piece in pieces:
            for item in self._items(self.feed(piece)):
                yield item
            if self.error:
                return
        for item in self._items(self.close()):
            yield item

    def _items(self, output: Out) -> Iterable[Any]:
        return [output] if output else []

    def _fail(self, error: Withheld) -> Out:
        self._is_closed, self.error = True, error
        raise error

    def _after_end(self) -> Out:
        raise Withheld(str(self.error or "the stream is closed"))


class TextStream(_Stream[str, str]):
    def __init__(self, ledger: Ledger) -> None:
        text = Text(ledger)
        super().__init__(ledger, text.feed, text.close, "")


class WireStream(_Stream[bytes, bytes]):
    """`block` ends it with the provider's own error event. Any other failure raises `Withheld`."""

    def __init__(self, ledger: Ledger, content_type: str) -> None:
        self._body = body_for(content_type, ledger)
        super().__init__(ledger, self._body.feed, self._body.close, b"")

    def abort(self, message: str) -> bytes:
        """Drop what is held, and return an error event for the client, if the format has one."""
        self._is_closed = True
        return self._body.error(f"leakguard: {message}")

    def _fail(self, error: Withheld) -> bytes:
        if isinstance(error, Blocked) and (event := self.abort(str(error))):
            self.error = error
            return event
        return super()._fail(error)

    def _after_end(self) -> bytes:
        return b"" if isinstance(self.error, Blocked) else super()._after_end()


class EventStream(_Stream[Any, list[Any]]):
    """Takes one event at a time, and returns those that may leave. An SDK's object comes back as its own type."""

    def __init__(self, ledger: Ledger) -> None:
        self._events = EventFilter(ledger)
        super().__init__(ledger, self._take, lambda: list(map(_rebuilt, self._events.close())), [])

    def flush(self) -> list[Any]:
        """End every text here, for a source that has paused and has no event that says so."""
        return fail_closed(lambda: list(map(_rebuilt, self._events.flush())))

    def _take(self, event: Any) -> list[Any]:
        data = _as_data(event)
        is_bare = type(data) not in (dict, list)
        ready = self._events.feed(Event({"": data} if is_bare else data, (event, is_bare), _TYPICAL_EVENT))
        return list(map(_rebuilt, ready))

    def _items(self, output: list[Any]) -> Iterable[Any]:
        return output


def _rebuilt(event: Event) -> Any:
    original, is_bare = event.frame
    if not event.is_changed:
        return original
    data = plain(event.data)
    if is_bare:
        return data.get("", "")
    return _patched(original, _as_data(original), data)


def _as_data(event: Any) -> Any:
    if isinstance(event, BaseModel):
        return event.model_dump(mode="json", by_alias=True, exclude_unset=True, warnings=False)
    return plain(event)


def _patched(original: Any, before: Any, after: Any) -> Any:
    """A copy with the changes written in. Building it anew would fail: a stream's events are rarely valid alone."""
    if before == after:
        return original
    if type(before) is not type(after) or not (before and after):
        return after
    if isinstance(original, list):
        sources = range(len(after)) if len(after) == len(before) else [0] * len(after)
        return [_patched(original[index], before[index], new) for index, new in zip(sources, after, strict=True)]
    if isinstance(original, BaseModel):
        fields = type(original).model_fields
        names = {info.serialization_alias or info.alias or name: name for name, info in fields.items()}
        changed = ((key, names.get(key, key)) for key in before if before[key] != after.get(key))
        update = {name: _patched(getattr(original, name, None), before[key], after.get(key)) for key, name in changed}
        return original.model_copy(update=update)
    if isinstance(original, dict):
        return {key: _patched(original.get(key), before.get(key), new) for key, new in after.items()}
    return after
