"""Finds values again in any case or grouping, by their letters and digits alone."""

from itertools import islice
from typing import Final

from mypy_extensions import i64, mypyc_attr

from leakguard.core import hits, sieve, turns
from leakguard.core.hits import Span
from leakguard.core.sieve import Sieve
from leakguard.letters import ALPHANUMERIC, DIGIT, LETTER, UNSPACED, CharSet, squash_between, traits_at, traits_of
from leakguard.policy import Rule

_WIDEST_NEW_GAP: Final = 3
_WIDEST_GAP: Final = 64
_SHORTEST_REGROUPED: Final = 7
_WITHIN_SENTENCE: Final = CharSet("abcdefghijklmnopqrstuvwxyz,")


@mypyc_attr(acyclic=True)
class Needle:
    def __init__(self, letters: str, rule: Rule, value: str, is_also_word: bool) -> None:
        self.letters, self.rule = letters, rule
        self.value = value
        """As first seen."""
        self.is_also_word = is_also_word
        """Such as Will or Rose: a copy only where it is written as a name, within a sentence."""


class Needles:
    def __init__(self) -> None:
        self.by_letters: dict[str, Needle] = {}
        self._sieve: Sieve | None = None

    def add(self, needle: Needle) -> None:
        self.by_letters[needle.letters] = needle
        if self._sieve is not None:
            self._sieve.add(needle.letters)
            if self._sieve.is_crowded():
                self._sieve = None

    def keep_latest(self, count: int) -> None:
        self.by_letters = dict(islice(self.by_letters.items(), max(0, len(self.by_letters) - count), None))
        self._sieve = None

    def add_copies(self, text: str, found: list[Span], spans: list[Span]) -> None:
        """The longest that begins at each word, unless its rule has `found` it already. Those are in order."""
        if not self.by_letters:
            return
        needles = self._ready_sieve()
        index, nearest = needles.next_beginning(text, 0), 0
        while index < len(text):
            if _begins_word(traits_at(text, index - 1), traits_at(text, index)):
                count = len(spans)
                self._follow(text, index, needles, spans)
                while nearest + 1 < len(found) and found[nearest + 1].start <= int(index):
                    nearest += 1
                if len(spans) > count and (
                    (bool(found) and _adds_nothing(spans[-1], found[nearest]))
                    or (count > 0 and _adds_nothing(spans[-1], spans[-2]))
                ):
                    spans.pop()
            turns.did_one()
            index = needles.next_beginning(text, index + 1)

    def open_from(self, text: str, start: int) -> int:
        if self.by_letters:
            needles = self._ready_sieve()
            for index in range(start, len(text)):
                is_word = _begins_word(traits_at(text, index - 1), traits_at(text, index))
                if is_word and self._follow(text, index, needles, None):
                    return index
        return len(text)

    def _ready_sieve(self) -> Sieve:
        ready = self._sieve
        if ready is None:
            ready = Sieve(sum([len(letters) for letters in self.by_letters]))
            for letters in self.by_letters:
                ready.add(letters)
                turns.did_one()
            self._sieve = ready
        return ready

    def _follow(self, text: str, start: i64, needles: Sieve, spans: list[Span] | None) -> bool:
        """Read on for as long as some needle begins like this. Says whether that is up to the end of the text."""
        longest: Span | None = None
        so_far: i64 = 0
        gap: i64 = 0
        widest_gap: i64 = 0
        verdict: i64 = sieve.PART
        position = start
        while position < len(text) and gap <= _WIDEST_GAP and verdict & sieve.PART:
            code: i64 = ord(text[position])
            traits = traits_of(code)
            position += 1
            if not traits & ALPHANUMERIC:
                gap += 1
                continue
            so_far, widest_gap, gap = needles.extended(so_far, code), max(gap, widest_gap), 0
            verdict = needles.says(so_far)
            if verdict & sieve.WHOLE and spans is not None and _ends_word(traits, traits_at(text, position)):
                longest = self._copy_at(text, start, position, widest_gap) or longest
        if longest is not None and spans is not None:
            spans.append(longest)
        return position == len(text) and gap <= _WIDEST_GAP and verdict & sieve.PART != 0

    def _copy_at(self, text: str, start: int, end: int, widest_gap: int) -> Span | None:
        needle = self.by_letters.get(squash_between(text, start, end))
        if needle is None or not _is_copy(text, start, end, needle, widest_gap):
            return None
        return Span(start, end, needle.rule, needle.value, hits.COPY)


def _adds_nothing(copy: Span, span: Span) -> bool:
    """The end of one date and the start of the same date in the next row spell it in another order."""
    if copy.rule is not span.rule or not span.start <= copy.start < span.end:
        return False
    return copy.end <= span.end or (copy.start > span.start and copy.value == span.value)


def _begins_word(before: i64, here: i64) -> bool:
    """A word is a run of letters, a run of digits, or one character of a script that has no spaces."""
    return here & ALPHANUMERIC != 0 and not _are_one_word(before, here)


def _ends_word(here: i64, after: i64) -> bool:
    return not _are_one_word(here, after)


def _are_one_word(first: i64, second: i64) -> bool:
    are_letters = first & LETTER != 0 and second & LETTER != 0
    return first & second & DIGIT != 0 or (are_letters and not (first | second) & UNSPACED)


def _is_copy(text: str, start: int, end: int, needle: Needle, widest_gap: int) -> bool:
    if not (widest_gap or needle.is_also_word):
        return True
    found, value = text[start:end], needle.value
    if needle.is_also_word:
        return found == value and start >= 2 and text[start - 1] == " " and _WITHIN_SENTENCE.has(ord(text[start - 2]))
    if found.casefold() in value.casefold():
        return True
    if widest_gap > _WIDEST_NEW_GAP:
        return False
    # Regrouping a short value makes it something else: "Alan" is not "a LAN", nor 12345 the sum 123.45.
    return len(needle.letters) >= _SHORTEST_REGROUPED or not value.isalnum() or not found.isascii()
