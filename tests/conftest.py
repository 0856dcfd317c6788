import json
import os
import socket
import subprocess
import sys
import threading
import time
import tracemalloc
from contextlib import contextmanager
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


def peak_of(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.02)


@contextmanager
def process_on(port, *command, log=subprocess.DEVNULL, env=None):
    """A real server's process, once it listens."""

    def listens():
        assert process.poll() is None, "the server stopped"
        with socket.socket() as client:
            return client.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen(list(map(str, command)), stdout=log, stderr=log, env=os.environ | (env or {})) as process:
        try:
            wait_until(listens, 120)
            yield process
        finally:
            process.terminate()


@contextmanager
def asgi_server(app):
    import uvicorn

    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(app, log_level="critical"))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            wait_until(lambda: server.started)
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()
