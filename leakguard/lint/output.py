"""Writes lint's issues as text, JSON, GitHub annotations or SARIF."""

import json
import re
from collections import Counter
from collections.abc import Callable, Sequence
from hashlib import sha256
from typing import Any
from urllib.parse import quote

from leakguard.documents.outline import counted, printable
from leakguard.lint.issues import CHECKS, SEVERITIES, Issue
from leakguard.lint.source import Project

VERSION = 1
_SHOWN_OPERATIONS = 3
_BEFORE_NAME = re.compile(r"[A-Za-z_.<>, \t-]{0,60}")
_NAME = re.compile(r"""["']?[\w$@./{}-]{1,80}["']?""")
# Only a type may follow the name: anything more could be an example, which an excerpt must not show.
_AFTER_NAME = re.compile(r"(?::? ?[\[A-Za-z\]!| ]{0,40}(?: = \d{1,3};)?| = \d{1,3};|: ?\{)")


def as_text(issues: Sequence[Issue], project: Project) -> str:
    blocks = [_block(issue, project) for issue in issues]
    totals = Counter(issue.severity for issue in issues)
    return "\n\n".join([*blocks, ", ".join(counted(totals[severity], severity) for severity in SEVERITIES)])


def _block(issue: Issue, project: Project) -> str:
    file, line, column = issue.position
    lines = [f"{file}:{line}:{column}: {issue.severity}[{issue.check}]: {issue.message}"]
    if issue.severity == "note":
        return printable(lines[0])
    text = project.source(file).lines[line - 1].rstrip() if issue.field else ""
    if name := _NAME.match(text, column - 1):
        before, after = text[: column - 1], text[name.end() :]
        before = before.expandtabs(2) if _BEFORE_NAME.fullmatch(before) else "… "
        lines.append(f"{line:>6} | {before}{name[0]}{after if _AFTER_NAME.fullmatch(after) else ' …'}")
        lines.append(f"       | {' ' * len(before)}{'^' * len(name[0])}")
    if issue.operations:
        lines.append(f"       = returned by {_operations(issue)}")
    return "\n".join(map(printable, [*lines, f"       = help: {CHECKS[issue.check].help}"]))


def _operations(issue: Issue) -> str:
    more = len(issue.operations) - _SHOWN_OPERATIONS
    return ", ".join(issue.operations[:_SHOWN_OPERATIONS]) + f" and {more:,} more" * (more > 0)


def _full_message(issue: Issue) -> str:
    return issue.message + f". Returned by {_operations(issue)}" * bool(issue.operations)


def as_json(issues: Sequence[Issue], project: Project) -> str:
    findings = (
        {
            "rule": issue.check,
            "kind": issue.kind,
            "severity": issue.severity,
            "file": issue.position.file.as_posix(),
            "line": issue.position.line,
            "column": issue.position.column,
            "field": issue.field,
            "message": _full_message(issue),
            "owner": issue.owner,
            "matched": issue.matched,
            "runtime": issue.runtime,
            "operations": issue.operations,
        }
        for issue in issues
    )
    return f'{{"version": {VERSION}, "findings": [\n' + ",\n".join(map(json.dumps, findings)) + "\n]}"


def as_github(issues: Sequence[Issue], project: Project) -> str:
    def escaped(text: object, special: str = "") -> str:
        return "".join(f"%{ord(char):02X}" if char in f"%\r\n{special}" else char for char in str(text))

    return "\n".join(
        f"::{'notice' if issue.severity == 'note' else issue.severity} "
        f"file={escaped(issue.position.file.as_posix(), ':,')},"
        f"line={issue.position.line},col={issue.position.column},title={issue.check}::{escaped(_full_message(issue))}"
        for issue in issues
    )


def as_sarif(issues: Sequence[Issue], project: Project) -> str:
    rules = [
        {
            "id": name,
            "shortDescription": {"text": check.summary},
            "fullDescription": {"text": f"{check.summary} {check.help}"},
            "help": {"text": check.help},
            "defaultConfiguration": {"level": check.severity},
        }
        for name, check in CHECKS.items()
    ]
    repeats: Counter[str] = Counter()
    results = [_result(issue, repeats) for issue in issues]
    run = {
        "tool": {"driver": {"name": "leakguard", "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "results": results,
    }
    return json.dumps(
        {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}, indent=1
    )


def _result(issue: Issue, repeats: Counter[str]) -> dict[str, Any]:
    file, line, column = issue.position
    fingerprint = sha256(ascii((file.as_posix(), issue.check, issue.place)).encode()).hexdigest()[:16]
    repeats[fingerprint] += 1
    location = {
        "artifactLocation": {"uri": file.as_uri() if file.is_absolute() else quote(file.as_posix())},
        "region": {"startLine": line, "startColumn": column},
    }
    # In a SARIF message, brackets make a link and braces a placeholder.
    message = re.sub(r"[\[\]\\]", r"\\\g<0>", _full_message(issue)).replace("{", "{{").replace("}", "}}")
    return {
        "ruleId": issue.check,
        "level": issue.severity,
        "message": {"text": message},
        "locations": [{"physicalLocation": location}],
        "partialFingerprints": {"primaryLocationLineHash": f"{fingerprint}:{repeats[fingerprint]}"},
    }


WRITERS: dict[str, Callable[[Sequence[Issue], Project], str]] = {
    "text": as_text,
    "json": as_json,
    "sarif": as_sarif,
    "github": as_github,
}
