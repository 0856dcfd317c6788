"""Says where in a text JSON opens."""

from typing import Final

from mypy_extensions import i64

from leakguard.core import tokens, turns
from leakguard.core.tokens import SPACE, Tokenizer
from leakguard.letters import CharSet

# Whether JSON opens at a bracket.
NO: Final = 0
YES: Final = 1
UNDECIDED: Final = 2

_LONGEST_OPENING: Final = 1000
_INDENT: Final = CharSet(" \t\ufeff")
_BEGINS_ELEMENT: Final = CharSet('"0123456789{[-')
_WORDS: Final = ("true,", "false,", "null,")


def reads_unlike_prose(text: str) -> bool:
    """Whether it holds JSON with keys or escapes."""
    return _has_opener(text, "{") or ("\\" in text and has_array_or_is_string(text))


def has_array_or_is_string(text: str) -> bool:
    """Without escapes, such JSON reads like prose until it is edited."""
    return _has_opener(text, "[") or is_string(text)


def is_string(text: str) -> bool:
    return start_of_whole_string(text) >= 0


def _has_opener(text: str, bracket: str) -> bool:
    position = text.find(bracket)
    while position >= 0 and opens_at(text, position) != YES:
        position = text.find(bracket, position + 1)
        turns.did_one()
    return position >= 0


def next_opener(text: str, position: int) -> int:
    """The next bracket at which JSON opens; -1 if none."""
    for index in range(i64(position), i64(len(text))):
        code: i64 = ord(text[index])
        if (code == tokens.OPEN_OBJECT or code == tokens.OPEN_ARRAY) and opens_at(text, index) == YES:
            return index
    return -1


def opens_at(text: str, bracket: int, text_starts_line: bool = True) -> int:
    """An object opens with a key. An array counts only at the start of a line: elsewhere it reads as prose does."""
    if ord(text[bracket]) == tokens.OPEN_ARRAY and not _starts_line(text, bracket, text_starts_line):
        return NO
    first = bracket + 1
    while first < min(len(text), bracket + _LONGEST_OPENING) and SPACE.has(ord(text[first])):
        first += 1
    if first == len(text):
        return UNDECIDED
    if ord(text[bracket]) == tokens.OPEN_ARRAY:
        return YES if _BEGINS_ELEMENT.has(ord(text[first])) else _opens_with_word(text[first : first + 6])
    if ord(text[first]) != ord('"'):
        return NO
    opening = Tokenizer(text[first : first + _LONGEST_OPENING])
    after_key = opening.next() if opening.next() == tokens.STRING else tokens.END
    if after_key == tokens.END and len(opening.text) < _LONGEST_OPENING:
        return UNDECIDED
    return YES if after_key == tokens.COLON else NO


def _opens_with_word(opening: str) -> int:
    if opening.startswith(_WORDS):
        return YES
    return UNDECIDED if any(word.startswith(opening) for word in _WORDS) else NO


def _starts_line(text: str, position: int, text_starts_line: bool) -> bool:
    while position and _INDENT.has(ord(text[position - 1])):
        position -= 1
    return ord(text[position - 1]) == ord("\n") if position else text_starts_line


def start_of_whole_string(text: str) -> int:
    """If the text is one JSON string with escapes in it; else -1."""
    if '"' not in text or "\\" not in text:
        return -1
    reader = Tokenizer(text)
    is_string, start, end = reader.next() == tokens.STRING, reader.start, reader.end
    return start if is_string and reader.next() == tokens.END and text.find("\n", start, end) < 0 else -1
