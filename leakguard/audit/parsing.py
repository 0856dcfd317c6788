"""Reads a log's records one at a time, so that memory does not grow with the log."""

import csv
import io
import json
import lzma
import re
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from typing import IO, Any

from leakguard import limits
from leakguard.audit.files import Part, open_part, size_of
from leakguard.audit.records import Record, opened
from leakguard.core import jsontext
from leakguard.errors import LeakguardError, needs_extra

_BLOCK = 1 << 20
_PART_BYTES = 1 << 22
_LINE_SUFFIXES = (".jsonl", ".ndjson")
_TABLE_SUFFIXES = (".csv", ".tsv", ".parquet")
_OPENS_DOCUMENT = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:\[\s*[{\[\"\]]|\{[ \t]*\r?\n|\[\s*\Z)")
_BETWEEN_RECORDS = re.compile(r"[\s,]*")
_TOO_LONG = f"longer than {limits.MAX_RECORD_BYTES:,} bytes"


def split(name: str) -> list[Part]:
    """Only plain JSON Lines can be entered in the middle. The parts are the same for any number of workers."""
    whole, size = Part(name), size_of(name)
    if not size or size <= _PART_BYTES or whole.is_compressed or whole.suffix in _TABLE_SUFFIXES:
        return [whole]
    with open_part(whole) as file:
        if _is_document(whole, head := file.read(4096)) or b"\0" in head:
            return [whole]
    return [Part(name, start, min(size, start + _PART_BYTES)) for start in range(0, size, _PART_BYTES)]


def read_records(part: Part, *, is_table: bool = False) -> Iterator[Record]:
    """Lines are numbered from the start of the part."""
    line = 0
    with open_part(part) as file, ExitStack() as stack:
        try:
            for record in _records(part, file, stack, is_table):
                line = record.line
                yield record
        except UnicodeDecodeError:
            yield Record(line + 1, None, "not UTF-8 text, so the rest of the file is unread; save it as UTF-8")
        except (OSError, EOFError, zlib.error, lzma.LZMAError, csv.Error) as error:
            yield Record(line + 1, None, f"the file is cut off or damaged from here ({type(error).__name__})")


def _records(part: Part, file: IO[bytes], stack: ExitStack, is_table: bool) -> Iterator[Record]:
    def as_text(file: IO[bytes]) -> IO[str]:
        return stack.enter_context(io.TextIOWrapper(file, "utf-8-sig", newline=""))

    if part.suffix == ".parquet":
        return _parquet_rows(part, file)
    if is_table or part.suffix in _TABLE_SUFFIXES:
        return _table_rows(part, as_text(file))
    if part.end is not None:
        return _lines(file, part.start, part.end)
    head = file.peek(4096)[:4096]  # type: ignore[attr-defined]
    if b"\0" in head:
        return iter([Record(1, None, "binary or UTF-16, not UTF-8 text; save it as UTF-8")])
    return _documents(as_text(file)) if _is_document(part, head) else _lines(file)


def _is_document(part: Part, head: bytes) -> bool:
    return part.suffix not in _LINE_SUFFIXES and _OPENS_DOCUMENT.match(head) is not None


def _lines(file: IO[bytes], position: int = 0, end: float = float("inf")) -> Iterator[Record]:
    if position:
        file.seek(position - 1)
        position += _skip_line(file) - 1
    number = 0
    while position < end and (line := file.readline(limits.MAX_RECORD_BYTES)):
        number += 1
        position += len(line)
        if len(line) == limits.MAX_RECORD_BYTES and not line.endswith(b"\n"):
            position += _skip_line(file)
            yield Record(number, None, _TOO_LONG)
            continue
        try:
            text = line.decode().lstrip("\ufeff")
            yield Record(number, jsontext.loads(text) if text.strip() else BLANK)
        except UnicodeDecodeError:
            yield Record(number, None, "not UTF-8 text")
        except (ValueError, RecursionError):
            yield Record(number, None, "not valid JSON")


BLANK: Any = object()
"""An empty line. It is reported only so that the next part's lines can be numbered."""


def _skip_line(file: IO[bytes]) -> int:
    length = 0
    while piece := file.readline(_BLOCK):
        length += len(piece)
        if piece.endswith(b"\n"):
            break
    return length


def _documents(file: IO[str]) -> Iterator[Record]:
    """The elements of an array, or documents that follow each other."""
    text, position, line, in_array = "", 0, 1, False
    more = True
    while True:
        start = _BETWEEN_RECORDS.match(text, position).end()  # type: ignore[union-attr]
        line += text.count("\n", position, start)
        position = start
        if text[position : position + 1] == ("]" if in_array else "["):
            position, in_array = position + 1, not in_array
            continue
        try:
            value, end = jsontext.KEEPING_DECODER.raw_decode(text, position)
        except (ValueError, RecursionError) as error:
            value, end = error, len(text)
        if end == len(text) and more and end - position <= limits.MAX_RECORD_BYTES:
            # Doubling keeps the repeated parsing of one long record linear.
            block = file.read(max(_BLOCK, end - position))
            text, position, more = text[position:] + block, 0, bool(block)
        elif not isinstance(value, Exception):
            yield Record(line, value)
            line, position = line + text.count("\n", position, end), end
        else:
            if position < len(text) or in_array:
                line += text.count("\n", position, value.pos) if isinstance(value, json.JSONDecodeError) else 0
                yield Record(line, None, "not valid JSON, or too long; the rest of the file is unread")
            return


def _table_rows(part: Part, file: IO[str]) -> Iterator[Record]:
    csv.field_size_limit(limits.MAX_RECORD_BYTES)
    skipped, heading = next(((n, line) for n, line in enumerate(file, 1) if line.strip(" ,;\t\r\n")), (0, ""))
    delimiter = max(",;\t", key=heading.count)
    names = [name.strip() for name in next(csv.reader([heading], delimiter=delimiter), [])]
    if len(set(filter(None, names))) < len(list(filter(None, names))):
        raise LeakguardError(f"{part.name}:{skipped}: two columns have the same name")
    rows = csv.reader(file, delimiter=delimiter, strict=True)
    line, is_first = skipped + 1, True
    for cells in rows:
        if any(cell.strip() for cell in cells):
            if not any(cells[len(names) :]) and not any(
                cell and not name for name, cell in zip(names, cells, strict=False)
            ):
                yield Record(line, {name: opened(cell) for name, cell in zip(names, cells, strict=False) if name})
            elif is_first:
                raise LeakguardError(f"{part.name}:{skipped}: the first line must name every column; remove any title")
            else:
                yield Record(line, None, "has more cells than the header")
            is_first = False
        line = skipped + rows.line_num + 1


def _parquet_rows(part: Part, file: IO[bytes]) -> Iterator[Record]:
    with needs_extra("logs", "reading Parquet"):
        import pyarrow
        import pyarrow.parquet

    number = 0
    try:
        for batch in pyarrow.parquet.ParquetFile(file).iter_batches(batch_size=256):
            for row in batch.to_pylist():
                number += 1
                yield Record(number, row)
    except pyarrow.ArrowException:
        yield Record(number + 1, None, "not valid Parquet from here")
