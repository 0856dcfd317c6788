"""Moves a citation's offsets along with the edits to the text that it points into."""

from bisect import bisect_left, bisect_right
from itertools import accumulate
from typing import Final

from leakguard.core.places import Key
from leakguard.core.splices import Splice, in_order, spliced
from leakguard.formats.shapes import Offsets, spelt_in

_BLOCK: Final = 1024


class _Bytes:
    """Offsets in a text's UTF-8, found without encoding all that comes before."""

    def __init__(self, text: str) -> None:
        self._blocks = [text[start : start + _BLOCK] for start in range(0, len(text) + 1, _BLOCK)]
        self._starts = list(accumulate([len(_encoded(block)) for block in self._blocks[:-1]], initial=0))

    def from_characters(self, offset: int) -> int:
        index = min(offset // _BLOCK, len(self._blocks) - 1)
        return self._starts[index] + len(_encoded(self._blocks[index][: offset - index * _BLOCK]))

    def to_characters(self, offset: int) -> int:
        index = bisect_right(self._starts, offset) - 1
        before = _encoded(self._blocks[index])[: offset - self._starts[index]]
        return index * _BLOCK + len(before.decode(errors="ignore"))


def _encoded(text: str) -> bytes:
    return text.encode(errors="replace")


class EditedText:
    def __init__(self, text: str, splices: list[Splice]) -> None:
        self._splices = in_order(splices)
        self._edited = spliced(text, self._splices)
        self._starts = [splice.start for splice in self._splices]
        growths = [len(splice.text) - (splice.end - splice.start) for splice in self._splices]
        self._shifts = list(accumulate(growths, initial=0))
        self._old_bytes, self._new_bytes = _Bytes(text), _Bytes(self._edited)

    def moved(self, pointer: dict[Key, object], offsets: Offsets) -> dict[Key, object]:
        """The new offsets and quote of a citation."""
        start_key, end_key = spelt_in(pointer, offsets.start), spelt_in(pointer, offsets.end)
        start, end = pointer.get(start_key) or 0, pointer.get(end_key)
        if type(start) is not int or type(end) is not int:
            return {}
        start, end = max(0, start), max(0, end)
        if offsets.in_bytes:
            start, end = self._old_bytes.to_characters(start), self._old_bytes.to_characters(end)
        start, end = self._shifted(start, is_end=False), self._shifted(end, is_end=True)
        changes: dict[Key, object] = {offsets.quote: self._edited[start:end]} if pointer.get(offsets.quote) else {}
        if offsets.in_bytes:
            start, end = self._new_bytes.from_characters(start), self._new_bytes.from_characters(end)
        return changes | {key: offset for key, offset in ((start_key, start), (end_key, end)) if pointer.get(key)}

    def _shifted(self, offset: int, *, is_end: bool) -> int:
        """An offset inside a replaced value moves to the replacement's edge."""
        before = bisect_left(self._starts, offset)
        if before and offset < (last := self._splices[before - 1]).end:
            return last.start + self._shifts[before - 1] + len(last.text) * is_end
        return offset + self._shifts[before]
