"""What a scan reports: where something is and which rule saw it, never the value."""

from enum import StrEnum
from typing import NamedTuple


class Kind(StrEnum):
    SECRET = "secret"
    INDIRECT = "indirect"
    MEMBERSHIP = "membership"
    CONFIDENCE = "confidence"
    SUSPECT = "suspect"


class Finding(NamedTuple):
    rule: str
    kind: Kind
    category: str | None
    """The rule's `class`."""
    path: str
    """Such as `$.customers[0].email`. A key that may itself be private is shown as `*`."""
    span: tuple[int, int] | None = None
    """Character offsets within the string at `path`; None where the finding is the whole value."""
    action: str | None = None
    tool: str | None = None
    """The tool in whose arguments it stands."""
