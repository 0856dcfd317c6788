"""The front door. Whatever fails behind it withholds the response."""

from collections.abc import Iterable
from functools import partial
from os import PathLike
from typing import TYPE_CHECKING, Any, TypeVar

from leakguard.context import NO_CONTEXT, Context
from leakguard.engine import Engine
from leakguard.errors import PolicyError, fail_closed
from leakguard.hooks import Registry
from leakguard.pacing import Pacer, weight_of
from leakguard.policy import Policy, load_policy
from leakguard.redact.restore import Restorer
from leakguard.result import Result

if TYPE_CHECKING:
    from leakguard.stream import EventStream, Ledger, TextStream, WireStream

T = TypeVar("T")


class Guard:
    """A compiled policy. One guard serves any number of threads, and can be pickled."""

    def __init__(self, policy: str | PathLike[str] | Policy = "default", *, plugins: Iterable[object] = ()) -> None:
        """`policy` is a built-in policy's name or a file's path. Installed plugins need not be listed."""
        self.policy = policy if isinstance(policy, Policy) else load_policy(policy)
        self._plugins = tuple(plugins)
        self.registry = Registry(self._plugins)
        self._engine = Engine(self.policy, self.registry)
        self.redactor, self.counter = self._engine.redactor, self._engine.counter

    def filter(self, response: T, context: Context | None = None) -> Result[T]:
        """Filter a response, which is left unchanged. Raises `Withheld` if it must not be sent."""
        return fail_closed(self._engine.filter, response, context or NO_CONTEXT)

    async def afilter(self, response: T, context: Context | None = None) -> Result[T]:
        """`filter` for an event loop: a large response is filtered in a thread."""
        return await Pacer(is_slow=self.redactor.is_slow).run(weight_of(response), self.filter, response, context)

    def count(self, response: T, context: Context | None = None) -> Result[T]:
        """Change nothing, and report all that the response holds as residual."""
        return fail_closed(self._engine.count, response, context or NO_CONTEXT)

    def text_stream(self, context: Context | None = None) -> "TextStream":
        """For text that arrives in pieces."""
        from leakguard.stream import TextStream

        return TextStream(self.ledger(context))

    def wire_stream(self, content_type: str, context: Context | None = None) -> "WireStream":
        """For the bytes of an HTTP body: server-sent events, NDJSON, JSON, Bedrock's frames or plain text."""
        from leakguard.stream import WireStream

        return WireStream(self.ledger(context), content_type)

    def event_stream(self, context: Context | None = None) -> "EventStream":
        """For a stream's events once they are parsed, as dicts or an SDK's objects."""
        from leakguard.stream import EventStream

        return EventStream(self.ledger(context))

    def ledger(self, context: Context | None) -> "Ledger":
        """The memory of one response that is filtered in parts."""
        from leakguard.stream import Ledger

        return fail_closed(Ledger, self._engine, context or NO_CONTEXT)

    def warm_up(self) -> None:
        """Compile now what the count and streams need, so that no response waits for it."""
        self.count("")
        self.text_stream().feed("Warm up ")

    def restore(self, response: T, context: Context | None = None) -> T:
        """Undo `encrypt`. A token that was altered, or made for another scope, stays as it is."""
        actions = list({id(action): action for action in self.redactor.actions.values()}.values())
        if not any(action.restore for action in actions):
            raise PolicyError(f"the policy '{self.policy.name}' does not use `encrypt`, so it has no key")
        restored: T = fail_closed(Restorer(actions, context or NO_CONTEXT).value, response)
        return restored

    def __repr__(self) -> str:
        return f"Guard({self.policy.name!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(Guard, plugins=self._plugins), (self.policy,)
