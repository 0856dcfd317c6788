"""Which of a stream's events are one text: pieces are joined, and records are not."""

import base64
import json
import random
from itertools import accumulate, pairwise

import framings as f
import providers as p
import pytest
from botocore.eventstream import EventStreamBuffer
from conftest import CARD, EMAIL, places
from google.genai import types
from hypothesis import example, given, settings
from hypothesis import strategies as st
from openai.types import realtime

from leakguard import Context, Guard, Withheld, filter_pieces

PIECES = ["Write to in", "es.varga", "@lark", "moor.net", " today."]
TEXT, FILTERED = "".join(PIECES), "Write to [EMAIL] today."
IBAN = "DE89 3704 0044 0532 0130 00"
VALUES = [EMAIL, CARD, IBAN, "5555 5555 5555 4444", "4242424242424242", "ghp_" + "a1B2" * 9]
WORDS = ["support", "sales", "Do not ship order 7", "The lamp is blue.", "A1", "", "né"]
SOUND = base64.b64encode(random.Random(0).randbytes(900)).decode()


def at(value, *path):
    for step in path:
        try:
            value = value[step]
        except (LookupError, TypeError):
            return ""
    return value or ""


def joined(events, *path):
    return "".join(at(event, *path) for event in events)


def through(guard, events):
    return list(guard.event_stream().iterate(events))


def cut(text, cuts):
    return [text[start:end] for start, end in pairwise([0, *sorted({n % len(text) for n in cuts} - {0}), len(text)])]


CELLS = st.sampled_from([*WORDS, *VALUES, f"Mail {EMAIL}", f"{CARD} was declined"])
ROWS = st.fixed_dictionaries({"id": st.integers(0, 99), "v": CELLS}, optional={"email": CELLS, "tags": st.lists(CELLS)})
BODIES = st.builds(
    lambda build, text: build(text),
    st.sampled_from(
        [
            lambda text: p.chat(content=text),
            lambda text: p.message({"type": "text", "text": text}),
            lambda text: p.bedrock({"text": text}),
            p.ollama,
            lambda text: p.response({"type": "message", "content": [{"type": "output_text", "text": text}]}),
            lambda text: {"custom_id": "a", "response": {"status_code": 200, "body": p.chat(content=text)}},
            lambda text: {"request": {"contents": [{"parts": [{"text": text}]}]}, "response": p.gemini({"text": text})},
            lambda text: {"jsonrpc": "2.0", "id": 1, "result": {"content": [{"type": "text", "text": text}]}},
        ]
    ),
    CELLS,
)
SPLIT = st.tuples(st.sampled_from(["", "See "]), st.sampled_from(VALUES), st.sampled_from(["", " and so on."]))
CUTS = st.lists(st.integers(0, 99), min_size=1, max_size=30)


@pytest.mark.parametrize("name", f.OF_OBJECTS)
def test_records_come_out_as_they_are_filtered_alone(guard, name):
    @settings(max_examples=40)
    @given(
        st.lists(
            ROWS.map(lambda row: row | {"email": EMAIL} if "email" in row else row) | BODIES, min_size=2, max_size=6
        ),
        st.integers(1, 300),
    )
    @example([{"v": value} for value in ("support", EMAIL, "sales")], 1)
    @example([{"v": value} for value in (EMAIL, "bo@fen.org", IBAN, "x")], 7)
    def check(records, size):
        assert f.OF_OBJECTS[name].through(guard, records, size)[0] == [guard.filter(one).output for one in records]

    check()


PIECE_SHAPES = {
    "text": (lambda piece, n: {"id": f"e{n}", "text": piece}, ("text",)),
    "nested": (lambda piece, n: {"message_id": n, "data": {"content": piece}, "lang": "en"}, ("data", "content")),
    "chat": (
        lambda piece, n: p.chunk({"content": piece}, finish="stop") | {"id": f"c{n}"},
        ("choices", 0, "delta", "content"),
    ),
    "string": (lambda piece, n: piece, ()),
}


