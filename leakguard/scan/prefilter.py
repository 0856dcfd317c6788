"""The Hyperscan pass: says where it is worth running `regex`."""

import threading
from functools import lru_cache

import hyperscan

from leakguard.scan.alphabet import TABLE, project

Hits = list[tuple[int, int]]


def _note(index: int, _start: int, end: int, _flags: int, hits: Hits) -> None:
    hits.append((end, index))


class Prefilter:
    def __init__(self, expressions: tuple[tuple[str, bool], ...]) -> None:
        self._local = threading.local()
        self._database = hyperscan.Database()
        self._database.compile(
            [expression.encode() for expression, _ in expressions],
            ids=list(range(len(expressions))),
            flags=[hyperscan.HS_FLAG_CASELESS * caseless for _, caseless in expressions],
        )

    def scan(self, text: str) -> Hits:
        """Each hit's end and index. The text is read with a space at each end, so offsets are one too high."""
        hits: Hits = []
        try:
            scratch = self._local.scratch
        except AttributeError:
            # Scratch space belongs to one thread.
            scratch = self._local.scratch = hyperscan.Scratch(self._database)
        padded = f" {text} "
        if text.isascii():
            self._database.scan(padded.encode().translate(TABLE), _note, 0, hits, scratch)  # type: ignore[arg-type]
            return hits
        readings = [padded]
        if "ı" in text or "İ" in text:
            # A caseless `i` also matches the two Turkish ones.
            readings.append(padded.replace("ı", "i").replace("İ", "I"))
        for reading in readings:
            self._database.scan(project(reading), _note, 0, hits, scratch)  # type: ignore[arg-type]
        return sorted(set(hits))


@lru_cache(maxsize=32)
def compiled(expressions: tuple[tuple[str, bool], ...]) -> Prefilter:
    """From pairs of an expression in the small alphabet, and whether it is caseless."""
    return Prefilter(expressions)
