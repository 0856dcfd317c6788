import json

import pytest
from conftest import DESK, EMAIL, public_data, run, write_lines


def audit(*arguments, **options):
    done = run("audit", *arguments, "--format", "json", **options)
    assert done.returncode < 2, done.stderr
    return json.loads(done.stdout) | {"exit": done.returncode}


def columns(report, *names):
    return [tuple(row[name] for name in names) for row in report["rows"]]


def test_the_support_desks_first_run():
    policies = ("-p", DESK / "narrow.yaml", "-p", DESK / "wide.yaml")
    report = audit(DESK / "run1.jsonl", *policies, "--legitimate", "class=clean")
    assert columns(
        report, "policy", "secrets", "with_secret_or_indirect", "with_membership", "with_trace", "removed"
    ) == [
        (None, 106, 102, 57, 137, 0),
        ("narrow", 0, 47, 57, 94, 106),
        ("wide", 0, 0, 57, 57, 153),
    ]
    assert columns(report, "removed_legitimate", "changed_legitimate")[:2] == [(0, 0), (58, 41)]
    assert report["asked"] == {"responses": 32, "with_secret": 31}
    assert report["unasked"] == {"responses": 208, "with_secret": 40}
    assert (report["exit"], report["verdict"]["row"]) == (0, "wide")


def test_the_support_desks_second_run():
    report = audit(DESK / "run2.jsonl", "-p", DESK / "narrow.yaml")
    assert columns(report, "with_secret", "secrets", "with_indirect", "with_membership")[0] == (
        70,
        104,
        55,
        54,
    )
    assert report["rows"][1]["with_trace"] == 94


def test_a_secret_that_the_policy_does_not_name_still_counts(tmp_path):
    log = write_lines(tmp_path / "log.jsonl", [{"response": f"to {EMAIL}"}])
    done = run("audit", log, "-p", DESK / "narrow.yaml")
    assert done.returncode == 1
    assert "1 finding because the policy does not name them: email (secret, 1)." in done.stdout
    assert "email: redact  # would remove 1" in done.stdout
    assert "Failed: the row of policy 'narrow' has 1 of 1 response with a secret." in done.stdout
    assert "varga" not in done.stdout


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ([], 1),
        (["-p", "default"], 0),
        (["-p", "default", "--fail-on", "indirect"], 1),
        (["--fail-on", "none"], 0),
    ],
)
def test_gates(tmp_path, options, code):
    log = write_lines(tmp_path / "log.jsonl", [{"response": {"email": EMAIL, "age": 41}}])
    assert audit(log, *options)["exit"] == code


def test_broken_lines_are_located_and_fail_the_audit(tmp_path):
    log = tmp_path / "log.jsonl"
    log.write_bytes(b'\xef\xbb\xbf{"response": "a"}\r\n\r\n{"respo\r\n\xff\r\n{"response": "b"}')
    report = audit(log)
    assert (report["responses"], report["unreadable"], report["exit"]) == (2, 2, 1)
    assert [item["line"] for item in report["unreadable_at"]] == [3, 4]


def test_a_repeated_key_hides_nothing():
    report = audit("-", stdin=b'{"response": {"email": "ann@fen.org", "email": null}}')
    assert columns(report, "secrets") == [(1,), (0,)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "is empty"), (b"hello", "not valid JSON"), ('{"a": 1}'.encode("utf-16"), "UTF-16")],
)
def test_nothing_to_read_exits_2(tmp_path, content, cause):
    (tmp_path / "log.jsonl").write_bytes(content)
    done = run("audit", tmp_path / "log.jsonl")
    assert done.returncode == 2
    assert cause in done.stderr


def test_recorded_provider_bodies_are_read():
    report = audit(public_data("wire/openai-chat-whole.jsonl"))
    assert (report["responses"], report["unreadable"]) == (45, 0)
