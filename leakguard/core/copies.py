"""Finds values again in any case or grouping, by their letters and digits alone."""

from collections.abc import Iterator
from typing import Final

from librt.vecs import vec
from mypy_extensions import i64, mypyc_attr, u8

from leakguard.core import hits, sieve, turns
from leakguard.core.hits import Span
from leakguard.core.needles import Needle, Shelf
from leakguard.core.sieve import Sieve
from leakguard.core.symbols import EDGE, ODD, OTHER_LETTER, TURKISH_I
from leakguard.letters import (
    ALPHANUMERIC,
    ASCII_END,
    DIGIT,
    LETTER,
    UNSPACED,
    CharSet,
    squash_between,
    traits_at,
    traits_of,
)

_WIDEST_NEW_GAP: Final = 3
_WIDEST_GAP: Final = 64
_SHORTEST_REGROUPED: Final = 7
_MOST_AT_HAND: Final = 4096
_WITHIN_SENTENCE: Final = CharSet("abcdefghijklmnopqrstuvwxyz,")
# By symbol: 1 for a letter of ASCII, and 2 for a digit. A word does not begin after another of its sort.
_SORTS: Final = bytes(
    [(symbol < ASCII_END) * (chr(symbol).isalpha() + 2 * chr(symbol).isdigit()) for symbol in range(EDGE)]
)
_ANYWHERE: Final = 4
_NO_INITIALS: Final = bytes([_ANYWHERE * (symbol in (TURKISH_I, OTHER_LETTER, ODD)) for symbol in range(EDGE)])


class Needles:
    def __init__(self) -> None:
        self.count = 0
        self._at_hand: dict[str, Needle] = {}
        self._shelf: Shelf | None = None
        self._letters = 0
        self._sieve: Sieve | None = None
        self._initials = vec[u8]()
        """By symbol: its sort, if a needle in the sieve may begin with it."""

    def get(self, letters: str) -> Needle | None:
        needle = self._at_hand.get(letters)
        return self._shelf.get(letters) if needle is None and self._shelf is not None else needle

    def all(self) -> Iterator[Needle]:
        yield from self._at_hand.values()
        if self._shelf is not None:
            yield from self._shelf.needles()

    def add(self, needle: Needle) -> None:
        """One that it does not have yet."""
        if self.count < _MOST_AT_HAND:
            self._at_hand[needle.letters] = needle
        else:
            self._shelf = self._shelf or Shelf()
            self._shelf.add(needle)
        self.count += 1
        self._letters += len(needle.letters)
        if self._sieve is not None:
            self._add_to(self._sieve, needle.letters)
            if self._sieve.is_crowded():
                self._sieve = None

    def latest(self, count: int) -> "Needles":
        kept = Needles()
        for needle in list(self.all())[-count:]:
            kept.add(needle)
        return kept

    def add_copies(self, text: str, symbols: bytes, found: list[Span], spans: list[Span]) -> None:
        """The longest that begins at each word, unless its rule has `found` it already. Those are in order."""
        if not self.count:
            return
        needles, nearest = self._ready_sieve(), 0
        index = self._next_beginning(symbols, 0)
        while index < len(symbols):
            if _begins_word(text, index) and (copy := self._longest_at(text, index, needles)) is not None:
                while nearest + 1 < len(found) and found[nearest + 1].start <= copy.start:
                    nearest += 1
                is_found = len(found) > 0 and _adds_nothing(copy, found[nearest], text)
                if not (is_found or (len(spans) > 0 and _adds_nothing(copy, spans[-1], text))):
                    spans.append(copy)
            turns.did_one()
            index = self._next_beginning(symbols, index + 1)

    def open_from(self, text: str, start: int) -> int:
        """The first word from which a needle could go on past the end of the text."""
        if self.count:
            needles = self._ready_sieve()
            for index in range(start, len(text)):
                if _begins_word(text, index) and _Trail(text, index, needles).is_open():
                    return index
        return len(text)

    def _ready_sieve(self) -> Sieve:
        ready = self._sieve
        if ready is None:
            ready, self._initials = Sieve(self._letters), vec[u8](_NO_INITIALS)
            for letters in self._at_hand:
                self._add_to(ready, letters)
            if self._shelf is not None:
                for needle in self._shelf.needles():
                    self._add_to(ready, needle.letters)
            self._sieve = ready
        return ready

    def _add_to(self, needles: Sieve, letters: str) -> None:
        needles.add(letters)
        if letters and (initial := i64(ord(letters[0]))) < ASCII_END:
            self._initials[initial] = self._initials[initial - 32 if initial >= ord("a") else initial] = _SORTS[initial]
        turns.did_one()

    def _next_beginning(self, symbols: bytes, start: i64) -> i64:
        """Where a needle may begin, unless that is plainly within a word. The text's length if nowhere."""
        initials, sorts = self._initials, _SORTS
        before = i64(sorts[i64(symbols[start - 1])]) if start else i64(0)
        for index in range(start, i64(len(symbols))):
            symbol = i64(symbols[index])
            if i64(initials[symbol]) & ~before:
                return index
            before = i64(sorts[symbol])
        return len(symbols)

    def _longest_at(self, text: str, start: i64, needles: Sieve) -> Span | None:
        longest: Span | None = None
        trail = _Trail(text, start, needles)
        while trail.reaches_needle():
            needle = self.get(squash_between(text, start, trail.end))
            if needle is not None and _is_copy(text, start, trail.end, needle, trail.widest_gap):
                longest = Span(start, trail.end, needle.rule, hits.COPY)
                longest.spelling = needle.value
        return longest


