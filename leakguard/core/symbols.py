"""The alphabet that the automaton reads. A printable ASCII character is a symbol, and a few stand for all others."""

import string
from typing import Final

from librt.vecs import vec
from mypy_extensions import i64, u8

from leakguard.letters import ASCII_END

# The commonest come first, so that a state's moves through prose lie in one line of the processor's cache.
_OWN: Final = "".join(dict.fromkeys(string.ascii_lowercase + " ,.\n*-" + string.printable))
CONTROL: Final = 100
TURKISH_I: Final = 101
"""Apart from the other letters, because a caseless `i` matches it."""
PUNCTUATION: Final = 102
"""Apart, because it ends the words that a stream holds."""
OTHER: Final = 103
EDGE: Final = 104
"""Stands before and after a text."""
NO_NEW_MATCHES: Final = 105
"""No character: after it, only the matches that have begun go on."""
COUNT: Final = 106

WORD_BREAKS: Final = " \t\n,"
"""What ends a word of a stream."""
_PUNCTUATION: Final = "‘’‚“”„—…•、。"
_CONTROLS: Final = "".join([chr(code) for code in range(ASCII_END) if chr(code) not in _OWN])
MEMBERS: Final = {CONTROL: _CONTROLS, TURKISH_I: "ıİ", PUNCTUATION: _PUNCTUATION}
PROBE: Final = _OWN + "".join(MEMBERS.values())
"""Every character that is not `OTHER`."""
_OF_ASCII: Final = vec[u8](bytes([(_OWN + chr(code)).index(chr(code)) for code in range(ASCII_END)]))


def symbol_of(code: i64) -> i64:
    return i64(_OF_ASCII[code]) if code < ASCII_END else _beyond_ascii(code)


def _beyond_ascii(code: i64) -> i64:
    if code == ord("ı") or code == ord("İ"):
        return TURKISH_I
    if ord("—") <= code <= ord("。") and chr(code) in _PUNCTUATION:
        return PUNCTUATION
    return OTHER
