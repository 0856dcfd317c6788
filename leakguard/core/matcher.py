"""Finds the spans of one text: one pass over its words, then a closer look at each sign."""

import operator
from collections.abc import Collection, Iterable
from typing import Final, SupportsIndex

from mypy_extensions import i64

from leakguard import limits
from leakguard.core import hits, jsontext, spelling, symbols, turns, words
from leakguard.core.automaton import Automaton, Start
from leakguard.core.folding import folded
from leakguard.core.graph import Step, Use
from leakguard.core.hits import Span
from leakguard.core.judge import Judge
from leakguard.core.labels import Labels
from leakguard.core.links import Links
from leakguard.core.patterns import TELLING_START, Extent, Pattern
from leakguard.core.regex_tree import Choice, Unsupported, parse
from leakguard.core.tables import TableReader
from leakguard.core.views import View
from leakguard.core.vocabulary import Meaning
from leakguard.core.words import Positions, Signs
from leakguard.errors import Withheld
from leakguard.hooks import Detector, Registry
from leakguard.parts.lookup import detector_for, validator_for
from leakguard.policy import Policy, Rule

# The automaton's tags. After the cue of escapes, each pattern has one for itself and one for its context words.
ESCAPE_TAG: Final = 0
FIRST_PATTERN_TAG: Final = 2
_FEW_CLUES: Final = 64
_SMALL_NUMBER_DIGITS: Final = 3


class RulePattern:
    def __init__(self, rule: Rule, pattern: Pattern, tag: int) -> None:
        self.rule, self.pattern, self.tag = rule, pattern, tag


class Found:
    """What a text holds."""

    def __init__(self) -> None:
        self.spans: list[Span] = []
        self.may_hold_json = False
        """If so, it has not been matched, but is left to be taken apart."""
        self.readings: list[list[View]] = []
        """For each other spelling of a part of it, the views that lead there."""
        self.clue_ends: list[int] | None = None
        """Where patterns came close to a match, or made one. None if these are many, or not known."""


