"""Middleware for FastAPI, Starlette, Django and any other ASGI application."""

from leakguard.asgi.messages import CONTEXT_KEY, RELINK_KEY
from leakguard.asgi.middleware import GuardMiddleware

__all__ = ["CONTEXT_KEY", "RELINK_KEY", "GuardMiddleware"]
