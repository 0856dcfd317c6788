"""Other spellings of a text: odd characters, escapes, base64 and hex.

Each gives a `View`: plain text to match on, and the way back to the original span.
"""

import base64
import html
import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from urllib.parse import unquote

import regex

Replacement = tuple[int, int, str]


class View:
    """A stretch of a text with some pieces replaced."""

    __slots__ = ("_pieces", "_shift", "_starts", "text")

    def __init__(self, original: str, replacements: Iterable[Replacement], start: int, end: int) -> None:
        parts: list[str] = []
        self._shift = start
        self._starts: list[int] = []
        self._pieces: list[tuple[int, int, int]] = []
        position, length = start, 0
        for piece_start, piece_end, plain in replacements:
            parts += (original[position:piece_start], plain)
            length += piece_start - position
            self._starts.append(length)
            length += len(plain)
            self._pieces.append((length, piece_start, piece_end))
            position = piece_end
        self.text = "".join(parts) + original[position:end]

    def original(self, start: int, end: int) -> tuple[int, int]:
        """A span that touches a replaced piece takes all of it."""
        return self.original_start(start), self.original_end(end)

    def original_start(self, start: int) -> int:
        index = bisect_right(self._starts, start) - 1
        if index < 0:
            return start + self._shift
        plain_end, piece_start, piece_end = self._pieces[index]
        return piece_start if start < plain_end else piece_end + start - plain_end

    def original_end(self, end: int) -> int:
        index = bisect_left(self._starts, end) - 1
        if index < 0:
            return end + self._shift
        plain_end, _, piece_end = self._pieces[index]
        return piece_end + max(0, end - plain_end)


def rewritten(
    text: str,
    pieces: "re.Pattern[str] | regex.Pattern[str]",
    plain: Callable[[str], str],
    start: int,
    end: int,
) -> View:
    found = ((match.start(), match.end(), plain(match[0])) for match in pieces.finditer(text, start, end))
    return View(text, found, start, end)


_ASCII_BYTES = bytes(range(128))
_ODD = (
    r"[\p{Cf}\p{Nd}\p{White_Space}\u0300-\u036f\u017f\u212a\u2010-\u2013\u2212\u2024\u2460-\u24ea"
    r"\u3164\ufe00-\ufe0f\ufe50-\ufe6b\uff01-\uff5e\U0001d400-\U0001d7ff]"
)
_FEW_ODD = 8
_ANY_ODD = regex.compile(_ODD)
_ODD_PIECE = regex.compile(rf"\p{{L}}[\u0300-\u036f]+|(?=[^\0-\x7f]){_ODD}")


def folded(text: str) -> View | None:
    """Without invisible characters, and with odd digits, spaces, dashes and wide letters as ASCII."""
    beyond_ascii = text.encode("utf-8", "ignore").translate(None, _ASCII_BYTES).decode()
    if not (odd := set(_ANY_ODD.findall(beyond_ascii))):
        return None
    if len(odd) <= _FEW_ODD and all(len(_fold(char)) == 1 for char in odd):
        # Such as a dash or a hard space: no offset moves.
        for char in odd:
            text = text.replace(char, _fold(char))
        return View(text, (), 0, len(text))
    return rewritten(text, _ODD_PIECE, _fold, 0, len(text))


def fold_pattern(pattern: str) -> str:
    """Patterns only see folded text, so an odd character in one has to be folded too."""
    if pattern.isascii():
        return pattern
    return _ODD_PIECE.sub(lambda match: regex.escape(_fold(match[0])), pattern)


def _fold(piece: str) -> str:
    if len(piece) > 1:
        return unicodedata.normalize("NFKC", piece)[0]
    if piece.isspace():
        return "\n" if piece in "\x85\u2028\u2029" else " "
    if piece.isdecimal():
        return str(unicodedata.decimal(piece))
    if piece in "\u2010\u2011\u2012\u2013\u2212":
        return "-"
    if piece == "\u3164" or unicodedata.category(piece) in ("Cf", "Mn"):
        return ""
    # A digit newer than this Python's tables is still a digit to `regex`.
    return "0" if regex.match(r"\d", piece) else unicodedata.normalize("NFKC", piece)


