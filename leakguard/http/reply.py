"""Filters one HTTP response: its status and headers as well as its body."""

import json
import re
from typing import Any, NamedTuple

from leakguard import limits
from leakguard.context import Context
from leakguard.count import Count
from leakguard.errors import Blocked, Withheld, fail_closed
from leakguard.guard import Guard
from leakguard.http.coding import Decompressor
from leakguard.result import Result
from leakguard.stream import WireStream
from leakguard.stream.bodies import FRAMINGS, is_streamed_array, media_type

Headers = list[tuple[str, str]]
_MEDIA = re.compile(r"(?:image|audio|video|font)/(?!svg)")
_BINARY = re.compile(r"application/(?:pdf|zip|gzip|x-tar|msword|wasm|grpc|(?:x-)?protobuf|vnd\.(?:ms-|openxml|oasis))")
_JSON_LINES = re.compile(rb"\s*\{[^\n]*\}\s*\n\{")
_EVENT_STARTS = (b"data:", b"event:")
_SNIFFED = 64
_ABOUT_THE_BYTES = frozenset(
    {"content-length", "content-encoding", "transfer-encoding", "accept-ranges"}
    | {"etag", "content-md5", "digest", "content-digest", "repr-digest"}
)


class Head(NamedTuple):
    status: int
    headers: Headers


def error_response(status: int, message: str, *headers: tuple[str, str]) -> tuple[Head, bytes]:
    """In a form that the OpenAI, Anthropic and Gemini clients all show."""
    error = {"type": "leakguard", "code": status, "message": f"leakguard: {message}"}
    body = json.dumps({"type": "error", "error": error}).encode()
    return Head(status, [("content-type", "application/json"), ("content-length", str(len(body))), *headers]), body


