import json
import shutil
import subprocess
import sys
from textwrap import dedent

import jsonschema
import pytest
from conftest import EMAIL, ROOT, public_data, run

API = f"""\
openapi: 3.1.0
paths:
  /login:
    post:
      requestBody: {{content: {{application/json: {{schema: {{properties: {{password: {{type: string}}}}}}}}}}}}
      responses:
        200: {{content: {{application/json: {{schema: {{$ref: '#/components/schemas/User'}}}}}}}}
  /users/{{id}}:
    get:
      parameters: [{{name: id, in: path}}]
      responses:
        200: {{content: {{application/json: {{schema: {{items: {{$ref: '#/components/schemas/User'}}}}}}}}}}
        404: {{description: none}}
  /reset:
    post:
      parameters: [{{name: email, in: query, schema: {{type: string}}}}]
      responses: {{204: {{description: sent}}, 404: {{description: none}}}}
components:
  schemas:
    User:
      allOf: [{{$ref: 'base.json#/$defs/Base'}}, {{$ref: 'https://fen.org/more.json'}}]
      properties:
        name: {{type: string}}
        password: {{type: string, writeOnly: true}}
        contact: {{type: string, format: email, example: {EMAIL}}}
        email_verified: {{type: boolean}}
        friends: {{type: array, items: {{$ref: '#/components/schemas/User'}}}}
        probs: {{type: array, items: {{type: number}}}}
        extra: {{type: object}}
    Unused: {{properties: {{ssn: {{type: string}}}}}}
"""
BASE = json.dumps(
    {
        "$defs": {
            "Base": {"properties": {"ssn": {"type": "integer"}, "age": {"type": "integer"}, "zip": {"type": "string"}}}
        }
    },
    indent=1,
)
SCHEMA = "type: object\nproperties:\n  email: {type: string}\n  phone: {type: string}\n"


@pytest.fixture
def lint(tmp_path):
    def lint_files(files, *options):
        """Writes the files, and lints the first."""
        for name, text in files.items():
            (tmp_path / name).write_text(dedent(text), "utf-8")
        done = run("lint", next(iter(files)), "--format", "json", *options, cwd=tmp_path)
        done.found = [(f["rule"], f["field"], f["line"]) for f in json.loads(done.stdout or "{}").get("findings", ())]
        return done

    return lint_files


def secrets(done):
    return [(field, line) for rule, field, line in done.found if rule == "secret-in-response"]


def test_openapi(lint):
    done = lint({"api.yaml": API, "base.json": BASE})
    assert done.found == [
        ("membership-oracle", "email", 15),
        ("unread-reference", "$ref", 21),
        ("secret-in-response", "name", 23),
        ("secret-in-response", "contact", 25),
        ("secret-in-example", "contact", 25),
        ("raw-scores", "probs", 28),
        ("open-object", "extra", 29),
        ("secret-in-response", "ssn", 5),
        ("action-breaks-schema", "ssn", 5),
        ("quasi-identifiers", "age", 8),
        ("quasi-identifiers", "zip", 11),
    ]
    name = json.loads(done.stdout)["findings"][2]
    assert (name["kind"], name["runtime"], name["operations"]) == (
        "secret",
        "redact",
        ["POST /login", "GET /users/{id}"],
    )
    assert done.returncode == 1


@pytest.mark.parametrize("form", ["text", "json", "github", "sarif"])
def test_no_format_shows_an_examples_value(lint, tmp_path, form):
    lint({"api.yaml": API, "base.json": BASE})
    shown = run("lint", "api.yaml", "--format", form, cwd=tmp_path).stdout
    assert "secret-in-example" in shown and "varga" not in shown


def test_what_the_user_sees(lint, tmp_path):
    lint({"a.graphql": "type Query { me: Me }\ntype Me {\n  email: String!\n}\n"})
    assert run("lint", "a.graphql", cwd=tmp_path).stdout == dedent("""\
        a.graphql:3:3: error[secret-in-response]: `email` is a secret (email); the policy would filter it (redact)
             3 |   email: String!
               |   ^^^^^
               = returned by Query.me
               = help: Remove it from the response, mark it writeOnly, or waive it with a reason.

        1 error, 0 warnings, 0 notes
        """)
    assert run("lint", "a.graphql", "--format", "github", cwd=tmp_path).stdout.startswith(
        "::error file=a.graphql,line=3,col=3,"
    )


