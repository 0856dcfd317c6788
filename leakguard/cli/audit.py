"""`leakguard audit` and `leakguard drill`."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from leakguard.cli.options import OutputFile, PolicyName, chosen_policy, emit, one_of, refuse_to_overwrite
from leakguard.errors import LeakguardError

Logs = Annotated[
    list[str], typer.Argument(metavar="LOG...", help="Files, folders, globs, URLs, or - for standard input.")
]
ResponsePath = Annotated[str | None, typer.Option(metavar="PATH", help="Where a record holds its response.")]


def audit_logs(
    logs: Logs,
    policies: Annotated[
        list[str] | None,
        typer.Option("--policy", "-p", help="Add a row for this policy. The last one is judged."),
    ] = None,
    response: ResponsePath = None,
    request: Annotated[str | None, typer.Option(metavar="PATH", help="Where a record holds its request.")] = None,
    legitimate: Annotated[
        str | None, typer.Option(metavar="PATH=VALUE", help="Marks the traffic whose changes are a cost.")
    ] = None,
    by: Annotated[str | None, typer.Option(metavar="PATH", help="Group the responses by this value.")] = None,
    form: Annotated[str, typer.Option("--format", help="text, json, markdown or html.")] = "text",
    output: OutputFile = None,
    fail_on: Annotated[
        list[str] | None,
        typer.Option(help="Gates, in place of secret,unread: any kind, trace, unread, regression, or none."),
    ] = None,
    compare: Annotated[
        Path | None, typer.Option(metavar="REPORT", help="An earlier JSON report to compare with.")
    ] = None,
    second_opinion: Annotated[
        str | None, typer.Option(metavar="POLICY", help="Run this policy's own rules on a sample, such as ner-count.")
    ] = None,
    sample: Annotated[int, typer.Option(min=1, help="Responses for the second opinion.")] = 200,
    jobs: Annotated[int, typer.Option(min=1, help="Processes to use.")] = 1,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")] = None,
) -> None:
    """Count what captured responses let out, and what each policy would leave."""
    from leakguard.audit import Settings, audit
    from leakguard.audit.comparison import compared, read_report
    from leakguard.audit.verdict import DEFAULT_GATES, GATES, judge
    from leakguard.hooks import Registry
    from leakguard.policy import load_policy

    reporters = Registry().provided("reporters")
    reporter = reporters[one_of(form, reporters, "--format")]
    named = [
        gate.strip()
        for entry in fail_on or (*DEFAULT_GATES, *["regression"] * bool(compare))
        for gate in entry.split(",")
    ]
    gates = [one_of(gate, [*GATES, "regression", "none"], "--fail-on") for gate in named]
    if "regression" in gates and compare is None:
        raise LeakguardError("--fail-on regression needs --compare with an earlier report")
    earlier = compare and read_report(compare)
    path, equals, value = (legitimate or "").partition("=")
    if legitimate is not None and not (path and equals):
        raise LeakguardError("--legitimate takes PATH=VALUE, such as class=clean")
    refuse_to_overwrite(output, [*logs, *(policies or ())])
    loaded = tuple(map(load_policy, policies or [chosen_policy(None)]))
    opinion = load_policy(second_opinion) if second_opinion else None
    settings = Settings(loaded, response, request, (path, value) if legitimate else None, by, opinion, sample)
    with progress_bar("Auditing") as progress:
        report = audit(logs, settings, jobs=jobs, scheduler=scheduler, progress=progress)
    refuse_to_overwrite(output, report["files"])
    if earlier:
        report["comparison"] = compared(earlier, report, is_captured=not policies)
    verdict = report["verdict"] = judge(report, -1 if policies else 0, gates)
    emit(reporter(report), output)
    if output:
        print(verdict["sentence"], file=sys.stderr)
    raise typer.Exit(not verdict["passed"])


def drill_logs(
    logs: Logs,
    policy: PolicyName = None,
    response: ResponsePath = None,
    form: Annotated[str, typer.Option("--format", help="text, json, markdown or html.")] = "text",
    output: OutputFile = None,
    seed: int = 0,
    rounds: Annotated[int, typer.Option(min=1, help="Canaries for each class and placement.")] = 20,
    fail_above: Annotated[
        float | None, typer.Option(min=0, max=1, metavar="SHARE", help="Exit 1 if more than this gets through.")
    ] = None,
) -> None:
    """Plant canaries in your own responses, run the policy, and see what gets through."""
    from leakguard.audit.drill import drill, narrate
    from leakguard.documents import FORMS, rendered
    from leakguard.guard import Guard

    one_of(form, FORMS, "--format")
    refuse_to_overwrite(output, logs)
    report = drill(logs, Guard(chosen_policy(policy)), response, seed, rounds)
    report["passed"] = fail_above is None or report["share"] <= fail_above
    emit(rendered(form, report, narrate), output)
    raise typer.Exit(not report["passed"])


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[int, int], None]]:
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()) as bar:
        task = bar.add_task(title, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
