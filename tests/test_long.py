"""Long JSON is read in batches, and many values go on a shelf. Neither may change a result."""

import json
import random

import pytest
from conftest import peak_of

from leakguard import Context, Guard

ROWS = 1500
PNG = "data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk"


def surname(number):
    return "Brakk" + "".join("aeioukmnrs"[int(digit)] for digit in f"{number:05}")


def order(number):
    """Its note has a copy of a value that only a far later, or far earlier, order reveals."""
    return {
        "id": 1000 + number,
        "note": f'Ask {surname(ROWS - 1 - number)} about the "lamp"',
        "customer": {"name": f"Ines {surname(number)}", "tier": "gold"},
        "raw": json.dumps({"phone": f"415 555 {number:04}"}),
    }


def plain_rows():
    return [{"id": number, "tags": ["lamp", "blue"], "price": 1200.5} for number in range(ROWS)]


ORDERS = [order(number) for number in range(ROWS)]
TOKENS = [{"token": "so ", "logprob": -0.25, "bytes": [115, 111, 32]}] * ROWS
CALL = {"type": "tool_use", "id": "toolu_1", "name": "save", "input": {"orders": ORDERS}}
DOCUMENTS = {
    "an array": ORDERS,
    "arrays in arrays": {"pages": [ORDERS[at : at + 500] for at in range(0, ROWS, 500)]},
    "a map": {f"order-{chr(97 + row['id'] % 26)}{at:x}": row for at, row in enumerate(ORDERS)}
    | {"email": ["a@fen.org"]},
    "strings and numbers": ["all is well", 12000] * 3000 + ["mail ann@fen.org", 4111111111111111, "ok"],
    "a field that goes whole": {"emails": [f"user{number}" for number in range(6000)], "note": "from user5999"},
    "a copy and nothing else": {"rows": [*plain_rows(), {"by": "Ekwall"}, {"Ekwall": 1}], "last_name": "Ekwall"},
    "a file": [*plain_rows(), {"image": PNG}],
    "a tool's input": {
        "type": "message",
        "content": [CALL, {"type": "thinking", "thinking": "so", "signature": "c2ln"}],
    },
    "logprobs": {"choices": [{"message": {"content": "ann@fen.org"}, "logprobs": {"content": TOKENS}}]},
    "late blocks": {"content": [{"type": "text", "text": "so"}] * ROWS + [{"type": "image", "data": PNG[22:]}]},
    "many short strings of JSON": [json.dumps(ORDERS[at : at + 50]) for at in range(0, ROWS, 50)],
    "an embedding": {"vector": [0.4111111111111111, 0, -3] * 4000, "email": "ann@fen.org"},
}


def places(findings):
    return sorted((one.rule, one.kind, one.path, str(one.span), str(one.tool)) for one in findings)


@pytest.mark.parametrize("document", DOCUMENTS.values(), ids=DOCUMENTS)
def test_long_json_is_treated_as_its_parsed_value(guard, document):
    text = json.dumps(document)
    assert len(text) > 40_000
    for run in guard.filter, guard.count:
        as_text, parsed = run(text), run(document)
        assert parsed.removed or parsed.residual or parsed.unread
        assert as_text.output == json.dumps(parsed.output)
        assert places(as_text.removed) == places(parsed.removed)
        assert places(as_text.residual) == places(parsed.residual)
        assert as_text.unread == parsed.unread


def test_a_copy_goes_whichever_batch_reveals_its_value(guard):
    lines = guard.filter("".join(f"row {json.dumps(row)} by {surname(7)}\n" for row in ORDERS)).output.splitlines()
    rest = r'"note": "Ask [NAME] about the \"lamp\"", "customer": {"name": "[NAME]", "tier": "gold"}'
    raw = r'"raw": "{\"phone\": \"[PHONE]\"}"'
    assert lines == [f'row {{"id": {1000 + number}, {rest}, {raw}}} by [NAME]' for number in range(ROWS)]


def test_members_are_removed_from_a_long_array(policy):
    removing = Guard(policy("filter: {secret: remove}"))
    rows = [{"email": f"u{number}@fen.org", "id": number} for number in range(ROWS)]
    assert removing.filter(json.dumps(rows)).output == json.dumps([{"id": number} for number in range(ROWS)])


def test_a_long_array_that_is_cut_off(guard):
    text = json.dumps(plain_rows())[:-1]
    assert guard.filter(text + ', {"email": "ann@fe').output == text + ', {"email": "[EMAIL]"'
    note = '"note": "' + "so " * 20_000
    assert guard.filter('{"surname": "ek", ' + note).output == '{"surname": "[NAME]", ' + note


def test_json_in_a_long_string_that_is_cut_off(guard):
    def cut_off(address):
        return json.dumps(["x", json.dumps([{"a": "b"}, address] + ["a plain box"] * 3000)])[:-20]

    assert guard.filter(cut_off("ann@fen.org")).output == cut_off("[EMAIL]")


def test_citations_follow_the_edits_of_a_long_text(guard):
    def body(address):
        sentence = f"écris à {address} ok. "
        size = len(sentence.encode())
        cited = [{"startIndex": size * number, "endIndex": size * (number + 1)} for number in range(400)]
        return {
            "candidates": [{"content": {"parts": [{"text": sentence * 400}]}, "citationMetadata": {"citations": cited}}]
        }

    assert guard.filter(body("ann@fen.org")).output == body("[EMAIL]")


def test_a_long_value_is_masked_and_counted(policy):
    result = Guard(policy("filter: {contact: {action: mask, keep_last: 4}}")).filter({"email": "a box " * 20_000})
    assert result.output == {"email": "*" * 119_996 + "box "}
    assert [finding.kind for finding in result.residual] == ["suspect"]


def test_many_known_values_keep_their_spelling(guard):
    known = [surname(number) for number in range(6000)] + ['Zoë "Z"\tÅberg']
    result = guard.filter(f"{surname(5999).upper()} met zoe z aberg, and not {surname(6000)}.", Context(known=known))
    assert result.output == f"[PRIVATE] met [PRIVATE], and not {surname(6000)}."


LARGE = {
    "hex": random.Random(0).randbytes(250_000).hex(),
    "numbers": "12 345 " * 70_000,
    "a line of escapes": "ab%41" * 100_000,
    "lines with escapes": "see https://fen.org/a%20b?q=c%2Fd for more\n" * 24_000,
    "tiny objects": '{"a":1}\n' * 125_000,
    "addresses": "".join(f"{surname(number)}@fen.org " for number in range(50_000)),
    "orders": json.dumps(
        [{"id": number, "status": "open", "customer": {"name": surname(number)}} for number in range(15_000)]
    ),
}


@pytest.mark.parametrize("text", LARGE.values(), ids=LARGE)
def test_a_response_takes_at_most_ten_times_its_size(guard, text):
    guard.filter(text[:20_000])
    assert peak_of(lambda: guard.filter(text)) < 10 * len(text)
