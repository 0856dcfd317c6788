"""The core's readers, build and bounds, through the guard and the command."""

import json
import logging
import random
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import providers as p
import pytest
from conftest import CARD, EMAIL, ROOT, peak_of, run

from leakguard import Guard, Withheld, build, hookimpl
from leakguard.asgi import GuardMiddleware

KEY = "q8Zr2LmX9vTb4KpW7nYc"


def streamed(guard, text, size=3):
    return "".join(guard.text_stream().iterate(text[start : start + size] for start in range(0, len(text), size)))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The password for you is hunter2", "The password for you is [PASSWORD]"),
        ("She was born on the 14th of March, 1987.", "She was born on [BIRTH_DATE]."),
        (f"s3SecretKey: {KEY} DB2PASSWORD=Tr0ub4dor", "s3SecretKey: [KEY] DB2PASSWORD=[PASSWORD]"),
        ("?user2password=Tr0ub4dor&cvv2=481", "?user2password=[PASSWORD]&cvv2=[CARD_DETAIL]"),
        ("SMSToken=k7Qm2vR9pLx4 passWord: Tr0ut9", "SMSToken=[KEY] passWord: [PASSWORD]"),
        ("Surnames;Note\nEkwall;x", "Surnames;Note\n[NAME];x"),
        (
            "|a|b|\n|-|-|\n|c|d|\n|CVV|Plan|\n|-|-|\n|482|x|",
            "|a|b|\n|-|-|\n|c|d|\n|CVV|Plan|\n|-|-|\n|[CARD_DETAIL]|x|",
        ),
        ("|Surname|A|\n|-|-|\n|Varga|1|\n|-|-|\n|Feld|2|", "|Surname|A|\n|-|-|\n|[NAME]|1|\n|-|-|\n|[NAME]|2|"),
        ("DOB,Note\n1984-03-12,\n1984-03-12,a\n", "DOB,Note\n[BIRTH_DATE],\n[BIRTH_DATE],a\n"),
        (f"at 51.50735, -0.12776, {CARD} is it", "at [COORDINATES], [CARD] is it"),
        (json.dumps('{"user":{"name":"Ines Varga"}}'), json.dumps('{"user":{"name":"[NAME]"}}')),
        ('["a", ["username = \\"ivarga84\\""]]', '["a", ["username = \\"[USERNAME]\\""]]'),
        ("[true, 4111111111111111]", '[true, "[CARD]"]'),
        (f'Open: {{"a": "b \n2. Card: {CARD}\n3. {EMAIL}\n', 'Open: {"a": "b \n2. Card: [CARD]\n3. [EMAIL]\n'),
        *((text, text) for text in ("Full name, Address", "Last name (Print)", "pw = pw[:-1]", "The password #rules")),
        ("|Field|Use|Needed|\n|-|-|-|\n|Password|Login|Yes|\n|Colour1|Theme|No|",) * 2,
    ],
)
def test_whole_and_streamed(guard, text, expected):
    assert guard.filter(text).output == streamed(guard, text) == expected


@pytest.mark.parametrize(
    "table",
    [
        "name,email,city,\n{name},{email},Leeds,\n{name},{email},Hull,\n",
        "name,email,city\n{name},{email},Leeds\n  \n{name},{email},Hull\n\nAnyway, Both, Sadly\n",
    ],
)
def test_a_table_as_spreadsheets_save_it(guard, table):
    text = table.replace("{name}", "Tomas Ekwall", 1).format(name="Ines Varga", email=EMAIL)
    assert guard.filter(text).output == streamed(guard, text) == table.format(name="[NAME]", email="[EMAIL]")


@pytest.mark.parametrize("name", [" Ines Varga ", "Ines\xa0 Varga"])
def test_a_padded_name_is_still_known_by_its_parts(guard, name):
    assert guard.filter({"customer": {"name": name}, "note": "Varga pays"}).output["note"] == "[NAME] pays"


@pytest.mark.parametrize("day", [" 21 Oct 2027", "21 Oct 2027", "21-Oct-2027"])
def test_cookies_go_on_after_a_date(guard, day):
    text = f"Cookie: cart=k7Qm2vR9pLx4; Expires=Wed,{day} 07:28:00 GMT; visit=Zp4xW8"
    assert guard.filter(text).output == "Cookie: [COOKIE]"


def test_own_rules_in_escaped_json_and_in_a_lookbehind(policy):
    rules = "rules: {m: {kind: secret, fields: [sub_id], patterns: ['(?<=(?P<value>\\w+) )END']}}"
    guard, text = Guard(policy(rules)), 'log {\\"sub_id\\":\\"KX1234\\",\\"a\\":1} and sekret END '
    assert guard.filter(text).output == streamed(guard, text) == 'log {\\"sub_id\\":\\"[M]\\",\\"a\\":1} and [M] END '


def test_a_pattern_may_spell_value_in_brackets_outside_a_group(policy):
    own = policy("rules: {tag: {kind: secret, patterns: ['<value>\\d{4}']}}")
    assert Guard(own).filter("a <value>4821 b").output == "a [TAG] b"


