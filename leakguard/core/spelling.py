"""Other spellings of a text: escapes, base64 and hex. A cue is a pattern that says where one may stand."""

import base64
import html
import re
import string
from functools import lru_cache
from typing import Final
from urllib.parse import unquote

from mypy_extensions import i64

from leakguard.core import turns
from leakguard.core.views import View, rewritten
from leakguard.core.words import IN_RUN, LONG_RUN
from leakguard.letters import CharSet

ESCAPE_CUE: Final = (
    r"%[0-7][0-9A-Fa-f]|%[C-Fc-f][0-9A-Fa-f]%|&#[0-9xX]|&(?:commat|period|nbsp|quot|plus|hyphen|colon|lowbar|shy|zwn?j);"
    r'|\\u[0-9A-Fa-f]{4}|\\x[0-9A-Fa-f]{2}|\\[nrt][\[(<+]?[A-Z0-9]|\\" ?[:"]|\\@'
)
_ESCAPE: Final = re.compile(
    r"%[0-7][0-9A-Fa-f]|%[C-Fc-f][0-9A-Fa-f](?:%[89ABab][0-9A-Fa-f]){1,3}"
    r"|&#[0-9]{1,7};?|&#[xX][0-9A-Fa-f]{1,6};?|&[A-Za-z]{2,8};"
    r'|\\u[0-9A-Fa-f]{4}|\\x[0-9A-Fa-f]{2}|\\[nrt"/\\@_.+-]'
)


def escaped_line(text: str, place: int) -> View:
    """The line around that place, with percent, HTML, Markdown and backslash escapes written out."""
    end = text.find("\n", place)
    return rewritten(text, _ESCAPE, _unescape, text.rfind("\n", 0, place) + 1, len(text) if end < 0 else end)


@lru_cache(maxsize=1024)
def _unescape(piece: str) -> str:
    if piece[0] == "%":
        return unquote(piece)
    if piece[0] == "&":
        return html.unescape(piece)
    if piece[1] in "ux":
        return chr(int(piece[2:], 16))
    return {"n": "\n", "r": "\r", "t": "\t"}.get(piece[1], piece[1])


WRAPPED_LINE: Final = 60
_RUN: Final = re.compile(
    rf"[A-Za-z0-9+/_-]*+(?:(?<=[A-Za-z0-9+/]{{{WRAPPED_LINE}}})\r?\n[A-Za-z0-9+/]{{4,76}}+(?![ ,.]))*+={{0,2}}"
)
_HEX: Final = re.compile(r"(?:0x)?([0-9a-fA-F]++)")
_CONTROL: Final = re.compile(r"[\0-\x08\x0e-\x1f\x7f]")
_BASE64_DIGITS: Final = string.ascii_uppercase + string.ascii_lowercase + string.digits
_SEXTETS: Final = bytes([(_BASE64_DIGITS + "+/").find(chr(code).replace("-", "+")) % 64 for code in range(128)])
_JOINS: Final = CharSet("+/_-")
_HEX_DIGITS: Final = CharSet(string.hexdigits + "x")
_MOST_ATTEMPTS: Final = 4


def next_encoded(symbols: bytes, run_start: i64, position: i64) -> i64:
    """Where hex or base64 may begin in a run; -1 if nowhere. It may follow a path or a prefix of the same alphabet."""
    last = position + LONG_RUN - 1
    while last < len(symbols) and IN_RUN.has(symbols[last]):
        first = last - LONG_RUN + 1
        if (first == run_start or _JOINS.has(symbols[first - 1])) and _may_spell_text(symbols, first):
            return first
        last += 1
        turns.did(1)
    return -1


def decoded_run(text: str, symbols: bytes, start: i64) -> View | None:
    first = start - 1
    for _ in range(_MOST_ATTEMPTS):
        first = next_encoded(symbols, start, first + 1)
        if first < 0:
            break
        run = _RUN.match(text, first)
        assert run
        if (plain := _decoded(run[0])) is not None:
            view = View(text, first)
            view.replace(first, run.end(), plain)
            return view.finish(run.end())
    return None


def _may_spell_text(symbols: bytes, start: i64) -> bool:
    """Whether the run is hex, or its first bytes as base64 could be UTF-8. A long name in code fails at once."""
    if all(_HEX_DIGITS.has(symbols[index]) for index in range(start, start + LONG_RUN)):
        return True
    bits: i64 = 0
    count: i64 = 0
    owed: i64 = 0
    for index in range(start, start + 12):
        bits, count = (bits << 6 | i64(_SEXTETS[i64(symbols[index])])) & 0xFFFF, count + 6
        if count >= 8:
            count -= 8
            byte = bits >> count & 0xFF
            if (0x80 <= byte < 0xC0) != (owed > 0) or byte < 9 or 13 < byte < 32:
                return False
            if owed:
                owed -= 1
            elif byte >= 0xC0:
                owed = 1 + int(byte >= 0xE0) + int(byte >= 0xF0)
    return True


def _decoded(run: str) -> str | None:
    """The text that a run of hex or base64 spells, if it spells any."""
    digits = _HEX.fullmatch(run)
    try:
        if digits and len(digits[1]) % 2 == 0:
            plain = bytes.fromhex(digits[1]).decode()
        else:
            plain = base64.b64decode(run.rstrip("=") + "==", altchars=b"-_").decode()
    except ValueError:
        return None
    return None if _CONTROL.search(plain) else plain
