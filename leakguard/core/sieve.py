"""A quick, rough set of words. It may take a stranger for a member, and never misses one."""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64, u8

from leakguard.letters import ASCII_END, PLAIN_ASCII, plain_form

PART: Final = 1
"""Some longer member begins like this."""
WHOLE: Final = 2
_HASH_BITS: Final = (1 << 52) - 1
_SLOTS_PER_LETTER: Final = 6
_LARGE: Final = 1 << 19
"""Beyond this size a sieve is filled more tightly, since it would outgrow the text that its words came from."""
_FARTHEST_BACK: Final = 32


def hashed(so_far: i64, code: i64) -> i64:
    return (so_far * 1021 + code) & _HASH_BITS


class Sieve:
    """It is asked letter by letter, so most words are dropped at their second or third."""

    def __init__(self, letters: int, is_backward: bool = False) -> None:
        size: i64 = 256
        while size < (letters * _SLOTS_PER_LETTER if size < _LARGE else letters * 3 // 4):
            size *= 2
        self._slots = vec[u8]([0] * size)
        self._mask: i64 = size - 1
        self._is_backward = is_backward
        self._room: i64 = size // 3 if size < _LARGE else size * 3 // 2

    def is_crowded(self) -> bool:
        return self._room < 0

    def add(self, squashed: str) -> i64:
        """Returns its hash."""
        slots, mask, letters = self._slots, self._mask, squashed[::-1] if self._is_backward else squashed
        so_far: i64 = 0
        for index in range(i64(len(letters))):
            slots[_spread(so_far) & mask] |= PART
            so_far = hashed(so_far, ord(letters[index]))
        slots[_spread(so_far) & mask] |= WHOLE
        self._room -= len(letters)
        return so_far

    def hash_of(self, squashed: str) -> i64:
        so_far: i64 = 0
        for letter in squashed[::-1] if self._is_backward else squashed:
            so_far = hashed(so_far, ord(letter))
        return so_far

    def may_end_at(self, symbols: bytes, end: i64) -> bool:
        """For a sieve that reads backwards: whether a member could be the last words before this place."""
        slots, plain, mask = self._slots, PLAIN_ASCII, self._mask
        so_far: i64 = 0
        for position in range(end - 1, max(i64(-1), end - _FARTHEST_BACK), -1):
            symbol = i64(symbols[position])
            if symbol >= ASCII_END:
                return True
            if letter := i64(plain[symbol]):
                so_far = hashed(so_far, letter)
                verdict = i64(slots[_spread(so_far) & mask])
                if verdict & WHOLE and not _follows_lower_case(symbols, position):
                    return True
                if not verdict & PART:
                    return False
        return end >= _FARTHEST_BACK

    def extended(self, so_far: i64, code: i64) -> i64:
        """The hash with one more letter or digit, as it stands in a text."""
        if code < ASCII_END:
            return hashed(so_far, PLAIN_ASCII[code])
        return self._extended_beyond_ascii(so_far, code)

    def _extended_beyond_ascii(self, so_far: i64, code: i64) -> i64:
        letters = plain_form(code)
        for letter in letters[::-1] if self._is_backward else letters:
            so_far = hashed(so_far, ord(letter))
        return so_far

    def says(self, so_far: i64) -> i64:
        return i64(self._slots[_spread(so_far) & self._mask])


def _spread(so_far: i64) -> i64:
    return so_far ^ so_far >> 13


def _follows_lower_case(symbols: bytes, position: i64) -> bool:
    """Whether a lower-case letter follows another, and so begins no word."""
    return symbols[position] >= ord("a") and position > 0 and ord("a") <= symbols[position - 1] <= ord("z")
