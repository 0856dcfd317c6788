"""Fuzzes a parser with atheris: python fuzz/run.py TARGET [-max_total_time=SECONDS] [-artifact_prefix=FOLDER/]"""

import json
import os
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import atheris
import regex

# atheris sees into the source, not into compiled code.
os.environ["LEAKGUARD_COMPILED"] = "0"
sys.path.append(str(Path(__file__).parent.parent / "tests"))

with atheris.instrument_imports(include=["leakguard"]):
    from leakguard import Guard, PolicyError, Withheld
    from leakguard.core import jsontext, places
    from leakguard.core.automaton import Automaton
    from leakguard.core.expressions import Form
    from leakguard.core.jsontext import region_at
    from leakguard.core.scanner import Scanner
    from leakguard.core.vocabulary import Vocabulary
    from leakguard.errors import LeakguardError
    from leakguard.lint import Project
    from leakguard.lint.readers import documents, graphql, protobuf, python  # noqa: F401
    from leakguard.lint.run import lint
    from leakguard.policy import load_policy
    from leakguard.policy.compiled import Rule
    from leakguard.stream import streams  # noqa: F401

from oracle import Oracle, matches

GUARD = Guard()
ORACLE = Oracle(GUARD, GUARD.redactor.scanner.weights)
FOLDER = Path(tempfile.mkdtemp())
SECRET = "ann@fen.org"
CONTENT_TYPES = ("text/event-stream", "application/x-ndjson", "application/json", "application/vnd.amazon.eventstream")
# Random bytes rarely spell these, so each byte from 128 up stands for one.
WORDS = {
    "json": [
        '{"', '":', '"email"', '"name"', '"value"', '"key"', "\\u0040", '\\"', "null", "1.5", f'" {SECRET} "', "x" * 50,
        "{", "[", "\n",
    ],
    "batches": [
        "[", "[", "]", "}", ",", ",", "\n", '{"a":', '{"emails":', '{"last_name":"Ekwall"}', '"by Ekwall"', '"b":',
        f'"{SECRET}"', "12345", '"Ekwall":', '"{\\"pin\\":\\"4821\\"}"', '{"customer":',
        '{"name":"Ines Varga"}', "4821",
    ],
    "wire": [
        "data: ", "\n\n", "\r\n", "event: ", '{"choices":[', '{"delta":', '{"content":', '"index":', '"finish_reason":',
        '"tool_calls":[', '{"type":"content_block_delta",', '"delta":', '{"text":', '[{"candidates":[', '{"parts":[',
        "}", "]", ",", f'" {SECRET} "', "[DONE]", '"a"', "0",
    ],
    "text": [
        "password", "Phone", "name", "email", "first ", "pin", "tel", " is ", " for ", " no.", ": ", "**", " (home)",
        "hunter2", "Ines Varga", "467 3395", SECRET, "|", "\n", "|-|-|\n", "</", ' a="b"', "é", "%40",
        "YW5uQGZlbi5vcmc",
    ],
    "pattern": [
        "(?:", "(?=", "(?!", "(?<=", "(?<!", "(?i)", "(?x)", "(?P<value>", ")", ")", "[^", "]", "{2}", "{1,3}", "\\b",
        "\\d", "\\w", "\\s", "\\p{L}", "a", "7", "é", "ı",
    ],
    "event": ["\\u0040", "\\n", '\\"', '","x":"', "\n\ndata: ", f" {SECRET} ", "1e3", "null", '"}}]}', "é"],
    "policy": [
        "version: 1\nextends: []\n", "rules: ", "filter: ", "allow: ", "waive: ", "terms: ", "{a: ", "{kind: secret, ",
        "patterns: ", "fields: ", "paths: ", "action: ", "reason: x", "['", "']", "}", "&a ", "*a", "<<: ", "\n",
        "email: ", "{{",
    ],
    "yaml": [
        "openapi: 3.0.0\n", "paths: ", "{/a: {get: ", "{responses: {200: ", "{schema: ", "{properties: ", "{email: ",
        "{$ref: '#/", "allOf: ", "type: object\n", "properties: ", "parameters: ", "example: ", "}", "[", "]", "&a ",
        "*a", "<<: ", "\n", ", ",
    ],
    "proto": [
        "message A {", "}", "string email = 1;", "service S {", "rpc R(A) returns (A);", "map<", "oneof ", "enum ",
        "import ", "package ", "option ", "=", ";", "[",
    ],
    "graphql": [
        "type Query {", "}", " email: ", "String", " Query ", "union U = ", "interface ", "implements ", "extend ",
        "scalar ", "(a: ", "[", "!", "input ",
    ],
    "py": [
        "class A(", "):\n    ", "email: ", "A", "@app.get(", "'/'", ")\ndef f(", ") -> ", ": ...\n", "list[", "]",
        "response_model=", "from . import ", " = ", "Field(", "\n",
    ],
}  # fmt: skip


def text_of(data, target):
    words = WORDS[target]
    return "".join(chr(byte) if byte < 128 else words[byte % len(words)] for byte in data)


