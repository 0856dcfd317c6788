"""Compiled code holds the GIL, so its long loops say how much they have done, and let other threads run in time."""

from typing import Final

from mypy_extensions import i64

from leakguard.pacing import let_threads_run

TURN: Final = 1 << 14
"""In characters read: well under a millisecond."""
_ONE_ITEM: Final = 32


class _Turn:
    def __init__(self) -> None:
        self.left: i64 = TURN


_CURRENT: Final = _Turn()


def did(characters: i64) -> None:
    _CURRENT.left -= characters
    if _CURRENT.left < 0:
        _CURRENT.left = TURN
        let_threads_run()


def did_one() -> None:
    """For a value, a name, a line or a match."""
    did(_ONE_ITEM)
