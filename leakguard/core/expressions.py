"""`regex` says what a pattern means. It runs only where the automaton says that it may match."""

import re
from functools import lru_cache
from typing import Final

import regex
from mypy_extensions import i64

from leakguard import limits
from leakguard.core import ascii_patterns, shortcuts, symbols
from leakguard.core.automaton import Automaton, Run, Start
from leakguard.core.folding import fold_pattern
from leakguard.core.graph import Use
from leakguard.core.regex_tree import Choice, Unsupported, parse

TELLING_START: Final = 512
_LOOK_BACK: Final = 16
_LONGEST_TRIAL: Final = 256


@lru_cache(maxsize=1024)
def _compiled(source: str) -> "regex.Pattern[str]":
    return regex.compile(source)


class Expression:
    """A pattern whose tree and compiled forms are made when first needed."""

    def __init__(self, source: str, automaton: Automaton, is_vetted: bool = False) -> None:
        """The catalogue's patterns are vetted."""
        self.source, self.automaton, self._is_vetted = fold_pattern(source), automaton, is_vetted
        self._regex: regex.Pattern[str] | None = None
        self._in_ascii: re.Pattern[str] | None = None
        self._may_have_ascii = is_vetted

    def tree(self) -> Choice:
        tree: Choice = parse(self.source)
        return tree

    def compiled(self) -> "regex.Pattern[str]":
        if self._regex is None:
            self._regex = _compiled(self.source)
        return self._regex

    def quick_for(self, text: str, start: int, end: int) -> re.Pattern[str] | None:
        """For `re`, if that may read this stretch."""
        if not self._may_have_ascii or end - start > ascii_patterns.LONGEST_TEXT:
            return None
        if not (text.isascii() or text[max(0, start - _LOOK_BACK) : end].isascii()):
            return None
        if self._in_ascii is None:
            self._in_ascii = ascii_patterns.for_ascii(self.source)
            self._may_have_ascii = self._in_ascii is not None
        return self._in_ascii

    def match(self, text: str, start: int, end: int) -> "re.Match[str] | regex.Match[str] | None":
        if (quick := self.quick_for(text, start, end)) is not None:
            return quick.match(text, start, end)
        return self.compiled().match(text, start, end, False, False, limits.PATTERN_SECONDS)


class Form(Expression):
    """What a value must look like, at a place that is known."""

    def __init__(self, source: str, automaton: Automaton, is_vetted: bool = False) -> None:
        super().__init__(source, automaton, is_vetted)
        self._trial: Start | None = None
        self._follower: Start | None = None
        self._is_unsupported = False

    def end_of_match(self, text: str, start: i64) -> i64:
        """-1 if there is none."""
        if not self.may_match(text, start):
            return -1
        # A vetted form is told by its start. Reading each to the end of `a=a=a=…` would take quadratic time.
        is_long = self._is_vetted and len(text) - start > TELLING_START
        match = self.match(text, start, int(start) + TELLING_START if is_long else len(text))
        if is_long and match is not None and match.end() > start + TELLING_START // 2:
            match = self.match(text, start, len(text))
        return i64(-1) if match is None else i64(match.end())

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
