"""The one pass over a text. It makes no object for an ordinary word, and notes only where to look closer."""

from collections.abc import Iterable
from typing import Final

from librt.vecs import append, vec
from mypy_extensions import i32, i64, mypyc_attr, u8

from leakguard.core import symbols, turns
from leakguard.core.automaton import Run
from leakguard.core.folding import is_odd
from leakguard.core.symbols import symbol_of
from leakguard.letters import ALPHANUMERIC, ASCII_END, PLAIN_ASCII, traits_of

LONG_RUN: Final = 14
"""So many characters of base64's alphabet in a row may spell something."""
_HASH_BITS: Final = 0x1FFFF
_IRREGULAR: Final = _HASH_BITS + 1
"""Marks a word that its hash does not stand for: one with a capital inside, or a letter beyond ASCII."""
_LETTER_BITS: Final = 0xFF
_IN_RUN: Final = -1 << 20
_REPLACED: Final = ord("?")


def _entry_of(char: str) -> int:
    """An ASCII character's share in the hash, and flags, which one look-up fetches together."""
    return PLAIN_ASCII[ord(char)] * 2 | _IRREGULAR * char.isupper() | _IN_RUN * (char.isalnum() or char in "+/_-")


_ENTRIES: Final = vec[i64]([_entry_of(chr(code)) for code in range(ASCII_END)])


@mypyc_attr(acyclic=True)
class Positions:
    """In ascending order, at four bytes each."""

    def __init__(self) -> None:
        self.all = vec[i32]()

    def add(self, position: i64) -> None:
        self.all = append(self.all, i32(position))


@mypyc_attr(acyclic=True, free_list_len=1)
class Signs:
    """What the pass saw."""

    def __init__(self) -> None:
        self.word_ends = vec[i32]()
        """Of the words that may end a name."""
        self.run_starts = vec[i32]()
        self.clue_ends: dict[int, Positions] | None = None
        """By the tag of the pattern or cue."""
        self.has_odd_characters = False

    def are_none(self) -> bool:
        return self.clue_ends is None and len(self.word_ends) + len(self.run_starts) == 0

    def ends_of(self, tag: int) -> Positions | None:
        return None if self.clue_ends is None else self.clue_ends.get(tag)

    def note_clues(self, tags: list[int], end: i64) -> None:
        if self.clue_ends is None:
            self.clue_ends = {}
        for tag in tags:
            ends = self.clue_ends.get(tag)
            if ends is None:
                ends = self.clue_ends[tag] = Positions()
            ends.add(end)


class WordTable:
    """The words that are worth a closer look, by their hash."""

    def __init__(self, words: Iterable[str]) -> None:
        self.slots = vec[u8](bytes(_IRREGULAR) + b"\1" * _IRREGULAR)
        for word in words:
            if word.isascii():
                so_far: i64 = 0
                for letter in word:
                    so_far = _with_letter(so_far, _ENTRIES[ord(letter)] & _LETTER_BITS)
                self.slots[so_far] = 1


def _with_letter(so_far: i64, letter: i64) -> i64:
    """Never 0, which stands for no word."""
    return (so_far * 33 + letter) & _HASH_BITS | 1


def read(text: str, words: WordTable, clues: Run) -> Signs:
    """`clues` follows those of all patterns, from anywhere.

    Masks stand in for `if` where letters and spaces alternate: a processor guesses such a branch wrong once a word.
    """
    signs, slots, entries = Signs(), words.slots, _ENTRIES
    # Bytes are quicker to index, and there is one for each character.
    narrow = text.encode("ascii", "replace")
    moves, state = clues.table.moves, clues.state
    length: i64 = len(text)
    word: i64 = 0
    run: i64 = 0
    start: i64 = 0
    while start < length:
        end = min(length, start + turns.TURN)
        for position in range(start, end):
            symbol: i64 = narrow[position]
            entry = entries[symbol]
            if symbol == _REPLACED and (code := i64(ord(text[position]))) >= ASCII_END:
                symbol = symbol_of(code)
                signs.has_odd_characters |= is_odd(code)
                if traits_of(code) & ALPHANUMERIC:
                    entry, word = 2, _IRREGULAR

            move = i64(moves[state + symbol])
            if move > 0:
                state = move
            else:
                clues.state = state
                if clues.take(symbol):
                    signs.note_clues(clues.tags(), position)
                moves, state = clues.table.moves, clues.state

            letter = entry & _LETTER_BITS
            within, has_begun = -letter >> 63, -word >> 63  # All ones for yes, and 0 for no.
            if slots[word & ~within]:
                signs.word_ends = append(signs.word_ends, i32(position))
            word = (_with_letter(word, letter) | (word | entry & has_begun) & _IRREGULAR) & within
            run = (run + 1) & entry >> 63
            if run == LONG_RUN:
                signs.run_starts = append(signs.run_starts, i32(position + 1 - LONG_RUN))
        turns.did(end - start)
        start = end
    if slots[word]:
        signs.word_ends = append(signs.word_ends, i32(length))
    clues.state = state
    if clues.take(symbols.EDGE):
        signs.note_clues(clues.tags(), length)
    return signs
