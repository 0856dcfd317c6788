"""Audits a model that you hold, as seen through a policy. It needs the `model` extra."""

from leakguard.privacy.audit import Report, audit_model

__all__ = ["Report", "audit_model"]
