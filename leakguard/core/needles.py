"""Values to look for again, by their letters and digits alone."""

from collections.abc import Iterator
from typing import Final

from mypy_extensions import mypyc_attr

from leakguard.core.tokens import escaped, unescaped
from leakguard.policy import Rule

_PAGES: Final = 1 << 14


@mypyc_attr(acyclic=True)
class Needle:
    def __init__(self, letters: str, rule: Rule, value: str, is_also_word: bool) -> None:
        self.letters, self.rule = letters, rule
        self.value = value
        """As first seen."""
        self.is_also_word = is_also_word
        """Such as Will or Rose: a copy only where it is written as a name, within a sentence."""


class Shelf:
    """Very many needles, written out as text. An object for each would take eight times the room."""

    def __init__(self) -> None:
        self._pages = [""] * _PAGES
        """By the hash of their letters. A needle is a line of three cells: its letters, its sort and its value.

        The value is left out where it is only the letters with a capital, as most parts of names are.
        """
        self._sorts: list[tuple[Rule, bool]] = []

    def add(self, needle: Needle) -> None:
        sort = (needle.rule, needle.is_also_word)
        if sort not in self._sorts:
            self._sorts.append(sort)
        value = "" if needle.value == needle.letters.title() else escaped(needle.value)
        line = f"\n{needle.letters}\t{self._sorts.index(sort)}\t{value}"
        self._pages[hash(needle.letters) % _PAGES] += line

    def get(self, letters: str) -> Needle | None:
        page = self._pages[hash(letters) % _PAGES]
        start = page.find(f"\n{letters}\t")
        if start < 0:
            return None
        end = page.find("\n", start + 1)
        return self._read(page[start + 1 : len(page) if end < 0 else end])

    def needles(self) -> Iterator[Needle]:
        for page in self._pages:
            for line in page.split("\n")[1:]:
                yield self._read(line)

    def _read(self, line: str) -> Needle:
        letters, sort, value = line.split("\t")
        rule, is_also_word = self._sorts[int(sort)]
        return Needle(letters, rule, unescaped(value, 0, len(value)) or letters.title(), is_also_word)