@pytest.mark.parametrize("name", f.OF_OBJECTS)
def test_a_split_value_is_removed_as_from_the_whole_text(guard, name):
    shapes = [shape for shape in PIECE_SHAPES if shape != "string" or name in f.OF_ANY_JSON]

    @settings(max_examples=60)
    @given(SPLIT.map("".join), CUTS, st.sampled_from(shapes), st.integers(1, 300))
    def check(text, cuts, shape, size):
        build, path = PIECE_SHAPES[shape]
        events = [build(piece, n) for n, piece in enumerate([*cut(text, cuts), ""])]
        assert joined(f.OF_OBJECTS[name].through(guard, events, size)[0], *path) == guard.filter(text).output

    check()


@pytest.mark.parametrize("name", f.OF_OBJECTS)
def test_under_any_other_key_a_split_value_is_removed_or_its_rest_is_counted(guard, name):
    @settings(max_examples=40)
    @given(SPLIT.map("".join), CUTS)
    def check(text, cuts):
        pieces = [*cut(text, cuts), ""]
        events, result = f.OF_OBJECTS[name].through(guard, [{"v": piece} for piece in pieces])
        if any(guard.filter(piece).removed for piece in pieces):
            assert not any(value in joined(events, "v") for value in VALUES)
        else:
            assert (joined(events, "v"), result.residual) == (guard.filter(text).output, [])

    check()


@pytest.mark.parametrize(
    ("rows", "expected", "suspects"),
    [
        (["support", EMAIL, "sales"], ["support", "[EMAIL]", "sales"], 2),
        (["Write to in", "es.varga@larkmoor.net ok"], ["Write to in", "[EMAIL] ok"], 1),
        (["ines@larkmoor.ne", "t ok"], ["[EMAIL]", "t ok"], 1),
        (["Ask ", EMAIL, " first"], ["Ask ", "[EMAIL]", " first"], 0),
        (["to ann", f"@fen.org, {EMAIL}, bo@f", "en.org"], ["to [EMAIL]", ", [EMAIL], [EMAIL]", ""], 0),
    ],
)
def test_what_a_joined_match_would_also_have_taken_is_a_suspect(guard, rows, expected, suspects):
    events, result = f.NDJSON.through(guard, [{"v": row} for row in rows])
    assert [event["v"] for event in events] == expected
    assert places(result.residual) == [("fragment", "$.v")] * suspects


def test_an_allowed_value_is_not_glued_to_its_neighbours(guard):
    rows = [{"v": value} for value in ("support", EMAIL, "sales")]
    assert list(guard.event_stream(Context(own=[EMAIL])).iterate(rows)) == rows


def test_a_record_keeps_its_bytes_and_each_is_counted(guard):
    row = b'{"n": 1.10,  "v": "%s", "v": "x", "age": 41, "lang": "en"}\n'
    stream = guard.wire_stream(p.NDJSON)
    assert b"".join(stream.iterate([row % EMAIL.encode(), b"4111111111111111\n", row % b"-"])) == (
        row % b"[EMAIL]" + b'"[CARD]"\n' + row % b"-"
    )
    assert places(stream.result.residual) == [("age", "$.age")] * 2


@pytest.mark.parametrize(
    "build",
    [
        lambda text, n: p.gemini({"text": text}, finishReason="STOP"),
        lambda text, n: p.ollama(text),
        lambda text, n: {
            "id": f"cmpl-{n}",
            "object": "text_completion",
            "choices": [{"text": text, "finish_reason": "stop"}],
        },
    ],
)
def test_lines_that_may_be_whole_bodies_or_last_events(guard, build):
    records = [build(text, n) for n, text in enumerate(["support", EMAIL, "sales"])]
    assert f.NDJSON.through(guard, records)[0] == [guard.filter(record).output for record in records]
    pieces = f.NDJSON.through(guard, [build(piece, n) for n, piece in enumerate(PIECES)])[0]
    assert pieces == [build(piece, n) for n, piece in enumerate(["Write to [EMAIL]", "", "", "", " today."])]


