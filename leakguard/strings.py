"""Strings with a mark of their own. They stand apart because a compiled module cannot subclass `str`."""


class Checked(str):
    """Text that a stream's window has filtered with more context than its event has."""

    __slots__ = ()


class Duplicate(str):
    """A key that its object already has. Equal only to itself, so both members stay in a dict."""

    __slots__ = ()
    __hash__ = object.__hash__

    def __eq__(self, other: object) -> bool:
        return self is other
