"""Picks, for each pattern, a few rare literals, one of which every match must contain.

A pattern with no such literals, like a MAC address, gets a short expression, which costs more to compile and run.
"""

import math
import string
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import product, takewhile
from typing import NamedTuple

from leakguard.scan.alphabet import SYMBOLS, project
from leakguard.scan.regex_tree import Chars, Choice, Look, Node, Repeat, Unsupported, parse

_RARE_ENOUGH = 2.0**-23
_TOO_COMMON = 2.0**-4
_MOST_LITERALS = 300
_LITERAL_PRICE = 2.0**-22
_EXPRESSION_PRICE = 2.0**-13
"""As the odds of a false hit that would cost as much."""
_CHEAP_ENOUGH = 2.0**-14
_LONGEST_RUN = 20
_WIDEST_WINDOW = 400
_DIGITS = (("0",), ("", " "), ("", "."))
_CASELESS = 0x100
"""Added to a letter that may have either case."""

# Rough odds of each symbol, given the one before it, in prose and code.
_ODDS = (
    dict.fromkeys(string.ascii_uppercase, 0.02)
    | dict.fromkeys(string.ascii_lowercase, 0.12)
    | {chr(ord(letter) + _CASELESS): 0.13 for letter in string.ascii_lowercase}
    | {"0": 0.3, " ": 0.5, ".": 0.1, "@": 0.002, "%": 0.01, "[": 0.05, "+": 0.004}
)
_WITHOUT_CASE_MARKS = {ord(letter) + _CASELESS: letter for letter in string.ascii_lowercase}
_BOTH_CASES = {code: f"[{letter}{letter.upper()}]" for code, letter in _WITHOUT_CASE_MARKS.items()}


class Expression(NamedTuple):
    source: str
    caseless: bool

    @classmethod
    def literal(cls, text: str, caseless: bool) -> "Expression":
        return cls(text.replace(".", "\\.").replace("[", "\\[").replace("+", "\\+"), caseless)


class Trigger(NamedTuple):
    expressions: tuple[Expression, ...]
    nearest: int
    """A match starts at least this many characters before the place where an expression ends..."""
    farthest: int | None
    """...and at most this many. None: anywhere."""


class Slot(NamedTuple):
    """One step of a pattern."""

    options: tuple[str, ...] | None
    """All that it can match, if that is little enough to list."""
    least: int
    most: float
    odds: float = 1.0
    node: Node | None = None


class Piece(NamedTuple):
    """Runs of slots, one of which is in every match, and how far into the match they end."""

    runs: list[list[Slot]]
    odds: float
    size: int
    least: int
    most: float

    @property
    def price(self) -> float:
        if self.size <= _MOST_LITERALS:
            # Without an edge, digits fire all along a long number.
            unbounded = all(slot.options in _DIGITS for slot in self.runs[0][:4])
            return self.odds + _LITERAL_PRICE * (self.size + 2000 * unbounded)
        # Hyperscan wakes an expression at each literal within it, so that literal should be rare too.
        return self.odds + _EXPRESSION_PRICE + sum(map(_odds_of_literal, self.runs)) / 50


def _odds_of_literal(run: list[Slot]) -> float:
    best = odds = 1.0
    for slot in run:
        odds = odds * slot.odds if len(slot.options or ()) == 1 or slot.least > 1 else 1.0
        best = min(best, odds)
    return best


@cache
def trigger_for(pattern: str) -> Trigger | None:
    """None if nothing rare is sure to be in every match."""
    try:
        piece = _rarest(list(_slots([parse(pattern)])))
    except Unsupported:
        return None
    if piece is None or piece.odds > _TOO_COMMON:
        return None
    expressions = tuple(dict.fromkeys(expression for run in piece.runs for expression in _expressions(run)))
    located = piece.most - piece.least <= _WIDEST_WINDOW
    return Trigger(expressions, piece.least, int(piece.most) if located else None)


