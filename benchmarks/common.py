"""What the benchmarks share: the public data, a fair timer and a table."""

import json
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

SHARED = Path(__file__).resolve().parents[2] / "shared"


def rows(name: str) -> list[dict]:
    path = SHARED / "data" / name
    if not path.exists():
        sys.exit(f"skipped: the public data is not at {path}")
    return [json.loads(line) for line in path.read_text("utf-8").split("\n") if line]


def held_out(name: str) -> list[dict]:
    """The odd rows. Rules are written and tuned on the even ones."""
    return rows(name)[1::2]


def microseconds(contenders: Mapping[str, Callable], inputs: Sequence, rounds: int = 7) -> dict[str, float]:
    """Each contender's best mean time an input. Rounds alternate, so that a busy moment hits all alike."""
    best = dict.fromkeys(contenders, float("inf"))
    for _ in range(rounds):
        for name, work in contenders.items():
            start = time.perf_counter()
            for item in inputs:
                work(item)
            best[name] = min(best[name], (time.perf_counter() - start) / len(inputs) * 1e6)
    return best


def print_row(*cells: object) -> None:
    print("| " + " | ".join(f"{cell:,.1f}" if isinstance(cell, float) else str(cell) for cell in cells) + " |")


def print_header(*names: str) -> None:
    print()
    print_row(*names)
    print("|" + "---|" * len(names))


def provider_bodies() -> list[dict]:
    return [body for path in sorted((SHARED / "data/wire").glob("*-whole.jsonl")) for body in rows(f"wire/{path.name}")]
