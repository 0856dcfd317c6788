"""The `leakguard` command. Each subcommand imports what it needs when it runs."""

import sys
from typing import Annotated

import typer

from leakguard import build
from leakguard.cli import audit, filtering, lint, model, policy, serving
from leakguard.errors import LeakguardError, describe

# Typer's own tracebacks print local variables, which hold the response.
app = typer.Typer(
    help="Stops private data from leaving in a model's responses, and counts what still gets out.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command("filter")(filtering.filter_response)
app.command("audit")(audit.audit_logs)
app.command("drill")(audit.drill_logs)
app.command("lint")(lint.lint_files)
app.command("proxy")(serving.proxy)
app.command("key")(serving.key)
app.add_typer(model.app, name="model")
app.add_typer(policy.app, name="policy")


def _show_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(f"leakguard {version('leakguard-policy')}, {build.description()}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version, and whether it is compiled.")
    ] = False,
) -> None:
    pass


def main() -> None:
    """Exit 0: passed. 1: a gate or a finding failed it. 2: it could not do the job."""
    try:
        app()
    except LeakguardError as error:
        _give_up(str(error))
    except OSError as error:
        _give_up(f"{error.filename}: {error.strerror}" if error.filename else str(error.strerror or error))
    except Exception as error:
        _give_up(f"internal error: {describe(error)}")


def _give_up(message: str) -> None:
    print(f"leakguard: {message}", file=sys.stderr)
    sys.exit(2)
