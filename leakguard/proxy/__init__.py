"""A guarding proxy in front of one upstream."""

from leakguard.proxy.server import serve

__all__ = ["serve"]
