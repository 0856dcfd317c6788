"""The one pass over a text. It makes no object for an ordinary word, and notes only where to look closer."""

import re
import string
import zlib
from typing import Final

from librt.vecs import append, vec
from mypy_extensions import i16, i32, i64, mypyc_attr, u8

from leakguard.core import turns
from leakguard.core.automaton import COLUMN, MOVES, Run
from leakguard.core.sieve import Sieve
from leakguard.core.symbols import EDGE, OTHER_LETTER, TURKISH_I, is_in_word, symbol_of
from leakguard.letters import ASCII_END, CharSet

LONG_RUN: Final = 14
"""So many characters of base64's alphabet in a row may spell something."""
IN_RUN: Final = CharSet(string.ascii_letters + string.digits + "+/_-")

# A word's hash is `(hash * factor & kept) + share`, letter by letter, in either case. Digits part words.
# A capital keeps only whether a letter came before it: what is looked up of `spouseSsn` is `Ssn` within a word.
# A letter beyond ASCII keeps nothing, and they all have one share.
_FACTOR: Final = 202
_ALL_OF_HASH: Final = (1 << 21) - 1
_WITHIN_WORD: Final = 2
"""Shares are odd and the factor is twice an odd number, so any letter sets this bit of the product."""
_RUN_SHIFT: Final = 30
_SHARE_SHIFT: Final = 31
_BYTES: Final = 256
_SLOTS: Final = (_ALL_OF_HASH >> 2) + 1
_FEW_HASHES: Final = 1 << 12
_WIDEST_JOIN: Final = 3
_LONGEST_SMALL_WORD: Final = 4
_SHORTEST_SPLIT: Final = 3


def _entry_of(symbol: int) -> int:
    """In one number: its share if it is a letter, whether it is of a run, and what it keeps of the hash."""
    char, run = chr(symbol), IN_RUN.has(symbol) << _RUN_SHIFT
    if symbol in (TURKISH_I, OTHER_LETTER):
        return _share_of("é")
    if symbol >= ASCII_END or not char.isalpha():
        return run
    return _share_of(char.lower()) | run | (_WITHIN_WORD if char.isupper() else _ALL_OF_HASH)


def _share_of(letter: str) -> int:
    return (zlib.crc32(letter.encode()) & _ALL_OF_HASH | 9) << _SHARE_SHIFT


_ENTRIES: Final = vec[i64]([_entry_of(symbol) for symbol in range(_BYTES)])


def _with_letter(so_far: i64, entry: i64) -> i64:
    return (so_far * _FACTOR & entry) + (entry >> _SHARE_SHIFT)


@mypyc_attr(acyclic=True)
class ClueEnds:
    """Where the clue with one tag ends: in ascending order, at four bytes each."""

    def __init__(self, tag: i64) -> None:
        self.tag = tag
        self.all = vec[i32]()


_NO_CLUES: Final[list[ClueEnds]] = []


@mypyc_attr(acyclic=True, free_list_len=1)
class Signs:
    """What the pass saw."""

    def __init__(self, symbols: bytes) -> None:
        self.symbols = symbols
        self.word_ends = vec[i32]()
        """Of the words that may end a name."""
        self.run_starts = vec[i32]()
        self.clues = _NO_CLUES

    def are_none(self) -> bool:
        return len(self.clues) + len(self.word_ends) + len(self.run_starts) == 0

    def ends_of(self, tag: i64) -> ClueEnds | None:
        for ends in self.clues:
            if ends.tag == tag:
                return ends
        return None

    def note_clues(self, tags: list[int], end: i64) -> None:
        if self.clues is _NO_CLUES:
            self.clues = []
        for tag in tags:
            ends = self.ends_of(tag)
            if ends is None:
                ends = ClueEnds(tag)
                self.clues.append(ends)
            ends.all = append(ends.all, i32(end))


