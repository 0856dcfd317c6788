"""Builds each provider's bodies and streams around a given text, and serves them."""

import base64
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from leakguard.stream.aws import frame

SSE, NDJSON, AWS = "text/event-stream", "application/x-ndjson", "application/vnd.amazon.eventstream"
SIGNATURE = "Eq4B+sk-Qm7vR2kLp9/4155550142/XwT4nYc8HdJ3sFb6GuZ1eN5oA=="
OPAQUE = "Zq7Lm2Vt9Rk4Xw8Nb3Hc6Jd1Fs5Gy0Pa"
CHAT = {"id": "chatcmpl-1", "created": 1, "model": "m"}
USAGE = {"input_tokens": 1, "output_tokens": 1}


def pieces(text, size=3):
    return [text[start : start + size] for start in range(0, len(text), size)]


def sse(events, named=False, ending="\n"):
    heads = [f"event: {event['type']}{ending}" if named else "" for event in events]
    lines = (
        f"{head}data: {json.dumps(event, ensure_ascii=False)}{ending * 2}"
        for head, event in zip(heads, events, strict=True)
    )
    return "".join(lines).encode()


def sse_events(body):
    return [json.loads(line[6:]) for line in body.decode().splitlines() if line.startswith("data: {")]


def chat(**message):
    choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", **message}}
    return CHAT | {"object": "chat.completion", "choices": [choice]}


def chunk(delta, index=0, finish=None, **more):
    choice = {"index": index, "delta": delta, "finish_reason": finish, **more}
    return CHAT | {"object": "chat.completion.chunk", "choices": [choice]}


def call(name, arguments):
    return {"id": "call_1", "type": "function", "function": {"name": name, "arguments": arguments}}


def chat_stream(text, arguments=None, tool="send"):
    events = [chunk({"role": "assistant"}), *(chunk({"content": piece}) for piece in pieces(text))]
    if arguments:
        events.append(chunk({"tool_calls": [{"index": 0, **call(tool, "")}]}))
        events += [chunk({"tool_calls": [{"index": 0, "function": {"arguments": p}}]}) for p in pieces(arguments)]
    return sse([*events, chunk({}, finish="stop")]) + b"data: [DONE]\n\n"


def response(*output, **more):
    return {
        "id": "resp_1",
        "object": "response",
        "created_at": 1,
        "model": "m",
        "output": list(output),
        "tools": [],
        **more,
    }


def responses_stream(text, annotations=()):
    part = {"type": "output_text", "text": text, "annotations": list(annotations)}
    item = {"id": "msg_1", "type": "message", "role": "assistant", "status": "completed", "content": [part]}
    at = {"item_id": "msg_1", "output_index": 0, "content_index": 0}
    events = [
        {"type": "response.created", "response": response()},
        {"type": "response.output_item.added", "output_index": 0, "item": item | {"content": []}},
        {"type": "response.content_part.added", **at, "part": part | {"text": "", "annotations": []}},
        *({"type": "response.output_text.delta", **at, "delta": piece, "logprobs": []} for piece in pieces(text)),
        *({"type": "response.output_text.annotation.added", **at, "annotation": note} for note in annotations),
        {"type": "response.output_text.done", **at, "text": text, "logprobs": []},
        {"type": "response.content_part.done", **at, "part": part},
        {"type": "response.output_item.done", "output_index": 0, "item": item},
        {"type": "response.completed", "response": response(item)},
    ]
    return sse([event | {"sequence_number": number} for number, event in enumerate(events)], named=True)


def message(*content):
    return {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "model": "m",
        "content": list(content),
        "usage": USAGE,
    }


def anthropic_stream(text, arguments="{}", thinking="Fine."):
    blocks = [
        ({"type": "thinking", "thinking": "", "signature": ""}, "thinking_delta", "thinking", thinking),
        ({"type": "text", "text": ""}, "text_delta", "text", text),
        (
            {"type": "tool_use", "id": "toolu_1", "name": "send", "input": {}},
            "input_json_delta",
            "partial_json",
            arguments,
        ),
    ]
    events = [{"type": "message_start", "message": message()}]
    for index, (block, sort, key, content) in enumerate(blocks):
        deltas = [{"type": sort, key: piece} for piece in pieces(content)]
        deltas += [{"type": "signature_delta", "signature": SIGNATURE}] * (index == 0)
        events.append({"type": "content_block_start", "index": index, "content_block": block})
        events += [{"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas]
        events.append({"type": "content_block_stop", "index": index})
    events += [
        {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": USAGE},
        {"type": "message_stop"},
    ]
    return sse(events, named=True)


def gemini(*parts, **more):
    return {"candidates": [{"content": {"role": "model", "parts": list(parts)}, **more}]}


def gemini_events(text):
    return [*(gemini({"text": piece}) for piece in pieces(text)), gemini({"text": ""}, finishReason="STOP")]


def bedrock(*content):
    output = {"message": {"role": "assistant", "content": list(content)}}
    return {"output": output, "stopReason": "end_turn", "usage": {"inputTokens": 1}, "metrics": {"latencyMs": 1}}


def aws_frames(events):
    headers = {":content-type": "application/json", ":message-type": "event"}
    return b"".join(frame({":event-type": name} | headers, json.dumps(payload).encode()) for name, payload in events)


def bedrock_stream(text):
    deltas = [("contentBlockDelta", {"contentBlockIndex": 0, "delta": {"text": piece}}) for piece in pieces(text)]
    ends = [("contentBlockStop", {"contentBlockIndex": 0}), ("messageStop", {"stopReason": "end_turn"})]
    return aws_frames([("messageStart", {"role": "assistant"}), *deltas, *ends])


def bedrock_invoke_stream(text):
    encoded = (base64.b64encode(json.dumps(event).encode()).decode() for event in sse_events(anthropic_stream(text)))
    return aws_frames(("chunk", {"bytes": event}) for event in encoded)


def ollama(text, done=True, **more):
    return {
        "model": "m",
        "created_at": "2027-01-01T00:00:00Z",
        "message": {"role": "assistant", "content": text},
        "done": done,
        **more,
    }


def ndjson(events):
    return "".join(json.dumps(event) + "\n" for event in events).encode()


def ollama_stream(text):
    return ndjson([*(ollama(piece, done=False) for piece in pieces(text)), ollama("")])


def cohere_stream(text):
    deltas = [
        {"type": "content-delta", "index": 0, "delta": {"message": {"content": {"text": p}}}} for p in pieces(text)
    ]
    return sse([*deltas, {"type": "content-end", "index": 0}, {"type": "message-end", "delta": {}}], named=True)


@contextmanager
def serving(reply):
    """A server on loopback. `reply(request)` gives the status, the headers, and the body or its chunks."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_POST(self):
            self.body = self.rfile.read(int(self.headers.get("content-length", 0)))
            status, headers, body = reply(self)
            self.send_response(status)
            is_whole = isinstance(body, bytes)
            framing = {"content-length": len(body)} if is_whole else {"transfer-encoding": "chunked"}
            for name, value in (framing | {"connection": "close"} | headers).items():
                self.send_header(name, str(value))
            self.end_headers()
            try:
                for piece in [body] if is_whole else body:
                    if piece is None:
                        return
                    self.wfile.write(piece if is_whole else b"%x\r\n%s\r\n" % (len(piece), piece))
                self.wfile.write(b"" if is_whole else b"0\r\n\r\n")
            except OSError:
                pass

        do_GET = do_POST

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()
