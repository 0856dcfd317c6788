"""Another spelling of a stretch of text, with the way back to the original span."""

import re
from collections.abc import Callable

from librt.strings import StringWriter
from librt.vecs import append, vec
from mypy_extensions import i32, i64

from leakguard.core import turns


class View:
    """Made by `replace`, from left to right, and then `finish`."""

    def __init__(self, original: str, start: int) -> None:
        self.text = ""
        self.original, self._written = original, StringWriter()
        self._start: i64 = start
        self.end: i64 = start
        """How far the original has been read."""
        # For each replacement that moves what follows it: where it starts and ends, in the original and in `text`.
        self._old_starts, self._old_ends = vec[i32](), vec[i32]()
        self._new_starts, self._new_ends = vec[i32](), vec[i32]()

    def replace(self, start: i64, end: i64, plain: str) -> None:
        self._written.write(self.original[self.end : start])
        if end - start != 1 or len(plain) != 1:
            self._old_starts, self._old_ends = append(self._old_starts, i32(start)), append(self._old_ends, i32(end))
            self._new_starts = append(self._new_starts, i32(len(self._written)))
            self._new_ends = append(self._new_ends, i32(len(self._written) + len(plain)))
        self._written.write(plain)
        self.end = end
        turns.did_one()

    def finish(self, end: int) -> "View":
        self._written.write(self.original[self.end : end])
        self.text, self._written = self._written.getvalue(), StringWriter()
        self.end = end
        return self

    def original_start(self, start: i64) -> i64:
        """A span that touches a replaced piece takes all of it."""
        index = self._last_starting_before(start + 1)
        if index < 0:
            return start + self._start
        beyond = start - i64(self._new_ends[index])
        return i64(self._old_starts[index]) if beyond < 0 else i64(self._old_ends[index]) + beyond

    def original_end(self, end: i64) -> i64:
        index = self._last_starting_before(end)
        if index < 0:
            return end + self._start
        return i64(self._old_ends[index]) + max(i64(0), end - i64(self._new_ends[index]))

    def _last_starting_before(self, position: i64) -> i64:
        low, high = i64(0), i64(len(self._new_starts))
        while low < high:
            middle = (low + high) // 2
            if i64(self._new_starts[middle]) < position:
                low = middle + 1
            else:
                high = middle
        return low - 1


def rewritten(text: str, pieces: re.Pattern[str], plain: Callable[[str], str], start: int, end: int) -> View:
    view = View(text, start)
    for match in pieces.finditer(text, start, end):
        view.replace(match.start(), match.end(), plain(match[0]))
    return view.finish(end)
