"""Confirms a pattern around the places that the prefilter names."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import regex

from leakguard import limits
from leakguard.hooks import Validator
from leakguard.policy.rules import embeddable
from leakguard.scan.regex_tree import is_one_word
from leakguard.scan.spelling import fold_pattern
from leakguard.scan.triggers import context_trigger, trigger_for

CONTEXT_REACH = 48


class Pattern:
    def __init__(self, source: str, validator: Validator | None = None, context: Sequence[str] = ()) -> None:
        self.source = fold_pattern(source)
        self.trigger = (context and context_trigger(self.source, context, CONTEXT_REACH)) or trigger_for(self.source)
        self._is_one_word = not context and self.trigger is not None and is_one_word(self.source)
        self.narrowed = "<value>" in source
        self.context = context
        self._validator = validator

    @cached_property
    def compiled(self) -> "regex.Pattern[str]":
        return regex.compile(self.source)

    @cached_property
    def _within_window(self) -> "regex.Pattern[str]":
        """Tries each start in a window, yet sees the whole text, as `endpos` would not let it."""
        assert self.trigger and self.trigger.farthest is not None
        width = self.trigger.farthest - self.trigger.nearest
        return regex.compile(rf"(?s:.){{0,{width}}}?\K{embeddable(self.source)}")

    @cached_property
    def _context_words(self) -> "regex.Pattern[str]":
        words = "|".join(regex.escape(fold_pattern(word)) for word in self.context)
        return regex.compile(rf"(?i)(?<!\p{{Latin}})(?:{words})(?:e?s)?(?!\p{{Latin}})")

    def anywhere(self, text: str) -> Iterator[tuple[int, int]]:
        seconds = limits.PATTERN_SECONDS * (1 + len(text) / 1e6)
        position = 0
        while position <= len(text) and (match := self.compiled.search(text, position, timeout=seconds)):
            span, position = self._judge(text, match)
            if span:
                yield span

    def around(self, text: str, ends: list[int]) -> list[tuple[int, int]]:
        """The same as `anywhere`, given every place where the trigger ends."""
        assert self.trigger
        _, nearest, farthest = self.trigger
        if farthest is None:
            return list(self.anywhere(text))
        spans = []
        attempt = self._within_window.match
        position = 0
        for end in ends:
            if position < end - farthest:
                position = end - farthest
            if self._is_one_word and end > 2:
                position = text.rfind(" ", position, end - 2) + 1 or position
            while position <= min(end - nearest, len(text)):
                match = attempt(text, position, None, False, False, limits.PATTERN_SECONDS)
                if match is None:
                    position += farthest - nearest + 1
                    break
                span, position = self._judge(text, match)
                if span:
                    spans.append(span)
        return spans

    def _judge(self, text: str, match: "regex.Match[str]") -> tuple[tuple[int, int] | None, int]:
        """The span if the match holds, and where to go on. A refused match may overlap a real one."""
        start, end = match.span("value") if self.narrowed and match["value"] is not None else match.span()
        if (
            start == end
            or (self.context and not self._has_context(text, start, end))
            or (self._validator and not self._validator(text[start:end]))
        ):
            return None, match.start() + 1
        return (start, end), max(match.end(), match.start() + 1)

    def _has_context(self, text: str, start: int, end: int) -> bool:
        nearby = self._context_words.finditer(text, max(0, start - CONTEXT_REACH), end + CONTEXT_REACH + 1)
        return any(word.end() <= end + CONTEXT_REACH for word in nearby)
