"""Another spelling of a stretch of text, with the way back to the original span."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable

from leakguard.core.splices import Splice


class View:
    def __init__(self, original: str, splices: list[Splice], start: int, end: int) -> None:
        self._shift = start
        self._splices = splices
        self._starts: list[int] = []
        """Where each replacement stands in `text`."""
        parts: list[str] = []
        position, length = start, 0
        for splice in splices:
            parts.append(original[position : splice.start])
            parts.append(splice.text)
            length += splice.start - position
            self._starts.append(length)
            length += len(splice.text)
            position = splice.end
        self.text = "".join(parts) + original[position:end]

    def original_start(self, start: int) -> int:
        """A span that touches a replaced piece takes all of it."""
        index = bisect_right(self._starts, start) - 1
        if index < 0:
            return start + self._shift
        splice = self._splices[index]
        beyond = start - self._starts[index] - len(splice.text)
        return splice.start if beyond < 0 else splice.end + beyond

    def original_end(self, end: int) -> int:
        index = bisect_left(self._starts, end) - 1
        if index < 0:
            return end + self._shift
        splice = self._splices[index]
        return splice.end + max(0, end - self._starts[index] - len(splice.text))


def rewritten(text: str, pieces: re.Pattern[str], plain: Callable[[str], str], start: int, end: int) -> View:
    found = [Splice(match.start(), match.end(), plain(match[0])) for match in pieces.finditer(text, start, end)]
    return View(text, found, start, end)
