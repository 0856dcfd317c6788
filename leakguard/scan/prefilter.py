"""The Hyperscan pass: says where it is worth running `regex`."""

import threading
from collections.abc import Sequence
from functools import lru_cache

import hyperscan

Hits = list[tuple[int, int]]


def _note(index: int, _start: int, end: int, _flags: int, hits: Hits) -> None:
    hits.append((end, index))


class Prefilter:
    def __init__(self, expressions: Sequence[bytes], ids: Sequence[int], once: Sequence[bool], literal: bool):
        self._local = threading.local()
        self._database = None
        if expressions:
            self._database = hyperscan.Database()
            flags = [hyperscan.HS_FLAG_SINGLEMATCH * flag for flag in once]
            self._database.compile(list(expressions), ids=list(ids), flags=flags, literal=literal)

    def scan(self, data: bytes) -> Hits:
        """Each hit's end offset and id."""
        hits: Hits = []
        if self._database is not None:
            try:
                scratch = self._local.scratch
            except AttributeError:
                # Scratch space belongs to one thread.
                scratch = self._local.scratch = hyperscan.Scratch(self._database)
            self._database.scan(data, _note, 0, hits, scratch)  # type: ignore[arg-type]
        return hits


@lru_cache(maxsize=32)
def for_expressions(entries: tuple[tuple[str, int, bool], ...]) -> Prefilter:
    """From (expression, id, whether the first hit is enough)."""
    expressions = [expression.encode() for expression, _, _ in entries]
    return Prefilter(expressions, [entry[1] for entry in entries], [entry[2] for entry in entries], False)


@lru_cache(maxsize=32)
def for_literals(literals: tuple[bytes, ...]) -> Prefilter:
    """A hit's id is the literal's index."""
    return Prefilter(literals, range(len(literals)), [False] * len(literals), True)
