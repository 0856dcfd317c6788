"""The streams that callers use. Each fails closed: after an error it releases nothing more."""

from collections.abc import AsyncIterable, AsyncIterator, Callable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property, partial
from typing import Any, Generic, NoReturn, Protocol, TypeVar

from pydantic import BaseModel

from leakguard.core.objects import plain
from leakguard.core.places import Place
from leakguard.errors import Blocked, Withheld, fail_closed
from leakguard.pacing import LIGHT, Pacer, weight_of
from leakguard.result import Result
from leakguard.stream.bodies import AnyBody, Text
from leakguard.stream.event import Event
from leakguard.stream.events import EventFilter, Patience
from leakguard.stream.ledger import Ledger
from leakguard.stream.payload import Frame, labelled_event_from, written
from leakguard.stream.survey import BARE

In = TypeVar("In")
Out = TypeVar("Out")
_TYPICAL_EVENT = 300


class _Holder(Protocol):
    @property
    def backlog(self) -> int: ...


class _Stream(Generic[In, Out]):
    def __init__(
        self, ledger: Ledger, holder: _Holder, feed: Callable[[In], Out], close: Callable[[], Out], nothing: Out
    ) -> None:
        self._ledger, self._holder = ledger, holder
        self._feed, self._close, self._nothing = feed, close, nothing
        self._is_closed = False
        self.error: Withheld | None = None
        """Why the stream ended early, if it did."""

    def feed(self, piece: In) -> Out:
        """What may leave now."""
        if self._is_closed:
            return self._after_end()
        return self._attempt(self._feed, piece)

    def close(self) -> Out:
        """All that was still held. Call it only when the source has ended; after its failure, just stop."""
        if self._is_closed:
            return self._nothing
        self._is_closed = True
        return self._attempt(self._close)

    def _attempt(self, step: Callable[..., Out], *args: Any) -> Out:
        try:
            return fail_closed(step, *args)
        except Withheld as error:
            return self._fail(error)

    async def afeed(self, piece: In) -> Out:
        """`feed` for an event loop, which it does not hold up."""
        await self.make_room(self.pacer)
        return await self.pacer.run(weight_of(piece) + self.backlog, self.feed, piece)

    async def aclose(self) -> Out:
        await self.make_room(self.pacer)
        return await self.pacer.run(self.backlog, self.close)

    async def make_room(self, pacer: Pacer) -> None:
        """Count what has left in a thread, before so much gathers that `feed` would count it."""
        if self._ledger.accounts.is_count_due():
            await pacer.run(LIGHT + 1, self._count_so_far)

    def _count_so_far(self) -> None:
        try:
            fail_closed(self._ledger.accounts.count_new_parts)
        except Withheld as error:
            # The next piece meets it, in the way in which this stream reports a failure.
            self._feed = self._close = partial(_raise, error)

    @cached_property
    def pacer(self) -> Pacer:
        return Pacer(is_slow=self._ledger.redactor.is_slow)

    @property
    def backlog(self) -> int:
        return self._holder.backlog

    @property
    def result(self) -> Result[None]:
        """The findings; complete after `close`."""
        return Result(None, self._ledger.accounts)

    def iterate(self, pieces: Iterable[In]) -> Iterator[Any]:
        for piece in pieces:
            yield from self._items(self.feed(piece))
            if self.error:
                return
        yield from self._items(self.close())

    async def aiterate(self, pieces: AsyncIterable[In]) -> AsyncIterator[Any]:
        async for piece in pieces:
            for item in self._items(await self.afeed(piece)):
                yield item
            if self.error:
                return
        for item in self._items(await self.aclose()):
            yield item

    def _items(self, output: Out) -> Iterable[Any]:
        return [output] if output else []

    def _fail(self, error: Withheld) -> Out:
        self._is_closed, self.error = True, error
        raise error

    def _after_end(self) -> Out:
        raise Withheld(str(self.error or "the stream is closed"))


def _raise(error: Withheld, *_: object) -> NoReturn:
    raise error


