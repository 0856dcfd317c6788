"""The parts of a report. All their text is plain, and every renderer escapes it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple


class Heading(NamedTuple):
    text: str


class Code(NamedTuple):
    text: str


class Table(NamedTuple):
    columns: Sequence[str]
    rows: Sequence[Sequence[object]]
    brief: int | None = None
    """How many rows to show where there is no room to scroll."""

    def abridged(self) -> list[list[str]]:
        rows = [[cell_text(cell) for cell in row] for row in self.rows[: self.brief]]
        more = len(self.rows) - len(rows)
        return [*rows, [f"… {more:,} more", *[""] * (len(self.columns) - 1)]] if more else rows

    def is_numeric(self, column: int) -> bool:
        return all(isinstance(row[column], int | float) for row in self.rows)


class Bars(NamedTuple):
    """A chart of shares. Only HTML draws it, so a table must say the same."""

    labels: Sequence[str]
    series: Mapping[str, Sequence[float]]


class Curves(NamedTuple):
    """Curves of one share against another, on logarithmic axes. Only HTML draws them."""

    x_label: str
    y_label: str
    series: Mapping[str, Sequence[Sequence[float]]]


class Picture(NamedTuple):
    caption: str
    png_base64: str


Block = str | Heading | Code | Table | Bars | Curves | Picture


class Document(NamedTuple):
    title: str
    verdict: str
    passed: bool
    blocks: Sequence[Block]


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def cell_text(cell: object) -> str:
    return f"{cell:,}" if isinstance(cell, int) else printable(str(cell))


def printable(text: str) -> str:
    """Text from a log must not move the cursor, or start a new line of the report."""
    return text if text.isprintable() else "".join(char if char.isprintable() else "\ufffd" for char in text)
