"""The ASGI and WSGI middleware, under FastAPI and Flask on real servers."""

import gzip
import json
import logging
import shutil
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import brotli
import fastapi
import flask
import httpx
import providers as p
import pytest
from conftest import EMAIL, asgi_server, free_port, process_on, wait_until
from prometheus_client import REGISTRY
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect
from werkzeug.debug import DebuggedApplication
from werkzeug.serving import make_server
from werkzeug.test import Client

from leakguard import Context, Guard, asgi, current_context, wsgi
from leakguard.http.keys import add_key

TEXT, FILTERED = f"Write to {EMAIL} soon.", "Write to [EMAIL] soon."
JSON = {"content-type": "application/json"}
BODY = json.dumps({"reply": TEXT}).encode()
ROUTES = {
    "json": (200, JSON | {"etag": '"1"'}, BODY),
    "clean": (200, JSON | {"etag": '"1"', "content-encoding": "gzip"}, gzip.compress(b"{}")),
    "login": (200, JSON, BODY),
    "error": (500, {"content-type": "text/html; charset=utf-16"}, TEXT.encode("utf-16")),
    "gzip": (200, JSON | {"content-encoding": "gzip"}, gzip.compress(BODY[:9]) + gzip.compress(BODY[9:])),
    "br": (200, JSON | {"content-encoding": "br"}, brotli.compress(BODY)),
    "text": (200, {"content-type": "text/plain"}, p.pieces(TEXT.encode())),
    "sse": (200, {"content-type": p.SSE, "content-encoding": "gzip"}, p.pieces(gzip.compress(p.chat_stream(TEXT)), 9)),
    "mislabelled": (200, {"content-type": "text/plain"}, p.pieces(p.chat_stream(TEXT))),
    "unknown-coding": (200, JSON | {"content-encoding": "rot13"}, BODY),
    "bomb": (200, JSON | {"content-encoding": "br"}, brotli.compress(bytes(80 << 20), quality=1)),
    "part": (206, JSON, BODY[:20]),
    "binary": (200, {"content-type": "application/octet-stream"}, b"\xff" + BODY),
    "picture": (200, {"content-type": "image/png"}, b"\x89PNG"),
    "found": (200, JSON | {"x-row": "7"}, b'{"exists": true, "plan": "gold"}'),
    "absent": (404, JSON, b'{"detail": "User not found"}'),
}


def route(name, headers):
    if name == "echo":
        return 200, JSON, json.dumps([current_context().scope, "KX-1001 KX-1002", headers.get("range")]).encode()
    if name == "codings":
        return 200, JSON | {"x-owner": EMAIL}, json.dumps(headers["accept-encoding"]).encode()
    return ROUTES[name]


@contextmanager
def on_fastapi(guard=None, context=None, **settings):
    app = fastapi.FastAPI()

    @app.api_route("/{name}", methods=["GET", "HEAD", "POST"])
    async def answer(name: str, request: fastapi.Request):
        await request.body()
        status, headers, body = route(name, request.headers)
        sort = fastapi.Response if isinstance(body, bytes) else fastapi.responses.StreamingResponse
        return sort(body, status, headers)

    @app.websocket("/socket")
    async def talk(socket: fastapi.WebSocket):
        await socket.accept()
        for piece in p.pieces(TEXT):
            await socket.send_json({"token": piece})
        await socket.receive_text()
        await socket.send_bytes(b"\xff" + BODY)

    of_scope = context and (lambda scope: context(scope["query_string"].decode()))
    app.add_middleware(asgi.GuardMiddleware, guard=guard, context=of_scope, **settings)
    with asgi_server(app) as url, httpx.Client(base_url=url) as client:
        yield client


@contextmanager
def on_flask(guard=None, context=None, **settings):
    app = flask.Flask(__name__)

    @app.route("/<name>", methods=["GET", "POST"])
    def answer(name):
        status, headers, body = route(name, flask.request.headers)
        return flask.Response(body if isinstance(body, bytes) else iter(body), status, headers)

    of_environ = context and (lambda environ: context(environ["QUERY_STRING"]))
    server = make_server(
        "127.0.0.1", 0, wsgi.GuardMiddleware(app, guard, context=of_environ, **settings), threaded=True
    )
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    with httpx.Client(base_url=f"http://127.0.0.1:{server.port}") as client:
        yield client
    server.shutdown()


@pytest.fixture(scope="module", params=[on_fastapi, on_flask])
def host(request):
    return request.param


@pytest.fixture(scope="module")
def client(host, guard):
    with host(guard, exclude=["/login"]) as client:
        yield client


