"""Odd characters as the plain ones that they stand for: digits, spaces, dashes, wide letters, and the invisible."""

import unicodedata
from functools import cache
from typing import Final

import regex
from mypy_extensions import i64

from leakguard.core import symbols
from leakguard.core.views import View
from leakguard.letters import LETTER, traits_at

_ODD_PIECE: Final = regex.compile(rf"\p{{L}}[\u0300-\u036f]+|{symbols.ODD_CHARACTER.pattern}")
_ODD: Final = bytes([symbols.ODD])


def folded(text: str, its_symbols: bytes) -> View | None:
    """None if the text has nothing odd."""
    index = -1 if text.isascii() else its_symbols.find(_ODD)
    if index < 0:
        return None
    view = View(text, 0)
    while index >= 0:
        if _is_accent(ord(text[index])) and index > view.end and traits_at(text, index - 1) & LETTER:
            end = _after_accents(text, index)
            view.replace(index - 1, end, unicodedata.normalize("NFKC", text[index - 1 : end])[0])
        else:
            view.replace(index, index + 1, _fold(text[index]))
        index = its_symbols.find(_ODD, view.end)
    return view.finish(len(text))


def plain(text: str) -> str:
    view = None if text.isascii() else folded(text, symbols.of(text))
    return text if view is None else view.text


def fold_pattern(pattern: str) -> str:
    """Patterns only see folded text, so an odd character in one has to be folded too."""
    if pattern.isascii():
        return pattern
    return _ODD_PIECE.sub(lambda piece: piece[0] if piece[0].isascii() else regex.escape(plain(piece[0])), pattern)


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
