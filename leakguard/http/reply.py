"""Filters one HTTP response: its status and headers as well as its body."""

import json
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from leakguard.context import NO_CONTEXT, Context
from leakguard.core.places import Place
from leakguard.errors import Blocked, Withheld, fail_closed
from leakguard.guard import Guard
from leakguard.http import headers as header_filter
from leakguard.http.coding import Decoder
from leakguard.http.headers import Headers
from leakguard.pacing import LIGHT, Pacer, weight_of
from leakguard.result import Result
from leakguard.stream import Patience, WireStream
from leakguard.stream.charsets import Unreadable, is_media_type, media_type

T = TypeVar("T")
BLOCKED, NOT_CHECKED, UPSTREAM_FAILED = 403, 424, 502
"""Clients retry a 5xx, and so would pay again for a reply that will be withheld again."""
_ABOUT_THE_BYTES = (
    *("content-length", "content-encoding", "transfer-encoding", "accept-ranges", "etag", "content-md5"),
    *("digest", "content-digest", "repr-digest", "x-amz-crc32", "x-amz-checksum-", "x-goog-hash"),
)
_WEIGHT_OF_A_HEADER = 16


class Head(NamedTuple):
    status: int
    headers: Headers


def error_response(status: int, message: str, *headers: tuple[str, str]) -> tuple[Head, bytes]:
    """In a form that the OpenAI, Anthropic, Gemini and AWS clients all show."""
    message = f"leakguard: {message}"
    error = {"type": "leakguard", "code": status, "message": message}
    body = json.dumps({"type": "error", "error": error, "message": message}).encode()
    return Head(status, [("content-type", "application/json"), ("content-length", str(len(body))), *headers]), body


