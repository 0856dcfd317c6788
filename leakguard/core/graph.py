"""Patterns as a graph of steps, and the steps that one more symbol leads to."""

from enum import Enum
from functools import cache
from typing import Final

from leakguard.core import symbols
from leakguard.core.regex_tree import BREAKS, UNBOUNDED, Chars, Choice, Look, Node, Repeat, Unsupported, symbols_of

_UNKNOWN: Final = -1
"""In place of the symbol before."""
_MOST_TURNS: Final = 16
_MOST_OPTIONAL_TURNS: Final = 8
"""A repeat with more is followed as if it had no bound."""
_MOST_TURNS_ACROSS_WORDS: Final = 80
_MOST_STEPS_OF_A_PATTERN: Final = 50_000

# What a step does.
_FORK: Final = 0
_READS: Final = 1
_LOOKS_BACK: Final = 2
_LOOKS_AHEAD: Final = 3
_ENDS: Final = 4
_HAS_ENDED: Final = 5
"""A match is reported one symbol late, when its lookahead has been tested."""
_BEGINS_ANYWHERE: Final = 6


class Use(Enum):
    FORWARD = "to find where a match may end"
    BACKWARD = "to find where it may begin"
    STREAM = "to tell whether it may still be going on, lookaheads included"


class Step:
    def __init__(self, number: int, sort: int, allowed: bytes, following: list["Step"]) -> None:
        self.number, self.sort, self.allowed, self.following = number, sort, allowed, following
        self.tag = -1
        """Which pattern has just matched, if one has."""
        self.visit = 0


class _Beginning(Step):
    """Stands for the first steps of all patterns, which would otherwise be listed in every state."""

    def __init__(self, number: int, root: Step, firsts: list[Step]) -> None:
        super().__init__(number, _BEGINS_ANYWHERE, b"", firsts)
        self.root = root
        self.after: dict[int, list[Step]] = {}


class Graph:
    """Its automaton lets one thread in at a time."""

    def __init__(self) -> None:
        self._size = self._limit = self._visit = 0
        self._loops: dict[int, Step] = {}
        self._beginnings: dict[tuple[Step, tuple[Step, ...]], _Beginning] = {}

    def add(self, tree: Choice, tag: int, use: Use) -> Step:
        self._limit = self._size + _MOST_STEPS_OF_A_PATTERN
        ended = self._step(_HAS_ENDED, b"", [])
        ended.tag = tag
        return self._build(tree, self._step(_ENDS, b"", [ended]), use)

    def at_start(self, first: Step) -> list[Step]:
        """For a match that begins right here."""
        return self._settled([first], _UNKNOWN)

    def anywhere(self, firsts: list[Step]) -> list[Step]:
        """For matches that begin here or at any later character."""
        self._limit = UNBOUNDED
        return [self._beginning(self._step(_FORK, b"", firsts), _UNKNOWN)]

    def after(self, steps: list[Step], symbol: int) -> list[Step]:
        if symbol == symbols.NO_NEW_MATCHES:
            return [step for step in steps if step.sort != _BEGINS_ANYWHERE and step.sort != _HAS_ENDED]
        reached = self._read(steps, symbol)
        for step in steps:
            if isinstance(step, _Beginning):
                if symbol not in step.after:
                    step.after[symbol] = [*self._read(step.following, symbol), self._beginning(step.root, symbol)]
                reached += step.after[symbol]
        return self._settled(reached, symbol)

    def _read(self, steps: list[Step], symbol: int) -> list[Step]:
        self._visit += 1
        reached: list[Step] = []
        pending = steps.copy()
        while pending:
            step = pending.pop()
            if step.visit == self._visit:
                continue
            step.visit, sort = self._visit, step.sort
            if sort == _ENDS or (sort == _READS and step.allowed[symbol]):
                reached.append(step.following[0])
            elif sort in (_FORK, _LOOKS_BACK) or (sort == _LOOKS_AHEAD and step.allowed[symbol]):
                pending += step.following
        return reached

    def _settled(self, steps: list[Step], last_symbol: int) -> list[Step]:
        """Go on until each step waits for the next symbol."""
        self._visit += 1
        waiting: list[Step] = []
        pending = steps.copy()
        while pending:
            step = pending.pop()
            if step.visit == self._visit:
                continue
            step.visit = self._visit
            if step.sort != _FORK and step.sort != _LOOKS_BACK:
                waiting.append(step)
            elif step.sort == _FORK or last_symbol == _UNKNOWN or step.allowed[last_symbol]:
                pending += step.following
        return waiting

    def _beginning(self, root: Step, last_symbol: int) -> Step:
        firsts = self._settled([root], last_symbol)
        key = (root, tuple(firsts))
        if key not in self._beginnings:
            self._size += 1
            self._beginnings[key] = _Beginning(self._size, root, firsts)
        return self._beginnings[key]

    def _step(self, sort: int, allowed: bytes, following: list[Step]) -> Step:
        self._size += 1
        if self._size > self._limit:
            raise Unsupported
        return Step(self._size, sort, allowed, following)

    def _build(self, node: Node, then: Step, use: Use) -> Step:
        if isinstance(node, Chars):
            return self._step(_READS, _as_table(node.possible), [then])
        if isinstance(node, Look):
            return self._look(node, then, use)
        if isinstance(node, Repeat):
            return self._repeat(node, then, use)
        assert isinstance(node, Choice)
        firsts: list[Step] = []
        for branch in node.branches:
            first = then
            for inner in branch if use is Use.BACKWARD else branch[::-1]:
                first = self._build(inner, first, use)
            firsts.append(first)
        return firsts[0] if len(firsts) == 1 else self._step(_FORK, b"", firsts)

    def _look(self, look: Look, then: Step, use: Use) -> Step:
        has_been_read = look.is_behind != (use is Use.BACKWARD)
        test = self._step(_LOOKS_BACK if has_been_read else _LOOKS_AHEAD, _as_table(look.allowed), [then])
        if use is not Use.STREAM or look.reads is None:
            return test
        return self._step(_FORK, b"", [test, self._reading(look.reads)])

    def _reading(self, lookahead: Choice) -> Step:
        """Lives for as long as a lookahead could be reading. Those that stay within a word share their steps."""
        read = symbols_of(lookahead)
        if read & BREAKS:
            return self._build(lookahead, self._step(_FORK, b"", []), Use.STREAM)
        if read not in self._loops:
            loop = self._loops[read] = self._step(_READS, _as_table(read), [])
            loop.following.append(loop)
        return self._loops[read]

    def _repeat(self, repeat: Repeat, then: Step, use: Use) -> Step:
        node, turns = repeat.node, min(repeat.least, _MOST_TURNS)
        crosses_words = not isinstance(node, Chars) or node.possible & BREAKS != 0
        # Without its bound, such a repeat would hold a stream to the end of the line.
        bound = _MOST_TURNS_ACROSS_WORDS if use is Use.STREAM and crosses_words else _MOST_OPTIONAL_TURNS
        first = then
        if repeat.most - turns > bound:
            first = self._step(_FORK, b"", [then])
            first.following.append(self._build(node, first, use))
        else:
            for _ in range(repeat.most - turns):
                first = self._step(_FORK, b"", [then, self._build(node, first, use)])
        for _ in range(turns):
            first = self._build(node, first, use)
        return first


@cache
def _as_table(members: int) -> bytes:
    return bytes([members >> symbol & 1 for symbol in range(symbols.COUNT)])
