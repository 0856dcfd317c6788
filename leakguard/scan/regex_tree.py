"""Reads a pattern into a tree that says which text it could match.

The tree may allow more than the pattern does, never less. It describes text as `project` writes it,
one byte a character. Syntax that is not understood raises `Unsupported`, and such a pattern is simply
run on every text.
"""

import math
import re
from dataclasses import dataclass
from functools import cache

import regex

from leakguard.policy.rules import GLOBAL_FLAGS

OTHER = 128
"""The byte that stands for every character outside ASCII."""
ANY = (1 << OTHER + 1) - 1
_ASCII = "".join(map(chr, range(128)))
_RESTORE = bytes.maketrans(b"?\0", bytes([OTHER]) + b"?")


def project(text: str) -> bytes:
    """One byte a character, so that Hyperscan's offsets are the string's own."""
    if text.isascii():
        return text.encode()
    # A caseless `i` also matches the two Turkish ones.
    plain = text.replace("?", "\0").replace("ı", "i").replace("İ", "i")
    return plain.encode("ascii", "replace").translate(_RESTORE)


class Unsupported(Exception):
    pass


@dataclass(frozen=True, slots=True)
class Chars:
    mask: int


@dataclass(frozen=True, slots=True)
class Repeat:
    node: "Node"
    least: int
    most: float


@dataclass(frozen=True, slots=True)
class Choice:
    branches: list[list["Node"]]


@dataclass(frozen=True, slots=True)
class Look:
    """An assertion. It consumes nothing."""

    not_after: int = 0
    """Bytes that are sure not to stand before this place."""
    ahead: "Choice | None" = None
    word_edge: bool = False


Node = Chars | Repeat | Choice | Look

_TOKEN = re.compile(
    r"""(?P<plain>[^\\\[\](){}|.*+?^$\s#]+)
      | (?P<set>\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]\\])*\]
          | \\[pP](?:\{[^}]*\}|\w) | \\x[0-9a-fA-F]{2} | \\u[0-9a-fA-F]{4} | \\[dDsSwWnrtfv] | \.)
      | (?P<escaped>\\[^A-Za-z0-9])
      | (?P<repeat>(?:[*+?]|\{\d+\}|\{\d*,\d*\})[?+]?)
      | (?P<open>\((?:\?(?:<?[=!]|>|P?<\w+>|[imsx]*(?:-[imsx]+)?:)|(?![?*])))
      | (?P<close>\)) | (?P<bar>\|) | (?P<anchor>[\^$]|\\[bBAZ])
      | (?P<space>[\s#]) | (?P<literal>[\]}])""",
    re.VERBOSE | re.DOTALL,
)
# Odd digits and spaces are folded to ASCII before matching, so `\d` and `\s` need no other byte.
_BEYOND_ASCII = re.compile(r"[^\0-\x7f]|^\.|^\[\^|\[:|\\[^dsnrtfv\W]")
_BOUNDS = {"*": (0, math.inf), "+": (1, math.inf), "?": (0, 1)}


def parse(pattern: str) -> Choice:
    flags = GLOBAL_FLAGS.match(pattern)
    tree, end = _parse_group(pattern, flags.end() if flags else 0, flags[1] if flags else "")
    if end < len(pattern):
        raise Unsupported
    return tree


def _parse_group(pattern: str, position: int, flags: str) -> tuple[Choice, int]:
    """Read up to the closing bracket, or the end."""
    branches: list[list[Node]] = [[]]
    caseless = "i" in flags
    while position < len(pattern):
        token = _TOKEN.match(pattern, position)
        if token is None:
            raise Unsupported
        sort, text, nodes = token.lastgroup, token[0], branches[-1]
        if sort == "close":
            break
        position = token.end()
        if sort == "space" and "x" in flags:
            if text == "#":
                position = pattern.find("\n", position) + 1 or len(pattern)
        elif sort in ("plain", "space", "literal"):
            nodes += [_literal(char, caseless) for char in text]
        elif sort == "escaped":
            nodes.append(_literal(text[1], caseless))
        elif sort == "set":
            nodes.append(_char_set(text, caseless))
        elif sort == "repeat":
            if not nodes:
                raise Unsupported
            nodes[-1] = Repeat(nodes[-1], *_bounds(text))
        elif sort == "bar":
            branches.append([])
        elif sort == "anchor":
            nodes.append(Look(word_edge=text == r"\b"))
        else:
            inner, position = _parse_group(pattern, position, _scoped(flags, text))
            nodes.append(_group(text, inner))
            position += 1
    return Choice(branches), position


def _scoped(flags: str, opener: str) -> str:
    if not opener.endswith(":"):
        return flags
    added, _, removed = opener[2:-1].partition("-")
    return "".join(flag for flag in flags + added if flag not in removed)


def _group(opener: str, inner: Choice) -> Node:
    if opener in ("(?=", "(?!"):
        return Look(ahead=inner)
    if opener == "(?<!":
        match inner.branches:
            case [[Chars(mask)]]:
                # Bytes that stand for several characters are not ruled out by ruling out one.
                return Look(not_after=mask & ~_SHARED_BYTES)
    return Look() if opener in ("(?<=", "(?<!") else inner


def _bounds(quantifier: str) -> tuple[int, float]:
    if quantifier[0] in _BOUNDS:
        return _BOUNDS[quantifier[0]]
    least, comma, most = quantifier[1 : quantifier.index("}")].partition(",")
    return int(least or 0), int(most) if most else math.inf if comma else int(least)


def mask_of(chars: str) -> int:
    return sum(1 << code for code in {min(ord(char), OTHER) for char in chars})


_SHARED_BYTES = mask_of("?ié")


@cache
def _literal(char: str, caseless: bool) -> Chars:
    if not char.isascii():
        return Chars(mask_of("éiI" if char in "ıİ" else "é"))
    return Chars(mask_of(char + char.swapcase() * caseless + "?" * (char == "\0")))


@cache
def _char_set(source: str, caseless: bool) -> Chars:
    """`regex` itself says which ASCII characters are in the set."""
    mask = mask_of("".join(regex.findall(source, _ASCII, regex.DOTALL | (regex.IGNORECASE * caseless))))
    if _BEYOND_ASCII.search(source):
        mask |= mask_of("éiI" if caseless else "éi")
    return Chars(mask | mask_of("?") if mask & 1 else mask)
