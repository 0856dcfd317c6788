"""`regex` says what a pattern means. It runs only where the automaton says that it may match."""

from functools import lru_cache
from typing import Final

import regex
from mypy_extensions import i64

from leakguard import limits
from leakguard.core import shortcuts, symbols
from leakguard.core.automaton import Automaton, Run, Start
from leakguard.core.folding import fold_pattern
from leakguard.core.graph import Use
from leakguard.core.regex_tree import Choice, Unsupported, parse

TELLING_START: Final = 512
_LONGEST_TRIAL: Final = 256


@lru_cache(maxsize=1024)
def _compiled(source: str) -> "regex.Pattern[str]":
    return regex.compile(source)


class Expression:
    """A pattern whose tree and compiled form are made when first needed."""

    def __init__(self, source: str, automaton: Automaton) -> None:
        self.source, self.automaton = fold_pattern(source), automaton
        self._regex: regex.Pattern[str] | None = None

    def tree(self) -> Choice:
        tree: Choice = parse(self.source)
        return tree

    def compiled(self) -> "regex.Pattern[str]":
        if self._regex is None:
            self._regex = _compiled(self.source)
        return self._regex

    def match(self, text: str, start: int, end: int | None = None) -> "regex.Match[str] | None":
        return self.compiled().match(text, start, end, False, False, limits.PATTERN_SECONDS)


class Form(Expression):
    """What a value must look like, at a place that is known."""

    def __init__(self, source: str, automaton: Automaton, is_told_by_its_start: bool = False) -> None:
        """The catalogue's forms are. Reading each to the end of `a=a=a=…` would take quadratic time."""
        super().__init__(source, automaton)
        self._is_told_by_its_start = is_told_by_its_start
        self._trial: Start | None = None
        self._follower: Start | None = None
        self._is_unsupported = False

    def end_of_match(self, text: str, start: i64) -> i64:
        """-1 if there is none."""
        if not self.may_match(text, start):
            return -1
        is_long = self._is_told_by_its_start and len(text) - start > TELLING_START
        match = self.match(text, start, start + TELLING_START) if is_long else self.match(text, start)
        if is_long and match is not None and match.end() > start + TELLING_START // 2:
            match = self.match(text, start)
        if match is None:
            return -1
        return i64(match.end())

    def is_all_of(self, text: str) -> bool:
        if not self.may_match(text, 0):
            return False
        return self.compiled().fullmatch(text, None, None, False, False, limits.PATTERN_SECONDS) is not None

    def follow(self) -> Run | None:
        """A run that lives for as long as a match is undecided; None if the pattern cannot be followed."""
        if self._follower is None:
            self._follower = self._start(Use.STREAM)
        return None if self._follower is None else self.automaton.run(self._follower)

    def may_match(self, text: str, start: i64) -> bool:
        if self._trial is None:
            self._trial = self._start(Use.FORWARD)
            if self._trial is None:
                return True
        run = self.automaton.run(self._trial)
        end = min(i64(len(text)), start + _LONGEST_TRIAL)
        for index in range(start, end):
            if run.read(ord(text[index])):
                return True
            if run.is_dead():
                return False
        return end < len(text) or run.take(symbols.EDGE)

    def _start(self, use: Use) -> Start | None:
        if not self._is_unsupported:
            try:
                tree = self.tree()
                return self.automaton.at_start(
                    shortcuts.for_streams(tree) if use is Use.STREAM else shortcuts.as_demanded(tree), use
                )
            except Unsupported:
                self._is_unsupported = True
        return None