def test_rows_without_a_space_do_not_pile_up(guard):
    stream, rows = guard.event_stream(), [{"sku": f"A{n}x", "lang": "en"} for n in range(1000)]
    early = [event for row in rows for event in stream.feed(row)]
    assert len(early) > 850 and early + stream.close() == rows


def nova(piece, n):
    return [
        {"contentBlockDelta": {"delta": {"text": piece}, "contentBlockIndex": n}},
        {"contentBlockStop": {"contentBlockIndex": n}},
    ]


def claude_block(piece, n):
    return [
        {"type": "content_block_start", "index": n, "content_block": {"type": "text", "text": ""}},
        {"type": "content_block_delta", "index": n, "delta": {"type": "text_delta", "text": piece}},
        {"type": "content_block_stop", "index": n},
    ]


HEARD = "conversation.item.input_audio_transcription.delta"
DONE = {"type": "response.output_text.done", "output_index": 0, "text": "Hi"}
CONTENT = ("choices", 0, "delta", "content")
ONE_TEXT = {
    "nova": (nova, ("contentBlockDelta", "delta", "text")),
    "a-block-a-token": (claude_block, ("delta", "text")),
    "bare-finish-reasons": (lambda x, n: [p.chunk({"content": x}), p.chunk({}, finish="stop")], CONTENT),
    "gemini-stop": (
        lambda x, n: [p.gemini({"text": x}, finishReason="STOP")],
        ("candidates", 0, "content", "parts", 0, "text"),
    ),
    "vendor-delta": (lambda x, n: [p.chunk({"aside": x})], ("choices", 0, "delta", "aside")),
    "wrapped-chunk": (lambda x, n: [{"kind": "llm", "data": p.chunk({"content": x})}], ("data", *CONTENT)),
    "realtime": (lambda x, n: [{"type": HEARD, "event_id": f"e{n}", "content_index": 0, "delta": x}, DONE], ("delta",)),
    "live": (
        lambda x, n: [{"usageMetadata": {"totalTokenCount": n}, "serverContent": {"inputTranscription": {"text": x}}}],
        ("serverContent", "inputTranscription", "text"),
    ),
    "a2a": (
        lambda x, n: [{"jsonrpc": "2.0", "id": 1, "result": {"append": True, "artifact": {"parts": [{"text": x}]}}}],
        ("result", "artifact", "parts", 0, "text"),
    ),
    "mcp-progress": (
        lambda x, n: [{"jsonrpc": "2.0", "method": "notifications/progress", "params": {"progress": n, "message": x}}],
        ("params", "message"),
    ),
    "numbered": (lambda x, n: [{"index": n, "token": x}], ("token",)),
    "numbered-choices": (lambda x, n: [p.chunk({"content": x}, index=n)], CONTENT),
    "stages": (lambda x, n: [{"type": ("answer_start", "answer_delta")[n > 0], "text": x}], ("text",)),
    "many-events-between": (lambda x, n: [{"text": x}, *({"note": f"step {m} ."} for m in range(40))], ("text",)),
    "many-pings-between": (lambda x, n: [{"v": x}, *[{"type": "ping"}] * 400], ("v",)),
}


@pytest.mark.parametrize("name", ONE_TEXT)
def test_only_its_true_end_closes_a_text(guard, name):
    build, path = ONE_TEXT[name]

    def events(pieces):
        return [p.chunk({"role": "assistant"}), *(event for n, x in enumerate(pieces) for event in build(x, n))]

    assert joined(f.SSE.through(guard, events(PIECES))[0], *path) == FILTERED
    clean = events(["Not", "hing to s", "ee."])
    assert f.SSE.through(guard, clean)[0] == clean


def test_texts_that_take_turns_are_told_apart_by_their_index(guard):
    events = [{"index": index, "token": piece} for piece in PIECES for index in range(3)]
    assert [joined(through(guard, events)[index::3], "token") for index in range(3)] == [FILTERED] * 3


