"""The proxy beside a bare one and LiteLLM, or under a soak: python benchmarks/proxy.py [soak MINUTES]

All servers run on loopback. Memory is read from /proc, so this needs Linux.
"""

import asyncio
import json
import os
import random
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import aiohttp
from aiohttp import web
from common import print_header, print_row

ANSWER = (
    "The lamp left our store today and should reach you within the week. " * 4 + "Write to qzvxk@wjqzk.example then."
)
KEY = "sk-" + "0" * 32
BARE = "import sys, uvicorn; from leakguard.proxy.forward import Forwarder as F; "
BARE += "uvicorn.run(F(sys.argv[1], timeout=60), port=int(sys.argv[2]), access_log=False)"


def chunk(text, finish=None):
    choice = {"index": 0, "delta": {"content": text}, "finish_reason": finish}
    return {"id": "chatcmpl-1", "object": "chat.completion.chunk", "created": 1, "model": "m", "choices": [choice]}


async def provider(request):
    asked = await request.json()
    if not asked.get("stream"):
        choice = {"index": 0, "message": {"role": "assistant", "content": ANSWER}, "finish_reason": "stop"}
        return web.json_response(chunk("") | {"object": "chat.completion", "choices": [choice]})
    response = web.StreamResponse(headers={"content-type": "text/event-stream"})
    with suppress(ConnectionError):
        await response.prepare(request)
        for start in range(0, len(ANSWER), 8):
            if start > asked.get("fail_at", len(ANSWER)):
                if request.transport:  # the client may have left already
                    request.transport.abort()
                return response
            await response.write(b"data: %s\n\n" % json.dumps(chunk(ANSWER[start : start + 8])).encode())
            await asyncio.sleep(asked.get("pause", 0))
        await response.write(b"data: %s\n\ndata: [DONE]\n\n" % json.dumps(chunk("", "stop")).encode())
    return response


@asynccontextmanager
async def upstream():
    application = web.Application()
    application.router.add_post("/{path:.*}", provider)
    runner = web.AppRunner(application, access_log=None)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0, backlog=2048).start()
    async with aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(limit=0), headers={"authorization": f"Bearer {KEY}"}
    ) as session:
        yield f"http://127.0.0.1:{runner.addresses[0][1]}", session
    await runner.cleanup()


@asynccontextmanager
async def running(*command):
    """The port is appended to the command."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    environment = os.environ | {"LITELLM_LOCAL_MODEL_COST_MAP": "True", "LITELLM_MASTER_KEY": KEY}
    with subprocess.Popen(
        [*command, str(port)], env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as process:
        try:
            while process.poll() is None:
                with socket.socket() as client:
                    if client.connect_ex(("127.0.0.1", port)) == 0:
                        break
                await asyncio.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1/chat/completions", process.pid
        finally:
            process.terminate()


def guarded(url):
    return sys.executable, "-m", "leakguard", "proxy", "--upstream", url, "--port"


def litellm(url, folder):
    model = {"model_name": "m", "litellm_params": {"model": "openai/m", "api_base": url, "api_key": "test"}}
    pattern = {"pattern_type": "prebuilt", "pattern_name": "email", "action": "MASK"}
    settings = {"guardrail": "litellm_content_filter", "mode": "post_call", "default_on": True, "patterns": [pattern]}
    config = Path(folder, "config.yaml")
    config.write_text(
        json.dumps({"model_list": [model], "guardrails": [{"guardrail_name": "f", "litellm_params": settings}]})
    )
    return "litellm", "--config", config, "--host", "127.0.0.1", "--port"


def megabytes(pid):
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") / 1e6


async def ask(session, url, **options):
    async with session.post(
        url, json={"model": "m", "messages": [{"role": "user", "content": "hi"}], **options}
    ) as reply:
        reply.raise_for_status()
        return await reply.read()


async def each_second(session, url, clients, seconds=4, **options):
    deadline, times = time.perf_counter() + seconds, []

    async def client():
        while (start := time.perf_counter()) < deadline:
            await ask(session, url, **options)
            times.append(time.perf_counter() - start)

    await asyncio.gather(*(client() for _ in range(clients)))
    return len(times) / (time.perf_counter() - deadline + seconds), statistics.median(times) * 1000


async def compare():
    print_header(
        "proxy",
        "median ms, alone",
        "whole replies a second",
        "streams a second",
        "MB after each of 3 waves of 500 streams",
    )
    async with upstream() as (url, session):
        with tempfile.TemporaryDirectory() as folder:
            servers = {"bare": (sys.executable, "-c", BARE, url), "leakguard": guarded(url)}
            for name, command in (
                servers | ({"LiteLLM": litellm(url, folder)} if shutil.which("litellm") else {})
            ).items():
                async with running(*command) as (address, pid):
                    assert (b"qzvxk" in await ask(session, address)) == (name == "bare")
                    _, latency = await each_second(session, address, 1, 2)
                    rates = [(await each_second(session, address, 20, stream=stream))[0] for stream in (False, True)]
                    sizes = []
                    for _ in range(3 * (name == "leakguard")):
                        await asyncio.gather(*(ask(session, address, stream=True, pause=0.1) for _ in range(500)))
                        sizes.append(f"{megabytes(pid):.0f}")
                    print_row(name, f"{latency:.2f}", *rates, ", ".join(sizes))


async def soak(minutes):
    """Slow, vanishing and failing peers. No piece of the planted address may get out."""
    chance, deadline, done, leaks = random.Random(0), time.monotonic() + 60 * minutes, 0, 0

    async def client(session, address):
        nonlocal done, leaks
        while time.monotonic() < deadline:
            options = {
                "stream": chance.random() < 0.9,
                "pause": chance.choice([0.02, 0.1]),
                "fail_at": chance.randrange(600),
            }
            received, vanishes_at, delay = b"", chance.randrange(16_000), chance.choice([0, 0, 0.3])
            with suppress(aiohttp.ClientError):
                async with session.post(address, json=options) as reply:
                    while len(received) < vanishes_at and (piece := await reply.content.readany()):
                        received += piece
                        await asyncio.sleep(delay)
            done, leaks = done + 1, leaks + (b"qz" in received or b"vxk" in received)

    print_header("minute", "responses", "with a planted piece", "MB")
    async with upstream() as (url, session), running(*guarded(url)) as (address, pid):
        clients = asyncio.gather(*(client(session, address) for _ in range(60)))
        for minute in range(1, minutes + 1):
            await asyncio.sleep(60)
            print_row(minute, done, leaks, megabytes(pid))
        await clients


if __name__ == "__main__":
    asyncio.run(soak(int(sys.argv[2])) if sys.argv[1:2] == ["soak"] else compare())
