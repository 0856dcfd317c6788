"""ASGI's types, and its messages for a response."""

from collections.abc import Awaitable, Callable, MutableMapping
from typing import Any

from leakguard.http.headers import as_bytes
from leakguard.http.reply import Head

Message = MutableMapping[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]
App = Callable[[Message, Receive, Send], Awaitable[None]]
CONTEXT_KEY = "leakguard.context"
"""Where the scope has the request's `Context`. An application that learns more may replace it before it responds."""
FAILURE = "leakguard.failure"
"""The type of a message by which the proxy says that its upstream has broken off."""
RELINK_KEY = "leakguard.relink"
"""Where a response's start may have a function that changes the links in its whole body, once that is filtered."""


class Ended(OSError):
    """Stops an application that is still sending after the guard has ended its response, as a lost client would."""


async def send_whole(send: Send, head: Head, body: bytes) -> None:
    await send(start_message(head))
    await send({"type": "http.response.body", "body": body})


def start_message(head: Head) -> Message:
    return {"type": "http.response.start", "status": head.status, "headers": as_bytes(head.headers)}
