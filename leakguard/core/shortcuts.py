"""Cheaper trees for a pattern. Each matches wherever the pattern does, and may match elsewhere too."""

import math
import string
from typing import Final

from leakguard.core.regex_tree import (
    BREAKS,
    UNBOUNDED,
    Chars,
    Choice,
    Look,
    Node,
    Repeat,
    can_be_empty,
    nearest,
    symbols_in,
)

_DIGITS: Final = symbols_in(string.digits)
_LOWER_CASE: Final = symbols_in(string.ascii_lowercase)
_UPPER_CASE: Final = symbols_in(string.ascii_uppercase)
_PRINTABLE: Final = symbols_in(string.printable)
_LONGER_THAN_A_WORD: Final = 12
_RARE_ENOUGH: Final = 48.0
"""In bits: eight letters, or fifteen digits."""


class Clue:
    """A rare stretch that every match of a pattern has, such as an address's `@` or `Street`.

    The pass over a text follows only clues, so it rests in a few states while it reads prose.
    """

    def __init__(self, nodes: list[Node], head: list[Node], bits: float) -> None:
        self.nodes = nodes
        self.head = head
        """The pattern up to the clue's end."""
        self.bits = bits
        """How rare it is."""


def clue_of(tree: Choice) -> Clue:
    clues = [_best_clue(_flat(branch)) for branch in tree.branches]
    nodes, head = Choice([clue.nodes for clue in clues]), Choice([clue.head for clue in clues])
    return Clue([nodes], [head], min([clue.bits for clue in clues]))


def _best_clue(nodes: list[Node]) -> Clue:
    """Of the stretches between the parts that could be any word."""
    best = Clue([], [], 0.0)
    start, bits = 0, 0.0
    for index, node in enumerate(nodes):
        takes_any_word = _may_take_any_word(node) and not _is_stem(nodes, index)
        if takes_any_word or (not bits and _is_long_run(node) and index + 2 < len(nodes)):
            start, bits = index + 1, 0.0
            if isinstance(node, Choice) and (inner := clue_of(node)).bits > best.bits:
                best = Clue(inner.nodes, nodes[:index] + inner.head, inner.bits)
        elif not can_be_empty(node):
            bits += _bits(node)
            if bits > best.bits:
                end = index + 1
                while end < len(nodes) and isinstance(nodes[end], Look):
                    end += 1
                best = Clue([_coarser(one, True) for one in nodes[start:end]], nodes[:end], bits)
        if best.bits >= _RARE_ENOUGH:
            break
    return best


def for_streams(tree: Choice) -> Choice:
    """A stream takes whole words, so how long they are matters little to it."""
    return Choice([[_coarser(tree, False)]])


def as_demanded(tree: Choice) -> Choice:
    """Where a lookahead asks for a digit, only that: it tells a password from a word, as the rest does not."""
    return Choice([_up_to_demand(_flat(branch)) for branch in tree.branches])


def _flat(nodes: list[Node]) -> list[Node]:
    flat: list[Node] = []
    for node in nodes:
        flat += _flat(node.branches[0]) if isinstance(node, Choice) and len(node.branches) == 1 else [node]
    return flat


def _may_take_any_word(node: Node) -> bool:
    if isinstance(node, Choice):
        return any(_may_take_any_word(inner) for branch in node.branches for inner in branch)
    if not isinstance(node, Repeat):
        return False
    return _may_take_any_word(node.node) or (_is_run_of_letters(node) and node.least < _LONGER_THAN_A_WORD)


def _is_stem(nodes: list[Node], index: int) -> bool:
    """As in `Lindenweg`. With its capital, a clue keeps the pass from trying the ending within every word."""
    if not (0 < index < len(nodes) - 1 and _is_run_of_letters(nodes[index])):
        return False
    before, after = nearest(nodes[index - 1], True), nearest(nodes[index + 1], False)
    return not before & (_LOWER_CASE | BREAKS) and not after & BREAKS and after & _LOWER_CASE != 0


def _is_run_of_letters(node: Node) -> bool:
    if not (isinstance(node, Repeat) and isinstance(inner := node.node, Chars)):
        return False
    return inner.possible & _LOWER_CASE == _LOWER_CASE and node.most > 3


def _is_long_run(node: Node) -> bool:
    """Such as the hex before a token's suffix, which is the better clue."""
    return (
        isinstance(node, Repeat)
        and node.least > 3
        and isinstance(inner := node.node, Chars)
        and _is_most_of_a_word(inner)
    )


def _bits(node: Node) -> float:
    if isinstance(node, Chars):
        return math.log2(len(string.printable) / max(1, (node.possible & _PRINTABLE).bit_count()))
    if isinstance(node, Repeat):
        return node.least * _bits(node.node)
    if isinstance(node, Choice):
        return min([sum([_bits(inner) for inner in branch], 0.0) for branch in node.branches])
    return 0.0


def _coarser(node: Node, counts_letters: bool) -> Node:
    """With all digits alike, so that numbers need few states."""
    if isinstance(node, Chars) and node.possible & _DIGITS:
        return Chars(node.possible | _DIGITS, node.certain)
    if isinstance(node, Repeat):
        inner = node.node
        if not counts_letters and node.most > 2 and isinstance(inner, Chars) and _is_most_of_a_word(inner):
            return Repeat(_coarser(inner, False), min(node.least, 1), UNBOUNDED)
        return Repeat(_coarser(inner, counts_letters), node.least, node.most)
    if isinstance(node, Choice):
        return Choice([[_coarser(inner, counts_letters) for inner in branch] for branch in node.branches])
    return node


def _is_most_of_a_word(chars: Chars) -> bool:
    has_letters = chars.possible & (_LOWER_CASE | _UPPER_CASE) != 0
    return has_letters and not chars.possible & BREAKS and (chars.possible & _PRINTABLE).bit_count() >= 16


def _up_to_demand(nodes: list[Node]) -> list[Node]:
    for index, node in enumerate(nodes):
        if isinstance(node, Look) and node.demands and node.reads is not None and _asks_for_digit(node.reads):
            return [*nodes[:index], node.reads]
    if nodes and isinstance(last := nodes[-1], Choice):
        return [*nodes[:-1], as_demanded(last)]
    return nodes


def _asks_for_digit(node: Node) -> bool:
    if isinstance(node, Chars):
        return node.possible == _DIGITS
    if isinstance(node, Repeat):
        return node.least > 0 and _asks_for_digit(node.node)
    return isinstance(node, Choice) and any(_asks_for_digit(inner) for branch in node.branches for inner in branch)
