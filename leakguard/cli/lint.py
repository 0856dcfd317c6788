"""`leakguard lint`."""

import gc
from pathlib import Path
from typing import Annotated

import typer

from leakguard.cli.options import OutputFile, PolicyName, chosen_policy, emit, one_of, project, refuse_to_overwrite
from leakguard.documents import counted
from leakguard.errors import LeakguardError


def lint_files(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Schemas, Python files or folders.")],
    policy: PolicyName = None,
    form: Annotated[str, typer.Option("--format", help="text, json, sarif or github.")] = "text",
    output: OutputFile = None,
    fail_on: Annotated[
        str, typer.Option(help="The least severity that exits 1: error, warning, note or none.")
    ] = "error",
    baseline: Annotated[Path | None, typer.Option(help="Accept the findings in this file.")] = None,
    write_baseline: Annotated[Path | None, typer.Option(help="Record today's findings in this file.")] = None,
    skip_others: Annotated[bool, typer.Option("--skip-other-files", help="Pass files that are no schema.")] = False,
) -> None:
    """Check what APIs and tools are declared to return."""
    # A large schema is millions of small objects that live to the end; collecting would triple the time.
    gc.disable()
    from leakguard.lint import Project
    from leakguard.lint.issues import SEVERITIES
    from leakguard.lint.output import WRITERS
    from leakguard.lint.run import lint
    from leakguard.lint.waivers import Baseline
    from leakguard.policy import load_policy

    write = WRITERS[one_of(form, WRITERS, "--format")]
    failing = (
        ()
        if one_of(fail_on, (*SEVERITIES, "none"), "--fail-on") == "none"
        else SEVERITIES[: SEVERITIES.index(fail_on) + 1]
    )
    refuse_to_overwrite(output, list(map(str, files)))
    folder, settings = project()
    classes = settings.get("response-classes", [])
    if not isinstance(classes, list):
        raise LeakguardError("[tool.leakguard]: `response-classes` takes a list of class names")
    sources = Project(list(map(str, classes)), skips_others=skip_others)
    issues, linted = lint(files, load_policy(chosen_policy(policy)), sources)
    if write_baseline:
        emit(
            f"{write_baseline}: "
            f"{counted(Baseline(write_baseline, may_be_new=True).write(issues, linted), 'finding')} accepted"
        )
        return
    if accepted := baseline or ("baseline" in settings and folder / str(settings["baseline"])):
        issues = Baseline(Path(accepted)).without_accepted(issues, linted)
    if issues or form != "text" or not skip_others:
        emit(write(issues, sources), output)
    raise typer.Exit(any(issue.severity in failing for issue in issues))
