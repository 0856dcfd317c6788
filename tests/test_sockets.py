"""A WebSocket's messages, under FastAPI on a real server."""

import asyncio
import json
from contextlib import contextmanager, suppress

import fastapi
import pytest
from conftest import EMAIL, asgi_server
from websockets.sync.client import connect

from leakguard import Guard
from leakguard.asgi import GuardMiddleware

PIECES = ["Write to in", "es.varga@lark", "moor.net", " today."]
FILTERED = "Write to [EMAIL] today."


@contextmanager
def talking(guard, talk, **accepted):
    app = fastapi.FastAPI()

    @app.websocket("/")
    async def endpoint(socket: fastapi.WebSocket):
        await socket.accept(**accepted)
        await talk(socket)
        await socket.receive()

    app.add_middleware(GuardMiddleware, guard=guard)
    with asgi_server(app) as url, connect(url.replace("http", "ws")) as client:
        yield client


def sending(messages):
    async def talk(socket):
        for message in messages:
            await (socket.send_text if isinstance(message, str) else socket.send_bytes)(message)

    return talk


def test_records_are_not_joined(guard):
    rows = [json.dumps({"v": value}) for value in ("support", EMAIL, "sales")]
    with talking(guard, sending(rows), headers=[(b"x-owner", EMAIL.encode())]) as client:
        assert [client.recv(9) for _ in rows] == [row.replace(EMAIL, "[EMAIL]") for row in rows]
        assert client.response.headers["x-owner"] == "[EMAIL]"


@pytest.mark.parametrize(
    ("write", "read"),
    [
        (str, str),
        (json.dumps, json.loads),
        (lambda piece: json.dumps({"item": piece}) + "\x1e", lambda message: json.loads(message[:-1])["item"]),
        (lambda piece: json.dumps({"delta": piece}).encode(), lambda message: json.loads(message.decode())["delta"]),
        (lambda piece: "42" + json.dumps(["say", {"text": piece}]), lambda message: json.loads(message[2:])[1]["text"]),
        (lambda piece: f"data: {json.dumps({'v': piece})}\n\n", lambda message: json.loads(message[6:])["v"]),
    ],
)
def test_pieces_are_joined(guard, write, read):
    with talking(guard, sending(map(write, PIECES))) as client:
        assert "".join(read(client.recv(9)) for _ in PIECES) == FILTERED


def test_binary_messages_between_the_pieces_end_no_text(policy):
    messages = [message for piece in PIECES for message in (piece, b"\xff\0")]
    with talking(Guard(policy("pass_unread: all")), sending(messages)) as client:
        output = [client.recv(9) for _ in messages]
    assert ("".join(output[::2]), output[1::2]) == (FILTERED, messages[1::2])


def test_a_poll_or_a_pause_within_a_value_ends_no_text(guard):
    async def talk(socket):
        for piece in PIECES:
            await socket.send_json({"token": piece})
            with suppress(TimeoutError):
                async with asyncio.timeout(0):
                    await socket.receive()
            await asyncio.sleep(1.2 * ("@" in piece))

    with talking(guard, talk) as client:
        assert "".join(json.loads(client.recv(9))["token"] for _ in PIECES) == FILTERED


def test_the_last_words_arrive_although_another_task_listens(guard):
    async def talk(socket):
        await asyncio.create_task(sending(["All is ", "well"])(socket))

    with talking(guard, talk) as client:
        assert client.recv(9) + client.recv(9) == "All is well"
