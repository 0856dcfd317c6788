import json
import os
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import pytest
from hypothesis import HealthCheck, settings

from leakguard import Guard

ROOT = Path(__file__).resolve().parent.parent
DESK = ROOT / "examples" / "support-desk"
EMAIL = "ines.varga@larkmoor.net"
CARD = "4111 1111 1111 1111"

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=150,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def public_data(name):
    path = ROOT.parent / "shared" / "data" / name
    if not path.exists():
        pytest.skip(f"the public data is not at {path}")
    return path


def read_lines(path):
    return [json.loads(line) for line in path.read_text("utf-8").split("\n") if line]


def write_lines(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def run(*arguments, stdin=b"", cwd=None, env=None):
    """The real command, in its own process."""
    command = [sys.executable, "-m", "leakguard", *map(str, arguments)]
    done = subprocess.run(command, input=stdin, capture_output=True, cwd=cwd, env=os.environ | (env or {}))
    return subprocess.CompletedProcess(command, done.returncode, done.stdout.decode(), done.stderr.decode())


def places(findings):
    return [(finding.rule, finding.path) for finding in findings]


@pytest.fixture(scope="session")
def guard():
    return Guard()


@pytest.fixture
def policy(tmp_path):
    """Writes a policy that extends `default`, unless it has its own head."""

    def write(body, name="policy.yaml"):
        body = dedent(body).lstrip("\n")
        path = tmp_path / name
        path.write_text(body if "version:" in body else f"version: 1\nextends: [default]\n{body}", "utf-8")
        return path

    return write


@pytest.fixture
def key(monkeypatch):
    monkeypatch.setenv("LEAKGUARD_KEY", "0" * 32)
