"""Finds log files, opens them, and splits large ones into parts that workers can read apart."""

import bz2
import glob
import gzip
import io
import lzma
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple

from leakguard.errors import LeakguardError, needs_extra

STANDARD_INPUT = "-"
_DECOMPRESSORS: dict[str, Callable[[IO[bytes]], Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


class Part(NamedTuple):
    """A file, or the lines of it that start within a range of bytes."""

    name: str
    start: int = 0
    end: int | None = None

    @property
    def suffix(self) -> str:
        """Of the format, under any compression."""
        path = Path(self.name.lower())
        return (path.with_suffix("") if self.is_compressed else path).suffix

    @property
    def is_compressed(self) -> bool:
        return Path(self.name).suffix.lower() in _DECOMPRESSORS


def find_files(names: Iterable[str]) -> list[str]:
    """Every file that the names stand for, once. Hidden files in a folder are left out."""
    found: dict[str, str] = {}
    for name in names:
        files = _remote_files(name) if "://" in name else _local_files(name)
        if not files:
            raise LeakguardError(f"{name}: no such file, or no files in it")
        found |= {file if "://" in file else str(Path(file).resolve()): file for file in files}
    return list(found.values())


def _local_files(name: str) -> list[str]:
    if name == STANDARD_INPUT:
        return [name]
    files: list[str] = []
    for path in map(Path, [name] if Path(name).exists() else sorted(glob.glob(name, recursive=True))):  # noqa: PTH207
        inside = (file for file in sorted(path.rglob("*")) if file.is_file())
        visible = (file for file in inside if not any(part[0] == "." for part in file.relative_to(path).parts))
        files += map(str, visible) if path.is_dir() else [str(path)]
    return files


def _remote_files(url: str) -> list[str]:
    with needs_extra("logs", "reading from a URL"):
        import fsspec

        try:
            store, path = fsspec.url_to_fs(url)
            paths = store.glob(path) if glob.has_magic(path) else [path]
            return [store.unstrip_protocol(file) for match in paths for file in sorted(store.find(match))]
        except (OSError, ValueError) as error:
            raise LeakguardError(f"{url}: cannot be listed: {error}") from None


def size_of(name: str) -> int | None:
    return Path(name).stat().st_size if "://" not in name and Path(name).is_file() else None


@contextmanager
def open_part(part: Part) -> Iterator[IO[bytes]]:
    with ExitStack() as stack:
        try:
            if part.name == STANDARD_INPUT:
                file = sys.stdin.buffer
            elif "://" in part.name:
                import fsspec

                file = stack.enter_context(io.BufferedReader(stack.enter_context(fsspec.open(part.name, "rb"))))
            else:
                file = stack.enter_context(Path(part.name).open("rb"))
        except OSError as error:
            raise LeakguardError(f"{part.name}: cannot be opened: {error.strerror}") from None
        yield (
            stack.enter_context(_DECOMPRESSORS[Path(part.name).suffix.lower()](file)) if part.is_compressed else file
        )
