"""Lints files: reads each, checks what they return together, and applies waivers."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from leakguard.errors import LeakguardError
from leakguard.hooks import Registry
from leakguard.lint import waivers
from leakguard.lint.checks import Checker
from leakguard.lint.examples import in_examples
from leakguard.lint.issues import Issue
from leakguard.lint.readers import SUFFIXES
from leakguard.lint.source import BrokenSchema, Project, Source
from leakguard.lint.tree import Operation
from leakguard.policy import Policy

_MEANT_AS_SCHEMA = re.compile(
    rb"""(?:openapi|swagger)["']? *: *["']?\d|json-schema\.org|[iI]nput_?[sS]chema|"type": *"object"|BaseModel"""
)
_SKIPPED_FOLDERS = ("node_modules", "site-packages", "__pycache__")


class Outcome(NamedTuple):
    issues: list[Issue]
    linted: list[Path]


def lint(paths: Sequence[Path], policy: Policy, project: Project) -> Outcome:
    registry = Registry()
    operations: list[Operation] = []
    linted = []
    for source, is_named in dict(_sources(paths, project)).items():
        found = _read(source, registry, must_parse=is_named and not project.skips_others)
        if found is not None:
            operations += found
            linted.append(source.path)
        elif is_named and not project.skips_others:
            raise LeakguardError(f"{source.path}: no schema found in it; --skip-other-files passes such files")
    if not (linted or project.skips_others):
        raise LeakguardError("no schema was found")
    checker = Checker(policy, operations)
    issues = _merged([*checker.issues(), *in_examples(policy, registry, checker, operations)])
    keyed = {item.locate() for holder in checker.reach.owners for item in holder.fields if item.waiver}
    issues += waivers.unused_keys(issues, sorted(keyed))
    files = {*linted, *(issue.position.file for issue in issues)}
    issues = waivers.without_commented(issues, [project.source(path) for path in sorted(files)], linted)
    return Outcome(waivers.without_policy_waived(issues, policy, linted, is_partial=project.skips_others), linted)


def _sources(paths: Sequence[Path], project: Project) -> Iterator[tuple[Source, bool]]:
    suffixes = {suffix for some in SUFFIXES.values() for suffix in some}
    for path in paths:
        if not path.exists():
            raise LeakguardError(f"{path}: no such file")
        if not path.is_dir():
            yield project.source(path), True
        for file in sorted(path.rglob("*")) if path.is_dir() else ():
            is_hidden = any(part[0] == "." or part in _SKIPPED_FOLDERS for part in file.relative_to(path).parts)
            if file.suffix.lower() in suffixes and file.is_file() and not is_hidden:
                yield project.source(file), False


def _read(source: Source, registry: Registry, *, must_parse: bool) -> list[Operation] | None:
    """A broken file that was never meant as a schema, such as a template, is just no schema."""
    try:
        found = (reader(source) for reader in registry.provided("schema_readers").values())
        return next((operations for operations in found if operations is not None), None)
    except RecursionError:
        raise BrokenSchema(source.path, 1, "nested too deeply") from None
    except BrokenSchema:
        is_schema_language = source.path.suffix.lower() in SUFFIXES["graphql"] + SUFFIXES["protobuf"]
        if must_parse or is_schema_language or _MEANT_AS_SCHEMA.search(source.path.read_bytes().replace(b"\0", b"")):
            raise
        return None


def _merged(issues: list[Issue]) -> list[Issue]:
    """A property is reported once, with every operation that returns it."""
    merged: dict[object, Issue] = {}
    for issue in issues:
        first = merged.setdefault((issue.position, issue.check), issue)
        if first is not issue:
            merged[issue.position, issue.check] = first._replace(
                operations=tuple(dict.fromkeys(first.operations + issue.operations))
            )
    return sorted(merged.values(), key=lambda issue: (issue.position, issue.check != "secret-in-response", issue.check))
