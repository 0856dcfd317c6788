"""Measures what filtering a large response allocates: python benchmarks/memory.py"""

import json
import random
import time
import tracemalloc

from common import print_header, print_row

from leakguard import Guard

SIZE = 2_000_000
CHANCE = random.Random(0)


def name():
    return "".join(CHANCE.choice("bdfgklmnprst") + CHANCE.choice("aeiou") for _ in range(4)).title()


def rows(row, between=""):
    return between.join(row() for _ in range(SIZE // len(row())))


def customer():
    person = {"name": f"{name()} {name()}", "email": f"{name()}@fen.org"}
    return json.dumps({"id": CHANCE.randrange(10**6), "status": "open", "customer": person})


def token():
    word = name()[:4]
    return json.dumps({"token": word, "logprob": -CHANCE.random(), "bytes": list(word.encode())})


def responses():
    yield "hex", CHANCE.randbytes(SIZE // 2).hex()
    yield "numbers", rows(lambda: f"{CHANCE.randrange(10**10):010} ")
    yield "percent escapes", rows(lambda: "see https://fen.org/a%20b?q=c%2Fd for more\n")
    items = rows(lambda: json.dumps({"id": 40213, "title": name(), "tags": ["a", name()]}), ",")
    yield "a JSON array", f"[{items}]"
    yield "lines of tiny objects", rows(lambda: '{"a":1}\n')
    yield "an answer's logprobs", '{"choices": [{"logprobs": {"content": [' + rows(token, ",") + "]}}]}"
    yield "only addresses", rows(lambda: f"{name()}@fen.org ")
    yield "a table of people", "name,email\n" + rows(lambda: f"{name()} {name()},{name()}@fen.org\n")
    yield "customers in a JSON array", f"[{rows(customer, ',')}]"
    yield "customers in JSON Lines", rows(customer, "\n")
    yield "a flat map of numbers", "{" + rows(lambda: f'"{name()}": {CHANCE.randrange(10**5)}', ",") + "}"
    yield "a map keyed by addresses", "{" + rows(lambda: f'"{name()}@fen.org": 1', ",") + "}"
    blocks = rows(lambda: json.dumps({"type": "text", "text": f"{name()}@fen.org"}), ",")
    yield "an address in each of an answer's blocks", '{"type": "message", "content": [' + blocks + "]}"


def peak(work):
    tracemalloc.start()
    work()
    most = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return most


def measure(guard, response):
    start = time.perf_counter()
    guard.filter(response)
    seconds = time.perf_counter() - start
    guard.count(response[:50_000])
    filtering, counting = peak(lambda: guard.filter(response)), peak(lambda: guard.filter(response).residual)
    return seconds, filtering / len(response), counting / len(response)


if __name__ == "__main__":
    guard = Guard()
    print_header("2 MB of", "seconds", "peak, times its size", "with the residual")
    for title, response in responses():
        print_row(title, *measure(guard, response))
