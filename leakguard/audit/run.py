"""Runs an audit in this process, across cores or on a Dask cluster."""

import pickle
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import lru_cache, partial
from typing import Any

from leakguard.audit.counting import PartCounter
from leakguard.audit.files import STANDARD_INPUT, Part, find_files
from leakguard.audit.judge import Judge
from leakguard.audit.opinion import second_opinion
from leakguard.audit.reading import LogReader
from leakguard.audit.report import build_report
from leakguard.audit.settings import Settings
from leakguard.audit.tally import Row, Tally
from leakguard.errors import LeakguardError, needs_extra
from leakguard.hooks import Registry


def audit(
    logs: Sequence[str],
    settings: Settings,
    *,
    jobs: int = 1,
    scheduler: str | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> dict[str, Any]:
    """The report, in the form that `--format json` prints. It is the same however the work is split."""
    files = find_files(logs)
    reader = LogReader(settings, Registry())
    parts = [part for name in files for part in reader.parts_of(name)]
    total = Tally([Row() for _ in range(len(settings.policies) + 1)])
    lines_before = 0
    for done, (part, tally) in enumerate(zip(parts, _tallies(parts, settings, jobs, scheduler), strict=True), 1):
        lines_before = lines_before if part.start else 0
        total.merge(tally, lines_before)
        lines_before += tally.lines
        total.keep_sample(settings.sample)
        progress(done, len(parts))
    _refuse_if_empty(total, files)
    report = build_report(total, settings, files)
    if settings.second_opinion:
        report["second_opinion"] = second_opinion(settings, [entry[1] for entry in total.sample], report["responses"])
    return report


def _tallies(parts: list[Part], settings: Settings, jobs: int, scheduler: str | None) -> Iterator[Tally]:
    if (jobs == 1 and scheduler is None) or any(part.name == STANDARD_INPUT for part in parts):
        judge = Judge(settings.policies)
        yield from (PartCounter(settings, judge).count(part) for part in parts)
        return
    work = partial(_count_part, pickle.dumps(settings))
    if scheduler is None:
        with ProcessPoolExecutor(jobs) as pool:
            yield from pool.map(work, parts)
        return
    with needs_extra("cluster", "--scheduler"):
        from distributed import Client
    try:
        with Client(scheduler, timeout=15) as client:
            futures = client.map(work, parts, pure=False)[::-1]
            while futures:
                yield futures.pop().result()
    except OSError as error:
        raise LeakguardError(f"the scheduler at {scheduler} cannot be reached: {error}") from None


def _count_part(settings: bytes, part: Part) -> Tally:
    return PartCounter(*_compiled(settings)).count(part)


@lru_cache(maxsize=1)
def _compiled(pickled: bytes) -> tuple[Settings, Judge]:
    """A worker compiles the policies once, for all the parts that it gets."""
    settings = pickle.loads(pickled)
    return settings, Judge(settings.policies)


def _refuse_if_empty(total: Tally, files: list[str]) -> None:
    if total.totals["responses"]:
        return
    subject = files[0] if len(files) == 1 else f"{len(files)} files"
    if total.unreadable:
        first = total.unreadable[0]
        raise LeakguardError(f"{subject}: nothing could be read; {first.file}:{first.line}: {first.detail[0]}")
    if total.readers:
        raise LeakguardError(f"{subject}: the log stores no response content, so there is nothing to audit")
    raise LeakguardError(f"{subject}: the log is empty")
