"""Plants canaries in a log's responses, filters them, and looks for them by plain search."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

from leakguard.audit.canaries import CANARIES, PLACEMENTS
from leakguard.audit.files import Part, find_files
from leakguard.audit.reading import LogReader, is_empty
from leakguard.audit.settings import Settings
from leakguard.documents import Bars, Block, Document, Heading, Table
from leakguard.errors import Blocked, LeakguardError, Withheld
from leakguard.guard import Guard
from leakguard.stats import wilson

VERSION = 1
_SAMPLE = 200


def drill(logs: Sequence[str], guard: Guard, response_path: str | None, seed: int, rounds: int) -> dict[str, Any]:
    chance = random.Random(seed)
    responses, unreadable = _sample(logs, guard, response_path, chance)
    planted: Counter[tuple[str, str]] = Counter()
    through: Counter[tuple[str, str]] = Counter()
    for (category, canaries), (placement, plant), _ in product(CANARIES.items(), PLACEMENTS.items(), range(rounds)):
        canary = chance.choice(canaries)
        response, sought = plant(chance.choice(responses), canary, canary.value(chance))
        try:
            output = guard.filter(response).output
        except Withheld:
            output = None
        planted[category, placement] += 1
        through[category, placement] += any(sought in text for text in _strings(output))

    def shares(names: Any, column: int) -> dict[str, Any]:
        return {
            name: _share(*(sum(n for key, n in tally.items() if key[column] == name) for tally in (through, planted)))
            for name in names
        }

    return {
        "version": VERSION,
        "policy": guard.policy.name,
        "seed": seed,
        "responses": len(responses),
        "unreadable": unreadable,
        **_share(through.total(), planted.total()),
        "by_class": shares(CANARIES, 0),
        "by_placement": shares(PLACEMENTS, 1),
        "cells": [{"class": key[0], "placement": key[1], **_share(through[key], planted[key])} for key in planted],
    }


def _sample(
    logs: Sequence[str], guard: Guard, response_path: str | None, chance: random.Random
) -> tuple[list[Any], int]:
    """A reservoir of responses. One that cannot be filtered would hide every canary, so it is left out."""
    sample: list[Any] = []
    seen = unreadable = 0
    for name in find_files(logs):
        for exchange, *_ in LogReader(Settings((guard.policy,), response_path), guard.registry).entries(Part(name)):
            unreadable += bool(exchange.problem)
            if not is_empty(exchange.response) and exchange.role != "relay":
                seen += 1
                if (place := seen - 1 if seen <= _SAMPLE else chance.randrange(seen)) < _SAMPLE:
                    sample[place : place + 1] = [exchange.response]
    usable = [response for response in sample if _can_filter(guard, response)]
    if not usable:
        raise LeakguardError("the log has no response that can be read, so there is nowhere to plant canaries")
    return usable, unreadable + len(sample) - len(usable)


def _can_filter(guard: Guard, response: Any) -> bool:
    try:
        guard.filter(response)
    except Withheld as error:
        return isinstance(error, Blocked)
    return True


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for item in (*value, *value.values()) if isinstance(value, dict) else value:
            yield from _strings(item)
    else:
        yield str(value)


def _share(through: int, planted: int) -> dict[str, Any]:
    return {
        "planted": planted,
        "got_through": through,
        "share": through / planted,
        "interval": wilson(through, planted),
    }


def narrate(report: dict[str, Any]) -> Document:
    blocks: list[Block] = [
        f"Canaries were planted in {report['responses']:,} of the log's responses, with seed {report['seed']}; "
        f"{report['unreadable']:,} records could not be read. Some placements are ones that no rule covers, "
        "so no policy scores zero. A canary got through if a plain search finds all of it in the output."
    ]
    for name in ("class", "placement"):
        groups = report[f"by_{name}"]
        rows = [
            [label, g["planted"], g["got_through"], "{:.0%} ({:.0%} to {:.0%})".format(g["share"], *g["interval"])]
            for label, g in groups.items()
        ]
        blocks += [Heading(f"By {name}"), Bars(list(groups), {"got through": [g["share"] for g in groups.values()]})]
        blocks.append(Table([name, "planted", "got through", "share, with 95% interval"], rows))
    through = f"{report['got_through']:,} of {report['planted']:,} canaries ({report['share']:.0%})"
    verdict = f"{through} got through '{report['policy']}'."
    return Document("leakguard drill", verdict, report["passed"], blocks)
