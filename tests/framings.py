"""Writes a list of payloads in each framing, sends it through the guard, and reads it back."""

import ast
import base64
import json
from collections.abc import Callable
from typing import NamedTuple

import providers as p
from botocore.eventstream import EventStreamBuffer


class Framing(NamedTuple):
    content_type: str
    write: Callable
    read: Callable

    def through(self, guard, payloads, size=None):
        """The payloads that come out, and the stream's result."""
        body, stream = self.write(payloads), guard.wire_stream(self.content_type)
        return self.read(b"".join(stream.iterate(p.pieces(body, size or len(body))))), stream.result


def each(template):
    return lambda payloads: "".join(template.format(json.dumps(one), n) for n, one in enumerate(payloads)).encode()


def after(prefix):
    return lambda body: [
        json.loads(line.removeprefix(prefix))
        for line in body.decode().split("\n")
        if line.startswith(prefix) and line.strip()
    ]


def one_after_another(body):
    text, values = body.decode().strip(), []
    while text:
        value, end = json.JSONDecoder().raw_decode(text)
        values, text = [*values, value], text[end:].lstrip()
    return values


def chunks_of(body):
    buffer = EventStreamBuffer()
    buffer.add_data(body)
    return [base64.b64decode(json.loads(message.payload)["bytes"]) for message in buffer]


def in_chunks(payloads):
    return p.aws_frames(("chunk", {"bytes": base64.b64encode(payload).decode()}) for payload in payloads)


SSE = Framing(p.SSE, each("data: {}\n\n"), after("data: "))
NDJSON = Framing(p.NDJSON, each("{}\n"), after(""))
OF_ANY_JSON = {
    "sse": SSE,
    "sse-with-ids": Framing(p.SSE, each("id: {1}\r\nevent: message\r\ndata: {0}\r\n\r\n"), after("data: ")),
    "sse-without-blank-lines": Framing(p.SSE, each("data: {}\n"), after("data: ")),
    "sse-as-text": Framing("text/plain", each(": ping\n\ndata: {}\n\n"), after("data: ")),
    "sse-as-html": SSE._replace(content_type="text/html; charset=utf-8"),
    "sse-as-json": Framing("application/json", each("retry: 9\n\ndata: {}\n\n"), after("data: ")),
    "sse-as-bytes": SSE._replace(content_type="application/octet-stream"),
    "sse-as-audio": SSE._replace(content_type="audio/mpeg"),
    "ndjson": NDJSON,
    "ndjson-as-json": NDJSON._replace(content_type="application/json"),
    "ndjson-as-sse": NDJSON._replace(content_type=p.SSE),
    "ndjson-from-windows": Framing(
        "application/octet-stream",
        lambda payloads: b"\xef\xbb\xbf" + each("{}\r\n\r\n")(payloads),
        lambda body: NDJSON.read(body.removeprefix(b"\xef\xbb\xbf")),
    ),
    "json-seq": Framing("application/json-seq", each("\x1e{}\n"), after("\x1e")),
    "vercel": Framing("text/plain; charset=utf-8", each("0:{}\n"), after("0:")),
    "utf-16": Framing(
        f"{p.NDJSON}; charset=utf-16",
        lambda payloads: NDJSON.write(payloads).decode().encode("utf-16"),
        lambda body: NDJSON.read(body.decode("utf-16").encode()),
    ),
}
OF_OBJECTS = OF_ANY_JSON | {
    "sse-twice": Framing(p.SSE, each("data: data: {}\ndata: \ndata: \n\n"), after("data: data: ")),
    "encoded-twice": Framing(
        p.SSE, lambda payloads: SSE.write(map(json.dumps, payloads)), lambda body: list(map(json.loads, SSE.read(body)))
    ),
    "enveloped": Framing(
        p.SSE,
        lambda payloads: SSE.write({"event": "chunk", "data": json.dumps(one)} for one in payloads),
        lambda body: [json.loads(event["data"]) for event in SSE.read(body)],
    ),
    "repr": Framing(
        p.SSE,
        lambda payloads: "".join(f"data: {one}\n\n" for one in payloads).encode(),
        lambda body: [ast.literal_eval(event[6:]) for event in body.decode().split("\n\n") if event],
    ),
    "unseparated": Framing("text/plain", each("{}"), one_after_another),
    "indented": Framing(
        p.NDJSON,
        lambda payloads: "".join(json.dumps(one, indent=1) + "\n" for one in payloads).encode(),
        one_after_another,
    ),
    "aws": Framing(
        p.AWS,
        lambda payloads: in_chunks(json.dumps(one).encode() for one in payloads),
        lambda body: list(map(json.loads, chunks_of(body))),
    ),
}
