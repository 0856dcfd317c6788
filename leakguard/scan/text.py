"""Matches rules in plain text: one prefilter pass over all of a response's strings, then `regex`."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import accumulate

from leakguard import limits
from leakguard.errors import Withheld
from leakguard.hooks import Detector, Registry
from leakguard.policy import Policy, Rule
from leakguard.scan import jsontext, prefilter, spelling
from leakguard.scan.hits import Span, Via
from leakguard.scan.labels import Labels, Reach
from leakguard.scan.marks import Marks
from leakguard.scan.parts import detector_for, validator_for
from leakguard.scan.patterns import Pattern
from leakguard.scan.prefilter import Hits
from leakguard.scan.spelling import View
from leakguard.scan.triggers import Expression
from leakguard.scan.vocabulary import Meaning, Tier, Vocabulary

ESCAPES, _ENCODED = -1, -2

Reading = tuple[int, tuple[View, ...]]
"""A text's index, and the views that lead from it to another spelling of it."""
Signal = tuple[Sequence[int], Sequence[Meaning], Reach | None]
"""For a hit of the prefilter: the patterns that it triggers, what it means as a name, and that name's test."""


class Matches:
    """What was found in a batch of texts, by their index."""

    __slots__ = ("json", "readings", "spans")

    def __init__(self) -> None:
        self.spans: dict[int, list[Span]] = {}
        self.json: list[int] = []
        """Texts that may hold JSON. They are not matched, but left to be taken apart."""
        self.readings: list[Reading] = []


NOTHING = Matches()
_CLEAN: tuple[list[Span], list[tuple[View, ...]]] = ([], [])


