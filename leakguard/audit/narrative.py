"""Says what a report means, in tables and plain words."""

from collections.abc import Iterator
from typing import Any

from leakguard.audit.judge import COARSENED, FAILED, UNLISTABLE, UNNAMED
from leakguard.audit.verdict import row_name
from leakguard.documents import Bars, Block, Code, Document, Heading, Table, counted

Report = dict[str, Any]
_MAIN_COLUMNS = {
    "secrets": "secrets",
    "with_secret_or_indirect": "with secret or indirect",
    "with_membership": "with membership",
    "with_trace": "with any trace",
}
_COST_COLUMNS = {"removed_legitimate": "removed from legitimate", "changed_legitimate": "legitimate changed"}
_KINDS = ("secret", "indirect", "membership", "confidence", "suspect", "trace", "unread")
_REASONS = {
    FAILED: "an action failed to remove them",
    UNNAMED: "the policy does not name them",
    UNLISTABLE: "no list of names can remove them",
    COARSENED: "they were coarsened, and still show something",
}
_LISTED = 12


def narrate(report: Report) -> Document:
    verdict = report["verdict"]
    blocks = [
        *_overview(report),
        *_remaining(report),
        *_breakdowns(report),
        *_comparison(report),
        *_gaps(report),
    ]
    return Document("leakguard audit", verdict["sentence"], verdict["passed"], blocks)


def _overview(report: Report) -> Iterator[Block]:
    rows, responses = report["rows"], report["responses"]
    readers = ", ".join(f"{name} ({number:,})" for name, number in report["readers"].items())
    yield f"{counted(responses, 'response')} in {counted(len(report['files']), 'file')}. Records read as: {readers}."
    costs = _COST_COLUMNS if report["legitimate"] is not None else {"changed": "changed"}
    columns = _MAIN_COLUMNS | {"removed": "removed"} | costs
    columns |= {key: key.replace("_", " ") for key in ("allowed", "with_unread") if any(row[key] for row in rows)}
    yield Table(["", *columns.values()], [[row_name(row), *(row[key] for key in columns)] for row in rows])
    if report["legitimate"] == 0:
        yield "No record matches --legitimate, so the cost to legitimate traffic is not measured."
    asked, unasked = report["asked"], report["unasked"]
    if report["with_request"] and rows[0]["with_secret"]:
        yield (
            f"{counted(rows[0]['with_secret'], 'response')} went out with a secret: {asked['with_secret']:,} of the "
            f"{asked['responses']:,} that asked for one, and {unasked['with_secret']:,} of the "
            f"{unasked['responses']:,} that did not. No check on requests sees those {unasked['with_secret']:,}."
        )
    kinds = [kind for kind in _KINDS if kind == "secret" or any(row[f"with_{kind}"] for row in rows)]
    yield Heading("Share of responses, with 95% intervals")
    yield Bars(kinds, {row_name(row): [row[f"with_{kind}"] / responses for kind in kinds] for row in rows})
    yield Table(
        ["with", *map(row_name, rows)],
        [[kind, *(_share(row, f"with_{kind}", responses) for row in rows)] for kind in kinds],
    )


def _share(row: Report, key: str, responses: int) -> str:
    low, high = row["intervals"][key]
    return f"{row[key] / responses:.1%} ({low:.1%} to {high:.1%})"


def _remaining(report: Report) -> Iterator[Block]:
    for row in report["rows"][1:]:
        yield Heading(f"What still gets out under '{row['policy']}', and why")
        if not row["by_rule"]:
            yield "Nothing that any rule knows. `leakguard drill` tests for what the rules do not know."
        for why, reason in _REASONS.items():
            if entries := [entry for entry in row["by_rule"] if entry["why"] == why]:
                listed = ", ".join(
                    f"{entry['rule']} ({entry['kind']}, {entry['findings']:,})" for entry in entries[:_LISTED]
                )
                total = counted(sum(entry["findings"] for entry in entries), "finding")
                yield f"{total} because {reason}: {listed}{', …' * (len(entries) > _LISTED)}."
        if any(entry["kind"] == "membership" and entry["why"] == UNLISTABLE for entry in row["by_rule"]):
            yield "A membership signal is the reply's own wording; `membership: uniform` gives one reply for both."
        if row["suggestions"]:
            yield "To remove what the policy does not name, add:"
            yield Code("\n".join(["filter:", *(_suggestion(report, entry) for entry in row["suggestions"])]))
        if risk := row["reidentification"]:
            yield (
                f"Re-identification, within this log only: {'about ' * risk['estimated']}{risk['unique']:,} of the "
                f"{counted(risk['responses'], 'response')} with indirect identifiers have a combination that no other "
                f"has. The smallest group is {risk['smallest_group']:,}."
            )


