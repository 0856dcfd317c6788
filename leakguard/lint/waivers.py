"""Takes accepted issues out: by a comment, by the policy, or by a baseline. Reports the ones that accept nothing."""

import json
import os
import re
from collections.abc import Collection, Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from leakguard.errors import LeakguardError
from leakguard.lint.issues import CHECKS, Issue
from leakguard.lint.source import BrokenSchema, Source
from leakguard.lint.tree import Position
from leakguard.policy import Policy
from leakguard.policy.schema import WaiverSpec
from leakguard.policy.source import suggest

BASELINE_VERSION = 1
_COMMENT = re.compile(r"(?:#|//) *leakguard: *allow\b(?:\[(?P<check>[^\]]*)\])?[ :-]*(?P<reason>.*)")
Entry = tuple[str, str, str]
"""A file, a check and a place."""


def without_commented(issues: list[Issue], sources: Sequence[Source], linted: Collection[Path]) -> list[Issue]:
    """A comment covers its own line, or the next one if it stands alone."""
    comments: dict[tuple[Path, int], tuple[str | None, Position]] = {}
    for source in sources:
        for number, line in enumerate(source.lines, 1) if "leakguard:" in source.text else ():
            if comment := _COMMENT.search(line):
                if not comment["reason"].strip() or comment["check"] not in (None, *CHECKS):
                    raise BrokenSchema(
                        source.path,
                        number,
                        "write a waiver as `leakguard: allow REASON` or `leakguard: allow[FINDING-ID] REASON`",
                    )
                covered = number + (not line[: comment.start()].strip())
                comments[source.path, covered] = comment["check"], Position(source.path, number, comment.start() + 1)
    kept, used = [], set()
    for issue in issues:
        if (line_of := issue.position[:2]) in comments and _covers(comments[line_of][0], issue):
            used.add(line_of)
        elif not (issue.waiver and _covers(None, issue)):
            kept.append(issue)
    unused = (
        position for line_of, (_, position) in comments.items() if line_of not in used and position.file in linted
    )
    return kept + [_stale(position, "this waiver") for position in unused]


def unused_keys(issues: Sequence[Issue], waived: Collection[Position]) -> Iterator[Issue]:
    """For waivers written as a key of the schema."""
    used = {issue.position for issue in issues if issue.waiver}
    return (_stale(position, "this property's waiver") for position in waived if position not in used)


def _covers(check: str | None, issue: Issue) -> bool:
    """Accepting a field does not accept a real secret in its example."""
    return issue.check == check if check else issue.check != "secret-in-example"


def without_policy_waived(
    issues: list[Issue], policy: Policy, linted: Collection[Path], *, is_partial: bool
) -> list[Issue]:
    stale = []
    waived: set[Issue] = set()
    for spec, origin in policy.waivers:
        if spec.rule not in (None, *CHECKS):
            raise origin.error(f"there is no finding '{spec.rule}'; {suggest(spec.rule, CHECKS)}")
        matched = {issue for issue in issues if _matches(spec, issue)}
        waived |= matched
        # A run on some files says nothing of a waiver that is meant for others.
        was_tried = any(_is_file(spec.file, path) for path in linted) if spec.file else not is_partial
        if was_tried and not matched:
            stale.append(_stale(Position(Path(origin.file), origin.line, 1), "this waiver"))
    return [issue for issue in issues if issue not in waived] + stale


def _matches(spec: WaiverSpec, issue: Issue) -> bool:
    return (
        _covers(spec.rule, issue)
        and (spec.field is None or fnmatchcase(issue.place if "." in spec.field else issue.field, spec.field))
        and (spec.file is None or _is_file(spec.file, issue.position.file))
    )


def _is_file(pattern: str, path: Path) -> bool:
    return fnmatchcase(path.resolve().as_posix(), f"*/{pattern.removeprefix('./')}")


def _stale(position: Position, what: str) -> Issue:
    return Issue("stale-waiver", position, "", f"{what} matches no finding")


class Baseline:
    """Accepted issues by file, check and place. It has no line numbers and no values."""

    def __init__(self, file: Path, *, may_be_new: bool = False) -> None:
        self._file = file
        self._entries: set[Entry] = set()
        if file.exists() or not may_be_new:
            try:
                stored = json.loads(file.read_bytes())
                self._entries = {(entry["file"], entry["rule"], entry["place"]) for entry in stored["findings"]}
            except (ValueError, KeyError, TypeError):
                stored = {}
            if stored.get("version") != BASELINE_VERSION:
                raise LeakguardError(f"{file}: not a baseline of version {BASELINE_VERSION}")

    def _name(self, path: Path) -> str:
        return Path(os.path.relpath(path.resolve(), self._file.resolve().parent)).as_posix()

    def _entries_of(self, issues: Sequence[Issue]) -> dict[Issue, Entry]:
        names = {path: self._name(path) for path in {issue.position.file for issue in issues}}
        return {issue: (names[issue.position.file], issue.check, issue.place) for issue in issues}

    def without_accepted(self, issues: list[Issue], linted: Collection[Path]) -> list[Issue]:
        entries, files = self._entries_of(issues), set(map(self._name, linted))
        gone = sorted(entry for entry in self._entries - set(entries.values()) if entry[0] in files)
        stale = [
            _stale(Position(self._file, 1, 1), f"the entry for {check} at {place} in {file}")
            for file, check, place in gone
        ]
        return [issue for issue in issues if entries[issue] not in self._entries] + stale

    def write(self, issues: Sequence[Issue], linted: Collection[Path]) -> int:
        """Entries for files that were not linted are kept."""
        files = set(map(self._name, linted))
        accepted = set(self._entries_of([issue for issue in issues if issue.check != "stale-waiver"]).values())
        entries = sorted({entry for entry in self._entries if entry[0] not in files} | accepted)
        findings = [{"file": file, "rule": check, "place": place} for file, check, place in entries]
        self._file.write_text(json.dumps({"version": BASELINE_VERSION, "findings": findings}, indent=1) + "\n", "utf-8")
        return len(accepted)
