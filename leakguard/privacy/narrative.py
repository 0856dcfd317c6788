"""Judges a model audit, and says what it means."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

from leakguard.documents import Block, Curves, Document, Heading, Picture, Table

VERSION = 1
Report = dict[str, Any]


def judge(report: Report, policy: str | None, max_auc: float, max_tpr: float) -> dict[str, Any]:
    """An attack fails the model if it is above a limit beyond chance: its whole interval is."""
    rows = [row for row in report["rows"] if row["policy"] == policy]
    subject = "the unfiltered model" if policy is None else f"the model behind '{policy}'"
    if not rows:
        return {
            "passed": False,
            "policy": policy,
            "strongest": None,
            "sentence": f"Failed: no membership attack could run on {subject}.",
        }
    limits = {"auc_roc": max_auc, "tpr_at_1fpr": max_tpr}
    failing = [row for row in rows if any((row["intervals"][name] or [0])[0] > limit for name, limit in limits.items())]
    strongest = max(failing or rows, key=lambda row: (row["tpr_at_1fpr"] or 0, row["auc_roc"]))
    found = (
        ""
        if strongest["tpr_at_1fpr"] is None
        else f" and finds {strongest['tpr_at_1fpr']:.1%} of members at 1% false positives"
    )
    missing = sum(entry["policy"] == policy for entry in report.get("not_run", ()))
    sentence = (
        f"{'Failed' if failing else 'Passed'}: on {subject} the strongest attack, {strongest['attack']}, has an AUC of "
        f"{strongest['auc_roc']:.3f}{found}; the limits are {max_auc:g} and {max_tpr:.0%}."
    ) + f" {missing} more could not run." * bool(missing)
    return {"passed": not failing, "policy": policy, "strongest": strongest["attack"], "sentence": sentence}


def narrate(report: Report) -> Document:
    blocks = [*_membership(report), *_others(report)]
    return Document("leakguard model audit", report["verdict"]["sentence"], report["verdict"]["passed"], blocks)


def _name(row: Report) -> str:
    return ", ".join(filter(None, (row.get("training"), row["policy"] or "unfiltered")))


def _ranged(row: Report, name: str, form: str) -> str:
    if row[name] is None:
        return "n/a"
    low, high = row["intervals"][name]
    return f"{row[name]:{form}} ({low:{form}} to {high:{form}})"


def _membership(report: Report) -> Iterator[Block]:
    rows = report["rows"]
    yield (
        f"{report['members']:,} members and {report['non_members']:,} non-members. Intervals are 95%; "
        "chance is an AUC of 0.5."
    )
    if report.get("utility"):
        best = {name: max(group, key=lambda row: row["auc_roc"]) for name, group in groupby(rows, _name)}
        cells = [
            [_name(one), "n/a" if one["accuracy"] is None else f"{one['accuracy']:.1%}", one.get("epsilon") or ""]
            + (
                [best[_name(one)]["attack"], f"{best[_name(one)]['auc_roc']:.3f}"]
                if _name(one) in best
                else ["none ran", ""]
            )
            for one in report["utility"]
        ]
        yield Table(["model", "accuracy", "ε spent", "attack with the highest AUC", "AUC"], cells)
    yield Heading("Membership")
    cells = [
        [
            _name(row),
            row["attack"],
            _ranged(row, "auc_roc", ".3f"),
            _ranged(row, "tpr_at_1fpr", ".1%"),
            _ranged(row, "tpr_at_01fpr", ".1%"),
            f"{row['accuracy']:.1%}",
            row["queries"],
        ]
        for row in rows
    ]
    yield Table(["model", "attack", "AUC", "found at 1% false", "found at 0.1% false", "accuracy", "queries"], cells)
    yield from (
        f"n/a: {reason}." for reason in dict.fromkeys(reason for row in rows for reason in row["null_because"].values())
    )
    for name, group in groupby(rows, _name):
        yield Curves(f"false positives, {name}", "members found", {row["attack"]: row["roc"] for row in group})


def _others(report: Report) -> Iterator[Block]:
    if rows := report.get("attribute"):
        yield Heading("Attribute inference")
        cells = [
            [_name(row), row["attack"], _ranged(row, "accuracy", ".1%"), _ranged(row, "baseline", ".1%")]
            for row in rows
        ]
        yield Table(["model", "attack", "accuracy", "without the model"], cells)
    if rows := report.get("inversion"):
        yield Heading("Inversion")
        cells = [
            [_name(row), row["attack"], f"{row['ssim']:.3f}", f"{row['ssim_of_blank']:.3f}", row["queries"]]
            for row in rows
        ]
        yield Table(["model", "attack", "SSIM to the class mean", "of a blank image", "queries"], cells)
        yield from (
            Picture(f"{_name(row)}, {row['attack']}: class means above, reconstructions below", row["png"])
            for row in rows
        )
    if rows := report.get("not_run"):
        yield Heading("Not run, so not shown to be safe")
        yield Table(["attack", "why"], list(dict.fromkeys((row["attack"], row["reason"]) for row in rows)))
