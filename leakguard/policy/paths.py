"""Paths as policies write them: `customer.email`, `users[*].note`, `**.debug`."""

import re
from collections.abc import Sequence
from typing import Self

from leakguard.letters import joined
from leakguard.policy.source import Origin

_STEP = re.compile(r"\[(\d+|\*|)\]|\.?([^.\[\]]+)|(\.)(?=\.)")
_INDEXES = r"(?:/#\d+)*"


class PathPattern:
    """Names match in any spelling style. `*` is one step, `**` any number, and indexes may be left out."""

    def __init__(self, path: str) -> None:
        body = path.removeprefix("$")
        steps = list(_STEP.finditer(body))
        if not steps or "".join(step[0] for step in steps) != body:
            raise ValueError(f"'{path}' is not a path; write it like `users[*].note`")
        expression = "".join(_expression(*step.groups()) for step in steps)
        self._exact = re.compile(expression)
        self._within = re.compile(expression + "(?:/.*)?")
        name = steps[-1][2]
        self.last_name = joined(name) if name and "*" not in name and not name.isdigit() else None

    @classmethod
    def checked(cls, path: str, origin: Origin) -> Self:
        try:
            return cls(path)
        except ValueError as error:
            raise origin.error(str(error)) from None

    def matches(self, steps: Sequence[str | int]) -> bool:
        return bool(self._exact.fullmatch(_spell(steps)))

    def contains(self, steps: Sequence[str | int]) -> bool:
        return bool(self._within.fullmatch(_spell(steps)))


def _expression(index: str | None, name: str | None, descent: str | None) -> str:
    if index is not None:
        return f"/#{int(index)}" if index.isdigit() else r"/#\d+"
    if name is None or name == "**":
        return "(?:/[^/]*)*"
    if name == "*":
        return "/[^/]*"
    if name.isdigit():
        return f"/#?{name}"
    return f"{_INDEXES}/" + "[^/]*".join(re.escape(joined(part)) for part in name.split("*"))


def _spell(steps: Sequence[str | int]) -> str:
    return "".join(f"/#{step}" if isinstance(step, int) else f"/{joined(step)}" for step in steps)
