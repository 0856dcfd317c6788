"""Values known to be private, found again in any case or grouping without compiling anything."""

import re
from bisect import bisect_right
from calendar import month_abbr, month_name
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import accumulate
from typing import Any

import regex

from leakguard.findings import Kind
from leakguard.policy import Rule
from leakguard.policy.names import unaccented
from leakguard.scan.hits import Span, Via
from leakguard.scan.marks import is_masked
from leakguard.scan.objects import leaves

_SHORTEST = 3
_WIDEST_GAP = 3
_LONGEST = 2000
_FEW = 400
_SHORT_TEXT = 500
_NOT_ALPHANUMERIC = bytes(code for code in range(128) if not chr(code).isalnum())
_LOWER = bytes(range(256)).lower()
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Hangul}"
_WORD = regex.compile(rf"[{_UNSPACED}]|\p{{N}}+|(?:(?![{_UNSPACED}])[\p{{L}}\p{{M}}])+")
_ASCII_WORD = re.compile(r"[0-9]+|[A-Za-z]+")
_BEYOND_ASCII = re.compile(r"[^\0-\x7f]+")
_BLOCK = re.compile(r"(?s:.){1,240}\S{0,2000}")
_NOT_WORD = re.compile(r"[\W_]+")
_PERSON = regex.compile(r"\p{Lu}[\p{L}'’.-]*(?:,? [\p{L}'’.-]+){1,4}")
_IN_SENTENCE = re.compile(r"[a-z,] $")
_MONTHS = frozenset(month_name)
_ISO_DATE = re.compile(r"(\d{4})-(0[1-9]|1[0-2])-(\d\d)")
_LAST_DIGITS = re.compile(r"(?:\d[ -]?){5}(\d{4})$")


def squash(text: str) -> str:
    """Only the letters and digits, in lower case."""
    squashed = text.encode("utf-8", "ignore").translate(_LOWER, _NOT_ALPHANUMERIC).decode()
    return squashed if squashed.isascii() else _BEYOND_ASCII.sub(lambda run: _squash_run(run[0]), squashed)


def _squash_run(run: str) -> str:
    return _NOT_WORD.sub("", unaccented(run).casefold())


