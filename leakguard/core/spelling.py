"""Other spellings of a text: escapes, base64 and hex. A cue is a pattern that says where one may stand."""

import base64
import html
import re
import string
from functools import lru_cache
from typing import Final
from urllib.parse import unquote

from librt.vecs import vec
from mypy_extensions import i32, i64

from leakguard.core import turns
from leakguard.core.views import View, rewritten
from leakguard.core.words import LONG_RUN, Positions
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


def escaped_lines(text: str, cue_ends: Positions) -> list[View]:
    """The lines of these cues, with percent, HTML, Markdown and backslash escapes written out."""
    views: list[View] = []
    end = -1
    for cue_end in cue_ends.all:
        place = int(cue_end)
        if place > end:
            start = text.rfind("\n", 0, place) + 1
            end = text.find("\n", place)
            end = len(text) if end < 0 else end
            views.append(rewritten(text, _ESCAPE, _unescape, start, end))
    return views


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
_IN_RUN: Final = CharSet(_BASE64_DIGITS + "+/_-")
_HEX_DIGITS: Final = CharSet(string.hexdigits + "x")
_MOST_ATTEMPTS: Final = 4


def add_encoded_runs(text: str, run_starts: vec[i32], views: list[View]) -> None:
    done: i64 = 0
    for start in run_starts:
        if i64(start) >= done:
            done = _decode_run(text, i64(start), views)
            turns.did_one()


def _decode_run(text: str, start: i64, views: list[View]) -> i64:
    """The run may follow a path or a prefix, whose slashes and dashes are base64 too. Returns its end."""
    end = start + LONG_RUN
    while end < len(text) and _IN_RUN.has(ord(text[end])):
        end += 1
    attempts = 0
    for first in range(start, end - LONG_RUN + 1):
        if (first == start or _JOINS.has(ord(text[first - 1]))) and _may_spell_text(text, first):
            run = _RUN.match(text, first)
            assert run
            if (plain := _decoded(run[0])) is not None:
                view = View(text, first)
                view.replace(first, run.end(), plain)
                views.append(view.finish(run.end()))
                return run.end()
            attempts += 1
            if attempts == _MOST_ATTEMPTS:
                break
    return end


def _may_spell_text(text: str, start: i64) -> bool:
    """Whether the run is hex, or its first bytes as base64 could be UTF-8. A long name in code fails at once."""
    if all(_HEX_DIGITS.has(ord(text[index])) for index in range(start, start + LONG_RUN)):
        return True
    bits: i64 = 0
    count: i64 = 0
    owed: i64 = 0
    for index in range(start, start + 12):
        bits, count = (bits << 6 | i64(_SEXTETS[ord(text[index])])) & 0xFFFF, count + 6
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
