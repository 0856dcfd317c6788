"""The proxy and the transports, between the real clients and a local upstream."""

import asyncio
import gzip
import json
import socket
import sys
import threading
import time
from contextlib import contextmanager

import anthropic
import boto3
import httpx
import openai
import providers as p
import pytest
from botocore.exceptions import ClientError
from conftest import EMAIL, ROOT, free_port, process_on, run, wait_until
from google import genai
from test_docs import blocks

from leakguard import Context, Guard, Withheld, guarded, using
from leakguard.transport import async_http_client, http_client

pytestmark = pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning")
TEXT, FILTERED = f"Write to {EMAIL} soon.", "Write to [EMAIL] soon."
JSON, SSE = {"content-type": "application/json"}, {"content-type": p.SSE}
HALF = p.chat_stream(TEXT)[: p.chat_stream(TEXT).index(b"moo")]
upstream_dropped = threading.Event()
unreadable_replies = []


def endless():
    try:
        while True:
            yield p.sse([p.chunk({"content": "and on "})])
            time.sleep(0.01)
    finally:
        upstream_dropped.set()


def provider(request):
    special = {
        "/dies": (200, SSE, [HALF, None]),
        "/malformed": (200, SSE, [HALF, b"\xff\n\n"]),
        "/huge": (200, JSON, (TEXT.encode() * 30_000 for _ in range(70))),
        "/busy": (429, JSON | {"retry-after": "7"}, json.dumps({"error": TEXT}).encode()),
        "/moved": (307, {"location": "/busy"}, b""),
        "/endless": (200, SSE, endless()),
        "/silent": (200, JSON, (time.sleep(3) for _ in range(1))),
    }
    here = f"http://{request.headers['host']}"
    if "unreadable" in request.path or b"unreadable" in request.body:
        unreadable_replies.append(request.path)
        return 200, JSON, b"\xff\0\1\2"
    if request.path == "/job":
        links = {"operation-location": f"{here}/jobs/7?key=k&v=1", "link": f'<{here}/jobs?page=2>; rel="next"'}
        headers = JSON | links | {"location": f"{here}/jobs/7", "set-cookie": "lane=3; Domain=provider.test"}
        return 202, headers, json.dumps({"urls": {"get": f"{here}/jobs/7"}, "docs": "https://fen.org/"}).encode()
    if request.path == "/answer":
        return 200, JSON, json.dumps(p.chat(content=f"{here}/v1")).encode()
    if request.path.endswith("/results"):
        result = {"type": "succeeded", "message": p.message({"type": "text", "text": TEXT})}
        return 200, {"content-type": "application/binary"}, p.ndjson([{"custom_id": "a", "result": result}] * 2)
    if "/batches/" in request.path:
        host = here if request.path.endswith("direct") else "http://127.0.0.1:1"
        batch = {"type": "message_batch", "results_url": f"{host}{request.path}/results"}
        return 200, JSON | {"content-encoding": "gzip"}, gzip.compress(json.dumps(batch).encode())
    if request.path.startswith("/v1beta/key"):
        return 200, JSON, json.dumps([request.path, "I got " + request.headers["x-goog-api-key"]]).encode()
    if request.path.endswith("/converse") and request.headers["authorization"] == "Bearer test":
        return 200, JSON, json.dumps(p.bedrock({"text": TEXT})).encode()
    if request.path in special:
        return special[request.path]
    if request.path.startswith("/key"):
        return 200, JSON, json.dumps([request.path, request.headers["authorization"].endswith("upstream")]).encode()
    asked, is_anthropic = json.loads(request.body), request.path.endswith("messages")
    if asked.get("stream"):
        return 200, SSE, p.pieces((p.anthropic_stream if is_anthropic else p.chat_stream)(TEXT), 99)
    body = json.dumps(p.message({"type": "text", "text": TEXT}) if is_anthropic else p.chat(content=TEXT)).encode()
    return (
        (200, JSON | {"content-encoding": "gzip"}, gzip.compress(body))
        if asked["model"] == "gzip"
        else (200, JSON, body)
    )


@pytest.fixture(scope="module")
def upstream():
    with p.serving(provider) as url:
        yield url


@contextmanager
def proxy_to(upstream, *options, **more):
    port = free_port()
    command = (sys.executable, "-m", "leakguard", "proxy", "--upstream", upstream, "--port", port, *options)
    with (
        process_on(port, *command, **more) as process,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=30) as client,
    ):
        client.process = process
        yield client


@pytest.fixture(scope="module")
def proxy(upstream):
    with proxy_to(upstream, "--timeout", 1) as client:
        yield client