def test_a_tools_allowance_ends_with_its_call(policy):
    guard = Guard(policy("allow: [{tool: send, classes: [contact], reason: r}]"))
    calls = [{"index": 0, **p.call(tool, json.dumps({"to": EMAIL}))} for tool in ("send", "log")]
    output = through(guard, [p.chunk({"tool_calls": [call]}, finish="tool_calls") for call in calls])
    assert [EMAIL in str(event) for event in output] == [True, False]


def test_a_status_between_two_tokens_is_no_part_of_their_text(guard):
    events = [{"type": sort, "text": text} for x in PIECES for sort, text in (("token", x), ("status", "Working..."))]
    output = through(guard, [*events, {"type": "done", "text": TEXT}])
    assert (joined(output[:-1:2], "text"), output[1::2], output[-1]["text"]) == (FILTERED, events[1::2], FILTERED)


def test_a_text_that_has_stopped_does_not_hold_up_the_next(guard):
    stream = guard.event_stream()
    events = [
        {"type": "status", "text": "Searching..."},
        *({"type": "token", "text": f"word{'s' * n} "} for n in range(30)),
    ]
    assert len([out for event in events for out in stream.feed(event)]) > 25


def test_two_blocks_of_several_pieces_are_two_texts(guard):
    first, second = claude_block("Mail ines@", 0), claude_block("Do not ship", 1)
    events = [*first[:2], claude_block("fen.org", 0)[1], first[2], *second, {"type": "message_stop"}]
    assert joined(through(guard, events), "delta", "text") == "Mail [EMAIL]Do not ship"


def test_the_sdks_own_realtime_and_live_events(guard):
    events = [realtime.ResponseCreatedEvent(type="response.created", event_id="e", response={"id": "resp_1"})]
    events += [
        realtime.ConversationItemInputAudioTranscriptionDeltaEvent(type=HEARD, event_id="e", item_id="i", delta=piece)
        for piece in PIECES
    ]
    assert "".join(event.delta for event in through(guard, events)[1:]) == FILTERED
    live = [types.LiveServerMessage(usage_metadata={"total_token_count": 3})]
    live += [types.LiveServerMessage(server_content={"output_transcription": {"text": piece}}) for piece in PIECES]
    assert "".join(event.server_content.output_transcription.text for event in through(guard, live)[1:]) == FILTERED


SO_FAR = {
    "text": (lambda text: {"text": text}, ("text",)),
    "any-key": (lambda text: {"partial": {"note": text}}, ("partial", "note")),
    "message": (lambda text: {"choices": [{"message": {"content": text}}]}, ("choices", 0, "message", "content")),
    "delta": (lambda text: p.chunk({"content": text}), CONTENT),
}


@pytest.mark.parametrize("name", SO_FAR)
def test_a_stream_that_repeats_all_its_text_lets_no_half_value_out(guard, name):
    build, path = SO_FAR[name]

    @given(SPLIT.map("".join), st.integers(1, 6))
    def check(text, size):
        events = [*map(build, accumulate(p.pieces(text, size))), p.chunk({}, finish="stop")]
        said, filtered = [at(event, *path) for event in through(guard, events)[:-1]], guard.filter(text).output
        assert said[-1] == filtered
        assert [one for one in said if not filtered.startswith(one)] == []

    check()


@pytest.mark.parametrize("key", ["text", "view"])
@pytest.mark.parametrize("template", ["{}▌", "<p>{}</p>", '{{"note": "{}"}}'])
def test_a_repeated_text_may_have_an_ending(guard, key, template):
    @settings(max_examples=60)
    @given(SPLIT.map("".join), st.integers(1, 6))
    def check(text, size):
        head, ending = template.format("\0").split("\0")
        events = through(guard, [{key: template.format(so_far)} for so_far in accumulate(p.pieces(text, size))])
        filtered = head + guard.filter(text).output
        assert events[-1][key] == filtered + ending
        assert [one for one in events if not filtered.startswith(one[key].removesuffix(ending).rstrip())] == []

    check()


