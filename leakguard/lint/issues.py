"""What lint can find."""

from typing import NamedTuple

from leakguard.findings import Kind
from leakguard.lint.tree import Position

SEVERITIES = ("error", "warning", "note")


class Check(NamedTuple):
    severity: str
    summary: str
    help: str


CHECKS = {
    "secret-in-response": Check(
        "error",
        "A response declares a secret field.",
        "Remove it from the response, mark it writeOnly, or waive it with a reason.",
    ),
    "secret-in-example": Check(
        "error",
        "An example or default holds what looks like a real secret.",
        "Use an obvious stand-in, such as user@example.com.",
    ),
    "unread-reference": Check(
        "error",
        "A reference cannot be followed, so part of a response is unchecked.",
        "Keep what it names in a local file, or waive it.",
    ),
    "quasi-identifiers": Check(
        "warning",
        "Indirect identifiers together narrow a record down.",
        "Return fewer of them, or coarser ones, such as an age band.",
    ),
    "membership-oracle": Check(
        "warning",
        "A response tells whether a person is known.",
        "Give the same status and body for known and unknown people.",
    ),
    "raw-scores": Check(
        "warning", "A response has scores precise enough to climb.", "Return the top label and a band instead."
    ),
    "action-breaks-schema": Check(
        "warning",
        "The policy's action would give a response that this schema refuses.",
        "Make the field optional or a string, or choose another action.",
    ),
    "stale-waiver": Check(
        "warning", "A waiver or baseline entry matches no finding.", "Delete it, or write the baseline again."
    ),
    "open-object": Check(
        "note", "An object can hold undeclared properties.", "Declare them, or guard the response at run time."
    ),
    "free-text": Check("note", "Free text can hold anything.", "Guard the response at run time."),
}


class Issue(NamedTuple):
    check: str
    position: Position
    field: str
    message: str
    owner: str = ""
    """The type or operation that has the field. With it, an issue is known again after lines have moved."""
    kind: Kind | None = None
    matched: str | None = None
    """The policy's rule."""
    runtime: str | None = None
    """The policy's action for it, `allowed` or `counted`."""
    operations: tuple[str, ...] = ()
    waiver: str | None = None

    @property
    def severity(self) -> str:
        return CHECKS[self.check].severity

    @property
    def place(self) -> str:
        return f"{self.owner}.{self.field}"
