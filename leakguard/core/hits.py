"""Matches with their values. They stay inside the engine; callers get `Finding`s."""

from typing import Final, cast

from mypy_extensions import mypyc_attr, u8

from leakguard.core import turns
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
    """A match in a text."""

    def __init__(self, start: int, end: int, rule: Rule, via: Via) -> None:
        self.start, self.end, self.rule, self.via = start, end, rule, via
        self.spelling: str | None = None
        """Its value, if that is not what the text has there."""

    def value_in(self, text: str) -> str:
        return text[self.start : self.end] if self.spelling is None else self.spelling

    def __lt__(self, other: "Span") -> bool:
        """Sorting by this takes no memory for keys, and lets other threads run."""
        turns.did(1)
        return self.start < other.start


NO_SPANS: Final[list[Span]] = []


def sort(spans: list[Span]) -> None:
    if any(spans[index].start < spans[index - 1].start for index in range(1, len(spans))):
        spans.sort()


def in_order(spans: list[Span]) -> list[Span]:
    """By their starts. Of two that one rule has in one place, the one with more evidence stays."""
    if len(spans) < 2:
        return spans
    sort(spans)
    kept: list[Span] = []
    for span in spans:
        last = kept[-1] if kept else None
        if last is None or last.start != span.start or last.end != span.end or last.rule is not span.rule:
            kept.append(span)
        elif span.via > last.via and last.via != HINT:
            kept[-1] = span
        elif span.via != last.via and HINT in (span.via, last.via):
            # A hint is the weaker, but only its value is looked for again.
            kept.append(span)
        turns.did_one()
    return kept


@mypyc_attr(acyclic=True)
class Hit:
    """A match at its place in a response."""

    def __init__(self, rule: Rule, value: object, via: Via, box: Box, key: Key) -> None:
        self.rule, self._value, self.box, self.key = rule, value, box, key
        self.start = self.end = WHOLE
        self.via: u8 = via
        self.in_key = self._is_in_string = False

    @property
    def value(self) -> object:
        return cast(str, self._value)[self.start : self.end] if self._is_in_string else self._value

    def read_value_from(self, string: str) -> None:
        """A copy of its value would double the room that each hit of a long text takes."""
        self._value, self._is_in_string = string, True

    def is_whole(self) -> bool:
        return self.start == WHOLE


@mypyc_attr(acyclic=True)
class Merged(Hit):
    """A hit that stands for several which overlap."""

    def __init__(self, strongest: Hit, start: int, end: int, value: object, named: list[Hit]) -> None:
        super().__init__(strongest.rule, value, strongest.via, strongest.box, strongest.key)
        self.start, self.end, self.in_key = start, end, strongest.in_key
        self.named = named
        """Those with another value, which a label showed."""
