"""The inputs of the speed benchmark. Text comes from the held-out rows; the rest is generated from a seed."""

import random

import peers
from common import held_out, provider_bodies


def texts(name):
    return [row["text"] for row in held_out(name)]


def record(chance):
    number = chance.randrange(10**6)
    return {
        "id": number,
        "first_name": chance.choice(["Ines", "Tomas", "Jonas"]),
        "last_name": chance.choice(["Varga", "Ekwall", "Feld"]),
        "email": f"user{number}@larkmoor.net",
        "phone": f"(415) 555-01{number % 100:02}",
        "ssn": f"9{number % 100:02}-05-{number % 10_000:04}",
        "address": {"street": f"{number % 900} Larkmoor Road", "city": "Fenwick", "zip": "43004"},
        "plan": "gold",
        "note": "Asked about the delivery time of the last order.",
    }


def nested(depth):
    return {"note": "The lamp is on its way.", "next": nested(depth - 1) if depth else None}


def peers_read(body):
    """datafog refuses integers beyond 2**53."""
    try:
        peers.datafog(body)
    except Exception:
        return False
    return True


def inputs():
    chance, answers = random.Random(0), texts("clean/arena_hard.jsonl")
    return {
        "clean answers": answers,
        "provider bodies": list(filter(peers_read, provider_bodies())),
        "records with many personal fields": [record(chance) for _ in range(500)],
        "text dense with identifiers": texts("text/nemotron.jsonl") + texts("text/kiji_e2e.jsonl"),
        "number-heavy answers": texts("clean/gsm8k.jsonl"),
        "code": [text for text in answers if "```" in text],
        "Polish documents": texts("text/pl_pii_bench.jsonl"),
        "long answers, 50 joined": ["\n\n".join(answers[start : start + 50]) for start in range(0, 750, 50)],
        "a wide document": [{f"item_{number}": {"title": "Blue lamp", "stock": number} for number in range(2000)}],
        "a deep document": [nested(30)] * 20,
    }
