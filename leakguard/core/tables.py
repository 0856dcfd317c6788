"""Reads Markdown and CSV tables line by line. A header and each cell below it are a pair."""

from collections.abc import Iterable
from typing import Final

from librt.vecs import vec
from mypy_extensions import i64, u8

from leakguard.core import hits, turns
from leakguard.core.hits import Span
from leakguard.core.judge import Judge, Pair, holds
from leakguard.core.patterns import Extent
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


_SORTS: Final = vec[u8](bytes([_sort_of(chr(code)) for code in range(ASCII_END)]))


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
        # Without a ruler, two columns are as likely to be names beside their values.
        is_two_columns = delimiter == _PIPE and sum([1 for header in headers if header]) == 2
        self.has_rows = self.private_columns > is_two_columns and all(_is_header(header) for header in headers)


class TableReader:
    def __init__(self, judge: Judge) -> None:
        self._judge = judge
        self.table: Table | None = None
        """That which the next line may belong to."""

    def read(self, text: str, spans: list[Span]) -> None:
        has_pipes = "|" in text
        start = 0
        while (end := text.find("\n", start)) >= 0:
            if self.table is not None or _may_be_header(text, start, end, has_pipes):
                self.read_line(text, start, end, spans)
            start = end + 1
            turns.did_one()
        if self.table is not None:
            self.read_line(text, start, len(text), spans)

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
        self.table = self._table_under(text, start, end)

    def _take_ruler(self, table: Table, ruler: str) -> None:
        ruled = self._table_under(table.last_row, 0, len(table.last_row)) if table.last_row else table
        if ruled is not None:
            ruled.heading += ruler
            ruled.has_rows, ruled.may_have_ruler = True, False
        self.table = ruled

    def _table_under(self, text: str, start: int, end: int) -> Table | None:
        is_piped = text.find("|", start, end) >= 0
        if end - start > WIDEST_HEADER or not (is_piped or _begins_like_header(text, start, end)):
            return None
        delimiter = _delimiter_of(text, start, end)
        cells = _cells(text, start, end, delimiter)
        is_named = any(self._judge.may_be_key(text, first, last) for first, last in cells)
        if not is_named:
            # Its rows are still no headers.
            return Table(text[start:end] + "\n", delimiter, [], []) if delimiter == _PIPE else None
        headers = [text[first:last] for first, last in cells]
        if delimiter != _PIPE and not (headers[-1] and all(_is_header(header) for header in headers)):
            return None
        company = _Columns(headers)
        columns = [[one for one in self._judge.of_key(header) if holds(one, company)] for header in headers]
        table = Table(text[start:end] + "\n", delimiter, headers, columns)
        return table if table.has_rows or table.may_have_ruler else None

    def _read_row(self, table: Table, text: str, start: int, end: int, spans: list[Span] | None) -> bool:
        if table.delimiter == _PIPE and not table.private_columns:
            return text.find("|", start, end) >= 0
        cells = _cells(text, start, end, table.delimiter)
        if len(cells) < 2 or (table.delimiter != _PIPE and abs(len(cells) - len(table.columns)) > 1):
            return False
        if spans is not None:
            for (first, last), meanings in zip(cells, table.columns, strict=False):
                for meaning in meanings:
                    if self._fits(meaning, cell := text[first:last]):
                        spans.append(Span(first, last, meaning.rule, cell, hits.LABEL))
        return True

    def _fits(self, meaning: Meaning, cell: str) -> bool:
        if self._judge.marks.is_blank(cell):
            return False
        forms = self._judge.forms(meaning.rule)
        if forms.value.end_of_match(cell, 0) >= 0:
            return True
        return not meaning.is_hint and forms.entry.end_of_match(cell, 0) >= 0


def _may_be_header(text: str, start: int, end: int, has_pipes: bool) -> bool:
    """A quick test. A header is nothing without a line below it."""
    if start == end or end + 1 == len(text) or ord(text[end + 1]) == ord("\n"):
        return False
    if has_pipes and text.find("|", start, end) >= 0:
        return _begins_like_header(text, start, end) or _begins_like_ruler(text, end + 1)
    return _begins_like_header(text, start, end)


def _begins_like_ruler(text: str, start: i64) -> bool:
    while start < len(text) and _IN_RULER.has(code := ord(text[start])):
        if code == ord("-"):
            return True
        start += 1
    return False


def _delimiter_of(text: str, start: int, end: int) -> int:
    """The commonest."""
    best, most = _PIPE, 0
    for delimiter in _DELIMITERS:
        if (count := text.count(delimiter, start, end)) > most:
            best, most = ord(delimiter), count
    return best


def _begins_like_header(text: str, start: i64, end: i64) -> bool:
    """Whether a line has a delimiter, and no cell with more words or other marks than a header has."""
    sorts = _SORTS
    seen: i64 = 0
    last: i64 = 0
    words: i64 = 0
    for index in range(start, end):
        code: i64 = ord(text[index])
        sort = i64(sorts[code]) if code < ASCII_END else i64(_WORD)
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


def _cells(text: str, start: i64, end: i64, delimiter: i64) -> list[Extent]:
    cells: list[Extent] = []
    position, is_quoted = start, False
    for index in range(start, end):
        code = ord(text[index])
        if code == ord('"') and delimiter != _PIPE:
            is_quoted = not is_quoted and text.find('"', index + 1, end) >= 0
        elif code == delimiter and not is_quoted and not (code == _PIPE and text[index - 1 : index] == "\\"):
            cells.append(_bare(text, position, index))
            position = index + 1
    cells.append(_bare(text, position, end))
    return cells


def _bare(text: str, start: int, end: int) -> Extent:
    """Without quotes, emphasis or padding. Three stars are a mask, not emphasis."""
    kept = ord("*") if text.find("***", start, end) >= 0 else -1
    while start < end and _DECORATION.has(ord(text[start])) and ord(text[start]) != kept:
        start += 1
    while start < end and _DECORATION.has(ord(text[end - 1])) and ord(text[end - 1]) != kept:
        end -= 1
    return start, end
