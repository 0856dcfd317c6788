"""Judges a report against its gates."""

from collections.abc import Collection
from typing import Any

from leakguard.documents import counted

GATES = {
    "secret": "a secret",
    "indirect": "an indirect identifier",
    "membership": "a membership signal",
    "confidence": "a precise score",
    "suspect": "a suspect",
    "trace": "a trace",
    "unread": "something unread",
}
DEFAULT_GATES = ("secret", "unread")


def row_name(row: dict[str, Any]) -> str:
    return "as captured" if row["policy"] is None else str(row["policy"])


def judge(report: dict[str, Any], index: int, gates: Collection[str]) -> dict[str, Any]:
    row = report["rows"][index]
    failures = {
        gate: f"{row[f'with_{gate}']:,} of {counted(report['responses'], 'response')} with {what}"
        for gate, what in GATES.items()
        if gate in gates and row[f"with_{gate}"]
    }
    if "unread" in gates and report["unreadable"]:
        failures["unreadable"] = f"{counted(report['unreadable'], 'record')} that could not be read"
    if "regression" in gates and (worse := [c["measure"] for c in report.get("comparison", ()) if c["regression"]]):
        failures["regression"] = f"more than in the earlier report: {', '.join(worse)}"
    subject = "the log as captured" if row["policy"] is None else f"the row of policy '{row['policy']}'"
    if failures:
        sentence = f"Failed: {subject} has {'; '.join(failures.values())}."
    else:
        checked = " or ".join(GATES[gate] for gate in gates if gate in GATES)
        sentence = (
            f"Passed: {subject} has no response with {checked}." if checked else f"Passed: no gate fails {subject}."
        )
    return {
        "passed": not failures,
        "row": row_name(row),
        "gates": list(gates),
        "failed": list(failures),
        "sentence": sentence,
    }
