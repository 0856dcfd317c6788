"""The alphabet that the automaton reads: each ASCII character is its own symbol, and a few stand for all others."""

from typing import Final

from mypy_extensions import i64

from leakguard.letters import ASCII_END

TURKISH_I: Final = 128
"""Apart from the other letters, because a caseless `i` matches it."""
PUNCTUATION: Final = 129
"""Apart, because it ends the words that a stream holds."""
OTHER: Final = 130
EDGE: Final = 131
"""Stands before and after a text."""
NO_NEW_MATCHES: Final = 132
"""No character: after it, only the matches that have begun go on."""
COUNT: Final = 133

WORD_BREAKS: Final = " \t\n,"
"""What ends a word of a stream."""
MEMBERS: Final = {TURKISH_I: "ıİ", PUNCTUATION: "‘’‚“”„—…•、。"}
_PUNCTUATION: Final = MEMBERS[PUNCTUATION]


def symbol_of(code: i64) -> i64:
    if code < ASCII_END:
        return code
    if code == ord("ı") or code == ord("İ"):
        return TURKISH_I
    return PUNCTUATION if ord("—") <= code <= ord("。") and chr(code) in _PUNCTUATION else OTHER
