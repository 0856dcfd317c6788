"""Other tasks run while a large response is filtered and counted. `benchmarks/loop.py` measures how soon."""

import asyncio
import gc
import threading

import httpx
import pytest
import trio
from conftest import wait_until

from leakguard import Guard, guarded, hookimpl
from leakguard.asgi import GuardMiddleware
from leakguard.transport import async_http_client

LARGE = "R1 and C1. " + "The lamp is blue. " * 6000


class Turnstile:
    """A validator that notes whether the loop got a turn while it ran."""

    def __init__(self):
        self.loop, self.turns = None, {}

    @hookimpl
    def leakguard_validators(self):
        return {"turnstile": self.check}

    def check(self, match):
        turn = threading.Event()
        self.loop.call_soon_threadsafe(turn.set)
        self.turns[match] = self.turns.get(match, True) and turn.wait(5)
        return True


def application(chunks, content_type=b"text/plain"):
    async def respond(scope, receive, send):
        await send({"type": "http.response.start", "status": 200, "headers": [(b"content-type", content_type)]})
        for chunk in chunks:
            await send({"type": "http.response.body", "body": chunk.encode(), "more_body": True})
        await send({"type": "http.response.body"})

    return respond


async def through_middleware(guard):
    async with httpx.AsyncClient(transport=httpx.ASGITransport(GuardMiddleware(application([LARGE]), guard))) as client:
        return (await client.get("http://127.0.0.1/")).text


async def through_transport(guard):
    inner = httpx.ASGITransport(application([LARGE], b"text/html"))
    async with async_http_client(guard, library="httpx", transport=inner) as client:
        return (await client.get("http://127.0.0.1/")).text


async def through_decorator(guard):
    async def answer():
        return LARGE

    return await guarded(guard)(answer)()


async def through_stream(guard):
    async def pieces():
        yield LARGE

    return "".join([piece async for piece in guard.text_stream().aiterate(pieces())])


@pytest.mark.parametrize("way", [through_middleware, through_transport, through_decorator, through_stream])
def test_the_loop_turns_while_a_large_response_is_filtered_and_counted(policy, way):
    rules = "rules:\n  r: {kind: secret, patterns: ['R1'], validator: turnstile}\n"
    rules += "  c: {kind: indirect, patterns: ['C1'], validator: turnstile}"
    turnstile = Turnstile()

    async def ask():
        turnstile.loop = asyncio.get_running_loop()
        return await way(Guard(policy(rules), plugins=[turnstile]))

    assert asyncio.run(ask()) == LARGE.replace("R1", "[R]")
    is_counted = way in (through_middleware, through_transport)
    assert [turnstile.turns.get(match) for match in ("R1", "C1")[: 1 + is_counted]] == [True] * (1 + is_counted)


def test_full_collections_are_rare_only_around_a_very_large_response(guard):
    usual = gc.get_threshold()
    asyncio.run(guard.afilter(LARGE * 3))
    assert gc.get_threshold()[2] > usual[2]
    wait_until(lambda: gc.get_threshold() == usual)


@pytest.mark.parametrize("way", [through_middleware, through_transport, through_stream])
def test_trio_serves_as_the_loop_too(guard, way):
    assert trio.run(way, guard) == LARGE


def test_an_application_that_never_waits_still_lets_others_run(guard):
    async def count_turns():
        async def nothing(message=None):
            pass

        app = GuardMiddleware(application(['data: {"text": "and so on "}\n\n'] * 20_000, b"text/event-stream"), guard)
        task = asyncio.create_task(app({"type": "http", "path": "/", "method": "GET", "headers": []}, nothing, nothing))
        turns = 0
        while not task.done():
            turns += 1
            await asyncio.sleep(0)
        return turns

    assert asyncio.run(count_turns()) > 2