class Matcher:
    def __init__(
        self, policy: Policy, active: Collection[Rule], judge: Judge, automaton: Automaton, registry: Registry
    ) -> None:
        self.judge, self.automaton = judge, automaton
        self.labels = Labels(judge, Links(policy.terms))
        self.detectors: list[tuple[Rule, Detector]] = [
            (rule, detector_for(rule, registry)) for rule in active if rule.spec.detector
        ]
        self.patterns: list[RulePattern] = []
        for rule in active:
            for source in rule.spec.patterns:
                pattern = Pattern(source, automaton, validator_for(rule, registry), rule.spec.context)
                self.patterns.append(RulePattern(rule, pattern, FIRST_PATTERN_TAG + 2 * len(self.patterns)))
        self._words = judge.word_table()
        self._unsupported: list[RulePattern] = []
        self._start = self._start_of_pass()
        self._reads_everything = bool(self._unsupported or self.detectors)
        self.clean_below = 0 if self._reads_everything or self._has_clue_in_small_number() else 10**_SMALL_NUMBER_DIGITS
        """No whole number from 0 up to this can match, or be a copy, so counts and indexes need not be read."""

    def _start_of_pass(self) -> Start:
        firsts = [self._add(parse(spelling.ESCAPE_CUE), ESCAPE_TAG)]
        for one in self.patterns:
            try:
                firsts.append(self._add(one.pattern.clue(), one.tag))
                if one.pattern.context_cue:
                    firsts.append(self._add(parse(one.pattern.context_cue), one.tag + 1))
            except Unsupported:
                self._unsupported.append(one)
        return self.automaton.anywhere(firsts)

    def _has_clue_in_small_number(self) -> bool:
        runs = [self.automaton.run(self._start)]
        for _ in range(_SMALL_NUMBER_DIGITS):
            following = [(run.copy(), digit) for run in runs for digit in "0123456789"]
            if any(run.read(ord(digit)) or run.copy().take(symbols.EDGE) for run, digit in following):
                return True
            runs = list({(run.table, run.state): run for run, _ in following}.values())
        return False

    def _add(self, tree: Choice, tag: int) -> Step:
        return self.automaton.add(tree, tag, Use.FORWARD)

    def pattern_of(self, tag: int) -> RulePattern:
        return self.patterns[(tag - FIRST_PATTERN_TAG) // 2]

    def find(self, text: str, splits_json: bool, decodings: int = 0) -> Found | None:
        """None if the text holds nothing."""
        if splits_json and jsontext.reads_unlike_prose(text):
            return _json()
        signs = self._read(text)
        if signs.are_none() and not (signs.has_odd_characters or self._reads_everything or "\n" in text):
            return None
        fold = folded(text) if signs.has_odd_characters else None
        if fold is None:
            return self._look_closer(text, signs, splits_json, decodings)
        found = self._look_closer(fold.text, self._read(fold.text), splits_json, decodings)
        if found is not None:
            move_back(found.spans, fold)
            found.clue_ends = found.clue_ends and [int(fold.original_end(end)) for end in found.clue_ends]
            found.readings = [[fold, *views] for views in found.readings]
        return found

    def names_in(self, text: str) -> list[Meaning]:
        """The fields and labels that the text mentions, whether or not a value follows."""
        named = [self.judge.of_words_before(text, int(end)) or [] for end in self._read(text).word_ends]
        return [meaning for meanings in named for meaning in meanings if not meaning.is_hint]

    def _read(self, text: str) -> Signs:
        return words.read(text, self._words, self.automaton.run(self._start))

    def _look_closer(self, text: str, signs: Signs, splits_json: bool, decodings: int) -> Found | None:
        spans: list[Span] = []
        self._add_labels(text, signs, spans)
        if "\n" in text:
            TableReader(self.judge).read(text, spans)
        if signs.clue_ends is not None:
            self._add_matches(text, signs.clue_ends, spans)
        if self._reads_everything:
            self._add_clueless(text, spans)
        views = _other_spellings(text, signs)
        if not (spans or views):
            return None
        if splits_json and jsontext.has_array_or_is_string(text):
            return _json()
        found = Found()
        found.spans = self.judge.marks.outside(spans, text)
        found.clue_ends = None if views or self._reads_everything else _clue_ends(signs)
        if views and decodings < limits.MAX_DECODINGS:
            for view in views:
                self._read_view(view, found, decodings + 1)
        found.spans = hits.in_order(found.spans)
        return found if found.spans or found.readings else None

    def _add_labels(self, text: str, signs: Signs, spans: list[Span]) -> None:
        taken = 0
        for end in signs.word_ends:
            if int(end) > taken:
                self.labels.add_spans(text, i64(end), spans)
                # The names within a long value would each take the rest of it again.
                if spans and len(spans[-1].value) > TELLING_START:
                    taken = spans[-1].end - TELLING_START
            turns.did_one()

    def _add_matches(self, text: str, clue_ends: dict[int, Positions], spans: list[Span]) -> None:
        for tag, ends in clue_ends.items():
            if tag >= FIRST_PATTERN_TAG and tag % 2 == 0:
                one = self.pattern_of(tag)
                if tag + 1 in clue_ends or one.pattern.needs_no_cue(text):
                    self._add_extents(one, text, one.pattern.ending_at(text, ends), spans)

    def _add_clueless(self, text: str, spans: list[Span]) -> None:
        for one in self._unsupported:
            self._add_extents(one, text, one.pattern.anywhere(text), spans)
        for rule, detector in self.detectors:
            # A plugin may give lists, or NumPy's integers.
            extents: Iterable[Iterable[SupportsIndex]] = detector(text)
            for first, last in extents:
                start, end = operator.index(first), operator.index(last)
                if not 0 <= start < end <= len(text):
                    raise Withheld(f"the detector of rule '{rule.id}' returned a span outside the text")
                spans.append(Span(start, end, rule, text[start:end], hits.PATTERN))

    def _add_extents(self, one: RulePattern, text: str, extents: list[Extent], spans: list[Span]) -> None:
        for start, end in extents:
            value = text[start:end]
            if not (one.pattern.is_narrowed and self.judge.marks.is_blank(value)):
                spans.append(Span(start, end, one.rule, value, hits.PATTERN))

    def _read_view(self, view: View, found: Found, decodings: int) -> None:
        found.readings.append([view])
        inner = self.find(view.text, False, decodings)
        if inner is not None:
            move_back(inner.spans, view)
            found.spans += inner.spans
            found.readings += [[view, *deeper] for deeper in inner.readings]


def move_back(spans: list[Span], view: View) -> None:
    """From a view's text to its original."""
    for span in spans:
        span.start, span.end = view.original_start(span.start), view.original_end(span.end)


def _clue_ends(signs: Signs) -> list[int] | None:
    listed: list[int] = []
    for tag, ends in (signs.clue_ends or {}).items():
        if len(listed) + len(ends.all) > _FEW_CLUES:
            return None
        if tag >= FIRST_PATTERN_TAG and tag % 2 == 0:
            for end in ends.all:
                listed.append(int(end))
    return listed


def _json() -> Found:
    found = Found()
    found.may_hold_json = True
    return found


def _other_spellings(text: str, signs: Signs) -> list[View] | None:
    escapes = signs.ends_of(ESCAPE_TAG)
    if escapes is None and len(signs.run_starts) == 0:
        return None
    views = [] if escapes is None else spelling.escaped_lines(text, escapes)
    spelling.add_encoded_runs(text, signs.run_starts, views)
    return views
