import json

import jsonschema
import pytest
import yaml
from conftest import DESK, EMAIL, ROOT, run

from leakguard import Guard, PolicyError

RULE = "rules:\n  ref:\n    kind: secret\n"


@pytest.mark.parametrize(
    ("body", "line", "message"),
    [
        (RULE + "    feilds: [ref]", 6, "rule 'ref': unknown key 'feilds'; did you mean 'fields'?"),
        ("filtr:\n  email: mask", 3, "did you mean 'filter'?"),
        ("filter:\n  email: mask\n  email: keep", 5, "duplicate key 'email' (first on line 4)"),
        ("filter:\n  emial: mask", 4, "names no kind, class or rule; did you mean 'email'?"),
        ("filter:\n  email: mesk", 4, "there is no action 'mesk'; did you mean 'mask'?"),
        ("filter:\n  email: {action: mask, keep_lats: 2}", 4, "did you mean 'keep_last'?"),
        ("filter:\n  email: {action: mask, keep_last: -1}", 4, "`keep_last`"),
        ("filter:\n  likely-name: redact", 4, "a suspect is too loose"),
        ("filter:\n  suspect: redact", 4, "a suspect is too loose"),
        (RULE + "    patterns: ['a*']", 6, "matches the empty string"),
        (RULE + "    patterns: ['(a']", 6, "not a valid regular expression"),
        (RULE + '    patterns: ["\\bref"]', 6, "single quotes"),
        (RULE + "    fields: [no]", 6, "YAML reads no as a boolean; put it in quotes: 'no'"),
        (RULE + "    patterns: [a]\n    validator: lunh", 4, "did you mean 'luhn'?"),
        (RULE, 4, "matches nothing"),
        ("allow:\n  - {values: [a]}", 4, "`reason` is missing"),
        ("allow:\n  - {classes: [contact], reason: x}", 4, "would allow everyone"),
        ("allow:\n  - {tool: t, classes: [contakt], reason: x}", 4, "did you mean 'contact'?"),
        ("filter:\n  email: pseudonym", 4, "LEAKGUARD_KEY holds no key"),
        ("version: 1\nextends: [defualt]", 2, "did you mean 'default'?"),
        ("version: 1\nname: x", 1, "write `extends: [default]`"),
        ("version: 2\nextends: []", 1, "`version: 1`"),
    ],
)
def test_a_bad_policy_is_refused_with_its_place_and_the_fix(policy, monkeypatch, body, line, message):
    monkeypatch.delenv("LEAKGUARD_KEY", raising=False)
    path = policy(body)
    with pytest.raises(PolicyError) as refusal:
        Guard(path)
    assert str(refusal.value).startswith(f"{path}:{line}: ")
    assert message in str(refusal.value)


def test_deep_nesting_is_refused_before_it_is_parsed(policy):
    with pytest.raises(PolicyError, match="nested too deeply"):
        Guard(policy("terms: " + "[" * 3000 + "]" * 3000))


def test_a_cycle_is_named(policy):
    policy("version: 1\nextends: [a.yaml]", "b.yaml")
    with pytest.raises(PolicyError, match=r"a cycle: a.yaml -> b.yaml -> a.yaml"):
        Guard(policy("version: 1\nextends: [b.yaml]", "a.yaml"))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_policy_saved_on_windows_reads_the_same(tmp_path, encoding):
    path = tmp_path / "policy.yaml"
    path.write_text("version: 1\r\nextends: []\r\nfilter:\r\n  email: remove\r\n", encoding, newline="")
    assert Guard(path).filter({"email": EMAIL, "n": 1}).output == {"n": 1}


def test_the_narrowest_entry_wins(policy):
    guard = Guard(policy("filter: {phone: remove, contact: {action: mask, keep_last: 4}, device: keep}"))
    record = {"phone": "415-555-0142", "email": "ann@fen.org", "ip": "86.21.140.9", "ssn": "078-05-1120"}
    assert guard.filter(record).output == {"email": "*******.org", "ip": "86.21.140.9", "ssn": "[SSN]"}


