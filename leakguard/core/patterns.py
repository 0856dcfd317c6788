"""`regex` says what a pattern means. It runs only where the automaton says that a match may begin."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Final

import regex
from librt.vecs import append, vec
from mypy_extensions import i32, i64

from leakguard import limits
from leakguard.core import shortcuts, symbols, turns
from leakguard.core.automaton import Automaton, Run, Start
from leakguard.core.folding import fold_pattern
from leakguard.core.graph import Use
from leakguard.core.regex_tree import Choice, Unsupported, parse
from leakguard.core.words import Positions
from leakguard.hooks import Validator

CONTEXT_REACH: Final = 48
TELLING_START: Final = 512
_LONGEST_TRIAL: Final = 256

Extent = tuple[int, int]
"""A start and an end."""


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
        if not self._may_match(text, start):
            return -1
        is_long = self._is_told_by_its_start and len(text) - start > TELLING_START
        match = self.match(text, start, start + TELLING_START) if is_long else self.match(text, start)
        if is_long and match is not None and match.end() > start + TELLING_START // 2:
            match = self.match(text, start)
        if match is None:
            return -1
        return i64(match.end())

    def is_all_of(self, text: str) -> bool:
        if not self._may_match(text, 0):
            return False
        return self.compiled().fullmatch(text, None, None, False, False, limits.PATTERN_SECONDS) is not None

    def follow(self) -> Run | None:
        """A run that lives for as long as a match is undecided; None if the pattern cannot be followed."""
        if self._follower is None:
            self._follower = self._start(Use.STREAM)
        return None if self._follower is None else self.automaton.run(self._follower)

    def _may_match(self, text: str, start: i64) -> bool:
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


def _any_word_of(words: Sequence[str]) -> str:
    listed = "|".join([regex.escape(word) for word in words])
    return rf"(?i)(?<!\p{{Latin}})(?:{listed})(?:e?s)?(?!\p{{Latin}})"


class Pattern(Expression):
    """One of a rule's `patterns`, which may match anywhere."""

    def __init__(self, source: str, automaton: Automaton, validator: Validator | None, context: Sequence[str]) -> None:
        super().__init__(source, automaton)
        self.is_narrowed = "<value>" in source
        self._validator = validator
        self._context = Expression(_any_word_of(context), automaton) if context else None
        self.context_reach = CONTEXT_REACH + 2 if context else 0
        """How far after a match its context word may end."""
        # To the automaton, a word of another script is like any other of its length.
        latin = [word for word in context if word.isascii() or any(char.isascii() and char.isalnum() for char in word)]
        self.context_cue = fold_pattern(_any_word_of(latin)) if latin else ""
        self._has_other_context = len(latin) < len(context)
        self._head = Choice([])
        self._backward: Start | None = None

    def clue(self) -> Choice:
        clue = shortcuts.clue_of(self.tree())
        self._head = Choice([clue.head])
        return Choice([clue.nodes])

    def needs_no_cue(self, text: str) -> bool:
        return self._context is None or (self._has_other_context and not text.isascii())

    def anywhere(self, text: str) -> list[Extent]:
        """By `regex` alone."""
        seconds = limits.PATTERN_SECONDS * (1 + len(text) / 1e6)
        found: list[Extent] = []
        position = 0
        while position <= len(text) and (match := self.compiled().search(text, position, timeout=seconds)):
            position = self._judge(text, match, found)
        return found

    def ending_at(self, text: str, ends: Positions) -> list[Extent]:
        """The same as `anywhere`, given every place where the pattern's clue ends."""
        starts = self._starts(text, ends.all)
        found: list[Extent] = []
        position = 0
        for index in range(len(starts) - 1, -1, -1):
            start = int(starts[index])
            if start >= position and (match := self.match(text, start)):
                position = self._judge(text, match, found)
            turns.did_one()
        return found

    def _starts(self, text: str, ends: vec[i32]) -> vec[i32]:
        """Read back from the ends, each character at most once. The last start comes first."""
        if self._backward is None:
            self._backward = self.automaton.at_start(self._head, Use.BACKWARD)
        starts = vec[i32]()
        waiting: i64 = len(ends) - 1
        while waiting >= 0:
            run, position = self.automaton.run(self._backward), i64(ends[waiting])
            waiting -= 1
            while position >= 0 and not run.is_dead():
                if waiting >= 0 and ends[waiting] == i32(position):
                    self.automaton.begin_also(run, self._backward)
                    waiting -= 1
                if run.read(ord(text[position - 1])) if position else run.take(symbols.EDGE):
                    starts = append(starts, i32(position))
                position -= 1
                turns.did(1)
        return starts

    def _judge(self, text: str, match: "regex.Match[str]", found: list[Extent]) -> int:
        """Keep the match if it holds, and say where to go on. A refused match may overlap a real one."""
        match_start, match_end = match.span()
        start, end = (
            match.span("value") if self.is_narrowed and match.groupdict().get("value") is not None else match.span()
        )
        if start == end or not self._has_context(text, start, end):
            return match_start + 1
        if self._validator is not None and not self._validator(text[start:end]):
            return match_start + 1
        found.append((start, end))
        return max(match_end, match_start + 1)

    def _has_context(self, text: str, start: int, end: int) -> bool:
        if self._context is None:
            return True
        nearby = self._context.compiled().finditer(text, max(0, start - CONTEXT_REACH), end + CONTEXT_REACH + 1)
        return any(word.end() <= end + CONTEXT_REACH for word in nearby)
