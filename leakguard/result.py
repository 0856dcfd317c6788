"""What a guard returns."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

from leakguard.count import Count
from leakguard.errors import fail_closed
from leakguard.findings import Finding

T = TypeVar("T")


class Result(Generic[T]):
    """The findings are worked out on first use, so a caller who only wants `output` does not pay for them."""

    __slots__ = ("_count", "_removed", "output")

    def __init__(
        self,
        output: T,
        removed: list[Finding] | Callable[[], list[Finding]],
        count: Count | Callable[[], Count],
    ) -> None:
        self.output = output
        self._removed = removed
        self._count = count

    @property
    def removed(self) -> list[Finding]:
        """What was acted on. Paths and spans refer to the input."""
        if callable(work := self._removed):
            work = self._removed = fail_closed(work)
        return work

    @property
    def residual(self) -> list[Finding]:
        """What every rule, filtered or not, still finds in `output`."""
        return self.count.residual

    @property
    def allowed(self) -> list[Finding]:
        """What is in `output` because `allow` or `Context.own` let it through."""
        return self.count.allowed

    @property
    def unread(self) -> list[str]:
        """The paths of what is in `output` and could not be read, such as images."""
        return self.count.unread

    @property
    def count(self) -> Count:
        if callable(work := self._count):
            work = self._count = fail_closed(work)
        return work

    def __repr__(self) -> str:
        return f"Result(removed={len(self.removed)}, residual={len(self.residual)}, allowed={len(self.allowed)})"

    def __reduce__(self) -> tuple[Any, ...]:
        return Result, (self.output, self.removed, self.count)
