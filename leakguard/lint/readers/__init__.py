"""The built-in schema readers. Each is imported only for a file that could be its own."""

from collections.abc import Callable
from importlib import import_module

from leakguard.hooks import hookimpl
from leakguard.lint.source import Source
from leakguard.lint.tree import Operation

Reader = Callable[[Source], list[Operation] | None]
SUFFIXES = {
    "documents": (".json", ".yaml", ".yml"),
    "graphql": (".graphql", ".graphqls", ".gql"),
    "protobuf": (".proto",),
    "python": (".py",),
}


@hookimpl
def leakguard_schema_readers() -> dict[str, Reader]:
    return {name: _by_suffix(name) for name in SUFFIXES}


def _by_suffix(name: str) -> Reader:
    def read(source: Source) -> list[Operation] | None:
        return (
            import_module(f"{__name__}.{name}").read(source) if source.path.suffix.lower() in SUFFIXES[name] else None
        )

    return read
