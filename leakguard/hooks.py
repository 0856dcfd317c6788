"""The plugin hooks, and the registry of what plugins provide.

Every hook returns a mapping from the name that a policy or a command uses to the thing itself.
The built-in parts are plugins too; docs/plugins.md gives each signature.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from importlib import import_module
from typing import Any

import pluggy

from leakguard.errors import PolicyError

PROJECT = "leakguard"
hookimpl = pluggy.HookimplMarker(PROJECT)
_hookspec = pluggy.HookspecMarker(PROJECT)

Validator = Callable[[str], object]
Detector = Callable[[str], Iterable[Sequence[int]]]

# Imported by name when their hook is first asked, so a guard never loads the audit.
_BUILT_IN = {
    "validators": "leakguard.parts.validators",
    "detectors": "leakguard.parts.detectors",
    "actions": "leakguard.redact.actions",
    "formats": "leakguard.formats",
    "log_readers": "leakguard.audit.readers",
    "schema_readers": "leakguard.lint.readers",
    "reporters": "leakguard.audit.reporters",
}


class Hooks:
    @_hookspec
    def leakguard_validators(self) -> None:
        """Functions that say whether a pattern's match is real."""

    @_hookspec
    def leakguard_detectors(self) -> None:
        """Factories that take a rule's options and return a function from text to spans."""

    @_hookspec
    def leakguard_actions(self) -> None:
        """Factories that take a filter entry's options and return an `Action`."""

    @_hookspec
    def leakguard_formats(self) -> None:
        """Descriptions of providers' bodies and streams, as data."""

    @_hookspec
    def leakguard_log_readers(self) -> None:
        """Functions that take a log record and return its exchanges, or None for another shape."""

    @_hookspec
    def leakguard_schema_readers(self) -> None:
        """Functions that take a source file and return its operations, or None if it is not theirs."""

    @_hookspec
    def leakguard_reporters(self) -> None:
        """Functions that turn an audit report into text."""


class Registry:
    """The built-in parts, the installed plugins, and any passed in by hand."""

    def __init__(self, plugins: Iterable[object] = ()) -> None:
        self._manager = pluggy.PluginManager(PROJECT)
        self._manager.add_hookspecs(Hooks)
        self._provided: dict[str, dict[str, Any]] = {}
        self.built: dict[object, Any] = {}
        """Parts made from a policy's options, so that a model is loaded once."""
        try:
            self._manager.load_setuptools_entrypoints(PROJECT)
            for plugin in plugins:
                self._manager.register(plugin)
            self._manager.check_pending()
        except Exception as error:
            raise PolicyError(f"a plugin could not be loaded: {type(error).__name__}: {error}") from error

    def provided(self, what: str) -> Mapping[str, Any]:
        """All of one sort, plugins' before the built-in ones."""
        if what not in self._provided:
            module = import_module(_BUILT_IN[what])
            if not self._manager.is_registered(module):
                self._manager.register(module)
            self._provided[what] = self._collect(f"leakguard_{what}")
        return self._provided[what]

    def _collect(self, hook: str) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for implementation in getattr(self._manager.hook, hook).get_hookimpls():
            plugin = getattr(implementation.plugin, "__name__", type(implementation.plugin).__name__)
            try:
                parts = dict(implementation.function())
            except Exception as error:
                raise PolicyError(
                    f"plugin {plugin}: {hook} must return a mapping of names, but gave {type(error).__name__}: {error}"
                ) from error
            # Replacing a name would silently change what every policy that uses it does.
            if taken := sorted(found.keys() & parts.keys()):
                raise PolicyError(f"plugin {plugin}: {hook}: another plugin also provides '{taken[0]}'")
            found |= parts
        return found
