import subprocess
import sys
import venv

import pytest
from conftest import DESK, ROOT

pytestmark = pytest.mark.heavy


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
    audit = (scripts / "leakguard", "audit", DESK / "run1.jsonl", "-p", "default")
    assert call(*audit, "--format", "verdict", cwd=tmp_path).startswith("Passed: the row of policy 'default'")
    rules = policy("rules: {ref: {kind: secret, patterns: ['R\\d+'], validator: mod-7}}\nfilter: {ref: replace}")
    assert call(scripts / "leakguard", "filter", "-p", rules, input="R14 R15", cwd=tmp_path) == "(private) R15"
