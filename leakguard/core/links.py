"""Reads the words that lead from a name to its value in prose, and lists where that value could begin."""

from collections.abc import Mapping
from typing import Final

from mypy_extensions import i64, mypyc_attr

from leakguard.core.cursor import NOWHERE, Cursor, Phrases
from leakguard.core.separators import BLANKS, EMPHASIS, SPACES
from leakguard.core.splices import Extent
from leakguard.letters import LETTER, LOWER, UPPER, CharSet, traits_of

Link = int
SEPARATOR: Final = 0
"""`DOB: x`"""
STATEMENT: Final = 1
"""`DOB is x`"""
MENTION: Final = 2
"""`DOB x`, `DOB, x`, `DOB as x`"""
CLAUSE: Final = 3
"""`the DOB that we have is x`"""

_OPENERS: Final = CharSet("`\"'“‘„«(<")
_NUMBER_SIGN: Final = CharSet("#")
_CLOSERS: Final = CharSet("*_`\"'")
_PAUSES: Final = CharSet(":,")
_COMMA: Final = CharSet(",")
_BULLETS: Final = CharSet("-*")
_DASHES: Final = CharSet("-—")
_WITHIN_WORDS: Final = CharSet("'’-")
_LONGEST_ABBREVIATION: Final = 4
_MOST_WORDS: Final = 8
_LONGEST_WORD: Final = 20
_DEEPEST_INDENT: Final = 80


@mypyc_attr(acyclic=True, free_list_len=1)
class Start:
    def __init__(self, position: i64, link: Link, is_mention: bool) -> None:
        self.position, self.link, self.is_mention = position, link, is_mention


@mypyc_attr(acyclic=True, free_list_len=1)
class Sequel:
    """What follows a name."""

    def __init__(self, cursor: Cursor) -> None:
        self.cursor = cursor
        self.enclosed: Extent | None = None
        self.starts: list[Start] = []
        """The likeliest first."""

    def add(self, position: i64, link: Link) -> None:
        """A value may stand behind emphasis, a quote or bracket, and a `#`, or these may be part of it."""
        emphasised = self.cursor.skip(position, EMPHASIS, 3)
        opened = self.cursor.skip(emphasised, _OPENERS, 1)
        is_mention = link == MENTION or self.cursor.code(emphasised) == ord("(")
        self._add_once(self.cursor.skip(opened, _NUMBER_SIGN, 1), link, is_mention)
        self._add_once(opened, link, is_mention)
        self._add_once(emphasised, link, is_mention)
        self._add_once(position, link, is_mention)

    def _add_once(self, position: i64, link: Link, is_mention: bool) -> None:
        if not any(start.position == position for start in self.starts):
            self.starts.append(Start(position, link, is_mention))


