"""Compares a report with an earlier one."""

import json
from pathlib import Path
from typing import Any

from leakguard.audit.report import SHARES, VERSION
from leakguard.errors import LeakguardError
from leakguard.stats import p_value

_MEASURES = [name for name in SHARES if name.startswith("with_")]
# Each measure is another chance to be fooled, so they share the 5%.
_SIGNIFICANCE = 0.05 / len(_MEASURES)


def read_report(file: Path) -> dict[str, Any]:
    try:
        report: dict[str, Any] = json.loads(file.read_bytes())
        is_valid = report["responses"] > 0 and all(
            type(row[name]) is int for row in report["rows"] for name in _MEASURES
        )
    except (ValueError, KeyError, TypeError):
        is_valid = False
    if not is_valid or report.get("version") != VERSION:
        raise LeakguardError(f"{file}: not a report of version {VERSION} from `leakguard audit --format json`")
    return report


def compared(earlier: dict[str, Any], report: dict[str, Any], *, is_captured: bool) -> list[dict[str, Any]]:
    """The judged row beside the earlier row of the same name, or else the earlier last one."""
    now = report["rows"][0 if is_captured else -1]
    before = next((row for row in earlier["rows"] if row["policy"] == now["policy"]), earlier["rows"][-1])
    changes = []
    for name in _MEASURES:
        old, new = before[name] / earlier["responses"], now[name] / report["responses"]
        chance = p_value(before[name], earlier["responses"], now[name], report["responses"])
        change = None if chance >= _SIGNIFICANCE else "worse" if new > old else "better"
        changes.append(
            {"measure": name, "before": old, "now": new, "p": chance, "change": change, "regression": change == "worse"}
        )
    return changes
