"""Acts on what a scan found. Knows no pattern."""

from leakguard.core.splices import REMOVE
from leakguard.redact.action import Action

__all__ = ["REMOVE", "Action"]