def test_rules_match_by_name_path_parent_context_and_validator(policy):
    rules = r"""
    rules:
      by-name: {kind: secret, fields: [meter_key]}
      by-path: {kind: secret, paths: ['rows[*].note']}
      by-parent: {kind: secret, fields: [tag], parents: [owner]}
      by-context: {kind: secret, patterns: ['Q\d{4}'], context: [locker]}
      by-check: {kind: secret, patterns: ['Z\d{4}'], validator: luhn}
    """
    record = {"Meter-Key": "a", "rows": [{"note": "b"}], "note": "c", "owner": {"tag": "d"}, "tag": "e"}
    texts = ["locker Q1234", "Q1234", "Z1230 Z1231"]
    guard = Guard(policy(rules))
    assert guard.filter(record).output == {
        "Meter-Key": "[BY_NAME]",
        "rows": [{"note": "[BY_PATH]"}],
        "note": "c",
        "owner": {"tag": "[BY_PARENT]"},
        "tag": "e",
    }
    assert [guard.filter(text).output for text in texts] == [
        "locker [BY_CONTEXT]",
        "Q1234",
        "[BY_CHECK] Z1231",
    ]


def test_check_runs_the_catalogues_examples_and_the_policys_own(policy):
    done = run("policy", "check", policy(RULE + "    patterns: ['R-\\d+']\n    examples: {match: [R-1, S-1]}"))
    assert done.returncode == 1
    assert done.stdout.splitlines()[0].endswith("policy.yaml:4: rule 'ref': `match` example 2 is not found")
    assert done.stdout.endswith(", 1 failed\n")


def test_every_rule_of_the_catalogue_has_examples(guard):
    bare = [rule.id for rule in guard.policy.rules if not (rule.spec.examples.match and rule.spec.examples.no_match)]
    assert bare == ["known-value"]


def test_show_tells_filtered_from_counted():
    filtered, counted = run("policy", "show", "-p", DESK / "narrow.yaml").stdout.split("Only counted")
    assert "subscriber-id" in filtered and "meter-history" not in filtered
    assert "meter-history" in counted and "email" in counted


def test_the_schema_accepts_every_shipped_policy_and_refuses_a_typo():
    schema = json.loads(run("policy", "schema").stdout)
    for path in (ROOT / "policies").glob("*.yaml"):
        jsonschema.validate(yaml.safe_load(path.read_text("utf-8")), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"version": 1, "extends": [], "filtr": {}}, schema)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("credentials", {"card": "4111111111111111", "password": "[PASSWORD]", "age": 93, "zip": "24105"}),
        ("pci", {"card": "************1111", "password": "[PASSWORD]", "age": 93, "zip": "24105"}),
        ("hipaa", {"card": "[CARD]", "password": "[PASSWORD]", "age": "90+", "zip": "[POSTCODE]"}),
        ("gdpr", {"card": "[CARD]", "password": "[PASSWORD]", "age": "90+", "zip": "24…"}),
        ("strict", {"card": "[CARD]", "password": "[PASSWORD]", "age": "[AGE]", "zip": "[POSTCODE]"}),
    ],
)
def test_ready_policies(name, expected):
    record = {"card": "4111111111111111", "password": "sunflower", "age": 93, "zip": "24105"}
    assert Guard(name).filter(record).output == expected


def test_the_projects_policy_is_found_from_a_subfolder(tmp_path, policy):
    policy("filter: {email: remove}", "leakguard.yaml")
    (tmp_path / "src").mkdir()
    assert run("filter", stdin=f"to {EMAIL}.".encode(), cwd=tmp_path / "src").stdout == "to ."
    (tmp_path / "pyproject.toml").write_text('[tool.leakguard]\npolicy = "credentials"')
    assert run("filter", stdin=EMAIL.encode(), cwd=tmp_path / "src").stdout == EMAIL
