"""Stops private data from leaving in a model's responses, and counts what still gets out."""

# First, because it decides whether the compiled modules or their source are imported.
from leakguard import build as build
from leakguard.context import Context, current_context, using
from leakguard.decorator import afilter_pieces, filter_pieces, guarded
from leakguard.errors import PolicyError, Withheld
from leakguard.findings import Finding, Kind
from leakguard.guard import Guard
from leakguard.hooks import hookimpl
from leakguard.policy import Rule
from leakguard.redact import REMOVE, Action
from leakguard.result import Result

__all__ = [
    "REMOVE",
    "Action",
    "Context",
    "Finding",
    "Guard",
    "Kind",
    "PolicyError",
    "Result",
    "Rule",
    "Withheld",
    "afilter_pieces",
    "current_context",
    "filter_pieces",
    "guarded",
    "hookimpl",
    "using",
]