class WordTable:
    """The words that are worth a closer look, by their hash."""

    def __init__(self, names: dict[str, list[str]], small_words: list[str]) -> None:
        """Each name comes with its last words. One that ends in a small word is looked for by the word before."""
        self._small_words = small_words
        self._endings = Sieve(sum([len(name) for name in names]), is_backward=True)
        self.slots = vec[u8]([0] * _SLOTS)
        """A bit for each hash. No word has one in the first byte."""
        self._may_go_on = vec[u8]([0] * _FEW_HASHES)
        for name, last_words in names.items():
            self._endings.add(name)
            self._add_name(name, last_words)

    def has(self, word: i64) -> bool:
        return i64(self.slots[word >> 3]) >> (word & 7) & 1 != 0

    def note_names(self, signs: Signs, word: i64, end: i64) -> None:
        """After a word that is in the table. A name may end there, or a little later: `cvv2`, `lives in`."""
        symbols = signs.symbols
        is_run_on = is_in_word(symbols, end)
        if not is_run_on:
            self._note(signs, end)
        if not (is_run_on or self._may_go_on[word >> 1 & _FEW_HASHES - 1]):
            return
        start = end
        while start - end < _WIDEST_JOIN and not is_in_word(symbols, start):
            start += 1
        last = start
        while last - start <= _LONGEST_SMALL_WORD and is_in_word(symbols, last):
            last += 1
        if start < last <= start + _LONGEST_SMALL_WORD:
            self._note(signs, last)

    def _note(self, signs: Signs, end: i64) -> None:
        is_new = len(signs.word_ends) == 0 or i64(signs.word_ends[len(signs.word_ends) - 1]) < end
        if is_new and self._endings.may_end_at(signs.symbols, end):
            signs.word_ends = append(signs.word_ends, i32(end))

    def _add_name(self, name: str, last_words: list[str]) -> None:
        for word in last_words:
            if word in self._small_words and word != name:
                stem = _last_letters(name.removesuffix(word))
                longer = [other.removesuffix(word) for other in last_words if len(other) > len(word)]
                # Only a name's last word has to be written whole: `email at` is also `e-mail at`.
                splits = [stem[first:] for first in range(len(stem) - _SHORTEST_SPLIT + 1)]
                self._add_endings(stem, longer + splits, True)
        whole_words = [word for word in last_words if word == name or word not in self._small_words]
        self._add_endings(_last_letters(name), whole_words, name[-1:].isdigit())

    def _add_endings(self, letters: str, last_words: list[str], goes_on: bool) -> None:
        """In all the ways in which they can be written."""
        for word in last_words:
            self._add(_last_letters(word) or letters, goes_on)
        for index in range(len(letters)):
            self._add("é" + letters[index + 1 :], goes_on)
            self._add("a" + letters[index].upper() + letters[index + 1 :], goes_on)

    def _add(self, word: str, goes_on: bool) -> None:
        so_far: i64 = 0
        for letter in word:
            so_far = _with_letter(so_far, _ENTRIES[symbol_of(ord(letter))])
        if so_far:
            self.slots[so_far >> 3] |= u8(1 << (so_far & 7))
            self._may_go_on[so_far >> 1 & _FEW_HASHES - 1] |= u8(goes_on)


def _last_letters(name: str) -> str:
    return name if name.isalpha() else re.split("[0-9]", name.rstrip("0123456789"))[-1]


def read(symbols: bytes, words: WordTable, clues: Run) -> Signs:
    """`clues` follows those of all patterns, from anywhere."""
    signs, length = Signs(symbols), i64(len(symbols))
    word: i64 = 0
    run: i64 = 0
    position: i64 = 0
    while True:
        start, end = position, min(length, position + turns.TURN)
        position, clues.state, word, run = _skip(
            start, clues.state, word, run, end, symbols, clues.table.moves, words.slots
        )
        turns.did(position + 1 - start)
        if clues.take(i64(symbols[position]) if position < length else i64(EDGE)):
            signs.note_clues(clues.tags(), position)
        entry = _ENTRIES[i64(symbols[position])] if position < length else i64(0)
        if not entry >> _SHARE_SHIFT and words.has(word):
            words.note_names(signs, word, position)
        if position == length:
            return signs
        position, word, run = position + 1, _with_letter(word, entry), (run + 1) * (entry >> _RUN_SHIFT & 1)
        if run == LONG_RUN:
            signs.run_starts = append(signs.run_starts, i32(position - LONG_RUN))


def _skip(
    start: i64, state: i64, word: i64, run: i64, end: i64, symbols: bytes, moves: vec[i16], slots: vec[u8]
) -> tuple[i64, i64, i64, i64]:
    """The steps of `read`, up to the first symbol that may leave a sign.

    The numbers that change have to stay in the processor's registers, or it takes half as long again. So they come
    first, it calls nothing, and its tables have known sizes. Masks stand in for `if` where letters and spaces
    alternate, since such a branch is guessed wrong once a word.
    """
    entries = _ENTRIES
    assert len(moves) == MOVES and len(slots) == _SLOTS and len(entries) == _BYTES
    for position in range(max(i64(0), start), min(end, i64(len(symbols)))):
        symbol = i64(symbols[position])
        move, entry = i64(moves[symbol * COLUMN + state]), entries[symbol]
        # All ones between words, and 0 within one.
        is_break = entry - (1 << _SHARE_SHIFT) >> 63
        if move <= 0 or i64(slots[word >> 3 & is_break]) >> (word & 7) & 1 or run == LONG_RUN - 1:
            return position, state, word, run
        state = move
        word = (word * _FACTOR & entry) + (entry >> _SHARE_SHIFT)
        run = (run + 1) * (entry >> _RUN_SHIFT & 1)
    return end, state, word, run
