"""Works out the responses of one trace, whose spans repeat each other and quote their prompts."""

from collections.abc import Iterator, Sequence
from typing import Any

from leakguard.audit.records import Exchange, opened
from leakguard.core.objects import plain

_PROMPT_ROLES = ("user", "human", "system", "developer", "tool", "HumanMessage", "SystemMessage", "ToolMessage")
_MOST_QUOTABLE = 500
_ECHOED = ("instructions", "tools")
# These say what an object is, so they stay even where they repeat.
_STRUCTURE = frozenset({"type", "role", "object", "model", "finish_reason", "stop_reason", "stopReason"})


class Seen:
    """The strings of a trace so far. `new_part` returns a value without them, and adds its own."""

    def __init__(self) -> None:
        self._strings: set[str] = set()
        self._is_fresh = False
        self._quotable: list[str] = []

    def expect_quotes(self) -> None:
        """From here on, what has been seen is also cut out of longer strings, such as a filled-in template."""
        self._quotable = sorted((text for text in self._strings if " " in text), key=lambda t: (-len(t), t))[
            :_MOST_QUOTABLE
        ]

    def add(self, value: Any) -> None:
        value = opened(value)
        if isinstance(value, dict | list):
            for item in value.values() if isinstance(value, dict) else value:
                self.add(item)
        elif value is not None:
            self._strings.add(str(value).strip())

    def new_part(self, value: Any) -> Any:
        """None if nothing in it is new."""
        self._is_fresh = False
        pruned = self._pruned(plain(value), None, None)
        return pruned if self._is_fresh else None

    def _pruned(self, value: Any, key: Any, holder: Any) -> Any:
        value = opened(value)
        if isinstance(value, list):
            return [self._pruned(item, key, value) for item in value]
        if isinstance(value, dict):
            if any(value.get(name) in _PROMPT_ROLES for name in ("role", "type")):
                return None
            echoed = _ECHOED if value.get("object") == "response" else ()
            return {name: self._pruned(item, name, value) for name, item in value.items() if name not in echoed}
        names_tool = (
            key == "name" and isinstance(holder, dict) and not holder.keys().isdisjoint(("arguments", "args", "input"))
        )
        if value is None or type(value) is bool or len(text := str(value).strip()) < 1:
            return value
        if text in self._strings:
            return value if key in _STRUCTURE or names_tool else None
        self._strings.add(text)
        self._is_fresh = True
        for quote in self._quotable if type(value) is str else ():
            value = value.replace(quote, " ")
        return value


def responses_of(spans: Sequence[Exchange]) -> Iterator[tuple[int, Exchange]]:
    """Each response, with the index of its span: the models' first, then whatever only a relay has."""
    seen = Seen()
    has_model = False
    for index, span in enumerate(spans):
        if span.role == "model" and (new := seen.new_part(span.response)) is not None:
            has_model = True
            yield index, span._replace(response=new)
    for span in spans:
        seen.add(span.request)
        seen.add(span.response if span.role == "tool" else None)
    seen.expect_quotes()
    relays = [index for index, span in enumerate(spans) if span.role == "relay"]
    for index in reversed(relays):
        if (new := seen.new_part(spans[index].response)) is not None:
            yield index, spans[index]._replace(response=new, role="relay" if has_model else "model")
            has_model = True
    if not has_model and spans:
        yield 0, spans[0]._replace(response=None, role="model")
