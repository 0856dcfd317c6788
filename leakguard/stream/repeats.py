"""Tells a stream of pieces from one in which each event repeats all the text so far."""

import re
from collections.abc import Callable
from typing import Generic, NamedTuple, TypeVar

T = TypeVar("T")
TWO_WORDS = re.compile(r"[^\W\d]\S*+\s++\S*?[^\W\d]").search
_LONGER_THAN_A_NUMBER = 24
_BEYOND_DOUBT = 3
_CURSORS = "▌▍▋▊█▐●|"
_ENDING = re.compile(rf'(?: ?[{_CURSORS}]|</\w+>|["\]}}])+\Z')
_LAST_OF_AN_ENDING = frozenset(_CURSORS + '>"]}')
_LONGEST_ENDING = 48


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

    def is_plain_piece(self, text: str) -> bool:
        """Whether it plainly repeats nothing, as nearly every piece does. If so, it needs no `take`."""
        if self._is_repeating or self._waiting or text.startswith(self._last):
            return False
        self._last, self._may_begin, self._steps, self._growths = text, False, 0, 0
        return True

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


class Endings(Generic[T]):
    """Takes off what closes each copy of a growing text: a cursor, end tags, or the quotes and brackets of JSON."""

    def __init__(self) -> None:
        self._stem = ""
        self._is_sure = False
        self._waiting: list[tuple[T, str]] = []

    def take(self, item: T, text: str, *, is_early: bool) -> list[tuple[T, str]]:
        """The items that are now decided, each with the ending that is no part of its text."""
        ending = _ENDING.search(text[-_LONGEST_ENDING:]) if text[-1] in _LAST_OF_AN_ENDING else None
        stem = text[: len(text) - len(ending[0])] if ending else text
        goes_on = bool(self._stem) and stem.startswith(self._stem)
        if goes_on and (self._is_sure or (ending and not text.startswith(self._stem + self._waiting[0][1]))):
            decided, self._waiting = [*self._waiting, (item, text[len(stem) :])], []
            self._stem, self._is_sure = stem, True
            return decided
        decided = self.decide()
        self._stem, self._is_sure = "", False
        if ending and stem and (is_early or TWO_WORDS(stem)):
            self._stem, self._waiting = stem, [(item, ending[0])]
            return decided
        return [*decided, (item, "")]

    def decide(self) -> list[tuple[T, str]]:
        """With no second copy, the ending is text like any other."""
        waiting, self._waiting = self._waiting, []
        self._stem = self._stem if self._is_sure else ""
        return [(item, "") for item, _ in waiting]
