"""The built-in reporters. Each turns a report into text."""

import json
from collections.abc import Callable
from typing import Any

from leakguard.audit.narrative import narrate
from leakguard.documents import RENDERERS
from leakguard.hooks import hookimpl

Reporter = Callable[[dict[str, Any]], str]


@hookimpl
def leakguard_reporters() -> dict[str, Reporter]:
    return {"json": lambda report: json.dumps(report, indent=2)} | {name: _narrated(name) for name in RENDERERS}


def _narrated(name: str) -> Reporter:
    return lambda report: RENDERERS[name](narrate(report))
