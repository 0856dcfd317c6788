"""Follows any number of patterns at one look-up a character. Its states are worked out as text first needs them.

It knows each pattern only roughly, and errs towards a match: it says where `regex` is worth running, and what a
stream must hold.
"""

import threading
from collections.abc import Iterable
from typing import Final

from librt.strings import StringWriter
from librt.vecs import append, vec
from mypy_extensions import i16, i64, mypyc_attr

from leakguard.core.graph import Graph, Step, Use
from leakguard.core.regex_tree import Choice
from leakguard.core.symbols import COUNT, symbol_of

_DEAD: Final = 1
"""State 0 is not used, so that 0 can mean a move that is not known yet."""
_MOST_STATES: Final = 1 << 14
_MOST_STEPS: Final = 1 << 19
COLUMN: Final = _MOST_STATES + 32
"""The moves on one symbol lie together, the early and common states first. A power of two would crowd the cache."""
MOVES: Final = COUNT * COLUMN


class Start:
    """The steps from which a run sets out."""

    def __init__(self, steps: list[Step], number: i64) -> None:
        self.steps, self.number = steps, number


class Table:
    """`moves` has a column for each symbol. A move is the next state, made negative if a pattern has just matched."""

    def __init__(self) -> None:
        self.moves = vec[i16]([0] * MOVES)
        self.steps: list[list[Step]] = [[], []]
        self.tags: list[list[int]] = [[], []]
        self.starts = vec[i16]()
        """By their numbers; 0 for one that has no state here yet."""
        self.unions: dict[int, int] = {}
        """By a start and a state: the state that has the steps of both."""
        self._states: dict[str, int] = {"": _DEAD}
        self._size = 0

    def is_full(self) -> bool:
        return len(self.steps) >= _MOST_STATES or self._size >= _MOST_STEPS

    def state_of(self, steps: list[Step]) -> int:
        numbers = StringWriter()
        for number in sorted([step.number for step in steps]):
            numbers.append(number >> 15)
            numbers.append(number & 0x7FFF)
        key = numbers.getvalue()
        state = self._states.get(key)
        if state is None:
            state = self._states[key] = self._add(steps)
        return state

    def _add(self, steps: list[Step]) -> int:
        state = len(self.steps)
        self.steps.append(steps)
        self.tags.append([step.tag for step in steps if step.tag >= 0])
        self._size += len(steps)
        return state


@mypyc_attr(acyclic=True, free_list_len=1)
class Run:
    """A place in an automaton. It keeps the table that it began in until that lacks a move."""

    def __init__(self, automaton: "Automaton", table: Table, state: i64) -> None:
        self.automaton, self.table, self.state = automaton, table, state

    def read(self, code: i64) -> bool:
        """Take a character, and say whether a match ended just before it."""
        return self.take(symbol_of(code))

    def take(self, symbol: i64) -> bool:
        move = i64(self.table.moves[symbol * COLUMN + self.state])
        if move == 0:
            move = self.automaton.work_out(self, symbol)
        self.state = -move if move < 0 else move
        return move < 0

    def copy(self) -> "Run":
        return Run(self.automaton, self.table, self.state)

    def tags(self) -> list[int]:
        """Of the patterns that have just matched."""
        return self.table.tags[self.state]

    def steps(self) -> list[Step]:
        return self.table.steps[self.state]

    def is_dead(self) -> bool:
        return self.state == _DEAD

    def is_like(self, other: "Run") -> bool:
        return self.state == other.state and self.table is other.table


class Automaton:
    """A full table is dropped for a new one, so memory is bounded whatever text has been read."""

    def __init__(self) -> None:
        self._graph = Graph()
        self._table: Table | None = None
        """It takes 4 MB, so it waits for the first run."""
        self._lock = threading.Lock()
        self._starts = 0

    def add(self, tree: Choice, tag: int, use: Use) -> Step:
        with self._lock:
            return self._graph.add(tree, tag, use)

    def at_start(self, tree: Choice, use: Use) -> Start:
        with self._lock:
            return self._start(self._graph.at_start(self._graph.add(tree, 0, use)))

    def anywhere(self, firsts: Iterable[Step]) -> Start:
        """For patterns that `add` has taken."""
        listed = list(firsts)
        with self._lock:
            return self._start(self._graph.anywhere(listed))

    def run(self, start: Start) -> Run:
        table = self._table
        if table is None or start.number >= len(table.starts) or not table.starts[start.number]:
            return self._first_run(start)
        return Run(self, table, i64(table.starts[start.number]))

    def _first_run(self, start: Start) -> Run:
        with self._lock:
            table = self._table_with_room()
            while len(table.starts) <= start.number:
                table.starts = append(table.starts, 0)
            state = table.state_of(start.steps)
            table.starts[start.number] = i16(state)
            return Run(self, table, state)

    def work_out(self, run: Run, symbol: i64) -> i64:
        """The move that the run's table lacks. It is a state of the table that the run is left with."""
        with self._lock:
            table = self._table_with_room()
            state = table.state_of(self._graph.after(run.steps(), symbol))
            move = -state if table.tags[state] else state
            if table is run.table:
                table.moves[symbol * COLUMN + run.state] = i16(move)
            run.table = table
            return move

    def begin_also(self, run: Run, start: Start) -> None:
        """Let another match begin, beside those that the run is following."""
        pair = int(start.number * COLUMN + run.state)
        state = run.table.unions.get(pair)
        if state is None:
            with self._lock:
                table = self._table_with_room()
                state = table.state_of(list({*run.steps(), *start.steps}))
                if table is run.table:
                    table.unions[pair] = state
                run.table = table
        run.state = state

    def _start(self, steps: list[Step]) -> Start:
        self._starts += 1
        return Start(steps, self._starts - 1)

    def _table_with_room(self) -> Table:
        if self._table is None or self._table.is_full():
            self._table = Table()
        return self._table
