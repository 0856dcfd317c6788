"""Counts that merge, so that any split of a log gives the same totals in bounded memory."""

from collections import Counter
from dataclasses import dataclass, field
from hashlib import blake2b
from typing import Any, NamedTuple, Self

MOST_GROUPS = 2_000
MOST_PROFILES = 50_000
MOST_LOCATIONS = 1_000


def digest(text: str) -> bytes:
    return blake2b(text.encode("utf-8", "surrogatepass"), digest_size=8).digest()


@dataclass
class Groups:
    """Counts by label. Past its size it keeps the labels with the lowest digests, whatever order they came in."""

    size: int = MOST_GROUPS
    counts: dict[bytes, Any] = field(default_factory=dict)
    labels: dict[bytes, str | None] = field(default_factory=dict)
    """None for a label that must not be shown."""
    ceiling: bytes = b"\xff" * 9

    def add(self, label: str, counts: Any, *, hidden: bool = False) -> None:
        self._add(digest(label), None if hidden else label, counts)

    def add_unlabelled(self, key: bytes, count: int) -> None:
        if key < self.ceiling:
            self.counts[key] = self.counts.get(key, 0) + count
            if len(self.counts) > 2 * self.size:
                self.trim()

    def _add(self, key: bytes, label: str | None, counts: Any) -> None:
        if key < self.ceiling:
            self.labels[key] = label if self.labels.get(key, label) is not None else None
            (self.counts.get(key) or self.counts.setdefault(key, Counter())).update(counts)
            if len(self.counts) > 2 * self.size:
                self.trim()

    def merge(self, other: Self) -> None:
        self.ceiling = min(self.ceiling, other.ceiling)
        for key, counts in other.counts.items():
            if key in other.labels:
                self._add(key, other.labels[key], counts)
            else:
                self.add_unlabelled(key, counts)

    def trim(self) -> None:
        keys = sorted(key for key in self.counts if key < self.ceiling)
        if len(keys) > self.size:
            self.ceiling = keys[self.size]
        self.counts = {key: self.counts[key] for key in keys[: self.size]}
        self.labels = {key: self.labels[key] for key in self.counts if key in self.labels}

    @property
    def share_kept(self) -> float:
        return min(1.0, int.from_bytes(self.ceiling[:8]) / (2**64 - 1))


class Location(NamedTuple):
    file: str
    line: int
    detail: tuple[str, ...]


@dataclass
class Row:
    """One row of the table: the log as captured, or under one policy."""

    totals: Counter[str] = field(default_factory=Counter)
    remaining: Counter[tuple[str, str, str, str]] = field(default_factory=Counter)
    """Findings by rule, kind, class and the reason why they remain."""
    remaining_legitimate: Counter[str] = field(default_factory=Counter)
    profiles: Groups = field(default_factory=lambda: Groups(MOST_PROFILES))
    locations: list[Location] = field(default_factory=list)

    def merge(self, other: Self, lines_before: int) -> None:
        self.totals += other.totals
        self.remaining += other.remaining
        self.remaining_legitimate += other.remaining_legitimate
        self.profiles.merge(other.profiles)
        _extend(self.locations, other.locations, lines_before)


@dataclass
class Tally:
    rows: list[Row]
    totals: Counter[str] = field(default_factory=Counter)
    readers: Counter[str] = field(default_factory=Counter)
    groups: dict[str, Groups] = field(default_factory=dict)
    unreadable: list[Location] = field(default_factory=list)
    lines: int = 0
    sample: list[tuple[bytes, Any]] = field(default_factory=list, repr=False)
    """The responses with the lowest digests of their place, for a second opinion."""

    def keep_sample(self, size: int) -> None:
        self.sample = sorted(self.sample, key=lambda entry: entry[0])[:size]

    def group(self, dimension: str) -> Groups:
        return self.groups.get(dimension) or self.groups.setdefault(dimension, Groups())

    def merge(self, other: Self, lines_before: int) -> None:
        self.totals += other.totals
        self.readers += other.readers
        self.sample += other.sample
        for mine, theirs in zip(self.rows, other.rows, strict=True):
            mine.merge(theirs, lines_before)
        for dimension, groups in other.groups.items():
            self.group(dimension).merge(groups)
        _extend(self.unreadable, other.unreadable, lines_before)


def _extend(locations: list[Location], more: list[Location], lines_before: int) -> None:
    locations += (item._replace(line=item.line + lines_before) for item in more[: MOST_LOCATIONS - len(locations)])
