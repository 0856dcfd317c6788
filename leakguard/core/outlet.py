"""What a stream's windows need from the layers above them, and what they give back."""

from typing import Final

from leakguard import limits
from leakguard.core.doubts import Follower
from leakguard.core.hits import Hit
from leakguard.core.known import Known
from leakguard.core.pieces import Piece
from leakguard.core.places import Place
from leakguard.core.scanner import Scanner
from leakguard.core.splices import Splice, in_order
from leakguard.errors import Withheld

Release = tuple[str, str]
"""A piece of the input, and what leaves in its place."""

_LONG: Final = 1 << 14


class Outlet:
    """Acts on the settled pieces of one stream, and remembers the values that they reveal."""

    def __init__(self, scanner: Scanner, follower: Follower, known: Known | None, holds_all: bool) -> None:
        self.scanner, self.follower, self.known = scanner, follower, known
        self.holds_all = holds_all or follower.holds_all
        self.values_learnt = 0

    def hits_in(self, text: str, piece: Piece) -> list[Hit]:
        """Those that would be acted on. It leaves no record."""
        raise NotImplementedError

    def edits_to(self, text: str, piece: Piece) -> list[Splice]:
        raise NotImplementedError

    def filter_text(self, text: str, place: Place) -> str:
        """For a text that is complete."""
        raise NotImplementedError


class Window:
    def feed(self, text: str, released: list[Release]) -> None:
        raise NotImplementedError

    def close(self, released: list[Release]) -> None:
        raise NotImplementedError

    def within(self, place: Place) -> "Window":
        """A window for a string inside this one's JSON."""
        raise NotImplementedError


class Arrivals:
    """Gathers small pieces while much is held, since adding each to that would copy it each time."""

    def __init__(self) -> None:
        self._pieces: list[str] = []
        self.size = 0

    def add(self, text: str, held: int) -> bool:
        """Says whether it is time to take them."""
        self._pieces.append(text)
        self.size += len(text)
        if held + self.size > limits.MAX_HELD:
            raise Withheld(f"a stream would have to hold more than {limits.MAX_HELD:,} characters to be sure of them")
        return held < _LONG or self.size * 32 >= held

    def take(self) -> str:
        text = self._pieces[0] if len(self._pieces) == 1 else "".join(self._pieces)
        self._pieces.clear()
        self.size = 0
        return text


def add_releases(text: str, start: int, end: int, splices: list[Splice], released: list[Release]) -> None:
    """Each edit is a release of its own, so that what stands between two is never written anew."""
    for splice in in_order(splices):
        if splice.start > start:
            kept = text[start : splice.start]
            released.append((kept, kept))
        released.append((text[max(start, splice.start) : splice.end], splice.text))
        start = max(start, splice.end)
    if start < end:
        kept = text[start:end]
        released.append((kept, kept))
