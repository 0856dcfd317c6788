"""Prometheus metrics, and one JSON log event a response. Neither holds a value."""

import json
import logging
from collections import Counter
from typing import Any

import prometheus_client

from leakguard.result import Result

log = logging.getLogger("leakguard")
_RESPONSES = prometheus_client.Counter(
    "leakguard_responses", "Responses, by what became of them.", ["outcome", "shadow"]
)
_FINDINGS = prometheus_client.Counter("leakguard_findings", "Findings, by their fate.", ["fate", "rule", "shadow"])
_ALERTS = prometheus_client.Counter("leakguard_alerts", "Signs of probing.", ["sign"])


def record(outcome: str, caller: str | None, result: Result[Any] | None, *, shadow: bool, reason: str = "") -> None:
    """`outcome` is `passed`, `changed`, `withheld`, `refused` or `skipped`."""
    mode = str(shadow).lower()
    _RESPONSES.labels(outcome, mode).inc()
    event: dict[str, Any] = {"event": "response", "outcome": outcome, "caller": caller, "shadow": shadow}
    if result is not None:
        for fate, findings in (("removed", result.removed), ("allowed", result.allowed), ("residual", result.residual)):
            event[fate] = Counter(finding.rule for finding in findings) if findings else {}
            for rule, number in event[fate].items():
                _FINDINGS.labels(fate, rule, mode).inc(number)
        event["unread"] = len(result.unread)
        if result.unread:
            _FINDINGS.labels("unread", "", mode).inc(len(result.unread))
    level = logging.WARNING if outcome == "withheld" else logging.INFO
    if log.isEnabledFor(level):
        log.log(level, json.dumps(event | {"reason": reason} if reason else event), extra={"leakguard": event})


def record_reply(caller: str | None, result: Result[Any], error: Exception | None, *, shadow: bool) -> None:
    outcome = "withheld" if error else "changed" if result.removed else "passed"
    record(outcome, caller, result, shadow=shadow, reason=str(error or ""))


def alert(sign: str, caller: str | None) -> None:
    _ALERTS.labels(sign).inc()
    event = {"event": "probing", "sign": sign, "caller": caller}
    log.warning(json.dumps(event), extra={"leakguard": event})
