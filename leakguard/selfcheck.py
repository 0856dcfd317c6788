"""Runs the examples that rules carry."""

from collections.abc import Iterator

from leakguard.core.document import hits_in
from leakguard.core.scanner import Scanner
from leakguard.core.vocabulary import Vocabulary
from leakguard.guard import Guard


def failed_examples(guard: Guard) -> Iterator[str]:
    """A message for each example that does not do what its rule says. Examples are named by number, not quoted."""
    vocabulary = Vocabulary(guard.policy.rules)
    for rule in guard.policy.rules:
        examples = rule.spec.examples
        if not (examples.match or examples.no_match):
            continue
        # Alone, so that another rule's match in the same place cannot stand in for this one's.
        scanner = Scanner(guard.policy, {rule: 0}, vocabulary, guard.registry, counts=True)
        for section, wanted in (("match", True), ("no_match", False)):
            for number, example in enumerate(getattr(examples, section), 1):
                if bool(hits_in(scanner, example)) != wanted:
                    outcome = "is not found" if wanted else "is found"
                    yield str(rule.origin.error(f"`{section}` example {number} {outcome}"))
