"""What the texts of one response hold, on its way from spans to hits: learnt, looked for again, and settled."""

from typing import Final

from mypy_extensions import mypyc_attr

from leakguard.core import hits, overlap, turns, walk
from leakguard.core.hits import Hit, Span
from leakguard.core.known import Known
from leakguard.core.matcher import Found
from leakguard.core.neighbours import may_uncover
from leakguard.core.objects import key_text
from leakguard.core.pieces import Words
from leakguard.core.walk import Text, Walk
from leakguard.findings import Kind

_LONG_TEXT: Final = 1 << 16


@mypyc_attr(acyclic=True)
class Matches:
    def __init__(self, walked: Walk) -> None:
        self._walk, self._scanner, self._exemption = walked, walked.scanner, walked.exemption
        self.found: dict[Text, Found] = {}
        self.may_uncover = False
        """Whether putting placeholders in the hits' places could make a match of what stands around them."""

    def keep_within(self, stretch: Words) -> None:
        for text, found in self.found.items():
            end = len(text.text) - stretch.tail
            found.spans = [span for span in found.spans if span.end > stretch.head and span.start < end]

    def teach(self, known: Known) -> None:
        """What a field or a label shows to be private is private everywhere in the response."""
        for hit in self._walk.hits:
            known.learn_secret(hit.value, hit.rule)
            turns.did_one()
        for text, found in self.found.items():
            for span in found.spans:
                turns.did_one()
                is_named = span.via == hits.LABEL or span.via == hits.HINT
                if is_named and not (self._exemption is not None and self._exemption.ground(_hit(span, text))):
                    known.learn_secret(span.value_in(text.text), span.rule)

    def add_copies(self, known: Known) -> None:
        self._add_keys_with_copies(known)
        copies: list[Span] = []
        for text in self._walk.texts:
            found = self.found.get(text) if self.found else None
            if found is None:
                known.add_copies(text.text, None, hits.NO_SPANS, copies)
            else:
                known.add_copies(text.text, found.symbols, found.spans, copies)
                if found.is_respelt:
                    copies += self._scanner.matcher.respelt_copies(text.text, known)
            if copies:
                found = self.found.setdefault(text, Found())
                found.spans += self._scanner.marks.outside(copies, text.text)
                copies = []
            turns.did_one()

    def _add_keys_with_copies(self, known: Known) -> None:
        keys = self._walk.keys
        if not keys or not known.find("\n".join([key_text(key) for key in keys])):
            return
        copies = {key for key in keys if known.find(key_text(key))}
        for box in self._walk.objects if copies else []:
            self._walk.texts += [Text(key_text(key), box, key, walk.KEY) for key in box.members if key in copies]
            turns.did_one()

    def settle(self, stretch: Words | None) -> None:
        for text, found in self.found.items():
            if found.spans and text.sort != walk.SPELT:
                self._settle(text, found, 0 if stretch is None else stretch.head)
            turns.did_one()
        for text, found in self.found.items():
            if text.sort == walk.SPELT:
                self._settle_spelt(text, found.spans)

    def _settle(self, text: Text, found: Found, first: int) -> None:
        """Turn one text's spans into hits that do not overlap, and do not begin before `first`."""
        weights, counts = self._scanner.weights, self._scanner.counts
        found.symbols = None
        standing = _hits_of(found.spans, text, first == 0 and len(text.string) > _LONG_TEXT)
        if len(standing) > 1 and not counts:
            standing = overlap.own_first(standing)
        if self._exemption is not None:
            parted = overlap.Parted(standing, self._exemption)
            standing = parted.standing
            self._walk.exempt.extend(_from(first, overlap.merged(parted.exempt, weights, text.string)))
        standing = (
            overlap.counted(standing, weights, text.string)
            if counts
            else overlap.merged(standing, weights, text.string)
        )
        if not (counts or self.may_uncover):
            self.may_uncover = may_uncover(text, standing, found, self._scanner.matcher)
        self._walk.hits.extend(_from(first, standing))

    def _settle_spelt(self, text: Text, spans: list[Span]) -> None:
        """Tokens that spell what the answer says go with it. Any that spell something else are a finding."""
        seen = {str(hit.value) for hit in self._walk.hits + self._walk.exempt}
        for span in spans:
            value = span.value_in(text.text)
            if span.rule.kind is Kind.SECRET and not any(value in other for other in seen):
                self._walk.hits.append(Hit(span.rule, value, span.via, text.box, text.key))
                return


def _hits_of(spans: list[Span], text: Text, is_long: bool) -> list[Hit]:
    """In order. The spans are freed as the hits are made."""
    hits.sort(spans)
    spans.reverse()
    made: list[Hit] = []
    while spans:
        span = spans.pop()
        hit = _hit(span, text)
        if is_long and span.spelling is None:
            hit.read_value_from(text.string)
        made.append(hit)
        turns.did_one()
    return made


def _hit(span: Span, text: Text) -> Hit:
    hit = Hit(span.rule, span.value_in(text.text), span.via, text.box, text.key)
    hit.start, hit.end, hit.in_key = span.start + text.offset, span.end + text.offset, text.sort == walk.KEY
    return hit


def _from(first: int, settled: list[Hit]) -> list[Hit]:
    if first:
        for hit in settled:
            hit.start = max(first, hit.start)
    return settled
