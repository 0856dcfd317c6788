"""Says whether a match that began earlier could still be going on.

Neither Hyperscan nor `regex` can say so cheaply. This is an automaton of all the patterns, built from their trees
as text needs it. It may say yes too often, which holds text a little longer, and never says no wrongly.
"""

import re
import threading
from collections.abc import Iterable

from leakguard.scan.jsontext import OPENER
from leakguard.scan.patterns import CONTEXT_REACH
from leakguard.scan.regex_tree import OTHER, Chars, Choice, Look, Node, Repeat, Unsupported, parse
from leakguard.scan.text import TextMatcher
from leakguard.scan.vocabulary import Meaning

_MOST_TURNS = 9
"""A longer repeat of one class that cannot cross a space is followed as if it had no bound."""
_LONGEST_REPEAT = 80
_MOST_STATES = 50_000
_BASE64_LINES = r"[A-Za-z0-9+/]{30,}(?:\r?\n[A-Za-z0-9+/]+)+."
_PLAIN_WORD = re.compile(r"[A-Za-z][a-z]{3,7}[ ,\n]|[a-z]{3}[ ,\n]").fullmatch
_DONE = -1


class State(dict[str, "State"]):
    """Maps each next character to the next state."""

    __slots__ = ("_openers", "_seeds", "carried", "has_matched", "is_open", "places")

    def __init__(self, openers: "Openers", places: frozenset[int], seeds: bool) -> None:
        self._openers, self.places, self._seeds = openers, places, seeds
        self.has_matched = _DONE in places
        """Whether a match may have ended in this word."""
        self.is_open = len(places) > self.has_matched
        self.carried: State | None = None

    def __missing__(self, char: str) -> "State":
        if char > OTHER:
            return self[OTHER]
        following = self[char] = self._openers.after(self.places, char, self._seeds)
        return following

    def carry(self) -> "State":
        """The matches that go on into the next word, with no new ones beginning."""
        self.carried = self._openers.state(self.places - {_DONE}, seeds=False)
        return self.carried


class Openers:
    def __init__(self, matcher: TextMatcher) -> None:
        self.matcher = matcher
        self._lock = threading.RLock()
        self._reads: list[frozenset[str] | None] = []
        self._next: list[list[int]] = []
        self._states: dict[tuple[frozenset[int], bool], State] = {}
        self._tails: dict[Meaning, State | None] = {}
        self.holds_all = False
        """Whether a pattern is too unusual to follow, so that nothing is sure before the end."""
        starts = [
            self._build(parse(source), _DONE) for source in (_BASE64_LINES, OPENER.pattern.replace("\\ufeff", ""))
        ]
        for _, pattern in matcher.patterns:
            # A context word may come after the value.
            reach = CONTEXT_REACH + 2 + max(map(len, pattern.context)) if pattern.context else 0
            try:
                starts.append(self._build(parse(pattern.source), self._build(parse(f"(?s:.){{{reach}}}"), _DONE)))
            except Unsupported:
                self.holds_all = True
        self._seeds = self._closure(starts) - {_DONE}
        self.start = self.state(frozenset(), seeds=True)
        """The state in which a match may begin at every character."""
        self._name_endings = {literal.source.rstrip(" \\.")[-3:].lower() for literal in matcher.labels.literals}
        self._seeded: dict[str, frozenset[int]] = {}

    def is_ordinary(self, word: str) -> bool:
        """Whether it is sure to end no name and to be no escape or encoding, so that the prefilter can be spared."""
        return word == " " or (word[-4:-1] not in self._name_endings and _PLAIN_WORD(word) is not None)

    def tail(self, meaning: Meaning) -> State | None:
        """The state just after a name; None if its value's pattern cannot be followed."""
        if meaning not in self._tails:
            with self._lock:
                try:
                    first = self._build(parse(self.matcher.labels.tail(meaning)), _DONE)
                    self._tails[meaning] = self.state(self._closure([first]), seeds=False)
                except Unsupported:
                    self._tails[meaning] = None
        return self._tails[meaning]

    def state(self, places: frozenset[int], *, seeds: bool) -> State:
        state = self._states.get((places, seeds))
        if state is None:
            with self._lock:
                if len(self._states) > _MOST_STATES:
                    for old in self._states.values():
                        old.clear()
                    self.start.clear()
                    self._states.clear()
                state = self._states[places, seeds] = State(self, places, seeds)
        return state

    def after(self, places: frozenset[int], char: str, seeds: bool) -> State:
        following = self._step(places - {_DONE}, char) | (places & {_DONE})
        if seeds:
            if char not in self._seeded:
                self._seeded[char] = self._step(self._seeds, char)
            following |= self._seeded[char]
        return self.state(following, seeds=seeds)

    def _step(self, places: frozenset[int], char: str) -> frozenset[int]:
        return self._closure(self._next[place][0] for place in places if char in (self._reads[place] or ()))

    def _closure(self, places: Iterable[int]) -> frozenset[int]:
        """The places that read a character, of those reached from these without reading one."""
        seen: set[int] = set()
        pending = list(places)
        while pending:
            if (place := pending.pop()) not in seen:
                seen.add(place)
                if place != _DONE and self._reads[place] is None:
                    pending += self._next[place]
        return frozenset(place for place in seen if place == _DONE or self._reads[place] is not None)

    def _place(self, reads: frozenset[str] | None, following: list[int]) -> int:
        self._reads.append(reads)
        self._next.append(following)
        return len(self._reads) - 1

    def _build(self, node: Node, then: int) -> int:
        if type(node) is Chars:
            return self._place(node.members, [then])
        if type(node) is Look:
            # The match stays open for as long as the assertion is still reading.
            return self._place(None, [then, self._build(node.ahead, _DONE)]) if node.ahead else then
        if type(node) is Choice:
            return self._place(None, [self._sequence(branch, then) for branch in node.branches])
        assert type(node) is Repeat
        crosses_words = type(node.node) is not Chars or " " in node.node.members
        bound = _LONGEST_REPEAT if crosses_words else _MOST_TURNS
        turns = min(node.least, _LONGEST_REPEAT)
        if node.most > max(bound, turns) or turns < node.least:
            place = self._place(None, [then])
            self._next[place].append(self._build(node.node, place))
        else:
            place = then
            for _ in range(int(node.most) - turns):
                place = self._place(None, [then, self._build(node.node, place)])
        return self._sequence([node.node] * turns, place)

    def _sequence(self, nodes: list[Node], then: int) -> int:
        for node in reversed(nodes):
            then = self._build(node, then)
        return then
