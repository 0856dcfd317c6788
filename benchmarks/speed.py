"""Times `Guard.filter` beside the Rust redactors, in one run: python benchmarks/speed.py"""

import peers
from common import held_out, microseconds, print_header, print_row

from leakguard import Guard


def texts(name):
    return [row["text"] for row in held_out(name)]


def main():
    guard = Guard()
    contenders = {"leakguard": guard.filter, "cpex": peers.cpex, "datafog": peers.datafog}
    print_header("µs a response", *contenders, "faster peer / leakguard")
    times = microseconds(contenders, texts("clean/arena_hard.jsonl"))
    print_row("clean answers", *times.values(), f"{min(times['cpex'], times['datafog']) / times['leakguard']:.2f}x")


if __name__ == "__main__":
    main()
