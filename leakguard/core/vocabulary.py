"""What a name means. JSON keys, labels in prose, table headers and schemas all ask here."""

from collections.abc import Iterable
from enum import Enum
from functools import lru_cache
from typing import Final

from mypy_extensions import i64

from leakguard.core import sieve
from leakguard.core.sieve import Sieve
from leakguard.core.symbols import is_in_word
from leakguard.findings import Kind
from leakguard.letters import (
    ALPHANUMERIC,
    CharSet,
    joined,
    squash,
    starts_word,
    traits_at,
    words,
)
from leakguard.policy import Rule

_MOST_WORDS: Final = 7
_LONGEST_KEY: Final = 80
# `email_2`, `phoneValue` and `ssn_plain` hold the same thing as `email`, `phone` and `ssn`.
_NEUTRAL_ENDINGS: Final = frozenset("value values raw plain plaintext str string list formatted".split())
_JOINS_WORDS: Final = CharSet("_'’/-")
_PARTS_WORDS: Final = CharSet(" .")
_LONGEST_JOIN: Final = 3
_SLOTS: Final = 4093


class Tier(Enum):
    FIELD = "fields"
    LABEL = "labels"
    HINT = "hints"
    UNLESS = "unless"


class Meaning:
    """That a name is one of a rule's `fields`, `labels`, `hints` or `unless`."""

    def __init__(self, rule: Rule, tier: Tier) -> None:
        self.rule, self.tier = rule, tier
        self.kind: Kind = rule.kind
        self.is_built_in: bool = rule.built_in
        self.is_secret = rule.kind is Kind.SECRET
        self.is_hint = tier is Tier.HINT
        self.parents = frozenset([joined(name) for name in rule.spec.parents] if tier is Tier.FIELD else [])
        self.beside = frozenset([joined(name) for name in rule.spec.beside] if tier is Tier.FIELD else [])
        self.needs_company = bool(self.parents or self.beside)


class Name:
    def __init__(self) -> None:
        self.meanings: list[Meaning] = []
        self.last_words: list[str] = []
        """What prose may end it with: `number` and `phonenumber`, but not `ber`."""
        self.last_word_hashes: list[i64] = []
        self.hash: i64 = 0
        self.next: Name | None = None
        """In the same slot."""
        self.alone: list[Phrase] = []
        """As a part of a name that was written, and as all of one."""


class Phrase:
    """The names that some words end in, such as `address` and `email address`. Each such set has one object."""

    def __init__(self, names: list[tuple[Name, bool]]) -> None:
        """The longest comes first, and each with whether it is all of a name that was written."""
        self._names = names
        self._longer: tuple[dict[Name, Phrase], dict[Name, Phrase]] = ({}, {})
        self.meanings: list[Meaning] = []
        settled: set[object] = set()
        for name, is_whole in names:
            for meaning in [one for one in name.meanings if _is_open(one, settled, is_whole)]:
                if meaning.tier is not Tier.UNLESS and meaning not in self.meanings:
                    self.meanings.append(meaning)
                if not meaning.needs_company:
                    settled.add(meaning.rule)
                # In the catalogue the longest name wins: an `email address` is no street address.
                if meaning.is_built_in and meaning.tier is Tier.LABEL:
                    settled.add(meaning.kind)

    def with_longer(self, name: Name, is_whole: bool) -> "Phrase":
        if not self._names:
            name.alone = name.alone or [Phrase([(name, False)]), Phrase([(name, True)])]
            return name.alone[1 if is_whole else 0]
        known = self._longer[1] if is_whole else self._longer[0]
        phrase = known.get(name)
        if phrase is None:
            phrase = known[name] = Phrase([(name, is_whole), *self._names])
        return phrase


def _is_open(meaning: Meaning, settled: set[object], is_whole: bool) -> bool:
    is_settled = meaning.rule in settled or (meaning.is_built_in and meaning.kind in settled)
    return not is_settled and (is_whole or meaning.tier is not Tier.FIELD)


