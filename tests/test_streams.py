import asyncio
import base64
import json
import tracemalloc
from itertools import pairwise

import providers as p
import pytest
from conftest import CARD, EMAIL, places, public_data, read_lines
from hypothesis import given, settings
from hypothesis import strategies as st

from leakguard import Context, Guard, Withheld, limits
from leakguard.policy import load_policy

TEXT = f"Écrivez à {EMAIL}, card {CARD}. Password: Tr0ut-Lake9 ok"
FILTERED = "Écrivez à [EMAIL], card [CARD]. Password: [PASSWORD] ok"
EXAMPLES = [
    example
    for rule in load_policy("default").filtered
    for example in rule.spec.examples.match + rule.spec.examples.no_match
    if isinstance(example, str)
]
CUTS = st.lists(st.integers(0, 4000), max_size=40)


def cut(data, places):
    return [data[start:end] for start, end in pairwise([0, *sorted(n % (len(data) + 1) for n in places), len(data)])]


def through(stream, chunks):
    return chunks[0][:0].join(stream.iterate(chunks))


def joined(body, *path):
    def at(event):
        for step in path:
            event = event[step] if isinstance(step, int) else event.get(step) or {}
        return event or ""

    return "".join(at(event) for event in p.sse_events(body))


@given(st.lists(st.sampled_from(EXAMPLES), min_size=1, max_size=4), st.sampled_from([". Then ", "\n\n", " and "]), CUTS)
def test_text_does_not_depend_on_the_cuts(guard, examples, glue, cuts):
    text = glue.join(examples)
    assert through(guard.text_stream(), cut(text, cuts)) == through(guard.text_stream(), list(text))


@pytest.mark.parametrize(
    "text",
    [
        *(f"So: {example}\nDone." for example in EXAMPLES),
        "| Plan | Member number |\n|---|---|\n| Gold | KX-1 |\n| Tin | KX-2 |\n\nKX",
        "plan,surname\ngold,Ekwall\ntin,Varga\n\nDone",
        'See {"a": [1, {"surname": "Ekwall"}], "name": "Ines Varga", "age": 4} and Ekwall.',
        '{"key": "ssn", "value": "x1", "rows": [4111111111111111, "\\u00e9", null]} {"broken": tru',
        json.dumps({"note": f"é long text {'and so on, ' * 9}\n{TEXT}", "inner": json.dumps({"note": TEXT * 2})}),
        '[1] A footnote, {not json}, {"cut": "off at ann@fen.org',
        "请写信给ann@fen.org谢谢，４１１１ 1111 1111 1111号",
    ],
)
def test_streamed_text_equals_the_whole(guard, text):
    assert through(guard.text_stream(), list(text)) == guard.filter(text).output


VALUES = st.recursive(
    st.sampled_from([EMAIL, "x", 7, None, TEXT, "words and words " * 5]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["a", "b", "email", "ssn"]), inner),
    max_leaves=8,
)


@pytest.mark.parametrize("action", ["redact", "remove"])
def test_streamed_json_stays_valid(policy, action):
    guard = Guard(policy(f"filter: {{secret: {action}}}"))

    @given(VALUES, st.sampled_from([None, 1]), CUTS)
    def check(value, indent, cuts):
        text = json.dumps({"v": value, "end": 1}, indent=indent)
        output = through(guard.text_stream(), cut(text, cuts))
        assert "varga" not in output
        assert json.loads(output)["end"] == 1
        assert output == through(guard.text_stream(), [text])

    check()


def test_clean_text_and_long_arguments_leave_early(guard):
    assert guard.text_stream().feed("The lamp is on its way to you now").startswith("The lamp is on its way")
    assert "two, one two" in guard.text_stream().feed('{"n": 1, "body": "' + "one two, " * 12)