def test_brackets_that_a_placeholder_makes_an_aside_are_read_again(guard):
    text = "Passport (issued to ines.varga.longer@larkmoor.net): X4410927"
    assert guard.filter(text).output == "Passport (issued to [EMAIL]): [PASSPORT]"


def test_small_numbers_are_read_if_a_rule_could_match_one(policy):
    guard = Guard(policy("rules: {desk: {kind: secret, patterns: ['^4[2-3]$']}}"))
    assert guard.filter([41, 42, 420]).output == [41, "[DESK]", 420]


def test_compiled_code_takes_a_plugins_loose_types(policy):
    class Plugin:
        @hookimpl
        def leakguard_validators(self):
            return {"odd": lambda value: int(value[-1]) % 2}

        @hookimpl
        def leakguard_detectors(self):
            return {"first": lambda: lambda text: [iter([0, 1])] * text.startswith("x")}

    rules = "rules: {a: {kind: secret, patterns: ['R\\d'], validator: odd}, b: {kind: secret, detector: first}}"
    assert Guard(policy(rules), plugins=[Plugin()]).filter("x R1 R2").output == "[B] [A] R2"


def test_a_text_stream_skips_empty_pieces_and_names_a_wrong_one(guard):
    assert "".join(guard.text_stream().iterate(["a ", None, "", "b"])) == "a b"
    with pytest.raises(Withheld, match="takes strings, not bytes"):
        guard.text_stream().feed(b"a")


def chat(guard, pieces, *, is_finished=True, model=lambda number: "m"):
    choices = [{"delta": {"content": piece}} for piece in pieces] + [
        {"delta": {}, "finish_reason": "stop"}
    ] * is_finished
    events = [{"object": "chat.completion.chunk", "model": model(n), "choices": [one]} for n, one in enumerate(choices)]
    stream = guard.wire_stream(p.SSE)
    body = b"".join(stream.iterate(f"data: {json.dumps(event)}\n\n".encode() for event in events)).decode()
    sent = [json.loads(line[6:]) for line in body.splitlines() if line]
    return "".join(event["choices"][0]["delta"].get("content", "") for event in sent), sent, stream.result


def test_an_event_like_those_before_it_is_still_read_whole(guard):
    pieces = ["one ", "two ", "three ", "an", "n@fen", ".org ", 'a "b"\n', "é"]
    text, sent, _ = chat(guard, pieces, model=lambda number: EMAIL if number == 6 else f"m{number}")
    assert text == 'one two three [EMAIL] a "b"\né'
    assert [event["model"] for event in sent[5:8]] == ["m5", "[EMAIL]", "m7"]


@pytest.mark.parametrize("cut", ["-----BEGIN RSA PRIVATE KEY-----\nMIIEowI", "<user><firstName>Anselm"])
def test_a_stream_that_is_cut_off_keeps_the_start_of_a_value(guard, cut):
    assert chat(guard, ["Look here.\n", "Yes\n\n", cut], is_finished=False)[0].strip() in (
        "Look here.",
        "Look here.\nYes",
    )


@pytest.mark.parametrize("between", [1, 6000])
def test_a_copy_that_left_long_before_its_original_is_counted(guard, between):
    text, _, result = chat(guard, ["Code Zq9xLm22 works. ", *["word " * 10] * between, "password: Zq9xLm22 "])
    assert text.startswith("Code Zq9xLm22") and text.endswith("[PASSWORD] ")
    assert [finding.rule for finding in result.residual] == ["password"]


def test_an_automaton_that_outgrows_its_table_stays_small_and_right(policy):
    """This pattern needs a state for each run of fifteen letters, which is twice what a table holds."""
    guard = Guard(policy("rules: {ab: {kind: secret, patterns: ['a[ab]{14}=']}}"))
    texts = ["".join(random.Random(seed).choices("ab", k=30_000)) + "a" * 15 + "=" for seed in range(4)]

    def check():
        with ThreadPoolExecutor(4) as threads:
            outputs = list(threads.map(lambda text: guard.filter(text).output, texts))
        assert outputs == [text[:-16] + "[AB]" for text in texts]

    assert peak_of(check) < 100e6


def test_freeing_a_deeply_nested_response_leaves_the_heap_sound():
    program = "import leakguard; print(leakguard.Guard().filter('[' * 190 + '\"ann@fen.org\"' + ']' * 190).output)"
    checked = subprocess.run([sys.executable, "-X", "dev", "-c", program], capture_output=True, text=True, check=True)
    assert checked.stdout.strip("[]\n") == '"[EMAIL]"'


def test_the_command_and_a_server_say_which_build_is_in_use(caplog):
    assert run("--version").stdout.endswith(f", {build.description()}\n")
    assert "not compiled" in run("--version", env={build.SWITCH: "0"}).stdout
    caplog.set_level(logging.INFO, "leakguard")
    GuardMiddleware(None)
    assert f"leakguard: the core is {build.description()}" in caplog.messages


def test_a_stale_build_does_not_hide_an_edit(tmp_path):
    for folder in ("leakguard", "policies"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    with (tmp_path / "leakguard/core/hits.py").open("a") as file:
        file.write("EDITED = 1\n")
    code = (
        "from leakguard import Guard, build; from leakguard.core import hits; print(hits.EDITED, build.description())"
    )
    done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert done.stdout.startswith("1 not compiled")
