"""Finds the spans of one text: one pass over its words, then a closer look at each sign."""

import operator
from collections.abc import Collection, Iterable, Iterator
from typing import Final, SupportsIndex

from mypy_extensions import i64, mypyc_attr

from leakguard import limits
from leakguard.core import hits, openers, spelling, symbols, turns, words
from leakguard.core.automaton import Automaton, Start
from leakguard.core.expressions import TELLING_START
from leakguard.core.folding import folded
from leakguard.core.graph import Step, Use
from leakguard.core.hits import Span
from leakguard.core.judge import Judge
from leakguard.core.known import Known
from leakguard.core.labels import Labels
from leakguard.core.links import Links
from leakguard.core.patterns import Pattern
from leakguard.core.regex_tree import Choice, Unsupported, parse
from leakguard.core.tables import TableReader
from leakguard.core.views import View
from leakguard.core.vocabulary import Meaning
from leakguard.core.words import Signs
from leakguard.errors import Withheld
from leakguard.hooks import Detector, Registry
from leakguard.parts.lookup import detector_for, validator_for
from leakguard.policy import Policy, Rule

# The automaton's tags. After the cue of escapes, each pattern has one for its clue and one for its context.
ESCAPE_TAG: Final = 0
FIRST_PATTERN_TAG: Final = 2
_FEW_CLUES: Final = 64
_SMALL_NUMBER_DIGITS: Final = 3


def tag_of(pattern_index: int) -> int:
    return FIRST_PATTERN_TAG + 2 * pattern_index


def _is_of_clue(tag: i64) -> bool:
    return tag >= FIRST_PATTERN_TAG and tag & 1 == 0


