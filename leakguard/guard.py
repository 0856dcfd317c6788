"""The engine's front door: find, act, and count again."""

from collections.abc import Iterable, Iterator
from functools import cached_property, partial
from os import PathLike
from typing import TYPE_CHECKING, Any, TypeVar

from leakguard.context import NO_CONTEXT, Context
from leakguard.count import Counter
from leakguard.errors import PolicyError, fail_closed
from leakguard.hooks import Registry
from leakguard.pacing import Pacer, weight_of
from leakguard.policy import Policy, Rule, load_policy
from leakguard.policy.load import KNOWN_VALUE
from leakguard.redact import REMOVE
from leakguard.redact.redactor import Redactor
from leakguard.redact.restore import Restorer
from leakguard.result import Result
from leakguard.scan.allow import Allowance, exemption_for
from leakguard.scan.document import scan
from leakguard.scan.known import Known
from leakguard.scan.objects import plain
from leakguard.scan.overlap import Exemption
from leakguard.scan.text import NOTHING
from leakguard.scan.vocabulary import Vocabulary

if TYPE_CHECKING:
    from leakguard.stream import EventStream, Ledger, Openers, TextStream, WireStream

T = TypeVar("T")


class Guard:
    """A compiled policy. One guard serves any number of threads, and can be pickled."""

    def __init__(self, policy: str | PathLike[str] | Policy = "default", *, plugins: Iterable[object] = ()) -> None:
        """`policy` is a built-in policy's name or a file's path. Installed plugins need not be listed."""
        self.policy = policy if isinstance(policy, Policy) else load_policy(policy)
        self._plugins = tuple(plugins)
        self.registry = Registry(self._plugins)
        vocabulary = Vocabulary(self.policy.rules)
        self.redactor = Redactor(self.policy, vocabulary, self.registry)
        self.counter = Counter(self.policy, vocabulary, self.registry)
        self._allowances = [Allowance(spec) for spec in self.policy.allow]
        self._known_value = self.policy.rule(KNOWN_VALUE)
        self._anonymous = (None, None, exemption_for(self._allowances, NO_CONTEXT))

    def filter(self, response: T, context: Context | None = None) -> Result[T]:
        """Filter a response, which is left unchanged. Raises `Withheld` if it must not be sent."""
        return fail_closed(self._filter, response, context or NO_CONTEXT)

    async def afilter(self, response: T, context: Context | None = None) -> Result[T]:
        """`filter` for an event loop: a large response is filtered in a thread."""
        return await Pacer(is_slow=self.redactor.is_slow).run(weight_of(response), self.filter, response, context)

    def count(self, response: T, context: Context | None = None) -> Result[T]:
        """Change nothing, and report all that the response holds as residual."""
        return fail_closed(self._count, response, context or NO_CONTEXT)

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

        context = context or NO_CONTEXT
        known, counted, _ = fail_closed(self.prepare, context)
        return Ledger(self.redactor, self.counter, self._openers, self._allowances, context, known, counted)

    @cached_property
    def _openers(self) -> "Openers":
        from leakguard.stream import Openers

        return Openers(self.redactor.scanner.matcher)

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

    def prepare(self, context: Context) -> tuple[Known | None, Known | None, Exemption | None]:
        """A request's known values, as the filter and as the count see them, and what it may receive."""
        if context is NO_CONTEXT:
            return self._anonymous
        exemption = exemption_for(self._allowances, context)
        if not context.known:
            return None, None, exemption
        counted, filtered = self.redactor.scanner.nothing_known(), self.redactor.scanner.nothing_known()
        counted.learn_secrets(self._secrets_in(plain(list(context.known))))
        for needle, (rule, value) in counted.needles.items():
            if acting := next((r for r in (rule, self._known_value) if r in self.redactor.actions), None):
                filtered.needles[needle] = (acting, value)
        return filtered, counted, exemption

    def _secrets_in(self, known: list[Any]) -> Iterator[tuple[Rule, Any]]:
        for item in known:
            if isinstance(item, list):
                yield from self._secrets_in(item)
            elif isinstance(item, dict):
                yield from ((hit.rule, hit.value) for hit in scan(self.counter.scanner, item).hits)
            elif item is not None and not isinstance(item, bool):
                yield self._known_value, str(item)

    def _filter(self, response: Any, context: Context) -> Result[Any]:
        known, counted, exemption = self.prepare(context)
        matches = None
        if type(response) is str and known is None and not response.startswith('{"'):
            matches = self.redactor.scanner.matcher.find_in(response)
            if matches is NOTHING or not (matches.spans or matches.json):
                return Result(response, [], partial(self.counter.count, response, (), None, exemption))
        output, hits, _ = self.redactor.run(response, context, known, exemption, matches)
        if output is REMOVE:
            raise self.counter.refusal(hits, counted)
        removed: Any = partial(self.counter.acted_on, hits, counted) if hits else []
        return Result(output, removed, partial(self.counter.count, output, hits, counted, exemption))

    def _count(self, response: Any, context: Context) -> Result[Any]:
        _, counted, exemption = self.prepare(context)
        return Result(response, [], self.counter.count(response, (), counted, exemption))

    def __repr__(self) -> str:
        return f"Guard({self.policy.name!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(Guard, plugins=self._plugins), (self.policy,)