@pytest.mark.parametrize(
    "build",
    [
        lambda text, n: [p.chunk({"content": text}, index=n)],
        lambda text, n: [{"index": n, "text": text}],
        lambda text, n: [{"messages": [{"role": "user", "content": "Who"}, {"role": "assistant", "content": text}]}],
        lambda text, n: [{"role": "user", "content": "Who"}, {"role": "assistant", "content": text}],
        lambda text, n: [{"text": text, "usage": {"type": "duration", "seconds": 3}}],
    ],
)
def test_rows_that_have_a_pieces_key_and_show_that_they_are_whole(guard, build):
    rows = [row for n, text in enumerate(["support", EMAIL, "sales"]) for row in build(text, n)]
    assert f.SSE.through(guard, rows)[0] == [guard.filter(row).output for row in rows]


def test_pydantic_ais_events_begin_a_text_under_another_key(guard):
    events = [{"index": 0, "event_kind": "part_start", "part": {"content": "Write to ines.varga"}}]
    events += [{"index": 0, "event_kind": "part_delta", "delta": {"content_delta": piece}} for piece in PIECES[2:]]
    output = through(guard, [*events, {"index": 0, "event_kind": "part_end", "part": {"content": TEXT}}])
    assert (output[0]["part"]["content"] + joined(output, "delta", "content_delta"), output[-1]["part"]["content"]) == (
        FILTERED,
    ) * 2


def test_a_repeat_of_what_was_edited_as_a_record_is_read_again(guard):
    texts = [f"Write to {EMAIL} ", f"Write to {EMAIL} today."]
    events = [p.gemini({"text": text}, finishReason="STOP") | {"responseId": "r"} for text in texts]
    assert through(guard, events) == [guard.filter(event).output for event in events]


def test_an_agents_stream_holds_plain_text(guard):
    def agent(pieces):
        stream = guard.wire_stream(p.AWS)
        return [one.decode() for one in f.chunks_of(b"".join(stream.iterate([f.in_chunks(map(str.encode, pieces))])))]

    assert "".join(agent(PIECES)) == FILTERED
    assert agent(['"Hi"', " [1]", " é"]) == ['"Hi"', " [1]", " é"]
    cited = {"bytes": "SGk=", "attribution": {"citations": [{"content": {"text": TEXT}}]}}
    output = b"".join(guard.wire_stream(p.AWS).iterate([p.aws_frames([("chunk", cited)])]))
    assert b'"attribution":{"citations":[{"content":{"text":"%s"}}]}' % FILTERED.encode() in output


@pytest.mark.parametrize("template", ["data: {}\n\n", ": hi\n\ndata: {}\n\n", "0:{}\n", "{}\n", '{{"token": {}}}'])
def test_a_function_may_yield_its_events_as_text_or_bytes(guard, template):
    def events(pieces):
        return [template.format(json.dumps(piece)) for piece in pieces]

    expected = "".join(events(["Write to [EMAIL]", "", "", "", " today."])).replace(" ", "")
    assert "".join(filter_pieces(guard, iter(events(PIECES)), Context())).replace(" ", "") == expected
    assert (
        b"".join(filter_pieces(guard, map(str.encode, events(PIECES)), Context())).decode().replace(" ", "") == expected
    )


def test_a_pause_lets_held_text_go_and_the_rest_of_a_value_is_still_removed(guard):
    stream = guard.event_stream()
    output = stream.feed({"token": "Write to ines.varga@lark"}) + stream.flush()
    assert output == [{"token": "Write to ines.varga@lark"}]
    assert joined(stream.feed({"token": "moor.net now"}) + stream.close(), "token") == "[EMAIL] now"
    assert ("fragment", "$.token") in places(stream.result.residual)


def realtime_turn(pieces):
    place = {"item_id": "item_1", "output_index": 0, "content_index": 0}
    audio = {"type": "response.output_audio.delta", "delta": SOUND, **place}
    said = [{"type": "response.output_audio_transcript.delta", "delta": piece, **place} for piece in pieces]
    return [
        *(event for one in said for event in (audio, one)),
        {"type": "response.output_audio.done", **place},
        {"type": "response.output_audio_transcript.done", "transcript": "".join(pieces), **place},
        {"type": "response.done", "response": {"id": "resp_1"}},
    ]