def test_sarif_is_valid(lint, tmp_path):
    schema = json.loads(public_data("sarif-2.1.0.json").read_text("utf-8"))
    lint({"api.yaml": API, "base.json": BASE})
    jsonschema.validate(json.loads(run("lint", "api.yaml", "--format", "sarif", cwd=tmp_path).stdout), schema)


ARGUMENTS = {"type": "object", "properties": {"ssn": {"type": "string"}}}


@pytest.mark.parametrize(
    "document",
    [
        ARGUMENTS,
        {"tools": [{"name": "t", "inputSchema": ARGUMENTS}]},
        [{"type": "function", "function": {"name": "t", "parameters": ARGUMENTS}}],
        {"response_format": {"type": "json_schema", "json_schema": {"name": "t", "schema": ARGUMENTS}}},
        {
            "swagger": "2.0",
            "paths": {"/a": {"get": {"responses": {"200": {"schema": {"additionalProperties": ARGUMENTS}}}}}},
        },
    ],
)
def test_json_documents(lint, document):
    assert secrets(lint({"a.json": json.dumps(document)})) == [("ssn", 1)]


def test_graphql(lint):
    schema = """\
    type Query { node: Node, known(email: String): Boolean }
    type Mutation { login(password: String): Elsewhere }
    interface Node { id: ID }
    type Customer implements Node { id: ID, name: String }
    type Unreached { ssn: String }
    """
    done = lint({"a.graphql": schema, "b.graphql": "type Elsewhere {\n token: String }"})
    assert done.found == [
        ("membership-oracle", "email", 1),
        ("secret-in-response", "name", 4),
        ("secret-in-response", "token", 2),
    ]


def test_protobuf(lint):
    schema = """\
    package shop; import "b.proto";
    service Shop { rpc Login(Ask) returns (stream Answer) { option (x) = { get: "/a" }; } }
    message Ask { string password = 1; }
    message Answer { // string ssn = 9;
      message Inner { oneof way { string phone = 1 [(y) = { a: 1 }]; } }
      map<string, Inner> inner = 1; other.Card card = 2; Missing more = 3;
    }
    """
    done = lint({"a.proto": schema, "b.proto": "package other;\nmessage Card { string cvv = 1; }"})
    assert done.found == [
        ("secret-in-response", "phone", 5),
        ("unread-reference", "$ref", 6),
        ("secret-in-response", "cvv", 2),
    ]


MODELS = """\
raise SystemExit("never imported")
class Settings(BaseSettings):
    api_key: str
class LoginRequest(BaseModel):
    password: str
class Base(TypedDict):
    phone: str | None
@dataclass
class Profile(Base):
    reach: "list[EmailStr]"
    ssn: str = Field(exclude=True)
class Extracted(BaseModel):
    dob: date
"""
ROUTES = """\
from .models import LoginRequest, Profile
@app.post("/login", response_model=list[Profile])
def login(body: LoginRequest): ...
@mcp.tool()
def send(iban: str) -> None: ...
"""


def test_python_is_followed_from_routes_and_from_models(lint):
    files = {"routes.py": ROUTES, "models.py": MODELS}
    assert secrets(lint(files)) == [("phone", 7), ("reach", 10), ("iban", 5)]
    assert secrets(lint({"models.py": MODELS})) == [("phone", 7), ("reach", 10)]
    named = {"models.py": MODELS, "pyproject.toml": '[tool.leakguard]\nresponse-classes = ["Extracted"]'}
    assert ("dob", 13) in secrets(lint(named))


def test_the_gap_to_the_runtime(lint, policy):
    policy("filter: {email: remove, phone: keep}", "leakguard.yaml")
    findings = json.loads(lint({"a.yaml": SCHEMA + "required: [email]"}).stdout)["findings"]
    assert [(f["rule"], f["runtime"]) for f in findings] == [
        ("secret-in-response", "remove"),
        ("action-breaks-schema", "remove"),
        ("secret-in-response", "counted"),
    ]


