"""The built-in reporters. Each turns a report into text."""

from collections.abc import Callable
from functools import partial
from typing import Any

from leakguard.audit.narrative import narrate
from leakguard.documents import FORMS, rendered
from leakguard.hooks import hookimpl


@hookimpl
def leakguard_reporters() -> dict[str, Callable[[dict[str, Any]], str]]:
    return {form: partial(rendered, form, narrate=narrate) for form in FORMS}
