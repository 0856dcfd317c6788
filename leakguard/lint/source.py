"""The files of one run, each read once."""

from bisect import bisect_right
from collections.abc import Collection
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import Any

from leakguard import limits
from leakguard.errors import LeakguardError
from leakguard.lint.tree import Position


class BrokenSchema(LeakguardError):
    def __init__(self, path: Path, line: int, problem: str) -> None:
        super().__init__(f"{path}:{line}: {problem}")


class Source:
    def __init__(self, path: Path, project: "Project") -> None:
        self.path, self.project = path, project
        self.parsed: dict[object, Any] = {}
        """For readers to keep their work in, under a key of their own."""

    @cached_property
    def text(self) -> str:
        if not self.path.is_file() or self.path.stat().st_size > limits.MAX_TEXT:
            raise BrokenSchema(self.path, 1, f"not a file of at most {limits.MAX_TEXT:,} bytes")
        try:
            return self.path.read_text("utf-8-sig")
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            raise BrokenSchema(self.path, line, "not UTF-8 text; save it as UTF-8") from None

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def _line_starts(self) -> list[int]:
        return list(accumulate((len(line) + 1 for line in self.lines), initial=0))

    def position(self, offset: int) -> Position:
        line = bisect_right(self._line_starts, offset)
        return Position(self.path, line, offset - self._line_starts[line - 1] + 1)


class Project:
    def __init__(self, response_classes: Collection[str] = (), *, skips_others: bool = False) -> None:
        self.skips_others = skips_others
        """Whether files that are no schema pass quietly."""
        self.response_classes = response_classes
        self.sources: dict[Path, Source] = {}

    def source(self, path: Path) -> Source:
        """Its path is relative to the working folder where it lies below that."""
        full = path.resolve()
        if full not in self.sources:
            self.sources[full] = Source(full.relative_to(Path.cwd()) if full.is_relative_to(Path.cwd()) else full, self)
        return self.sources[full]
