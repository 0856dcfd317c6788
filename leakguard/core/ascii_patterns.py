"""The catalogue's patterns for the standard `re`, which matches short ASCII text in half the time of `regex`.

`re` has no time limit. So it gets no pattern of a user's, and only a short stretch of text; and a test shows that none
of these patterns can read one text in exponentially many ways.
"""

import re
import sys
from functools import lru_cache
from typing import Final

LONGEST_TEXT: Final = 2048
_IN_ASCII: Final = {r"\p{L}": "A-Za-z", r"\p{Latin}": "A-Za-z", r"\p{Lu}": "A-Z", r"\p{Ll}": "a-z", r"\p{N}": "0-9"}
_IN_ASCII[r"\s"] = r" \t-\r"
_ESCAPE: Final = re.compile(r"\\p\{\w+\}|\\.")
_SET_OR_ESCAPE: Final = re.compile(rf"\[\^?\]?(?:\\.|[^\]\\])*\]|{_ESCAPE.pattern}")
# Before this release, possessive repeats could match wrongly.
_IS_SOUND: Final = sys.version_info >= (3, 11, 5)


@lru_cache(maxsize=1024)
def for_ascii(source: str) -> re.Pattern[str] | None:
    """None if `re` cannot read it."""
    try:
        return re.compile(_SET_OR_ESCAPE.sub(_rewritten, source)) if _IS_SOUND else None
    except re.error:
        return None


def _rewritten(match: re.Match[str]) -> str:
    piece = match[0]
    if piece.startswith("["):
        return _ESCAPE.sub(lambda escape: _IN_ASCII.get(escape[0], escape[0]), piece)
    if piece == r"\S":
        return r"(?a:\S)"
    return f"[{_IN_ASCII[piece]}]" if piece in _IN_ASCII else piece