def context_trigger(pattern: str, words: Sequence[str], reach: int) -> Trigger | None:
    """A pattern that needs one of these words nearby can be found by them, and they are rarer than bare numbers."""
    try:
        longest = sum(slot.most for slot in _slots([parse(pattern)]))
    except Unsupported:
        return None
    if longest > _WIDEST_WINDOW or not all(any(char.isascii() and char.isalpha() for char in word) for word in words):
        return None
    spellings = {project(form).decode() for word in words for form in (word, word.replace("ı", "i"))}
    # A short word must stand alone, or it would fire inside others.
    edges = sorted(SYMBOLS - set(string.ascii_letters))
    forms = (
        form for word in sorted(spellings) for form in ([edge + word for edge in edges] if len(word) < 5 else [word])
    )
    widest = max(map(len, words))
    return Trigger(
        tuple(Expression.literal(form, True) for form in forms), -reach - 2, int(longest) + reach + widest + 1
    )


def _expressions(run: list[Slot]) -> Iterator[Expression]:
    if math.prod(len(slot.options or ()) for slot in run) <= _MOST_LITERALS:
        for text in _spelt(run):
            yield Expression.literal(text.translate(_WITHOUT_CASE_MARKS), not text.isascii())
    else:
        yield Expression("".join(_group(slot.options or ()) for slot in run), False)


@cache
def _group(options: tuple[str, ...]) -> str:
    sources = [Expression.literal(text, False).source.translate(_BOTH_CASES) for text in options if text]
    if all(len(text) <= 1 for text in options):
        sources = [
            "[" + "".join(source.strip("[]") if source[0] == "[" else source for source in sources) + "]"
        ] * bool(sources)
    return f"(?:{'|'.join(sources)}){'?' * ('' in options)}" if sources else ""


def _rarest(slots: list[Slot]) -> Piece | None:
    best, best_price = None, math.inf
    least, most = 0, 0.0
    for first, slot in enumerate(slots):
        for piece in _pieces_from(slots, first):
            floor = piece.odds + _EXPRESSION_PRICE * (piece.size > _MOST_LITERALS)
            if floor < best_price and (price := piece.price) < best_price:
                best_price = price
                best = piece._replace(least=least + piece.least, most=most + piece.most)
        if best_price <= _CHEAP_ENOUGH:
            break
        least, most = least + slot.least, most + slot.most
    return best


def _pieces_from(slots: list[Slot], first: int) -> Iterator[Piece]:
    if not slots[first].least:
        return
    looks = _looks(reversed(slots[:first]))
    if type(choice := slots[first].node) is Choice and slots[first].options is None:
        following = slots[first + 1 : first + 4]
        parts = [_rarest([*looks, *_slots(branch), *following]) for branch in choice.branches]
        if all(parts):
            runs, odds, sizes, least, most = zip(*filter(None, parts), strict=True)
            yield Piece([run for some in runs for run in some], sum(odds), sum(sizes), min(least), max(most))
        return
    yield from _runs(slots, first, [])
    if looks and (edge := _edge(_barred(looks, slots[first], before=True))):
        yield from _runs(slots, first, [edge._replace(least=0, most=0)])


def _runs(slots: list[Slot], first: int, opening: list[Slot]) -> Iterator[Piece]:
    """The longest run from `first` that is worth listing, and a few shorter ones."""
    run, least, most = list(opening), 0, 0.0
    odds, size = (opening[0].odds, len(opening[0].options or ())) if opening else (1.0, 1)
    for index in range(first, len(slots)):
        slot = slots[index]
        if (
            slot.options is None
            or odds <= _RARE_ENOUGH
            or index - first > _LONGEST_RUN
            or (size > _MOST_LITERALS and odds < _EXPRESSION_PRICE / 8)
        ):
            return
        run.append(slot)
        odds, size = odds * slot.odds, size * len(slot.options)
        least, most = least + slot.least, most + slot.most
        after = slots[index + 1] if index + 1 < len(slots) else None
        if size > _MOST_LITERALS and odds > _TOO_COMMON:
            continue
        if odds <= _RARE_ENOUGH or not (after and after.least and len(after.options or ()) == 1):
            yield Piece([run.copy()], odds, size, least, most)
            if after is None or type(after.node) is not Look:
                continue
            edge = _edge(_barred(_looks(slots[index + 1 :]), slot, before=False))
            if edge and edge.options:
                yield Piece([[*run, edge]], odds * edge.odds / 2, size * len(edge.options), least + 1, most + 1)