class TextStream(_Stream[str, str]):
    def __init__(self, ledger: Ledger) -> None:
        text = Text(ledger)
        super().__init__(ledger, text, text.feed, text.close, "")


class WireStream(_Stream[bytes, bytes]):
    """`block` ends it with the provider's own error event. Any other failure raises `Withheld`."""

    def __init__(self, ledger: Ledger, content_type: str, *, streams_text: bool = True) -> None:
        self._body = AnyBody(ledger, content_type, streams_text=streams_text)
        super().__init__(ledger, self._body, self._body.feed, self._body.close, b"")

    @property
    def is_stream(self) -> bool:
        """Whether some of the body may leave before its end."""
        return self._body.is_stream

    @property
    def progress(self) -> int | None:
        """Grows whenever a text does; None if no event is waiting."""
        return self._body.framed.progress if self._body.framed else None

    def flush(self, patience: Patience) -> bytes:
        """Let waiting events go, for a source that has paused."""
        if self._is_closed or not self._body.framed:
            return b""
        return self._attempt(self._body.framed.pause, patience)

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


class _Events(_Stream[In, list[In]]):
    def __init__(self, ledger: Ledger, read: Callable[[In], Event], write: Callable[[Event], In]) -> None:
        events = self._events = EventFilter(ledger)
        self._write = write
        super().__init__(
            ledger,
            events,
            lambda piece: list(map(write, events.feed(read(piece)))),
            lambda: list(map(write, events.close())),
            [],
        )

    def flush(self, patience: Patience = Patience.NONE) -> list[In]:
        """Let what is held go, for a source that has paused. If a value goes on after it, the rest is removed."""
        if self._is_closed:
            return []
        return self._attempt(lambda: list(map(self._write, self._events.pause(patience))))

    async def aflush(self, patience: Patience = Patience.NONE) -> list[In]:
        return await self.pacer.run(self.backlog, self.flush, patience)

    def _items(self, output: list[In]) -> Iterable[Any]:
        return output


class EventStream(_Events[Any]):
    """Takes one event at a time, and returns those that may leave. An SDK's object comes back as its own type."""

    def __init__(self, ledger: Ledger) -> None:
        super().__init__(ledger, _parsed_event, _rebuilt)


class MessageStream(_Events[str | bytes]):
    """Takes a WebSocket's messages."""

    def __init__(self, ledger: Ledger, *, passes_binary: bool) -> None:
        self._passes_binary = passes_binary
        super().__init__(ledger, self._read, _message)

    def _read(self, message: str | bytes) -> Event:
        if isinstance(message, str):
            return labelled_event_from(message, Frame(message))
        with suppress(UnicodeDecodeError):
            if b"\0" not in message:
                return labelled_event_from(message.decode(), Frame(message))
        if not self._passes_binary:
            raise Withheld("a binary message cannot be read; `pass_unread: all` in the policy lets it pass")
        self._ledger.passed_unread(Place())
        return Event(None, Frame(message), len(message))


def _message(event: Event) -> str | bytes:
    frame: Frame = event.frame
    original: str | bytes = frame.raw
    if not event.is_changed:
        return original
    text = written(event)
    return text if isinstance(original, str) else text.encode(errors="replace")


def _parsed_event(event: Any) -> Event:
    data = _as_data(event)
    is_bare = type(data) not in (dict, list)
    return Event({BARE: data} if is_bare else data, (event, is_bare), max(_TYPICAL_EVENT, weight_of(data) // 4))


def _rebuilt(event: Event) -> Any:
    original, is_bare = event.frame
    if not event.is_changed:
        return original
    data = plain(event.data)
    if is_bare:
        return data.get(BARE, "")
    return _patched(original, _as_data(original), data)


def _as_data(event: Any) -> Any:
    if isinstance(event, BaseModel):
        return event.model_dump(mode="json", by_alias=True, exclude_unset=True, warnings=False)
    return plain(event)


def _patched(original: Any, before: Any, after: Any) -> Any:
    """A copy with the changes written in. Building it anew would fail: a stream's events are rarely valid alone."""
    if before == after:
        return original
    if isinstance(original, bytes) and after == "":
        return b""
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
