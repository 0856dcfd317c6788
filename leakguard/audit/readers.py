"""The built-in log readers. Each takes a record, and returns its exchanges or None for another shape."""

import base64
import json
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from leakguard.audit import tracing
from leakguard.audit.joining import body_of
from leakguard.audit.records import MISSING, Exchange, at, opened
from leakguard.errors import Withheld
from leakguard.hooks import hookimpl
from leakguard.http.coding import Decoder

Reader = Callable[[dict[str, Any]], Iterable[Exchange] | None]
_NOT_STORED = ("redacted-by-litellm", "redacted by litellm")


@hookimpl
def leakguard_log_readers() -> dict[str, Reader]:
    own = (openai_batch, anthropic_batch, gemini_batch, litellm, har, bedrock_invocation, recorded_body)
    traces = (tracing.langfuse, tracing.langsmith, tracing.opentelemetry, tracing.jaeger)
    return {reader.__name__.replace("_", "-"): reader for reader in (*own, *traces)}


def openai_batch(record: dict[str, Any]) -> list[Exchange] | None:
    if "custom_id" not in record or not ("response" in record or "error" in record):
        return None
    body = at(record, "response.body")
    if body is MISSING:
        return None if record.get("response") else [Exchange(record.get("error"))]
    return [Exchange(body, time=(isinstance(body, dict) and (body.get("created") or body.get("created_at"))) or None)]


def anthropic_batch(record: dict[str, Any]) -> list[Exchange] | None:
    if "custom_id" not in record or not isinstance(result := record.get("result"), dict):
        return None
    return [Exchange(result.get("message") or result.get("error"))]


def gemini_batch(record: dict[str, Any]) -> list[Exchange] | None:
    if "name" not in record or not str(record["name"]).startswith("batches/"):
        return None
    # The results stand in two places. As one trace, they count once where the two agree.
    copies = (at(record, f"{holder}.inlinedResponses.inlinedResponses") for holder in ("response", "metadata.output"))
    time = at(record, "metadata.createTime")
    return [
        Exchange(item.get("response") or item.get("error"), None, time, f"{record['name']} {number}")
        for copy in copies
        if copy is not MISSING
        for number, item in enumerate(copy)
    ]


def litellm(record: dict[str, Any]) -> list[Exchange] | None:
    if "call_type" not in record or "startTime" not in record:
        return None
    response = opened(record.get("response")) or record.get("error_str")
    texts = (response, at(response, "text"), at(response, "choices[0].message.content"))
    is_stored = not any(isinstance(text, str) and text.startswith(_NOT_STORED) for text in texts)
    return [Exchange(response if is_stored else None, opened(record.get("messages")) or None, record["startTime"])]


def bedrock_invocation(record: dict[str, Any]) -> list[Exchange] | None:
    if record.get("schemaType") != "ModelInvocationLog":
        return None
    output, request = record.get("output") or {}, (record.get("input") or {}).get("inputBodyJson")
    if "outputBodyS3Path" in output and "outputBodyJson" not in output:
        return [Exchange(None, problem="its response is stored in S3, apart from the log")]
    return [Exchange(output.get("outputBodyJson"), request, record.get("timestamp"))]


def har(record: dict[str, Any]) -> Iterator[Exchange] | None:
    if "log" not in record or not isinstance(entries := at(record, "log.entries"), list):
        return None
    return map(_har_entry, entries)


def recorded_body(record: dict[str, Any]) -> list[Exchange] | None:
    if "content_type" not in record or not isinstance(record.get("body"), str):
        return None
    return [_http_exchange(record["body"], record.get("encoding"), record["content_type"], "")]


def _har_entry(entry: Any) -> Exchange:
    try:
        response = entry["response"]
        content = response.get("content") or {}
        codings = [
            header["value"] for header in response.get("headers", ()) if header["name"].lower() == "content-encoding"
        ]
        if "text" not in content and content.get("size", 0) > 0:
            return Exchange(None, problem="an entry was saved without its content")
        found = _http_exchange(
            content.get("text", ""), content.get("encoding"), content.get("mimeType", ""), "".join(codings)
        )
    except (KeyError, TypeError, AttributeError):
        return Exchange(None, problem="an entry has no response")
    request = at(entry, "request.postData.text")
    return found._replace(request=None if request is MISSING else opened(request), time=entry.get("startedDateTime"))


def _http_exchange(text: str, encoding: str | None, content_type: str, coding: str) -> Exchange:
    try:
        if encoding != "base64":
            return Exchange(body_of(text.encode(errors="replace"), content_type))
        # Polly.js stores a list of chunks, still compressed. Browsers store the body as it was read.
        body = b"".join(map(base64.b64decode, json.loads(text) if text.startswith("[") else [text]))
        if body.startswith(b"\x1f\x8b") or (coding and text.startswith("[")):
            body = Decoder([coding or "gzip"]).expand(body)
        return Exchange(body_of(body, content_type))
    except Withheld as error:
        return Exchange(None, problem=str(error))
    except Exception:
        return Exchange(None, problem="a body cannot be decoded")
