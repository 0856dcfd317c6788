"""A guardrail for the LiteLLM proxy."""

from collections.abc import AsyncIterator
from typing import Any

from fastapi import HTTPException
from litellm.integrations.custom_guardrail import CustomGuardrail

from leakguard import Context, Guard, Withheld, afilter_pieces, current_context


class LeakguardGuardrail(CustomGuardrail):  # type: ignore[misc]
    """It defines no `apply_guardrail`: LiteLLM would then skip these hooks, and discard edits to streams."""

    def __init__(self, policy: str = "default", **settings: Any) -> None:
        super().__init__(**settings)
        self._guard = Guard(policy)

    async def async_post_call_success_hook(self, data: dict[str, Any], user_api_key_dict: Any, response: Any) -> Any:
        try:
            return self._guard.filter(response, _context(user_api_key_dict)).output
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


def _context(key: Any) -> Context:
    """The current context if it names a caller, and otherwise one from LiteLLM's own key."""
    if (context := current_context()).caller or context.known or context.own:
        return context
    caller = {"name": key.key_alias, "user": key.user_id, "team": key.team_id}
    return Context(caller={name: value for name, value in caller.items() if value}, scope=key.team_id or "")
