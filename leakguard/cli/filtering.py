"""`leakguard filter`."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from leakguard import limits
from leakguard.cli.options import PolicyName, chosen_policy
from leakguard.errors import Blocked, LeakguardError
from leakguard.findings import Finding


def filter_response(
    file: Annotated[Path | None, typer.Argument(help="Text or JSON. Default: standard input.")] = None,
    policy: PolicyName = None,
    explain: Annotated[bool, typer.Option("--explain", help="List each finding on standard error.")] = False,
) -> None:
    """Filter one response to standard output."""
    from leakguard.guard import Guard

    guard = Guard(chosen_policy(policy))
    with sys.stdin.buffer if file in (None, Path("-")) or file is None else file.open("rb") as source:
        response = source.read(limits.MAX_TEXT + 1)
    if len(response) > limits.MAX_TEXT:
        raise LeakguardError(f"a response is at most {limits.MAX_TEXT:,} bytes; use `leakguard audit` for logs")
    try:
        result = guard.filter(response)
    except Blocked as blocked:
        print(f"leakguard: {blocked}", file=sys.stderr)
        raise typer.Exit(1) from None
    sys.stdout.buffer.write(result.output)
    sys.stdout.flush()
    if explain:
        print(*_explanation(result), sep="\n", file=sys.stderr)


def _explanation(result: Any) -> Iterator[str]:
    for finding in result.removed:
        yield f"{_place(finding)}: {finding.action}"
        where = "values: [...]" if finding.path == "$" else f"paths: [{json.dumps(finding.path)}]"
        yield f"  to let it through, add under `allow`: - {{rules: [{finding.rule}], {where}, reason: ...}}"
    yield from (f"{_place(finding)}: allowed" for finding in result.allowed)
    yield from (f"{_place(finding)}: still in the output" for finding in result.residual)
    yield from (f"{path}: unread" for path in result.unread)
    yield f"{len(result.removed)} removed, {len(result.allowed)} allowed, {len(result.residual)} still in the output"


def _place(finding: Finding) -> str:
    span = f", characters {finding.span[0]} to {finding.span[1]}" if finding.span else ""
    return f"{finding.rule} ({finding.kind}) at {finding.path}{span}"
