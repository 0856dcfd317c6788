"""Finds values in text by the name that stands before them, or above them in a table."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cache, cached_property

import regex

from leakguard import limits
from leakguard.findings import Kind
from leakguard.policy import Rule
from leakguard.policy.names import unaccented, words
from leakguard.policy.rules import embeddable
from leakguard.scan import tables
from leakguard.scan.alphabet import project
from leakguard.scan.hits import Span, Via
from leakguard.scan.marks import Marks
from leakguard.scan.spelling import fold_pattern
from leakguard.scan.triggers import Expression
from leakguard.scan.vocabulary import Meaning, Tier, Vocabulary, german_ascii, is_beside

_LOOK_BACK = 72
_NAME_BEFORE = regex.compile(r"(?r)(?:[\p{L}\p{N}_'’/-]|[ .](?=[\p{L}\p{N}]))+")
_WRITTEN_WORD = re.compile(r"[^\W_]+")

Reach = Callable[[str, int], object]


class Labels:
    def __init__(
        self, vocabulary: Vocabulary, active: Collection[Rule], terms: Mapping[str, str], marks: Marks
    ) -> None:
        self._vocabulary, self._terms, self._marks = vocabulary, terms, marks
        self._active = frozenset(active)
        by_literal: dict[Expression, dict[Meaning, None]] = defaultdict(dict)
        self._other_scripts: list[str] = []
        for name, meaning in vocabulary.names:
            if meaning.rule in self._active and meaning.tier is not Tier.UNLESS and not meaning.needs_company:
                for literal in _literals(name, meaning.tier is Tier.HINT):
                    by_literal[literal][meaning] = None
                if not _spellings(name):
                    self._other_scripts.append(name)
        self.literals = {literal: tuple(meanings) for literal, meanings in by_literal.items()}
        """What to look for. Each ends one character after its name."""
        self._tails: dict[Meaning, regex.Pattern[str]] = {}
        self._reaches = {term: re.compile(terms[term]).match for term in ("hint-reach", "label-reach", "fact-reach")}

    def reach_of(self, meanings: Sequence[Meaning]) -> Reach | None:
        """A quick test of whether a value could follow. Only the catalogue's values are known to pass one."""
        if not all(rule.built_in for rule, _ in meanings):
            return None
        are_secret = {rule.kind is Kind.SECRET for rule, _ in meanings}
        if are_secret != {True}:
            return self._reaches["fact-reach"] if are_secret == {False} else None
        return self._reaches["hint-reach" if all(tier is Tier.HINT for _, tier in meanings) else "label-reach"]

    def ends_in_other_scripts(self, text: str) -> list[tuple[int, Sequence[Meaning]]]:
        """Names without Latin letters, which the prefilter cannot tell apart."""
        return [(match.end(), ()) for match in self._other_script_names.finditer(text)]

    @property
    def has_other_scripts(self) -> bool:
        return bool(self._other_scripts)

    @cached_property
    def _other_script_names(self) -> "regex.Pattern[str]":
        spelt = ("[ _.-]?".join(_WRITTEN_WORD.findall(name)) for name in self._other_scripts)
        return regex.compile("(?i)" + "|".join(sorted(spelt, key=len, reverse=True)))

    def find(self, text: str, ends: list[tuple[int, Sequence[Meaning]]]) -> list[Span]:
        """`ends` holds where each possible name ends, and what it may mean, if that is known."""
        spans: list[Span] = []
        done = table_end = -1
        for end, candidates in ends:
            if end == done:
                continue
            if end > table_end and (table := tables.under_header(text, end)):
                columns = {
                    column: self._of_header(header, table.headers) for column, header in enumerate(table.headers)
                }
                if table.has_header_row or sum(map(bool, columns.values())) > table.is_two_columns:
                    spans += self._in_table(text, table, columns)
                    table_end = table.end
            # Trying the value first spares most names the dearer look backwards.
            tried = {meaning: self._value_after(text, end, meaning) for meaning in candidates}
            if not tried or any(tried.values()):
                done = end
                for meaning in self.meanings_before(text, end):
                    if span := tried[meaning] if meaning in tried else self._value_after(text, end, meaning):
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

    def _of_header(self, header: str, headers: list[str]) -> list[Meaning]:
        meanings = [meaning for meaning in self._vocabulary.of_key(header) if meaning.rule in self._active]
        return [
            one for one in meanings if not one.needs_company or (one.rule.spec.value and is_beside(one.rule, headers))
        ]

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
        entries = f"{terms['quoted-value']}|{terms['element-value']}|{terms['value-opener']}(?P<value>{entry})"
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


def _literals(name: str, is_hint: bool) -> Iterator[Expression]:
    """A name may end a longer one, as in `userSsn`. A weak or short one must start a word, or a capital."""
    for spelt in _spellings(name):
        for ending in " .":
            if len(spelt) <= (7 if is_hint else 3):
                yield from (Expression.literal(opening + spelt + ending, True) for opening in " .[")
                if len(spelt) > 2 and spelt.isalpha():
                    yield Expression.literal(spelt.capitalize() + ending, False)
            else:
                yield Expression.literal(spelt + ending, True)


@cache
def _spellings(name: str) -> tuple[str, ...]:
    """The name's words joined or apart, with or without accents, in the prefilter's alphabet."""
    if name.isascii():
        forms = [words(name)]
    else:
        forms = [
            _WRITTEN_WORD.findall(form)
            for form in (name, name.replace("ı", "i"), unaccented(name), unaccented(german_ascii(name)))
        ]
    spellings = {name} if "." in name else set()
    for parts in forms:
        # The last two words find the place; what stands before them is read afterwards.
        ending = parts[-2:] if len("".join(parts[-2:])) >= 6 else parts
        spellings |= {"".join(ending), " ".join(ending)}
    projected = sorted({project(spelt).decode().lower() for spelt in spellings})
    return tuple(projected) if all(spelt.strip() for spelt in projected) else ()
