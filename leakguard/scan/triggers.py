"""Picks, for each pattern, a short and rare piece that every match must contain.

Hyperscan looks for those pieces. Short ones keep its compile time, and so start-up, low.
"""

import math
import string
from functools import cache
from typing import NamedTuple

from leakguard.scan.regex_tree import (
    ANY,
    OTHER,
    Chars,
    Choice,
    Look,
    Node,
    Repeat,
    Unsupported,
    mask_of,
    parse,
)

_RARE_ENOUGH = 30.0
_TOO_COMMON = 7.0
_LONGEST_RUN = 20
_LONGEST_PIECE = 24
_WIDEST_WINDOW = 400

_WORD = mask_of(string.ascii_letters + string.digits + "_")
_NEWLINE = mask_of("\n")
# Rough odds of each byte, given the one before it, in prose and code.
_ODDS = (
    dict.fromkeys(range(OTHER), 0.004)
    | dict.fromkeys(string.ascii_lowercase.encode(), 0.028)
    | dict.fromkeys(string.digits.encode(), 0.02)
    | dict.fromkeys(b".,\n", 0.03)
    | {ord(" "): 0.25, ord("@"): 0.0005, OTHER: 0.05}
)


class Trigger(NamedTuple):
    expressions: tuple[str, ...]
    nearest: int
    """A match starts at least this many characters before the place where an expression ends..."""
    farthest: int | None
    """...and at most this many. None: anywhere."""


class Piece(NamedTuple):
    expression: str
    rarity: float
    """In bits."""
    least: int
    most: float


@cache
def trigger_for(pattern: str) -> Trigger | None:
    """None if nothing is sure to be in every match."""
    try:
        pieces = [_rarest_piece(branch) for branch in branches_of(parse(pattern))]
    except Unsupported:
        return None
    if not all(piece.expression for piece in pieces):
        return None
    nearest, farthest = min(piece.least for piece in pieces), max(piece.most for piece in pieces)
    located = farthest - nearest <= _WIDEST_WINDOW and min(piece.rarity for piece in pieces) > _TOO_COMMON
    expressions = tuple(dict.fromkeys(piece.expression for piece in pieces))
    return Trigger(expressions, nearest, int(farthest) if located else None)


def branches_of(tree: Choice) -> list[list[Node]]:
    branches: list[list[Node]] = []
    for branch in tree.branches:
        match flattened(branch):
            case [Choice() as only]:
                branches += branches_of(only)
            case nodes:
                branches.append(nodes)
    return branches


def flattened(nodes: list[Node]) -> list[Node]:
    flat: list[Node] = []
    for node in nodes:
        flat += flattened(node.branches[0]) if type(node) is Choice and len(node.branches) == 1 else [node]
    return flat


def _rarest_piece(nodes: list[Node]) -> Piece:
    """The rarest run of nodes; its `least` and `most` are the distance from the match's start to its end."""
    inner = [relaxed(node) for node in nodes]
    edges = [_at_edge(node, piece) for node, piece in zip(nodes, inner, strict=True)]
    best, best_rarity = (0, 0), 0.0
    for first in range(len(nodes)):
        if not edges[first].least:
            continue
        rarity = 0.0
        for last in range(first, min(first + _LONGEST_PIECE, len(nodes))):
            rarity += inner[last].rarity
            if edges[last].least and rarity > best_rarity:
                best, best_rarity = (first, last), rarity
            if best_rarity >= _RARE_ENOUGH:
                break
        if best_rarity >= _RARE_ENOUGH:
            break
    if not best_rarity:
        return Piece("", 0, 0, 0)
    first, last = best
    boundary = _boundary(nodes, first)
    opening = inner[first] if boundary else edges[first]
    parts = [opening, *inner[first + 1 : last], edges[last]] if last > first else [edges[last]]
    before = [*inner[:last], edges[last]]
    return Piece(
        boundary + "".join(part.expression for part in parts),
        best_rarity,
        sum(part.least for part in before),
        sum(part.most for part in before),
    )


def _boundary(nodes: list[Node], first: int) -> str:
    """The byte before the piece, where the pattern restricts it. A long run then fires once, not all along."""
    node = nodes[first]
    opening = node.node if isinstance(node, Repeat) else node
    if not isinstance(opening, Chars) or opening.mask.bit_count() <= 2:
        return ""
    barred = 0
    for look in reversed(nodes[:first]):
        if not isinstance(look, Look):
            break
        barred |= look.not_after
        if look.word_edge and not opening.mask & ~_WORD:
            barred |= _WORD & ~mask_of("i")
    # Each text is scanned with a newline before it, which has to pass for its start.
    return chars(ANY & ~barred).expression if barred and not barred & _NEWLINE else ""


def _at_edge(node: Node, piece: Piece) -> Piece:
    """At either end of a piece, a repeat is cut to its fewest turns."""
    if not isinstance(node, Repeat):
        return piece
    turns = min(node.least, _LONGEST_RUN)
    return relaxed(Repeat(node.node, turns, turns))


def relaxed(node: Node) -> Piece:
    """A Hyperscan expression for all that the node matches, and perhaps more."""
    if type(node) is Chars:
        return chars(node.mask)
    if type(node) is Repeat:
        return _repeated(relaxed(node.node), node.least, node.most)
    if type(node) is Choice:
        return either([sequence([relaxed(child) for child in branch]) for branch in node.branches])
    return Piece("", 0, 0, 0)


def sequence(pieces: list[Piece]) -> Piece:
    if not pieces:
        return Piece("", 0, 0, 0)
    expressions, rarities, least, most = zip(*pieces, strict=True)
    return Piece("".join(expressions), sum(rarities), sum(least), sum(most))


def either(pieces: list[Piece]) -> Piece:
    if len(pieces) == 1:
        return pieces[0]
    expressions, rarities, least, most = zip(*pieces, strict=True)
    odds = sum(2.0**-rarity for rarity in rarities)
    rarity = max(0.0, -math.log2(odds)) if odds else _RARE_ENOUGH
    return Piece(f"(?:{'|'.join(expressions)})" if any(expressions) else "", rarity, min(least), max(most))


def _repeated(piece: Piece, least: int, most: float) -> Piece:
    if not piece.expression or not most:
        return Piece("", 0, 0, 0)
    # Counting is what Hyperscan is slow to compile, so wide bounds are dropped.
    turns = min(least, _LONGEST_RUN if piece.most == 1 else 4)
    bounds = f"{{{turns},{int(most)}}}" if turns == least and most - least <= 3 else f"{{{turns},}}"
    return Piece(
        f"(?:{piece.expression}){bounds}", piece.rarity * turns, piece.least * least, piece.most * most
    )


@cache
def chars(mask: int) -> Piece:
    codes = [code for code in range(OTHER + 1) if mask >> code & 1] or [255]
    odds = sum(_ODDS.get(code, 0.004) for code in codes)
    # The letters of a word predict each other, so one letter says less than its odds suggest.
    if len(codes) <= 2 and chr(codes[-1]).islower():
        odds = 0.08
    listed = "".join(f"\\x{code:02x}" for code in codes)
    return Piece(listed if len(codes) == 1 else f"[{listed}]", max(0.1, -math.log2(odds)), 1, 1)
