"""Values known to be private, and which of their forms are worth looking for again."""

import re
from collections.abc import Iterator
from typing import Final

from mypy_extensions import i64

from leakguard.core import symbols, turns
from leakguard.core.copies import Needles
from leakguard.core.hits import NO_SPANS, Span
from leakguard.core.marks import is_masked
from leakguard.core.needles import Needle
from leakguard.core.objects import leaves
from leakguard.findings import Kind
from leakguard.letters import LETTER, UPPER, CharSet, squash, traits_at, traits_of
from leakguard.policy import Rule

_ALWAYS_TELLING: Final = 5
_LONGEST: Final = 2000
_MONTHS: Final = "January February March April May June July August September October November December".split()
_ISO_DATE: Final = re.compile(r"[0-9]{4}-(?:0[1-9]|1[0-2])-[0-9]{2}")
_LAST_DIGITS: Final = re.compile(r"(?:\d[ -]?){5}(\d{4})$")
_IN_NAME: Final = CharSet("'’.-,")
_SPACES: Final = CharSet(" \t\xa0\u202f")
_MOST_NAME_PARTS: Final = 5


class Known:
    """What `base` knows is known here too."""

    def __init__(self, common_words: set[str], base: "Known | None") -> None:
        self._common, self.base = common_words, base
        self.own = Needles()

    def is_empty(self) -> bool:
        return not self.own.count and (self.base is None or self.base.is_empty())

    def needles(self) -> Iterator[Needle]:
        if self.base is not None:
            yield from self.base.needles()
        yield from self.own.all()

    def has(self, letters: str) -> bool:
        return self.own.get(letters) is not None or (self.base is not None and self.base.has(letters))

    def add(self, needle: Needle) -> None:
        if not self.has(needle.letters):
            self.own.add(needle)

    def find(self, text: str) -> list[Span]:
        spans: list[Span] = []
        self.add_copies(text, None, NO_SPANS, spans)
        return spans

    def add_copies(self, text: str, its_symbols: bytes | None, found: list[Span], spans: list[Span]) -> None:
        its_symbols = its_symbols or symbols.of(text)
        if self.base is not None:
            self.base.add_copies(text, its_symbols, found, spans)
        self.own.add_copies(text, its_symbols, found, spans)

    def open_from(self, text: str, start: int) -> int:
        """Where a value may have begun that the text has not finished; the text's length if nowhere."""
        own = self.own.open_from(text, start)
        return own if self.base is None else min(own, self.base.open_from(text, start))

    def learn_secret(self, value: object, rule: Rule) -> None:
        if rule.kind is not Kind.SECRET:
            return
        if type(value) is str:
            if not is_masked(value):
                self._learn(value, rule)
            return
        for leaf in leaves(value):
            # Within a record, a bare lower-case word is a setting such as "billing", not a secret.
            if not (leaf.islower() and leaf.replace("_", "").isalpha()):
                self._learn(leaf, rule)

    def learn_fragments_of(self, known: "Known", rule: Rule) -> None:
        """The pieces of values that people quote: a number's last four digits, a mailbox's name."""
        for needle in known.needles():
            turns.did_one()
            value = needle.value
            if digits := _LAST_DIGITS.search(value):
                self.add(Needle(digits[1], rule, digits[1], False))
            elif "@" in value:
                self._learn(value.partition("@")[0], rule)
            elif len(value) >= 20 and " " not in value:
                self._learn(value[-8:], rule)

    def _learn(self, value: str, rule: Rule) -> None:
        letters = squash(value)
        if self.has(letters):
            return
        self._add_if_telling(letters, value, rule)
        if letters.isdigit():
            for other in _other_numbers(value, letters):
                self.add(Needle(other, rule, value, False))
        elif _is_full_name(value) and _may_be_name(rule):
            for part in value.split():
                if traits_at(part, 0) & UPPER and not self.has(part_letters := squash(part)):
                    self._add_if_telling(part_letters, part, rule)

    def _add_if_telling(self, letters: str, value: str, rule: Rule) -> None:
        """A short or common value says nothing where it turns up again, and must not eat the text."""
        if letters in self._common:
            if _may_be_name(rule) and value.istitle() and value.lower() == letters and value not in _MONTHS:
                self.own.add(Needle(letters, rule, value, True))
        elif len(letters) <= _LONGEST and (len(letters) >= _ALWAYS_TELLING or len(letters) >= _shortest(letters, rule)):
            self.own.add(Needle(letters, rule, value, False))


def _shortest(letters: str, rule: Rule) -> int:
    if letters.isdigit():
        return 4 if rule.category == "access" else _ALWAYS_TELLING
    return 3 if letters.isascii() else 2


def _may_be_name(rule: Rule) -> bool:
    return rule.category is None or rule.category == "identity"


def _is_full_name(value: str) -> bool:
    parts: i64 = 0
    was_space = True
    for index in range(i64(len(value))):
        code: i64 = ord(value[index])
        traits, is_space = traits_of(code), _SPACES.has(code)
        fits = traits & UPPER != 0 if parts == 0 else traits & LETTER != 0 or _IN_NAME.has(code)
        if not (is_space or fits):
            return False
        parts, was_space = parts + i64(was_space and not is_space), is_space
    return 1 < parts <= _MOST_NAME_PARTS


def _other_numbers(value: str, digits: str) -> list[str]:
    """A phone number without its country code, and a date in the usual orders."""
    if value.startswith("+") and len(digits) >= 11:
        return [digits[-10:], "0" + digits[-10:], digits[-9:], "0" + digits[-9:]]
    if len(digits) != 8 or not _ISO_DATE.fullmatch(value):
        return []
    year, month, day = digits[:4], digits[4:6], digits[6:]
    others = [day + month + year, month + day + year]
    name, short_day = _MONTHS[int(month) - 1].lower(), day.removeprefix("0")
    for written in (name, name[:3]):
        others += [written + short_day + year, short_day + written + year]
    return others