def check_json(data):
    text = text_of(data, "json")
    output = GUARD.filter(text).output
    streamed = "".join(GUARD.text_stream().iterate([text]))
    assert streamed == "".join(GUARD.text_stream().iterate(text))
    assert f" {SECRET} " not in output + streamed
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return
    if isinstance(value, dict | list):
        if "NaN" not in text:
            assert json.dumps(json.loads(json.dumps(region_at(text, 0).value))) == json.dumps(value)
        json.loads(output), json.loads(streamed)


def check_batches(data):
    """With batches of a few characters, JSON must fare as it does when it is read at once."""
    text = text_of(data, "batches")

    def outcome(size, members):
        jsontext.BATCH = places.BATCH = size
        jsontext._MOST_PARSED_MEMBERS = members
        result = GUARD.filter(text)
        # A value that two rules show keeps the first one's placeholder, and batches come in another order.
        return (
            regex.sub(r"\[[A-Z_]+\]", "[]", result.output),
            sorted(finding.path for finding in result.removed),
            len(result.residual),
        )

    assert outcome(8 + len(data) % 4 * 12, 1) == outcome(1 << 15, 256)


def check_wire(data):
    body = text_of(data[1:], "wire").encode()
    stream = GUARD.wire_stream(CONTENT_TYPES[sum(data[:1]) % len(CONTENT_TYPES)])
    try:
        output = b"".join(stream.iterate(body[start : start + 7] for start in range(0, len(body), 7)))
    except Withheld as error:
        # A refusal is fine; a crash that failed closed is still a fault.
        assert "was not checked" not in str(error), error
    else:
        assert f" {SECRET} ".encode() not in output


def check_text(data):
    """Labels, tables and other spellings."""
    text = text_of(data, "text")
    found = GUARD.redactor.scanner.matcher.find(text, False)
    spans = {(span.start, span.end, span.rule.id) for span in found.spans} if found else set()
    assert "[" in text or spans >= ORACLE.spans(text)
    assert "".join(GUARD.text_stream().iterate([text])) == "".join(GUARD.text_stream().iterate(text))


def check_pattern(data):
    source, _, text = text_of(data, "pattern").partition("\0")
    try:
        compiled = regex.compile(source)
    except Exception:
        return
    email = GUARD.policy.rule("email")
    spec = email.spec.model_copy(update={"patterns": [source], "labels": [], "fields": []})
    rule = Rule("own", email.kind, None, "[OWN]", False, spec, email.origin)
    matcher = Scanner(GUARD.policy, {rule: 0}, Vocabulary([]), GUARD.registry, counts=False).matcher
    for probe in (text, "a7 aé-A\nı77 "):
        found, match = matcher.find(probe, False), compiled.match(probe)
        expected = {(start, end) for start, end, is_narrowed in matches(rule, probe, {}) if not is_narrowed}
        assert expected <= {(span.start, span.end) for span in (found.spans if found else ())}
        assert Form(source, Automaton()).end_of_match(probe, 0) == (match.end() if match else -1)


def check_event(data):
    """An event that may fit a template must fare as it does when every event is parsed."""
    model, _, piece = text_of(data, "event").partition("\0")
    event = 'data: {"object":"chat.completion.chunk","model":"%s","choices":[{"delta":{"content":"%s"}}]}'
    events = [event % fields for fields in [("m", "a "), ("m", "b "), ("m", "c "), (model, piece), ("m", " d")]]

    def through(ends):
        stream = GUARD.wire_stream("text/event-stream")
        try:
            return b"".join(stream.iterate((one + end).encode() for one, end in zip(events, ends, strict=True)))
        except Withheld as error:
            assert "was not checked" not in str(error), error

    # With a comment of its own, the fourth event fits no template.
    fitting, parsed = through(["\n\n"] * 5), through(["\n\n", "\n\n", "\n\n", "\n:\n\n", "\n\n"])
    assert (SECRET.encode() in (fitting or b"")) <= (SECRET.encode() in (parsed or b""))
    assert "\n" in model + piece or "\r" in model + piece or fitting == (parsed and parsed.replace(b"\n:\n", b"\n"))


def check_policy(data):
    (FOLDER / "policy.yaml").write_text(text_of(data, "policy"))
    with suppress(PolicyError):
        load_policy(FOLDER / "policy.yaml")


def check_schema(data, suffix):
    (file := FOLDER / f"schema.{suffix}").write_text(text_of(data, suffix))
    with suppress(LeakguardError):
        lint([file], GUARD.policy, Project())


if __name__ == "__main__":
    target = sys.argv.pop(1)
    checks = {"json": check_json, "wire": check_wire, "policy": check_policy}
    checks |= {"text": check_text, "pattern": check_pattern, "event": check_event, "batches": check_batches}
    atheris.Setup(
        [*sys.argv, "-max_len=48", "-len_control=0"], checks.get(target, lambda data: check_schema(data, target))
    )
    atheris.Fuzz()
