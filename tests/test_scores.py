import json
import random
import statistics

import pytest
from conftest import EMAIL

from leakguard import Guard

PROBS = [0.0312, 0.9411, 0.0277]
RECORDS = [{"label": "cat", "score": 0.7312}, {"label": "dog", "score": 0.2688}]


@pytest.mark.parametrize(
    ("action", "response", "expected"),
    [
        ("top1", {"probs": PROBS}, {"probs": 1}),
        ("top1", {"probs": {"cat": 0.27, "dog": 0.73}, "confidence": 0.7312}, {"probs": "dog"}),
        ("top1", RECORDS, [{"label": "cat", "score": None}]),
        ("band", {"probs": [PROBS, [0.65, 0.3, 0.05]]}, {"probs": [["low", "high", "low"], ["medium", "low", "low"]]}),
        ("band", {"logits": [5.13, 0.2], "logprob": -0.3}, {"logits": ["high", "low"], "logprob": "medium"}),
        ("{action: band, high: 0.7}", "Confidence: 0.7312", "Confidence: high"),
        ("band", {"probs": {EMAIL: 0.9411, "x": 0.0589}}, {"probs": {"[EMAIL]": "high", "x": "low"}}),
        ("round", {"probs": PROBS}, {"probs": [0.0, 0.9, 0.0]}),
        ("round", json.dumps(RECORDS), json.dumps([{"label": "cat", "score": 0.7}, {"label": "dog", "score": 0.3}])),
    ],
)
def test_scores_are_coarsened_once_and_count_as_suspect(policy, action, response, expected):
    guard = Guard(policy(f"filter: {{confidence: {action}}}"))
    result = guard.filter(response)
    assert result.output == expected == guard.filter(expected).output
    assert {finding.kind for finding in result.residual} <= {"suspect"}


def test_the_classifier_policy():
    guard = Guard("classifier")
    result = guard.filter({"label": 1, "probs": PROBS, "logits": [1.5, 4.9], "all": RECORDS, "note": EMAIL})
    expected = {
        "label": 1,
        "probs": {"label": 1, "band": "high"},
        "all": [{"label": "cat", "score": "medium"}],
        "note": "[EMAIL]",
    }
    assert result.output == expected == guard.filter(expected).output
    assert {finding.kind for finding in result.residual} == {"suspect"}
    batch = [{"label": "cat", "score": 0.95}, {"label": "dog", "score": 0.8}]
    assert [record["score"] for record in guard.filter(batch).output] == ["high", "medium"]


@pytest.mark.usefixtures("key")
def test_noise_keeps_the_winner_and_does_not_average_away(policy):
    guard, chance = Guard(policy("filter: {confidence: noise}")), random.Random(0)
    for _ in range(300):
        weights = [chance.random() + 3 for _ in range(chance.randint(2, 12))]
        noisy = guard.filter({"probs": [weight / sum(weights) for weight in weights]}).output["probs"]
        assert (noisy.index(max(noisy)), round(sum(noisy), 6)) == (weights.index(max(weights)), 1)
        assert all(round(score, 2) == score >= 0 for score in noisy)

    def averaged(true):
        near = (true + chance.gauss(0, 0.001) for _ in range(1000))
        return statistics.mean(guard.filter({"probs": [score, 1 - score]}).output["probs"][0] for score in near)

    assert averaged(0.6871) == averaged(0.7139)
