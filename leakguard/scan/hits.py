"""A match with its value and place. Hits stay inside the engine; callers get `Finding`s."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from leakguard.policy import Rule
from leakguard.scan.places import Box


class Via(IntEnum):
    """The evidence for a match, weakest first."""

    COPY = 0
    HINT = 1
    PATTERN = 2
    LABEL = 3
    FIELD = 4


Span = tuple[int, int, Rule, str, Via]
"""Start, end, rule, the value in its plain spelling, and the evidence."""


@dataclass(slots=True, repr=False, eq=False)
class Hit:
    rule: Rule
    value: Any
    via: Via
    box: Box
    key: Any
    start: int = -1
    """-1 where the hit is the whole value."""
    end: int = -1
    in_key: bool = False