@pytest.fixture(params=["proxy", "transport"])
def way_in(request, upstream, guard):
    if request.param == "proxy":
        return {"base_url": str(request.getfixturevalue("proxy").base_url), "api_key": "test"}
    return {"base_url": upstream, "api_key": "test", "http_client": http_client(guard)}


@pytest.mark.parametrize("model", ["plain", "gzip"])
def test_the_real_clients_get_filtered_replies(way_in, model):
    ask = {"model": model, "messages": [{"role": "user", "content": "hi"}]}
    chat, messages = openai.OpenAI(**way_in).chat.completions, anthropic.Anthropic(**way_in).messages
    assert chat.create(**ask).choices[0].message.content == FILTERED
    assert "".join(chunk.choices[0].delta.content or "" for chunk in chat.create(stream=True, **ask)) == FILTERED
    assert messages.create(max_tokens=9, **ask).content[0].text == FILTERED
    with messages.stream(max_tokens=9, **ask) as stream:
        assert stream.get_final_text() == FILTERED


@pytest.mark.parametrize("library", ["httpx", "httpx2"])
def test_concurrent_tasks_keep_their_own_context(upstream, guard, library):
    async def ask(client, own):
        with using(Context(own=[EMAIL] * own)):
            return EMAIL in (await client.post(f"{upstream}/chat", json={"model": "gzip"})).text

    async def ask_all():
        async with async_http_client(guard, library=library) as client:
            return await asyncio.gather(*(ask(client, own) for own in [True, False] * 2))

    assert asyncio.run(ask_all()) == [True, False] * 2


@pytest.mark.parametrize("path", ["dies", "malformed", "huge", "silent"])
def test_a_failing_upstream_lets_nothing_unchecked_through_the_proxy(proxy, path):
    text = proxy.get(path).text
    assert "leakguard: " in text
    assert [piece for piece in ("ine", "var", "ark") if piece in text] == []


def test_a_dying_upstream_lets_nothing_unchecked_through_the_transport(upstream, guard):
    received = []
    with http_client(guard, library="httpx").stream("GET", f"{upstream}/dies") as reply, pytest.raises(httpx.HTTPError):
        received.extend(reply.iter_bytes())
    assert b"ine" not in b"".join(received)


def test_statuses_and_retry_headers_pass_and_redirects_lead_nowhere(proxy):
    busy, moved = proxy.get("busy"), proxy.get("moved")
    assert (busy.status_code, busy.headers["retry-after"], busy.json()) == (429, "7", {"error": FILTERED})
    assert (moved.status_code, moved.headers.get("location")) == (307, None)
    assert proxy.get("/a/%2e%2e/%2e%2e/key").status_code == 400
    assert proxy.get("health").json() == {"status": "ok"}
    assert 'leakguard_findings_total{fate="removed",rule="email"' in proxy.get("metrics").text


def test_the_upstreams_links_lead_through_the_proxy(proxy, upstream):
    reply, here = proxy.get("job"), str(proxy.base_url).rstrip("/")
    assert [reply.headers[name] for name in ("location", "operation-location", "link", "set-cookie")] == [
        f"{here}/jobs/7",
        f"{here}/jobs/7?v=1",
        f'<{here}/jobs?page=2>; rel="next"',
        "lane=3; Path=/",
    ]
    assert reply.json() == {"urls": {"get": f"{here}/jobs/7"}, "docs": "https://fen.org/"}
    assert proxy.get("answer").json() == p.chat(content=f"{upstream}/v1")


@pytest.mark.parametrize("batch", ["direct", "behind-a-gateway"])
def test_anthropics_client_fetches_a_batch_through_the_proxy(proxy, batch):
    results = anthropic.Anthropic(api_key="test", base_url=str(proxy.base_url)).messages.batches.results(batch)
    assert [one.result.message.content[0].text for one in results] == [FILTERED] * 2


def bedrock_behind(proxy):
    """As the manual has it."""
    (example,) = blocks(ROOT / "docs/middleware.md", "python bedrock")
    names = {}
    exec(example.replace("http://127.0.0.1:8080", str(proxy.base_url)), names)
    return names["bedrock"]


def test_an_aws_signature_is_refused_with_the_way_that_works(proxy, monkeypatch):
    keys = {"aws_access_key_id": "test", "aws_secret_access_key": "test"}
    signing = boto3.Session(**keys).client("bedrock-runtime", "us-east-1", endpoint_url=str(proxy.base_url))
    with pytest.raises(ClientError, match=r"SigV4.*Bedrock API key"):
        signing.converse(modelId="m", messages=[])
    monkeypatch.setenv("BEDROCK_API_KEY", "test")
    reply = bedrock_behind(proxy).converse(modelId="m", messages=[])
    assert reply["output"]["message"]["content"] == [{"text": FILTERED}]


