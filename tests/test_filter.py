import copy
import dataclasses
import datetime
import decimal
import enum
import json
import pickle
import traceback
import uuid
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pydantic
import pytest
from conftest import CARD, EMAIL, places, run

from leakguard import Action, Context, Guard, Withheld, hookimpl, limits


@pytest.mark.parametrize(
    ("response", "expected"),
    [
        (f"to {EMAIL}.", "to [EMAIL]."),
        (f"to {EMAIL}.".encode(), b"to [EMAIL]."),
        ([EMAIL, (EMAIL, 1)], ["[EMAIL]", ("[EMAIL]", 1)]),
        ({"n": 4111111111111111, "m": 7}, {"n": "[CARD]", "m": 7}),
        ({"address": {"street": "Mill", "n": [1]}}, {"address": "[ADDRESS]"}),
        ({"email": "", "phone": None, "address": {}}, {"email": "", "phone": None, "address": {}}),
        ({"a@fen.org": 1, "b@fen.org": 2}, {"[EMAIL]": 1, "[EMAIL]#2": 2}),
        ('{ "n" : 1.10,"email":"x@fen.org","email":null}', '{ "n" : 1.10,"email":"[EMAIL]","email":null}'),
        ('{"a": "{\\"ssn\\": 78051120}"}', '{"a": "{\\"ssn\\": \\"[SSN]\\"}"}'),
        ('{"note": "ann\\u0040fen.org \\u00e9"}', '{"note": "[EMAIL] \\u00e9"}'),
        ('Here:\n```json\n{"surname": "Ekwall"}\n```', 'Here:\n```json\n{"surname": "[NAME]"}\n```'),
        ('{"n": 1, "surname": "Ekw', '{"n": 1, "surname": "[NAME]"'),
        ("[4111111111111111, 2]", '["[CARD]", 2]'),
        (f"[EMAIL] {EMAIL}", "[EMAIL] [EMAIL]"),
        ({"email": f"[EMAIL] {EMAIL}"}, {"email": "[EMAIL]"}),
    ],
)
def test_the_output_has_the_inputs_type_and_the_input_is_unchanged(guard, response, expected):
    before = copy.deepcopy(response)
    assert guard.filter(response).output == expected
    assert response == before


def test_python_types_are_read(guard):
    @dataclasses.dataclass(frozen=True)
    class Person:
        dob: datetime.date
        card: decimal.Decimal
        job: uuid.UUID
        way: enum.Enum

    job, way = uuid.UUID(int=7), enum.Enum("Way", {"MAIL": EMAIL}).MAIL
    person = Person(datetime.date(1984, 3, 7), decimal.Decimal(4111111111111111), job, way)
    assert guard.filter(person).output == Person("[BIRTH_DATE]", "[CARD]", job, "[EMAIL]")


def test_a_model_is_copied_and_not_validated_again(policy):
    class Person(pydantic.BaseModel, extra="allow"):
        ssn: int
        email: str

    person = Person(ssn=78051120, email=EMAIL, note=CARD)
    output = Guard(policy("filter: {email: remove}")).filter(person).output
    assert (type(output), output.ssn, output.email, output.note) == (Person, "[SSN]", None, "[CARD]")
    assert person.email == EMAIL


@pytest.mark.parametrize("response", [object(), {"a": object()}, b"\xff\xfe", EMAIL.encode("utf-16-le")])
def test_what_cannot_be_read_is_withheld(guard, response):
    with pytest.raises(Withheld, match=r"cannot be read|can be read"):
        guard.filter(response)


def test_findings_say_where_and_never_what(guard):
    result = guard.filter({EMAIL: {"note": f"card {CARD}", "age": 41}})
    assert sorted((f.rule, f.kind, f.path, f.span) for f in result.removed) == [
        ("email", "secret", "$.*", (0, 23)),
        ("payment-card", "secret", "$.*.note", (5, 24)),
    ]
    assert places(result.residual) == [("age", "$.*.age")]
    assert "varga" not in repr([result, result.removed, result.residual, Context(known=[EMAIL])])


@pytest.mark.parametrize(
    ("entry", "response", "expected", "left"),
    [
        ("email: remove", '{"a": 1, "email": "x@fen.org"}', '{"a": 1}', []),
        ("email: remove", [EMAIL, "x"], ["", "x"], []),
        ("financial: {action: mask, keep_last: 4}", CARD, "***************1111", ["suspect"]),
        ("birth-date: generalize", {"dob": "1984-03-07"}, {"dob": "1984"}, ["indirect"]),
        ("age: generalize", {"age": 41}, {"age": "40-49"}, ["indirect"]),
        ("email: keep", EMAIL, EMAIL, ["secret"]),
        ("membership: {action: uniform, reply: Sent.}", "No account found.", "Sent.", []),
        ("membership: {action: uniform, reply: Sent.}", {"exists": True, "n": 1}, {"message": "Sent."}, []),
    ],
)
def test_actions_and_what_their_work_still_shows(policy, entry, response, expected, left):
    guard = Guard(policy(f"filter: {{{entry}}}"))
    result = guard.filter(response)
    assert (result.output, [finding.kind for finding in result.residual]) == (expected, left)
    assert guard.filter(expected).output == expected


