"""What a name means. JSON keys, labels in prose and table headers all ask here."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum
from functools import cache, lru_cache
from typing import NamedTuple

from leakguard.policy import Rule
from leakguard.policy.names import joined, words

_LONGEST_NAME = 7
_LONGEST_KEY = 80
# `email_2`, `phoneValue` and `ssn_plain` hold the same thing as `email`, `phone` and `ssn`.
_NEUTRAL_ENDINGS = frozenset({"value", "values", "raw", "plain", "plaintext", "str", "string", "list", "formatted"})


class Tier(Enum):
    FIELD = "fields"
    LABEL = "labels"
    HINT = "hints"
    UNLESS = "unless"


class Meaning(NamedTuple):
    rule: Rule
    tier: Tier

    @property
    def needs_company(self) -> bool:
        return self.tier is Tier.FIELD and bool(self.rule.spec.parents or self.rule.spec.beside)


class Vocabulary:
    def __init__(self, rules: Iterable[Rule], *, for_schemas: bool = False) -> None:
        self._meanings: dict[str, list[Meaning]] = defaultdict(list)
        self.names: list[tuple[str, Meaning]] = []
        for rule in rules:
            for tier in Tier:
                meaning = Meaning(rule, tier)
                is_declared = for_schemas and tier is Tier.HINT
                for name in rule.spec.declared if is_declared else getattr(rule.spec, tier.value):
                    self.names.append((name, meaning))
                    self._meanings[joined(name)].append(meaning)
                    if not name.isascii():
                        self._meanings[joined(german_ascii(name))].append(meaning)
        self._meanings = dict(self._meanings)

    def of_key(self, key: str) -> list[Meaning]:
        parts = words(key)
        found = self.of_words(parts, {0})
        # Only labels and hints stretch to these; `fields` are whole names.
        for stem in stems(parts):
            found += [meaning for meaning in self.of_words(stem, ()) if meaning not in found]
            if any(meaning.rule.built_in and not meaning.needs_company for meaning in found):
                break
        return found

    def of_words(self, parts: Sequence[str], name_starts: Iterable[int]) -> list[Meaning]:
        """What the last words mean. A whole name may begin only at one of `name_starts`."""
        found: list[Meaning] = []
        settled: set[object] = set()
        for first in range(max(0, len(parts) - _LONGEST_NAME), len(parts)):
            here = [
                meaning
                for meaning in self._meanings.get("".join(parts[first:]), ())
                if meaning.rule not in settled
                and not (meaning.rule.built_in and meaning.rule.kind in settled)
                and (meaning.tier is not Tier.FIELD or first in name_starts)
            ]
            for meaning in here:
                if meaning.tier is not Tier.UNLESS and meaning not in found:
                    found.append(meaning)
                if not meaning.needs_company:
                    settled.add(meaning.rule)
                # In the catalogue the longest name wins: an `email address` is no street address.
                if meaning.rule.built_in and meaning.tier is Tier.LABEL:
                    settled.add(meaning.rule.kind)
        return found


def stems(parts: Sequence[str]) -> Iterator[list[str]]:
    """The name without neutral endings, and in the singular."""
    stem = list(parts)
    while len(stem) > 1 and (stem[-1].isdigit() or stem[-1] in _NEUTRAL_ENDINGS):
        stem = stem[:-1]
        yield stem
    if stem and len(stem[-1]) > 2 and stem[-1].endswith("s"):
        yield [*stem[:-1], stem[-1][:-1]]
        if stem[-1].endswith("es"):
            yield [*stem[:-1], stem[-1][:-2]]


def is_under(rule: Rule, parent: object) -> bool:
    return not _names(rule, "parents").isdisjoint(_endings(str(parent)[-_LONGEST_KEY:]))


def is_beside(rule: Rule, neighbours: Iterable[object]) -> bool:
    wanted = _names(rule, "beside")
    return bool(wanted) and any(not wanted.isdisjoint(_endings(str(name)[-_LONGEST_KEY:])) for name in neighbours)


@cache
def _names(rule: Rule, section: str) -> frozenset[str]:
    return frozenset(map(joined, getattr(rule.spec, section)))


@lru_cache(maxsize=4096)
def _endings(name: str) -> frozenset[str]:
    """`billingContacts` is under `contact` and `billing contact` alike."""
    parts = words(name)
    return frozenset("".join(stem[first:]) for stem in (parts, *stems(parts)) for first in range(len(stem)))


def german_ascii(name: str) -> str:
    return name.replace("ä", "ae").replace("ö", "oe").replace("ü", "ue")
