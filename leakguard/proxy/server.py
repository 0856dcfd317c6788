"""Puts the proxy together, and runs it."""

import logging
import os
import socket
import threading
import time
from collections.abc import Iterable
from ipaddress import ip_address
from pathlib import Path
from typing import Any

import uvicorn
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.datastructures import Headers
from starlette.responses import JSONResponse, Response

from leakguard.asgi import GuardMiddleware
from leakguard.asgi.messages import Message, Receive, Send, send_whole
from leakguard.errors import LeakguardError
from leakguard.guard import Guard
from leakguard.http.gate import Gate, Refused
from leakguard.http.reply import error_response
from leakguard.http.telemetry import log
from leakguard.proxy.forward import Forwarder

UPSTREAM_KEY = "LEAKGUARD_UPSTREAM_KEY"
_POLL_SECONDS = 0.5
_SHUTDOWN_SECONDS = 30
_NO_SIGV4 = (
    "an AWS signature (SigV4) covers the host, so it cannot pass through a proxy. Send a Bedrock API key instead, as "
    "`Authorization: Bearer KEY`. boto3 does so with AWS_BEARER_TOKEN_BEDROCK if the proxy is behind HTTPS; "
    "docs/middleware.md shows how over HTTP"
)


def serve(
    upstream: str,
    policy: str,
    host: str,
    port: int,
    *,
    timeout: float,
    allow_open: bool,
    keys: Path | None,
    **settings: Any,
) -> None:
    if keys is None and not allow_open and not _is_loopback(host):
        raise LeakguardError(
            f"{host} is reachable from other machines, and there are no keys; "
            "give --keys, or --allow-anyone-without-keys"
        )
    logging.basicConfig(format="%(message)s")
    log.setLevel(logging.INFO)
    own_key = None if keys is None else os.environ.get(UPSTREAM_KEY, "").strip()
    if own_key == "":
        log.warning("leakguard: %s is not set, so requests go upstream without a key", UPSTREAM_KEY)
    guarded = GuardMiddleware(
        Forwarder(upstream, timeout=timeout, own_key=own_key), Guard(policy), keys=keys, **settings
    )
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=2048
        )
    except OSError as error:
        raise LeakguardError(f"cannot listen on {host}:{port}: {error.strerror}") from None
    threading.Thread(target=_follow_policy, args=(guarded.gate, policy), daemon=True).start()
    log.info(
        "leakguard: policy '%s' guards %s at %s:%s",
        guarded.gate.guard.policy.name,
        upstream,
        *listener.getsockname()[:2],
    )
    # An access log would hold query strings, and forwarded headers are the client's to make up.
    options: dict[str, Any] = {
        "access_log": False,
        "proxy_headers": False,
        "server_header": False,
        "log_level": "warning",
    }
    config = uvicorn.Config(
        _WithOwnRoutes(guarded), timeout_graceful_shutdown=_SHUTDOWN_SECONDS, lifespan="on", **options
    )
    uvicorn.Server(config).run([listener])


class _WithOwnRoutes:
    def __init__(self, guarded: GuardMiddleware) -> None:
        self._guarded = guarded

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        path = scope["path"] if scope["type"] == "http" else None
        if path == "/health":
            await JSONResponse({"status": "ok"})(scope, receive, send)
        elif path == "/metrics":
            try:
                self._guarded.gate.identify(Headers(scope=scope), scope["query_string"].decode("latin-1"), None)
            except Refused as refusal:
                await send_whole(send, refusal.head, refusal.body)
            else:
                await Response(generate_latest(), media_type=CONTENT_TYPE_LATEST)(scope, receive, send)
        elif path and _is_signed_for_aws(scope):
            await send_whole(send, *error_response(400, _NO_SIGV4, ("x-amzn-errortype", "ValidationException")))
        else:
            await self._guarded(scope, receive, send)


def _is_signed_for_aws(scope: Message) -> bool:
    """Signing again would lend the proxy's own AWS identity to every caller."""
    is_presigned = b"x-amz-algorithm=aws4-" in scope["query_string"].lower()
    return is_presigned or Headers(scope=scope).get("authorization", "").startswith("AWS4-")


def _is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


def _follow_policy(gate: Gate, policy: str) -> None:
    """A file is loaded only once it has stood still, since half of a policy can be a valid and weaker one."""

    def stamps() -> list[tuple[int, int] | None]:
        return _stamps((Path(policy), *gate.guard.policy.files))

    loaded = previous = stamps()
    while True:
        time.sleep(_POLL_SECONDS)
        current = stamps()
        is_still, previous = current == previous, current
        if is_still and current != loaded:
            loaded = current
            try:
                gate.use(Guard(policy))
                log.info("leakguard: the policy was reloaded")
            except LeakguardError as error:
                log.error("leakguard: the changed policy is refused, and the old one stays in force: %s", error)


def _stamps(files: Iterable[Path]) -> list[tuple[int, int] | None]:
    def stamp(file: Path) -> tuple[int, int] | None:
        try:
            return file.stat().st_mtime_ns, file.stat().st_size
        except OSError:
            return None

    return list(map(stamp, files))
