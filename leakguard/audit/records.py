"""The units of a log: a record is one entry, and an exchange is one response found in it."""

import re
from typing import Any, Literal, NamedTuple

from leakguard.core import jsontext

MISSING: Any = object()
_STEP = re.compile(r"[^.\[\]]+")


class Record(NamedTuple):
    line: int
    data: Any
    problem: str | None = None
    """Why it could not be read."""


class Exchange(NamedTuple):
    response: Any
    request: Any = None
    time: Any = None
    """An ISO date or time, or seconds since 1970 in any power of 1000."""
    trace: str | None = None
    """Within a trace, what several spans repeat is counted once."""
    role: Literal["model", "relay", "tool", "event"] = "model"
    """A `relay`, such as an agent's span, passes on others' output. An `event` is one piece of a stream."""
    problem: str | None = None
    """Why the response could not be read."""


def opened(value: Any) -> Any:
    """What a string holds if it is JSON, and otherwise the value itself."""
    if isinstance(value, str) and value.lstrip()[:1] in ("{", "[", '"'):
        try:
            # Some exports encode it twice.
            return opened(jsontext.loads(value))
        except (ValueError, RecursionError):
            pass
    return value


def at(data: Any, path: str) -> Any:
    """The value at a path such as `choices[0].message`, or `MISSING`. JSON in strings is followed."""
    if isinstance(data, dict) and path in data:
        return data[path]
    for step in _STEP.findall(path.removeprefix("$")):
        data = opened(data)
        if isinstance(data, dict):
            data = data[step] if step in data else _in_any_case(data, step)
        elif isinstance(data, list) and step.isdigit() and int(step) < len(data):
            data = data[int(step)]
        else:
            return MISSING
    return data


def _in_any_case(data: dict[str, Any], name: str) -> Any:
    return next((value for key, value in data.items() if key.strip().casefold() == name.casefold()), MISSING)
