"""A set of rules, ready to scan with."""

from leakguard.core.automaton import Automaton
from leakguard.core.judge import Judge
from leakguard.core.known import Known
from leakguard.core.matcher import Matcher
from leakguard.core.members import Members
from leakguard.core.overlap import Weights
from leakguard.core.vocabulary import Vocabulary
from leakguard.findings import Kind
from leakguard.formats.shapes import Formats
from leakguard.hooks import Registry
from leakguard.policy import Policy


class Scanner:
    def __init__(
        self, policy: Policy, weights: Weights, vocabulary: Vocabulary, registry: Registry, *, counts: bool
    ) -> None:
        """`weights` names the rules to look for; where several match at one place, the heaviest is reported."""
        self.weights = weights
        self.counts = counts
        if Formats not in registry.built:
            registry.built[Formats] = Formats(registry.provided("formats"))
        self.formats: Formats = registry.built[Formats]
        automaton = Automaton()
        judge = Judge(policy, weights, vocabulary, automaton)
        self.marks = judge.marks
        self.matcher = Matcher(policy, weights, judge, automaton, registry)
        self.members = Members(judge, self.matcher, weights)
        self.coarsens_scores = not counts and any(rule.kind is Kind.CONFIDENCE for rule in weights)
        self.reads_in_batches = not (self.coarsens_scores or self.members.checks_every_path)
        """Such rules may remove an array's element, which takes all of the array in view."""
        self._common_words = set(policy.terms["common-words"].split())

    def knowing(self, base: Known | None = None) -> Known:
        """A place for more values, which leaves `base` as it is."""
        return Known(self._common_words, base)
