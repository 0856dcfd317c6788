"""Matches rules in plain text: one prefilter pass over all of a response's strings, then `regex`."""

from bisect import bisect_right
from collections.abc import Collection, Sequence
from itertools import accumulate

from leakguard import limits
from leakguard.errors import Withheld
from leakguard.hooks import Detector, Registry
from leakguard.policy import Policy, Rule
from leakguard.scan import jsontext, prefilter, spelling
from leakguard.scan.hits import Span, Via
from leakguard.scan.labels import LETTERS_ONLY, Labels
from leakguard.scan.marks import Marks
from leakguard.scan.parts import detector_for, validator_for
from leakguard.scan.patterns import Pattern
from leakguard.scan.regex_tree import project
from leakguard.scan.spelling import View
from leakguard.scan.vocabulary import Vocabulary

_JSON, _ESCAPES, _ENCODED, _FIRST_RULE = range(4)

Reading = tuple[int, tuple[View, ...]]
"""A text's index, and the views that lead from it to another spelling of it."""


class Matches:
    """What was found in a batch of texts, by their index."""

    __slots__ = ("json", "readings", "spans")

    def __init__(self) -> None:
        self.spans: dict[int, list[Span]] = {}
        self.json: list[int] = []
        """Texts that may hold JSON. They are not matched, but left to be taken apart."""
        self.readings: list[Reading] = []


NOTHING = Matches()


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
        self._encoded = Pattern(spelling.ENCODED_CUE)
        numbered = [(_ENCODED, self._encoded), *enumerate((p for _, p in self.patterns), _FIRST_RULE)]
        entries = [(jsontext.CUE, _JSON, False), (spelling.ESCAPE_CUE, _ESCAPES, False)]
        for number, pattern in numbered:
            if trigger := pattern.trigger:
                entries += [(piece, number, trigger.farthest is None) for piece in trigger.expressions]
        self._prefilter = prefilter.for_expressions(tuple(entries))
        self._unlocated = {number for _, number, once in entries if once}
        self._untriggered = [number for number, pattern in numbered if pattern.trigger is None]
        self._reads_everything = bool(self._untriggered or self.detectors or self.labels.has_other_scripts)

    def find(self, texts: Sequence[str], *, split_json: bool = True, decodings: int = 0) -> Matches:
        joined = "\n".join(texts)
        if len(joined) > limits.MAX_TEXT:
            raise Withheld(f"the response has more than {limits.MAX_TEXT:,} characters of text")
        folds: dict[int, View] = {}
        if not joined.isascii():
            folds = {
                i: view
                for i, text in enumerate(texts)
                if not text.isascii() and (view := spelling.folded(text))
            }
            if folds:
                texts = [folds[index].text if index in folds else text for index, text in enumerate(texts)]
                joined = "\n".join(texts)
        data = project(f"\n{joined}\n")
        triggered = self._prefilter.scan(data)
        named = self.labels.prefilter.scan(data.translate(LETTERS_ONLY))
        if not (triggered or named or folds or self._reads_everything):
            return NOTHING
        matches = Matches()
        for index, (ends, names) in self._by_text(texts, triggered, named).items():
            if split_json and _JSON in ends:
                matches.json.append(index)
                continue
            spans, readings = self._confirm(texts[index], ends, names, decodings)
            if fold := folds.get(index):
                spans = [(*fold.original(start, end), *rest) for start, end, *rest in spans]  # type: ignore[misc]
            if spans:
                matches.spans[index] = spans
            if readings:
                matches.readings += [(index, (fold, *views) if fold else views) for views in readings]
        return matches

    def _by_text(
        self, texts: Sequence[str], triggered: prefilter.Hits, named: prefilter.Hits
    ) -> dict[int, tuple[dict[int, list[int]], prefilter.Hits]]:
        """For each text worth a look: where each trigger ends in it, and where each name does."""
        work: dict[int, tuple[dict[int, list[int]], prefilter.Hits]] = {}
        starts = list(accumulate([len(text) + 1 for text in texts], initial=1))
        last = len(texts) - 1
        everywhere = list(self._untriggered)
        for end, number in triggered:
            if number in self._unlocated:
                everywhere.append(number)
                continue
            index = min(bisect_right(starts, end - 1) - 1, last)
            if index >= 0:
                ends = (work.get(index) or work.setdefault(index, ({}, [])))[0]
                ends.setdefault(number, []).append(end - starts[index])
        for end, literal in named:
            index = bisect_right(starts, end - 1) - 1
            (work.get(index) or work.setdefault(index, ({}, [])))[1].append(
                (end - 1 - starts[index], literal)
            )
        if everywhere or self._reads_everything:
            for index in range(len(texts)):
                work.setdefault(index, ({}, []))[0].update({number: [] for number in everywhere})
        return work

    def _confirm(
        self, text: str, ends: dict[int, list[int]], names: prefilter.Hits, decodings: int
    ) -> tuple[list[Span], list[tuple[View, ...]]]:
        if self.labels.has_other_scripts and not text.isascii():
            names = sorted(names + self.labels.ends_in_other_scripts(text))
        spans = self.labels.find(text, names) if names else []
        views: list[View] = []
        for number, places in ends.items():
            if number >= _FIRST_RULE:
                rule, pattern = self.patterns[number - _FIRST_RULE]
                for start, end in pattern.around(text, places) if places else pattern.anywhere(text):
                    value = text[start:end]
                    if not (pattern.narrowed and self.marks.is_blank(value)):
                        spans.append((start, end, rule, value, Via.PATTERN))
            elif number == _ESCAPES:
                views += _escaped_lines(text, places)
            elif number == _ENCODED:
                runs = self._encoded.around(text, places)
                views += filter(None, (spelling.decoded(text, *run) for run in runs))
        for rule, detector in self.detectors:
            for start, end in detector(text):
                if not 0 <= start < end <= len(text):
                    raise Withheld(f"the detector of rule '{rule.id}' returned a span outside the text")
                spans.append((start, end, rule, text[start:end], Via.PATTERN))
        if spans and "[" in text:
            spans = outside(spans, self.marks.spans(text))
        readings = self._read_views(views, spans, decodings) if views else []
        return spans, readings

    def _read_views(self, views: list[View], spans: list[Span], decodings: int) -> list[tuple[View, ...]]:
        """Match the other spellings too, adding to `spans`."""
        if decodings >= limits.MAX_DECODINGS:
            return []
        inner = self.find([view.text for view in views], split_json=False, decodings=decodings + 1)
        for index, found in inner.spans.items():
            spans += [(*views[index].original(start, end), *rest) for start, end, *rest in found]  # type: ignore[misc]
        return [(view,) for view in views] + [(views[index], *deeper) for index, deeper in inner.readings]


def _escaped_lines(text: str, places: list[int]) -> list[View]:
    views = []
    end = -1
    for place in places:
        if place > end:
            start = text.rfind("\n", 0, place) + 1
            end = text.find("\n", place)
            end = len(text) if end < 0 else end
            view = spelling.unescaped(text, start, end)
            if len(view.text) != end - start:
                views.append(view)
    return views


def outside(spans: list[Span], marks: list[tuple[int, int]]) -> list[Span]:
    """Drop matches inside a placeholder or token."""
    starts = [start for start, _ in marks]
    return [
        span for span in spans if not ((n := bisect_right(starts, span[0])) and span[1] <= marks[n - 1][1])
    ]
