import json
import sys

import httpx
import numpy as np
import pytest
from conftest import ROOT, free_port, process_on, run
from sklearn import metrics
from sklearn.datasets import load_digits
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier

from leakguard.privacy import audit_model

CHANCE = np.random.default_rng(0)
INPUTS, LABELS = CHANCE.normal(size=(900, 6)), CHANCE.integers(10, size=900)
MEMBERS, OTHERS, THIRD = ((INPUTS[start : start + 300], LABELS[start : start + 300]) for start in (0, 300, 600))


def by_attack(report, policy=None, section="rows"):
    return {row["attack"]: row for row in report.to_dict()[section] if row["policy"] == policy}


def test_a_model_that_memorised_scores_near_1_even_behind_the_policy():
    report = audit_model(DecisionTreeClassifier(random_state=0).fit(*MEMBERS), MEMBERS, OTHERS, lira_models=4)
    for policy in (None, "classifier"):
        assert (
            min(
                by_attack(report, policy)[name]["auc_roc"] for name in ("threshold-loss", "shadow", "lira", "label-gap")
            )
            > 0.85
        )
    assert not report.to_dict()["verdict"]["passed"]
    assert "<polyline" in report.render("html")


def test_a_model_that_saw_neither_set_scores_chance():
    report = audit_model(LogisticRegression().fit(*THIRD), MEMBERS, OTHERS, [], lira_models=4)
    intervals = [row["intervals"]["auc_roc"] for row in report.to_dict()["rows"]]
    assert len(intervals) == 8 and sum(low <= 0.5 <= high for low, high in intervals) >= 7
    assert report.to_dict()["verdict"]["passed"]
    assert audit_model(LogisticRegression().fit(*THIRD), MEMBERS, OTHERS, [], lira_models=4) == report


def test_what_cannot_be_measured_says_why():
    report = audit_model(
        DecisionTreeClassifier().fit(*MEMBERS).predict, MEMBERS, OTHERS, [], attacks=["lira", "label-gap"]
    )
    assert "needs `train`" in by_attack(report, section="not_run")["lira"]["reason"]
    row = by_attack(report)["label-gap"]
    assert (row["tpr_at_1fpr"], "1,000 non-members" in row["null_because"]["tpr_at_1fpr"]) == (None, True)
    assert not audit_model(lambda inputs: inputs[:, 0] > 0, MEMBERS, OTHERS, [], attacks=["lira"]).to_dict()["verdict"][
        "passed"
    ]


def test_the_policy_blunts_inversion_and_attribute_inference():
    images, digits = load_digits(return_X_y=True)
    halves = [(images[part] / 16, digits[part] % 2) for part in (slice(0, None, 2), slice(1, None, 2))]
    options = {
        "attacks": ["attribute", "inversion"],
        "sensitive": (digits[::2], digits[1::2]),
        "representation": np.sqrt,
    }
    report = audit_model(LogisticRegression(max_iter=500).fit(*halves[0]), *halves, **options)
    attribute, inversion = by_attack(report, section="attribute"), by_attack(report, section="inversion")
    assert (
        attribute["attribute-representation"]["accuracy"]
        > attribute["attribute-outputs"]["accuracy"]
        > attribute["attribute-outputs"]["baseline"]
    )
    assert (
        by_attack(report, "classifier", "attribute")["attribute-outputs"]["accuracy"]
        < attribute["attribute-outputs"]["accuracy"]
    )
    assert (
        inversion["inversion-query"]["ssim"] > by_attack(report, "classifier", "inversion")["inversion-query"]["ssim"]
    )


def test_scores_from_a_csv_agree_with_scikit_learn(tmp_path):
    is_member = np.arange(4000) < 2000
    scores = (CHANCE.normal(size=4000) + is_member).round(2)
    rows = "".join(
        f"{member};{str(score).replace('.', ',')}\r\n" for member, score in zip(is_member, scores, strict=True)
    )
    (tmp_path / "scores.csv").write_text(f"Member;Score\r\n{rows};\r\n", "utf-8-sig")
    row = json.loads(run("model", "scores", tmp_path / "scores.csv", "--format", "json").stdout)["rows"][0]
    false, true, _ = metrics.roc_curve(is_member, scores, drop_intermediate=False)
    assert (row["auc_roc"], row["auc_pr"]) == (
        metrics.roc_auc_score(is_member, scores),
        metrics.average_precision_score(is_member, scores),
    )
    assert (row["tpr_at_1fpr"], row["tpr_at_01fpr"]) == (true[false <= 0.01].max(), None)
    assert all(interval[0] <= row[name] <= interval[1] for name, interval in row["intervals"].items() if interval)
    (tmp_path / "scores.csv").write_text("member,score\n1,0.5\n0,high\n")
    assert "scores.csv:3: " in run("model", "scores", tmp_path / "scores.csv").stderr


@pytest.fixture
def config(tmp_path):
    for name, (inputs, labels) in (("members", MEMBERS), ("others", OTHERS)):
        np.savez(tmp_path / f"{name}.npz", X=inputs, y=labels)

    def write(code, settings):
        (tmp_path / "own.py").write_text(code)
        (tmp_path / "run.yaml").write_text(f"version: 1\nmembers: members.npz\nnon_members: others.npz\n{settings}")
        return tmp_path / "run.yaml"

    return write


def test_the_command_fails_ci_and_loads_no_pickle_unasked(config, tmp_path):
    code = (
        f"import numpy, sklearn.tree\nd = numpy.load(r'{tmp_path}/members.npz')\nm = "
        "sklearn.tree.DecisionTreeClassifier().fit(d['X'], d['y'])"
    )
    done = run("model", "audit", config(code, "model: own.py:m\nattacks: [label-gap]"))
    assert (done.returncode, "Failed: on the model behind 'classifier'" in done.stdout) == (1, True)
    refused = run("model", "audit", config("", "model: model.pkl"))
    assert (refused.returncode, "allow_pickle" in refused.stderr) == (2, True)


@pytest.mark.heavy
def test_training_three_ways(config, tmp_path):
    code = "from torch import nn\nbuild = lambda: nn.Sequential(nn.Linear(6, 256), nn.ReLU(), nn.Linear(256, 10))"
    settings = (
        "build: own.py:build\nattacks: [threshold-loss]\npolicies: []\ntraining: {epochs: 80, learning_rate: 0.02}"
    )
    report = json.loads(run("model", "train", config(code, settings), "--format", "json", "--save", tmp_path).stdout)
    plain, l2, private = (row["auc_roc"] for row in report["rows"])
    assert plain > max(l2, private) + 0.1
    assert 7.5 < report["utility"][2]["epsilon"] <= 8
    again = run("model", "audit", config(code, settings + "\nweights: plain.pt"), "--format", "json")
    assert json.loads(again.stdout)["rows"][0]["auc_roc"] == plain


def test_the_example_serves_a_label_and_a_band(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    key, port = run("key", "--caller", "demo").stdout.strip(), free_port()
    with process_on(
        port, sys.executable, "-m", "uvicorn", "--app-dir", ROOT / "examples/classifier", "--port", port, "serve:app"
    ):
        ask = {"url": f"http://127.0.0.1:{port}/predict", "json": {"features": load_digits().data[3].tolist()}}
        assert httpx.post(**ask).status_code == 401
        assert httpx.post(**ask, headers={"x-api-key": key}).json() == {"probs": {"label": 3, "band": "high"}}
