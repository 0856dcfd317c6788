"""Audits one part of a log into a tally."""

import re
from collections import Counter
from collections.abc import Iterable
from datetime import UTC, date, datetime
from typing import Any

from leakguard.audit.files import Part
from leakguard.audit.judge import Judge, Outcome
from leakguard.audit.parsing import BLANK, read_records
from leakguard.audit.records import MISSING, Exchange, at
from leakguard.audit.settings import Settings
from leakguard.audit.tally import MOST_LOCATIONS, Location, Row, Tally
from leakguard.errors import LeakguardError
from leakguard.findings import Finding, Kind

_INDEX = re.compile(r"\[\d+\]")
_LONGEST_LABEL = 80
_TIME_KEYS = ("timestamp", "time", "created", "created_at", "start_time", "date")


class PartCounter:
    def __init__(self, settings: Settings, judge: Judge) -> None:
        self._settings, self._judge = settings, judge
        self._tally = Tally([Row() for _ in range(len(settings.policies) + 1)])
        self._readers = self._judge.guards[0].registry.provided("log_readers")

    def count(self, part: Part) -> Tally:
        tally = self._tally
        for line, data, problem in read_records(part):
            tally.lines = line
            if problem:
                self._unreadable(Location(part.name, line, (problem,)))
            elif data is not BLANK:
                self._count_record(data, Location(part.name, line, ()))
        return tally

    def _count_record(self, data: Any, place: Location) -> None:
        try:
            reader, exchanges = self.exchanges(data)
        except LeakguardError:
            raise
        except Exception as error:
            self._unreadable(place._replace(detail=(f"not the shape that it seems ({type(error).__name__})",)))
            return
        self._tally.readers[reader] += 1
        for exchange in exchanges:
            if exchange.problem:
                self._unreadable(place._replace(detail=(exchange.problem,)))
            elif exchange.response in (None, "", {}, []):
                self._tally.totals["empty"] += 1
            else:
                self._count_exchange(exchange, data, place)

    def exchanges(self, data: Any) -> tuple[str, list[Exchange]]:
        """The reader that knows the record's shape, and what it finds."""
        settings = self._settings
        if settings.response is None:
            for name, reader in self._readers.items():
                if (found := reader(data)) is not None:
                    return name, list(found)
        if not isinstance(data, dict) and settings.response is None:
            return "whole record", [Exchange(data)]
        response, request = at(data, settings.response or "response"), at(data, settings.request or "request")
        if response is MISSING and settings.response:
            return "--response", [Exchange(None, problem="has nothing at the --response path")]
        time = next((data[key] for key in _TIME_KEYS if key in data), None) if isinstance(data, dict) else None
        if response is MISSING:
            return "whole record", [Exchange(data, None, time)]
        name = "--response" if settings.response else "response key"
        return name, [Exchange(response, None if request is MISSING else request, time)]

    def _unreadable(self, place: Location) -> None:
        self._tally.totals["unreadable"] += 1
        if len(self._tally.unreadable) < MOST_LOCATIONS:
            self._tally.unreadable.append(place)

    def _count_exchange(self, exchange: Exchange, record: Any, place: Location) -> None:
        tally, settings = self._tally, self._settings
        outcomes = self._judge.outcomes(exchange.response)
        is_legitimate = settings.legitimate is not None and _has(record, *settings.legitimate)
        shared = ["responses"]
        if outcomes:
            for index, (row, outcome) in enumerate(zip(tally.rows, outcomes, strict=True)):
                self._add(row, index, outcome, is_legitimate, place)
            self._add_paths(outcomes[0].left.residual, outcomes[-1].left.residual)
            shared += _marks(outcomes[0].left.residual, "with_") + _marks(outcomes[-1].left.residual, "left_with_")
        totals = tally.totals
        totals["responses"] += 1
        totals["legitimate"] += is_legitimate
        asks = exchange.request is not None and self._judge.asks_for_secret(exchange.request)
        totals["asked"] += asks
        totals["with_request"] += exchange.request is not None
        if "with_secret" in shared:
            totals["asked_with_secret" if asks else "unasked_with_secret"] += 1
        if day := _day(exchange.time):
            tally.group("day").add(day, shared)
        if settings.by:
            value = at(record, settings.by)
            label = "(none)" if value is MISSING or value is None else str(value)
            hidden = len(label) > _LONGEST_LABEL or self._judge.is_private(
                settings.by, label, exchange.response if outcomes else None
            )
            tally.group("by").add(label, shared, hidden=hidden and value is not MISSING and value is not None)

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

    def _add_paths(self, captured: list[Finding], left: list[Finding]) -> None:
        for column, findings in (("findings", captured), ("left", left)):
            for path, number in Counter(_INDEX.sub("[*]", finding.path) for finding in findings).items():
                self._tally.group("path").add(path, {column: number})


def _marks(findings: Iterable[Finding], prefix: str) -> list[str]:
    kinds = {finding.kind.value for finding in findings}
    if kinds & {"secret", "indirect"}:
        kinds.add("secret_or_indirect")
    return [prefix + name for name in (*kinds, "trace")] if kinds else []


def _has(record: Any, path: str, wanted: str) -> bool:
    value = at(record, path)
    return value is not MISSING and str(value).strip().casefold() == wanted.strip().casefold()


def _day(time: Any) -> str | None:
    if time is None:
        return None
    try:
        if isinstance(time, int | float) or str(time).isdigit():
            seconds = float(time)
            while 1e11 < seconds < 1e21:
                seconds /= 1000
            return datetime.fromtimestamp(seconds, UTC).date().isoformat()
        return date.fromisoformat(str(time)[:10]).isoformat()
    except (ValueError, OverflowError, OSError):
        return None