def test_a_users_pattern_and_known_values_get_a_safe_reach(policy):
    guard = Guard(policy("rules: {note: {kind: secret, patterns: ['BEGIN(?s:.+?)END']}}"))
    text = f"a BEGIN {'word ' * 300}END and Blue  Heron Lodge."
    assert through(guard.text_stream(Context(known=["blue heron lodge"])), list(text)) == "a [NOTE] and [PRIVATE]."


def test_what_left_before_it_was_shown_private_is_residual(guard):
    stream = guard.text_stream()
    assert through(stream, list("We met Ekwall on the way home. Surname: Ekwall")).count("Ekwall") == 1
    assert places(stream.result.removed) == places(stream.result.residual) == [("person-name", "$")]


def test_an_async_source(guard):
    async def collect():
        async def source():
            for piece in p.pieces(TEXT):
                yield piece

        return "".join([piece async for piece in guard.text_stream().aiterate(source())])

    assert asyncio.run(collect()) == FILTERED


STREAMS = {
    "chat": (p.SSE, p.chat_stream),
    "responses": (p.SSE, p.responses_stream),
    "anthropic": (p.SSE, p.anthropic_stream),
    "gemini": (p.SSE, lambda text: p.sse(p.gemini_events(text), ending="\r\n")),
    "gemini-array": ("application/json", lambda text: json.dumps(p.gemini_events(text), indent=1).encode()),
    "bedrock": (p.AWS, p.bedrock_stream),
    "ollama": (p.NDJSON, p.ollama_stream),
    "cohere": (p.SSE, p.cohere_stream),
    "own-sse": (p.SSE, lambda text: p.sse([{"id": "a1", "out": {"piece": x}} for x in p.pieces(text)], ending="\r")),
    "own-ndjson": (p.NDJSON, lambda text: p.ndjson({"text": x, "lang": "en"} for x in p.pieces(text))),
    "plain-data": (p.SSE, lambda text: "".join(f": hi\ndata: {x}\n\n" for x in p.pieces(text)).encode()),
}


@pytest.mark.parametrize("name", STREAMS)
def test_each_format_cut_anywhere(guard, name):
    content_type, build = STREAMS[name]
    clean, body = build("Nothing to see in 2027, é."), build(TEXT)
    assert through(guard.wire_stream(content_type), p.pieces(clean, 1)) == clean
    stream = guard.wire_stream(content_type)
    expected = through(stream, [body])
    assert [piece for piece in ("var", "ark", "111", "Tr0", "r0u", "0ut") if piece.encode() in expected] == []
    assert [finding.rule for finding in stream.result.removed] == ["email", "payment-card", "password"]
    assert [finding for finding in stream.result.residual if finding.kind == "secret"] == []

    @settings(max_examples=15)
    @given(CUTS)
    def check(cuts):
        assert through(guard.wire_stream(content_type), cut(body, cuts)) == expected

    check()


def test_no_recorded_stream_is_refused_and_few_change(guard):
    records = [record for path in public_data("wire").glob("*-stream.jsonl") for record in read_lines(path)]
    bodies = [base64.b64decode(r["body"]) if "encoding" in r else r["body"].encode() for r in records]
    outputs = [through(guard.wire_stream(r["content_type"]), [body]) for r, body in zip(records, bodies, strict=True)]
    assert sum(map(bytes.__eq__, bodies, outputs)) >= 0.95 * len(records)


def test_choices_have_their_own_windows_and_a_quiet_one_blocks_no_other(guard):
    events = [p.chunk({"content": "to ines.var"}), *[p.chunk({"content": "and on "}, index=1)] * 40]
    stream = guard.wire_stream(p.SSE)
    early = stream.feed(p.sse(events))
    assert early.count(b"and on") > 30 and b"ines" not in early
    late = stream.feed(p.sse([p.chunk({"content": "ga@larkmoor.net"}), p.chunk({}, 0, "stop"), p.chunk({}, 1, "stop")]))
    choices = [event["choices"][0] for event in p.sse_events(early + late + stream.close())]
    assert "".join(choice["delta"].get("content", "") for choice in choices if choice["index"] == 0) == "to [EMAIL]"


