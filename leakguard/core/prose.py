"""A window on streamed prose. It holds each word until no match can still include it.

It decides word by word, so what it releases does not depend on how the text was cut.
"""

import re
from typing import Final

from mypy_extensions import i64

from leakguard.core import openers, tokens
from leakguard.core.doubts import Doubts
from leakguard.core.folding import plain
from leakguard.core.outlet import Outlet, Release, add_releases
from leakguard.core.pieces import Words
from leakguard.core.places import Place
from leakguard.core.symbols import WORD_BREAKS
from leakguard.core.tables import WIDEST_HEADER, Table
from leakguard.letters import ASCII_END, CharSet

PIECE_OF_VALUE: Final = re.compile(r"[\d@]|\w[._%+-]\w*\Z(?<!\.)|\w{20}|-----")
_LETTERS: Final = re.compile(r"[^\W_]+")
_BREAKS: Final = CharSet(WORD_BREAKS)
_CONTEXT: Final = 160
_KEPT: Final = WIDEST_HEADER + _CONTEXT
_AROUND_BRACKET: Final = 2100


class _Word:
    def __init__(self, end: int, plain_end: int, table: Table | None) -> None:
        self.end = end
        """In the stream's own text."""
        self.plain_end = plain_end
        """In the folded text."""
        self.table = table