def _suggestion(report: Report, entry: Report) -> str:
    cost = f", {entry['from_legitimate']:,} of them from legitimate traffic" if report["legitimate"] else ""
    name = entry["rule"] if entry["rule"].replace("-", "_").isidentifier() else repr(entry["rule"])
    return f"  {name}: {entry['action']}  # would remove {entry['would_remove']:,}{cost}"


def _breakdowns(report: Report) -> Iterator[Block]:
    first, last = report["rows"][0], report["rows"][-1]
    after = f"left by {last['policy']}"
    if first["by_rule"]:
        left = {entry["rule"]: 0 for entry in first["by_rule"]}
        for entry in last["by_rule"]:
            left[entry["rule"]] = left.get(entry["rule"], 0) + entry["findings"]
        yield Heading("Findings by rule and class")
        rules = [[e["rule"], e["kind"], e["findings"], left[e["rule"]]] for e in first["by_rule"]]
        yield Table(["rule", "kind", "as captured", after], rules, _LISTED)
        classes = [[name, number, last["by_class"].get(name, 0)] for name, number in first["by_class"].items()]
        yield Table(["class", "as captured", after], classes, _LISTED)
    for dimension, groups in report["groups"].items():
        rows, name = groups["rows"], "group" if dimension == "by" else dimension
        if dimension == "day" and len(rows) == 1:
            continue
        yield Heading(f"By {name}" + " (only some are listed)" * (not groups["complete"]))
        if dimension in ("path", "tool"):
            yield Table([name, "as captured", after], [[r["label"], r["findings"], r["left"]] for r in rows], _LISTED)
            continue
        if dimension == "day":
            series = {"with_secret": "with a secret", "with_trace": "with any trace"}
            shares = {label: [r[key] / r["responses"] for r in rows[-31:]] for key, label in series.items()}
            yield Bars([r["label"] for r in rows[-31:]], shares)
        cells = [[r["label"], r["responses"], r["with_secret"], r["with_trace"], r["left_with_trace"]] for r in rows]
        yield Table([name, "responses", "with secret", "with any trace", f"traces {after}"], cells, 31)
    if places := last["locations"] if report["verdict"]["row"] != "as captured" else first["locations"]:
        yield Heading(f"Where ({report['verdict']['row']})")
        cells = [[f"{p['file']}:{p['line']}", p["path"], p["rule"] or "", p["kind"]] for p in places]
        yield Table(["record", "path", "rule", "kind"], sorted(cells, key=lambda c: _KINDS.index(c[3])), 5)


def _comparison(report: Report) -> Iterator[Block]:
    if changes := report.get("comparison"):
        yield Heading("Against the earlier report")
        yield Table(
            ["measure", "before", "now", "p", "beyond chance"],
            [
                [c["measure"], f"{c['before']:.1%}", f"{c['now']:.1%}", f"{c['p']:.3f}", c["change"] or "no"]
                for c in changes
            ],
        )
    if opinion := report.get("second_opinion"):
        low, high = opinion["interval"]
        yield Heading("Second opinion")
        yield (
            f"'{opinion['policy']}' finds more than the rules did in {opinion['with_more']:,} of "
            f"{counted(opinion['sampled'], 'sampled response')}: about {opinion['estimate']:,} in the whole log "
            f"({low:,} to {high:,})."
        )


def _gaps(report: Report) -> Iterator[Block]:
    if report["unreadable"] or report["without_content"]:
        yield Heading("Not audited")
    if report["without_content"]:
        yield f"{counted(report['without_content'], 'record')} with no stored response."
    if report["unreadable"]:
        yield f"{counted(report['unreadable'], 'record')} could not be read:"
        cells = [[f"{item['file']}:{item['line']}", item["problem"]] for item in report["unreadable_at"]]
        yield Table(["record", "problem"], cells, _LISTED)