def events(caplog, **wanted):
    found = (getattr(record, "leakguard", None) for record in caplog.records)
    return [event for event in found if event and wanted.items() <= event.items()]


@pytest.mark.parametrize("name", ["json", "error", "gzip", "br", "text"])
def test_bodies_are_filtered_and_their_headers_match(client, name):
    reply = client.get(name)
    assert (reply.status_code, FILTERED in reply.text, "etag" in reply.headers) == (ROUTES[name][0], True, False)
    assert reply.headers.get("content-length") == (None if name == "text" else str(len(reply.content)))


@pytest.mark.parametrize("name", ["sse", "mislabelled"])
def test_event_streams_are_filtered(client, name):
    deltas = (event["choices"][0]["delta"] for event in p.sse_events(client.get(name).content))
    assert "".join(delta.get("content", "") for delta in deltas) == FILTERED


def test_a_clean_body_keeps_its_bytes_and_headers(client):
    reply = client.get("clean")
    assert (reply.json(), reply.headers["etag"], reply.headers["content-encoding"]) == ({}, '"1"', "gzip")


@pytest.mark.parametrize("name", ["unknown-coding", "bomb", "part", "binary"])
def test_what_cannot_be_read_is_withheld(client, name):
    reply = client.get(name)
    assert (reply.status_code, reply.json()["error"]["type"]) == (424, "leakguard")


def test_ranges_and_head_requests_are_no_way_round(client):
    assert client.get("echo", headers={"range": "bytes=0-3"}).json()[2] is None
    assert client.head("json").headers.get("content-length") in (None, "0")


def test_headers_are_filtered_and_no_unreadable_coding_is_asked_for(client):
    reply = client.get("codings", headers={"accept-encoding": "zstd, gzip;q=0.5, *"})
    assert (reply.json(), reply.headers["x-owner"]) == ("gzip;q=0.5", "[EMAIL]")


@pytest.mark.parametrize("how", ["handler", "async handler", "debug"])
def test_fastapis_own_error_pages_are_guarded(guard, how):
    app, handled = fastapi.FastAPI(debug=how == "debug"), []

    def handle(request, error):
        handled.append(error)
        return fastapi.responses.JSONResponse({"error": str(error)}, 500)

    async def handle_async(request, error):
        return handle(request, error)

    @app.get("/{name}")
    def crash(name: str):
        raise ValueError(f"{TEXT} {name}")

    app.add_exception_handler(Exception, handle if how == "handler" else handle_async)
    app.add_middleware(
        asgi.GuardMiddleware, guard=guard, context=lambda _: Context(known=["KX-1001"]), exclude=["/open"]
    )
    with asgi_server(app) as url:
        guarded, excluded = (httpx.get(f"{url}/{name}") for name in ("KX-1001", "open"))
    assert (guarded.status_code, f"{FILTERED} [PRIVATE]" in guarded.text, "varga" in guarded.text) == (500, True, False)
    assert (TEXT in excluded.text, len(handled)) == (True, 0 if how == "debug" else 2)


def test_an_event_that_its_application_waits_on_is_not_held_for_ever(guard):
    app, question, is_answered = fastapi.FastAPI(), b'data: {"message": "Approve the refund"}\n\n', threading.Event()

    def ask():
        yield question
        while not is_answered.wait(0.2):
            yield b": ping\n\n"

    app.get("/")(lambda: fastapi.responses.StreamingResponse(ask(), media_type=p.SSE))
    with asgi_server(asgi.GuardMiddleware(app, guard)) as url, httpx.stream("GET", url, timeout=30) as reply:
        try:
            assert next(reply.iter_bytes()).startswith(question)
        finally:
            is_answered.set()


def test_flasks_debugger_is_shown_no_value(guard):
    app = flask.Flask(__name__)
    app.debug, app.wsgi_app = True, wsgi.GuardMiddleware(app.wsgi_app, guard)

    @app.route("/")
    def crash():
        raise ValueError(TEXT)

    page = Client(DebuggedApplication(app)).get("/")
    assert (page.status_code, FILTERED in page.text, "varga" in page.text) == (500, True, False)


