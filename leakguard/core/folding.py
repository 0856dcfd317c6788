"""Odd characters as the plain ones that they stand for: digits, spaces, dashes, wide letters, and the invisible."""

import unicodedata
from functools import cache
from typing import Final

import regex
from librt.vecs import vec
from mypy_extensions import i64, u8

from leakguard.core import turns
from leakguard.core.symbols import UNKNOWN, in_ascii
from leakguard.core.views import View
from leakguard.letters import ASCII_END, LETTER, traits_at

_ODD: Final = regex.compile(
    r"[\p{Cf}\p{Nd}\p{White_Space}\u0300-\u036f\u017f\u212a\u2010-\u2013\u2212\u2024\u2460-\u24ea"
    r"\u3164\ufe00-\ufe0f\ufe50-\ufe6b\uff01-\uff5e\U0001d400-\U0001d7ff]"
)
_ODD_PIECE: Final = regex.compile(rf"\p{{L}}[\u0300-\u036f]+|{_ODD.pattern}")
_IS_PLAIN: Final = 1
_IS_ODD: Final = 2
_NOTED: Final = vec[u8](bytes(0x110000))


def _is_odd(code: i64) -> bool:
    turns.did(1)
    if code < ASCII_END:
        return False
    if not _NOTED[code]:
        _NOTED[code] = _IS_ODD if _ODD.match(chr(code)) else _IS_PLAIN
    return _NOTED[code] == _IS_ODD


def folded(text: str) -> View | None:
    """None if the text has nothing odd."""
    if text.isascii():
        return None
    view: View | None = None
    done: i64 = 0
    plain = in_ascii(text)
    for index in range(i64(len(plain))):
        if plain[index] == UNKNOWN and index >= done and _is_odd(code := i64(ord(text[index]))):
            view = view or View(text, 0)
            if _is_accent(code) and index > done and traits_at(text, index - 1) & LETTER:
                done = _after_accents(text, index)
                view.replace(index - 1, done, unicodedata.normalize("NFKC", text[index - 1 : done])[0])
            else:
                done = index + 1
                view.replace(index, done, _fold(text[index]))
    return None if view is None else view.finish(len(text))


def fold_pattern(pattern: str) -> str:
    """Patterns only see folded text, so an odd character in one has to be folded too."""
    if pattern.isascii():
        return pattern
    return _ODD_PIECE.sub(lambda piece: regex.escape(view.text) if (view := folded(piece[0])) else piece[0], pattern)


def _is_accent(code: i64) -> bool:
    return 0x300 <= code <= 0x36F


def _after_accents(text: str, position: i64) -> i64:
    while position < len(text) and _is_accent(ord(text[position])):
        position += 1
    return position


@cache
def _fold(char: str) -> str:
    if char.isspace():
        return "\n" if char in "\x85\u2028\u2029" else " "
    if char.isdecimal():
        return str(unicodedata.decimal(char))
    if char in "\u2010\u2011\u2012\u2013\u2212":
        return "-"
    if char == "\u3164" or unicodedata.category(char) in ("Cf", "Mn"):
        return ""
    # A digit newer than this Python's tables is still a digit to `regex`.
    return "0" if regex.match(r"\d", char) else unicodedata.normalize("NFKC", char)
