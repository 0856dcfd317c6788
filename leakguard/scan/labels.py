"""Finds values in text by the name that stands before them, or above them in a table."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from functools import cache, cached_property
from itertools import product

import regex

from leakguard import limits
from leakguard.policy import Rule
from leakguard.policy.names import unaccented, words
from leakguard.policy.rules import embeddable
from leakguard.scan import prefilter, tables
from leakguard.scan.hits import Span, Via
from leakguard.scan.marks import Marks
from leakguard.scan.regex_tree import project
from leakguard.scan.spelling import fold_pattern
from leakguard.scan.vocabulary import Meaning, Tier, Vocabulary, german_ascii

LETTERS_ONLY = bytes(
    ord(chr(code).lower()) if code < 128 and chr(code).isalnum() else 32 for code in range(256)
)
"""Lowers the letters of projected text and blanks all punctuation, so that spelling styles look alike."""
_LOOK_BACK = 72
_NAME_BEFORE = regex.compile(r"(?r)(?:[\p{L}\p{N}_'’/-]|[ .](?=[\p{L}\p{N}]))+")
_WRITTEN_WORD = re.compile(r"[^\W_]+")


class Labels:
    def __init__(
        self, vocabulary: Vocabulary, active: Collection[Rule], terms: Mapping[str, str], marks: Marks
    ) -> None:
        self._vocabulary, self._terms, self._marks = vocabulary, terms, marks
        self._active = frozenset(active)
        by_literal: dict[bytes, dict[Meaning, None]] = defaultdict(dict)
        self._other_scripts: list[str] = []
        for name, meaning in vocabulary.names:
            if meaning.rule in self._active and meaning.tier is not Tier.UNLESS and not meaning.needs_company:
                for literal in _spellings(name):
                    by_literal[literal][meaning] = None
                if not _spellings(name):
                    self._other_scripts.append(name)
        self.prefilter = prefilter.for_literals(tuple(by_literal))
        self._candidates = [tuple(meanings) for meanings in by_literal.values()]
        self._tails: dict[Meaning, regex.Pattern[str]] = {}
        self._may_lead_to_value = re.compile(terms["label-reach"]).match

    def ends_in_other_scripts(self, text: str) -> list[tuple[int, int]]:
        """Names without Latin letters, which the prefilter cannot tell apart."""
        return [(match.end(), -1) for match in self._other_script_names.finditer(text)]

    @property
    def has_other_scripts(self) -> bool:
        return bool(self._other_scripts)

    @cached_property
    def _other_script_names(self) -> "regex.Pattern[str]":
        spelt = ("[ _.-]?".join(_WRITTEN_WORD.findall(name)) for name in self._other_scripts)
        return regex.compile("(?i)" + "|".join(sorted(spelt, key=len, reverse=True)))

    def find(self, text: str, ends: list[tuple[int, int]]) -> list[Span]:
        """`ends` holds where each possible name ends, and the literal that was seen there, or -1."""
        spans: list[Span] = []
        done = table_end = -1
        for end, literal in ends:
            if end == done or not self._may_lead_to_value(text, end):
                continue
            if end > table_end and (table := tables.under_header(text, end)):
                columns = {column: self._of_header(header) for column, header in enumerate(table.headers)}
                if table.has_header_row or sum(map(bool, columns.values())) > table.is_two_columns:
                    spans += self._in_table(text, table, columns)
                    table_end = table.end
            # Trying the value first spares most names the dearer look backwards.
            if literal < 0 or any(
                self._value_after(text, end, meaning) for meaning in self._candidates[literal]
            ):
                done = end
                for meaning in self.meanings_before(text, end):
                    if span := self._value_after(text, end, meaning):
                        spans.append(span)
        return spans

    def meanings_before(self, text: str, end: int) -> list[Meaning]:
        phrase = _NAME_BEFORE.match(text, max(0, end - _LOOK_BACK), end)
        if phrase is None:
            return []
        parts: list[str] = []
        name_starts = set()
        for chunk in phrase[0].replace(".", " ").split():
            name_starts.add(len(parts))
            parts += words(chunk)
        return self._usable(self._vocabulary.of_words(parts, name_starts))

    def _usable(self, meanings: list[Meaning]) -> list[Meaning]:
        return [meaning for meaning in meanings if meaning.rule in self._active and not meaning.needs_company]

    def _of_header(self, header: str) -> list[Meaning]:
        return self._usable(self._vocabulary.of_key(header))

    def _value_after(self, text: str, end: int, meaning: Meaning) -> Span | None:
        tail = self._tails.get(meaning) or self._tails.setdefault(meaning, _compiled(self.tail(meaning)))
        match = tail.match(text, end, None, False, False, limits.PATTERN_SECONDS)
        if match is None or self._marks.is_blank(match["value"]):
            return None
        via = Via.HINT if meaning.tier is Tier.HINT else Via.LABEL
        return (*match.span("value"), meaning.rule, match["value"], via)

    def tail(self, meaning: Meaning) -> str:
        """The pattern of what follows a name: a separator or a few linking words, then the value."""
        terms = {name: embeddable(term) for name, term in self._terms.items()}
        value, entry = self._shapes(meaning.rule)
        separator = terms["label-separator"]
        if meaning.tier is Tier.HINT:
            return f"(?:{separator}|{terms['label-short-link']}){terms['value-opener']}(?P<value>{value})"
        entries = (
            f"{terms['quoted-value']}|{terms['element-value']}|{terms['value-opener']}(?P<value>{entry})"
        )
        links = f"{separator}|{terms['label-short-link']}|{terms['label-long-link']}"
        return f"{separator}(?:{entries})|(?:{links}){terms['value-opener']}(?P<value>{value})"

    def _shapes(self, rule: Rule) -> tuple[str, str]:
        value = rule.spec.value or self._terms["id"]
        entry = rule.spec.entry or rule.spec.value or self._terms["any-entry"]
        return embeddable(fold_pattern(value)), embeddable(fold_pattern(entry))

    def _in_table(self, text: str, table: tables.Table, columns: dict[int, list[Meaning]]) -> Iterator[Span]:
        for column, start, end in table.cells:
            cell = text[start:end]
            for meaning in columns.get(column, ()):
                value, entry = self._shapes(meaning.rule)
                shape = _compiled(value if meaning.tier is Tier.HINT else f"{value}|{entry}")
                if not self._marks.is_blank(cell) and shape.match(cell, timeout=limits.PATTERN_SECONDS):
                    yield start, end, meaning.rule, cell, Via.LABEL


@cache
def _compiled(pattern: str) -> "regex.Pattern[str]":
    return regex.compile(pattern)


@cache
def _spellings(name: str) -> tuple[bytes, ...]:
    """The literals to look for: the name's words joined or apart, with or without accents."""
    if name.isascii():
        forms = [words(name)]
    else:
        forms = [
            _WRITTEN_WORD.findall(form) for form in (name, unaccented(name), unaccented(german_ascii(name)))
        ]
    literals = set()
    for parts in forms:
        gaps = len(parts) - 1
        for joints in product(("", " "), repeat=gaps) if gaps < 3 else ([""] * gaps, [" "] * gaps):
            spelt = "".join(part + joint for part, joint in zip(parts, (*joints, " "), strict=True))
            literals.add(project(spelt).translate(LETTERS_ONLY))
    return tuple(sorted(literals)) if all(literal.strip() for literal in literals) else ()
