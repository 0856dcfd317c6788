"""Middleware for FastAPI, Starlette, Django and any other ASGI application."""

from leakguard.asgi.middleware import GuardMiddleware

__all__ = ["GuardMiddleware"]
