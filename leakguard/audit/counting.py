"""Audits one part of a log into a tally."""

import re
from collections.abc import Iterable
from datetime import UTC, date, datetime
from typing import Any

from leakguard.audit.files import Part
from leakguard.audit.judge import Judge, Outcome
from leakguard.audit.reading import Entry, LogReader, is_empty
from leakguard.audit.settings import Settings
from leakguard.audit.tally import MOST_LOCATIONS, Location, Row, Tally, digest
from leakguard.findings import Finding, Kind

_INDEX = re.compile(r"\[\d+\]")
_LONGEST_LABEL = 80


class PartCounter:
    def __init__(self, settings: Settings, judge: Judge) -> None:
        self._settings, self._judge = settings, judge
        self._tally = Tally([Row() for _ in range(len(settings.policies) + 1)])

    def count(self, part: Part) -> Tally:
        tally, reader = self._tally, LogReader(self._settings, self._judge.guards[0].registry)
        for number, entry in enumerate(reader.entries(part)):
            place = Location(part.name, entry.line, ())
            if entry.exchange.problem:
                tally.totals["unreadable"] += 1
                if len(tally.unreadable) < MOST_LOCATIONS:
                    tally.unreadable.append(place._replace(detail=(entry.exchange.problem,)))
            elif is_empty(entry.exchange.response):
                tally.totals["empty"] += 1
            elif self._count_entry(entry, place) and self._settings.second_opinion:
                tally.sample.append((digest(f"{part} {number}"), entry.exchange.response))
                if len(tally.sample) > 2 * self._settings.sample:
                    tally.keep_sample(self._settings.sample)
        tally.readers, tally.lines = reader.used, reader.lines
        return tally

    def _count_entry(self, entry: Entry, place: Location) -> bool:
        tally, totals, exchange = self._tally, self._tally.totals, entry.exchange
        outcomes = self._judge.outcomes(exchange.response)
        # What an agent's span adds to its models' output is mostly bookkeeping, and no response.
        if exchange.role == "relay" and not (
            outcomes and any(f.kind is not Kind.SUSPECT for f in outcomes[0].left.residual)
        ):
            return False
        shared = ["responses"]
        if outcomes:
            for index, (row, outcome) in enumerate(zip(tally.rows, outcomes, strict=True)):
                self._add(row, index, outcome, entry.is_legitimate, place)
            self._add_places(outcomes[0].left.residual, outcomes[-1].left.residual)
            shared += _marks(outcomes[0].left.residual, "with_") + _marks(outcomes[-1].left.residual, "left_with_")
        totals["responses"] += 1
        totals["legitimate"] += entry.is_legitimate
        asks = False
        if exchange.request is not None:
            asks = self._judge.asks_for_secret(exchange.request)
            totals.update(asked=asks, with_request=1)
        if "with_secret" in shared:
            totals["asked_with_secret" if asks else "unasked_with_secret"] += 1
        if exchange.time is not None and (day := _day(exchange.time)):
            tally.group("day").add(day, shared)
        if (path := self._settings.by) and entry.group is None:
            tally.group("by").add("(none)", shared)
        elif path and entry.group is not None:
            response = exchange.response if outcomes else None
            hidden = len(entry.group) > _LONGEST_LABEL or self._judge.is_private(path, entry.group, response)
            tally.group("by").add(entry.group, shared, hidden=hidden)
        return True

    def _add(self, row: Row, index: int, outcome: Outcome, is_legitimate: bool, place: Location) -> None:
        count, totals = outcome.left, row.totals
        totals.update(_marks(count.residual, "with_"))
        totals["with_unread"] += bool(count.unread)
        totals["allowed"] += len(count.allowed)
        for suffix in ("", "_legitimate") if is_legitimate else ("",):
            totals["removed" + suffix] += outcome.removed
            totals["changed" + suffix] += bool(outcome.removed)
        if count.profile:
            row.profiles.add_unlabelled(count.profile, 1)
        for finding in count.residual:
            totals["secrets"] += finding.kind is Kind.SECRET
            row.remaining[
                finding.rule,
                finding.kind.value,
                finding.category or "",
                self._judge.why_remains(finding, index),
            ] += 1
            row.remaining_legitimate[finding.rule] += is_legitimate
        if len(row.locations) < MOST_LOCATIONS:
            details = [(f.path, f.rule, f.kind.value) for f in count.residual] + [
                (p, "", "unread") for p in count.unread
            ]
            row.locations += [
                place._replace(detail=detail) for detail in details[: MOST_LOCATIONS - len(row.locations)]
            ]

    def _add_places(self, captured: list[Finding], left: list[Finding]) -> None:
        for column, findings in (("findings", captured), ("left", left)):
            for finding in findings:
                self._tally.group("path").add(_INDEX.sub("[*]", finding.path), (column,))
                if finding.tool:
                    self._tally.group("tool").add(finding.tool, (column,))


def _marks(findings: Iterable[Finding], prefix: str) -> list[str]:
    kinds = {finding.kind.value for finding in findings}
    if kinds & {"secret", "indirect"}:
        kinds.add("secret_or_indirect")
    return [prefix + name for name in (*kinds, "trace")] if kinds else []


def _day(time: Any) -> str | None:
    try:
        if isinstance(time, int | float) or str(time).isdigit():
            seconds = float(time)
            while 1e11 < seconds < 1e21:
                seconds /= 1000
            return datetime.fromtimestamp(seconds, UTC).date().isoformat()
        return date.fromisoformat(str(time)[:10]).isoformat()
    except (ValueError, OverflowError, OSError):
        return None