class TextMatcher:
    def __init__(self, policy: Policy, active: Collection[Rule], vocabulary: Vocabulary, registry: Registry):
        self.marks = Marks(policy.rules, policy.terms)
        self.labels = Labels(vocabulary, active, policy.terms, self.marks)
        self.patterns = [
            (rule, Pattern(source, validator_for(rule, registry), rule.spec.context))
            for rule in active
            for source in rule.spec.patterns
        ]
        self.detectors: list[tuple[Rule, Detector]] = [
            (rule, detector_for(rule, registry)) for rule in active if rule.spec.detector
        ]
        numbers: dict[Expression, list[int]] = defaultdict(list)
        for number, (_, pattern) in enumerate(self.patterns):
            for literal in pattern.trigger.expressions if pattern.trigger else ():
                numbers[literal].append(number)
        literals = [*{**numbers, **self.labels.literals}]
        cues = [jsontext.CUE, spelling.ESCAPE_CUE, spelling.ENCODED_CUE]
        self.prefilter = prefilter.compiled((*((cue, False) for cue in cues), *literals))
        self.signals: list[Signal] = [((), (), None), ([ESCAPES], (), None), ([_ENCODED], (), None)]
        for literal in literals:
            meanings = self.labels.literals.get(literal, ())
            self.signals.append(
                (numbers.get(literal, ()), meanings, self.labels.reach_of(meanings) if meanings else None)
            )
        self._untriggered = [number for number, (_, pattern) in enumerate(self.patterns) if not pattern.trigger]
        self.reads_everything = bool(self._untriggered or self.detectors or self.labels.has_other_scripts)

    def find_in(self, text: str) -> Matches:
        """`find` for one string, with less to do where it is clean."""
        if self.reads_everything or len(text) > limits.MAX_TEXT or not text.isascii():
            return self.find([text])
        hits = self.prefilter.scan(text)
        return self._matches([text], {0: hits}, {}, True, 0) if hits else NOTHING

    def find(self, texts: Sequence[str], *, split_json: bool = True, decodings: int = 0) -> Matches:
        joined = "\n".join(texts)
        if len(joined) > limits.MAX_TEXT:
            raise Withheld(f"the response has more than {limits.MAX_TEXT:,} characters of text")
        folds: dict[int, View] = {}
        if not joined.isascii():
            folds = {i: view for i, text in enumerate(texts) if not text.isascii() and (view := spelling.folded(text))}
            if folds:
                texts = [folds[index].text if index in folds else text for index, text in enumerate(texts)]
                joined = "\n".join(texts)
        hits = self.prefilter.scan(joined)
        if not (hits or self.reads_everything):
            return NOTHING
        by_text = {0: hits} if len(texts) == 1 else _by_text(texts, hits)
        if self.reads_everything:
            by_text = {index: by_text.get(index, []) for index in range(len(texts))}
        return self._matches(texts, by_text, folds, split_json, decodings)

    def names_in(self, text: str) -> Iterator[Meaning]:
        """The fields and labels that the text mentions, whether or not a value follows."""
        for end, index in self.prefilter.scan(text):
            if any(meaning.tier is not Tier.HINT for meaning in self.signals[index][1]):
                yield from (m for m in self.labels.meanings_before(text, end - 2) if m.tier is not Tier.HINT)

    def _matches(
        self,
        texts: Sequence[str],
        by_text: dict[int, Hits],
        folds: dict[int, View],
        split_json: bool,
        decodings: int,
    ) -> Matches:
        matches = NOTHING
        for index, hits in by_text.items():
            found = self._confirm(texts[index], hits, split_json, decodings)
            if found is _CLEAN:
                continue
            if matches is NOTHING:
                matches = Matches()
            if found is None:
                matches.json.append(index)
                continue
            spans, readings = found
            if fold := folds.get(index):
                spans = [(*fold.original(start, end), *rest) for start, end, *rest in spans]  # type: ignore[misc]
            if spans:
                matches.spans[index] = spans
            if readings:
                matches.readings += [(index, (fold, *views) if fold else views) for views in readings]
        return matches

    def _confirm(
        self, text: str, hits: Hits, split_json: bool, decodings: int
    ) -> tuple[list[Span], list[tuple[View, ...]]] | None:
        """The matches and other spellings of one text; None if it may hold JSON."""
        signals = self.signals
        ends: dict[int, list[int]] = {number: [] for number in self._untriggered} if self._untriggered else {}
        names: list[tuple[int, Sequence[Meaning]]] = []
        for end, index in hits:
            numbers, meanings, reach = signals[index]
            if meanings and (reach is None or reach(text, end - 2)):
                names.append((end - 2, meanings))
            for number in numbers:
                if number in ends:
                    ends[number].append(end - 1)
                else:
                    ends[number] = [end - 1]
            if not index and split_json and jsontext.OBJECT.match(text, text.rfind("{", 0, end)):
                return None
        if self.labels.has_other_scripts and not text.isascii():
            names = sorted(names + self.labels.ends_in_other_scripts(text), key=lambda name: name[0])
        spans = self.labels.find(text, names) if names else []
        views: list[View] = []
        for number, places in ends.items():
            if number >= 0:
                rule, pattern = self.patterns[number]
                for start, end in pattern.around(text, places) if places else pattern.anywhere(text):
                    value = text[start:end]
                    if not (pattern.narrowed and self.marks.is_blank(value)):
                        spans.append((start, end, rule, value, Via.PATTERN))
            elif number == ESCAPES:
                views += spelling.escaped_lines(text, places)
            else:
                views += spelling.encoded_runs(text, places)
        for rule, detector in self.detectors:
            for start, end in detector(text):
                if not 0 <= start < end <= len(text):
                    raise Withheld(f"the detector of rule '{rule.id}' returned a span outside the text")
                spans.append((start, end, rule, text[start:end], Via.PATTERN))
        if not (spans or views):
            return _CLEAN
        if split_json and jsontext.may_hold_json(text):
            return None
        if spans and "[" in text:
            spans = outside(spans, self.marks.spans(text))
        return spans, self._read_views(views, spans, decodings) if views else []

    def _read_views(self, views: list[View], spans: list[Span], decodings: int) -> list[tuple[View, ...]]:
        """Match the other spellings too, adding to `spans`."""
        if decodings >= limits.MAX_DECODINGS:
            return []
        inner = self.find([view.text for view in views], split_json=False, decodings=decodings + 1)
        for index, found in inner.spans.items():
            spans += [(*views[index].original(start, end), *rest) for start, end, *rest in found]  # type: ignore[misc]
        return [(view,) for view in views] + [(views[index], *deeper) for index, deeper in inner.readings]


def _by_text(texts: Sequence[str], hits: Hits) -> dict[int, Hits]:
    """The hits of a joint scan, as if each text had been scanned alone."""
    starts = list(accumulate([len(text) + 1 for text in texts[:-1]], initial=0))
    by_text: dict[int, Hits] = {}
    for end, signal in hits:
        index = max(0, bisect_right(starts, end - 2) - 1)
        by_text.setdefault(index, []).append((end - starts[index], signal))
    return by_text


def outside(spans: list[Span], marks: list[tuple[int, int]]) -> list[Span]:
    """Drop matches inside a placeholder or token."""
    starts = [start for start, _ in marks]
    return [span for span in spans if not ((n := bisect_right(starts, span[0])) and span[1] <= marks[n - 1][1])]
