"""Reads the syntax that puts a value beside its name: `Name: x`, `name = "x"`, `| Name | x |`, `<name>x</name>`."""

from typing import Final

from mypy_extensions import i64

from leakguard.core.cursor import NOWHERE, Cursor
from leakguard.core.splices import Extent
from leakguard.letters import CharSet

EMPHASIS: Final = CharSet("*_")
BLANKS: Final = CharSet(" \t")
SPACES: Final = CharSet(" ")
_MARKUP: Final = CharSet("*_`")
_QUOTES: Final = CharSet("\"'")
_ABBREVIATES: Final = CharSet(".#")
_WHITE_SPACE: Final = CharSet(" \t\r\n")
_STRING_PREFIXES: Final = CharSet("bruf")
_ENDS_ASIDE: Final = CharSet("()\n")
_ENDS_ATTRIBUTE: Final = CharSet('"<>\n')
_ENDS_CONTENT: Final = CharSet("<>\n")
_ENDS_QUOTED: Final = {ord('"'): CharSet('"\\\n'), ord("'"): CharSet("'\"\\\n"), ord("`"): CharSet('`"\n')}
_WIDEST_PADDING: Final = 40
LONGEST_ASIDE: Final = 30
_LONGEST_VALUE: Final = 200
_MOST_ATTRIBUTES: Final = 3
_LONGEST_ATTRIBUTE: Final = 20


def after_aside(cursor: Cursor, position: i64) -> i64:
    """Such as the ` (home)` of `Phone (home):`."""
    bracket = cursor.skip(position, SPACES, 1)
    if cursor.code(bracket) != ord("("):
        return NOWHERE
    end = cursor.up_to(bracket + 1, _ENDS_ASIDE, LONGEST_ASIDE)
    return end + 1 if end > bracket + 1 and cursor.code(end) == ord(")") else NOWHERE


def after_separator(cursor: Cursor, name_end: i64) -> i64:
    sign = cursor.skip(cursor.skip(_after_name(cursor, name_end), _MARKUP, 3), SPACES, _WIDEST_PADDING)
    end = _after_sign(cursor, sign)
    if end == NOWHERE:
        return _inside_element(cursor, sign)
    closed = cursor.skip(end, EMPHASIS, 3)
    return cursor.skip(closed if _WHITE_SPACE.has(cursor.code(closed)) else end, BLANKS, _WIDEST_PADDING)


def enclosed_value(cursor: Cursor, start: i64) -> Extent | None:
    """A value whose quotes or tags say where it ends, whatever it looks like."""
    quote = cursor.skip(start, _STRING_PREFIXES, 1)
    stops = _ENDS_QUOTED.get(cursor.code(quote))
    if stops is not None:
        end = cursor.up_to(quote + 1, stops, _LONGEST_VALUE)
        if end > quote + 1 and cursor.code(end) == cursor.code(quote):
            return quote + 1, end
    if cursor.code(start - 1) != ord(">") or (end := _end_of_content(cursor, start)) == NOWHERE:
        return None
    start = cursor.skip(start, SPACES, _LONGEST_VALUE)
    while end > start and cursor.code(end - 1) == ord(" "):
        end -= 1
    return start, end


def _after_name(cursor: Cursor, position: i64) -> i64:
    """Past what closes it, as in `"name"`, `row['name']`, `form[name] =` and `Card no.`."""
    if _QUOTES.has(cursor.code(position)):
        return position + 2 if cursor.code(position + 1) == ord("]") else position + 1
    if cursor.has(position, "]=") or cursor.has(position, "] ="):
        return position + 1
    mark = cursor.skip(position, SPACES, 1)
    return mark + 1 if _ABBREVIATES.has(cursor.code(mark)) else position


def _after_sign(cursor: Cursor, position: i64) -> i64:
    """Not one that is part of an operator or a URL: `::`, `://`, `==`, `=~`, `||`."""
    sign = cursor.code(position)
    if sign == ord("\t"):
        return position + 1
    if sign not in (ord(":"), ord("="), ord("|")):
        return NOWHERE
    following = cursor.code(position + 1)
    if cursor.has(position, ":=") or cursor.has(position, "=>"):
        return position + 2
    is_operator = following == sign or cursor.has(position, ":/") or cursor.has(position, "=~")
    return NOWHERE if is_operator else position + 1


def _inside_element(cursor: Cursor, position: i64) -> i64:
    for _ in range(_MOST_ATTRIBUTES):
        name = cursor.skip(position, SPACES, 1)
        name_end = cursor.after_word(name, _LONGEST_ATTRIBUTE)
        if name_end == name or not cursor.has(name_end, '="'):
            break
        quote = cursor.up_to(name_end + 2, _ENDS_ATTRIBUTE, _WIDEST_PADDING)
        if cursor.code(quote) != ord('"'):
            break
        position = quote + 1
    is_element = cursor.code(position) == ord(">") and _end_of_content(cursor, position + 1) != NOWHERE
    return position + 1 if is_element else NOWHERE


def _end_of_content(cursor: Cursor, start: i64) -> i64:
    end = cursor.up_to(start, _ENDS_CONTENT, _LONGEST_VALUE)
    return end if end > start and cursor.has(end, "</") else NOWHERE
