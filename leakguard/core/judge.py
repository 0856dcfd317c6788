"""Decides what a pair means: a name with its value, in whatever syntax a reader found the two."""

from collections.abc import Iterable

from mypy_extensions import i64, mypyc_attr

from leakguard.core.automaton import Automaton
from leakguard.core.expressions import Form
from leakguard.core.marks import Marks
from leakguard.core.vocabulary import Meaning, Phrase, Tier, Vocabulary, endings_of
from leakguard.core.words import WordTable
from leakguard.policy import Policy, Rule


@mypyc_attr(allow_interpreted_subclasses=True)
class Pair:
    """What a reader can tell of a pair besides its name. As it stands here, it is one in prose: with no company."""

    def parents(self) -> Iterable[object]:
        """The names of what it stands under."""
        return ()

    def neighbours(self) -> Iterable[object]:
        return ()

    def has_form(self, rule: Rule) -> bool:
        """Whether the value is like the rule's `value`. True where that is tested later, or cannot be."""
        return True


def holds(meaning: Meaning, pair: Pair) -> bool:
    """Whether the pair is what its name could mean."""
    if meaning.is_hint:
        return pair.has_form(meaning.rule)
    if not meaning.needs_company or _includes(meaning.parents, pair.parents()):
        return True
    # A neighbour is weaker evidence than a parent, so the value has to look right too.
    return _includes(meaning.beside, pair.neighbours()) and (not meaning.rule.spec.value or pair.has_form(meaning.rule))


def _includes(wanted: frozenset[str], names: Iterable[object]) -> bool:
    return bool(wanted) and any(not wanted.isdisjoint(endings_of(name)) for name in names)


class Forms:
    """What a rule's values look like in text."""

    def __init__(self, value: Form, entry: Form) -> None:
        self.value = value
        self.entry = entry
        """Looser, for where the syntax says that a value follows."""


class Judge:
    def __init__(self, policy: Policy, active: Iterable[Rule], vocabulary: Vocabulary, automaton: Automaton) -> None:
        self._vocabulary, self._automaton = vocabulary, automaton
        self._active = set(active)
        self._terms = policy.terms
        self._forms: dict[Rule, Forms] = {}
        self._by_source: dict[str, Form] = {}
        self._in_prose = Pair()
        self._of_phrases: dict[Phrase, list[Meaning]] = {}
        self.marks = Marks(policy, automaton)

    def of_key(self, key: str) -> list[Meaning]:
        """For a name that stands alone, such as a member's key or a column's header."""
        # A key that was redacted to `[EMAIL]` does not make its value an address.
        if self.marks.extents(key):
            return []
        return [meaning for meaning in self._vocabulary.of_key(key) if meaning.rule in self._active]

    def may_be_key(self, symbols: bytes, start: i64, end: i64) -> bool:
        """A quick test, which passes wherever `of_key` finds a meaning in that stretch."""
        return start < end and self._vocabulary.may_end_key(symbols, end)

    def of_words_before(self, text: str, end: i64) -> list[Meaning] | None:
        """For a name in prose; None if none ends here."""
        phrase = self._vocabulary.before(text, end)
        if not phrase.meanings:
            return None
        meanings = self._of_phrases.get(phrase)
        if meanings is None:
            meanings = self._of_phrases[phrase] = [one for one in phrase.meanings if self._counts_in_prose(one)]
        return meanings if meanings else None

    def word_table(self) -> WordTable:
        """Of the names that count in prose."""
        names = {
            letters: name.last_words
            for letters, name in self._vocabulary.names.items()
            if any(self._counts_in_prose(meaning) for meaning in name.meanings)
        }
        return WordTable(names, self._terms["small-words"].split("|"))

    def _counts_in_prose(self, meaning: Meaning) -> bool:
        return meaning.rule in self._active and meaning.tier is not Tier.UNLESS and holds(meaning, self._in_prose)

    def forms(self, rule: Rule) -> Forms:
        forms = self._forms.get(rule)
        if forms is None:
            value, entry = rule.spec.value, rule.spec.entry or rule.spec.value
            forms = Forms(self._form(rule, value, "id"), self._form(rule, entry, "any-entry"))
            self._forms[rule] = forms
        return forms

    def _form(self, rule: Rule, own: str | None, default_term: str) -> Form:
        source = own or self._terms[default_term]
        return self._by_source.setdefault(source, Form(source, self._automaton, rule.built_in or not own))