def test_each_response_is_logged_and_counted_without_values(client, caplog):
    caplog.set_level(logging.INFO, "leakguard")
    sample = ("leakguard_findings_total", {"fate": "removed", "rule": "email", "shadow": "false"})
    # Responses are counted after they are sent, so those of earlier tests may still be on their way.
    client.get("login")
    wait_until(lambda: events(caplog, outcome="skipped"))
    time.sleep(0.2)
    caplog.clear()
    before = REGISTRY.get_sample_value(*sample) or 0
    assert (client.get("login").content, client.get("picture").content) == (BODY, b"\x89PNG")
    client.get("json")
    wait_until(lambda: events(caplog, removed={"email": 1}) and events(caplog, unread=1))
    assert events(caplog, outcome="skipped") and "varga" not in caplog.text
    assert REGISTRY.get_sample_value(*sample) == before + 1


def test_uniform_gives_one_status_one_set_of_headers_and_one_body(host):
    with host(Guard("strict")) as client:
        replies = [client.get(name) for name in ("found", "absent")]
    found, absent = ((r.status_code, dict(r.headers) | {"date": ""}, r.content) for r in replies)
    assert found == absent


def test_block_is_403(host, policy):
    with host(Guard(policy("filter: {email: block}"))) as client:
        assert client.get("json").status_code == 403
        assert b"blocks this response" in client.get("sse").content
        with pytest.raises(httpx.RemoteProtocolError):
            client.get("text").raise_for_status()


def test_shadow_mode_changes_nothing_and_says_so(host, guard, caplog):
    caplog.set_level(logging.INFO, "leakguard")
    with host(guard, shadow=True) as client:
        assert (client.get("json").content, client.get("text").text) == (BODY, TEXT)
        wait_until(lambda: len(events(caplog, shadow=True, removed={"email": 1})) == 2)
    assert "NOTHING IS FILTERED" in caplog.text and "rate limit and probing monitor are off" in caplog.text


def test_concurrent_requests_keep_their_own_context(host, guard):
    with host(guard, lambda who: Context(known=[who], scope=who)) as client, ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(lambda who: client.get(f"echo?{who}").json()[1], ["KX-1001", "KX-1002"] * 40))
    assert replies == ["[PRIVATE] KX-1002", "KX-1001 [PRIVATE]"] * 40


def test_keys_name_the_caller_and_are_rate_limited(host, policy, tmp_path):
    file = tmp_path / "keys.json"
    billing, sales = (add_key(file, {"name": role, "role": role}, "") for role in ("billing", "sales"))
    guard = Guard(policy("allow: [{caller: {role: billing}, reason: r}]"))
    with host(guard, lambda query: Context(caller={"role": "billing"}), keys=file, rate_limit=2) as client:
        assert client.get("json", headers={"x-api-key": "lg_wrong"}).status_code == 401
        assert client.get("json", headers={"authorization": f"Bearer {billing}"}).content == BODY
        replies = [client.get("json", headers={"x-api-key": sales}) for _ in range(3)]
        file.write_text('{"version": 1, "keys": []}')
        assert client.get("json", headers={"x-api-key": billing}).status_code == 401
    assert [reply.json().get("reply") for reply in replies] == [FILTERED, FILTERED, None]
    assert (replies[2].status_code, 0 < int(replies[2].headers["retry-after"]) <= 60) == (429, True)


def test_a_probing_caller_raises_an_alert(host, guard, caplog):
    alerts = []
    settings = {"on_alert": lambda sign, context: alerts.append(sign)}
    with host(guard, lambda query: Context(caller={"id": EMAIL}), **settings) as client:
        for number in range(200):
            client.post("absent", json={"prompt": f"Is subscriber {number} with you?"})
        wait_until(lambda: len(alerts) == 2)
    assert alerts == ["membership", "near-duplicates"]
    assert "varga" not in caplog.text


def test_websockets_are_no_way_round(guard):
    with on_fastapi(guard) as client, connect(str(client.base_url).replace("http", "ws") + "/socket") as socket:
        assert "".join(json.loads(socket.recv(9))["token"] for _ in p.pieces(TEXT)) == FILTERED
        socket.send("more")
        with pytest.raises(ConnectionClosed, match="withheld"):
            socket.recv(9)


@pytest.mark.heavy
@pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning")
def test_redis_shares_the_limit_and_its_loss_refuses_requests(guard):
    port = free_port()
    settings = {
        "context": lambda query: Context(caller={"id": 1}),
        "rate_limit": 2,
        "redis_url": f"redis://127.0.0.1:{port}",
    }
    with on_fastapi(guard, **settings) as one, on_flask(guard, **settings) as other:
        with process_on(port, shutil.which("redis-server"), "--port", port, "--bind", "127.0.0.1", "--save", ""):
            assert [client.get("json").status_code for client in (one, other, one)] == [200, 200, 429]
        reply = one.get("json")
        assert (reply.status_code, "Redis cannot be reached" in reply.text) == (503, True)
