"""What an action is, for the built-in ones and plugins alike."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from leakguard.context import Context
from leakguard.policy import Rule


@dataclass(frozen=True, slots=True)
class Action:
    apply: Callable[[Any, Rule, Context], Any]
    """From a value in JSON's types to what stands in its place."""
    finished: Callable[[Any], object] | None = None
    """Whether a whole value is this action's own work, and so is left alone."""
    strictness: int = 50
    """Where findings overlap, the strictest action takes them all."""
    takes_response: bool = False
    """Whether the result replaces the whole response. `REMOVE` then withholds it."""
    ranks: Callable[[list[float], Rule], list[Any]] | None = None
    """For the scores of a list of labelled records: each one's new value, or `REMOVE` to drop its record."""
    restore: Callable[[str, Context], Any] | None = None
    """From one of this action's tokens to its value; None for a token that it cannot open."""