@mypyc_attr(acyclic=True, free_list_len=1)
class _Trail:
    """Reads on from a word for as long as some needle begins like this."""

    def __init__(self, text: str, start: i64, needles: Sieve) -> None:
        self._text, self._needles = text, needles
        self.end = start
        self.widest_gap: i64 = 0
        self._so_far: i64 = 0
        self._may_go_on = True

    def reaches_needle(self) -> bool:
        """Go to the next end of a word at which one may end. False if there is none."""
        text, needles, length = self._text, self._needles, i64(len(self._text))
        gap: i64 = 0
        while self.end < length and self._may_go_on:
            code: i64 = ord(text[self.end])
            traits = traits_of(code)
            self.end += 1
            if not traits & ALPHANUMERIC:
                gap += 1
                self._may_go_on = gap <= _WIDEST_GAP
                continue
            self._so_far, self.widest_gap, gap = needles.extended(self._so_far, code), max(gap, self.widest_gap), 0
            verdict = needles.says(self._so_far)
            self._may_go_on = verdict & sieve.PART != 0
            if verdict & sieve.WHOLE and not _are_one_word(traits, traits_at(text, self.end)):
                return True
        return False

    def is_open(self) -> bool:
        """Whether it could go on after the end of the text."""
        while self.reaches_needle():
            pass
        return self._may_go_on


def _adds_nothing(copy: Span, span: Span, text: str) -> bool:
    """The end of one date and the start of the same date in the next row spell it in another order."""
    if copy.rule is not span.rule or not span.start <= copy.start < span.end:
        return False
    return copy.end <= span.end or (copy.start > span.start and copy.spelling == span.value_in(text))


def _begins_word(text: str, index: i64) -> bool:
    """A word is a run of letters, a run of digits, or one character of a script that has no spaces."""
    here = traits_at(text, index)
    return here & ALPHANUMERIC != 0 and not _are_one_word(traits_at(text, index - 1), here)


def _are_one_word(first: i64, second: i64) -> bool:
    are_letters = first & LETTER != 0 and second & LETTER != 0
    return first & second & DIGIT != 0 or (are_letters and not (first | second) & UNSPACED)


def _is_copy(text: str, start: int, end: int, needle: Needle, widest_gap: int) -> bool:
    if not (widest_gap or needle.is_also_word):
        return True
    found, value = text[start:end], needle.value
    if needle.is_also_word:
        return found == value and start >= 2 and text[start - 1] == " " and _WITHIN_SENTENCE.has(ord(text[start - 2]))
    if found == value or found.casefold() in value.casefold():
        return True
    if widest_gap > _WIDEST_NEW_GAP:
        return False
    # Regrouping a short value makes it something else: "Alan" is not "a LAN", nor 12345 the sum 123.45.
    return len(needle.letters) >= _SHORTEST_REGROUPED or not value.isalnum() or not found.isascii()
