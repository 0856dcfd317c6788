import os
import subprocess
import sys
import tomllib
import venv

import brotli
import httpx
import providers as p
import pytest
from conftest import DESK, EMAIL, ROOT, free_port, process_on

pytestmark = pytest.mark.heavy
TRAINING = ("torch==2.13.0", "opacus")
"""They declare no lowest version."""
MODEL = """
import numpy, sklearn.linear_model, torch
X = numpy.random.default_rng(0).random((400, 4), dtype="float32")
y = (X[:, 0] > 0.5).astype(int)
numpy.savez("members.npz", X=X[:200], y=y[:200])
numpy.savez("others.npz", X=X[200:], y=y[200:])
model = sklearn.linear_model.LogisticRegression().fit(X[:200], y[:200])
build = lambda: torch.nn.Linear(4, 2)
"""
MODEL_RUN = """
{version: 1, members: members.npz, non_members: others.npz, model: 'own.py:model', build: 'own.py:build',
 attacks: [threshold-loss], max_auc: 1, max_tpr: 1, training: {epochs: 1}}
"""


def call(*command, **options):
    return subprocess.run(list(map(str, command)), check=True, capture_output=True, text=True, **options).stdout


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_audits_and_loads_a_plugin(tmp_path, policy, source):
    venv.create(tmp_path / "env", with_pip=True)
    scripts = tmp_path / "env" / ("Scripts" if sys.platform == "win32" else "bin")
    package = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        call(scripts / "pip", "wheel", "--no-deps", "-w", tmp_path, ROOT)
        package = next(tmp_path.glob("leakguard_policy-*.whl"))
    call(scripts / "pip", "install", package, ROOT / "plugins" / "example")
    assert call(scripts / "leakguard", "--version").endswith(", compiled\n")
    audit = (scripts / "leakguard", "audit", DESK / "run1.jsonl", "-p", "default")
    assert call(*audit, "--format", "verdict", cwd=tmp_path).startswith("Passed: the row of policy 'default'")
    rules = policy("rules: {ref: {kind: secret, patterns: ['R\\d+'], validator: mod-7}}\nfilter: {ref: replace}")
    assert call(scripts / "leakguard", "filter", "-p", rules, input="R14 R15", cwd=tmp_path) == "(private) R15"


def test_without_a_compiler_the_same_source_installs_and_runs(tmp_path):
    venv.create(tmp_path / "env", with_pip=True)
    scripts = tmp_path / "env" / ("Scripts" if sys.platform == "win32" else "bin")
    call(scripts / "pip", "install", f"git+{ROOT.as_uri()}", env=os.environ | {"CC": "no-such-compiler"})
    assert "not compiled" in call(scripts / "leakguard", "--version")
    assert call(scripts / "leakguard", "filter", input=f"to {EMAIL}", cwd=tmp_path) == "to [EMAIL]"


def lowest_versions():
    """Each declared lower bound as a pin."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = (project["optional-dependencies"][name] for name in ("serve", "logs", "model"))
    declared = [*project["dependencies"], *(one for extra in extras for one in extra)]
    assert [one for one in declared if ">=" not in one] == []
    return [one.replace(">=", "==") for one in declared]


def test_every_command_runs_on_the_lowest_declared_versions(tmp_path):
    venv.create(tmp_path / "env", with_pip=True)
    scripts = tmp_path / "env" / ("Scripts" if sys.platform == "win32" else "bin")
    call(scripts / "pip", "install", "--prefer-binary", ROOT, *lowest_versions(), *TRAINING)
    (tmp_path / "api.yaml").write_text("type: object\nproperties: {colour: {type: string}}")
    (tmp_path / "api.graphql").write_text("type Query { colour: String }")
    (tmp_path / "scores.csv").write_text("member,score\n" + "".join(f"{n % 2},{n}\n" for n in range(40)))
    (tmp_path / "keyed.yaml").write_text("version: 1\nextends: [default]\nfilter: {email: encrypt}")
    (tmp_path / "own.py").write_text(MODEL)
    (tmp_path / "run.yaml").write_text(MODEL_RUN)
    call(scripts / "python", "own.py", cwd=tmp_path)

    def leakguard(*arguments, **options):
        return call(scripts / "leakguard", *arguments, cwd=tmp_path, **options)

    keyed = os.environ | {"LEAKGUARD_KEY": leakguard("key").strip()}
    assert leakguard("filter", "--explain", input=f"to {EMAIL}, +44 20 7946 0958").startswith("to [EMAIL], [PHONE]")
    assert leakguard("filter", "-p", "keyed.yaml", input=EMAIL, env=keyed).startswith("[EMAIL_e1_")
    log = DESK / "run1.jsonl"
    for command in (
        *(("audit", log, "-p", "default", "--format", sort) for sort in ("text", "json", "html", "markdown")),
        ("drill", log),
        ("lint", "api.yaml", "api.graphql", "--format", "sarif"),
        *(("policy", *words) for words in (("check", "default"), ("show", "default"), ("schema",))),
        ("model", "scores", "scores.csv"),
        ("model", "audit", "run.yaml"),
        ("model", "train", "run.yaml"),
        *((name, "--help") for name in ("filter", "audit", "drill", "lint", "proxy", "key", "model", "policy")),
        ("--help",),
    ):
        assert leakguard(*command), command

    key, port = leakguard("key", "--caller", "shop").strip(), free_port()
    reply = (200, {"content-type": p.SSE, "content-encoding": "br"}, [brotli.compress(p.chat_stream(f"{EMAIL} " * 99))])
    with p.serving(lambda request: reply) as upstream:
        options = ("--upstream", upstream, "--port", port, "--keys", tmp_path / "leakguard-keys.json")
        with process_on(port, scripts / "leakguard", "proxy", *options):
            assert httpx.get(f"http://127.0.0.1:{port}/?key={key}").text.count("[EMAIL]") == 99