def test_no_client_asks_again_for_a_withheld_reply(proxy, monkeypatch):
    monkeypatch.setenv("BEDROCK_API_KEY", "test")
    url, ask = str(proxy.base_url), {"model": "unreadable", "messages": [], "max_tokens": 9}
    google = genai.Client(api_key="test", http_options={"base_url": url, "retry_options": {"attempts": 3}})
    for call in (
        lambda: openai.OpenAI(api_key="test", base_url=url).chat.completions.create(**ask),
        lambda: anthropic.Anthropic(api_key="test", base_url=url).messages.create(**ask),
        lambda: google.models.generate_content(model="unreadable", contents="hi"),
        lambda: bedrock_behind(proxy).converse(modelId="unreadable", messages=[]),
    ):
        unreadable_replies.clear()
        with pytest.raises(Exception, match="leakguard: the body is binary"):
            call()
        assert len(unreadable_replies) == 1


def test_a_malformed_chunk_ends_the_response():
    def serve():
        connection, _ = listener.accept()
        with connection:
            connection.recv(9999)
            connection.sendall(
                b"HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\ntransfer-encoding: chunked\r\n\r\n"
            )
            connection.sendall(b"a\r\ndata: {}\n\n\r\n")
            has_begun.wait(20)
            connection.sendall(b"not a size\r\n")

    has_begun = threading.Event()
    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        with proxy_to(f"http://127.0.0.1:{listener.getsockname()[1]}", "--timeout", 1) as client:
            with client.stream("GET", "/") as reply:
                has_begun.set()
                assert b"leakguard: the upstream" in reply.read()


def test_the_upstream_call_ends_when_the_client_leaves(proxy):
    upstream_dropped.clear()
    with proxy.stream("GET", "endless") as reply:
        next(reply.iter_bytes())
    assert upstream_dropped.wait(20)


def test_keys_reload_and_shutdown(upstream, policy, tmp_path):
    keys, log, rules = tmp_path / "keys.json", tmp_path / "log", policy("filter: {email: redact}")
    key = run("key", "--caller", "shop", "--file", keys).stdout.strip()
    assert key not in keys.read_text()
    options = {"env": {"LEAKGUARD_UPSTREAM_KEY": "the-one-for-upstream"}}
    with log.open("w") as file, proxy_to(upstream, "--keys", keys, "-p", rules, log=file, **options) as client:
        assert [client.get(path).status_code for path in ("busy", "metrics", "health")] == [401, 401, 200]
        assert client.get(f"v1beta/key?alt=sse&key={key}").json() == ["/v1beta/key?alt=sse", "I got [KEY]"]
        client.headers["authorization"] = f"Bearer {key}"
        assert "set-cookie" not in client.get("job").headers
        assert client.get(f"key?key={key}&alt=sse").json() == ["/key?alt=sse", True]
        policy("filter: {emial: keep}")
        wait_until(lambda: "old one stays in force" in log.read_text())
        assert client.get("busy").json() == {"error": FILTERED}
        policy("filter: {email: remove}")
        wait_until(lambda: "reloaded" in log.read_text())
        assert client.get("busy").json() == {"error": "Write to  soon."}
        client.process.terminate()
        assert client.process.wait(20) in (0, -15)
    assert '"caller": "shop"' in log.read_text() and "Traceback" not in log.read_text()


def test_it_does_not_listen_widely_without_keys(upstream):
    done = run("proxy", "--upstream", upstream, "--host", "0.0.0.0")
    assert (done.returncode, "--allow-anyone-without-keys" in done.stderr) == (2, True)


def test_the_decorator(guard, policy):
    async def answer():
        return {"reply": TEXT}

    async def stream():
        for piece in p.pieces(TEXT):
            yield piece

    async def both():
        return await guarded(guard)(answer)(), "".join([piece async for piece in guarded(guard)(stream)()])

    assert asyncio.run(both()) == ({"reply": FILTERED}, FILTERED)
    assert "".join(guarded(guard)(lambda: (yield from p.pieces(TEXT)))()) == FILTERED
    events = [f"data: {json.dumps({'t': piece})}\n\n" for piece in p.pieces(TEXT)]
    assert "var" not in "".join(guarded(guard)(lambda: iter(events))())
    with using(Context(own=[EMAIL])):
        assert guarded(guard)(lambda: TEXT)() == TEXT
    with pytest.raises(Withheld):
        guarded(Guard(policy("filter: {email: block}")))(lambda: TEXT)()
