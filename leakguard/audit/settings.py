"""What an audit is asked to do. It is all that a worker process needs."""

from dataclasses import dataclass

from leakguard.policy import Policy


@dataclass(frozen=True)
class Settings:
    policies: tuple[Policy, ...]
    response: str | None = None
    """Where a record holds its response, where it is of no known shape."""
    request: str | None = None
    legitimate: tuple[str, str] | None = None
    """A path, and the value there that marks legitimate traffic."""
    by: str | None = None
    second_opinion: Policy | None = None
    """A policy whose own rules are too slow for the whole log, and are run on a sample."""
    sample: int = 200