class Links:
    def __init__(self, terms: Mapping[str, str]) -> None:
        self._number_words, self._relatives = Phrases(terms["number-words"]), Phrases(terms["relative-words"])
        self._verbs, self._weaker_words = Phrases(terms["stating-words"]), Phrases(terms["weaker-words"])
        self._fillers, self._conjunctions = Phrases(terms["filler-words"]), Phrases(terms["conjunctions"])
        self._clause_starts, self._clause_ends = Phrases(terms["clause-starts"]), Phrases(terms["clause-ends"])
        firsts = ("number-words", "relative-words", "stating-words", "weaker-words", "clause-starts")
        self._first_words = Phrases("|".join([terms[name] for name in firsts]))

    def is_other_word_next(self, cursor: Cursor, name_end: i64) -> bool:
        """As in `desk lamp`: the usual case, in which no link or separator has to be tried."""
        if cursor.code(name_end) != ord(" ") or not cursor.is_in_word(name_end + 1):
            return False
        is_attribute = cursor.code(cursor.after_word(name_end + 1, _LONGEST_WORD)) == ord("=")
        return not is_attribute and cursor.after_phrase(name_end, self._first_words) == NOWHERE

    def add_short(self, sequel: Sequel, name_end: i64) -> None:
        """As in `DOB 1984-03-07` and `passport no., which is now X441`. The longest link comes first."""
        cursor = sequel.cursor
        position = cursor.skip(name_end, _CLOSERS, 3)
        numbered = cursor.after_phrase(position, self._number_words)
        if numbered != NOWHERE:
            self._add_from_verb(sequel, cursor.skip(numbered, EMPHASIS, 3))
        self._add_from_verb(sequel, position)

    def _add_from_verb(self, sequel: Sequel, position: i64) -> None:
        cursor = sequel.cursor
        before = cursor.skip(position, _COMMA, 1)
        before = max(before, cursor.after_phrase(before, self._relatives))
        verb = cursor.after_phrase(before, self._verbs)
        word = cursor.after_phrase(before, self._weaker_words) if verb == NOWHERE else verb
        if word != NOWHERE:
            link = MENTION if verb == NOWHERE else STATEMENT
            filler = cursor.after_phrase(word, self._fillers)
            if filler != NOWHERE:
                _add_after_gap(sequel, filler, link)
            _add_after_gap(sequel, word, link)
        _add_after_gap(sequel, position, MENTION)

    def add_long(self, sequel: Sequel, name_end: i64) -> None:
        """As in `the password for her account is hunter2`. The shortest link comes first."""
        cursor = sequel.cursor
        before = cursor.skip(cursor.skip(name_end, EMPHASIS, 3), _COMMA, 1)
        position = cursor.after_phrase(before, self._clause_starts)
        words = 0
        while position != NOWHERE and words <= _MOST_WORDS:
            verb = cursor.after_phrase(position, self._clause_ends)
            if verb != NOWHERE and cursor.code(end := cursor.skip(verb, _PAUSES, 1)) == ord(" "):
                sequel.add(end + 1, CLAUSE)
            elif cursor.has(position, ": "):
                sequel.add(position + 2, CLAUSE)
            position, words = self._after_clause_word(cursor, position), words + 1

    def _after_clause_word(self, cursor: Cursor, position: i64) -> i64:
        if cursor.code(position) != ord(" ") or cursor.after_phrase(position, self._conjunctions) != NOWHERE:
            return NOWHERE
        start = end = position + 1
        while end - start < _LONGEST_WORD and _is_of_word(cursor.code(end)):
            end += 1
        is_title = 0 < end - start <= 2 and traits_of(cursor.code(start)) & UPPER != 0
        if is_title and cursor.code(end) == ord(".") and (end == start + 1 or traits_of(cursor.code(end - 1)) & LOWER):
            return end + 1
        return end if end > start else NOWHERE


def after_abbreviation(cursor: Cursor, name_end: i64) -> i64:
    """Past the stop of `Tel.`, which ends no sentence."""
    if cursor.code(name_end) != ord("."):
        return name_end
    start = name_end
    while name_end - start <= _LONGEST_ABBREVIATION and (cursor.is_in_word(start - 1) or cursor.has(start - 1, "_")):
        start -= 1
    return name_end + 1 if name_end - start <= _LONGEST_ABBREVIATION else name_end


def _is_of_word(code: i64) -> bool:
    return traits_of(code) & LETTER != 0 or _WITHIN_WORDS.has(code)


def _add_after_gap(sequel: Sequel, position: i64, link: Link) -> None:
    cursor = sequel.cursor
    mark = cursor.skip(position, SPACES, 1)
    if _PAUSES.has(cursor.code(mark)):
        start = _after_line_breaks(cursor, cursor.skip(mark + 1, EMPHASIS, 3))
        is_bullet = _BULLETS.has(cursor.code(start)) and cursor.code(start + 1) == ord(" ")
        sequel.add(start + 2 if is_bullet else start, STATEMENT if cursor.code(mark) == ord(":") else link)
    elif mark > position and _DASHES.has(cursor.code(mark)) and cursor.code(mark + 1) == ord(" "):
        sequel.add(mark + 2, link)
    elif (start := _under_heading(cursor, position)) != NOWHERE:
        sequel.add(start, link)
    elif mark > position or cursor.code(position) == ord("#"):
        sequel.add(cursor.skip(position, SPACES, 3), link)


def _under_heading(cursor: Cursor, position: i64) -> i64:
    """On a line below a name in bold."""
    if not EMPHASIS.has(cursor.code(position - 1)):
        return NOWHERE
    start = _after_line_breaks(cursor, position)
    return start if cursor.code(start - 1) == ord("\n") else NOWHERE


def _after_line_breaks(cursor: Cursor, position: i64) -> i64:
    """At most two, with the blanks around them."""
    position = cursor.skip(position, BLANKS, _DEEPEST_INDENT)
    for _ in range(2):
        line_feed = position + 1 if cursor.code(position) == ord("\r") else position
        if cursor.code(line_feed) != ord("\n"):
            break
        position = cursor.skip(line_feed + 1, BLANKS, _DEEPEST_INDENT)
    return position
