"""Reads a pattern into a tree that says which text it could match.

The tree may allow more than the pattern does, never less. Syntax that is not understood raises `Unsupported`,
and such a pattern is simply run on every text.
"""

import re
import string
from functools import cache
from typing import Final

import regex

from leakguard.core.symbols import EDGE, MEMBERS, ODD, OTHER, OTHER_LETTER, PROBE, TURKISH_I, WORD_BREAKS, symbol_of
from leakguard.policy.rules import GLOBAL_FLAGS

UNBOUNDED: Final = 1 << 30
Symbols = int
"""A set of symbols, one bit for each."""
ANY_CHARACTER: Final = (1 << EDGE) - 1
ANYTHING: Final = ANY_CHARACTER | 1 << EDGE
BREAKS: Final[int] = sum([1 << int(symbol_of(ord(char))) for char in WORD_BREAKS])


class Unsupported(Exception):
    pass


class Node:
    pass


class Chars(Node):
    """One character."""

    def __init__(self, possible: Symbols, certain: Symbols) -> None:
        self.possible = possible
        self.certain = certain
        """The symbols of which it matches every member."""


class Repeat(Node):
    def __init__(self, node: Node, least: int, most: int) -> None:
        self.node, self.least, self.most = node, least, most


class Choice(Node):
    def __init__(self, branches: list[list[Node]]) -> None:
        self.branches = branches


class Look(Node):
    """An assertion, as far as one neighbouring character can tell."""

    def __init__(self, allowed: Symbols, is_behind: bool, reads: Choice | None = None, demands: bool = False) -> None:
        self.allowed, self.is_behind = allowed, is_behind
        self.reads = reads
        """What a lookahead reads beyond its place."""
        self.demands = demands
        """Whether that has to be there."""


_TOKEN: Final = re.compile(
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
_BEYOND_ASCII: Final = re.compile(r"[^\0-\x7f]|^\.|^\[\^|\[:|\\[^dsnrtfv\W]")
_ALL_OTHERS: Final = 1 << ODD | 1 << OTHER | 1 << OTHER_LETTER
_LOOKS: Final = ("(?=", "(?!", "(?<=", "(?<!")
_LINE_EDGE: Final = 1 << EDGE | 1 << int(symbol_of(ord("\n")))


@cache
def parse(pattern: str) -> Choice:
    flags = GLOBAL_FLAGS.match(pattern)
    tree, end = _parse_group(pattern, flags.end() if flags else 0, flags[1] if flags else "")
    if end < len(pattern):
        raise Unsupported
    return tree


def symbols_in(chars: str) -> Symbols:
    found = 0
    for char in chars:
        found |= 1 << int(symbol_of(ord(char)))
    return found


def symbols_of(node: Node) -> Symbols:
    """All that it could read."""
    if isinstance(node, Chars):
        return node.possible
    if isinstance(node, Repeat):
        return symbols_of(node.node)
    if isinstance(node, Look):
        return 0 if node.reads is None else symbols_of(node.reads)
    assert isinstance(node, Choice)
    found = 0
    for branch in node.branches:
        for inner in branch:
            found |= symbols_of(inner)
    return found


def can_be_empty(node: Node) -> bool:
    if isinstance(node, Repeat):
        return node.least == 0 or can_be_empty(node.node)
    if isinstance(node, Choice):
        return any(all(can_be_empty(inner) for inner in branch) for branch in node.branches)
    return isinstance(node, Look)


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
            nodes.extend([_literal(char, caseless) for char in text])
        elif sort == "escaped":
            nodes.append(_literal(text[1], caseless))
        elif sort == "set":
            nodes.append(_char_set(text, caseless, "s" in flags and text == "."))
        elif sort == "repeat":
            if not nodes:
                raise Unsupported
            nodes[-1] = _repeat(nodes[-1], text)
        elif sort == "bar":
            branches.append([])
        elif sort == "anchor":
            nodes.append(_anchor(text))
        else:
            inner, position = _parse_group(pattern, position, _scoped(flags, text))
            if text in _LOOKS and "<value>" in pattern[token.end() : position]:
                # The finding lies outside the match.
                raise Unsupported
            nodes.append(_look(text, inner) if text in _LOOKS else inner)
            position += 1
    return Choice(branches), position


def _scoped(flags: str, opener: str) -> str:
    if not opener.endswith(":"):
        return flags
    added, _, removed = opener[2:-1].partition("-")
    return "".join([flag for flag in flags + added if flag not in removed])


def _repeat(node: Node, quantifier: str) -> Repeat:
    if quantifier[0] != "{":
        return Repeat(node, 1 if quantifier[0] == "+" else 0, 1 if quantifier[0] == "?" else UNBOUNDED)
    least, comma, most = quantifier[1 : quantifier.index("}")].partition(",")
    return Repeat(node, int(least or 0), int(most) if most else UNBOUNDED if comma else int(least))


def _anchor(text: str) -> Node:
    if text in ("^", r"\A"):
        return Look(_LINE_EDGE, True)
    if text in ("$", r"\Z"):
        # `$` may have to see whether the text goes on after a line break.
        return Look(_LINE_EDGE, False, Choice([[_literal("\n", False), Look(ANYTHING, False)]]))
    word = _char_set(r"\w", False, False)
    inside, outside = word.possible, ANYTHING & ~word.certain
    sides = [(inside, outside), (outside, inside)] if text == r"\b" else [(inside, inside), (outside, outside)]
    return Choice([[Look(before, True), Look(after, False)] for before, after in sides])


def _look(opener: str, inner: Choice) -> Look:
    is_behind, is_negative = "<" in opener, opener.endswith("!")
    allowed = ANYTHING & ~_sure_alone(inner) if is_negative else nearest(inner, is_behind)
    return Look(allowed, is_behind, None if is_behind else inner, not (is_behind or is_negative))


def _sure_alone(node: Node) -> Symbols:
    """The symbols that match it all by themselves, whatever stands around them."""
    if isinstance(node, Chars):
        return node.certain
    sure = 0
    if isinstance(node, Choice):
        for branch in node.branches:
            if len(branch) == 1:
                sure |= _sure_alone(branch[0])
    return sure


def nearest(node: Node, is_behind: bool) -> Symbols:
    """The symbols that a match can begin with, or end with."""
    if isinstance(node, Chars):
        return node.possible
    if isinstance(node, Repeat) and node.least > 0:
        return nearest(node.node, is_behind)
    if not isinstance(node, Choice):
        return ANYTHING
    found = 0
    for branch in node.branches:
        found |= nearest(branch[-1 if is_behind else 0], is_behind) if branch else ANYTHING
    return found


@cache
def _literal(char: str, caseless: bool) -> Chars:
    if not caseless:
        return Chars(symbols_in(char), symbols_in(char) if char in string.printable else 0)
    if char in "iIıİ":
        return Chars(symbols_in("iI") | 1 << TURKISH_I, symbols_in(char) if char.isascii() else 0)
    both = symbols_in(char + char.swapcase())
    return Chars(both, both if char in string.printable else 0)


@cache
def _char_set(source: str, caseless: bool, dotall: bool) -> Chars:
    """`regex` itself says which characters are in the set."""
    members = "".join(regex.findall(source, PROBE, (regex.DOTALL * dotall) | (regex.IGNORECASE * caseless)))
    possible = certain = symbols_in(members)
    for symbol, chars in MEMBERS.items():
        if not all(char in members for char in chars):
            certain &= ~(1 << symbol)
    return Chars(possible | _ALL_OTHERS if _BEYOND_ASCII.search(source) else possible, certain)
