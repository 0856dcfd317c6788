"""Find, act, and count again: what every way in does with a response."""

from typing import Any

from leakguard.context import NO_CONTEXT, Context
from leakguard.core.allow import Allowance, Exemption, exemption_for
from leakguard.core.document import hits_in
from leakguard.core.doubts import Follower
from leakguard.core.hits import Hit
from leakguard.core.known import Known
from leakguard.core.needles import Needle
from leakguard.core.objects import plain
from leakguard.core.splices import REMOVE
from leakguard.core.vocabulary import Vocabulary
from leakguard.count import Count, Counter
from leakguard.findings import Finding
from leakguard.hooks import Registry
from leakguard.policy import Policy
from leakguard.policy.load import KNOWN_VALUE
from leakguard.redact.redactor import Redactor
from leakguard.result import Result, Tally, finished


class Request:
    """A `Context` as the scanners take it."""

    def __init__(self, exemption: Exemption | None, filtered: Known | None, counted: Known | None) -> None:
        self.exemption = exemption
        self.filtered, self.counted = filtered, counted
        """Its known values, each under the rule that acts on it, and under the rule that it is counted by."""


class _Tally(Tally):
    def __init__(self, counter: Counter, request: Request, output: object, acted_on: list[Hit]) -> None:
        self._counter, self._request, self._output, self._acted_on = counter, request, output, acted_on

    def removed(self) -> list[Finding]:
        return self._counter.acted_on(self._acted_on, self._request.counted) if self._acted_on else []

    def count(self) -> Count:
        return self._counter.count(self._output, self._acted_on, self._request.counted, self._request.exemption)


class Engine:
    def __init__(self, policy: Policy, registry: Registry) -> None:
        vocabulary = Vocabulary(policy.rules)
        self.redactor = Redactor(policy, vocabulary, registry)
        self.counter = Counter(policy, vocabulary, registry)
        self.allowances = [Allowance(spec) for spec in policy.allow]
        self._known_value = policy.rule(KNOWN_VALUE)
        self._anonymous = Request(exemption_for(self.allowances, NO_CONTEXT), None, None)
        self._follower: Follower | None = None

    def filter(self, response: object, context: Context) -> Result[Any]:
        request = self.request(context)
        outcome = self.redactor.run(response, context, request.filtered, request.exemption, remembers=False)
        if outcome.output is REMOVE:
            raise self.counter.refusal(outcome.acted_on, request.counted)
        return Result(outcome.output, _Tally(self.counter, request, outcome.output, outcome.acted_on))

    def count(self, response: object, context: Context) -> Result[Any]:
        request = self.request(context)
        return finished(response, [], self.counter.count(response, [], request.counted, request.exemption))

    def follower(self) -> Follower:
        if self._follower is None:
            self._follower = Follower(self.redactor.scanner.matcher)
        return self._follower

    def request(self, context: Context) -> Request:
        if context is NO_CONTEXT:
            return self._anonymous
        exemption = exemption_for(self.allowances, context)
        if not context.known:
            return Request(exemption, None, None)
        counted, filtered = self.redactor.scanner.knowing(), self.redactor.scanner.knowing()
        self._learn(plain(list(context.known)), counted)
        for needle in counted.needles():
            rule = needle.rule if needle.rule in self.redactor.actions else self._known_value
            if rule in self.redactor.actions:
                filtered.add(Needle(needle.letters, rule, needle.value, needle.is_also_word))
        return Request(exemption, filtered, counted)

    def _learn(self, item: object, known: Known) -> None:
        if isinstance(item, list):
            for element in item:
                self._learn(element, known)
        elif isinstance(item, dict):
            for hit in hits_in(self.counter.scanner, item):
                known.learn_secret(hit.value, hit.rule)
        elif item is not None and not isinstance(item, bool):
            known.learn_secret(str(item), self._known_value)
