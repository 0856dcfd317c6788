"""Checks what APIs and tools are declared to return."""

from leakguard.lint.source import Project, Source
from leakguard.lint.tree import Field, Operation, Position, Type

__all__ = ["Field", "Operation", "Position", "Project", "Source", "Type"]
