"""Filters a WebSocket's messages as the events of one stream."""

import json
from collections import deque
from collections.abc import Callable
from typing import Any

from leakguard.context import Context
from leakguard.errors import Withheld
from leakguard.guard import Guard
from leakguard.result import Result
from leakguard.stream.framing import parsed

Payload = str | bytes


class SocketFilter:
    def __init__(self, guard: Guard, context: Context) -> None:
        self._guard, self._context = guard, context
        self._stream = guard.event_stream(context)
        self._waiting: deque[tuple[Any, Payload]] = deque()
        self._unread = False
        self.error: Withheld | None = None

    @property
    def result(self) -> Result[None]:
        result = self._stream.result
        return Result(None, result.removed, result.count._replace(unread=result.unread + ["$"] * self._unread))

    def feed(self, payload: Payload) -> list[Payload]:
        try:
            text = payload if isinstance(payload, str) else payload.decode()
        except UnicodeDecodeError:
            return self._binary(payload)
        if isinstance(payload, bytes) and "\0" in text:
            return self._binary(payload)
        data, must_rewrite = parsed(text)
        event = text if data is None else data
        self._waiting.append((None if must_rewrite else event, payload))
        return self._output(lambda: self._stream.feed(event))

    def flush(self) -> list[Payload]:
        return self._output(self._stream.flush) if self._waiting else []

    def reason(self, text: str) -> str:
        try:
            return self._guard.filter(text, self._context).output
        except Withheld:
            return ""

    def _binary(self, payload: Payload) -> list[Payload]:
        if self._guard.policy.pass_unread != "all":
            self.error = Withheld("a binary message cannot be read; `pass_unread: all` in the policy lets it pass")
            return []
        self._unread = True
        return [*self.flush(), payload]

    def _output(self, work: Callable[[], list[Any]]) -> list[Payload]:
        try:
            events = work()
        except Withheld as error:
            self.error = error
            return []
        return [self._payload(event) for event in events]

    def _payload(self, event: Any) -> Payload:
        original, payload = self._waiting.popleft() if self._waiting else (None, "")
        if event is original:
            return payload
        text = event if isinstance(event, str) else json.dumps(event)
        return text.encode() if isinstance(payload, bytes) else text
