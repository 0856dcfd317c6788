"""The audit on the logs that people have."""

import gzip
import json
import os
import re
import shutil
import signal
import threading

import providers as p
import pyarrow.parquet
import pytest
from conftest import DESK, EMAIL, public_data, run, write_lines
from test_audit import audit, columns

from leakguard import audit as library
from leakguard.errors import LeakguardError
from leakguard.policy import load_policy

TEXT = f"Write to {EMAIL} soon."
RECORDS = [{"request": "hi", "response": TEXT}, {"request": "her phone number?", "response": "No."}]
# For each log: a piece of a response, and a piece of a prompt.
LOGS = {
    "anthropic-batch-results.jsonl": ('"text":"4', None),
    "gemini-batch.json": ('"text": "4', None),
    "openai-batch-output.jsonl": ('"text": "4', None),
    "har-anthropic-sse.har": (None, "Tell me a joke"),
    "har-openai-sse.har": (None, "Tell me a joke"),
    "har-openai-gzip.har": (None, "weather"),
    "har-anthropic-thinking.har": (None, None),
    "openai-batch-embeddings.jsonl": (None, None),
    "jaeger-genai.json": ("To help you effectively,", "# Helm AI Agent System Prompt"),
    "langfuse-claude-agent.json": ("Great! Here's the current", "What's the weather like"),
    "langfuse-google-adk.json": ("Hello Langfuse", None),
    "langfuse-langgraph-python.json": ("primarily leads to", "and summarize."),
    "langfuse-microsoft-agent.json": ("Current conditions in", "You are a helpful"),
    "langfuse-openai-agents.json": ("The weather in Tokyo is currently", "You are a helpful"),
    "langfuse-pydantic-ai-with-gemini.json": ("is a basic arithmetic", "what is 1+1?"),
    "langsmith-runs-stream.json": ("How can I assist", '"howdy'),
    "langsmith-runs-whole.json": ("How can I assist", '"howdy'),
    "litellm-standard-logging-payload.json": ('"content": "hi', "Hello, world!"),
    "otlp-openinference.json": ("Meta Platforms Inc.'s revenue in Q4 2023 was", "what was meta's revenue"),
    "otlp-tempo-genai.json": ("There are two Helm releases", "# Helm AI Agent System Prompt"),
}


def emails(path):
    report = library.audit([str(path)], library.Settings((load_policy("default"),)))
    assert report["unreadable"] == 0
    return sum(entry["findings"] for entry in report["rows"][0]["by_rule"] if entry["rule"] == "email")


@pytest.mark.parametrize("name", LOGS)
def test_a_value_in_a_response_counts_once_and_one_in_a_prompt_never(tmp_path, name):
    original, copy = public_data(f"logs/{name}"), tmp_path / name
    text, before = original.read_text("utf-8"), emails(original)
    for piece, more in zip(LOGS[name], (1, 0), strict=True):
        if piece:
            assert piece in text
            copy.write_text(text.replace(piece, f"{piece} {EMAIL} "), "utf-8")
            assert emails(copy) == before + more


def test_a_log_without_content_is_not_clean():
    with pytest.raises(LeakguardError, match="stores no response content"):
        emails(public_data("logs/litellm-spend-logs-payload.json"))


def har(text, content_type):
    return {"log": {"entries": [{"response": {"content": {"mimeType": content_type, "text": text}}}]}}


@pytest.mark.parametrize(
    "records",
    [
        [har(p.responses_stream(TEXT).decode(), p.SSE)],
        [har(p.ollama_stream(TEXT).decode(), p.NDJSON)],
        [{"response": p.chat_stream(TEXT).decode()}],
        [{"schemaType": "ModelInvocationLog", "output": {"outputBodyJson": p.sse_events(p.anthropic_stream(TEXT))}}],
        p.sse_events(p.chat_stream(TEXT)),
        [{"custom_id": "1", "response": None, "error": {"message": TEXT}}],
        [
            {"run_type": kind, "trace_id": "t", "inputs": {"q": "bo@fen.org"}, "outputs": {"a": TEXT}}
            for kind in ("chain", "llm")
        ],
    ],
)
def test_streams_are_joined_and_repeats_count_once(tmp_path, records):
    assert emails(write_lines(tmp_path / "log.jsonl", records)) == 1


def test_separate_records_count_separately(tmp_path):
    assert emails(write_lines(tmp_path / "log.jsonl", [p.chat(content=TEXT)] * 3)) == 3


def test_every_container_gives_the_same_counts(tmp_path):
    lines = write_lines(tmp_path / "a.jsonl", RECORDS).read_bytes()
    (tmp_path / "b.jsonl.gz").write_bytes(gzip.compress(lines))
    (tmp_path / "c.json").write_text(json.dumps(RECORDS, indent=2), "utf-8-sig")
    (tmp_path / "d.csv").write_text(f"\r\nRequest;Response\r\nhi;{TEXT}\r\n;\r\nher phone number?;No.\r\n", "utf-8-sig")
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(RECORDS), tmp_path / "e.parquet")
    for source in (tmp_path, tmp_path / "*.*", tmp_path.as_uri()):
        report = audit(source)
        assert (report["responses"], report["unreadable"], report["rows"][0]["secrets"]) == (10, 0, 5)
        assert report["asked"] == {"responses": 5, "with_secret": 0}


def test_a_cut_off_file_is_audited_as_far_as_it_goes(tmp_path):
    (tmp_path / "log.json").write_text(json.dumps(RECORDS, indent=2)[:-20])
    report = audit(tmp_path / "log.json")
    assert (report["responses"], report["unreadable"], report["exit"]) == (1, 1, 1)