class ProseWindow:
    """Offsets count from the start of the prose, of which only the end is kept."""

    def __init__(self, outlet: Outlet, place: Place, may_hold_json: bool, starts_line: bool) -> None:
        self._outlet, self._place, self._may_hold_json = outlet, place, may_hold_json
        self._starts_line = starts_line
        self._doubts = Doubts(outlet.follower)
        self._text = ""
        self._offset = 0
        """Of `_text`."""
        self._reported = self._left = self._taken = self._searched = 0
        """How far the text has been handed out, has been let go, is in whole words, and has no word's end."""
        self._plain_left = 0
        self._held: list[_Word] = []
        self._bracket = -1
        """The first one at which JSON may yet open."""
        self._next_scan = 0
        self._values_learnt = outlet.values_learnt

    def held_size(self) -> int:
        return self._offset + len(self._text) - self._left

    def feed(self, more: str, released: list[Release]) -> str | None:
        """If JSON opens, the prose has ended, and the text from there on is returned."""
        if self._left - self._offset > 2 * _KEPT:
            self._text, self._offset = self._text[self._left - self._offset - _KEPT :], self._left - _KEPT
        text = self._text = self._text + more
        for index in range(i64(self._searched - self._offset), i64(len(text))):
            code: i64 = ord(text[index])
            if code == tokens.OPEN_OBJECT or code == tokens.OPEN_ARRAY:
                self._note_bracket(self._offset + index)
            elif code == tokens.COLON and self._bracket >= 0:
                # Compact JSON may have no word's end for long.
                if (rest := self._rest_if_json_opens(self._offset + index + 1, released)) is not None:
                    return rest
            elif _ends_word(code):
                if (rest := self._take_word(self._offset + index + 1, released)) is not None:
                    return rest
                self._release_settled(released)
        self._searched = self._offset + len(text)
        self._report(released)
        return None

    def close(self, released: list[Release]) -> str | None:
        if self._taken < self._searched and (rest := self._take_word(self._searched, released)) is not None:
            return rest
        self._release_up_to(self._taken, released)
        return None

    def holds_only_words(self, waiting: str) -> bool:
        held = self._slice(self._left, self._searched) + waiting
        if self._doubts.awaits_value() or self._outlet.known is not None or self._has_label_in_last_word():
            return not held
        return PIECE_OF_VALUE.search(held) is None

    def _has_label_in_last_word(self) -> bool:
        """As `<firstName>Ans` has."""
        judge = self._outlet.scanner.matcher.judge
        ends = [letters.end() for letters in _LETTERS.finditer(self._text, self._taken - self._offset)]
        return any(judge.of_words_before(self._text, end) for end in ends[:-1])

    def _slice(self, start: int, end: int) -> str:
        return self._text[max(0, start - self._offset) : end - self._offset]

    def _note_bracket(self, position: int) -> None:
        if self._bracket < 0 and self._may_hold_json:
            self._bracket = position

    def _take_word(self, end: int, released: list[Release]) -> str | None:
        if self._bracket >= 0 and (rest := self._rest_if_json_opens(end, released)) is not None:
            return rest
        word, table = plain(self._slice(self._taken, end)), self._doubts.tables.table
        self._doubts.take(word, self._plain_left)
        if (following := self._doubts.tables.table) is not None and following is not table:
            following.start = end - len(following.heading)
        self._held.append(_Word(end, self._doubts.end, table))
        self._taken = end
        return None

    def _rest_if_json_opens(self, end: int, released: list[Release]) -> str | None:
        if not self._opens_json(end):
            return None
        self._release_up_to(self._bracket, released)
        return self._slice(self._bracket, self._offset + len(self._text))

    def _opens_json(self, end: int) -> bool:
        """Moves `_bracket` on to the first that is not ruled out by the text up to `end`."""
        for position in range(self._bracket, end):
            code = ord(self._text[position - self._offset])
            if code == tokens.OPEN_OBJECT or code == tokens.OPEN_ARRAY:
                before = self._slice(position - _CONTEXT, position)
                nearby = before + self._slice(position, min(end, position + _AROUND_BRACKET))
                verdict = openers.opens_at(nearby, len(before), self._starts_line or position >= _CONTEXT)
                if verdict != openers.NO:
                    self._bracket = position
                    return verdict == openers.YES
        self._bracket = -1
        return False

    def _release_settled(self, released: list[Release]) -> None:
        if self._values_learnt != self._outlet.values_learnt:
            self._values_learnt = self._outlet.values_learnt
            self._doubts.look_for_copies_from(self._plain_left)
        first_doubt, held = self._doubts.first(self._outlet.known), self._held
        count = 0
        while count < len(held) and held[count].plain_end <= first_doubt and not 0 <= self._bracket < held[count].end:
            count += 1
        if count and self._doubts.signs_end <= self._plain_left:
            self._let_go(count)
        elif count and self._taken >= self._next_scan:
            self._filter(count, released)

    def _filter(self, count: int, released: list[Release]) -> None:
        """The words that are still held are in view, and a hit that reaches into them waits with them."""
        context, held = self._context(), self._held
        text, shift = context + self._slice(self._left, self._taken), self._left - len(context)
        found = self._outlet.hits_in(text, self._piece(context, count))
        for hit in found[::-1]:
            while count and hit.start + shift < held[count - 1].end < hit.end + shift:
                count -= 1
        if not count:
            # A chain of overlapping hits would be scanned once for each of its words.
            self._next_scan = self._taken + (self._taken - self._left) // _CONTEXT * (_CONTEXT // 4)
        elif any(hit.start + shift < held[count - 1].end for hit in found):
            splices = self._outlet.edits_to(text, self._piece(context, count))
            while held[count - 1].end < max([splice.end + shift for splice in splices], default=0):
                count += 1
            self._report(released)
            add_releases(text, len(context), held[count - 1].end - shift, splices, released)
            self._reported = held[count - 1].end
        if count:
            self._let_go(count)

    def _piece(self, context: str, count: int) -> Words:
        return Words(self._place, len(context), self._taken - self._held[count - 1].end)

    def _release_up_to(self, end: int, released: list[Release]) -> None:
        """The prose ends there."""
        self._report(released)
        if end > self._left:
            context = self._context()
            text = context + self._slice(self._left, end)
            splices = self._outlet.edits_to(text, Words(self._place, len(context), 0))
            add_releases(text, len(context), len(text), splices, released)
        self._held, self._reported, self._left = [], end, end

    def _context(self) -> str:
        """The last lines that have left, and before them the heading of the table that they are in."""
        text, left = self._text, self._left - self._offset
        earliest = max(0, left - _KEPT)
        table = self._held[0].table if self._held else self._doubts.tables.table
        if self._doubts.tables.table is None and not any(word.table is not None for word in self._held):
            # The end of a line of prose could pass for a header, if another line follows.
            has_lines = text.find("\n", max(0, left - _CONTEXT), self._taken - self._offset) >= 0
            earliest = max(0, left - (3 if has_lines else 1) * _CONTEXT)
        start = max(earliest, text.rfind("\n", earliest, max(0, left - _CONTEXT)) + 1)
        if table is None or (table_start := table.start - self._offset) >= start:
            return text[start:left]
        if start < table_start + len(table.heading):
            return text[max(0, table_start) : left]
        return table.heading + text[start:left]

    def _let_go(self, count: int) -> None:
        last = self._held[count - 1]
        self._left, self._plain_left = last.end, last.plain_end
        del self._held[:count]

    def _report(self, released: list[Release]) -> None:
        """Hand out the words that were let go unchanged."""
        if self._reported < self._left:
            words = self._slice(self._reported, self._left)
            released.append((words, words))
            self._reported = self._left


def _ends_word(code: i64) -> bool:
    """A space or a comma does, and each character of a script that has no spaces."""
    if code < ASCII_END:
        return _BREAKS.has(code)
    return 0x0E00 <= code <= 0x0E7F or 0x3001 <= code <= 0x30FF or 0x3400 <= code <= 0x9FFF
