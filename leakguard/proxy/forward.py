"""An ASGI application that forwards every request to one upstream. It filters nothing itself."""

import asyncio
from urllib.parse import unquote, urlsplit

import aiohttp
from yarl import URL

from leakguard import limits
from leakguard.asgi.messages import FAILURE, RELINK_KEY, Message, Receive, Send, send_whole, start_message
from leakguard.errors import LeakguardError
from leakguard.formats import Formats
from leakguard.hooks import Registry
from leakguard.http.headers import as_text
from leakguard.http.keys import KEY_HEADERS, KEY_PARAMETER
from leakguard.http.reply import Head, error_response
from leakguard.proxy.links import Links

_HOP_BY_HOP = {"connection", "keep-alive", "te", "trailer", "transfer-encoding", "upgrade", "proxy-authorization"}
_NOT_TO_UPSTREAM = _HOP_BY_HOP | {"host", "content-length", "accept-encoding", "expect"}
# A client would follow `alt-svc` or `refresh` past the guard.
_NOT_TO_CLIENT = _HOP_BY_HOP | {"alt-svc", "refresh", "date", "server"}
_SHORTEST_KEY = 16


class Forwarder:
    def __init__(self, upstream: str, *, timeout: float, own_key: str | None = None) -> None:
        """With `own_key`, even an empty one, the caller's credentials stay here."""
        parts = urlsplit(upstream)
        if (
            parts.scheme not in ("http", "https")
            or not parts.hostname
            or parts.query
            or parts.fragment
            or parts.username
        ):
            raise LeakguardError(
                "--upstream takes a URL such as https://api.openai.com, without credentials or a query"
            )
        self._upstream, self._own_key = str(URL(upstream)).rstrip("/"), own_key
        self._timeout = aiohttp.ClientTimeout(sock_connect=min(10, timeout), sock_read=timeout)
        self._session: aiohttp.ClientSession
        self._formats = Formats(Registry().provided("formats"))
        # A session that the upstream opens for the proxy's own key is not the caller's.
        self._not_to_client = _NOT_TO_CLIENT | ({"set-cookie"} if own_key is not None else set())

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._live(receive, send)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        elif not scope["path"].startswith("/") or ".." in unquote(scope["path"]).replace("\\", "/").split("/"):
            await send_whole(send, *error_response(400, "the path must start with / and stay below the upstream's"))
        elif (body := await self._read(receive, send)) is not None:
            relay = asyncio.create_task(self._relay(scope, body, send))
            departure = asyncio.ensure_future(receive())
            try:
                await asyncio.wait((relay, departure), return_when=asyncio.FIRST_COMPLETED)
            finally:
                relay.cancel()
                departure.cancel()
                await asyncio.wait((relay,))
            if not relay.cancelled():
                relay.result()

    async def _live(self, receive: Receive, send: Send) -> None:
        await receive()
        async with aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0),
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=self._timeout,
            auto_decompress=False,
            skip_auto_headers=("User-Agent", "Content-Type", "Accept"),
        ) as self._session:
            await send({"type": "lifespan.startup.complete"})
            await receive()
        await send({"type": "lifespan.shutdown.complete"})

    async def _read(self, receive: Receive, send: Send) -> bytes | None:
        body = bytearray()
        try:
            async with asyncio.timeout(self._timeout.sock_read):
                while (message := await receive())["type"] == "http.request":
                    body += message.get("body", b"")
                    if len(body) > limits.MAX_REQUEST_BYTES:
                        await send_whole(
                            send, *error_response(413, f"a request is at most {limits.MAX_REQUEST_BYTES:,} bytes")
                        )
                        break
                    if not message.get("more_body"):
                        return bytes(body)
        except TimeoutError:
            await send_whole(send, *error_response(408, "the request took too long to arrive"))
        return None

    async def _relay(self, scope: Message, body: bytes, send: Send) -> None:
        has_started, url = False, self._url(scope)
        links = Links(self._upstream, str(url), dict(as_text(scope["headers"])), self._formats)
        try:
            async with self._session.request(
                scope["method"],
                url,
                headers=self._headers(scope),
                data=body or None,
                allow_redirects=False,
            ) as response:
                given = ((name.lower(), value) for name, value in as_text(response.raw_headers))
                headers = links.in_headers(response.status, [one for one in given if one[0] not in self._not_to_client])
                start = start_message(Head(response.status, headers))
                start["headers"] = [(name, self._without_key(value)) for name, value in start["headers"]]
                await send({**start, RELINK_KEY: lambda body: self._without_key(links.in_body(body))})
                has_started, more = True, True
                while more:
                    # After a malformed chunk aiohttp stops its own timer, and tells no reader.
                    async with asyncio.timeout(self._timeout.sock_read):
                        chunk = await response.content.readany()
                    more = not response.content.at_eof()
                    await send({"type": "http.response.body", "body": chunk, "more_body": more})
        except (aiohttp.ClientError, TimeoutError) as error:
            is_slow = isinstance(error, TimeoutError)
            reason = "the upstream timed out" if is_slow else f"the upstream failed ({type(error).__name__})"
            if has_started:
                await send({"type": FAILURE, "reason": reason})
            else:
                await send_whole(send, *error_response(504 if is_slow else 502, reason))

    def _without_key(self, data: bytes) -> bytes:
        """An upstream may quote the key that it refuses, which need have no form that a rule knows."""
        is_secret = self._own_key is not None and len(self._own_key) >= _SHORTEST_KEY
        return data.replace(str(self._own_key).encode(), b"[KEY]") if is_secret else data

    def _url(self, scope: Message) -> URL:
        parameters = scope["query_string"].decode("latin-1").split("&")
        query = "&".join(one for one in parameters if self._own_key is None or not _is_key(one))
        return URL(self._upstream + scope["raw_path"].decode("latin-1") + "?" * bool(query) + query, encoded=True)

    def _headers(self, scope: Message) -> list[tuple[str, str]]:
        headers = [("accept-encoding", "gzip")]
        for raw_name, raw_value in scope["headers"]:
            name = raw_name.decode("latin-1")
            if self._own_key is not None and name in (*KEY_HEADERS, "cookie"):
                if self._own_key and name != "cookie":
                    # The header that the client chose is the one that its provider reads.
                    headers.append((name, "Bearer " * (name == "authorization") + self._own_key))
            elif name not in _NOT_TO_UPSTREAM:
                headers.append((name, raw_value.decode("latin-1")))
        has_key = any(name in KEY_HEADERS for name, _ in headers)
        if self._own_key and not has_key and any(map(_is_key, scope["query_string"].decode("latin-1").split("&"))):
            # In a header it stays out of the upstream's logs and links.
            headers.append(("x-goog-api-key", self._own_key))
        return headers


def _is_key(parameter: str) -> bool:
    return unquote(parameter.partition("=")[0]) == KEY_PARAMETER
