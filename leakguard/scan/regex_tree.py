"""Reads a pattern into a tree that says which text it could match.

The tree may allow more than the pattern does, never less. It describes text in the symbols
of `alphabet`. Syntax that is not understood raises `Unsupported`, and such a pattern is simply
run on every text.
"""

import math
import re
from dataclasses import dataclass
from functools import cache

import regex

from leakguard.policy.rules import GLOBAL_FLAGS
from leakguard.scan.alphabet import MEMBERS, symbols_of

OTHER = "\x80"
_ASCII = "".join(map(chr, range(128)))


class Unsupported(Exception):
    pass


@dataclass(frozen=True, slots=True)
class Chars:
    symbols: frozenset[str]
    whole: frozenset[str]
    """The symbols of which it matches every member."""
    members: frozenset[str]
    """The ASCII characters that it matches, and `OTHER` if it may match any other."""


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

    not_after: frozenset[str] = frozenset()
    """Symbols that are sure not to stand before this place."""
    not_before: frozenset[str] = frozenset()
    word_edge: bool = False
    ahead: "Choice | None" = None
    """What it reads beyond its place."""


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
# Odd digits and spaces are folded to ASCII before matching, so `\d` and `\s` need no other symbol.
_BEYOND_ASCII = re.compile(r"[^\0-\x7f]|^\.|^\[\^|\[:|\\[^dsnrtfv\W]")
_BOUNDS = {"*": (0, math.inf), "+": (1, math.inf), "?": (0, 1)}


def is_one_word(pattern: str) -> bool:
    """Whether no match can hold a space."""

    def has_space(node: Node) -> bool:
        if type(node) is Choice:
            return any(has_space(inner) for branch in node.branches for inner in branch)
        return has_space(node.node) if type(node) is Repeat else type(node) is Chars and " " in node.members

    return not has_space(parse(pattern))


@cache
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
            nodes.append(_char_set(text, caseless, "s" in flags))
        elif sort == "repeat":
            if not nodes:
                raise Unsupported
            nodes[-1] = Repeat(nodes[-1], *_bounds(text))
        elif sort == "bar":
            branches.append([])
        elif sort == "anchor":
            next_char = None if text in ("^", r"\A") else Choice([[_char_set(".", False)]])
            nodes.append(Look(word_edge=text == r"\b", ahead=next_char))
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
    if opener not in ("(?=", "(?!", "(?<=", "(?<!"):
        return inner
    barred: frozenset[str] = frozenset()
    match inner.branches:
        case [[Chars(_, whole)], *_] if opener.endswith("!"):
            barred = whole
    return Look(not_after=barred) if "<" in opener else Look(not_before=barred, ahead=inner)


def _bounds(quantifier: str) -> tuple[int, float]:
    if quantifier[0] in _BOUNDS:
        return _BOUNDS[quantifier[0]]
    least, comma, most = quantifier[1 : quantifier.index("}")].partition(",")
    return int(least or 0), int(most) if most else math.inf if comma else int(least)


@cache
def _literal(char: str, caseless: bool) -> Chars:
    return _chars(char + (char.swapcase() + "iI" * (char in "ıİ")) * caseless)


@cache
def _char_set(source: str, caseless: bool, dotall: bool = True) -> Chars:
    """`regex` itself says which ASCII characters are in the set."""
    members = "".join(regex.findall(source, _ASCII, (regex.DOTALL * dotall) | (regex.IGNORECASE * caseless)))
    return _chars(members + "é" * bool(_BEYOND_ASCII.search(source)))


def _chars(members: str) -> Chars:
    symbols = symbols_of(members)
    whole = (symbol for symbol in symbols - {" "} if all(char in members for char in MEMBERS[symbol]))
    return Chars(symbols, frozenset(whole), frozenset(min(char, OTHER) for char in members))
