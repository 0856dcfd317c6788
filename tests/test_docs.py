"""The examples in the docs run, and generated pages are current."""

import json
import re
import runpy
import shlex
from textwrap import indent

import providers as p
import pytest
from conftest import ROOT, run

from leakguard.lint.issues import CHECKS
from leakguard.policy import load_policy

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
pytestmark = pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


@pytest.fixture
def provider(monkeypatch, tmp_path):
    text = "Write to ann@fen.org or bo@fen.org."

    def reply(request):
        if json.loads(request.body).get("stream"):
            return 200, {"content-type": p.SSE}, [p.chat_stream(text)]
        return 200, {"content-type": "application/json"}, json.dumps(p.chat(content=text)).encode()

    with p.serving(reply) as url:
        monkeypatch.setenv("OPENAI_BASE_URL", url)
        monkeypatch.setenv("OPENAI_API_KEY", "test")
        monkeypatch.chdir(tmp_path)
        yield


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name)
def test_python_examples(page, provider):
    exec("\n".join(blocks(page, "python")), {"__name__": "example"})


@pytest.mark.heavy
@pytest.mark.filterwarnings("ignore")
def test_host_examples(provider):
    exec("\n".join(blocks(ROOT / "docs/middleware.md", "python host")), {"__name__": "example"})


def test_the_readmes_first_command():
    command = blocks(PAGES[0], "sh")[0].replace("\\\n", "").rpartition("bin/leakguard ")[2]
    done = run(*shlex.split(command), cwd=ROOT)
    assert done.returncode == 0
    assert re.search(r"narrow +0 +47 +57 +94 +106 +58 +41", done.stdout)


def test_policy_examples_load(policy):
    examples = [block for page in PAGES for block in blocks(page, "yaml")]
    assert [load_policy(policy(example)).filtered != [] for example in examples] == [True] * 2


@pytest.mark.parametrize("check", CHECKS)
def test_each_lint_finding_has_a_true_before_and_after(tmp_path, check):
    section = (ROOT / "docs/lint.md").read_text("utf-8").partition(f"### {check}\n")[2]
    for name in ("before", "after"):
        properties = re.search(rf"```yaml {name}\n(.*?)```", section, re.DOTALL)[1]
        (tmp_path / f"{name}.yaml").write_text("type: object\nproperties:\n" + indent(properties, "  "))
    findings = json.loads(run("lint", ".", "--format", "json", cwd=tmp_path).stdout)["findings"]
    assert {finding["file"] for finding in findings if finding["rule"] == check} == {"before.yaml"}


def test_the_rule_reference_is_current():
    generator = runpy.run_path(str(ROOT / "docs/generate_rules.py"))
    assert generator["PAGE"].read_text("utf-8") == generator["page"]()


def test_links_lead_somewhere():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\((?!https:)([^)#]+)", page.read_text("utf-8"))]
    assert [link for page, link in links if not (page.parent / link).exists()] == []
