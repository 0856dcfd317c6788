"""Reaches the error pages of Starlette and FastAPI, which `add_middleware` leaves outside every middleware.

Answering the exception from inside would not do: Starlette would then run the application's handler a second time.
"""

import inspect
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from leakguard.asgi.messages import App, Message, Receive, Send

SendPage = Callable[[App, Message, Receive, Send], Awaitable[None]]


def guard_error_pages(application: Any, middleware: object, send_page: SendPage) -> None:
    """Have the pages of every layer between the application's front and `middleware` sent through `send_page`."""
    outside: list[Any] = []
    layer = getattr(application, "middleware_stack", None)
    while layer is not None and layer is not middleware and not any(layer is seen for seen in outside):
        outside.append(layer)
        layer = getattr(layer, "app", None)
    for layer in outside:
        if hasattr(layer, "debug_response") and hasattr(layer, "handler"):
            _guard_pages(layer, send_page)


def _guard_pages(layer: Any, send_page: SendPage) -> None:
    from starlette.concurrency import run_in_threadpool

    handler, debug_response = layer.handler, layer.debug_response

    async def guarded_handler(request: Any, error: Exception) -> App:
        page = await run_in_threadpool(handler, request, error)
        return partial(send_page, await page if inspect.isawaitable(page) else page)

    layer.handler = handler and guarded_handler
    layer.debug_response = lambda request, error: partial(send_page, debug_response(request, error))
