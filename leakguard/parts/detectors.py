"""The built-in detector."""

from collections.abc import Callable
from pathlib import Path

import regex

from leakguard import limits
from leakguard.hooks import Detector, hookimpl


@hookimpl
def leakguard_detectors() -> dict[str, Callable[..., Detector]]:
    return {"word-list": word_list}


def word_list(file: str) -> Detector:
    """Finds the lines of a file, in any case, so that private terms need not be written in the policy."""
    terms = [line.strip() for line in Path(file).read_text("utf-8-sig").splitlines() if line.strip()]
    if not terms:
        raise ValueError(f"{file} lists no words")
    listed = regex.compile(r"(?i)(?<!\w)\L<terms>(?!\w)", terms=terms)
    return lambda text: [match.span() for match in listed.finditer(text, timeout=limits.PATTERN_SECONDS)]
