"""Values that show nothing, or less than they did: placeholders, tokens, masks and coarse values.

These forms are fixed here, apart from the actions, so that no action can declare its own output clean.
"""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from leakguard.policy import Rule
from leakguard.scan.objects import leaves

TOKEN = re.compile(r"\[(\w+)_(p1(?=_[a-z2-7]{16}\])|e1(?=_[a-z2-7]{28,}\]))_([a-z2-7]+)\]")
"""A pseudonym or an encrypted value: its placeholder's name, its format, and its body."""
_MARK = re.compile(rf"{TOKEN.pattern}|\[\w+\]")
_MASK = re.compile(r"[^*]*(\*{2,})[^*]*")
_PRECISE = re.compile(r"\.\d{3}|\de-\d")
_COARSE = re.compile(r"(?:19|20)\d\d|\d?0-\d?9|90\+|[A-Za-z0-9]{1,3}…")


class Marks:
    def __init__(self, rules: Iterable[Rule], terms: Mapping[str, str]) -> None:
        self._placeholders = {rule.placeholder for rule in rules}
        self._stands_in = re.compile(terms["stand-in"], re.IGNORECASE).fullmatch

    def is_blank(self, value: str) -> bool:
        """Whether the value is empty, or only stands in for one."""
        if "[" in value:
            value = _MARK.sub(lambda mark: "" if self._is_ours(mark) else mark[0], value)
        return self._stands_in(value) is not None

    def spans(self, text: str) -> list[tuple[int, int]]:
        return [mark.span() for mark in _MARK.finditer(text) if self._is_ours(mark)]

    def _is_ours(self, mark: re.Match[str]) -> bool:
        return (f"[{mark[1]}]" if mark[1] else mark[0]) in self._placeholders


def is_masked(value: str) -> bool:
    """Whether at least half of the value is one run of stars."""
    match = _MASK.fullmatch(value)
    return match is not None and 2 * len(match[1]) >= len(value)


def is_coarse_score(value: Any) -> bool:
    """Whether the scores are bands, labels, or numbers of at most two decimal places."""
    return _PRECISE.search(" ".join(leaves(value))) is None


def is_coarse(value: str) -> bool:
    """Whether the value is a year, a ten-year band or the start of a code."""
    return _COARSE.fullmatch(value) is not None