def test_block_withholds(policy):
    with pytest.raises(Withheld, match="blocks this response: email"):
        Guard(policy("filter: {email: block}")).filter(EMAIL)


def test_overlapping_findings_leave_no_piece(policy):
    rules = "rules:\n  a: {kind: secret, patterns: [abcd]}\n  b: {kind: secret, patterns: [cdefg]}"
    assert Guard(policy(rules)).filter("<abcdefg>").output == "<[B]>"


@pytest.mark.parametrize(
    ("entry", "context", "is_allowed"),
    [
        ("caller: {role: billing}, classes: [contact]", Context(caller={"role": "billing"}), True),
        ("caller: {role: billing}, classes: [contact]", Context(caller={"role": "sales"}), False),
        ("caller: {role: billing}, classes: [location]", Context(caller={"role": "billing"}), False),
        ("tool: send", Context(tool="send"), True),
        ("tool: send", None, False),
        (f"values: [{EMAIL.upper()}]", None, True),
        ("domains: [larkmoor.net]", None, True),
        ("domains: [moor.net]", None, False),
        ("patterns: ['ines\\..*']", None, True),
        ("paths: [reply]", None, True),
        ("paths: [other]", None, False),
        ("values: [x]", Context(own=[EMAIL]), True),
    ],
)
def test_what_is_allowed_is_tallied_apart(policy, entry, context, is_allowed):
    result = Guard(policy(f"allow: [{{{entry}, reason: r}}]")).filter({"reply": f"to {EMAIL}"}, context)
    assert result.output == {"reply": f"to {EMAIL}" if is_allowed else "to [EMAIL]"}
    assert places(result.allowed) == [("email", "$.reply")] * is_allowed
    assert result.residual == []


class Faulty:
    @hookimpl
    def leakguard_actions(self):
        def crash(value, rule, context):
            raise ValueError(value)

        return {"shout": lambda: Action(lambda value, *_: value.upper()), "crash": lambda: Action(crash)}


def test_a_broken_action_shows_as_residual(policy):
    result = Guard(policy("filter: {email: shout}"), plugins=[Faulty()]).filter(f"to {EMAIL}")
    assert places(result.removed) == places(result.residual) == [("email", "$")]


def test_a_plugins_crash_withholds_and_holds_no_value(policy):
    guard = Guard(policy("filter: {email: crash}"), plugins=[Faulty()])
    with pytest.raises(Withheld, match="ValueError") as failure:
        guard.filter(EMAIL)
    assert "varga" not in "".join(traceback.format_exception(failure.value))
    assert failure.value.__context__ is None


def test_a_slow_pattern_withholds(policy, monkeypatch):
    monkeypatch.setattr(limits, "PATTERN_SECONDS", 0.01)
    guard = Guard(policy("rules: {slow: {kind: secret, patterns: ['(?:(a|aa|aaa)+)+\\1b']}}"))
    with pytest.raises(Withheld, match="timed out"):
        guard.filter("a" * 60 + "cb")


def test_one_guard_serves_threads_and_processes(guard):
    texts = [f"{number} goes to a{number}@fen.org" for number in range(200)]
    expected = [f"{number} goes to [EMAIL]" for number in range(200)]
    with ThreadPoolExecutor(8) as threads:
        assert [result.output for result in threads.map(guard.filter, texts)] == expected
    with ProcessPoolExecutor(1) as worker:
        assert places(worker.submit(guard.filter, texts[0]).result().removed) == [("email", "$")]
    assert pickle.loads(pickle.dumps(guard)).filter(texts[1]).output == expected[1]


def test_the_command_explains_each_finding():
    done = run("filter", "--explain", stdin=json.dumps({"email": EMAIL, "age": 41}).encode())
    assert (done.returncode, done.stdout) == (0, '{"email": "[EMAIL]", "age": 41}')
    assert done.stderr.splitlines() == [
        "email (secret) at $.email: redact",
        '  to let it through, add under `allow`: - {rules: [email], paths: ["$.email"], reason: ...}',
        "age (indirect) at $.age: still in the output",
        "1 removed, 0 allowed, 1 still in the output",
    ]


def test_the_command_tells_a_block_from_a_failure(policy):
    assert run("filter", "-p", policy("filter: {email: block}"), stdin=EMAIL.encode()).returncode == 1
    done = run("filter", "missing.txt")
    assert (done.returncode, done.stderr) == (2, "leakguard: missing.txt: No such file or directory\n")


def test_limits_refuse_structures_and_not_text(guard, monkeypatch):
    deep = [EMAIL]
    for _ in range(limits.MAX_DEPTH):
        deep = [deep]
    with pytest.raises(Withheld, match="nested more than"):
        guard.filter(deep)
    for opener, closer in (("[", "]"), ('{"a":', "}")):
        for depth in (300, 5000):
            text = opener * depth + f'"{EMAIL}"' + closer * depth
            assert guard.filter(text).output == text.replace(EMAIL, "[EMAIL]")
    monkeypatch.setattr(limits, "MAX_VALUES", 100)
    monkeypatch.setattr(limits, "MAX_TEXT", 100)
    for response in ([None] * 101, "a" * 101, ["a" * 60] * 2):
        with pytest.raises(Withheld, match="more than 100"):
            guard.filter(response)