class Reply:
    """Feed it the body. Once `head` is set, send that, and then whatever `feed` returns."""

    def __init__(
        self,
        guard: Guard,
        context: Context,
        head: Head,
        method: str = "GET",
        relink: Callable[[bytes], bytes] | None = None,
    ) -> None:
        """`relink` changes the links in a whole body, once it is filtered."""
        self._guard, self._given, self._relink = guard, head, relink
        self._context, self._ledger = context, guard.ledger(NO_CONTEXT)
        self._headers = {name.lower(): value for name, value in head.headers}
        self._content_type = self._headers.get("content-type", "application/octet-stream")
        self._type, self._charset = media_type(self._content_type)
        self._has_body = method != "HEAD" and head.status not in (204, 304)
        self._decoder = Decoder([value for name, value in head.headers if name.lower() == "content-encoding"])
        self._raw: list[bytes] = []
        """The body as it came, and `_plain` as it is once expanded, for as long as it may yet leave so."""
        self._plain: list[bytes] = []
        self._output: list[bytes] = []
        self._stream: WireStream | None = None
        self._step = self._begin
        self._pacer = Pacer(is_slow=guard.redactor.is_slow)
        self._weight = sum(len(value) + _WEIGHT_OF_A_HEADER for _, value in head.headers) // 4
        self.head: Head | None = None
        self.is_done = False
        self.error: Withheld | None = None
        self.must_abort = False
        """Set when the body failed midway and its format has no error event: drop the connection."""

    @property
    def result(self) -> Result[Any]:
        return Result(None, self._ledger.accounts)

    def feed(self, data: bytes, *, last: bool) -> bytes:
        if self.is_done:
            return b""
        self.is_done = last
        try:
            return fail_closed(self._step, data, last)
        except Withheld as error:
            return self._fail(error, BLOCKED if isinstance(error, Blocked) else NOT_CHECKED)

    async def afeed(self, data: bytes, *, last: bool) -> bytes:
        """`feed` for an event loop, which it does not hold up."""
        weight = 0 if self._step == self._pass else weight_of(self._decoder.preview(data, LIGHT + 1))
        self._weight += weight
        if self._stream and not self.is_done:
            await self._stream.make_room(self._pacer)
            weight += self._stream.backlog
        return await self._pacer.run(weight, lambda: self.feed(data, last=last))

    @property
    def progress(self) -> int | None:
        """Grows whenever a streamed text does; None if no event is waiting for one."""
        return self._stream.progress if self._stream and self.head and not self.is_done else None

    async def flush(self, patience: Patience) -> bytes:
        """For a stream that has gone quiet."""
        assert self._stream
        try:
            output = await self._pacer.run(self._stream.backlog, self._stream.flush, patience)
        except Withheld as error:
            return self._fail(error, NOT_CHECKED)
        return self._noting_block(output)

    async def count_with(self, work: Callable[[], T]) -> T:
        """Run the last work that reads `result`, in a thread unless the response was small."""

        def work_and_forget() -> T:
            try:
                return work()
            finally:
                self._ledger.accounts.forget_all()
                self._ledger.known = None

        return await self._pacer.run(self._weight, work_and_forget)

    def break_off(self, reason: str) -> bytes:
        """End the response because its source has failed."""
        return self._fail(Withheld(reason), UPSTREAM_FAILED)

    def _fail(self, error: Withheld, status: int) -> bytes:
        """End the response with an error, and without anything that is still held."""
        self.is_done, self.error = True, error
        if self.head is None:
            self._ledger.accounts.forget_output()
            no_retry = [("x-should-retry", "false")] * (status != UPSTREAM_FAILED)
            self.head, body = error_response(status, str(error), *no_retry, *self._cross_origin())
            return body
        event = self._stream.abort(str(error)) if self._stream else b""
        self.must_abort = not event
        return event

    def _begin(self, data: bytes, last: bool) -> bytes:
        if self._context is not NO_CONTEXT:
            # Only now, so that a context that cannot be read withholds the response like any other failure.
            self._ledger = self._guard.ledger(self._context)
        if self._given.status == 101:
            raise Withheld("what follows a switch of protocols, such as a WebSocket, cannot be guarded here")
        if not self._has_body:
            self.head, self._step = self._filtered_head(same_bytes=False), lambda data, last: b""
            return b""
        # Text is read better whole, so it streams only where its sender streams it.
        is_flowing = self._type in ("text/plain", "text/markdown") and "content-length" not in self._headers
        self._stream = WireStream(self._ledger, self._content_type, streams_text=is_flowing and not last)
        self._step = self._collect
        return self._collect(data, last)

    def _collect(self, data: bytes, last: bool) -> bytes:
        """Until it is known whether the body streams, is filtered whole, or cannot be read."""
        assert self._stream
        self._raw.append(data)
        self._plain.append(plain := self._decoder.expand(data, last=last))
        try:
            self._output.append(self._filter(plain, last))
        except Unreadable:
            return self._pass_unread()
        if self._given.status == 206 and (last or self._stream.is_stream):
            raise Withheld("a part of a body cannot be checked")
        if last or self._stream.error:
            return self._whole()
        # Under `uniform` even the status depends on the whole body.
        if not self._stream.is_stream or self._ledger.is_uniform:
            return b""
        self.head, self._step = self._filtered_head(same_bytes=False), self._flow
        output, self._raw, self._plain, self._output = b"".join(self._output), [], [], []
        return output

    def _flow(self, data: bytes, last: bool) -> bytes:
        return self._filter(self._decoder.expand(data, last=last), last)

    def _filter(self, plain: bytes, last: bool) -> bytes:
        assert self._stream
        return self._noting_block(self._stream.feed(plain) + (self._stream.close() if last else b""))

    def _noting_block(self, output: bytes) -> bytes:
        if self._stream and self._stream.error:
            self.is_done, self.error = True, self._stream.error
        return output

    def _whole(self) -> bytes:
        output = b"".join(self._output)
        output = self._relink(output) if self._relink else output
        if self._ledger.is_uniform and any(finding.action == "uniform" for finding in self.result.removed):
            kept = [("content-type", f"{self._type}; charset={self._charset}"), *self._cross_origin()]
            self.head = Head(200, [*kept, ("content-length", str(len(output)))])
        elif output == b"".join(self._plain):
            self.head, output = self._filtered_head(same_bytes=True), b"".join(self._raw)
        else:
            status, headers = self._filtered_head(same_bytes=False)
            self.head = Head(status, [*headers, ("content-length", str(len(output)))])
        self._raw, self._plain, self._output = [], [], []
        return output

    def _pass_unread(self) -> bytes:
        if self._guard.policy.pass_unread not in ("all", "media" if is_media_type(self._type) else "all"):
            raise Withheld("the body is binary and cannot be read; `pass_unread: all` in the policy lets it pass")
        self._ledger.passed_unread(Place())
        self.head, self._step = self._filtered_head(same_bytes=True), self._pass
        output, self._raw, self._plain, self._stream = b"".join(self._raw), [], [], None
        return output

    def _pass(self, data: bytes, last: bool) -> bytes:
        return data

    def _filtered_head(self, *, same_bytes: bool) -> Head:
        status, headers = self._given
        if not same_bytes:
            headers = [header for header in headers if not header[0].lower().startswith(_ABOUT_THE_BYTES)]
        return Head(status, header_filter.filtered(headers, self._ledger.filter_aside))

    def _cross_origin(self) -> Headers:
        return [header for header in self._given.headers if header[0].lower().startswith("access-control-")]
