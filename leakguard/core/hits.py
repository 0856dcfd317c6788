"""Matches with their values. They stay inside the engine; callers get `Finding`s."""

from typing import Final

from mypy_extensions import mypyc_attr

from leakguard.core.places import Box, Key
from leakguard.policy import Rule

# The evidence for a match, weakest first.
Via = int
COPY: Final = 0
HINT: Final = 1
PATTERN: Final = 2
LABEL: Final = 3
FIELD: Final = 4

WHOLE: Final = -1
"""In place of the offsets of a hit that is all of its value."""


@mypyc_attr(acyclic=True)
class Span:
    """A match in a text. `value` is in its plain spelling."""

    def __init__(self, start: int, end: int, rule: Rule, value: str, via: Via) -> None:
        self.start, self.end, self.rule, self.value, self.via = start, end, rule, value, via


@mypyc_attr(acyclic=True)
class Hit:
    """A match at its place in a response."""

    def __init__(self, rule: Rule, value: object, via: Via, box: Box, key: Key) -> None:
        self.rule, self.value, self.via, self.box, self.key = rule, value, via, box, key
        self.start = self.end = WHOLE
        self.in_key = False

    def is_whole(self) -> bool:
        return self.start == WHOLE
