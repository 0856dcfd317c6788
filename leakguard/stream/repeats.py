"""Tells a stream of pieces from one in which each event repeats all the text so far."""

import re
from collections.abc import Callable
from typing import Generic, NamedTuple, TypeVar

T = TypeVar("T")
TWO_WORDS = re.compile(r"[^\W\d]\S*+\s++\S*?[^\W\d]").search
_LONGER_THAN_A_NUMBER = 24
_BEYOND_DOUBT = 3


class Piece(NamedTuple, Generic[T]):
    item: T
    text: str
    repeated: int
    """How many of its first characters the piece before it has already given."""


class Repeats(Generic[T]):
    """A piece that begins with the one before it may do so by chance, as in `42`, `4242`, so it waits a little."""

    def __init__(self, has_finding: Callable[[str], bool]) -> None:
        self._has_finding = has_finding
        self._last = ""
        self._may_begin = True
        self._run: list[str] = []
        """The texts that may repeat each other, while that is undecided."""
        self._waiting: list[Piece[T]] = []
        self._is_repeating = False
        self._steps = self._growths = 0

    @property
    def is_constant(self) -> bool:
        """Whether every event says the same, so that it is a setting and not a text."""
        return self._is_repeating and self._steps >= _BEYOND_DOUBT and not self._growths

    def begins_anew(self, text: str) -> bool:
        """Whether this text breaks off one that was plainly growing."""
        return self._is_repeating and self._growths >= _BEYOND_DOUBT and not text.startswith(self._last)

    def take(self, item: T, text: str) -> list[Piece[T]]:
        """The pieces that are now decided, in order."""
        last, self._last = self._last, text
        if not (last and text.startswith(last)):
            self._may_begin = not last or self._is_repeating
            decided = self.decide() if self._waiting else []
            self._is_repeating, self._steps, self._growths = False, 0, 0
            decided.append(Piece(item, text, 0))
            return decided
        has_grown = len(text) > len(last)
        self._is_repeating |= has_grown and not self._waiting and TWO_WORDS(last) is not None
        if not (self._is_repeating or self._may_begin):
            return [Piece(item, text, 0)]
        self._steps, self._growths = self._steps + 1, self._growths + has_grown
        if self._is_repeating:
            return [Piece(item, text, len(last))]
        self._run = [*(self._run or [last]), text]
        self._waiting.append(Piece(item, text, len(last)))
        if sum(map(len, self._run)) <= _LONGER_THAN_A_NUMBER or not self._is_likely():
            return []
        is_sure = self._steps >= _BEYOND_DOUBT or self._has_finding(text) or not self._hides_finding()
        return self._decided(is_repeating=True) if is_sure else []

    def decide(self) -> list[Piece[T]]:
        """Settle what is waiting, with no more evidence."""
        if not self._waiting:
            return []
        last = self._run[-1]
        reads_well = self._has_finding(last) or (TWO_WORDS(last) is not None and not self._hides_finding())
        return self._decided(is_repeating=self._is_likely() and reads_well)

    def _hides_finding(self) -> bool:
        """Whether the texts, taken for pieces, hold a value."""
        return self._has_finding("".join(self._run))

    def _is_likely(self) -> bool:
        first = self._run[0]
        return len(self._run) > 2 or (len(first) >= 4 and not first.isalpha())

    def _decided(self, *, is_repeating: bool) -> list[Piece[T]]:
        pieces = self._waiting if is_repeating else [piece._replace(repeated=0) for piece in self._waiting]
        self._is_repeating, self._waiting, self._run = is_repeating, [], []
        self._may_begin = False
        return pieces
