"""One stream's memory: the values that it has revealed, and what was removed and left."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

from leakguard import limits
from leakguard.context import Context
from leakguard.count import Count, Counter
from leakguard.errors import Withheld
from leakguard.findings import Finding
from leakguard.redact import REMOVE
from leakguard.redact.redactor import Redactor
from leakguard.scan.allow import Allowance, exemption_for
from leakguard.scan.hits import Hit
from leakguard.scan.known import Known
from leakguard.scan.overlap import Exemption
from leakguard.stream.openers import Openers

_UNCOUNTED_SIZE = 1 << 18
_COUNTED_AT_ONCE = 1 << 17
_FREED_AT_ONCE = 4096


class Place(NamedTuple):
    """Where a window's text would stand in the whole response."""

    steps: tuple[str | int, ...] = ()
    tool: str | None = None

    def wrap(self, value: Any) -> Any:
        for step in reversed(self.steps):
            value = [value] if type(step) is int else {step: value}
        return value

    def unwrap(self, value: Any) -> str:
        """Empty if the text was removed, and a placeholder if a container around it became one."""
        for _ in self.steps:
            if isinstance(value, dict | list):
                value = next(iter(value.values() if isinstance(value, dict) else value), "")
        return str(value)


class Ledger:
    def __init__(
        self,
        redactor: Redactor,
        counter: Counter,
        openers: Openers,
        allowances: Sequence[Allowance],
        context: Context,
        known: Known | None,
        counted: Known | None,
    ) -> None:
        self.redactor, self.openers, self.known = redactor, openers, known
        self._counter, self._allowances, self._context, self._counted = counter, allowances, context, counted
        self._exemptions: dict[str | None, Exemption | None] = {}
        self._hits: list[Hit] = []
        self._seen: set[tuple[str, str]] = set()
        self._uncounted: list[tuple[Any, str | None, bool]] = []
        self._uncounted_size = self._counted_hits = 0
        self._most_findings = limits.MAX_STREAM_FINDINGS
        self._count = Count([], [], [])
        self._counted_once: set[object] = set()
        self.reply: str | None = None
        """What `uniform` puts in place of the whole response, once it has a finding."""
        self.is_uniform = redactor.is_uniform

    @property
    def is_count_due(self) -> bool:
        """Whether `sent` will soon count by itself, which takes too long for an event loop."""
        return self._uncounted_size > _UNCOUNTED_SIZE // 4

    @property
    def has_removed(self) -> bool:
        return bool(self._hits)

    def filter_text(self, text: str, place: Place, settled: int = 0, *, is_trial: bool = False) -> str:
        """Filter the text, of which the first `settled` characters have left already."""
        return place.unwrap(self.filter(place.wrap(text), place.tool, settled, is_trial=is_trial))

    def filter(
        self,
        piece: Any,
        tool: str | None = None,
        settled: int = 0,
        *,
        is_trial: bool = False,
        may_repeat: bool = False,
    ) -> Any:
        """The piece itself if it has no finding. A trial leaves no record."""
        output, hits, known = self.redactor.run(
            piece, self._context, self.known, self._exemption(tool), is_piece=True, settled=settled
        )
        if not hits:
            return piece
        if is_trial:
            return "" if output is REMOVE else output
        self._record(hits, may_repeat)
        if output is REMOVE:
            raise self._counter.refusal(hits, self._counted)
        if known is not None and len(known.needles) > (len(self.known.needles) if self.known else 0):
            self._learn(known)
        if self.is_uniform:
            self._find_reply(hits)
        return output

    def filter_aside(self, value: Any) -> Any:
        """For what leaves beside a body's content, such as a comment or a header."""
        output = self.filter(value, may_repeat=True)
        self.sent(output, len(value), may_repeat=True)
        return output

    def would_edit(self, piece: Any) -> bool:
        return self.filter(piece, is_trial=True) is not piece

    def without_values(self, piece: Any) -> Any:
        """A trial with nothing known or allowed, which shows where the piece's own values stand."""
        output, hits, _ = self.redactor.run(piece, self._context, None, None, is_piece=True)
        return output if hits else piece

    def note_reply(self, piece: Any) -> None:
        """Set `reply` if the piece calls for it, ahead of the piece's turn."""
        self._find_reply(self.redactor.run(piece, self._context, self.known, self._exemption(None), is_piece=True)[1])

    def _find_reply(self, hits: list[Hit]) -> None:
        for hit in hits:
            if (action := self.redactor.actions[hit.rule]).takes_response and action.finished:
                self.reply = action.apply(hit.value, hit.rule, self._context)

    def filter_whole(self, response: Any) -> Any:
        """For a body that is one response. It has an end, so all its findings are listed."""
        self._most_findings = sys.maxsize
        output, hits, known = self.redactor.run(response, self._context, self.known, self._exemption(None))
        self._hits += hits
        if output is REMOVE:
            raise self._counter.refusal(hits, self._counted)
        self.known = known or self.known
        self._uncounted.append((output, None, False))
        return output

    def _record(self, hits: list[Hit], may_repeat: bool) -> None:
        for hit in hits[: max(0, self._most_findings - len(self._hits))]:
            identity = (hit.rule.id, str(hit.value))
            if not (may_repeat and identity in self._seen):
                self._seen.add(identity)
                self._hits.append(hit)

    def _learn(self, known: Known) -> None:
        """An endless stream forgets the oldest values that it revealed, never those that the application named."""
        given = len(self._counted.needles) if self._counted else 0
        excess = len(known.needles) - given - limits.MAX_STREAM_VALUES
        for needle in list(islice(known.needles, given, given + max(0, excess))):
            del known.needles[needle]
        self.known = known.copy()

    def _exemption(self, tool: str | None) -> Exemption | None:
        if tool not in self._exemptions:
            context = replace(self._context, tool=tool) if tool else self._context
            self._exemptions[tool] = exemption_for(self._allowances, context)
        return self._exemptions[tool]

    def sent(self, output: Any, size: int, tool: str | None = None, *, may_repeat: bool = False) -> None:
        """Keep what left until it is counted: on first use, or sooner where memory would grow."""
        self._uncounted.append((output, tool, may_repeat))
        self._uncounted_size += size
        if self._uncounted_size > _UNCOUNTED_SIZE:
            self.count()

    def forget_all(self) -> None:
        """Free the findings a few at a time, since Python lets no other thread run while it frees a list."""
        for items in (self._hits, self._count.residual):
            while items:
                del items[-_FREED_AT_ONCE:]
        self.known = None

    def forget_output(self) -> None:
        """For a response that is withheld before any of it has left."""
        self._uncounted, self._count = [], Count([], [], [])

    def passed_unread(self, place: Place) -> None:
        if self.redactor.withholds_media:
            raise Withheld("the stream holds a file that cannot be read, and the policy has `pass_unread: none`")
        if (path := self._path(place)) not in self._count.unread:
            self._count.unread.append(path)

    def left_fragment(self, place: Place) -> None:
        """Count what may be part of a removed value. Only the window knows that the two stood side by side."""
        if len(self._count.residual) < self._most_findings:
            self._count.residual.append(self._counter.fragment_at(self._path(place)))

    def _path(self, place: Place) -> str:
        name = self._counter.shown_name
        steps = (
            f"[{step}]" if isinstance(step, int) else f".{name(step, self.known)}" for step in place.steps if step != ""
        )
        return "$" + "".join(steps)

    def count(self) -> Count:
        pending, self._uncounted, self._uncounted_size = self._uncounted, [], 0
        # Copies are looked for of what was removed from these parts, and from the last before them.
        recent = self._hits[max(0, self._counted_hits - limits.MAX_STREAM_VALUES) :]
        known = self._counter.to_look_for(recent, self._counted) if pending else None
        self._counted_hits = len(self._hits)
        for output, tool, may_repeat in pending:
            found = self._counter.count_with(output, known, self._exemption(tool))
            self._count.unread.extend(path for path in found.unread if not (may_repeat and path in self._count.unread))
            del self._count.unread[self._most_findings :]
            for mine, new in ((self._count.residual, found.residual), (self._count.allowed, found.allowed)):
                fresh = [item for item in new if not (may_repeat and item in self._counted_once)]
                mine += fresh[: max(0, self._most_findings - len(mine))]
                if may_repeat and len(self._counted_once) < limits.MAX_STREAM_FINDINGS:
                    self._counted_once.update(fresh)
        return self._count

    def removed(self) -> list[Finding]:
        """Spans are left out, since a window's offsets are not the response's."""
        return [finding._replace(span=None) for finding in self._counter.acted_on(self._hits, self._counted)]


class Outgoing:
    """Hands a window's output to the ledger, to be counted in long stretches."""

    def __init__(self, ledger: Ledger, place: Place) -> None:
        self._ledger, self._place = ledger, place
        self._parts: list[str] = []
        self._size = 0

    def add(self, text: str) -> None:
        self._parts.append(text)
        self._size += len(text)
        if self._size > _COUNTED_AT_ONCE:
            self.flush()

    def flush(self) -> None:
        if self._size:
            self._ledger.sent(self._place.wrap("".join(self._parts)), self._size, self._place.tool)
        self._parts, self._size = [], 0
