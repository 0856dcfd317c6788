"""What the agent frameworks share: a model's turn is read as an Anthropic body, with all else that they keep beside it.

That shape gives tool calls their names, and keeps signed blocks valid.
"""

import re
from collections.abc import Iterator
from typing import Any

_OPAQUE_KEY = re.compile(
    r"(?i).*(?:signatures?_*|encrypted_\w+|redacted_?content|(?:credit|context|continuation)_?token)|resumption"
).fullmatch
_OPAQUE_TEXT = re.compile(r"[\w+/=.-]*").fullmatch
_SECOND_COPY = re.compile(r"(?i).*logprobs.*|token_ids|context").fullmatch
_DETAILS = "details"


class Turn:
    """Filter `body`, and hand the output to `read`."""

    def __init__(self, blocks: list[Any], details: dict[str, Any]) -> None:
        self._given = details
        self.body = {"type": "message", "content": blocks, _DETAILS: _without_opaque(details)}

    def read(self, output: dict[str, Any]) -> tuple[list[Any], dict[str, Any] | None]:
        """The blocks and the details. There are no details where one uniform reply stands for the whole turn."""
        if _DETAILS not in output:
            return output["content"], None
        return output["content"], _with_opaque(output[_DETAILS], self._given)


def without_second_copies(details: Any) -> Any:
    """For a turn that was edited: tokens and speech would say what its text no longer does."""
    if type(details) is not dict:
        return details
    kept = {key: without_second_copies(item) for key, item in details.items() if not _is_second_copy(key, item)}
    return kept | {"data": ""} if "transcript" in kept and kept.get("data") else kept


def _is_second_copy(key: Any, item: Any) -> bool:
    return type(item) in (dict, list) and _SECOND_COPY(str(key)) is not None


def _is_opaque(key: Any, value: Any) -> bool:
    """Whether the provider needs it back as it is."""
    return type(key) is str and _OPAQUE_KEY(key) is not None and all(map(_has_opaque_form, _leaves(value)))


def _has_opaque_form(leaf: Any) -> bool:
    return leaf is None or type(leaf) is bytes or (type(leaf) is str and _OPAQUE_TEXT(leaf) is not None)


def _leaves(value: Any) -> Iterator[Any]:
    if type(value) in (dict, list):
        for item in value.values() if type(value) is dict else value:
            yield from _leaves(item)
    else:
        yield value


def _without_opaque(value: Any) -> Any:
    if type(value) is dict:
        return {key: None if _is_opaque(key, item) else _without_opaque(item) for key, item in value.items()}
    return list(map(_without_opaque, value)) if type(value) is list else value


def _with_opaque(output: Any, given: Any) -> Any:
    if type(output) is dict and type(given) is dict:
        return {
            key: given[key] if key in given and _is_opaque(key, given[key]) else _with_opaque(item, given.get(key))
            for key, item in output.items()
        }
    if type(output) is list and type(given) is list and len(output) == len(given):
        return list(map(_with_opaque, output, given))
    return output
