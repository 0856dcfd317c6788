"""Turns the upstream's links to itself into links to the proxy, so that a client which follows them stays behind it."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from urllib.parse import urljoin, urlsplit

from leakguard.formats import Formats
from leakguard.http.headers import Headers

_HOST = re.compile(r"[\w.:\[\]-]+").fullmatch
_DEFAULT_PORTS = {"http": 80, "https": 443}
_ONE_LINK = re.compile(r"(?:.*-)?(?:location|url|uri)|azure-asyncoperation").fullmatch
_IN_LINK_HEADER = re.compile(r"<([^>]*)>")
_KEY_PARAMETER = re.compile(r"(?<=[?&])key=[^&#]*&?")
_COOKIE_PLACE = re.compile(r"(?i);\s*(?:domain|path)\s*=[^;]*")
# Gemini's `uri` names a file in later requests, and is not fetched.
_LINK_MEMBER = re.compile(rb'(?<!\\)"(?!(?:file_?)?[uU]ri")(\w+)"(\s*:\s*)("https?:[^"]+")')
# Anthropic's clients fetch it as it stands, and a gateway in between leaves Anthropic's own host in it.
_BATCH_RESULTS = re.compile(r"/v1/messages/batches/[^/]+/results.*")


class Links:
    def __init__(self, upstream: str, target: str, request: Mapping[str, str], formats: Formats) -> None:
        """`target` is the URL that was asked of the upstream, and `request` holds the client's headers."""
        self._upstream, self._target, self._formats = urlsplit(upstream), target, formats
        # A client that makes these up misleads only itself.
        scheme = "https" if request.get("x-forwarded-proto", "").startswith("https") else "http"
        host = request.get("host", "")
        self._proxy = f"{scheme}://{host}" if _HOST(host) else ""

    def in_headers(self, status: int, headers: Headers) -> Headers:
        kept = []
        for name, value in headers:
            if name == "link":
                value = _IN_LINK_HEADER.sub(lambda link: f"<{self._own(link[1]) or link[1]}>", value)
            elif name == "set-cookie":
                value = _COOKIE_PLACE.sub("", value) + "; Path=/"
            elif name == "location" or (_ONE_LINK(name) and "/" in value):
                own = self._own(value)
                # A client follows these by itself: a redirect at once, and the others to poll for a result.
                if name.endswith(("location", "operation")) and (own is None or 300 <= status < 400):
                    continue
                value = own or value
            kept.append((name, value))
        return kept

    def in_body(self, body: bytes) -> bytes:
        """Not in a model's answer, where a URL is content."""
        may_link = str(self._upstream.hostname).encode() in body or b'"results_url"' in body
        with suppress(ValueError, RecursionError):
            if may_link and type(data := json.loads(body)) is dict and not self._is_answer(data):
                return _LINK_MEMBER.sub(self._member, body)
        return body

    def _is_answer(self, data: dict[str, object]) -> bool:
        known = self._formats.of(data)
        return known is not None and known.is_answer

    def _member(self, member: re.Match[bytes]) -> bytes:
        url = json.loads(member[3])
        own = self._own(url)
        if own is None and member[1] == b"results_url" and (results := _BATCH_RESULTS.search(url)):
            own = self._proxy + results[0]
        return member[0] if own is None else b'"%s"%s%s' % (member[1], member[2], json.dumps(own).encode())

    def _own(self, link: str) -> str | None:
        """The link through the proxy; None if it leads anywhere but below the upstream."""
        upstream = self._upstream
        try:
            parts = urlsplit(urljoin(self._target, link))
            ports = {url.port or _DEFAULT_PORTS.get(url.scheme) for url in (parts, upstream)}
        except ValueError:
            return None
        is_same_server = parts.hostname == upstream.hostname and (len(ports) == 1 or ports == {80, 443})
        if not (is_same_server and f"{parts.path}/".startswith(f"{upstream.path}/")):
            return None
        # The key in it is the upstream's, and the client adds its own.
        query = _KEY_PARAMETER.sub("", f"?{parts.query}").rstrip("?&")
        return (self._proxy if "//" in link else "") + (parts.path.removeprefix(upstream.path) or "/") + query