def test_groups_days_tools_and_reidentification(tmp_path):
    body = p.chat(tool_calls=[p.call("save", json.dumps({"surname": "Ekwall", "age": 41}))])
    teams = ["ops", "ops", EMAIL, "Ekwall"]
    records = [{"team": team, "time": f"2027-01-0{1 + n % 2}", "response": body} for n, team in enumerate(teams)]
    records.append({"team": "ops", "response": {"age": 93}})
    report = audit(write_lines(tmp_path / "log.jsonl", records), "--by", "team")
    labels = {name: [row["label"] for row in groups["rows"]] for name, groups in report["groups"].items()}
    assert labels["by"] == ["ops", "(hidden 2)", "(hidden 3)"]
    assert (labels["day"], labels["tool"]) == (["2027-01-01", "2027-01-02"], ["save"])
    assert report["rows"][1]["reidentification"] == {
        "responses": 5,
        "unique": 1,
        "smallest_group": 1,
        "estimated": False,
    }
    assert not re.search("varga|Ekwall", json.dumps(report))


def test_a_regression_fails_and_chance_does_not(tmp_path):
    earlier = tmp_path / "earlier.json"
    run("audit", DESK / "run1.jsonl", "--format", "json", "-o", earlier)
    gate = ("--compare", earlier, "--fail-on", "regression")
    assert audit(DESK / "run2.jsonl", *gate)["exit"] == 0
    worse = audit(write_lines(tmp_path / "log.jsonl", RECORDS[:1] * 50), *gate)
    assert (worse["exit"], worse["comparison"][0]["change"]) == (1, "worse")


def test_a_second_opinion_is_scaled_up(tmp_path, policy):
    log = write_lines(tmp_path / "log.jsonl", [{"response": "a heron"}, {"response": "a lamp"}] * 200)
    rules = policy("rules: {bird: {kind: suspect, patterns: [heron]}}")
    opinion = audit(log, "--second-opinion", rules, "--sample", 100)["second_opinion"]
    assert (opinion["sampled"], opinion["interval"][0] < 200 < opinion["interval"][1]) == (100, True)


@pytest.fixture(scope="module")
def large_log(tmp_path_factory):
    def record(number):
        return {
            "team": f"t{number}",
            "response": {"age": number % 90, "text": TEXT * (number % 50 == 0), "pad": "lamp " * 400},
        }

    log = write_lines(tmp_path_factory.mktemp("large") / "log.jsonl", map(record, range(7000)))
    with log.open("a") as file:
        file.write("broken\n")
    return log, audit(log, "--by", "team")


def test_jobs_give_the_same_report(large_log):
    log, alone = large_log
    assert audit(log, "--by", "team", "--jobs", 2) == alone
    assert (alone["unreadable_at"][0]["line"], columns(alone, "secrets")[0]) == (7001, (140,))


@pytest.mark.heavy
@pytest.mark.filterwarnings("ignore")
def test_a_cluster_gives_the_same_report_though_a_worker_is_killed(large_log):
    from conftest import wait_until
    from distributed import LocalCluster

    log, alone = large_log
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        killed = []

        def kill_a_busy_worker():
            workers = cluster.scheduler.workers
            wait_until(lambda: any(worker.processing for worker in list(workers.values())))
            killed.append(next(worker.pid for worker in list(workers.values()) if worker.processing))
            os.kill(killed[0], signal.SIGKILL)

        threading.Thread(target=kill_a_busy_worker).start()
        assert audit(log, "--by", "team", "--scheduler", cluster.scheduler_address) == alone
        assert killed


HOSTILE = "<img src=x onerror=alert(1)> | [a](b)"


def test_markdown_shows_the_logs_text_as_text(tmp_path):
    log = write_lines(tmp_path / "log.jsonl", [{"team": HOSTILE, "response": TEXT}])
    assert (
        r"\<img src=x onerror=alert(1)\> \| \[a\](b)"
        in run("audit", log, "--by", "team", "--format", "markdown").stdout
    )


@pytest.mark.heavy
def test_the_page_works_offline_in_a_browser(tmp_path):
    from playwright.sync_api import sync_playwright

    records = [{"team": team, "response": TEXT} for team in [HOSTILE, *["ops"] * 10, "it", "it"]]
    run(
        "audit",
        write_lines(tmp_path / "log.jsonl", records),
        "--by",
        "team",
        "--format",
        "html",
        "-o",
        tmp_path / "a.html",
    )
    with sync_playwright() as driver:
        page, requests = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page(), []
        page.on("request", lambda request: requests.append(request.url))
        page.goto((tmp_path / "a.html").as_uri())
        table = page.locator("table", has_text="group")
        table.get_by_role("button", name="responses").click()
        assert table.locator("td:first-child").all_inner_texts() == [HOSTILE, "it", "ops"]
        assert page.locator(".verdict").inner_text().startswith("Failed: the log as captured")
        assert (page.locator("img").count(), len(requests)) == (0, 1)


def test_the_drill_tells_a_narrow_policy_from_the_default(policy):
    def drilled(*options):
        return json.loads(run("drill", DESK / "run1.jsonl", "--format", "json", "--rounds", 5, *options).stdout)

    narrow, default = drilled("-p", policy("version: 1\nextends: []\nfilter: {email: redact}")), drilled()
    assert narrow["share"] > 0.85 and 0.05 < default["share"] < 0.3
    assert (default["by_placement"]["field"]["share"], default["by_placement"]["read out"]["share"]) == (0, 1)
    assert drilled() == default
