"""The errors that callers see. None of them carries a value from a response."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar, TypeVarTuple

Arguments = TypeVarTuple("Arguments")
T = TypeVar("T")


class LeakguardError(Exception):
    """The job could not be done; the message names the cause."""


class PolicyError(LeakguardError):
    """A policy, or a plugin or key that it needs, was refused at load."""


class Withheld(LeakguardError):
    """The response must not be sent: it was blocked, is past a limit, or could not be checked."""


class Blocked(Withheld):
    """The policy's `block` action withheld the response."""

    def __init__(self, message: str, findings: Sequence[object] = ()) -> None:
        super().__init__(message, findings)
        self.findings = findings

    def __str__(self) -> str:
        return str(self.args[0])


def fail_closed(work: Callable[[*Arguments], T], *args: *Arguments) -> T:
    """Run `work`, and turn any failure into a `Withheld` that holds nothing of the original."""
    try:
        return work(*args)
    except Withheld as error:
        failure = type(error)(*error.args)
    except TimeoutError:
        failure = Withheld("a pattern timed out, so the response was not checked")
    except Exception as error:
        failure = Withheld(f"{describe(error)}, so the response was not checked")
    # Raised out here because a chained exception's message and frames can hold the response.
    del work, args
    raise failure


def describe(error: Exception) -> str:
    """The error's type and place. Its message is left out, since it may quote a response."""
    trace = error.__traceback__
    while trace and trace.tb_next:
        trace = trace.tb_next
    place = f"{trace.tb_frame.f_globals.get('__name__')}, line {trace.tb_lineno}" if trace else "the guard"
    return f"{type(error).__name__} in {place}"


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise LeakguardError(
            f"{purpose} needs {error.name or error}, which is not installed; "
            f"from the checkout, run: pip install '.[{extra}]'"
        ) from None
