"""Says that a text is part of a stream, and which part."""

from leakguard.core.places import Key, Place


class Piece:
    def __init__(self, place: Place) -> None:
        self.place = place


class Words(Piece):
    """Prose. Its first `head` characters have left already and its last `tail` are unsettled: both are only context."""

    def __init__(self, place: Place, head: int, tail: int) -> None:
        super().__init__(place)
        self.head, self.tail = head, tail


class Element(Piece):
    """One value of a JSON array."""


class SomeMembers(Piece):
    """Members of a JSON object, without its braces."""

    def __init__(self, place: Place, earlier: dict[Key, object]) -> None:
        super().__init__(place)
        self.earlier = earlier