def _looks(slots: Iterable[Slot]) -> list[Slot]:
    """The assertions that these slots begin with."""
    return list(takewhile(lambda slot: type(slot.node) is Look, slots))


def _barred(looks: list[Slot], beside: Slot, *, before: bool) -> frozenset[str]:
    """The symbols that cannot stand before, or after, a slot."""
    barred: frozenset[str] = frozenset()
    for look in (slot.node for slot in looks):
        assert type(look) is Look
        barred |= look.not_after if before else look.not_before
        edges = [option[:1] if before else option[-1:] for option in beside.options or ("",)]
        if look.word_edge and all(edge.isalnum() for edge in edges):
            barred |= {symbol for symbol in SYMBOLS if symbol.isalnum()}
    return barred


def _edge(barred: frozenset[str]) -> Slot | None:
    """The space is never barred, and each text is scanned between two, which pass for its ends."""
    return _symbols(SYMBOLS - barred) if len(SYMBOLS - barred) <= 8 else None


def _slots(nodes: Sequence[Node]) -> Iterator[Slot]:
    for node in nodes:
        if type(node) is Chars:
            yield _symbols(node.symbols)
        elif type(node) is Look:
            yield Slot(("",), 0, 0, node=node)
        elif type(node) is Repeat:
            yield from _repeated(list(_slots([node.node])), node.least, node.most)
        elif type(node) is Choice and len(node.branches) == 1:
            yield from _slots(node.branches[0])
        elif type(node) is Choice:
            yield _either([list(_slots(branch)) for branch in node.branches])._replace(node=node)


def _repeated(once: list[Slot], least: int, most: float) -> Iterator[Slot]:
    turns = min(least, _LONGEST_RUN)
    yield from once * turns
    if most - turns <= 4 and turns == least:
        yield from [_either([[], once])] * int(most - turns)
    else:
        widest = sum(slot.most for slot in once)
        yield Slot(None, sum(slot.least for slot in once) * (least - turns), widest and widest * (most - turns))


def _either(branches: list[list[Slot]]) -> Slot:
    least = min(sum(slot.least for slot in branch) for branch in branches)
    most = max(sum(slot.most for slot in branch) for branch in branches)
    sizes = [math.prod(len(slot.options) if slot.options else math.inf for slot in branch) for branch in branches]
    if sum(sizes) > _MOST_LITERALS:
        return Slot(None, least, most)
    options = tuple(dict.fromkeys(text for branch in branches for text in _spelt(branch)))
    odds = sum(math.prod(slot.odds for slot in branch) for branch in branches)
    return Slot(options, least, most, min(1.0, odds))


def _spelt(run: list[Slot]) -> Iterator[str]:
    return map("".join, product(*(slot.options or () for slot in run)))


@cache
def _symbols(symbols: frozenset[str]) -> Slot:
    both_cases = {symbol for symbol in symbols if symbol.islower() and symbol.upper() in symbols}
    options = [chr(ord(letter) + _CASELESS) for letter in sorted(both_cases)]
    options += sorted(symbol for symbol in symbols if symbol.lower() not in both_cases)
    # Words end, so even the widest class without the space is unlikely to go on for long.
    return Slot(tuple(options), 1, 1, min(1.0 if " " in symbols else 0.55, sum(_ODDS[option] for option in options)))
