"""Odd characters as the plain ones that they stand for: digits, spaces, dashes, wide letters, and the invisible."""

import unicodedata
from functools import cache
from typing import Final

import regex
from librt.vecs import vec
from mypy_extensions import i64, u8

from leakguard.core import turns
from leakguard.core.splices import Splice, spliced
from leakguard.core.views import View
from leakguard.letters import ASCII_END, LETTER, traits_at

_ODD: Final = regex.compile(
    r"[\p{Cf}\p{Nd}\p{White_Space}\u0300-\u036f\u017f\u212a\u2010-\u2013\u2212\u2024\u2460-\u24ea"
    r"\u3164\ufe00-\ufe0f\ufe50-\ufe6b\uff01-\uff5e\U0001d400-\U0001d7ff]"
)
_IS_PLAIN: Final = 1
_IS_ODD: Final = 2
_NOTED: Final = vec[u8](bytes(0x110000))
_FEW: Final = 8


def is_odd(code: i64) -> bool:
    if code < ASCII_END:
        return False
    if not _NOTED[code]:
        _NOTED[code] = _IS_ODD if _ODD.match(chr(code)) else _IS_PLAIN
    return _NOTED[code] == _IS_ODD


def folded(text: str) -> View | None:
    """None if the text has nothing odd."""
    odd: set[str] = set()
    for index in range(i64(len(text))):
        if (code := i64(ord(text[index]))) >= ASCII_END and is_odd(code):
            odd.add(text[index])
    if not odd:
        return None
    if len(odd) > _FEW or any(len(_fold(char)) != 1 for char in odd):
        return View(text, _foldings(text), 0, len(text))
    # Such as a dash or a hard space: no offset moves.
    for char in odd:
        text = text.replace(char, _fold(char))
    return View(text, [], 0, len(text))


def fold_pattern(pattern: str) -> str:
    """Patterns only see folded text, so an odd character in one has to be folded too."""
    if pattern.isascii():
        return pattern
    return spliced(pattern, [Splice(one.start, one.end, regex.escape(one.text)) for one in _foldings(pattern)])


def _foldings(text: str) -> list[Splice]:
    splices: list[Splice] = []
    index: i64 = 0
    while index < len(text):
        end = index + 1
        turns.did(1)
        while end < len(text) and 0x300 <= ord(text[end]) <= 0x36F and traits_at(text, index) & LETTER:
            end += 1
        if end > index + 1:
            splices.append(Splice(index, end, unicodedata.normalize("NFKC", text[index:end])[0]))
        elif is_odd(ord(text[index])):
            splices.append(Splice(index, end, _fold(text[index])))
        index = end
    return splices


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
