"""Fuzzes a parser with atheris: python fuzz/run.py TARGET [-max_total_time=SECONDS] [-artifact_prefix=FOLDER/]"""

import json
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["leakguard"]):
    from leakguard import Guard, PolicyError, Withheld
    from leakguard.errors import LeakguardError
    from leakguard.lint import Project
    from leakguard.lint.readers import documents, graphql, protobuf, python  # noqa: F401
    from leakguard.lint.run import lint
    from leakguard.policy import load_policy
    from leakguard.stream import streams  # noqa: F401

GUARD = Guard()
FOLDER = Path(tempfile.mkdtemp())
SECRET = "ann@fen.org"
CONTENT_TYPES = ("text/event-stream", "application/x-ndjson", "application/json", "application/vnd.amazon.eventstream")
# Random bytes rarely spell these, so each byte from 128 up stands for one.
WORDS = {
    "json": [
        '{"', '":', '"email"', '"name"', '"value"', '"key"', "\\u0040", '\\"', "null", "1.5", f'" {SECRET} "', "x" * 50,
        "{", "[", "\n",
    ],
    "wire": [
        "data: ", "\n\n", "\r\n", "event: ", '{"choices":[', '{"delta":', '{"content":', '"index":', '"finish_reason":',
        '"tool_calls":[', '{"type":"content_block_delta",', '"delta":', '{"text":', '[{"candidates":[', '{"parts":[',
        "}", "]", ",", f'" {SECRET} "', "[DONE]", '"a"', "0",
    ],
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
        json.loads(output), json.loads(streamed)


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
    atheris.Setup(
        [*sys.argv, "-max_len=48", "-len_control=0"], checks.get(target, lambda data: check_schema(data, target))
    )
    atheris.Fuzz()
