"""The alphabet that the loops over a text read. ASCII stands for itself, and a few symbols stand for all the rest.

A text's symbols are bytes, one for each character. Compiled code reads those in a fraction of the time of a `str`.
"""

from typing import Final

import regex
from librt.strings import BytesWriter
from librt.vecs import vec
from mypy_extensions import i64, u8

from leakguard.core import turns
from leakguard.letters import ALPHANUMERIC, ASCII_END, traits_of

TURKISH_I: Final = 128
"""Apart from the other letters, because a caseless `i` matches it."""
OTHER_LETTER: Final = 129
PUNCTUATION: Final = 130
"""Apart, because it ends the words that a stream holds."""
ODD: Final = 131
"""Stands for a plain character or for none. Patterns see a text only once these are folded."""
OTHER: Final = 132
EDGE: Final = 133
"""Stands before and after a text."""
NO_NEW_MATCHES: Final = 134
"""No character: after it, only the matches that have begun go on."""
COUNT: Final = 135

ODD_CHARACTER: Final = regex.compile(
    r"[\p{Cf}\p{Nd}\p{White_Space}\u0300-\u036f\u017f\u212a\u2010-\u2013\u2212\u2024\u2460-\u24ea"
    r"\u3164\ufe00-\ufe0f\ufe50-\ufe6b\uff01-\uff5e\U0001d400-\U0001d7ff]"
)
WORD_BREAKS: Final = " \t\n,"
"""What ends a word of a stream."""
_PUNCTUATION: Final = "‘’‚“”„—…•、。"
MEMBERS: Final = {TURKISH_I: "ıİ", PUNCTUATION: _PUNCTUATION}
PROBE: Final = "".join([*map(chr, range(ASCII_END)), *MEMBERS.values()])
"""Every character that is not `ODD`, `OTHER` or `OTHER_LETTER`."""
_IS_IN_WORD: Final = bytes([chr(code).isalnum() for code in range(ASCII_END)] + [1, 1, 0, 0, 0])
_NOTED: Final = vec[u8](bytes(0x110000))


def symbol_of(code: i64) -> i64:
    return code if code < ASCII_END else _beyond_ascii(code)


def _beyond_ascii(code: i64) -> i64:
    if not _NOTED[code]:
        _NOTED[code] = u8(_work_out(chr(code)))
    return i64(_NOTED[code])


def _work_out(char: str) -> int:
    for symbol, members in MEMBERS.items():
        if char in members:
            return symbol
    if ODD_CHARACTER.match(char):
        return ODD
    return OTHER_LETTER if traits_of(ord(char)) & ALPHANUMERIC else OTHER


def of(text: str) -> bytes:
    if text.isascii():
        return text.encode("ascii")
    plain, symbols = text.encode("ascii", "replace"), BytesWriter()
    symbols.write(plain)
    index: i64 = plain.find(b"?")
    while index >= 0:
        while index < len(plain) and plain[index] == ord("?"):
            symbols[index] = u8(symbol_of(ord(text[index])))
            turns.did(1)
            index += 1
        index = plain.find(b"?", index)
    return symbols.getvalue()


def is_in_word(symbols: bytes, index: i64) -> bool:
    """Whether a letter or a digit stands there."""
    return 0 <= index < i64(len(symbols)) and _IS_IN_WORD[i64(symbols[index])] != 0
