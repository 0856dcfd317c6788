"""Judges the fields that can reach a response, with the policy's own rules."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from leakguard.core.allow import Allowance
from leakguard.core.judge import Pair, holds
from leakguard.core.vocabulary import Meaning, Vocabulary
from leakguard.findings import Kind
from leakguard.letters import joined, words
from leakguard.lint.issues import Issue
from leakguard.lint.reach import Reach
from leakguard.lint.tree import Field, Operation, Type
from leakguard.policy import Policy, Rule
from leakguard.policy.paths import PathPattern

_CHECK_OF_KIND = {
    Kind.SECRET: "secret-in-response",
    Kind.INDIRECT: "quasi-identifiers",
    Kind.MEMBERSHIP: "membership-oracle",
    Kind.CONFIDENCE: "raw-scores",
}
_FREE_TEXT = frozenset(
    {
        "note",
        "notes",
        "comment",
        "comments",
        "bio",
        "biography",
        "body",
        "transcript",
        "reply",
        "answer",
        "remarks",
        "freetext",
    }
)
_ABOUT_NO_ONE = frozenset(
    {"uris", "urls", "links", "schema", "parameters", "annotations", "description", "json", "rich"}
)
_KEEPS_NUMBERS = ("keep", "round", "noise", "block", "uniform", "top1", "remove")
# The `token` of a text, and the `name` of an OAuth client.
_FALSE_FRIENDS = {"token": ("logprob", "bytes"), "name": ("redirecturis", "clientid", "executors")}
_NUMBERS = frozenset({"integer", "number"})


class _Property(Pair):
    """A schema's pair has a type in place of a value."""

    def __init__(self, holder: Type, reach: Reach) -> None:
        self._holder, self._reach = holder, reach

    def parents(self) -> Iterable[object]:
        return self._reach.parent_names(self._holder)

    def neighbours(self) -> Iterable[object]:
        return (other.name for other in self._holder.fields if other.type.kind != "boolean")


class Checker:
    def __init__(self, policy: Policy, operations: Sequence[Operation]) -> None:
        self._policy, self._operations = policy, operations
        self.reach = Reach(operations)
        self._meanings = cache(Vocabulary(policy.rules, for_schemas=True).of_key)
        self._allowances = [Allowance(spec) for spec in policy.allow]
        self._by_format = {name: rule for rule in policy.rules for name in rule.spec.formats}
        self._paths = [
            (path, rule) for rule in policy.rules for path in map(PathPattern, rule.spec.paths) if path.last_name
        ]

    def issues(self) -> Iterator[Issue]:
        for holder in self.reach.owners:
            if holder.kind == "unread" and holder.locate:
                message = "this reference cannot be followed, so what it names is unread"
                issue = Issue("unread-reference", holder.locate(), "$ref", message, self.reach.owners[holder])
                yield issue._replace(operations=self._names(holder))
            elif holder.fields:
                yield from self._in_object(holder)
        for operation in self._operations:
            yield from self._in_statuses(operation)

    def _in_object(self, holder: Type) -> Iterator[Issue]:
        matched = {item: rule for item in holder.fields if (rule := self._rule_for(item, holder))}
        quasi = self._quasi_identifiers(holder) if any(rule.kind is Kind.INDIRECT for rule in matched.values()) else []
        for item in holder.fields:
            rule = matched.get(item)
            if rule is None:
                yield from self._notes(item, holder)
            elif rule.kind in _CHECK_OF_KIND:
                runtime = self._runtime(rule, holder)
                if rule.kind is not Kind.INDIRECT or quasi:
                    message = f"`{item.name}` {_what(rule, quasi, item)}; {_gap(runtime)}"
                    yield self.issue(_CHECK_OF_KIND[rule.kind], item, holder, message, rule)
                if broken := _breaks(runtime, item):
                    yield self.issue("action-breaks-schema", item, holder, f"`{runtime}` would {broken}", rule)

    def issue(self, check: str, item: Field, holder: Type, message: str, rule: Rule | None = None) -> Issue:
        owner = self.reach.owners.get(holder, holder.name)
        issue = Issue(
            check, item.locate(), item.name, message, owner, operations=self._names(holder), waiver=item.waiver
        )
        return issue._replace(kind=rule.kind, matched=rule.id, runtime=self._runtime(rule, holder)) if rule else issue

    def _names(self, holder: Type) -> tuple[str, ...]:
        return tuple(operation.name for operation in self.reach.operations(holder))

    def _rule_for(self, item: Field, holder: Type | None) -> Rule | None:
        meanings = self._meanings(item.name)
        values = item.type.alternatives()
        rules = [meaning.rule for meaning in meanings if self._holds(meaning, item, holder, values)]
        rules += [self._by_format[one.format] for one in values if one.format in self._by_format]
        if self._paths and holder:
            steps = [*self.reach.owners[holder].split(".")[1:], item.name]
            tails = [steps, *([parent, item.name] for parent in self.reach.parent_names(holder))]
            rules += [
                rule
                for path, rule in self._paths
                if path.last_name == joined(item.name)
                and any(path.contains([*tail[:-1], 0, tail[-1]]) for tail in tails)
            ]
        return min(rules, key=lambda rule: (list(Kind).index(rule.kind), rule.built_in), default=None)

    def _holds(self, meaning: Meaning, item: Field, holder: Type | None, values: list[Type]) -> bool:
        rule = meaning.rule
        kinds = {one.kind for one in values if not (one.is_closed and rule.kind is not Kind.INDIRECT)} - {
            "any",
            "array",
            "map",
        }
        if rule.built_in and not _could_hold(meaning, item, kinds, any(one.is_closed for one in values)):
            return False
        if rule.built_in and holder and _is_false_friend(item, holder):
            return False
        return holds(meaning, Pair() if holder is None else _Property(holder, self.reach))

    def _quasi_identifiers(self, holder: Type) -> list[Field]:
        """Those of the object, its bases and whatever extends it, if they say two different things."""
        family = {
            one
            for outer in (holder, *self.reach.holders.get(holder, ()))
            for one in outer.alternatives()[:50]
            if outer.kind != "array"
        }
        family = family if len(family) < 8 else {holder}
        found = [
            (item, rule)
            for one in family | {holder}
            for item in one.fields
            if (rule := self._rule_for(item, one)) and rule.kind is Kind.INDIRECT
        ]
        facts = {"place" if rule.category == "area" else rule.id for _, rule in found}
        return sorted((item for item, _ in found), key=lambda item: item.name) if len(facts) > 1 else []

    def _runtime(self, rule: Rule, holder: Type) -> str:
        choice = self._policy.choices.get(rule)
        if choice is None or choice.action == "keep":
            return "counted"
        tools = [operation.tool for operation in self.reach.operations(holder)]
        return "allowed" if any(entry.always_passes(rule, tools) for entry in self._allowances) else choice.action

    def _notes(self, item: Field, holder: Type) -> Iterator[Issue]:
        values = (item.type, *item.type.members)
        if any(one.is_open and not one.fields for one in values) and _ABOUT_NO_ONE.isdisjoint(words(item.name)):
            yield self.issue(
                "open-object", item, holder, f"`{item.name}` is an open object, which only the runtime can check"
            )
        elif joined(item.name) in _FREE_TEXT and any(
            one.kind == "string" and not (one.is_closed or one.format) for one in values
        ):
            yield self.issue("free-text", item, holder, f"`{item.name}` is free text, which only the runtime can check")

    def _in_statuses(self, operation: Operation) -> Iterator[Issue]:
        for item in operation.takes if operation.tells_apart else ():
            if (rule := self._rule_for(item, None)) and rule.id in ("email", "phone"):
                message = f"{' and '.join(operation.tells_apart)} can tell a caller whether an `{item.name}` is known"
                issue = Issue(
                    "membership-oracle", operation.locate(), item.name, message, operation.name, Kind.MEMBERSHIP
                )
                yield issue._replace(operations=(operation.name,), waiver=operation.waiver)
                return


