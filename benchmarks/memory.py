"""Measures what filtering a large response allocates: python benchmarks/memory.py"""

import json
import random
import tracemalloc

from common import print_header, print_row

from leakguard import Guard

SIZE = 2_000_000
CHANCE = random.Random(0)


def name():
    return "".join(CHANCE.choice("bdfgklmnprst") + CHANCE.choice("aeiou") for _ in range(4)).title()


def rows(row, between=""):
    return between.join(row() for _ in range(SIZE // len(row())))


def responses():
    yield "hex", CHANCE.randbytes(SIZE // 2).hex()
    yield "numbers", rows(lambda: f"{CHANCE.randrange(10**10):010} ")
    yield "percent escapes", rows(lambda: "see https://fen.org/a%20b?q=c%2Fd for more\n")
    yield (
        "a JSON array",
        "[" + rows(lambda: json.dumps({"id": 40213, "title": name(), "tags": ["a", name()]}), ",") + "]",
    )
    yield "lines of small objects", rows(lambda: '{"id": 1, "note": "all is well", "ok": true}\n')
    yield "only addresses", rows(lambda: f"{name()}@fen.org ")
    yield "a table of people", "name,email\n" + rows(lambda: f"{name()} {name()},{name()}@fen.org\n")


if __name__ == "__main__":
    guard = Guard()
    print_header("2 MB of", "peak, times its size")
    for title, response in responses():
        guard.filter(response[:5000])
        tracemalloc.start()
        guard.filter(response)
        print_row(title, tracemalloc.get_traced_memory()[1] / len(response))
        tracemalloc.stop()
