"""Reads a log into entries: one for each response, whatever shape its records have."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from leakguard.audit.files import Part
from leakguard.audit.joining import joined, whole
from leakguard.audit.parsing import BLANK, read_records, split
from leakguard.audit.records import MISSING, Exchange, at
from leakguard.audit.settings import Settings
from leakguard.audit.traces import responses_of
from leakguard.errors import LeakguardError
from leakguard.formats import Format, Formats
from leakguard.hooks import Registry

_TIME_KEYS = ("timestamp", "time", "created", "created_at", "createTime", "start_time", "date")
_MOST_WAITING_SPANS = 2_000
_MOST_WAITING_EVENTS = 50_000


class Entry(NamedTuple):
    exchange: Exchange
    line: int
    is_legitimate: bool = False
    group: str | None = None


def is_empty(response: Any) -> bool:
    return not response and type(response) not in (int, float, bool)


class LogReader:
    def __init__(self, settings: Settings, registry: Registry) -> None:
        self._settings = settings
        self._readers = list(registry.provided("log_readers").items())
        self._formats = registry.built.get(Formats) or Formats(registry.provided("formats"))
        self._traces: dict[str, list[Entry]] = {}
        self._waiting = self._streams_ended = 0
        self.used: Counter[str] = Counter()
        self.lines = 0

    def parts_of(self, name: str) -> list[Part]:
        """A log of traces stays whole, since a trace's spans may stand far apart."""
        parts = split(name)
        if len(parts) > 1:
            first = (record.data for record in islice(read_records(parts[0]), 20) if not record.problem)
            if any(exchange.trace for data in first for exchange in self._exchanges(data)):
                return [Part(name)]
        return parts

    def entries(self, part: Part) -> Iterator[Entry]:
        settings = self._settings
        for self.lines, data, problem in read_records(part):
            if problem:
                yield Entry(Exchange(None, problem=problem), self.lines)
            elif data is not BLANK:
                is_legitimate = settings.legitimate is not None and _has(data, *settings.legitimate)
                group = at(data, settings.by) if settings.by else None
                facts = self.lines, is_legitimate, None if group is MISSING or group is None else str(group)
                for exchange in self._exchanges(data):
                    if exchange.trace is None:
                        yield Entry(exchange, *facts)
                    else:
                        self._wait(Entry(exchange, *facts))
                while self._waiting > _MOST_WAITING_EVENTS:
                    yield from self._settle(next(iter(self._traces)))
        for trace in list(self._traces):
            yield from self._settle(trace)

    def _wait(self, entry: Entry) -> None:
        trace = str(entry.exchange.trace)
        self._traces[trace] = self._traces.pop(trace, [])
        self._traces[trace].append(entry)
        self._waiting += _weight(entry)

    def _settle(self, trace: str) -> Iterator[Entry]:
        entries = self._traces.pop(trace)
        self._waiting -= sum(map(_weight, entries))
        spans = [entry.exchange for entry in entries]
        try:
            if spans[0].role == "event":
                found = [(0, spans[0]._replace(response=joined([span.response for span in spans])))]
            else:
                found = list(responses_of(spans))
        except (LeakguardError, RecursionError):
            found = [(0, Exchange(None, problem="nested too deeply"))]
        return (entries[index]._replace(exchange=exchange) for index, exchange in found)

    def _exchanges(self, data: Any) -> list[Exchange]:
        try:
            name, found = self._recognised(data)
            exchanges = [
                one if type(one.response) is dict else one._replace(response=whole(one.response)) for one in found
            ]
        except Exception as error:
            return [Exchange(None, problem=f"not the shape that it seems to have ({type(error).__name__})")]
        self.used[name] += 1
        return exchanges or [Exchange(None)]

    def _recognised(self, data: Any) -> tuple[str, Any]:
        settings = self._settings
        if type(data) is not dict:
            return ("--response", self._by_path(data)) if settings.response else ("whole record", [Exchange(data)])
        if settings.response:
            return "--response", self._by_path(data)
        known = self._formats.of(data)
        if known and "request" not in data and not settings.request and known.is_answer and known.name != "mcp":
            return "provider body", [self._provider_exchange(data, known)]
        for name, reader in self._readers:
            if (found := reader(data)) is not None:
                return name, found
        if known is None and at(data, "response") is not MISSING:
            return "response key", self._by_path(data)
        request = at(data, settings.request) if settings.request else MISSING
        return "whole record", [Exchange(data, None if request is MISSING else request, _time(data))]

    def _provider_exchange(self, data: dict[str, Any], known: Format) -> Exchange:
        """A log may have one line for each event of a stream."""
        sort = str(data.get("object") or data.get("type"))
        is_last = data.get("done") is True or sort in ("message_stop", "message-end", "response.completed")
        trace = f"{known.name} {data.get('id') if sort.endswith('.chunk') else self._streams_ended}"
        is_event = data.get("done") is False or sort.endswith(".chunk") or _is_event_type(sort, known)
        if not (is_event or (is_last and trace in self._traces)):
            return Exchange(data, None, _time(data))
        self._streams_ended += is_last
        return Exchange(data, None, _time(data), trace, "event")

    def _by_path(self, data: Any) -> list[Exchange]:
        response, request = (
            at(data, self._settings.response or "response"),
            at(data, self._settings.request or "request"),
        )
        if response is MISSING:
            return [Exchange(None, problem="has nothing at the --response path")]
        return [
            Exchange(response, None if request is MISSING else request, _time(data) if type(data) is dict else None)
        ]


def _is_event_type(sort: str, known: Format) -> bool:
    return known.name != "openai-chat" and sort.startswith(
        ("response.", "message_", "message-", "content", "tool-", "citation-")
    )


def _weight(entry: Entry) -> int:
    return 1 if entry.exchange.role == "event" else _MOST_WAITING_EVENTS // _MOST_WAITING_SPANS


def _time(data: dict[str, Any]) -> Any:
    for key in _TIME_KEYS:
        if key in data:
            return data[key]
    return None


def _has(record: Any, path: str, wanted: str) -> bool:
    value = at(record, path)
    return value is not MISSING and str(value).strip().casefold() == wanted.strip().casefold()
