"""Reads Markdown and CSV tables line by line. A header and each cell below it are a pair."""

from collections.abc import Iterable
from typing import Final

from mypy_extensions import i64

from leakguard.core import hits, turns
from leakguard.core.hits import Span
from leakguard.core.judge import Judge, Pair, holds
from leakguard.core.splices import Extent
from leakguard.core.symbols import of as symbols_of
from leakguard.core.vocabulary import Meaning
from leakguard.letters import ALPHANUMERIC, ASCII_END, DIGIT, CharSet, traits_of

WIDEST_HEADER: Final = 2000
_PIPE: Final = ord("|")
_DELIMITERS: Final = "|\t;,"
_IN_HEADER: Final = CharSet("_ .'’/#()-")
_DECORATION: Final = CharSet(" \t\r*`\"'\ufeff")
_IN_RULER: Final = CharSet("|-: \t\r")
_LONGEST_HEADER: Final = 61
_MOST_HEADER_WORDS: Final = 4

# What a character is to a header line.
_WORD: Final = 1
_DELIMITER: Final = 2
_FOREIGN: Final = 4


def _sort_of(char: str) -> int:
    if char in _DELIMITERS:
        return _DELIMITER
    if _DECORATION.has(ord(char)) and char != "'":
        return 0
    return _WORD if char.isalnum() or _IN_HEADER.has(ord(char)) else _FOREIGN


_SORTS: Final = bytes([_sort_of(chr(code)) for code in range(ASCII_END)]).ljust(256, bytes([_WORD]))
"""By symbol."""


class _Columns(Pair):
    def __init__(self, headers: list[str]) -> None:
        self._headers = headers

    def neighbours(self) -> Iterable[object]:
        return self._headers


class Table:
    """A line that may be a header. The next says whether it is."""

    def __init__(self, heading: str, delimiter: int, headers: list[str], columns: list[list[Meaning]]) -> None:
        self.heading = heading
        """Its lines above the rows."""
        self.last_row = ""
        """Of a table with no private column, where it may be the header of another."""
        self.start = 0
        """Within a stream."""
        self.delimiter, self.columns = delimiter, columns
        self.private_columns = sum([1 for meanings in columns if meanings])
        self.may_have_ruler = delimiter == _PIPE
        self.is_after_gap = False
        """Whether an empty line came last. Prose may follow one, so the next row has to be plainly a file's."""
        # Without a ruler, two columns are as likely to be names beside their values.
        is_two_columns = delimiter == _PIPE and sum([1 for header in headers if header]) == 2
        self.has_rows = self.private_columns > is_two_columns and all(_is_header(header) for header in headers)


class TableReader:
    def __init__(self, judge: Judge) -> None:
        self._judge = judge
        self.table: Table | None = None
        """That which the next line may belong to."""
        self._has_seen_header = False

    def read(self, text: str, symbols: bytes, spans: list[Span]) -> bool:
        """Says whether a line looked like a header."""
        has_pipes = "|" in text
        start: i64 = 0
        while (end := i64(text.find("\n", start))) >= 0:
            if self.table is not None or _may_be_header(symbols, start, end, has_pipes):
                self.read_line(text, start, end, spans)
            start = end + 1
            turns.did_one()
        if self.table is not None:
            self.read_line(text, start, len(text), spans)
        return self._has_seen_header

    def read_line(self, text: str, start: int, end: int, spans: list[Span] | None) -> None:
        """`spans` is None for a stream, which only follows where its tables are."""
        table = self.table
        if table is not None:
            may_be_ruler, table.may_have_ruler = table.may_have_ruler, False
            if (may_be_ruler or table.last_row) and _is_ruler(text, start, end):
                self._take_ruler(table, text[start : end + 1])
                return
            if table.has_rows and self._read_row(table, text, start, end, spans):
                table.last_row = "" if table.private_columns else text[start:end]
                return
        self.table = self._table_under(text[start:end])
        self._has_seen_header |= self.table is not None

    def _take_ruler(self, table: Table, ruler: str) -> None:
        ruled = self._table_under(table.last_row) if table.last_row else table
        if ruled is not None:
            ruled.heading += ruler
            ruled.has_rows, ruled.may_have_ruler = True, False
        self.table = ruled

    def _table_under(self, line: str) -> Table | None:
        if len(line) > WIDEST_HEADER:
            return None
        symbols = symbols_of(line)
        if not ("|" in line or _begins_like_header(symbols, 0, len(line))):
            return None
        delimiter = _delimiter_of(symbols)
        cells = _cells(line, symbols, delimiter)
        if not any(self._judge.may_be_key(symbols, first, last) for first, last in cells):
            # Its rows are still no headers.
            return Table(line + "\n", delimiter, [], []) if delimiter == _PIPE else None
        headers = [line[first:last] for first, last in cells]
        is_closed = headers[-1] != "" or (len(headers) > 2 and _is_tight(line, delimiter))
        if delimiter != _PIPE and not (is_closed and all(_is_header(header) for header in headers)):
            return None
        company = _Columns(headers)
        columns = [[one for one in self._judge.of_key(header) if holds(one, company)] for header in headers]
        table = Table(line + "\n", delimiter, headers, columns)
        return table if table.has_rows or table.may_have_ruler else None

    def _read_row(self, table: Table, text: str, start: int, end: int, spans: list[Span] | None) -> bool:
        if table.delimiter == _PIPE and not table.private_columns:
            return text.find("|", start, end) >= 0
        row = text[start:end]
        if table.delimiter != _PIPE and not table.is_after_gap and not row.strip():
            table.is_after_gap = True
            return True
        cells = _cells(row, symbols_of(row), table.delimiter)
        if len(cells) < 2 or (table.delimiter != _PIPE and abs(len(cells) - len(table.columns)) > 1):
            return False
        if table.is_after_gap and not (len(cells) == len(table.columns) and _is_tight(row, table.delimiter)):
            return False
        table.is_after_gap = False
        if spans is not None:
            for (first, last), meanings in zip(cells, table.columns, strict=False):
                for meaning in meanings:
                    if self._fits(meaning, row[first:last]):
                        spans.append(Span(start + first, start + last, meaning.rule, hits.LABEL))
        return True

    def _fits(self, meaning: Meaning, cell: str) -> bool:
        if self._judge.marks.is_blank(cell):
            return False
        forms = self._judge.forms(meaning.rule)
        if forms.value.end_of_match(cell, 0) >= 0:
            return True
        return not meaning.is_hint and forms.entry.end_of_match(cell, 0) >= 0