class Reply:
    """Feed it the body. Once `head` is set, send that, and then whatever `feed` returns."""

    def __init__(self, guard: Guard, context: Context, head: Head, method: str = "GET") -> None:
        self._guard, self._context, self._given = guard, context, head
        self._headers = {name.lower(): value for name, value in head.headers}
        self._type, self._charset = media_type(self._headers.get("content-type", "application/octet-stream"))
        self._has_body = method != "HEAD" and head.status not in (204, 304)
        self._raw: list[bytes] = []
        self._body = bytearray()
        self._decompressor: Decompressor | None = None
        self._stream: WireStream | None = None
        self._step = self._begin
        self._result: Result[Any] | None = None
        self.head: Head | None = None
        self.is_done = False
        self.error: Withheld | None = None
        self.must_abort = False
        """Set when the body failed midway and its format has no error event: drop the connection."""

    @property
    def result(self) -> Result[Any]:
        return self._stream.result if self._stream else self._result or Result(None, [], Count([], [], []))

    def feed(self, data: bytes, *, last: bool) -> bytes:
        if self.is_done:
            return b""
        self.is_done = last
        try:
            return fail_closed(self._step, data, last)
        except Withheld as error:
            return self.fail(error)

    def fail(self, error: Withheld) -> bytes:
        """End the response with an error, and without anything that is still held."""
        self.is_done, self.error = True, error
        if isinstance(error, Blocked) and not self._stream:
            self._result = Result(None, list(error.findings), Count([], [], []))  # type: ignore[arg-type]
        if self.head is None:
            status = 403 if isinstance(error, Blocked) else 502
            self.head, body = error_response(status, str(error), ("x-should-retry", "false"), *self._cross_origin())
            return body
        event = self._stream.abort(str(error)) if self._stream else b""
        self.must_abort = not event
        return event

    def _begin(self, data: bytes, last: bool) -> bytes:
        if not self._has_body:
            self.head, self._step = self._without_length(), lambda data, last: b""
            return b""
        if _MEDIA.match(self._type) or _BINARY.match(self._type):
            self._pass_unread(is_media=bool(_MEDIA.match(self._type)))
            self.head, self._step = self._given, lambda data, last: data
            return data
        if self._given.status == 206:
            raise Withheld("a part of a body cannot be checked")
        encodings = ",".join(value for name, value in self._given.headers if name.lower() == "content-encoding")
        if (encoding := encodings.strip().lower()) not in ("", "identity"):
            self._decompressor = Decompressor(encoding)
        self._step = self._collect
        return self._collect(data, last)

    def _plain(self, data: bytes, last: bool) -> bytes:
        return self._decompressor.expand(data, last=last) if self._decompressor else data

    def _collect(self, data: bytes, last: bool) -> bytes:
        is_undecided = len(self._body) < _SNIFFED
        self._body += self._plain(data, last)
        _check_size(self._body)
        if self._decompressor:
            self._raw.append(data)
        if last:
            return self._whole()
        # Under `uniform` even the status depends on the whole body.
        if is_undecided and not self._guard.redactor.is_uniform and (streamed := self._streamed_type()):
            self._stream = self._guard.wire_stream(streamed, self._context)
            first = self._stream.feed(bytes(self._body))
            self.head, self._step, self._raw, self._body = self._without_length(), self._flow, [], bytearray()
            return self._unless_blocked(first)
        return b""

    def _framed_type(self) -> str | None:
        """By the header, or by the body where a server labels its events as something else."""
        if self._type in FRAMINGS:
            return self._type
        if self._body.startswith(_EVENT_STARTS):
            return "text/event-stream"
        return "application/json" if is_streamed_array(self._body) else None

    def _streamed_type(self) -> str | None:
        is_text = self._type in ("text/plain", "text/markdown") and "content-length" not in self._headers
        is_unclear = any(start.startswith(self._body) for start in _EVENT_STARTS) or self._body.startswith((b"{", b"["))
        return self._framed_type() or (self._headers["content-type"] if is_text and not is_unclear else None)

    def _flow(self, data: bytes, last: bool) -> bytes:
        assert self._stream
        output = self._stream.feed(self._plain(data, last))
        return self._unless_blocked(output + self._stream.close() if last else output)

    def _unless_blocked(self, output: bytes) -> bytes:
        if self._stream and self._stream.error:
            self.is_done, self.error = True, self._stream.error
        return output

    def _whole(self) -> bytes:
        body = bytes(self._body)
        output = self._filter_whole(body)
        if self._guard.redactor.is_uniform and any(finding.action == "uniform" for finding in self.result.removed):
            kept = [("content-type", f"{self._type}; charset={self._charset}"), *self._cross_origin()]
            self.head = Head(200, [*kept, ("content-length", str(len(output)))])
        elif output == body:
            self.head = self._given
            return b"".join(self._raw) if self._decompressor else body
        else:
            status, headers = self._without_length()
            self.head = Head(status, [*headers, ("content-length", str(len(output)))])
        return output

    def _filter_whole(self, body: bytes) -> bytes:
        if framed := self._framed_type() or (b"\n{" in body and _JSON_LINES.match(body) and "application/x-ndjson"):
            self._stream = self._guard.wire_stream(framed, self._context)
            return self._unless_blocked(self._stream.feed(body) + self._stream.close())
        try:
            text = body.decode(self._charset)
        except (UnicodeError, LookupError):
            text = "\0"
        if "\0" in text:
            self._pass_unread(is_media=False)
            return body
        self._result = self._guard.filter(text, self._context)
        output: str = self._result.output
        return body if output == text else output.encode(self._charset, "replace")

    def _pass_unread(self, *, is_media: bool) -> None:
        if self._guard.policy.pass_unread not in ("all", "media" if is_media else "all"):
            raise Withheld("the body is binary and cannot be read; `pass_unread: all` in the policy lets it pass")
        self._result = Result(None, [], Count([], [], ["$"]))

    def _without_length(self) -> Head:
        status, headers = self._given
        return Head(status, [header for header in headers if header[0].lower() not in _ABOUT_THE_BYTES])

    def _cross_origin(self) -> Headers:
        return [header for header in self._given.headers if header[0].lower().startswith("access-control-")]


def _check_size(body: bytearray) -> None:
    if len(body) > limits.MAX_TEXT:
        raise Withheld(f"the body is longer than {limits.MAX_TEXT:,} bytes")
