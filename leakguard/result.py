"""What a guard returns."""

from typing import Any, Generic, TypeVar

from leakguard.count import Count
from leakguard.errors import fail_closed
from leakguard.findings import Finding

T = TypeVar("T")


class Tally:
    """Works out a response's findings."""

    def removed(self) -> list[Finding]:
        raise NotImplementedError

    def count(self) -> Count:
        raise NotImplementedError


class Result(Generic[T]):
    """The findings are worked out on first use, so a caller who only wants `output` does not pay for them."""

    def __init__(self, output: T, tally: Tally) -> None:
        self.output = output
        self._tally = tally
        self._removed: list[Finding] | None = None
        self._count: Count | None = None

    @property
    def removed(self) -> list[Finding]:
        """What was acted on. Paths and spans refer to the input."""
        if self._removed is None:
            self._removed = fail_closed(self._tally.removed)
        return self._removed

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
        if self._count is None:
            self._count = fail_closed(self._tally.count)
        return self._count

    def __repr__(self) -> str:
        return f"Result(removed={len(self.removed)}, residual={len(self.residual)}, allowed={len(self.allowed)})"

    def __reduce__(self) -> tuple[Any, ...]:
        return finished, (self.output, self.removed, self.count)


def finished(output: T, removed: list[Finding], count: Count) -> Result[T]:
    """A result whose findings are known already."""
    result = Result(output, Tally())
    result._removed, result._count = removed, count
    return result