class Known:
    def __init__(self, common_words: frozenset[str], needles: Mapping[str, tuple[Rule, str]] = {}) -> None:
        self._common = common_words
        self.needles: dict[str, tuple[Rule, str]] = dict(needles)
        """From a squashed value to its rule and the value as first seen."""

    def copy(self) -> "Known":
        return Known(self._common, self.needles)

    def learn_secrets(self, found: Iterable[tuple[Rule, Any]]) -> None:
        for rule, value in found:
            if rule.kind is not Kind.SECRET:
                continue
            if type(value) is str:
                if "**" not in value or not is_masked(value):
                    self.learn(value, rule)
                continue
            for leaf in leaves(value):
                # Within a record, a bare lower-case word is a setting such as "billing", not a secret.
                if not (leaf.islower() and leaf.replace("_", "").isalpha()):
                    self.learn(leaf, rule)

    def learn(self, value: str, rule: Rule) -> None:
        needle = squash(value)
        if needle in self.needles:
            return
        self.__dict__.pop("_lengths", None)
        if self._is_telling(needle, rule) or self._is_name_and_word(value, rule):
            self.needles[needle] = (rule, value)
        if needle.isdigit():
            for other in _other_numbers(value, needle):
                self.needles.setdefault(other, (rule, value))
        elif rule.category in ("identity", None) and " " in value and _PERSON.fullmatch(value):
            for part in value.split():
                squashed = squash(part)
                if (part[0].isupper() and self._is_telling(squashed, rule)) or self._is_name_and_word(part, rule):
                    self.needles.setdefault(squashed, (rule, part))

    def fragments(self, rule: Rule) -> "Known":
        """The pieces of these values that people quote: a number's last four digits, a mailbox's name."""
        pieces = Known(self._common)
        for _, value in self.needles.values():
            if digits := _LAST_DIGITS.search(value):
                pieces.needles[digits[1]] = (rule, digits[1])
            elif "@" in value:
                pieces.learn(value.partition("@")[0], rule)
            elif len(value) >= 20 and " " not in value:
                pieces.learn(value[-8:], rule)
        return pieces

    def _is_telling(self, needle: str, rule: Rule) -> bool:
        """A short or common value says nothing where it turns up again, and must not eat the text."""
        if needle.isdigit():
            return (4 if rule.category == "access" else 5) <= len(needle) <= _LONGEST
        shortest = _SHORTEST if needle.isascii() else 2
        return shortest <= len(needle) <= _LONGEST and needle not in self._common

    def _is_name_and_word(self, value: str, rule: Rule) -> bool:
        """Such as Will or Rose: a copy only where it is written as a name, within a sentence."""
        return (
            rule.category in ("identity", None)
            and value.istitle()
            and value.lower() in self._common
            and value not in _MONTHS
        )

    def open_from(self, text: str, start: int) -> int:
        """Where a value may have begun that the text has not finished; the text's length if nowhere."""
        ordered, pattern = self._ordered, _ASCII_WORD if text.isascii() else _WORD
        word: Any
        for word in pattern.finditer(text, start):
            so_far = squash(text[word.start() :])
            index = bisect_right(ordered, so_far)
            if index < len(ordered) and ordered[index].startswith(so_far):
                return int(word.start())
        return len(text)

    @cached_property
    def _ordered(self) -> list[str]:
        return sorted(self.needles)

    def may_be_in(self, text: str) -> bool:
        if len(self.needles) > _FEW:
            return True
        squashed = squash(text)
        return any(map(squashed.__contains__, self.needles))

    @cached_property
    def _lengths(self) -> dict[str, list[int]]:
        """The lengths of the needles that begin with each two characters, longest first."""
        lengths: dict[str, set[int]] = {}
        for needle in self.needles:
            lengths.setdefault(needle[:2], set()).add(len(needle))
        return {start: sorted(found, reverse=True) for start, found in lengths.items()}

    def find(self, text: str, found: Sequence[Span] = ()) -> list[Span]:
        """`found` holds what is known to be in the text already, which need not be found again."""
        if len(self.needles) <= _FEW and text.isascii():
            return self._find_as_written(text, found)
        return self._find_in_blocks(text) if self.may_be_in(text) else []

    def _find_in_blocks(self, text: str) -> list[Span]:
        """Reading word by word is slow, so it is done only in the stretches that hold a needle."""
        if len(self.needles) > _FEW or len(text) < _SHORT_TEXT:
            return self._find_regrouped(text)
        blocks = _BLOCK.findall(text)
        pieces = list(map(squash, blocks))
        squashed, ends = "".join(pieces), list(accumulate(map(len, pieces)))
        wanted = set()
        for needle in self.needles:
            place = squashed.find(needle)
            while place >= 0:
                wanted.add((bisect_right(ends, place), bisect_right(ends, place + len(needle) - 1)))
                place = squashed.find(needle, max(place + 1, ends[bisect_right(ends, place)] - len(needle) + 1))
        starts = list(accumulate(map(len, blocks), initial=0))
        found = {
            (start + starts[first], end + starts[first], rule, value, via): None
            for first, last in sorted(wanted)
            for start, end, rule, value, via in self._find_regrouped(text[starts[first] : starts[last + 1]])
        }
        return list(found)

    def _find_as_written(self, text: str, found: Sequence[Span]) -> list[Span]:
        """Nearly every copy is spelt like its original, and a plain search finds those."""
        if found:
            pieces = zip([0, *(span[1] for span in found)], [*(span[0] for span in found), None], strict=True)
            squashed = "|".join([squash(text[start:end]) for start, end in pieces])
        else:
            squashed = squash(text)
        present = [needle for needle in self.needles if needle in squashed]
        if not present:
            return []
        spans: list[Span] = []
        lowered, whole = text.lower(), squash(text)
        for needle in present:
            rule, value = self.needles[needle]
            written = value.lower()
            if needle in self._common or lowered.count(written) != whole.count(needle) or not _is_trimmed(written):
                return self._find_in_blocks(text)
            start = lowered.find(written)
            while start >= 0:
                end = start + len(written)
                if _is_edge(text, start) and _is_edge(text, end):
                    spans.append((start, end, rule, value, Via.COPY))
                start = lowered.find(written, end)
        return spans

    def _find_regrouped(self, text: str) -> list[Span]:
        # `list` and `map` would let no other thread run until they are done.
        words: list[Any] = [word for word in (_ASCII_WORD if text.isascii() else _WORD).finditer(text)]  # noqa: C416
        pieces = [squash(word[0]) for word in words]
        squashed = "".join(pieces)
        offsets = list(accumulate((len(piece) for piece in pieces), initial=0))
        spans: list[Span] = []
        for first, offset in enumerate(offsets[:-1]):
            for length in self._lengths.get(squashed[offset : offset + 2], ()):
                if not (entry := self.needles.get(squashed[offset : offset + length])):
                    continue
                last = bisect_right(offsets, offset + length) - 2
                if offsets[last + 1] != offset + length:
                    continue
                gaps = [words[index + 1].start() - words[index].end() for index in range(first, last)]
                start, end = words[first].start(), words[last].end()
                if squashed[offset : offset + length] in self._common:
                    holds: object = text[start:end] == entry[1] and _IN_SENTENCE.search(text, max(0, start - 3), start)
                else:
                    holds = _is_copy(text[start:end], entry[1], gaps)
                if holds:
                    spans.append((start, end, *entry, Via.COPY))
                    break
        return spans


def _is_trimmed(value: str) -> bool:
    return value[:1].isalnum() and value[-1:].isalnum()


def _is_edge(text: str, place: int) -> bool:
    pair = text[place - 1 : place + 1] if place else ""
    return len(pair) < 2 or not (pair.isalpha() or pair.isdigit())


def _is_copy(found: str, value: str, gaps: list[int]) -> bool:
    if not gaps or found.casefold() in value.casefold():
        return True
    if max(gaps) > _WIDEST_GAP:
        return False
    # Regrouping a short value makes it something else: "Alan" is not "a LAN", nor 12345 the sum 123.45.
    return len(found) - sum(gaps) >= 7 or not value.isalnum() or not found.isascii()


def _other_numbers(value: str, digits: str) -> Iterator[str]:
    """A phone number without its country code, and a date in the usual orders."""
    if value[0] == "+" and len(digits) >= 11:
        for national in (digits[-10:], digits[-9:]):
            yield from (national, "0" + national)
    elif date := _ISO_DATE.fullmatch(value):
        year, month, day = date.groups()
        yield from (day + month + year, month + day + year)
        for name in (month_name[int(month)].lower(), month_abbr[int(month)].lower()):
            yield from (f"{name}{int(day)}{year}", f"{int(day)}{name}{year}")
