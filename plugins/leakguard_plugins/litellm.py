"""A guardrail for the LiteLLM proxy.

LiteLLM calls a guardrail's hooks on its main routes only, and not for headers or errors. So every response of a
model is also guarded as it is sent.
"""

import json
import re
import sys
from collections.abc import AsyncIterator
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from typing import Any

import litellm
from fastapi import HTTPException, Request
from litellm.integrations.custom_guardrail import CustomGuardrail
from litellm.proxy.auth.route_checks import RouteChecks
from pydantic import BaseModel

from leakguard import Context, Guard, Withheld, afilter_pieces, current_context
from leakguard.asgi import CONTEXT_KEY, RELINK_KEY, GuardMiddleware

_HOOKED_CALLS = frozenset(
    {"completion", "acompletion", "text_completion", "atext_completion", "aresponses", "anthropic_messages"}
    | {"agenerate_content", "agenerate_content_stream"}
)
_BATCHES = "/v1/messages/batches"
_RESULTS_URL = re.compile(rb'(?<!\\)("results_url"\s*:\s*")[^"]*?(?=%s/)' % _BATCHES.encode())


@dataclass
class _Call:
    scope: Any
    plain_send: Any
    applies: bool
    """Whether the guardrail is on for this request."""
    has_begun: bool = False
    """Set by the request's own call, so that calls which it makes in turn decide nothing."""


class LeakguardGuardrail(CustomGuardrail):  # type: ignore[misc]
    """It defines no `apply_guardrail`: LiteLLM would then skip these hooks, and discard edits to streams."""

    def __init__(self, policy: str = "default", **settings: Any) -> None:
        super().__init__(**settings)
        self._guard = Guard(policy)
        self._call: ContextVar[_Call | None] = ContextVar("leakguard.litellm", default=None)
        if server := sys.modules.get("litellm.proxy.proxy_server"):
            router = server.app.router
            self._routes, router.middleware_stack = router.middleware_stack, self._serve
            self._guarded = GuardMiddleware(
                self._route, self._guard, context=lambda _: current_context(), rate_limit=None
            )

    async def _serve(self, scope: Any, receive: Any, send: Any) -> None:
        # A guardrail that has been deleted or replaced stays in the chain.
        if scope["type"] == "lifespan" or self not in litellm.callbacks:
            await self._routes(scope, receive, send)
            return
        path = scope["path"].removeprefix(scope.get("root_path", ""))
        is_for_a_model = scope["type"] == "websocket" or RouteChecks.is_llm_api_route(path)
        token = self._call.set(_Call(scope, send, applies=bool(self.default_on) and is_for_a_model))
        try:
            await self._guarded(scope, receive, send)
        finally:
            self._call.reset(token)

    async def _route(self, scope: Any, receive: Any, guarded_send: Any) -> None:
        """Keys and users are no model's responses, and only the route knows whether it called a model."""
        call = self._call.get()
        assert call
        send = call.plain_send

        async def choose(message: Any) -> None:
            nonlocal send
            if message["type"] in ("http.response.start", "websocket.accept", "websocket.send"):
                send = guarded_send if call.applies else call.plain_send
            if call.applies and message["type"] == "http.response.start" and _BATCHES in scope["path"]:
                message = {**message, RELINK_KEY: partial(_relinked, str(Request(scope).url))}
            await send(message)

        await self._routes(scope, receive, choose)

    def should_run_guardrail(self, data: Any, event_type: Any) -> bool:
        """It looks at a request wherever it would see the response."""
        if event_type != "pre_call":
            return bool(super().should_run_guardrail(data, event_type))
        applies = bool(super().should_run_guardrail(data, type(event_type)("post_call")))
        if (call := self._call.get()) and not call.has_begun:
            call.applies = applies
        return applies

    async def async_pre_call_hook(self, user_api_key_dict: Any, cache: Any, data: Any, call_type: str) -> None:
        call = self._call.get()
        if call is None and call_type not in _HOOKED_CALLS and "mcp" not in call_type:
            raise HTTPException(403, f"leakguard: the response of a `{call_type}` call cannot be guarded here")
        if call and not call.has_begun:
            call.has_begun = call.applies = True
            call.scope[CONTEXT_KEY] = _context(user_api_key_dict)

    async def async_post_call_success_hook(self, data: dict[str, Any], user_api_key_dict: Any, response: Any) -> Any:
        # Some routes hand over a file or a response object, which only the middleware can read.
        if (call := self._call.get()) and call.applies and not isinstance(response, dict | BaseModel):
            return response
        try:
            return (await self._guard.afilter(response, _context(user_api_key_dict))).output
        except Withheld as error:
            raise HTTPException(403, f"leakguard: {error}") from None

    async def async_post_call_streaming_iterator_hook(
        self, user_api_key_dict: Any, response: Any, request_data: dict[str, Any]
    ) -> AsyncIterator[Any]:
        try:
            async for piece in afilter_pieces(self._guard, aiter(response), _context(user_api_key_dict)):
                yield piece
        except Withheld as error:
            raise HTTPException(403, f"leakguard: {error}") from None


def _relinked(url: str, body: bytes) -> bytes:
    """Anthropic's clients fetch a batch's `results_url` as it stands, which would lead them past LiteLLM."""
    route = json.dumps(url.partition(_BATCHES)[0])[1:-1].encode()
    return _RESULTS_URL.sub(lambda member: member[1] + route, body)


def _context(key: Any) -> Context:
    """The current context if it names a caller, and otherwise one from LiteLLM's own key."""
    if (context := current_context()).caller or context.known or context.own:
        return context
    caller = {"name": key.key_alias, "user": key.user_id, "team": key.team_id}
    return Context(caller={name: value for name, value in caller.items() if value}, scope=key.team_id or "")
