"""The alphabet that the loops over a text read. ASCII stands for itself, and a few symbols stand for all the rest.

A text's symbols are bytes, one for each character. Compiled code reads those in a fraction of the time of a `str`.
"""

from typing import Final

from librt.strings import BytesWriter
from mypy_extensions import i64, u8

from leakguard.core import turns
from leakguard.letters import ALPHANUMERIC, ASCII_END, traits_of

TURKISH_I: Final = 128
"""Apart from the other letters, because a caseless `i` matches it."""
OTHER_LETTER: Final = 129
PUNCTUATION: Final = 130
"""Apart, because it ends the words that a stream holds."""
OTHER: Final = 131
EDGE: Final = 132
"""Stands before and after a text."""
NO_NEW_MATCHES: Final = 133
"""No character: after it, only the matches that have begun go on."""
COUNT: Final = 134

UNKNOWN: Final = ord("?")
"""What `in_ascii` writes for a character beyond it."""
WORD_BREAKS: Final = " \t\n,"
"""What ends a word of a stream."""
_PUNCTUATION: Final = "‘’‚“”„—…•、。"
MEMBERS: Final = {TURKISH_I: "ıİ", PUNCTUATION: _PUNCTUATION}
PROBE: Final = "".join([*map(chr, range(ASCII_END)), *MEMBERS.values()])
"""Every character that is neither `OTHER` nor `OTHER_LETTER`."""
_IS_IN_WORD: Final = bytes([chr(code).isalnum() for code in range(ASCII_END)] + [1, 1, 0, 0])


def symbol_of(code: i64) -> i64:
    return code if code < ASCII_END else _beyond_ascii(code)


def _beyond_ascii(code: i64) -> i64:
    if traits_of(code) & ALPHANUMERIC:
        return i64(TURKISH_I) if code == ord("ı") or code == ord("İ") else i64(OTHER_LETTER)
    if ord("—") <= code <= ord("。") and chr(code) in _PUNCTUATION:
        return PUNCTUATION
    return OTHER


def in_ascii(text: str) -> bytes:
    return text.encode("ascii", "replace")


def of(text: str) -> bytes:
    if text.isascii():
        return text.encode("ascii")
    plain, symbols = in_ascii(text), BytesWriter()
    symbols.write(plain)
    for index in range(i64(len(plain))):
        if plain[index] == UNKNOWN:
            symbols[index] = u8(symbol_of(ord(text[index])))
            turns.did(1)
    return symbols.getvalue()


def is_in_word(symbols: bytes, index: i64) -> bool:
    """Whether a letter or a digit stands there."""
    return 0 <= index < i64(len(symbols)) and _IS_IN_WORD[i64(symbols[index])] != 0
