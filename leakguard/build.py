"""Which modules are compiled at install, and whether that build is in use. It imports nothing of the package."""

import os
import sys
import zlib
from functools import cache
from importlib.machinery import EXTENSION_SUFFIXES, SOURCE_SUFFIXES, FileFinder, SourceFileLoader

PACKAGE = os.path.dirname(os.path.abspath(__file__))
STAMP = "compiled.stamp"
"""Written beside a finished build; it holds the `digest` of its source."""
SWITCH = "LEAKGUARD_COMPILED"
# Beside all of `core`: what runs for every response, or for every event of a stream.
_COMPILED = (
    *("findings", "letters", "count", "result", "engine", "formats/forms", "formats/shapes", "redact/redactor"),
    *(
        f"stream/{name}"
        for name in "accounts bodies channel event events ledger repeats survey templates texts".split()
    ),
)


def sources() -> list[str]:
    """Relative to the package."""
    core = [name for name in os.listdir(os.path.join(PACKAGE, "core")) if name.endswith(".py") and name[0].isalpha()]
    return [f"core/{name}" for name in sorted(core)] + [f"{name}.py" for name in _COMPILED]


def digest() -> str:
    checksum = 0
    for name in sources():
        with open(os.path.join(PACKAGE, name), "rb") as file:
            checksum = zlib.crc32(file.read(), checksum)
    return f"{checksum:08x} {EXTENSION_SUFFIXES[0]}"


def why_not_built() -> str | None:
    try:
        with open(os.path.join(PACKAGE, STAMP), encoding="ascii") as file:
            return None if file.read() == digest() else "the source has changed since the build; install it again"
    except FileNotFoundError:
        return "it was installed without a build; install it again with a C compiler and Python's headers"


@cache
def why_interpreted() -> str | None:
    return f"{SWITCH}=0 is set" if os.environ.get(SWITCH) == "0" else why_not_built()


def description() -> str:
    reason = why_interpreted()
    return "compiled" if reason is None else f"not compiled, and many times slower: {reason}"


def _source_finder(folder: str) -> FileFinder:
    """Python prefers an extension module to the source beside it, so a stale build would hide an edit."""
    if not (os.path.abspath(folder) + os.sep).startswith(PACKAGE + os.sep):
        raise ImportError
    return FileFinder(folder, (SourceFileLoader, SOURCE_SUFFIXES))


if __package__ and why_interpreted():
    sys.path_hooks.insert(0, _source_finder)
    sys.path_importer_cache.pop(os.path.dirname(__file__), None)
