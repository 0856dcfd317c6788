"""A window on streamed text. It holds each word until no match can still include it.

It decides word by word, so what it releases does not depend on how the text was cut.
"""

import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

from leakguard import limits
from leakguard.errors import Withheld
from leakguard.scan import jsontext, spelling, tables
from leakguard.scan.known import Known
from leakguard.scan.text import ESCAPES
from leakguard.scan.vocabulary import Meaning
from leakguard.stream.jsonwindow import JsonWindow, Release
from leakguard.stream.ledger import Ledger, Place
from leakguard.stream.openers import State

# A word ends at a space or a comma, or at each character of a script that has no spaces.
_BREAKS = " \t\n,\u0e00-\u0e7f\u3001-\u30ff\u3400-\u9fff"
_WORD = re.compile(f"[^{_BREAKS}]*+[{_BREAKS}]")
_ANY_BREAK = re.compile(f"[{_BREAKS}]")
_PIECE_OF_VALUE = re.compile(r"[\d@]|\w[._%+-]\w*\Z(?<!\.)|\w{20}")
_CONTEXT = 160
_TRIGGER_REACH = 64
_LONGEST_LINE = 2000


class ProseWindow:
    def __init__(self, ledger: Ledger, place: Place, depth: int = 0, *, holds_all: bool = False) -> None:
        self._ledger, self._place, self._depth = ledger, place, depth
        self._openers, self._matcher = ledger.openers, ledger.openers.matcher
        self._holds_all = holds_all or ledger.is_uniform or ledger.openers.holds_all or self._is_private_place()
        # A detector or a name in another script gives no sign of where it may match.
        self._holds_lines = bool(self._matcher.detectors or self._matcher.labels.has_other_scripts)
        self._unfinished: list[str] = []
        self._unfinished_size = 0
        self._json: JsonWindow | None = None
        self._start_afresh("")

    def _start_afresh(self, context: str) -> None:
        self._context = context
        self._held: list[str] = []
        self._held_size = 0
        self._recent = context
        self._open: list[tuple[int, State]] = []
        """Each match that may be going on, with the index in `_held` of the word in which it began."""
        self._matches: list[tuple[int, int]] = []
        """The first and last word of each possible match, which leave together."""
        self._last_sign = -1
        """The last word that has to be filtered."""
        self._line_held_from: int | None = None
        self._line, self._line_has_name = "", False
        self._header, self._delimiter, self._rows = "", "", 0
        self._may_open_json = self._has_label = False

    def _is_private_place(self) -> bool:
        """Whether a rule takes the whole value at this path."""
        if not (self._place.steps and self._ledger.redactor.scanner.fields.may_take(self._place.steps)):
            return False
        return self._ledger.filter_text("Plain words", self._place, is_trial=True) != "Plain words"

    def feed(self, text: str) -> list[Release]:
        released: list[Release] = []
        if self._json is not None:
            text = self._feed_json(text, released)
        while text:
            if self._holds_all or not (" " in text or _ANY_BREAK.search(text)):
                self._unfinished.append(text)
                self._unfinished_size += len(text)
                break
            if self._unfinished:
                text = "".join(self._unfinished) + text
                self._unfinished, self._unfinished_size = [], 0
            text = self._feed_words(text, released)
        if self._unfinished_size + self._held_size > limits.MAX_HELD:
            raise Withheld(f"a stream would have to hold more than {limits.MAX_HELD:,} characters to be sure of them")
        return released

    def close(self) -> list[Release]:
        released: list[Release] = []
        while self._json is not None:
            window, self._json = self._json, None
            released += window.close()
            released += self.feed(window.rest or "")
        self._held += self._unfinished
        self._last_sign = len(self._held)
        self._unfinished, self._unfinished_size = [], 0
        if self._held:
            released.append(self._release(len(self._held)))
        self._open, self._line_held_from = [], None
        return released

    def holds_only_words(self) -> bool:
        """Whether what is held is ordinary words, and not what could be the start of a value."""
        if self._json is not None or self._has_label or self._ledger.known:
            return not (self._json or self._held or self._unfinished)
        return _PIECE_OF_VALUE.search("".join(self._held + self._unfinished)) is None

    def _feed_words(self, text: str, released: list[Release]) -> str:
        """Take the whole words, and return the rest."""
        position = 0
        while match := _WORD.match(text, position):
            position = match.end()
            self._take(match[0])
            if self._may_open_json and (before := self._open_json()) is not None:
                released += before[0]
                text, position = self._feed_json(before[1] + text[position:], released), 0
            elif count := self._releasable():
                released.append(self._release(count))
        return text[position:]

    def _take(self, word: str) -> None:
        index = len(self._held)
        self._held.append(word)
        self._held_size += len(word)
        if not word.isascii() and (view := spelling.folded(word)):
            word = view.text
        still_open: list[tuple[int, State]] = []
        self._open.append((index, self._openers.start))
        for start, state in self._open:
            for char in word:
                state = state[char]
            if state.has_matched:
                self._note_match(start, index)
            if state.is_open:
                state = state.carried if state.carried is not None else state.carry()
                # A later match in the same state would end with the earlier one.
                if not still_open or still_open[-1][1] is not state:
                    still_open.append((start, state))
        self._open = still_open
        recent = self._recent = self._recent[-_TRIGGER_REACH:] + word
        if not self._openers.is_ordinary(word) and (hits := self._matcher.prefilter.scan(recent)):
            self._note_signs(hits, recent, len(recent) - len(word), index)
        if ("{" in word or "[" in word) and self._depth < limits.MAX_JSON_IN_JSON:
            self._may_open_json = True
        if word[-1] == "\n" or self._header or self._holds_lines or self._line_held_from is not None:
            self._follow_line(word, index)
        elif len(self._line) <= _LONGEST_LINE:
            self._line += word

    def _note_match(self, start: int, end: int) -> None:
        while self._matches and self._matches[-1][1] >= start:
            start = min(start, self._matches.pop()[0])
        self._matches.append((start, end))
        self._last_sign = end

    def _note_signs(self, hits: Sequence[tuple[int, int]], recent: str, fresh: int, index: int) -> None:
        for end, signal in hits:
            numbers, meanings, _ = self._matcher.signals[signal]
            if end - 1 <= fresh:
                continue
            if numbers and numbers[0] < 0:
                self._last_sign = index
            if meanings and end - 2 < len(recent):
                self._open_values(meanings, recent[end - 2 :], index)
            if ESCAPES in numbers and self._line_held_from is None:
                self._line_held_from = 0

    def _open_values(self, meanings: Sequence[Meaning], after: str, index: int) -> None:
        self._line_has_name = True
        for meaning in meanings:
            state = self._openers.tail(meaning)
            if state is None:
                self._holds_lines = True
                continue
            for char in after:
                state = state[char]
            if state.has_matched:
                self._note_match(index, index)
            if state.is_open:
                self._has_label = True
                self._open.append((index, state.carry()))

    def _follow_line(self, word: str, index: int) -> None:
        """A table's rows are held to their ends, and read under their header."""
        if len(self._line) <= _LONGEST_LINE:
            self._line += word
        if (self._header or self._holds_lines) and self._line_held_from is None:
            self._line_held_from = index
        if self._line_held_from is not None:
            self._last_sign = index
        if not word.endswith("\n"):
            return
        line, has_name = self._line, self._line_has_name
        self._line, self._line_has_name, self._line_held_from = "", False, None
        if self._header and self._delimiter in line:
            self._rows += 1
            if self._rows == 1 and not line.strip("|:- \t\r\n"):
                self._header, self._rows = self._header + line, 0
        elif has_name and (delimiter := tables.header_delimiter(line.rstrip("\r\n"))):
            self._header, self._delimiter, self._rows = line, delimiter, 0
        else:
            self._header = ""

    def _releasable(self) -> int:
        """How many of the held words no match can include."""
        count = self._open[0][0] if self._open else len(self._held)
        if self._line_held_from is not None:
            count = min(count, self._line_held_from)
        if count and (known := self._ledger.known) is not None:
            count = self._before_known(known, count)
        for first, last in reversed(self._matches):
            if first < count <= last:
                count = first
        return count

    def _before_known(self, known: Known, count: int) -> int:
        text = "".join(self._held)
        ends = list(accumulate(map(len, self._held)))
        for start, *_ in known.find(text):
            self._note_match(bisect_right(ends, start), len(ends) - 1)
        return min(count, bisect_right(ends, known.open_from(text, 0)))

    def _release(self, count: int) -> Release:
        held, context = self._held, self._context
        output = piece = held[0] if count == 1 else "".join(held[:count])
        del held[:count]
        self._held_size = self._held_size - len(piece) if held else 0
        if self._open:
            self._open = [(start - count, state) for start, state in self._open]
        if self._line_held_from is not None:
            self._line_held_from -= count
        if self._last_sign >= 0:
            output = self._filter(piece)
            self._last_sign -= count
            self._matches = [(first - count, last - count) for first, last in self._matches if last >= count]
        if self._has_label and len(held) <= 1:
            self._has_label = len(self._open) > 1
        self._context = context[-_CONTEXT:] + piece
        if self._header:
            # The header stays in view for as long as the table goes on.
            kept = context + piece
            start = kept.rfind(self._header[: self._header.index("\n") + 1])
            is_past = start >= 0 and kept.endswith("\n") and len(kept) - start >= len(self._header)
            self._context = self._header if is_past and not self._held else kept[max(0, start) :][-8 * _LONGEST_LINE :]
        elif self._line_has_name or "|" in self._line:
            self._context = (context + piece)[-_LONGEST_LINE:]
        return piece, output

    def _filter(self, piece: str) -> str:
        context = self._context
        if "{" in context or "[" in context:
            context = jsontext.OPENER.sub(lambda opener: opener[0][:-1] + "(", context)
        output = self._ledger.filter_text(context + piece, self._place, len(context))
        return output.removeprefix(context)

    def _open_json(self) -> tuple[list[Release], str] | None:
        """If JSON begins in what is held: the releases of the prose before it, and the text from there."""
        held = "".join(self._held)
        before = self._context[-1:]
        opener = jsontext.OPENER.search(before + held, len(before))
        if opener is None:
            self._may_open_json = "{" in held or "[" in held
            return None
        start = opener.end() - 1 - len(before)
        self._held, self._last_sign = [held[:start]], 0
        released = [self._release(1)] if start else []
        self._start_afresh("")
        self._json = JsonWindow(
            self._ledger, self._place, lambda place: ProseWindow(self._ledger, place, self._depth + 1)
        )
        return released, held[start:]

    def _feed_json(self, text: str, released: list[Release]) -> str:
        assert self._json
        released += self._json.feed(text)
        if (rest := self._json.rest) is None:
            return ""
        self._json = None
        return rest
