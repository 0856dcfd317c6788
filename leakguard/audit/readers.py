"""The built-in log readers. Each takes a record, and returns its exchanges or None for another shape."""

from collections.abc import Callable, Iterable
from typing import Any

from leakguard.audit.records import Exchange
from leakguard.hooks import hookimpl

Reader = Callable[[Any], Iterable[Exchange] | None]


@hookimpl
def leakguard_log_readers() -> dict[str, Reader]:
    return {}
