"""Follows a stream word by word, and says from where on its text is not settled: more of it could change a match."""

from typing import Final

from mypy_extensions import i64

from leakguard.core import matcher, shortcuts, spelling, symbols
from leakguard.core.automaton import Run, Start
from leakguard.core.cursor import Cursor
from leakguard.core.expressions import Form
from leakguard.core.graph import Use
from leakguard.core.known import Known
from leakguard.core.matcher import Matcher
from leakguard.core.regex_tree import Unsupported, parse
from leakguard.core.tables import WIDEST_HEADER, TableReader
from leakguard.core.vocabulary import Meaning
from leakguard.core.words import LONG_RUN
from leakguard.letters import ALPHANUMERIC, traits_of

NO_DOUBT: Final = 1 << 60
_KEPT: Final = WIDEST_HEADER + 200
"""How much of the text the readers can look back on."""


class Follower:
    """A matcher's patterns and cues, in the form in which streams follow them."""

    def __init__(self, rules: Matcher) -> None:
        self.matcher = rules
        firsts = [rules.automaton.add(parse(spelling.ESCAPE_CUE), matcher.ESCAPE_TAG, Use.STREAM)]
        self.holds_all = False
        """Whether a pattern is too unusual to follow, so that nothing is sure before the end."""
        for index, pattern in enumerate(rules.patterns):
            try:
                tree = shortcuts.for_streams(pattern.tree())
                firsts.append(rules.automaton.add(tree, matcher.tag_of(index), Use.STREAM))
            except Unsupported:
                self.holds_all = True
        self.start: Start = rules.automaton.anywhere(firsts)


class _Thread:
    """The matches that began in one word, or the value of one label."""

    def __init__(self, start: int, run: Run, is_value: bool) -> None:
        self.start, self.run, self.is_value = start, run, is_value
        self.has_matched = False


class _Label:
    """A name whose link to a value is still being read."""

    def __init__(self, start: int, name_end: int, meanings: list[Meaning]) -> None:
        self.start, self.name_end, self.meanings = start, name_end, meanings


class _Wait:
    """A possible match, and how far the text that it depends on reaches."""

    def __init__(self, start: int, until: int) -> None:
        self.start, self.until = start, until


