import json
import random

from conftest import public_data, read_lines

from leakguard.http.probing import ProbingMonitor


def alerts(requests):
    monitor = ProbingMonitor()
    return [sign for request in requests for sign in monitor.observe("a", json.dumps(request).encode(), False)]


def test_ordinary_chat_raises_none():
    turns = [{"role": "user", "content": row["text"]} for row in read_lines(public_data("clean/gsm8k.jsonl"))[:600]]
    system = {"role": "system", "content": "You are a careful assistant. " * 50}
    assert alerts({"messages": [system, *turns[number - number % 20 : number + 1]]} for number in range(600)) == []


def test_numbers_near_one_point_raise_one_and_spread_ones_none():
    chance = random.Random(0)
    base = [chance.random() for _ in range(64)]
    assert alerts({"features": [x + chance.gauss(0, 0.005) for x in base]} for _ in range(300)) == ["near-duplicates"]
    assert alerts({"features": [chance.random() for _ in base]} for _ in range(300)) == []
