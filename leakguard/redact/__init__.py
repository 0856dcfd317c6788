"""Acts on what a scan found. Knows no pattern."""

from leakguard.redact.action import REMOVE, Action

__all__ = ["REMOVE", "Action"]
