"""A set of rules, compiled and ready to scan with."""

import re

from leakguard.formats import Formats
from leakguard.hooks import Registry
from leakguard.policy import Policy
from leakguard.scan.fields import Fields
from leakguard.scan.known import Known
from leakguard.scan.overlap import Weights
from leakguard.scan.text import TextMatcher
from leakguard.scan.vocabulary import Vocabulary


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
        self.matcher = TextMatcher(policy, weights, vocabulary, registry)
        self.fields = Fields(vocabulary, weights, self.matcher)
        self._common_words = frozenset(re.findall(r"\w+", policy.terms["common-words"]))

    def nothing_known(self) -> Known:
        return Known(self._common_words)