@mypyc_attr(acyclic=True)
class Found:
    """What a text holds."""

    def __init__(self) -> None:
        self.spans: list[Span] = []
        self.may_hold_json = False
        """If so, it has not been matched, but is left to be taken apart."""
        self.symbols: bytes | None = None
        self.has_table = False
        self.is_respelt = False
        """Whether a part of it has another spelling, in which a copy may stand."""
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
        self.patterns = [
            Pattern(source, automaton, rule, validator_for(rule, registry), judge.marks)
            for rule in active
            for source in rule.spec.patterns
        ]
        self._words = judge.word_table()
        self._clues = Automaton()
        """Apart, so that the moves which every character needs lie close together."""
        self._unsupported: list[Pattern] = []
        self._start = self._start_of_pass()
        self._reads_everything = bool(self._unsupported or self.detectors)
        self.clean_below = 0 if self._reads_everything or self._has_clue_in_small_number() else 10**_SMALL_NUMBER_DIGITS
        """No whole number from 0 up to this can match, or be a copy, so counts and indexes need not be read."""

    def _start_of_pass(self) -> Start:
        firsts = [self._add(parse(spelling.ESCAPE_CUE), ESCAPE_TAG)]
        for index, pattern in enumerate(self.patterns):
            try:
                firsts.append(self._add(pattern.clue(), tag_of(index)))
                if pattern.context_cue:
                    firsts.append(self._add(parse(pattern.context_cue), tag_of(index) + 1))
            except Unsupported:
                self._unsupported.append(pattern)
        return self._clues.anywhere(firsts)

    def _has_clue_in_small_number(self) -> bool:
        runs = [self._clues.run(self._start)]
        for _ in range(_SMALL_NUMBER_DIGITS):
            following = [(run.copy(), digit) for run in runs for digit in "0123456789"]
            if any(run.read(ord(digit)) or run.copy().take(symbols.EDGE) for run, digit in following):
                return True
            runs = list({(run.table, run.state): run for run, _ in following}.values())
        return False

    def _add(self, tree: Choice, tag: int) -> Step:
        return self._clues.add(tree, tag, Use.FORWARD)

    def pattern_of(self, tag: i64) -> Pattern:
        return self.patterns[tag - FIRST_PATTERN_TAG >> 1]

    def find(self, text: str, splits_json: bool, decodings: int = 0) -> Found | None:
        """None if the text holds nothing."""
        if splits_json and openers.reads_unlike_prose(text):
            return _json()
        written = symbols.of(text)
        fold = folded(text, written)
        if fold is None:
            return self._find_in_plain(text, written, splits_json, decodings)
        found = self._find_in_plain(fold.text, symbols.of(fold.text), splits_json, decodings)
        if found is not None:
            found.symbols = written
            _move_back(found.spans, fold)
            found.clue_ends = found.clue_ends and [int(fold.original_end(end)) for end in found.clue_ends]
        return found

    def has_match(self, text: str) -> bool:
        """Of a pattern, outside the placeholders."""
        _, plain, signs = self._read_folded(text)
        spans: list[Span] = []
        self._add_matches(plain, signs, spans)
        return bool(spans) and bool(self.judge.marks.outside(spans, plain))

    def respelt_copies(self, text: str, known: Known, decodings: int = 0) -> list[Span]:
        """Those in its other spellings. These are worked out again, since keeping them would take too much room."""
        if decodings >= limits.MAX_DECODINGS:
            return []
        fold, plain, signs = self._read_folded(text)
        copies: list[Span] = []
        for view in _other_spellings(plain, signs):
            copies += _move_back(known.find(view.text) + self.respelt_copies(view.text, known, decodings + 1), view)
        return copies if fold is None else _move_back(copies, fold)

    def names_in(self, text: str) -> list[Meaning]:
        """The fields and labels that the text mentions, whether or not a value follows."""
        _, plain, signs = self._read_folded(text)
        named = [self.judge.of_words_before(plain, int(end)) or [] for end in signs.word_ends]
        return [meaning for meanings in named for meaning in meanings if not meaning.is_hint]

    def _read_folded(self, text: str) -> tuple[View | None, str, Signs]:
        """The way back if it was folded, the text in plain characters, and the signs in that."""
        written = symbols.of(text)
        fold = folded(text, written)
        if fold is None:
            return None, text, self._read(written)
        return fold, fold.text, self._read(symbols.of(fold.text))

    def _read(self, written: bytes) -> Signs:
        return words.read(written, self._words, self._clues.run(self._start))

    def _find_in_plain(self, text: str, written: bytes, splits_json: bool, decodings: int) -> Found | None:
        signs, has_lines = self._read(written), "\n" in text
        if signs.are_none() and not (has_lines or self._reads_everything):
            return None
        spans: list[Span] = []
        self._add_labels(text, signs, spans)
        has_table = has_lines and TableReader(self.judge).read(text, written, spans)
        self._add_matches(text, signs, spans)
        if self._reads_everything:
            self._add_clueless(text, spans)
        if spans:
            spans = self.judge.marks.outside(spans, text)
        is_respelt = _may_be_respelt(signs) and self._add_respelt(text, signs, spans, decodings)
        if not (spans or is_respelt):
            return None
        if splits_json and openers.has_array_or_is_string(text):
            return _json()
        found = Found()
        found.spans, found.symbols = hits.in_order(spans), written
        found.has_table, found.is_respelt = has_table, is_respelt
        found.clue_ends = None if is_respelt or self._reads_everything else _clue_ends(signs)
        return found

    def _add_labels(self, text: str, signs: Signs, spans: list[Span]) -> None:
        taken = 0
        for end in signs.word_ends:
            if int(end) > taken:
                self.labels.add_spans(text, i64(end), spans)
                # The names within a long value would each take the rest of it again.
                if spans and spans[-1].end - spans[-1].start > TELLING_START:
                    taken = spans[-1].end - TELLING_START
            turns.did_one()

    def _add_matches(self, text: str, signs: Signs, spans: list[Span]) -> None:
        for ends in signs.clues:
            if _is_of_clue(ends.tag):
                pattern = self.pattern_of(ends.tag)
                if pattern.needs_no_cue(text) or signs.ends_of(ends.tag + 1) is not None:
                    pattern.add_from_clues(text, signs.symbols, ends.all, spans)

    def _add_clueless(self, text: str, spans: list[Span]) -> None:
        for pattern in self._unsupported:
            pattern.add_all(text, spans)
        for rule, detector in self.detectors:
            # A plugin may give lists, or NumPy's integers.
            extents: Iterable[Iterable[SupportsIndex]] = detector(text)
            for first, last in extents:
                start, end = operator.index(first), operator.index(last)
                if not 0 <= start < end <= len(text):
                    raise Withheld(f"the detector of rule '{rule.id}' returned a span outside the text")
                spans.append(Span(start, end, rule, hits.PATTERN))

    def _add_respelt(self, text: str, signs: Signs, spans: list[Span], decodings: int) -> bool:
        """Says whether the text has another spelling."""
        is_respelt = False
        for view in _other_spellings(text, signs):
            is_respelt = True
            inner = self.find(view.text, False, decodings + 1) if decodings < limits.MAX_DECODINGS else None
            if inner is not None:
                spans.extend(_move_back(inner.spans, view))
        return is_respelt


def _move_back(spans: list[Span], view: View) -> list[Span]:
    """From a view's text to its original."""
    for span in spans:
        value = span.value_in(view.text)
        span.start, span.end = view.original_start(span.start), view.original_end(span.end)
        span.spelling = None if value == view.original[span.start : span.end] else value
        turns.did_one()
    return spans


def _clue_ends(signs: Signs) -> list[int] | None:
    listed: list[int] = []
    for ends in signs.clues:
        if _is_of_clue(ends.tag):
            if len(listed) + len(ends.all) > _FEW_CLUES:
                return None
            for end in ends.all:
                listed.append(int(end))
    return listed


def _json() -> Found:
    found = Found()
    found.may_hold_json = True
    return found


def _may_be_respelt(signs: Signs) -> bool:
    for start in signs.run_starts:
        if spelling.next_encoded(signs.symbols, i64(start), i64(start)) >= 0:
            return True
        turns.did_one()
    return signs.ends_of(ESCAPE_TAG) is not None


def _other_spellings(text: str, signs: Signs) -> Iterator[View]:
    escapes = signs.ends_of(ESCAPE_TAG)
    done: i64 = -1
    if escapes is not None:
        for index in range(len(escapes.all)):
            if (end := i64(escapes.all[index])) > done:
                line = spelling.escaped_line(text, end)
                done = line.end
                yield line
    done = 0
    for index in range(len(signs.run_starts)):
        start = i64(signs.run_starts[index])
        turns.did_one()
        if start >= done and (run := spelling.decoded_run(text, signs.symbols, start)) is not None:
            done = run.end
            yield run