def _is_false_friend(item: Field, holder: Type) -> bool:
    """At run time the value would tell these apart; in a schema only the neighbours can."""
    others = _FALSE_FRIENDS.get(item.name)
    return others is not None and any(joined(other.name) in others for other in holder.fields)


def _could_hold(meaning: Meaning, item: Field, kinds: set[str], is_closed: bool) -> bool:
    rule = meaning.rule
    if rule.spec.flags:
        return kinds <= {"boolean"}
    if kinds == {"boolean"} or (is_closed and not kinds):
        return False
    if rule.kind is Kind.CONFIDENCE:
        # `top_logprobs: 5` is a setting.
        return kinds != {"integer"} and kinds != {"string"}
    if meaning.is_hint:
        return (
            kinds <= ({"string", *_NUMBERS} if rule.id != "api-key" else {"string"})
            and words(item.name)[-1] != "tokens"
        )
    # A number under a name such as `phone_numbers` or `password_age` is a count.
    return not (kinds == {"integer"} and item.name.endswith("s"))


def _what(rule: Rule, quasi: list[Field], item: Field) -> str:
    if rule.kind is Kind.INDIRECT:
        others = ", ".join(dict.fromkeys(f"`{other.name}`" for other in quasi if other is not item))
        return f"narrows a record down together with {others}"
    if rule.kind is Kind.SECRET:
        return f"is a secret ({rule.id})"
    return "tells whether a record exists" if rule.kind is Kind.MEMBERSHIP else "gives precise scores"


def _gap(runtime: str) -> str:
    told = {"counted": "the policy only counts it", "allowed": "the policy allows it for this tool"}
    return told.get(runtime, f"the policy would filter it ({runtime})")


def _breaks(action: str, item: Field) -> str | None:
    if action == "remove" and item.is_required:
        return f"drop `{item.name}`, which is required"
    if action in ("counted", "allowed", *_KEEPS_NUMBERS):
        return None
    values = [item.type, *item.type.members] if item.type.kind == "any" else [item.type]
    kinds = {one.kind for one in values} - {"any", "unread"}
    keeps_containers = action in ("band", "mask", "generalize") and kinds <= {"array", "object", "map"}
    if kinds and "string" not in kinds and not keeps_containers:
        return f"put text in `{item.name}`, which is declared as {' or '.join(sorted(kinds))}"
    if any(one.is_closed for one in values):
        return f"put a value in `{item.name}` that its list does not have"
    return None
