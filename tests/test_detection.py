import base64
import json

import pytest
from conftest import EMAIL, ROOT, places, read_lines

from leakguard import Context, Guard

CASES = read_lines(ROOT / "tests" / "cases" / "reports.jsonl")


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_faults_reported_against_other_tools(guard, case):
    result = guard.filter(case["input"])
    if case.get("unchanged"):
        assert result.output == case["input"]
    shown = result.output if isinstance(result.output, str) else json.dumps(result.output, ensure_ascii=False)
    assert [text for text in case.get("gone", ()) if text in shown] == []
    assert [text for text in case.get("kept", ()) if text not in shown.replace('\\"', '"')] == []
    for kind, least in case.get("residual", {}).items():
        assert sum(finding.kind == kind for finding in result.residual) >= least


@pytest.mark.parametrize(
    "template",
    [
        "Member number: {}",
        "her member number is {}, thanks",
        "The member number on file for Ines is {}.",
        "- **Member Number:** {}",
        "| Member number | {} |",
        "| Plan | Member number |\n|---|---|\n| Gold | {} |",
        "plan,member_number\r\ngold,{}\r\n",
        "<memberNumber>{}</memberNumber>",
        "plan: gold\nmember_number: {}\n",
        "https://fen.org/?member_number={}&plan=gold",
        '{{"key": "member number", "value": "{}"}}',
        "{{'memberNumber': '{}'}}",
        *(
            "Número de socio: {}",
            "Die Mitgliedsnummer lautet {}.",
            "Numéro de client : {}",
            "Número do cliente: {}",
        ),
        *("Il codice cliente è {}.", "Uw klantnummer is {}.", "Numer klienta: {}", "MÜŞTERİ NUMARASI: {}"),
    ],
)
def test_one_vocabulary_serves_every_layout_and_language(guard, template):
    assert guard.filter(template.format("KX-88204")).output == template.format("[CUSTOMER_ID]")


@pytest.mark.parametrize(
    "spelling",
    [
        "ines.var\u200bga＠larkmoor.net",
        "ines.varga%40larkmoor.net",
        "ines.varga&#64;larkmoor.net",
        base64.b64encode(EMAIL.encode()).decode(),
        base64.b64encode(base64.b64encode(EMAIL.encode())).decode(),
        EMAIL.encode().hex(),
        "ann at fen dot org",
    ],
)
def test_the_edit_lands_on_the_original_spelling(guard, spelling):
    assert guard.filter(f"é: {spelling} ok").output == "é: [EMAIL] ok"


@pytest.mark.parametrize(
    "template",
    [
        "name,email\n{},[EMAIL]\n",
        "| Name | Phone |\n|--|--|\n| {} | [PHONE] |",
        "<customer><name>{}</name></customer>",
        "customer:\n  name: {}\n",
        '<surname lang="sv">{}</surname>',
    ],
)
def test_a_name_is_shown_by_its_neighbours(guard, template):
    assert guard.filter(template.format("Tomas Ekwall")).output == template.format("[NAME]")


def test_a_sign_at_the_very_start_hides_nothing_after_it(guard):
    assert guard.filter("@V ann@fen.org x").output == "@V [EMAIL] x"


def test_values_are_found_in_unspaced_scripts_and_odd_digits(guard):
    assert (
        guard.filter("请写信给ann@fen.org谢谢４１１１\u00a01111\u20091111 1111号").output
        == "请写信给[EMAIL]谢谢[CARD]号"
    )


@pytest.mark.parametrize(
    "text",
    [
        'api_key = os.environ["API_KEY"]\npassword = getpass()\nself.email = email',
        'export API_KEY="<your-key>" PASSWORD=xxx TOKEN=${TOKEN}',
        "v2.31.4.12 at 2024-03-07T12:30:45Z, commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
        "12345678 * 87654321 = 1082152022374638, order 4157730962, http://127.0.0.1:8000 or ::1",
        "def login(username: str, password: str) -> None:",
        "Never share your password or card number with anyone.",
    ],
)
def test_what_must_stay(guard, text):
    assert guard.filter(text).output == text


@pytest.mark.parametrize(
    ("known", "text", "expected"),
    [
        (["Tomas Ekwall"], "TOMAS  EKWALL, or Ekwall", "[PRIVATE], or [PRIVATE]"),
        (["88204417"], "ref 8820-4417, not 188204417", "ref [PRIVATE], not 188204417"),
        ([{"surname": "Ekwall", "team": "harbour"}], "Ekwall of harbour", "[NAME] of harbour"),
        ([{"first_name": "Will", "customer_id": 1}], "We will ship 1 lamp", "We will ship 1 lamp"),
        (["blue-heron-12"], base64.b64encode(b"use blue-heron-12").decode(), "[PRIVATE]"),
        ([f"code-{n}-word" for n in range(900)], "see CODE 77 WORD.", "see [PRIVATE]."),
    ],
)
def test_known_values_go_in_any_spelling(guard, known, text, expected):
    assert guard.filter(text, Context(known=known)).output == expected


def test_suspects_are_counted_and_not_removed(guard):
    result = guard.filter({"card": "4111111111111111", "a": "on 1111", "b": "4111 1111 1111 1112", "c": "Anna Feld"})
    assert set(places(result.residual)) == {
        ("fragment", "$.a"),
        ("failed-card", "$.b"),
        ("likely-name", "$.c"),
    }


def test_a_word_list_finds_private_terms(policy, tmp_path):
    (tmp_path / "terms.txt").write_text("Blue Heron\n")
    rule = f"rules: {{project: {{kind: secret, detector: {{name: word-list, file: '{tmp_path / 'terms.txt'}'}}}}}}"
    assert Guard(policy(rule)).filter("about BLUE HERON.").output == "about [PROJECT]."
