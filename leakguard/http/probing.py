"""Notices callers who probe a model. It keeps a few short hashes of each input, never the input."""

import json
import math
import random
import threading
from array import array
from collections import OrderedDict, deque
from collections.abc import Iterator
from functools import cache
from heapq import nsmallest
from operator import mul
from typing import Any

WINDOW = 200
NEAR_DUPLICATE_SHARE = 0.9
MEMBERSHIP_ANSWERS = 25
_MOST_CALLERS = 1000
_CELLS = 1 << 16
_SHINGLE, _SHINGLES_KEPT, _SHARED, _LONGEST_TEXT = 6, 24, 0.7, 600
_GRIDS, _DIRECTIONS, _CELL_SIZE, _LONGEST_VECTOR = 4, 6, 0.05, 1024
_DIGITS_ALIKE = str.maketrans("123456789", "0" * 9)
_INPUT_KEYS = ("messages", "contents", "input", "inputs", "prompt", "instances", "features", "query", "text")


class _History:
    def __init__(self) -> None:
        self.seen = bytearray(_CELLS)
        self.inputs: deque[tuple[array[int], bool]] = deque()
        self.answers: deque[bool] = deque(maxlen=WINDOW)
        self.near_duplicates = 0
        self.alerts: set[str] = set()

    def add(self, sketch: "array[int]", needed: float) -> None:
        is_near = sum(self.seen[cell] > 0 for cell in sketch) >= needed
        self.inputs.append((sketch, is_near))
        self._count(sketch, is_near, 1)
        if len(self.inputs) > WINDOW:
            self._count(*self.inputs.popleft(), -1)

    def _count(self, sketch: "array[int]", is_near: bool, step: int) -> None:
        self.near_duplicates += step * is_near
        for cell in sketch:
            self.seen[cell] += step


class ProbingMonitor:
    def __init__(self) -> None:
        self._callers: OrderedDict[str, _History] = OrderedDict()
        self._lock = threading.Lock()

    def observe(self, caller: str, request: bytes, told_membership: bool) -> list[str]:
        """The alerts that this exchange raises. One is raised again only after it has cleared."""
        sketch, needed = _sketch(request)
        with self._lock:
            history = self._callers[caller] = self._callers.get(caller) or _History()
            self._callers.move_to_end(caller)
            if len(self._callers) > _MOST_CALLERS:
                self._callers.popitem(last=False)
            if sketch:
                history.add(array("H", sketch), needed)
            history.answers.append(told_membership)
            signs = {
                "near-duplicates": len(history.inputs) == WINDOW
                and history.near_duplicates > NEAR_DUPLICATE_SHARE * WINDOW,
                "membership": history.answers.count(True) >= MEMBERSHIP_ANSWERS,
            }
            before, history.alerts = history.alerts, {name for name, holds in signs.items() if holds}
            return sorted(history.alerts - before)


def _sketch(request: bytes) -> tuple[set[int], float]:
    """An input's cells, and how many of them must have been seen for it to be a near-duplicate."""
    try:
        values = list(_leaves(_newest_input(json.loads(request))))
    except (ValueError, RecursionError):
        values = [request.decode(errors="replace")]
    numbers = [float(value) for value in values if type(value) in (int, float) and abs(value) < 1e100]
    if len(numbers) >= 2 and 2 * len(numbers) > len(values):
        return _vector_cells(numbers[:: math.ceil(len(numbers) / _LONGEST_VECTOR)]), 1
    text = " ".join(map(str, values))[-_LONGEST_TEXT:].casefold().translate(_DIGITS_ALIKE)
    shingles = {hash(text[start : start + _SHINGLE]) for start in range(max(len(text) - _SHINGLE + 1, bool(text)))}
    cells = {shingle % _CELLS for shingle in nsmallest(_SHINGLES_KEPT, shingles)}
    return cells, _SHARED * len(cells)


def _newest_input(body: Any) -> Any:
    """A chat repeats its system prompt and history in every request, so only its last turn is new."""
    given = next((body[key] for key in _INPUT_KEYS if key in body), body) if isinstance(body, dict) else body
    if isinstance(given, list) and given and isinstance(turn := given[-1], dict):
        return turn.get("content") or turn.get("parts") or turn
    return given


def _leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, dict):
        value = [item for key, item in value.items() if key not in ("type", "role", "model")]
    if isinstance(value, list):
        for item in value:
            yield from _leaves(item)
    elif value is not None:
        yield value


def _vector_cells(vector: list[float]) -> set[int]:
    """The cell that a few random projections fall in, on each of several shifted grids."""
    size = _CELL_SIZE * 2 ** round(math.log2(math.hypot(*vector) or 1))
    point = [sum(map(mul, vector, direction)) / size for direction in _directions()]
    return {
        hash((grid, size, *(math.floor(axis + grid / _GRIDS) for axis in point))) % _CELLS for grid in range(_GRIDS)
    }


@cache
def _directions() -> list[list[float]]:
    chance = random.Random(0)
    return [[chance.gauss() for _ in range(_LONGEST_VECTOR)] for _ in range(_DIRECTIONS)]
