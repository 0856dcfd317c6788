"""Counts one response as captured, and as each policy would leave it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from leakguard.core.objects import leaves, plain
from leakguard.count import Count
from leakguard.errors import Blocked, Withheld
from leakguard.findings import Finding, Kind
from leakguard.guard import Guard
from leakguard.policy import Policy

UNNAMED, UNLISTABLE, COARSENED, FAILED = "unnamed", "unlistable", "coarsened", "failed"
_COARSENING = frozenset({"generalize", "mask", "band", "round", "noise", "top1"})
_UNREAD = Count([], [], ["$"])


class Outcome(NamedTuple):
    left: Count
    removed: int = 0


class Judge:
    def __init__(self, policies: Sequence[Policy]) -> None:
        every_rule = [rule for policy in policies for rule in policy.rules]
        self.guards = [Guard(policy.counting_also(every_rule)) for policy in policies]
        self._actions = [{rule.id: choice.action for rule, choice in policy.choices.items()} for policy in policies]
        self._secret_rules = {rule.id for rule in every_rule if rule.kind is Kind.SECRET}
        self._rows = [(guard, _acts_only_on_secrets(guard.policy)) for guard in self.guards]

    def outcomes(self, response: Any) -> list[Outcome] | None:
        """One for each row; None where there is nothing to find in any."""
        try:
            captured = self.guards[0].count(response).count
        except Withheld:
            return [Outcome(_UNREAD)] * (len(self.guards) + 1)
        if not (captured.residual or captured.allowed or captured.unread):
            return None
        # What a policy allows went out all the same, and the first row knows no policy.
        as_captured = Count(captured.residual + captured.allowed, [], captured.unread, captured.profile)
        has_secret = any(finding.rule in self._secret_rules for finding in as_captured.residual)
        return [
            Outcome(as_captured),
            # A policy that acts only on secrets leaves a response without one as it is, and so as counted.
            *(
                Outcome(as_captured) if is_plain and not has_secret else _under(guard, response)
                for guard, is_plain in self._rows
            ),
        ]

    def why_remains(self, finding: Finding, row: int) -> str:
        action = self._actions[row - 1].get(finding.rule, "keep") if row else "keep"
        if action != "keep":
            return COARSENED if action in _COARSENING and finding.kind is not Kind.SECRET else FAILED
        return UNLISTABLE if finding.kind in (Kind.MEMBERSHIP, Kind.SUSPECT) else UNNAMED

    def asks_for_secret(self, request: Any) -> bool:
        text = request if type(request) is str else "\n".join(leaves(plain(request)))
        names = self.guards[0].counter.scanner.matcher.names_in(text)
        return any(meaning.rule.kind is Kind.SECRET for meaning in names)

    def is_private(self, path: str, label: str, response: Any) -> bool:
        """Whether a group's label is a finding where it stands, or a copy of one in the response."""
        placed: Any = label
        for step in reversed(path.split(".")):
            placed = {step: placed}
        try:
            found = self.guards[0].count([placed, response] if response is not None else [placed]).count
        except Withheld:
            return True
        return any(finding.path.startswith("$[0]") for finding in found.residual + found.allowed)


def _acts_only_on_secrets(policy: Policy) -> bool:
    only_secrets = all(rule.kind is Kind.SECRET for rule in policy.filtered)
    return only_secrets and not policy.allow and policy.pass_unread != "none"


def _under(guard: Guard, response: Any) -> Outcome:
    try:
        result = guard.filter(response)
        return Outcome(result.count, len(result.removed))
    except Blocked as blocked:
        return Outcome(Count([], [], []), len(blocked.findings))
    except Withheld:
        return Outcome(_UNREAD)
