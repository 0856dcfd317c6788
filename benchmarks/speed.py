"""Times each interface beside its peers, in one run: python benchmarks/speed.py [SECTION...]"""

import asyncio
import json
import logging
import os
import shutil
import subprocess
import sys
import time

import audit
import httpx
import peers
import proxy
from common import SHARED, microseconds, print_header, print_row, provider_bodies
from inputs import inputs, texts

from leakguard import Guard
from leakguard.asgi import GuardMiddleware
from leakguard.transport import GuardTransport


def filtering(guard):
    contenders = {
        "leakguard": guard.filter,
        "with residual": lambda response: guard.filter(response).residual,
        "cpex": peers.cpex,
        "datafog": peers.datafog,
    }
    print_header("µs a response", *contenders, "faster peer / leakguard")
    for name, responses in inputs().items():
        times = microseconds(contenders, responses, rounds=5)
        print_row(name, *times.values(), f"{min(times['cpex'], times['datafog']) / times['leakguard']:.2f}x")


def streams(guard):
    answers = [[text[at : at + 4] for at in range(0, len(text), 4)] for text in texts("clean/arena_hard.jsonl")[:300]]
    events = [[b"data: %s\n\n" % json.dumps(proxy.chunk(piece)).encode() for piece in pieces] for pieces in answers]
    chunks, held = sum(map(len, answers)), 0
    for pieces in answers:
        stream, behind = guard.text_stream(), 0
        for piece in pieces:
            behind += len(piece) - len(stream.feed(piece))
            held += max(0, behind)
    contenders = {
        "text": lambda number: list(guard.text_stream().iterate(answers[number])),
        "wire": lambda number: list(guard.wire_stream("text/event-stream").iterate(events[number])),
        "loads": lambda number: [json.loads(event[6:]) for event in events[number]],
    }
    times = microseconds(contenders, range(len(answers)), rounds=2)
    print_header(
        "streams of 4-character chunks", "held, characters", "text chunk, µs", "SSE event, µs", "json.loads, µs"
    )
    print_row("clean answers", held / chunks, *(time * len(answers) / chunks for time in times.values()))


def ways_in(guard):
    bodies = sorted((json.dumps(body).encode() for body in provider_bodies()), key=len)
    typical = bodies[len(bodies) // 4 : -len(bodies) // 4]

    async def application(scope, receive, send):
        await send({"type": "http.response.start", "status": 200, "headers": [(b"content-type", b"application/json")]})
        await send({"type": "http.response.body", "body": scope["body"]})

    async def serve(app, body):
        """The time until the body is sent, and until it is also counted and logged."""
        times = [time.perf_counter()]

        async def send(message):
            times.append(time.perf_counter())

        await app({"type": "http", "method": "POST", "path": "/", "headers": [], "body": body}, None, send)
        return times[-1] - times[0], time.perf_counter() - times[0]

    async def added_by(guarded):
        """The best of five rounds, in µs a body."""
        rounds = [[[await serve(app, body) for body in typical] for app in (guarded, application)] for _ in range(5)]
        return [
            min(sum(one[step] - other[step] for one, other in zip(*pair, strict=True)) for pair in rounds)
            / len(typical)
            * 1e6
            for step in (0, 1)
        ]

    def echo(request):
        return httpx.Response(
            200, headers={"content-type": "application/json"}, stream=httpx.ByteStream(request.content)
        )

    guarded, bare = GuardMiddleware(application, guard), httpx.MockTransport(echo)
    clients = httpx.Client(transport=bare), httpx.Client(transport=GuardTransport(guard, bare))
    times = microseconds(
        {
            "client": lambda body: clients[0].post("http://127.0.0.1/", content=body),
            "transport": lambda body: clients[1].post("http://127.0.0.1/", content=body),
            "loads": json.loads,
        },
        typical,
    )
    print_header("µs added", "middleware, until sent", "middleware, with its count", "transport", "json.loads")
    print_row(
        "the middle half of bodies by size",
        *asyncio.run(added_by(guarded)),
        times["transport"] - times["client"],
        times["loads"],
    )


def seconds(*command):
    times = []
    for _ in range(3):
        start = time.perf_counter()
        subprocess.run(command, capture_output=True, check=False)
        times.append(time.perf_counter() - start)
    return f"{min(times):.2f}"


def commands(guard):
    """For Spectral, put it on the path and name a ruleset that extends OWASP's in SPECTRAL_RULESET."""
    spectral = shutil.which("spectral") and os.environ.get("SPECTRAL_RULESET")
    print_header("seconds, start-up included", "leakguard lint", "Spectral")
    for name in ("petstore.openapi.yaml", "twilio-api-v2010.openapi.json"):
        file = SHARED / "data/schemas" / name
        print_row(
            name,
            seconds(sys.executable, "-m", "leakguard", "lint", file),
            seconds("spectral", "lint", "-r", spectral, file) if spectral else "",
        )
    code = "import time as t; a=t.time(); import leakguard; b=t.time(); leakguard.Guard(); print(b-a, t.time()-b)"
    runs = [list(map(float, subprocess.check_output([sys.executable, "-c", code]).split())) for _ in range(5)]
    print_header("seconds", "import leakguard", "first Guard()")
    print_row("start-up", *(f"{min(column):.2f}" for column in zip(*runs, strict=True)))


SECTIONS = {
    "filter": filtering,
    "streams": streams,
    "ways-in": ways_in,
    "commands": commands,
    "proxy": lambda guard: asyncio.run(proxy.compare()),
    "audit": lambda guard: audit.measure([100]),
}

if __name__ == "__main__":
    logging.disable()
    for section in sys.argv[1:] or SECTIONS:
        SECTIONS[section](Guard())