def _may_be_header(symbols: bytes, start: i64, end: i64, has_pipes: bool) -> bool:
    """A quick test. A header is nothing without a line below it."""
    if start == end or end + 1 == len(symbols) or symbols[end + 1] == ord("\n"):
        return False
    if has_pipes and _begins_like_ruler(symbols, end + 1) and _count(symbols, start, end, _PIPE):
        return True
    # Most lines of code, and those that lead to a list, fail at their last character.
    last = i64(symbols[end - 1])
    return _SORTS[last] != _FOREIGN and _begins_like_header(symbols, start, end)


def _is_tight(line: str, delimiter: int) -> bool:
    """As a file's lines are. Prose and code have a space after each comma."""
    return f"{chr(delimiter)} " not in line


def _begins_like_ruler(symbols: bytes, start: i64) -> bool:
    while start < len(symbols) and _IN_RULER.has(symbols[start]):
        if symbols[start] == ord("-"):
            return True
        start += 1
    return False


def _delimiter_of(symbols: bytes) -> int:
    """The commonest."""
    best, most = _PIPE, i64(0)
    for delimiter in _DELIMITERS:
        if (count := _count(symbols, 0, len(symbols), ord(delimiter))) > most:
            best, most = ord(delimiter), count
    return best


def _count(symbols: bytes, start: i64, end: i64, wanted: i64) -> i64:
    count: i64 = 0
    for index in range(start, end):
        count += i64(symbols[index]) == wanted
    return count


def _begins_like_header(symbols: bytes, start: i64, end: i64) -> bool:
    """Whether a line has a delimiter, and no cell with more words or other marks than a header has."""
    sorts = _SORTS
    seen: i64 = 0
    last: i64 = 0
    words: i64 = 0
    for index in range(start, end):
        sort = i64(sorts[i64(symbols[index])])
        words += sort & ~last & _WORD
        seen, last = seen | sort, sort
        if sort & _DELIMITER:
            words = 0
        if words > _MOST_HEADER_WORDS or sort & _FOREIGN:
            return False
    return seen & _DELIMITER != 0


def _is_header(cell: str) -> bool:
    if cell in ("", "#"):
        return True
    first = traits_of(ord(cell[0]))
    if first & DIGIT or not (first & ALPHANUMERIC or cell[0] == "_") or len(cell) > _LONGEST_HEADER:
        return False
    return cell.count(" ") < _MOST_HEADER_WORDS and all(_is_in_header(ord(char)) for char in cell)


def _is_in_header(code: int) -> bool:
    return traits_of(code) & ALPHANUMERIC != 0 or _IN_HEADER.has(code)


def _is_ruler(text: str, start: i64, end: i64) -> bool:
    return all(_IN_RULER.has(ord(text[index])) for index in range(start, end)) and text.find("-", start, end) >= 0


def _cells(line: str, symbols: bytes, delimiter: i64) -> list[Extent]:
    cells: list[Extent] = []
    start: i64 = 0
    is_quoted = False
    for index in range(i64(len(symbols))):
        symbol = i64(symbols[index])
        if symbol == ord('"') and delimiter != _PIPE:
            is_quoted = not is_quoted and line.find('"', index + 1) >= 0
        elif symbol == delimiter and not is_quoted and not (symbol == _PIPE and line[index - 1 : index] == "\\"):
            cells.append(_bare(line, start, index))
            start = index + 1
    cells.append(_bare(line, start, len(line)))
    return cells


def _bare(line: str, start: i64, end: i64) -> Extent:
    """Without quotes, emphasis or padding. Three stars are a mask, not emphasis."""
    kept = i64(ord("*")) if line.find("***", start, end) >= 0 else i64(-1)
    while start < end and _DECORATION.has(code := i64(ord(line[start]))) and code != kept:
        start += 1
    while start < end and _DECORATION.has(code := i64(ord(line[end - 1]))) and code != kept:
        end -= 1
    return start, end