class Vocabulary:
    def __init__(self, rules: Iterable[Rule], *, for_schemas: bool = False) -> None:
        self.names: dict[str, Name] = {}
        self._no_name = Phrase([])
        for rule in rules:
            spec = rule.spec
            hints = spec.declared if for_schemas else spec.hints
            for tier, names in zip(Tier, (spec.fields, spec.labels, hints, spec.unless), strict=True):
                if names:
                    self._add(Meaning(rule, tier), names)
        self.endings = Sieve(sum([len(name) for name in self.names]), is_backward=True)
        # With 52 bits, a chance match is rarer than a stranger's words that really spell a name.
        self._by_hash: list[Name | None] = [None] * _SLOTS
        for letters, name in self.names.items():
            name.hash = self.endings.add(letters)
            name.next, self._by_hash[name.hash % _SLOTS] = self._by_hash[name.hash % _SLOTS], name
        self._neutral = Sieve(0, is_backward=True)
        for ending in _NEUTRAL_ENDINGS:
            self._neutral.add(ending)
        for name in self.names.values():
            name.last_word_hashes = [self.endings.hash_of(word) for word in name.last_words]

    def _add(self, meaning: Meaning, written: list[str]) -> None:
        for spelt in written:
            for form in [spelt] if spelt.isascii() else [spelt, _german_ascii(spelt)]:
                parts = _squashed_words(form)
                name = self.names.setdefault("".join(parts), Name())
                name.last_words += ["".join(parts[first:]) for first in range(len(parts))]
                if meaning not in name.meanings:
                    name.meanings.append(meaning)

    def of_key(self, key: str) -> list[Meaning]:
        parts = _squashed_words(key)
        found = self._of_words(parts, True)
        # Only labels and hints stretch to these; `fields` are whole names.
        for stem in _stems(parts):
            found = found + [meaning for meaning in self._of_words(stem, False) if meaning not in found]
            if any(meaning.is_built_in and not meaning.needs_company for meaning in found):
                break
        return found

    def may_end_key(self, symbols: bytes, end: i64) -> bool:
        """Whether a name could end here, or before a plural's or a neutral ending."""
        while end and not is_in_word(symbols, end - 1):
            end -= 1
        if not end:
            return False
        last, endings = i64(symbols[end - 1]), self.endings
        if ord("0") <= last <= ord("9") or endings.may_end_at(symbols, end) or self._neutral.may_end_at(symbols, end):
            return True
        is_plural = end > 2 and (last == ord("s") or last == ord("S"))
        return is_plural and (endings.may_end_at(symbols, end - 1) or endings.may_end_at(symbols, end - 2))

    def _of_words(self, parts: list[str], is_whole: bool) -> list[Meaning]:
        phrase, ending = self._no_name, ""
        for first in range(len(parts) - 1, max(0, len(parts) - _MOST_WORDS) - 1, -1):
            ending = parts[first] + ending
            if (name := self.names.get(ending)) is not None:
                phrase = phrase.with_longer(name, is_whole and first == 0)
        return phrase.meanings

    def before(self, text: str, end: i64) -> Phrase:
        """Of the words that end here, in prose. They are read backwards for as long as some name ends like them."""
        phrase, endings = self._no_name, self.endings
        so_far: i64 = 0
        last_word: i64 = -1
        position = end - 1
        while position >= 0:
            so_far = endings.extended(so_far, ord(text[position]))
            verdict = endings.says(so_far)
            if verdict & sieve.WHOLE and starts_word(text, position):
                name = self._by_hash[so_far % _SLOTS]
                while name is not None and name.hash != so_far:
                    name = name.next
                if name is not None and (last_word < 0 or any(one == last_word for one in name.last_word_hashes)):
                    phrase = phrase.with_longer(name, _starts_phrase(text, position))
            if not verdict & sieve.PART or end - position > _LONGEST_KEY:
                break
            if traits_at(text, position - 1) & ALPHANUMERIC:
                position -= 1
            else:
                last_word = so_far if last_word < 0 else last_word
                position = _end_of_word_before(text, position)
        return phrase


def _end_of_word_before(text: str, position: i64) -> i64:
    """Its last character, if it is of the same phrase; else -1."""
    before = position - 2 if position and _PARTS_WORDS.has(ord(text[position - 1])) else position - 1
    while before >= 0 and position - before <= _LONGEST_JOIN and _JOINS_WORDS.has(ord(text[before])):
        before -= 1
    return before if traits_at(text, before) & ALPHANUMERIC else i64(-1)


def _starts_phrase(text: str, start: i64) -> bool:
    """The `age` of `max-age` does not."""
    while start and _JOINS_WORDS.has(ord(text[start - 1])):
        start -= 1
    return not traits_at(text, start - 1) & ALPHANUMERIC


def _squashed_words(name: str) -> list[str]:
    return words(name) if name.isascii() else [squash(word) for word in words(name)]


def _stems(parts: list[str]) -> list[list[str]]:
    """The name without neutral endings, and in the singular."""
    stems: list[list[str]] = []
    stem = parts
    while len(stem) > 1 and (stem[-1].isdigit() or stem[-1] in _NEUTRAL_ENDINGS):
        stem = stem[:-1]
        stems.append(stem)
    if stem and len(stem[-1]) > 2 and stem[-1].endswith("s"):
        stems.append([*stem[:-1], stem[-1][:-1]])
        if stem[-1].endswith("es"):
            stems.append([*stem[:-1], stem[-1][:-2]])
    return stems


def endings_of(name: object) -> frozenset[str]:
    """`billingContacts` is under `contact` and `billing contact` alike."""
    endings: frozenset[str] = _endings(str(name)[-_LONGEST_KEY:])
    return endings


@lru_cache(maxsize=4096)
def _endings(name: str) -> frozenset[str]:
    parts = words(name)
    return frozenset(["".join(stem[first:]) for stem in [parts, *_stems(parts)] for first in range(len(stem))])


def _german_ascii(name: str) -> str:
    return name.replace("ä", "ae").replace("ö", "oe").replace("ü", "ue")
