"""Values that show nothing, or less than they did: placeholders, tokens, masks and coarse values.

These forms are fixed here, apart from the actions, so that no action can declare its own output clean.
"""

import re
from bisect import bisect_right
from typing import Final

from leakguard.core.automaton import Automaton
from leakguard.core.expressions import Form
from leakguard.core.hits import Span
from leakguard.core.objects import leaves
from leakguard.core.splices import Extent, Splice, spliced
from leakguard.letters import ALPHANUMERIC, traits_at
from leakguard.policy import Policy
from leakguard.policy.rules import embeddable

TOKEN: Final = re.compile(r"\[(\w+)_(p1(?=_[a-z2-7]{16}\])|e1(?=_[a-z2-7]{28,}\]))_([a-z2-7]+)\]")
"""A pseudonym or an encrypted value: its placeholder's name, its format, and its body."""
_MARK: Final = re.compile(rf"{TOKEN.pattern}|\[\w+\]")
_MASK: Final = re.compile(r"[^*]*(\*{2,})[^*]*")
_PRECISE: Final = re.compile(r"\.\d{3}|\de-\d")
_COARSE: Final = re.compile(r"(?:19|20)\d\d|\d?0-\d?9|90\+|[A-Za-z0-9]{1,3}…")


class Marks:
    def __init__(self, policy: Policy, automaton: Automaton) -> None:
        self._placeholders = {rule.placeholder for rule in policy.rules}
        self._stand_in = Form(rf"(?i:{embeddable(policy.terms['stand-in'])})\Z", automaton)

    def is_blank(self, value: str) -> bool:
        """Whether the value is empty, or only stands in for one."""
        if "[" in value:
            if value in self._placeholders:
                return True
            value = spliced(value, [Splice(start, end, "") for start, end in self.extents(value)])
        return self._stand_in.is_all_of(value)

    def extents(self, text: str) -> list[Extent]:
        """Of the placeholders and tokens in a text."""
        if "[" not in text:
            return []
        marks = _MARK.finditer(text)
        return [mark.span() for mark in marks if (f"[{mark[1]}]" if mark[1] else mark[0]) in self._placeholders]

    def outside(self, spans: list[Span], text: str) -> list[Span]:
        """Drop the matches that lie inside a placeholder or token."""
        marks = self.extents(text) if any(_may_be_in_mark(text, span.start) for span in spans) else []
        if not marks:
            return spans
        starts, ends = [start for start, _ in marks], [end for _, end in marks]
        return [span for span in spans if not ((n := bisect_right(starts, span.start)) and span.end <= ends[n - 1])]


def _may_be_in_mark(text: str, start: int) -> bool:
    return text[start] == "[" or traits_at(text, start - 1) & ALPHANUMERIC != 0 or text[start - 1 : start] in ("[", "_")


def is_masked(value: str) -> bool:
    """Whether at least half of the value is one run of stars."""
    match = _MASK.fullmatch(value) if "**" in value else None
    return match is not None and 2 * len(match[1]) >= len(value)


def is_coarse_score(value: object) -> bool:
    """Whether the scores are bands, labels, or numbers of at most two decimal places."""
    return _PRECISE.search(" ".join(leaves(value))) is None


def is_coarse(value: str) -> bool:
    """Whether the value is a year, a ten-year band or the start of a code."""
    return _COARSE.fullmatch(value) is not None
