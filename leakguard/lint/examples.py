"""Finds real-looking secrets in examples and defaults."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from leakguard.core.scanner import Scanner
from leakguard.core.vocabulary import Vocabulary
from leakguard.findings import Kind
from leakguard.hooks import Registry
from leakguard.lint.checks import Checker
from leakguard.lint.issues import Issue
from leakguard.lint.tree import Field, Operation, Type
from leakguard.policy import Policy

# What the authors of examples write when they mean nobody.
_OBVIOUS = re.compile(
    r"(?i)example|\.(?:test|invalid|local)\b|@(?:test|domain|email|company|acme|foo|bar)\.|^(?:john|jane|user|test|foo|name|admin|info|support)\b"
    r"|555\W{0,2}\d{3,4}|\D555\D|867\W?53\d\d|1\W?2\W?3\W?4\W?5|abcdef|(.)(?:\W?\1){5}|(?:42){4}"
    r"|^(?:192\.0\.2|198\.51\.100|203\.0\.113)\.|^2001:0?db8|^123 "
)
# Compiling the patterns takes longer than linting a small file, and most files have nothing that needs it.
_WORTH_A_SCAN = re.compile(r"@|\d(?:[ ().-]{0,2}\d){6}|[\w+/-]{20}|\d \w+ [A-Z]|\w\w:\w\w:|PRIVATE KEY")
_TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\d(?:[T ][\d:.+Z-]+)?|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def in_examples(
    policy: Policy, registry: Registry, checker: Checker, operations: Sequence[Operation]
) -> Iterator[Issue]:
    has_own_patterns = any(rule.spec.patterns and not rule.built_in for rule in policy.rules)
    found = [
        entry
        for entry in _example_texts(checker, operations)
        if has_own_patterns
        or (_WORTH_A_SCAN.search(entry[2]) and not (_TIMESTAMP.fullmatch(entry[2]) or _is_obvious(entry[2])))
    ]
    if not found:
        return
    rules = [rule for rule in policy.rules if rule.kind is Kind.SECRET and rule.spec.patterns]
    matcher = Scanner(policy, dict.fromkeys(rules, 0), Vocabulary(()), registry, counts=True).matcher
    matches = {text: matcher.find(text, False) for text in {text for _, _, text in found}}
    spans = [(text, span) for text, some in matches.items() if some for span in some.spans]
    real = {text: span.rule for text, span in spans if not _OBVIOUS.search(span.value_in(text))}
    for item, holder, text in found:
        # A page's link only repeats what the example's records say.
        if (rule := real.get(text)) and (rule.category == "access" or not item.name.endswith("uri")):
            message = f"an example or default of `{item.name}` looks like a real secret ({rule.id})"
            yield checker.issue("secret-in-example", item, holder, message, rule)


def _is_obvious(text: str) -> bool:
    return " " not in text and "/" not in text and _OBVIOUS.search(text) is not None


def _example_texts(checker: Checker, operations: Sequence[Operation]) -> Iterator[tuple[Field, Type, str]]:
    """An object's example is shared out among its properties."""
    pending: list[tuple[Any, Type, Field | None, Type]] = []
    for holder in checker.reach.owners:
        pending += [(example, holder, None, holder) for example in holder.examples]
        for item in holder.fields:
            pending += [
                (example, item.type, item, holder)
                for one in (item.type, *item.type.members)
                for example in one.examples
            ]
    for operation in operations:
        holder = Type(name=operation.name)
        pending += [(example, item.type, item, holder) for item in operation.takes for example in item.type.examples]
    seen: set[tuple[int, int]] = set()
    properties: dict[Type, dict[object, tuple[Field, Type]]] = {}
    while pending:
        value, declared, owner, holder = pending.pop()
        if type(value) in (str, int) and owner:
            yield owner, holder, str(value)
        elif type(value) in (dict, list) and (id(value), id(owner)) not in seen:
            seen.add((id(value), id(owner)))
            if declared not in properties:
                properties[declared] = {
                    inner.name: (inner, one) for one in declared.alternatives() for inner in one.fields
                }
            for key, inner_value in value.items() if type(value) is dict else enumerate(value):
                known = properties[declared].get(key)
                pending.append(
                    (inner_value, known[0].type, *known) if known else (inner_value, declared, owner, holder)
                )
