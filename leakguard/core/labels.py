"""Reads a name in text, and the value that follows it, as a pair."""

import string
from typing import Final

from mypy_extensions import i64

from leakguard.core import hits, links, separators
from leakguard.core.cursor import NOWHERE, Cursor
from leakguard.core.expressions import Form
from leakguard.core.hits import Span
from leakguard.core.judge import Judge
from leakguard.core.links import Links, Sequel, Start
from leakguard.core.vocabulary import Meaning
from leakguard.letters import CharSet

_NOT_IN_WORDS: Final = CharSet(string.digits + "@!$%^&*#")
_SHORTEST_CODE: Final = 8


class Labels:
    def __init__(self, judge: Judge, links: Links) -> None:
        self._judge, self._links = judge, links

    def add_spans(self, text: str, name_end: i64, spans: list[Span]) -> None:
        meanings = self._judge.of_words_before(text, name_end) if name_end < len(text) else None
        if meanings is None:
            return
        sequel = self.read_sequel(Cursor(text), name_end, meanings)
        for meaning in meanings:
            span = self._value(text, sequel, meaning)
            if span is not None and not self._judge.marks.is_blank(text[span.start : span.end]):
                spans.append(span)

    def read_sequel(self, cursor: Cursor, name_end: i64, meanings: list[Meaning]) -> Sequel:
        """A hint is too weak for a value that is only enclosed, or far away."""
        sequel = Sequel(cursor)
        if self._links.is_other_word_next(cursor, name_end):
            sequel.starts.append(Start(name_end + 1, links.MENTION, True))
            return sequel
        has_label = not all(meaning.is_hint for meaning in meanings)
        aside = separators.after_aside(cursor, name_end)
        start = separators.after_separator(cursor, max(name_end, aside))
        if start != NOWHERE:
            sequel.add(start, links.SEPARATOR)
            sequel.enclosed = separators.enclosed_value(cursor, start) if has_label else None
        abbreviated = links.after_abbreviation(cursor, name_end)
        if abbreviated != name_end:
            aside = separators.after_aside(cursor, abbreviated)
        if aside != NOWHERE:
            self._links.add_short(sequel, aside)
        self._links.add_short(sequel, abbreviated)
        if has_label:
            self._links.add_long(sequel, name_end)
        return sequel

    def form_at(self, start: Start, meaning: Meaning, is_loose: bool) -> Form | None:
        """What the value may look like there. The loose form is tried first."""
        if meaning.is_hint and (is_loose or start.link == links.CLAUSE):
            return None
        forms = self._judge.forms(meaning.rule)
        if not is_loose:
            return forms.value
        return forms.entry if start.link == links.SEPARATOR and forms.entry is not forms.value else None

    def _value(self, text: str, sequel: Sequel, meaning: Meaning) -> Span | None:
        if sequel.enclosed is not None and not meaning.is_hint:
            first, last = sequel.enclosed
            return Span(first, last, meaning.rule, hits.LABEL)
        for start in sequel.starts:
            span = self._match(text, start, meaning, True) or self._match(text, start, meaning, False)
            if span is not None:
                return span
        return None

    def _match(self, text: str, start: Start, meaning: Meaning, is_loose: bool) -> Span | None:
        form = self.form_at(start, meaning, is_loose)
        if form is None or (end := form.end_of_match(text, start.position)) <= start.position:
            return None
        # `Full name, Address` and `Name (Print)` only mention the name. A policy's own rule says what it means.
        is_weak = start.is_mention and meaning.is_secret and meaning.is_built_in
        if is_weak and _is_plain_words(text[start.position : end]):
            return None
        return Span(start.position, end, meaning.rule, hits.HINT if meaning.is_hint else hits.LABEL)


def _is_plain_words(value: str) -> bool:
    if len(value) >= _SHORTEST_CODE and value.isupper() and " " not in value:
        return False
    return not (any(_NOT_IN_WORDS.has(ord(char)) for char in value.lstrip("#*")) or ("." in value and " " not in value))
