"""One stream's memory: the values that it has revealed, and what was removed and left."""

import sys
from dataclasses import replace
from typing import Any, Final

from leakguard import limits
from leakguard.context import Context
from leakguard.core.allow import Exemption, exemption_for
from leakguard.core.document import hits_in
from leakguard.core.hits import Hit
from leakguard.core.known import Known
from leakguard.core.outlet import Outlet
from leakguard.core.pieces import Piece
from leakguard.core.places import Place
from leakguard.core.splices import REMOVE, Splice
from leakguard.engine import Engine
from leakguard.errors import Withheld
from leakguard.redact.redactor import Outcome
from leakguard.stream.accounts import Accounts

_COUNTED_AT_ONCE: Final = 1 << 17


class Ledger(Outlet):
    def __init__(self, engine: Engine, context: Context) -> None:
        request, redactor = engine.request(context), engine.redactor
        super().__init__(redactor.scanner, engine.follower(), request.filtered, redactor.is_uniform)
        self.redactor, self._engine, self._context = redactor, engine, context
        self._exemptions: dict[str | None, Exemption | None] = {None: request.exemption}
        self._revealed = redactor.scanner.knowing(request.filtered)
        self.accounts = Accounts(engine.counter, request.counted)
        self.reply: str | None = None
        """What `uniform` puts in place of the whole response, once it has a finding."""
        self.is_uniform = redactor.is_uniform

    def hits_in(self, text: str, piece: Piece) -> list[Hit]:
        exemption = self._exemption(piece.place.tool)
        return self.redactor.unfinished(hits_in(self.scanner, text, self.known, exemption, piece))

    def hits_of(self, part: object) -> list[Hit]:
        """Those that would be acted on. It leaves no record."""
        return self.redactor.unfinished(hits_in(self.scanner, part, self.known, self._exemption(None)))

    def own_hits_of(self, part: object) -> list[Hit]:
        """With nothing known or allowed, which shows where the part's own values stand."""
        return self.redactor.unfinished(hits_in(self.scanner, part))

    def edits_to(self, text: str, piece: Piece) -> list[Splice]:
        return self._act(text, piece.place.tool, piece, False).splices

    def filter_text(self, text: str, place: Place) -> str:
        return place.unwrap(self._act(place.wrap(text), place.tool, None, False).output)

    def filter(self, part: object, *, may_repeat: bool = False) -> Any:
        """The part itself if it has no finding."""
        outcome = self._act(part, None, None, may_repeat)
        return outcome.output if outcome.acted_on else part

    def filter_aside(self, value: Any) -> Any:
        """For what leaves beside a body's content, such as a comment or a header."""
        output = self.filter(value, may_repeat=True)
        self.sent(output, len(value), may_repeat=True)
        return output

    def filter_whole(self, response: str) -> str:
        """For a body that is one response. It has an end, so all its findings are listed."""
        self.accounts.most_findings = sys.maxsize
        outcome = self.redactor.run(response, self._context, self.known, self._exemption(None))
        self.accounts.hits += outcome.acted_on
        if outcome.output is REMOVE:
            raise self.accounts.refusal(outcome.acted_on)
        self.known = outcome.known
        self.sent(outcome.output, 0)
        return str(outcome.output)

    def note_reply(self, part: object) -> None:
        """Set `reply` if the part calls for it, ahead of the part's turn."""
        self._find_reply(self.hits_of(part))

    def sent(self, output: object, size: int, *, may_repeat: bool = False) -> None:
        self.accounts.add(output, size, self._exemption(None), may_repeat)

    def sent_text(self, text: str, place: Place) -> None:
        self.accounts.add_text(text, place, self._exemption(place.tool))

    def passed_unread(self, place: Place) -> None:
        if self.redactor.withholds_media:
            raise Withheld("the stream holds a file that cannot be read, and the policy has `pass_unread: none`")
        self.accounts.note_unread(place, self.known)

    def left_fragment(self, place: Place) -> None:
        """Count what may be part of a removed value. Only the window knows that the two stood side by side."""
        self.accounts.note_fragment(place, self.known)

    def _act(self, part: object, tool: str | None, piece: Piece | None, may_repeat: bool) -> Outcome:
        outcome = self.redactor.run(part, self._context, self.known, self._exemption(tool), piece, True)
        if outcome.acted_on:
            self.accounts.note_hits(outcome.acted_on, may_repeat)
            if outcome.output is REMOVE:
                raise self.accounts.refusal(outcome.acted_on)
            if outcome.known is not None and outcome.known is not self.known:
                self._learn(outcome.known)
            if self.is_uniform:
                self._find_reply(outcome.acted_on)
        return outcome

    def _find_reply(self, hits: list[Hit]) -> None:
        for hit in hits:
            if (action := self.redactor.actions[hit.rule]).takes_response and action.finished:
                self.reply = action.apply(hit.value, hit.rule, self._context)

    def _learn(self, new: Known) -> None:
        """An endless stream forgets the oldest values that it revealed, never those that the application named."""
        revealed = self.known = self._revealed
        for needle in new.own.all():
            revealed.add(needle)
        if revealed.own.count > 2 * limits.MAX_STREAM_VALUES:
            revealed.own = revealed.own.latest(limits.MAX_STREAM_VALUES)
        self.values_learnt += 1

    def _exemption(self, tool: str | None) -> Exemption | None:
        if tool not in self._exemptions:
            self._exemptions[tool] = exemption_for(self._engine.allowances, replace(self._context, tool=tool))
        return self._exemptions[tool]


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
            self._ledger.sent_text("".join(self._parts), self._place)
        self._parts, self._size = [], 0
