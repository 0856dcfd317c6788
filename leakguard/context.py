"""What the application knows about one request."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True, kw_only=True)
class Context:
    caller: Mapping[str, object] = field(default_factory=dict, repr=False)
    """Who receives the response; `allow` entries match on it."""
    tool: str | None = None
    """The tool that receives the response, where the response does not say so itself."""
    known: Collection[object] = field(default=(), repr=False)
    """Values, or whole records, that are private wherever they appear."""
    own: Collection[object] = field(default=(), repr=False)
    """The caller's own values or records, which they may get back."""
    scope: str = field(default="", repr=False)
    """What pseudonyms and encrypted tokens are bound to, such as a tenant."""

    def __post_init__(self) -> None:
        for name in ("known", "own"):
            values = getattr(self, name)
            # Iterating over a lone string or record would give its letters or keys, and protect nothing.
            alone = isinstance(values, str | bytes | Mapping) or hasattr(values, "model_dump")
            object.__setattr__(self, name, (values,) if alone else tuple(values))


NO_CONTEXT = Context()
_CURRENT = ContextVar("leakguard.context", default=NO_CONTEXT)
current_context = _CURRENT.get


@contextmanager
def using(context: Context) -> Iterator[Context]:
    """Within this block, transports, decorated functions and plugins use the context. Each task has its own."""
    token = _CURRENT.set(context)
    try:
        yield context
    finally:
        _CURRENT.reset(token)
