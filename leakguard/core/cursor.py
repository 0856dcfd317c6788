"""Small steps through a text, for the readers that come after a name. Each takes a position and gives the next."""

from typing import Final

from mypy_extensions import i64, mypyc_attr

from leakguard.letters import ALPHANUMERIC, ASCII_END, CharSet, traits_of

NOWHERE: Final[i64] = -1
"""The position after a step that could not be taken."""


_GROUPS: Final = 16


class Phrases:
    """A catalogue's list of words, such as `is|was|listed as`, to be found in any case."""

    def __init__(self, listed: str) -> None:
        self._by_start: list[list[str]] = [[] for _ in range(_GROUPS * _GROUPS)]
        for phrase in sorted([one.strip() for one in listed.lower().split("|")], key=len, reverse=True):
            for second in [ord(phrase[1])] if len(phrase) > 1 else list(range(_GROUPS)):
                self.like(ord(phrase[0]), second).append(phrase)

    def like(self, first: i64, second: i64) -> list[str]:
        """Those that may begin with these two characters, the longest first."""
        return self._by_start[(first & _GROUPS - 1) * _GROUPS + (second & _GROUPS - 1)]


@mypyc_attr(acyclic=True, free_list_len=1)
class Cursor:
    def __init__(self, text: str) -> None:
        self.text: Final = text
        self._length: Final[i64] = len(text)
        self.ran_out = False
        """Whether a step looked past the end of the text, so that more text could change what was read."""

    def code(self, position: i64) -> i64:
        """0 beyond either end."""
        if 0 <= position < self._length:
            return ord(self.text[position])
        self.ran_out |= position >= 0
        return 0

    def has(self, position: i64, chars: str) -> bool:
        return all(self.code(position + index) == ord(chars[index]) for index in range(i64(len(chars))))

    def skip(self, position: i64, chars: CharSet, most: i64) -> i64:
        end = position
        while end - position < most and chars.has(self.code(end)):
            end += 1
        return end

    def up_to(self, position: i64, stops: CharSet, most: i64) -> i64:
        end = position
        while end - position < most and not stops.has(self.code(end)) and end < self._length:
            end += 1
        return end

    def is_in_word(self, position: i64) -> bool:
        return traits_of(self.code(position)) & ALPHANUMERIC != 0

    def after_word(self, position: i64, most: i64) -> i64:
        end = position
        while end - position < most and (self.is_in_word(end) or self.code(end) == ord("_")):
            end += 1
        return end

    def after_phrase(self, position: i64, phrases: Phrases) -> i64:
        """After a space and the longest of the phrases that stands there."""
        if self.code(position) != ord(" "):
            return NOWHERE
        for phrase in phrases.like(self._lower(position + 1), self._lower(position + 2)):
            length: i64 = 0
            while length < len(phrase) and self._lower(position + 1 + length) == ord(phrase[length]):
                length += 1
            end = position + 1 + length
            if length == len(phrase) and not (self.is_in_word(end - 1) and self.is_in_word(end)):
                return end
        return NOWHERE

    def _lower(self, position: i64) -> i64:
        code = self.code(position)
        if code >= ASCII_END:
            return ord(chr(code).lower()[0])
        return code + 32 if ord("A") <= code <= ord("Z") else code