def live_turn(pieces):
    audio = {"serverContent": {"modelTurn": {"parts": [{"inlineData": {"mimeType": "audio/pcm", "data": SOUND}}]}}}
    said = [{"serverContent": {"outputTranscription": {"text": piece}}} for piece in pieces]
    return [*(event for one in said for event in (audio, one)), {"serverContent": {"turnComplete": True}}]


@pytest.mark.parametrize("turn", [realtime_turn, live_turn])
def test_audio_follows_its_own_transcript_and_is_unread(guard, policy, turn):
    stream, leaking, clean = guard.event_stream(), turn(PIECES), turn(["All is ", "well."])
    first, second = ([out for event in events for out in stream.feed(event)] for events in (leaking, clean))
    assert (len(first), SOUND in str(first), "[EMAIL]" in str(first), "varga" in str(first)) == (
        len(leaking),
        False,
        True,
        False,
    )
    assert (second, len(stream.result.unread)) == (clean, 1)
    with pytest.raises(Withheld, match="pass_unread"):
        through(Guard(policy("pass_unread: none")), clean)


def test_audio_of_no_known_shape_flows(guard):
    stream, event = guard.event_stream(), {"type": "speech.audio.delta", "audio": SOUND}
    assert [stream.feed(event) for _ in range(3)] == [[event]] * 3
    assert stream.result.unread == ["$.audio"]


@pytest.mark.parametrize(
    "build",
    [
        lambda image: {"image": image},
        lambda image: p.chunk({"content": f"![](data:image/png;base64,{image}) by {EMAIL}"}),
    ],
)
def test_a_large_image_in_an_event(guard, build):
    event = build(base64.b64encode(b"\x89PNG\r\n\x1a\n" + random.Random(0).randbytes(3_300_000)).decode())
    output, result = f.SSE.through(guard, [event, p.chunk({}, finish="stop")], 1 << 16)
    assert (json.dumps(output[0]) == json.dumps(event).replace(EMAIL, "[EMAIL]"), len(result.unread)) == (True, 1)


def test_a_transcriptions_logprobs_go_with_their_deltas(guard):
    events = [{"type": "transcript.text.delta", "delta": x, "logprobs": [{"token": x, "logprob": 0}]} for x in PIECES]
    done = {"type": "transcript.text.done", "text": TEXT, "logprobs": [event["logprobs"][0] for event in events]}
    output = through(guard, [*events, done])
    assert (joined(output, "delta"), output[-1]["text"]) == (FILTERED, FILTERED)
    assert [event["logprobs"] for event in output] == [[]] * 6


def test_what_the_other_side_waits_for_is_not_held(guard):
    progress = {"jsonrpc": "2.0", "method": "notifications/progress", "params": {"message": "Step 1"}}
    question = {"jsonrpc": "2.0", "id": 3, "method": "elicitation/create", "params": {"message": "Which one"}}
    session = {"type": "session.created", "session": {"instructions": "Be brief", "voice": "marin"}}
    stream = guard.event_stream()
    assert (stream.feed(progress) + stream.feed(question), stream.feed(session)) == ([progress, question], [session])
    endpoint = b"event: endpoint\ndata: /messages/?session_id=0a1b2c3d4e5f60718293a4b5c6d7e8f9\n\n"
    assert guard.wire_stream(p.SSE).feed(endpoint) == endpoint


@pytest.mark.parametrize(("name", "beside"), [("trace", {}), ("chunk", {"bytes": base64.b64encode(b"Hi").decode()})])
def test_json_in_a_string_is_still_a_string_in_an_edited_aws_frame(guard, name, beside):
    body = p.aws_frames([(name, beside | {"data": json.dumps({"note": TEXT})})])
    frames = EventStreamBuffer()
    frames.add_data(b"".join(guard.wire_stream(p.AWS).iterate([body])))
    (payload,) = (json.loads(frame.payload) for frame in frames)
    assert json.loads(payload.pop("data")) == {"note": FILTERED}
    assert payload == beside
