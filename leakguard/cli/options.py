"""What the subcommands share."""

import sys
import tomllib
from collections.abc import Collection
from pathlib import Path
from typing import Annotated

import typer

from leakguard.errors import LeakguardError
from leakguard.policy.source import suggest

PolicyName = Annotated[
    str | None,
    typer.Option("--policy", "-p", help="A built-in policy's name or a file. Default: the project's, else `default`."),
]
OutputFile = Annotated[Path | None, typer.Option("--output", "-o", help="Write to this file.")]


def chosen_policy(name: str | None) -> str:
    """The policy named, or the nearest project's: `[tool.leakguard]` in pyproject.toml, else leakguard.yaml."""
    if name is not None:
        return name
    folder, settings = project()
    if "policy" not in settings:
        return "default"
    from leakguard.policy import built_in_policies

    named = str(settings["policy"])
    return named if named in built_in_policies() else str(folder / named)


def project() -> tuple[Path, dict[str, object]]:
    for folder in (Path.cwd(), *Path.cwd().parents):
        settings = _tool_settings(folder / "pyproject.toml")
        file = next((name for name in ("leakguard.yaml", "leakguard.yml") if (folder / name).is_file()), None)
        if settings or file or (folder / ".git").exists():
            return folder, ({"policy": file} if file else {}) | settings
    return Path.cwd(), {}


def _tool_settings(file: Path) -> dict[str, object]:
    if not file.is_file():
        return {}
    try:
        settings: dict[str, object] = tomllib.loads(file.read_text("utf-8-sig")).get("tool", {}).get("leakguard", {})
    except ValueError as error:
        raise LeakguardError(f"{file}: {error}") from None
    for key in settings:
        one_of(key, ("policy", "baseline", "response-classes"), f"{file}: [tool.leakguard]")
    return settings


def one_of(value: str, choices: Collection[str], option: str) -> str:
    if value not in choices:
        raise LeakguardError(f"{option}: there is no '{value}'; {suggest(value, choices)}")
    return value


def emit(text: str, output: Path | None = None) -> None:
    data = (text + "\n").encode("utf-8", "replace")
    if output is None:
        sys.stdout.buffer.write(data)
    else:
        output.write_bytes(data)


def refuse_to_overwrite(output: Path | None, inputs: Collection[str]) -> None:
    if output and output.exists() and any(Path(name).exists() and output.samefile(name) for name in inputs):
        raise LeakguardError(f"{output} is an input too; write the report to another file")