class Doubts:
    """Offsets count the characters of the folded text, from its start."""

    def __init__(self, follower: Follower) -> None:
        self._follower, self._matcher = follower, follower.matcher
        self._recent = ""
        self._offset = 0
        """Of `_recent`."""
        self.end = 0
        self.signs_end = 0
        """Up to here the text may hold something, and has to be scanned."""
        self._threads: list[_Thread] = []
        self._labels: list[_Label] = []
        self._waits: list[_Wait] = []
        self._together: list[_Wait] = []
        """Matches with the words that they looked at, since an edit to those can change them."""
        self.tables = TableReader(self._matcher.judge)
        self._line_start = 0
        self._line_held_from = self._wrapped_from = NO_DOUBT
        # A detector gives no sign of where it may match.
        self._holds_lines = bool(self._matcher.detectors)
        self._copies_from = 0

    def take(self, word: str, held_from: int) -> None:
        """`word` ends with its break. What lies before `held_from` has left."""
        if len(self._recent) > 2 * _KEPT:
            self._offset, self._recent = self.end - _KEPT, self._recent[-_KEPT:]
        start, self.end = self.end, self.end + len(word)
        self._recent += word
        self._follow_matches(word, start, held_from)
        self._note_names(word, start)
        if self._labels:
            self._labels = [label for label in self._labels if not self._is_read(label)]
        if self._waits:
            self._waits = [wait for wait in self._waits if wait.until > self.end]
        self._follow_line(word, start)
        self._follow_encoding(word, start)

    def first(self, known: Known | None) -> int:
        """The start of the first word that cannot leave yet."""
        first = min(self._line_held_from, self._wrapped_from)
        for thread in self._threads:
            first = min(first, thread.start)
        if self._labels:
            first = min(first, self._labels[0].start)
        for wait in self._waits:
            first = min(first, wait.start)
        if known is None:
            self._copies_from = self.end
        else:
            first = min(first, self._follow_copies(known))
        return self._before_matches(first) if self._together else first

    def _before_matches(self, first: int) -> int:
        """The matches that are not yet free to leave become one, so that a long chain of them costs little."""
        until = 0
        for match in self._together[::-1]:
            if first < match.until:
                first, until = min(first, match.start), max(until, match.until)
        self._together = [_Wait(first, until)] if until else []
        return first

    def look_for_copies_from(self, start: int) -> None:
        """For words that are still held when more values become known."""
        self._copies_from, self.signs_end = start, self.end

    def awaits_value(self) -> bool:
        return bool(self._labels) or any(thread.is_value for thread in self._threads)

    def _follow_matches(self, word: str, start: int, held_from: int) -> None:
        self._threads.append(_Thread(start, self._matcher.automaton.run(self._follower.start), False))
        alive: list[_Thread] = []
        for thread in self._threads:
            run = thread.run
            for index in range(i64(len(word))):
                if run.read(ord(word[index])) and not thread.is_value:
                    self._note_matches(thread, start + index, held_from)
            run.take(symbols.NO_NEW_MATCHES)
            if thread.is_value:
                self.signs_end = self.end
            # A later thread in the same state would end with the earlier one.
            if not (run.is_dead() or (alive and alive[-1].start <= thread.start and run.is_like(alive[-1].run))):
                alive.append(thread)
            elif not run.is_dead():
                alive[-1].has_matched |= thread.has_matched
            elif thread.has_matched and thread.start < start:
                self._together.append(_Wait(thread.start, self.end))
        self._threads = alive

    def _note_matches(self, thread: _Thread, end: int, held_from: int) -> None:
        self.signs_end, thread.has_matched = self.end, True
        for tag in thread.run.tags():
            if tag == matcher.ESCAPE_TAG:
                self._line_held_from = min(self._line_held_from, held_from)
            elif tag >= matcher.FIRST_PATTERN_TAG and (reach := self._matcher.pattern_of(tag).context_reach):
                self._waits.append(_Wait(thread.start, end + reach))

    def _note_names(self, word: str, start: int) -> None:
        was_in_word = False
        for index in range(i64(len(word))):
            is_in_word = traits_of(ord(word[index])) & ALPHANUMERIC != 0
            if was_in_word and not is_in_word:
                self._note_name(start, start + index)
            was_in_word = is_in_word
        if was_in_word:
            self._note_name(start, self.end)

    def _note_name(self, start: int, end: int) -> None:
        meanings = self._matcher.judge.of_words_before(self._recent, end - self._offset)
        if meanings is not None:
            self._labels.append(_Label(start, end, meanings))

    def _is_read(self, label: _Label) -> bool:
        """Once its link is, each place where its value could begin gets a thread."""
        labels, cursor = self._matcher.labels, Cursor(self._recent)
        sequel = labels.read_sequel(cursor, label.name_end - self._offset, label.meanings)
        self.signs_end = self.end
        if cursor.ran_out:
            return False
        for start in sequel.starts:
            for meaning in label.meanings:
                self._follow_value(label, start.position, labels.form_at(start, meaning, True))
                self._follow_value(label, start.position, labels.form_at(start, meaning, False))
        return True

    def _follow_value(self, label: _Label, position: int, form: Form | None) -> None:
        if form is None:
            return
        run = form.follow()
        if run is None:
            self._holds_lines, self._line_held_from = True, min(self._line_held_from, label.start)
            return
        while position < len(self._recent) and not run.is_dead():
            run.read(ord(self._recent[position]))
            position += 1
        if not run.is_dead():
            self._threads.append(_Thread(label.start, run, True))

    def _follow_line(self, word: str, start: int) -> None:
        """A table's rows are held to their ends."""
        table = self.tables.table
        if self._holds_lines or (table is not None and table.private_columns):
            self._line_held_from = min(self._line_held_from, start)
        if self._line_held_from != NO_DOUBT:
            self.signs_end = self.end
        if word.endswith("\n"):
            line_start = max(0, self._line_start - self._offset)
            self.tables.read_line(self._recent, line_start, len(self._recent) - 1, None)
            self._line_start, self._line_held_from = self.end, NO_DOUBT

    def _follow_encoding(self, word: str, start: int) -> None:
        """Any long word may spell something, and base64 goes on in the next line."""
        if len(word) > LONG_RUN:
            self.signs_end = self.end
        is_wrapped = len(word) > spelling.WRAPPED_LINE and word.endswith("\n")
        self._wrapped_from = min(self._wrapped_from, start) if is_wrapped else NO_DOUBT

    def _follow_copies(self, known: Known) -> int:
        start = max(0, self._copies_from - self._offset)
        if known.find(self._recent[max(0, start - 2) :]):
            self.signs_end = self.end
        self._copies_from = self._offset + known.open_from(self._recent, start)
        return self._copies_from if self._copies_from < self.end else NO_DOUBT
