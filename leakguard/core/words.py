"""The one pass over a text. It makes no object for an ordinary word, and notes only where to look closer."""

import re
from typing import Final

from librt.vecs import append, vec
from mypy_extensions import i32, i64, mypyc_attr, u8

from leakguard.core import symbols, turns
from leakguard.core.automaton import ROW_BITS, Run
from leakguard.core.folding import is_odd
from leakguard.core.sieve import Sieve
from leakguard.core.symbols import symbol_of
from leakguard.letters import ALPHANUMERIC, ASCII_END, traits_at, traits_of

LONG_RUN: Final = 14
"""So many characters of base64's alphabet in a row may spell something."""

# A word's hash is `hash * factor + share`, letter by letter. A capital, or a letter beyond ASCII, has the factor 0 and
# so begins it anew: what is looked up of `spouseSsn` is `Ssn`. Digits part words.
# One number holds all that the loop needs of a character.
_HASH_BITS: Final = (1 << 20) - 1
_RUN_SHIFT: Final = 20
_SYMBOL_SHIFT: Final = 24
_FACTOR_SHIFT: Final = 32
_FACTOR: Final = 40503
_BETWEEN_WORDS: Final = -1 << 60
_OTHER_LETTER: Final = 0x5A5A5
_WIDEST_JOIN: Final = 3
_LONGEST_SMALL_WORD: Final = 4


def _entry_of(char: str) -> int:
    is_in_run = char.isalnum() or char in "+/_-"
    factor = 0 if char.isupper() else _FACTOR
    share = factor << _FACTOR_SHIFT | ord(char) if char.isalpha() else _BETWEEN_WORDS
    return share | int(symbol_of(ord(char))) << _SYMBOL_SHIFT | is_in_run << _RUN_SHIFT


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

    def __init__(self, endings: Sieve, small_words: list[str]) -> None:
        """A name that ends in one of the `small_words` is looked for by the word before."""
        self._endings, self._small_words = endings, small_words
        self.slots = vec[u8](bytes((_HASH_BITS >> 3) + 2))
        """A bit for each hash, from the second byte on."""

    def note_names(self, text: str, end: i64, signs: Signs) -> None:
        """After a word that is in the table. A name may end there, or a little later: `cvv2`, `lives in`."""
        if traits_at(text, end - 1) & ALPHANUMERIC and not traits_at(text, end) & ALPHANUMERIC:
            self._note(text, end, signs)
        start = end
        while start - end < _WIDEST_JOIN and not traits_at(text, start) & ALPHANUMERIC:
            start += 1
        last = start
        while last - start <= _LONGEST_SMALL_WORD and traits_at(text, last) & ALPHANUMERIC:
            last += 1
        if start < last <= start + _LONGEST_SMALL_WORD:
            self._note(text, last, signs)

    def _note(self, text: str, end: i64, signs: Signs) -> None:
        is_new = len(signs.word_ends) == 0 or i64(signs.word_ends[-1]) < end
        if is_new and self._endings.may_end_at(text, end):
            signs.word_ends = append(signs.word_ends, i32(end))

    def add_name(self, name: str, last_words: list[str]) -> None:
        """In all the ways in which its last letters can be written."""
        letters = _last_letters(name)
        for word in last_words:
            if word in self._small_words and word != name:
                longer = [other.removesuffix(word) for other in last_words if len(other) > len(word)]
                self._add_endings(_last_letters(name.removesuffix(word)), longer)
        self._add_endings(letters, [word for word in last_words if word == name or word not in self._small_words])

    def _add_endings(self, letters: str, last_words: list[str]) -> None:
        for word in last_words:
            self._add(0, _last_letters(word) or letters)
        for index in range(len(letters)):
            self._add(_OTHER_LETTER, letters[index + 1 :])
            self._add(0, letters[index].upper() + letters[index + 1 :])

    def _add(self, so_far: i64, ending: str) -> None:
        for letter in ending:
            so_far = _with_letter(so_far, _ENTRIES[ord(letter)] if ord(letter) < ASCII_END else i64(_OTHER_LETTER))
        self.slots[(so_far >> 3) + 1] |= u8(1 << (so_far & 7))


def _last_letters(name: str) -> str:
    return name if name.isalpha() else re.split("[0-9]", name.rstrip("0123456789"))[-1]


def _with_letter(so_far: i64, entry: i64) -> i64:
    return (so_far * (entry >> _FACTOR_SHIFT) + entry) & _HASH_BITS


def read(text: str, words: WordTable, clues: Run) -> Signs:
    """`clues` follows those of all patterns, from anywhere.

    Masks stand in for `if` where letters and spaces alternate: a processor guesses such a branch wrong once a word.
    """
    signs, slots, entries = Signs(), words.slots, _ENTRIES
    moves, state = clues.table.moves, clues.state
    length: i64 = len(text)
    word: i64 = 0
    run: i64 = 0
    start: i64 = 0
    while start < length:
        end = min(length, start + turns.TURN)
        for position in range(start, end):
            symbol: i64 = ord(text[position])
            if symbol < ASCII_END:
                entry = entries[symbol]
                symbol = entry >> _SYMBOL_SHIFT & 0x7F
            else:
                entry = i64(_OTHER_LETTER) if traits_of(symbol) & ALPHANUMERIC else i64(_BETWEEN_WORDS)
                signs.has_odd_characters |= is_odd(symbol)
                symbol = symbol_of(symbol)

            move = i64(moves[(state << ROW_BITS) + symbol])
            if move > 0:
                state = move
            else:
                clues.state = state
                if clues.take(symbol):
                    signs.note_clues(clues.tags(), position)
                moves, state = clues.table.moves, clues.state

            # The shift gives all ones between words, and 0 within one.
            if i64(slots[(word >> 3) + 1 & entry >> 63]) >> (word & 7) & 1:
                words.note_names(text, position, signs)
            word = _with_letter(word, entry)
            run = (run + 1) * (entry >> _RUN_SHIFT & 1)
            if run == LONG_RUN:
                signs.run_starts = append(signs.run_starts, i32(position + 1 - LONG_RUN))
        turns.did(end - start)
        start = end
    if i64(slots[(word >> 3) + 1]) >> (word & 7) & 1:
        words.note_names(text, length, signs)
    clues.state = state
    if clues.take(symbols.EDGE):
        signs.note_clues(clues.tags(), length)
    return signs
