"""Audits captured logs: what got out, what a policy would leave, and at what cost."""

from leakguard.audit.records import Exchange
from leakguard.audit.run import audit
from leakguard.audit.settings import Settings

__all__ = ["Exchange", "Settings", "audit"]
