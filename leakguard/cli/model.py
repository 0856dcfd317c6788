"""`leakguard model audit`, `scores` and `train`."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from leakguard.cli.audit import progress_bar
from leakguard.cli.options import OutputFile, emit, one_of, refuse_to_overwrite
from leakguard.documents import FORMS
from leakguard.errors import LeakguardError, needs_extra

app = typer.Typer(help="Audit a model that you hold.", no_args_is_help=True, rich_markup_mode=None)
ConfigFile = Annotated[Path, typer.Argument(metavar="CONFIG", help="A YAML file that describes the run.")]
Form = Annotated[str, typer.Option("--format", help="text, json, markdown or html.")]
_MEMBER_WORDS = dict.fromkeys(("1", "1.0", "true", "yes"), True) | dict.fromkeys(("0", "0.0", "false", "no"), False)


@app.command()
def audit(config: ConfigFile, form: Form = "text", output: OutputFile = None) -> None:
    """Attack a model, unfiltered and through each policy."""
    one_of(form, FORMS, "--format")
    refuse_to_overwrite(output, [str(config)])
    with needs_extra("model", "the model audit"):
        from leakguard.privacy import audit_model
        from leakguard.privacy.config import Run

    run = Run(config)
    with progress_bar("Attacking") as progress:
        report = audit_model(run.model(), train=run.named(run.config.train), progress=progress, **run.arguments())
    _finish(report, form, output)


@app.command()
def train(
    config: ConfigFile,
    form: Form = "text",
    output: OutputFile = None,
    save: Annotated[Path | None, typer.Option(metavar="FOLDER", help="Keep the three models' weights here.")] = None,
) -> None:
    """Train a PyTorch model plainly, with strong L2 and with DP-SGD, and audit all three."""
    one_of(form, FORMS, "--format")
    refuse_to_overwrite(output, [str(config)])
    with needs_extra("torch", "training"):
        from leakguard.privacy.config import Run
        from leakguard.privacy.training import METHODS, compare

    if save and any((save / f"{method}.pt").exists() for method in METHODS):
        raise LeakguardError(f"{save} already holds trained weights; choose another folder")
    run = Run(config)
    if run.config.build is None:
        raise LeakguardError(f"{config}: give `build`, a function that returns a new PyTorch module")
    with progress_bar("Training and attacking") as progress:
        report = compare(
            run.named(run.config.build), run.config.training, run.arguments() | {"progress": progress}, save
        )
    _finish(report, form, output)


@app.command()
def scores(
    file: Annotated[str, typer.Argument(help="A CSV with the columns member and score; higher means member.")],
    form: Form = "text",
    output: OutputFile = None,
    seed: int = 0,
    max_auc: Annotated[float | None, typer.Option(help="Exit 1 above this AUC.")] = None,
    max_tpr: Annotated[float | None, typer.Option(help="Exit 1 above this share found at 1% false positives.")] = None,
) -> None:
    """Give the same metrics for an attack of your own."""
    one_of(form, FORMS, "--format")
    refuse_to_overwrite(output, [file])
    with needs_extra("model", "measuring scores"):
        import numpy as np

        from leakguard.privacy import Report
        from leakguard.privacy.metrics import measured
        from leakguard.privacy.narrative import VERSION, judge

    pairs = list(_read_scores(file))
    members = sum(is_member for is_member, _ in pairs)
    if min(members, len(pairs) - members) < 2:
        raise LeakguardError(f"{file}: at least two members and two non-members are needed")
    row = measured(*map(np.array, zip(*pairs, strict=True)), seed)  # type: ignore[call-arg,arg-type]
    report: dict[str, Any] = {"version": VERSION, "members": members, "non_members": len(pairs) - members}
    report["rows"] = [{"policy": None, "attack": "scores", **row, "queries": len(pairs)}]
    report["verdict"] = judge(report, None, 1 if max_auc is None else max_auc, 1 if max_tpr is None else max_tpr)
    if max_auc is None and max_tpr is None:
        report["verdict"]["sentence"] = f"The scores have an AUC of {row['auc_roc']:.3f}. No limit was set."
    _finish(Report(report), form, output)


def _read_scores(file: str) -> Iterator[tuple[bool, float]]:
    from leakguard.audit.files import Part
    from leakguard.audit.parsing import read_records

    for line, cells, problem in read_records(Part(file), is_table=True):
        row = {name.casefold(): str(cell).strip() for name, cell in (cells or {}).items()}
        if problem or not {"member", "score"} <= row.keys():
            raise LeakguardError(
                f"{file}:{line}: "
                f"{problem or 'the first line must name the columns member and score, and each row fill both'}"
            )
        try:
            is_member, score = _MEMBER_WORDS[row["member"].casefold()], float(row["score"].replace(",", "."))
        except (KeyError, ValueError):
            score = math.nan
        if not math.isfinite(score):
            raise LeakguardError(f"{file}:{line}: member must be 1 or 0 (or true or false), and score a finite number")
        yield is_member, score


def _finish(report: Any, form: str, output: Path | None) -> None:
    emit(report.render(form), output)
    raise typer.Exit(not report.to_dict()["verdict"]["passed"])
