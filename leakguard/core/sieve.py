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
_LARGEST: Final = 1 << 24
# By code, with one more entry for all that is beyond ASCII: 1 for a letter, 2 for a digit, 4 for what may be either.
_SORTS: Final = vec[u8](bytes([chr(code).isalpha() + 2 * chr(code).isdigit() for code in range(ASCII_END)] + [4]))
_PLAIN: Final = vec[u8](PLAIN_ASCII)
_FARTHEST_BACK: Final = 32
_KEEPS_WORD: Final = 3
_NO_INITIALS: Final = bytes(ASCII_END) + b"\xff"


def hashed(so_far: i64, code: i64) -> i64:
    return (so_far * 1021 + code) & _HASH_BITS


class Sieve:
    """It is asked letter by letter, so most words are dropped at their second or third."""

    def __init__(self, letters: int, is_backward: bool = False) -> None:
        size = 1024
        while size < min(letters * _SLOTS_PER_LETTER, _LARGEST):
            size *= 2
        self._slots = vec[u8](bytes(size))
        self._mask: i64 = size - 1
        self._is_backward = is_backward
        self._initials = vec[u8](_NO_INITIALS)
        self._room = size // 3 if size < _LARGEST else size * size

    def is_crowded(self) -> bool:
        return self._room < 0

    def add(self, squashed: str) -> i64:
        """Returns its hash."""
        slots, letters = self._slots, squashed[::-1] if self._is_backward else squashed
        so_far: i64 = 0
        for index in range(i64(len(letters))):
            slots[self._slot(so_far)] |= PART
            so_far = hashed(so_far, ord(letters[index]))
        slots[self._slot(so_far)] |= WHOLE
        self._room -= len(letters)
        if letters and (initial := ord(letters[0])) < ASCII_END:
            self._initials[initial] = self._initials[initial - 32 if initial >= ord("a") else initial] = 0xFF
        return so_far

    def hash_of(self, squashed: str) -> i64:
        so_far: i64 = 0
        for letter in squashed[::-1] if self._is_backward else squashed:
            so_far = hashed(so_far, ord(letter))
        return so_far

    def next_beginning(self, text: str, start: i64) -> i64:
        """The next letter or digit that a member begins with, unless it is plainly within a word.

        The text's length if there is none.
        """
        initials, sorts, length = self._initials, _SORTS, i64(len(text))
        last: i64 = 0
        for index in range(max(i64(0), start - 1), length):
            code: i64 = ord(text[index])
            if code > ASCII_END:
                code = ASCII_END
            sort = i64(sorts[code])
            if i64(initials[code]) & sort & ~last and index >= start:
                return index
            last = sort & _KEEPS_WORD
        return length

    def may_end_at(self, text: str, end: i64) -> bool:
        """For a sieve that reads backwards: whether a member could be the last words before this place."""
        slots, plain, mask = self._slots, _PLAIN, self._mask
        so_far: i64 = 0
        for position in range(end - 1, max(i64(-1), end - _FARTHEST_BACK), -1):
            code: i64 = ord(text[position])
            if code >= ASCII_END:
                return True
            if letter := i64(plain[code]):
                so_far = hashed(so_far, letter)
                verdict = i64(slots[_spread(so_far) & mask])
                if verdict & WHOLE and not _follows_lower_case(text, position, code):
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
        return i64(self._slots[self._slot(so_far)])

    def _slot(self, so_far: i64) -> i64:
        return _spread(so_far) & self._mask


def _spread(so_far: i64) -> i64:
    return so_far ^ so_far >> 13


def _follows_lower_case(text: str, position: i64, code: i64) -> bool:
    """Whether a lower-case letter follows another, and so begins no word."""
    return code >= ord("a") and position > 0 and ord("a") <= ord(text[position - 1]) <= ord("z")
