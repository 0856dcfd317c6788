"""A stream's findings: what was removed from it, and what is in the parts that have left."""

from typing import Final

from leakguard import limits
from leakguard.core.allow import Exemption
from leakguard.core.document import hits_in
from leakguard.core.hits import COPY, Hit
from leakguard.core.known import Known
from leakguard.core.pieces import Words
from leakguard.core.places import Place
from leakguard.count import Count, Counter
from leakguard.errors import Blocked
from leakguard.findings import Finding
from leakguard.pacing import let_threads_run
from leakguard.result import Tally

_UNCOUNTED_SIZE: Final = 1 << 18
_FREED_AT_ONCE: Final = 4096


class _Part:
    def __init__(self, output: object, exemption: Exemption | None, may_repeat: bool) -> None:
        self.output, self.exemption, self.may_repeat = output, exemption, may_repeat


class _SentText:
    """Kept after its count, since a value that is revealed later may stand in it."""

    def __init__(self, text: str, place: Place, exemption: Exemption | None) -> None:
        self.text, self.place, self.exemption = text, place, exemption
        self.hits_looked_for = -1
        """How many of the stream's hits had come when it was last read."""


class Accounts(Tally):
    def __init__(self, counter: Counter, known: Known | None) -> None:
        self._counter, self._known = counter, known
        self.hits: list[Hit] = []
        self.most_findings: int = limits.MAX_STREAM_FINDINGS
        self._seen: set[tuple[str, str]] = set()
        self._uncounted: list[_Part] = []
        self._uncounted_size = self._counted_hits = 0
        self._texts: list[_SentText] = []
        self._texts_size = 0
        self._count = Count([], [], [])
        self._counted_once: set[Finding] = set()

    def is_count_due(self) -> bool:
        """Whether `add` will soon count by itself, which takes too long for an event loop."""
        return self._uncounted_size > _UNCOUNTED_SIZE // 4

    def note_hits(self, hits: list[Hit], may_repeat: bool) -> None:
        for hit in hits[: max(0, self.most_findings - len(self.hits))]:
            identity = (hit.rule.id, str(hit.value))
            if not (may_repeat and identity in self._seen):
                self._seen.add(identity)
                self.hits.append(hit)

    def note_unread(self, place: Place, known: Known | None) -> None:
        if (path := self._path(place, known)) not in self._count.unread:
            self._count.unread.append(path)

    def note_fragment(self, place: Place, known: Known | None) -> None:
        self._list(self._count.residual, [self._counter.fragment_at(self._path(place, known))])

    def add(self, output: object, size: int, exemption: Exemption | None, may_repeat: bool) -> None:
        """Keep what left until it is counted: on first use, or sooner where memory would grow."""
        self._uncounted.append(_Part(output, exemption, may_repeat))
        self._uncounted_size += size
        if self._uncounted_size > _UNCOUNTED_SIZE:
            self.count_new_parts()

    def add_text(self, text: str, place: Place, exemption: Exemption | None) -> None:
        self._texts.append(_SentText(text, place, exemption))
        self._texts_size += len(text)
        while self._texts_size > limits.MAX_HELD or len(self._texts) > limits.MAX_WINDOWS:
            self._texts_size -= len(self._texts.pop(0).text)
        self.add(place.wrap(text), len(text), exemption, False)

    def refusal(self, hits: list[Hit]) -> Blocked:
        return self._counter.refusal(hits, self._known)

    def removed(self) -> list[Finding]:
        """Spans are left out, since a window's offsets are not the response's."""
        return [finding._replace(span=None) for finding in self._counter.acted_on(self.hits, self._known)]

    def count(self) -> Count:
        self.count_new_parts()
        self._count_late_copies()
        return self._count

    def count_new_parts(self) -> None:
        parts, self._uncounted, self._uncounted_size = self._uncounted, [], 0
        # Copies are looked for of what was removed from these parts, and from the last before them.
        recent = self.hits[max(0, self._counted_hits - limits.MAX_STREAM_VALUES) :]
        known = self._counter.to_look_for(recent, self._known) if parts else None
        self._counted_hits = len(self.hits)
        for text in self._texts:
            if text.hits_looked_for < 0:
                text.hits_looked_for = len(self.hits)
        for part in parts:
            found, unread = self._counter.count_with(part.output, known, part.exemption), self._count.unread
            unread.extend([path for path in found.unread if not (part.may_repeat and path in unread)])
            del unread[self.most_findings :]
            self._list(self._count.residual, self._fresh(found.residual, part.may_repeat))
            self._list(self._count.allowed, self._fresh(found.allowed, part.may_repeat))

    def _count_late_copies(self) -> None:
        """Those of values that were revealed only after a text had been counted."""
        late: dict[int, Known] = {}
        for text in self._texts:
            since, text.hits_looked_for = text.hits_looked_for, len(self.hits)
            if since == len(self.hits):
                continue
            if since not in late:
                late = {since: self._revealed_since(since)}
            if late[since].find(text.text):
                found = hits_in(self._counter.scanner, text.text, late[since], text.exemption, Words(text.place, 0, 0))
                rules = [hit.rule for hit in found if hit.via == COPY and late[since].find(str(hit.value))]
                path = self._path(text.place, late[since])
                self._list(self._count.residual, [self._counter.copy_at(path, rule) for rule in rules])

    def _revealed_since(self, first_hit: int) -> Known:
        earlier = self._counter.knowing(self.hits[:first_hit], self._known)
        later = self._counter.knowing(self.hits[first_hit:], earlier)
        later.base = None
        return later

    def _fresh(self, findings: list[Finding], may_repeat: bool) -> list[Finding]:
        if not may_repeat:
            return findings
        fresh = [finding for finding in findings if finding not in self._counted_once]
        if len(self._counted_once) < limits.MAX_STREAM_FINDINGS:
            self._counted_once.update(fresh)
        return fresh

    def _list(self, listed: list[Finding], findings: list[Finding]) -> None:
        listed.extend(findings[: max(0, self.most_findings - len(listed))])

    def _path(self, place: Place, known: Known | None) -> str:
        shown = [
            self._counter.shown_name(step, known) if isinstance(step, str) else step
            for step in place.steps
            if step != ""
        ]
        return "$" + "".join([f".{step}" if isinstance(step, str) else f"[{step}]" for step in shown])

    def forget_all(self) -> None:
        """Free the findings a few at a time, since Python lets no other thread run while it frees a list."""
        while self.hits or self._count.residual:
            del self.hits[-_FREED_AT_ONCE:]
            del self._count.residual[-_FREED_AT_ONCE:]
            let_threads_run()

    def forget_output(self) -> None:
        """For a response that is withheld before any of it has left."""
        self._uncounted, self._texts, self._texts_size, self._count = [], [], 0, Count([], [], [])
