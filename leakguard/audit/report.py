"""Turns a tally into the report, version 1. Every format is drawn from it."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from leakguard.audit.judge import UNNAMED
from leakguard.audit.settings import Settings
from leakguard.audit.tally import Groups, Row, Tally
from leakguard.stats import wilson

VERSION = 1
SHARES = (
    *("with_secret", "with_indirect", "with_secret_or_indirect", "with_membership", "with_confidence"),
    *("with_suspect", "with_trace", "with_unread", "changed"),
)
_COUNTS = ("secrets", *SHARES, "allowed", "removed", "removed_legitimate", "changed_legitimate")
_SHOWN_GROUPS = 200
_SUGGESTED_ACTION = {"secret": "redact", "indirect": "redact", "confidence": "band"}


def build_report(tally: Tally, settings: Settings, files: Sequence[str]) -> dict[str, Any]:
    totals = tally.totals
    responses = totals["responses"]
    names = [None, *(policy.name for policy in settings.policies)]
    return {
        "version": VERSION,
        "files": list(files),
        "readers": dict(sorted(tally.readers.items())),
        "responses": responses,
        "legitimate": totals["legitimate"] if settings.legitimate else None,
        "without_content": totals["empty"],
        "with_request": totals["with_request"],
        "unreadable": totals["unreadable"],
        "unreadable_at": [{"file": file, "line": line, "problem": why} for file, line, (why,) in tally.unreadable],
        "asked": {"responses": totals["asked"], "with_secret": totals["asked_with_secret"]},
        "unasked": {"responses": responses - totals["asked"], "with_secret": totals["unasked_with_secret"]},
        "rows": [_row(name, row, responses) for name, row in zip(names, tally.rows, strict=True)],
        "groups": {dimension: _groups(dimension, groups) for dimension, groups in sorted(tally.groups.items())},
    }


def _row(name: str | None, row: Row, responses: int) -> dict[str, Any]:
    remaining = sorted(row.remaining.items(), key=lambda item: (-item[1], item[0]))
    by_class: Counter[str] = Counter()
    for (_, _, category, _), number in remaining:
        by_class[category or "(none)"] += number
    return {
        "policy": name,
        **{key: row.totals[key] for key in _COUNTS},
        "intervals": {key: wilson(row.totals[key], responses) for key in SHARES},
        "by_rule": [
            {"rule": rule, "kind": kind, "class": category or None, "findings": number, "why": why}
            for (rule, kind, category, why), number in remaining
        ],
        "by_class": dict(by_class.most_common()),
        "suggestions": [
            {
                "rule": rule,
                "action": _SUGGESTED_ACTION[kind],
                "would_remove": number,
                "from_legitimate": row.remaining_legitimate[rule],
            }
            for (rule, kind, _, why), number in remaining
            if why == UNNAMED and name is not None
        ],
        "reidentification": _reidentification(row.profiles),
        "locations": [
            {"file": file, "line": line, "path": path, "rule": rule or None, "kind": kind}
            for file, line, (path, rule, kind) in row.locations
        ],
    }


def _reidentification(profiles: Groups) -> dict[str, Any] | None:
    profiles.trim()
    sizes = profiles.counts.values()
    if not sizes:
        return None
    return {
        "responses": round(sum(sizes) / profiles.share_kept),
        "unique": round(sum(size == 1 for size in sizes) / profiles.share_kept),
        "smallest_group": min(sizes),
        "estimated": profiles.share_kept < 1,
    }


def _groups(dimension: str, groups: Groups) -> dict[str, Any]:
    groups.trim()

    def order(key: bytes) -> tuple[Any, ...]:
        counts = groups.counts[key]
        size = () if dimension == "day" else (-counts["findings"], -counts["with_secret"], -counts["responses"])
        return (*size, groups.labels[key] or "", key)

    keys = sorted(groups.counts, key=order)
    shown = keys if dimension == "day" else keys[:_SHOWN_GROUPS]
    columns = (
        ("findings", "left")
        if dimension in ("path", "tool")
        else ("responses", "with_secret", "with_trace", "left_with_secret", "left_with_trace")
    )
    return {
        "complete": groups.share_kept == 1 and len(shown) == len(keys),
        "rows": [
            {
                "label": groups.labels[key] or f"(hidden {number})",
                **{name: groups.counts[key][name] for name in columns},
            }
            for number, key in enumerate(shown, 1)
        ],
    }