# The cues are in the prefilter's alphabet, where `%` also stands for `&`, `{` and the backslash.
ESCAPE_CUE = (
    r"%0[0A-Fa-f]|%[C-Fc-f][0A-Fa-f]%|% [0xX]|%(?:commat|period|nbsp|quot|plus|hyphen|colon|lowbar|shy|zwn?j) "
    r"|%u[0A-Fa-f]{4}|%x[0A-Fa-f]{2}|%[nrt][\[+]?[A-Z0]|[a-z]%\. ?\.|%@"
)
_ESCAPE = re.compile(
    r"%[0-7][0-9A-Fa-f]|%[C-Fc-f][0-9A-Fa-f](?:%[89ABab][0-9A-Fa-f]){1,3}"
    r"|&#[0-9]{1,7};?|&#[xX][0-9A-Fa-f]{1,6};?|&[A-Za-z]{2,8};"
    r'|\\u[0-9A-Fa-f]{4}|\\x[0-9A-Fa-f]{2}|\\[nrt"/\\@_.+-]'
)


def escaped_lines(text: str, places: list[int]) -> Iterator[View]:
    """The lines at these places, with percent, HTML, Markdown and backslash escapes written out."""
    end = -1
    for place in places:
        if place > end and _ESCAPE.search(text, max(0, place - 8), place + 12):
            start = text.rfind("\n", 0, place - 1) + 1
            end = text.find("\n", place - 1)
            end = len(text) if end < 0 else end
            yield rewritten(text, _ESCAPE, _unescape, start, end)


def _unescape(piece: str) -> str:
    if piece[0] == "%":
        return unquote(piece)
    if piece[0] == "&":
        return html.unescape(piece)
    if piece[1] in "ux":
        return chr(int(piece[2:], 16))
    return {"n": "\n", "r": "\r", "t": "\t"}.get(piece[1], piece[1])


# In base64 of text, the groups of four begin with few pairs; in hex, every second character is a digit.
ENCODED_CUE = (
    r"(?:[YZa-e][GHWX]|[YZb-d][mn0]|[MNO][DTjz]|[Q-V][EFUVk0])[A-Za-z0]{2}[I-Za-f][A-Za-z0]{3}[I-Za-f]"
    r"|[^0A-Fa-f](?:0[0A-Fa-f]){8}"
)
_SHORTEST_RUN = 14
_RUN_BEFORE = regex.compile(r"(?r)[A-Za-z0-9+/_-]*+(?P<word>[A-Za-z0-9]*+)")
_RUN = re.compile(r"[A-Za-z0-9+/_-]*+(?:(?<=[A-Za-z0-9+/]{60})\r?\n[A-Za-z0-9+/]{4,76}+(?![ ,.]))*+={0,2}")
_HEX = re.compile(r"(?:0x)?((?:[0-9a-fA-F]{2})+)")
_CONTROL = re.compile(r"[\0-\x08\x0e-\x1f\x7f]")


def encoded_runs(text: str, places: list[int]) -> Iterator[View]:
    end = -1
    for place in places:
        if place > end and (before := _RUN_BEFORE.match(text, max(0, end), place)) and (run := _RUN.match(text, place)):
            end = run.end()
            # The run may follow a path or a prefix, whose slashes and dashes are base64 too.
            for start in {before.start(): None, before.start("word"): None}:
                if end - start >= _SHORTEST_RUN and (view := _decoded(text, start, end)):
                    yield view
                    break


def _decoded(text: str, start: int, end: int) -> View | None:
    """The text that a run of hex or base64 spells, if it spells any."""
    run = text[start:end]
    try:
        if digits := _HEX.fullmatch(run):
            data = bytes.fromhex(digits[1])
        else:
            data = base64.b64decode(run.rstrip("=") + "==", altchars=b"-_")
        plain = data.decode()
    except ValueError:
        return None
    return None if _CONTROL.search(plain) else View(text, [(start, end, plain)], start, end)
