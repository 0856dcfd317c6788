"""Markdown and CSV tables in text, in which a header names every value below it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property

_WIDEST_HEADER = 2000
_REST_OF_CELL = re.compile(
    r"""(?:[ ]?\(?\w{1,10}\)?)?[ *_`"'.#]{0,40}(\||[,;\t](?=[\w ,;\t"'’/#().*`-]*+\r?\n)|\r?\n)"""
)
_HEADER_CELL = re.compile(r"[^\W\d][\w .'’/#()-]{0,60}|#|")
_RULER = re.compile(r"[ \t]*\|?[ :]*-+[ :]*(?:\|[ :]*-*[ :]*)*\r?\n")
_DECORATION = " \t\r*`\"'\ufeff"


@dataclass
class Table:
    text: str
    delimiter: str
    headers: list[str]
    start: int
    """Of the first row of values."""
    has_header_row: bool
    """Whether a ruler marks the first row as a header."""

    @property
    def is_two_columns(self) -> bool:
        """Without a ruler, two columns are as likely to be names beside their values."""
        return self.delimiter == "|" and sum(map(bool, self.headers)) == 2

    @cached_property
    def _rows(self) -> list[tuple[int, list[tuple[int, int]]]]:
        rows = []
        position = self.start
        while position < len(self.text):
            end = _line_end(self.text, position)
            cells = list(_cells(self.text, position, end, self.delimiter))
            if len(cells) < 2 or (self.delimiter != "|" and abs(len(cells) - len(self.headers)) > 1):
                break
            rows.append((end, cells))
            position = end + 1
        return rows

    @property
    def end(self) -> int:
        return self._rows[-1][0] if self._rows else self.start - 1

    @property
    def cells(self) -> Iterator[tuple[int, int, int]]:
        """Each value's column, start and end."""
        return ((column, *cell) for _, row in self._rows for column, cell in enumerate(row) if cell[0] < cell[1])


def under_header(text: str, name_end: int) -> Table | None:
    """The table, if the name that ends here is a cell of a header line."""
    after = _REST_OF_CELL.match(text, name_end)
    if after is None:
        return None
    end = text.find("\n", name_end, name_end + _WIDEST_HEADER)
    start = text.rfind("\n", max(0, name_end - _WIDEST_HEADER), name_end) + 1
    if end < 0 or end - start > _WIDEST_HEADER:
        return None
    line = text[start:end]
    delimiter = after[1] if after[1] in "|,;\t" else max("|\t;,", key=line.count)
    if delimiter not in line:
        return None
    headers = [text[first:last] for first, last in _cells(text, start, end, delimiter)]
    ruler = _RULER.match(text, end + 1) if delimiter == "|" else None
    if ruler is None and not all(_is_header(header) for header in headers):
        return None
    if delimiter != "|" and not (headers[-1] and text.find(delimiter, end, _line_end(text, end + 1)) > 0):
        return None
    return Table(text, delimiter, headers, ruler.end() if ruler else end + 1, bool(ruler))


def header_delimiter(line: str) -> str | None:
    """What would part the columns if this line were a table's header."""
    delimiter = max("|\t;,", key=line.count)
    if delimiter not in line or len(line) > _WIDEST_HEADER:
        return None
    cells = (line[first:last] for first, last in _cells(line, 0, len(line), delimiter))
    return delimiter if delimiter == "|" or all(map(_is_header, cells)) else None


def _is_header(cell: str) -> bool:
    return bool(_HEADER_CELL.fullmatch(cell)) and cell.count(" ") < 4


def _line_end(text: str, position: int) -> int:
    end = text.find("\n", position)
    return len(text) if end < 0 else end


@cache
def _cell_pattern(delimiter: str) -> re.Pattern[str]:
    quoted = "" if delimiter == "|" else r' *"(?:[^"]|"")*+"|'
    return re.compile(rf"(?:{quoted}\\\||[^{delimiter}])*+")


def _cells(text: str, start: int, end: int, delimiter: str) -> Iterator[tuple[int, int]]:
    """Each cell's span, without quotes, emphasis or padding."""
    while start <= end and (match := _cell_pattern(delimiter).match(text, start, end)):
        cell = match[0]
        # Three stars are a mask, not emphasis.
        decoration = _DECORATION.replace("*", "") if "***" in cell else _DECORATION
        first = start + len(cell) - len(cell.lstrip(decoration))
        yield first, first + len(cell.strip(decoration))
        start = match.end() + 1