def test_waivers_need_a_reason_and_go_stale(lint, policy):
    waived = (
        SCHEMA.replace("  email", "  # leakguard: allow their own address\n  email")
        + "  n: {}  # leakguard: allow old\n"
    )
    rules = policy("waive: [{field: phone, reason: r}, {field: fax, reason: r}]")
    done = lint({"a.yaml": waived}, "-p", rules)
    assert (done.found, done.returncode) == ([("stale-waiver", "", 6), ("stale-waiver", "", 3)], 0)
    assert lint({"a.yaml": waived}, "-p", rules, "--fail-on", "warning").returncode == 1
    assert lint({"a.yaml": SCHEMA + "# leakguard: allow\n"}).returncode == 2
    assert secrets(lint({"a.yaml": SCHEMA.replace("{type", "{x-leakguard-allow: mine, type", 1)})) == [("phone", 4)]


def test_a_baseline_survives_moved_lines(lint, tmp_path):
    lint({"a.yaml": SCHEMA})
    assert run("lint", "a.yaml", "--write-baseline", "base.json", cwd=tmp_path).returncode == 0
    assert lint({"a.yaml": "\n\n" + SCHEMA}, "--baseline", "base.json").found == []
    changed = lint({"a.yaml": SCHEMA.replace("phone", "ssn")}, "--baseline", "base.json")
    assert changed.found == [("secret-in-response", "ssn", 4), ("stale-waiver", "", 1)]


@pytest.mark.parametrize(
    ("name", "text", "code", "message"),
    [
        ("package.json", '{"name": "lamp"}', 0, "no schema found"),
        ("chart.yaml", "a: {{ .Values }}\n- b", 0, "chart.yaml:2: not valid YAML"),
        ("api.yaml", "openapi: 3.0.0\npaths: [\n", 2, "api.yaml:3: not valid YAML"),
        ("a.json", '{"type": "object",\n"properties": {,}}', 2, "a.json:2: not valid JSON"),
        ("a.proto", "message A {\n string a = 1\n}", 2, "a.proto:2: not valid Protocol Buffers"),
        ("a.graphql", "type A {\n a }", 2, "a.graphql:2: not valid GraphQL"),
        ("deep.yaml", "openapi: 3.0.0\na: " + "[" * 50_000, 2, "too deep"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_other_and_broken_files(lint, name, text, code, message):
    done = lint({name: text})
    assert (done.returncode, message in done.stderr) == (2, True)
    assert lint({name: text}, "--skip-other-files").returncode == code


def test_aliases_do_not_multiply_the_work(lint):
    levels = "".join(f"  l{n}: &l{n} {{properties: {{a: *l{n - 1}, b: *l{n - 1}}}}}\n" for n in range(1, 60))
    schema = f"type: object\nproperties:\n  l0: &l0 {{properties: {{ssn: {{type: string}}}}}}\n{levels}"
    assert secrets(lint({"a.yaml": schema})) == [("ssn", 3)]


def test_every_public_schema_is_linted():
    done = run("lint", public_data("schemas"), "--format", "json")
    assert len({finding["file"] for finding in json.loads(done.stdout)["findings"]}) == 9


def test_the_core_loads_no_extra(tmp_path):
    (tmp_path / "a.yaml").write_text(SCHEMA)
    loaded = run("lint", tmp_path / "a.yaml", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    extras = ("numpy", "sklearn", "torch", "httpx", "uvicorn", "aiohttp", "pyarrow", "transformers")
    assert "leakguard.lint" in loaded and [name for name in extras if f" {name}\n" in loaded] == []


@pytest.mark.heavy
def test_the_real_pre_commit(tmp_path):
    def commit_check(*command):
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    commit_check(shutil.which("git"), "init")
    for name, text in {"a.yaml": SCHEMA, "package.json": "{}", "main.py": "print(1)"}.items():
        (tmp_path / name).write_text(text)
    commit_check("git", "add", ".")
    hook = (sys.executable, "-m", "pre_commit", "try-repo", str(ROOT), "leakguard", "--files")
    failed = commit_check(*hook, "a.yaml", "package.json")
    assert (failed.returncode, "a.yaml:3:3: error[secret-in-response]" in failed.stdout) == (1, True)
    assert commit_check(*hook, "package.json", "main.py").returncode == 0
