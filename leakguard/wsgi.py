"""Middleware for Flask, Django and any other WSGI application."""

import io
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextvars import copy_context
from http.client import responses
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from leakguard.context import Context, using
from leakguard.errors import Withheld
from leakguard.guard import Guard
from leakguard.http.gate import MONITORED_BYTES, Gate, Refused, checkable_request
from leakguard.http.reply import Head, Reply


class GuardMiddleware:
    """Takes the settings of `Gate`. `context` is a function from the WSGI environment to a `Context`."""

    def __init__(self, app: WSGIApplication, guard: Guard | None = None, **settings: Any) -> None:
        self.app, self.gate = app, Gate(guard, **settings)

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        gate = self.gate
        if not gate.covers(environ.get("PATH_INFO") or "/"):
            gate.skip()
            return self.app(environ, start_response)
        headers = {name[5:].lower().replace("_", "-"): value for name, value in environ.items() if name[:5] == "HTTP_"}
        try:
            given = gate.context_of(environ) if gate.context_of else None
            context = gate.identify(headers, environ.get("QUERY_STRING", ""), given)
            gate.admit(context)
        except Refused as refusal:
            _start(start_response, refusal.head)
            return [refusal.body]
        if gate.shadow:
            return _Exchange(gate, context, environ, start_response).run(self.app)
        for name in headers:
            environ.pop(_variable(name), None)
        environ.update((_variable(name), value) for name, value in checkable_request(list(headers.items())))
        body = _Exchange(gate, context, environ, start_response).run(self.app)
        return _hidden_from_debugger(body, gate.guard, context) if _is_debugged(self.app, environ) else body


def _variable(header: str) -> str:
    return "HTTP_" + header.upper().replace("-", "_")


def _is_debugged(app: WSGIApplication, environ: WSGIEnvironment) -> bool:
    """Flask's debugger stands outside every middleware, and shows the client each exception's message."""
    return "werkzeug.debug.preserve_context" in environ or getattr(getattr(app, "__self__", app), "debug", 0) is True


def _hidden_from_debugger(body: Iterator[bytes], guard: Guard, context: Context) -> Iterator[bytes]:
    try:
        yield from body
        return
    except Exception as error:
        result = guard.filter("".join(traceback.format_exception(error)), context)
        if not result.removed:
            raise
    raise Withheld(f"the application's exception holds private data, so only its text is shown:\n{result.output}")


def _start(start_response: StartResponse, head: Head) -> None:
    start_response(f"{head.status} {responses.get(head.status, 'Unknown')}", head.headers)


class _Exchange:
    def __init__(self, gate: Gate, context: Context, environ: WSGIEnvironment, start_response: StartResponse) -> None:
        self._gate, self._context, self._environ, self._start_response = gate, context, environ, start_response
        self._reply: Reply | None = None
        self._written: list[bytes] = []
        self._has_started = False
        self._request = f"{environ.get('PATH_INFO')}{environ.get('QUERY_STRING')}".encode(errors="replace")
        length = environ.get("CONTENT_LENGTH") or "0"
        if context.caller and length.isdigit() and 0 < int(length) <= MONITORED_BYTES:
            self._request = environ["wsgi.input"].read(int(length))
            environ["wsgi.input"] = io.BytesIO(self._request)

    def run(self, app: WSGIApplication) -> Iterator[bytes]:
        with using(self._context):
            # The body is produced after this call has returned, and perhaps on another thread.
            inside = copy_context().run
        body = inside(app, self._environ, self._note_head)
        try:
            chunks = iter(body)
            while (chunk := inside(next, chunks, None)) is not None:
                yield from self._output(chunk, last=False)
                if self._reply and self._reply.error and not self._gate.shadow:
                    return
            yield from self._output(b"", last=True)
        finally:
            inside(getattr(body, "close", lambda: None))
            if self._reply:
                signs = self._gate.record(self._context, self._request, self._reply.result, self._reply.error)
                self._gate.alert(signs, self._context)

    def _note_head(
        self, status: str, headers: list[tuple[str, str]], exc_info: Any = None
    ) -> Callable[[bytes], object]:
        if exc_info and self._has_started:
            raise exc_info[1]
        head = Head(int(status[:3]), headers)
        self._reply = Reply(self._gate.guard, self._context, head, self._environ["REQUEST_METHOD"])
        if self._gate.shadow:
            self._start_response(status, headers, exc_info)
        return self._written.append

    def _output(self, chunk: bytes, *, last: bool) -> Iterator[bytes]:
        if (reply := self._reply) is None:
            return
        chunk = b"".join([*self._written, chunk])
        self._written.clear()
        output = reply.feed(chunk, last=last)
        if self._gate.shadow:
            yield chunk
        elif reply.must_abort:
            raise Withheld(str(reply.error))
        elif reply.head:
            if not self._has_started:
                self._has_started = True
                _start(self._start_response, reply.head)
            yield output
