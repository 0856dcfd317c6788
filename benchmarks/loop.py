"""How long one large response holds the event loop, its count included: python benchmarks/loop.py [ROWS]"""

import asyncio
import base64
import gc
import json
import logging
import random
import sys
import time

from common import print_header, print_row
from inputs import texts
from proxy import chunk

from leakguard import Guard
from leakguard.asgi import GuardMiddleware


def bodies(rows):
    """Each one's name, content type and chunks."""
    prose = " ".join(texts("clean/arena_hard.jsonl"))
    people = [{"id": n, "last_name": f"Brakk{n}", "email": f"u{n}@fen.org"} for n in range(rows)]
    table = "id,last_name,email\n" + "".join("{id},{last_name},{email}\n".format(**one) for one in people)
    image = {"created": 1, "data": [{"b64_json": base64.b64encode(random.randbytes(50 * rows)).decode()}]}
    events = [f"data: {json.dumps(chunk(prose[at : at + 4]))}\n\n" for at in range(0, rows, 4)]
    return [
        ("clean answers", "text/html", [(prose * (1 + 40 * rows // len(prose)))[: 40 * rows]]),
        ("an image in JSON", "application/json", [json.dumps(image)]),
        ("a table of people", "text/csv", [table]),
        ("the same in JSON", "application/json", [json.dumps(people)]),
        (
            "rows of NDJSON, sent without a pause",
            "application/x-ndjson",
            [f"{json.dumps(one)}\n" for one in people[::20]],
        ),
        ("events, sent without a pause", "text/event-stream", events),
    ]


async def longest_wait(guard, content_type, chunks):
    async def application(scope, receive, send):
        await send(
            {"type": "http.response.start", "status": 200, "headers": [(b"content-type", content_type.encode())]}
        )
        for number, body in enumerate(chunks, 1):
            await send({"type": "http.response.body", "body": body, "more_body": number < len(chunks)})

    async def nothing(message=None):
        pass

    scope = {"type": "http", "path": "/", "method": "GET", "headers": []}
    task, longest = asyncio.create_task(GuardMiddleware(application, guard)(scope, nothing, nothing)), 0
    while not task.done():
        start = time.perf_counter()
        await asyncio.sleep(0.001)
        longest = max(longest, time.perf_counter() - start)
    await task
    return longest


class Collections(list):
    """The seconds that each garbage collection took."""

    def note(self, phase, details):
        if phase == "start":
            self.start = time.perf_counter()
        else:
            self.append(time.perf_counter() - self.start)


if __name__ == "__main__":
    logging.disable()
    guard, collections = Guard(), Collections()
    gc.callbacks.append(collections.note)
    print_header("through the ASGI middleware", "MB", "seconds", "longest wait, ms", "longest collection, ms")
    for name, content_type, pieces in bodies(int(sys.argv[1]) if sys.argv[1:] else 100_000):
        chunks = [piece.encode() for piece in pieces]
        time.sleep(2.5)
        gc.collect()
        collections.clear()
        start = time.perf_counter()
        wait = asyncio.run(longest_wait(guard, content_type, chunks))
        figures = (sum(map(len, chunks)) / 1e6, time.perf_counter() - start)
        print_row(name, *figures, f"{1000 * wait:.0f}", f"{1000 * max(collections, default=0):.0f}")