def test_logprobs_wait_and_go_with_their_delta(guard):
    events = [p.chunk({"content": x}, logprobs={"content": [{"token": x}]}) for x in ("Hi ", "ines", "@fen.org")]
    output = p.sse_events(through(guard.wire_stream(p.SSE), [p.sse([*events, p.chunk({}, finish="stop")])]))
    assert [event["choices"][0]["logprobs"] for event in output[1:3]] == [None, None]


def test_the_text_so_far_agrees_with_the_deltas(guard):
    events = [p.chunk({"content": x}, message={"content": TEXT[: 3 * n]}) for n, x in enumerate(p.pieces(TEXT), 1)]
    output = p.sse_events(through(guard.wire_stream(p.SSE), [p.sse([*events, p.chunk({}, finish="stop")])]))
    assert all(FILTERED.startswith(event["choices"][0]["message"]["content"]) for event in output[:-1])


def test_repeats_and_citations_agree_with_the_deltas(guard):
    note = {"type": "url_citation", "start_index": len(TEXT) - 2, "end_index": len(TEXT)}
    events = p.sse_events(through(guard.wire_stream(p.SSE), [p.responses_stream(TEXT, [note])]))
    final = events[-1]["response"]["output"][0]["content"][0]
    moved = note | {"start_index": len(FILTERED) - 2, "end_index": len(FILTERED)}
    assert (final["text"], final["annotations"], events[-5]["annotation"]) == (FILTERED, [moved], moved)
    assert [event["sequence_number"] for event in events] == list(range(len(events)))


@pytest.mark.parametrize(("tool", "expected"), [("send", EMAIL), ("log", "[EMAIL]")])
def test_a_tools_allowance_holds_in_a_stream(policy, tool, expected):
    guard = Guard(policy("allow: [{tool: send, classes: [contact], reason: r}]"))
    output = through(guard.wire_stream(p.SSE), [p.chat_stream("", json.dumps({"to": EMAIL}), tool)])
    calls = [call for event in p.sse_events(output) for call in event["choices"][0]["delta"].get("tool_calls", ())]
    assert json.loads("".join(call["function"]["arguments"] for call in calls)) == {"to": expected}


def test_a_stream_cut_off_within_a_value_releases_none_of_it(guard):
    body = p.chat_stream(f"Write to {EMAIL}")
    output = through(guard.wire_stream(p.SSE), [body[: body.index(b"moo") - 40]])
    assert "Write to ".startswith(joined(output, "choices", 0, "delta", "content"))


def test_uniform_buffers_and_gives_one_stream_for_both_answers():
    guard = Guard("strict")
    found, absent = (
        through(guard.wire_stream(p.SSE), [p.chat_stream(text)])
        for text in ("User not found", "We found your account, thanks.")
    )
    assert found == absent
    assert joined(found, "choices", 0, "delta", "content") == through(guard.text_stream(), list("User not found"))


def test_a_failed_stream_stays_closed(guard):
    stream = guard.wire_stream(p.SSE)
    stream.feed(p.chat_stream("ines")[:400])
    for _ in range(2):
        with pytest.raises(Withheld, match="not UTF-8"):
            stream.feed(b"\xff\n\n")
    assert stream.close() == b""


def test_memory_is_bounded(guard, monkeypatch):
    monkeypatch.setattr(limits, "MAX_HELD", 50_000)
    with pytest.raises(Withheld, match="would have to hold"):
        through(guard.text_stream(), ["a" * 1000] * 60)
    stream, sentence = guard.text_stream(), "extraordinarily " * 1000
    stream.feed(sentence * 20)
    tracemalloc.start()
    for _ in range(100):
        stream.feed(sentence)
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held < 1_000_000
