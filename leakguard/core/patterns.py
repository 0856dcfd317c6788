"""Finds the matches of a rule's `patterns`, from the places where their clues end."""

import re
from collections.abc import Sequence
from typing import Final

import regex
from librt.vecs import append, vec
from mypy_extensions import i32, i64

from leakguard import limits
from leakguard.core import hits, shortcuts, turns
from leakguard.core.automaton import Automaton, Start
from leakguard.core.expressions import Expression, Form
from leakguard.core.folding import fold_pattern
from leakguard.core.graph import Use
from leakguard.core.hits import Span
from leakguard.core.marks import Marks
from leakguard.core.regex_tree import Choice
from leakguard.core.symbols import EDGE
from leakguard.hooks import Validator
from leakguard.policy import Rule

CONTEXT_REACH: Final = 48


def _any_word_of(words: Sequence[str]) -> str:
    listed = "|".join([regex.escape(word) for word in words])
    return rf"(?i)(?<!\p{{Latin}})(?:{listed})(?:e?s)?(?!\p{{Latin}})"


class Pattern(Form):
    """One of a rule's `patterns`, which may match anywhere."""

    def __init__(
        self, source: str, automaton: Automaton, rule: Rule, validator: Validator | None, marks: Marks
    ) -> None:
        super().__init__(source, automaton, rule.built_in)
        self._rule, self._validator, self._marks = rule, validator, marks
        self._is_narrowed = "<value>" in source
        context: list[str] = list(rule.spec.context)
        self._context = Expression(_any_word_of(context), automaton, True) if context else None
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

    def add_all(self, text: str, spans: list[Span]) -> None:
        """By `regex` alone."""
        seconds = limits.PATTERN_SECONDS * (1 + len(text) / 1e6)
        position = 0
        while position <= len(text) and (match := self.compiled().search(text, position, timeout=seconds)):
            position = self._judge(text, match, spans)

    def add_from_clues(self, text: str, symbols: bytes, clue_ends: vec[i32], spans: list[Span]) -> None:
        """The same as `add_all`, given every place where the pattern's clue ends."""
        starts = self._starts(symbols, clue_ends)
        position = 0
        for index in range(len(starts) - 1, -1, -1):
            start = int(starts[index])
            if (
                start >= position
                and self.may_match(text, start)
                and (match := self.match(text, start, len(text))) is not None
            ):
                position = self._judge(text, match, spans)
            turns.did_one()

    def _starts(self, symbols: bytes, ends: vec[i32]) -> vec[i32]:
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
                if run.take(i64(symbols[position - 1]) if position else i64(EDGE)):
                    starts = append(starts, i32(position))
                position -= 1
                turns.did(1)
        return starts

    def _judge(self, text: str, match: "re.Match[str] | regex.Match[str]", spans: list[Span]) -> int:
        """Keep the match if it holds, and say where to go on. A refused match may overlap a real one."""
        match_start, match_end = match.span()
        start, end = match_start, match_end
        if self._is_narrowed and match.groupdict().get("value") is not None:
            start, end = match.span("value")
        if start == end or not self._has_context(text, start, end):
            return match_start + 1
        if self._validator is not None and not self._validator(text[start:end]):
            return match_start + 1
        if not (self._is_narrowed and self._marks.is_blank(text[start:end])):
            spans.append(Span(start, end, self._rule, hits.PATTERN))
        return max(match_end, match_start + 1)

    def _has_context(self, text: str, start: int, end: int) -> bool:
        if self._context is None:
            return True
        first, last = max(0, start - CONTEXT_REACH), end + CONTEXT_REACH + 1
        nearby = (self._context.quick_for(text, first, last) or self._context.compiled()).finditer(text, first, last)
        return any(word.end() <= end + CONTEXT_REACH for word in nearby)
