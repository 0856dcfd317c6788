import base64
import json

import pytest
from anthropic.types.beta import BetaMessage
from conftest import EMAIL, places, public_data, read_lines
from openai.types.audio import Transcription, TranscriptionVerbose
from providers import OPAQUE, SIGNATURE, bedrock, call, chat, gemini, message, ollama, response

from leakguard import Guard, Withheld, hookimpl

TEXT = f"Write to {EMAIL} soon. Thanks."
FILTERED = "Write to [EMAIL] soon. Thanks."
PICTURE = base64.b64encode(b"\x89PNG\r\n\x1a\n" + bytes(40)).decode()


def recorded_bodies():
    return [body for path in sorted(public_data("wire").glob("*-whole.jsonl")) for body in read_lines(path)]


def strings_in(value, path=()):
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from strings_in(item, (*path, key))
    elif isinstance(value, str):
        yield path


def test_recorded_bodies_pass_unchanged(guard):
    bodies = recorded_bodies()
    assert sum(guard.filter(body).output == body for body in bodies) >= 0.97 * len(bodies)


def test_a_value_planted_at_any_string_of_any_recorded_body_is_removed(guard):
    tried = set()
    for body in recorded_bodies():
        for path in strings_in(body):
            if (sort := (tuple(body), *(step for step in path if isinstance(step, str)))) in tried:
                continue
            tried.add(sort)
            planted = holder = json.loads(json.dumps(body))
            for step in path[:-1]:
                holder = holder[step]
            holder[path[-1]] = TEXT
            assert "varga" not in json.dumps(guard.filter(planted).output), path
    assert len(tried) > 500


@pytest.fixture(params=["dict", "bytes", "nested"])
def filtered(request, guard):
    return {
        "dict": lambda body: guard.filter(body).output,
        "bytes": lambda body: json.loads(guard.filter(json.dumps(body).encode()).output),
        "nested": lambda body: guard.filter({"result": [body]}).output["result"][0],
    }[request.param]


def test_logprobs_go_with_their_own_choice(filtered):
    tokens = {"content": [{"token": "ines", "logprob": -0.1, "bytes": [105], "top_logprobs": []}]}
    choices = [chat(content=text)["choices"][0] | {"logprobs": tokens} for text in (TEXT, "Hello")]
    output = filtered(chat() | {"choices": choices})
    assert [choice["logprobs"] for choice in output["choices"]] == [None, tokens]


def test_tokens_that_spell_a_value_are_found_without_the_answer(guard):
    body = chat(content=None)
    body["choices"][0]["logprobs"] = {"content": [{"token": token} for token in ("ann", "@fen", ".org")]}
    assert guard.filter(body).output["choices"][0]["logprobs"] is None
    assert ("email", "$.choices[0].logprobs.content") in places(guard.count(body).residual)


def test_other_second_copies(filtered):
    assert filtered(ollama(TEXT, context=[1, 2]))["context"] == []
    assert filtered(ollama("Hello", context=[1, 2]))["context"] == [1, 2]
    audio = filtered(chat(audio={"id": "a1", "data": PICTURE, "transcript": TEXT}))["choices"][0]["message"]["audio"]
    assert audio == {"id": "a1", "data": "", "transcript": FILTERED}
    assert filtered({"generated_text": TEXT, "details": {"tokens": [{"id": 7, "text": "ines"}]}})["details"] == {
        "tokens": []
    }
    assert (
        filtered({"content": TEXT, "completion_probabilities": [{"token": "ines"}]})["completion_probabilities"] == []
    )
    entities = {"sensitiveInformationPolicy": {"piiEntities": [{"match": "Ekwall", "type": "NAME"}]}}
    trace = {"guardrail": {"modelOutput": ['{"text": "Hi Ekwall"}'], "outputAssessments": {"g": [entities]}}}
    assert "Ekwall" not in str(filtered(bedrock({"text": "Hi {NAME}"}) | {"trace": trace}))


def test_citations_follow_the_edit(filtered):
    start, end = TEXT.index("Thanks"), len(TEXT)
    cited = {"type": "url_citation", "url_citation": {"start_index": start, "end_index": end}}
    moved = filtered(chat(content=TEXT, annotations=[cited]))["choices"][0]["message"]["annotations"][0]["url_citation"]
    assert FILTERED[moved["start_index"] : moved["end_index"]] == "Thanks."
    supports = [{"segment": {"endIndex": 16, "text": "é" + TEXT[:14]}}]
    candidate = filtered(gemini({"text": "é" + TEXT}, groundingMetadata={"groundingSupports": supports}))["candidates"][
        0
    ]
    assert candidate["groundingMetadata"]["groundingSupports"] == [
        {"segment": {"endIndex": 18, "text": "éWrite to [EMAIL]"}}
    ]


def test_signed_reasoning_is_kept_whole_or_emptied(filtered):
    def block(thinking):
        return {"type": "thinking", "thinking": thinking, "signature": SIGNATURE}

    assert filtered(message(block("Fine."), block(TEXT)))["content"] == [block("Fine."), block("")]


def test_a_gateways_copies_of_signed_reasoning_are_emptied_too(filtered):
    def body(thinking):
        blocks = [{"type": "thinking", "thinking": thinking, "signature": SIGNATURE}]
        copies = {"thinking_blocks": blocks, "provider_specific_fields": {"thinking_blocks": blocks}}
        return [chat(**copies), response({"encrypted_content": json.dumps(blocks)}, provider_specific_fields=copies)]

    assert list(map(filtered, body(TEXT))) == body("")


def test_reasoning_that_follows_an_edit_is_left_out(filtered):
    thought, hidden = (
        {"type": "thinking", "thinking": "", "signature": SIGNATURE},
        {"type": "redacted_thinking", "data": "YQ"},
    )
    text, use = {"type": "text", "text": TEXT}, {"type": "tool_use", "name": "send", "input": {}}
    assert filtered(message(thought, text, thought, use, hidden))["content"] == [
        thought,
        text | {"text": FILTERED},
        use,
    ]
    assert filtered(message(use, thought)) == message(use, thought)
    reasoning = {"reasoningContent": {"reasoningText": {"text": "Fine.", "signature": SIGNATURE}}}
    assert filtered(bedrock(reasoning, {"text": TEXT}, reasoning)) == bedrock(reasoning, {"text": FILTERED})


def test_an_edited_summary_is_no_longer_signed(guard, filtered):
    def summary(text, **more):
        return message({"type": "compaction", "content": text, **more})

    assert filtered(summary("Fine.", signature=SIGNATURE)) == summary("Fine.", signature=SIGNATURE)
    assert filtered(summary(TEXT)) == summary(FILTERED)
    assert filtered(summary(TEXT, signature=SIGNATURE)) == message({"type": "text", "text": FILTERED})
    (block,) = guard.filter(BetaMessage.model_validate(summary(TEXT, signature=SIGNATURE))).output.content
    assert block.model_dump(exclude_unset=True, warnings=False) == {"type": "text", "text": FILTERED}


@pytest.mark.parametrize(
    "build",
    [
        lambda value: message() | {"stop_details": {"fallback_credit_token": value, "resumption": {"token": value}}},
        lambda value: {"type": "message_delta", "delta": {"stop_details": {"fallback_credit_token": value}}},
        lambda value: {"jsonrpc": "2.0", "params": {"progressToken": value, "_meta": {"progressToken": value}}},
        lambda value: gemini(groundingMetadata={"googleMapsWidgetContextToken": f"widgetcontent/{value}"}),
        lambda value: {
            "created": 1,
            "data": [{"url": f"https://images.test/a.png?sp=r&se=2027-01-04T10%3A00Z&sig={value}"}],
        },
        lambda value: {"files": [], "next_page_token": f"eyJhbGciOiJub25lIn0.{value}.bm9uZQ"},
        lambda value: {"object": "realtime.session", "client_secret": {"value": value, "expires_at": 1798905600}},
    ],
)
def test_what_the_client_must_send_back_passes_while_it_is_opaque(filtered, build):
    assert filtered(build(OPAQUE)) == build(OPAQUE)
    assert "varga" not in str(filtered(build(EMAIL)))


def test_a_transcriptions_words_segments_and_logprobs_follow_its_text(guard, filtered):
    text = "My card is 4111 1111 1111 1111, thanks."
    words = [{"word": word.strip(",."), "start": n, "end": n + 1} for n, word in enumerate(text.split())]
    timed = guard.filter(TranscriptionVerbose(duration=8, language="en", text=text, words=words)).output
    assert [(word.word, word.start) for word in timed.words][2:] == [
        ("is", 2),
        ("[CARD]", 3),
        ("", 4),
        ("", 5),
        ("", 6),
        ("thanks", 7),
    ]
    halves = [
        {"start": n, "text": half, "tokens": [7]}
        for n, half in enumerate([" My", " card is 4111 1111", " 1111 1111, thanks."])
    ]
    segments = filtered({"text": text, "segments": halves})["segments"]
    assert [(one["text"], one["tokens"]) for one in segments] == [
        (" My", [7]),
        (" card is [CARD]", []),
        (" , thanks.", []),
    ]
    assert filtered({"text": text, "words": words[::-1]})["words"] == []
    assert guard.filter(Transcription(text=text, logprobs=[{"token": "4111", "logprob": 0}])).output.logprobs == []
    assert filtered({"text": text, "segments": ["vip"]})["segments"] == ["vip"]


def test_files_are_unread_and_the_policy_says_whether_they_pass(guard, policy):
    body = gemini({"inlineData": {"mimeType": "image/png", "data": PICTURE}})
    result = guard.filter(body)
    assert (result.output, result.unread) == (body, ["$.candidates[0].content.parts[0].inlineData.data"])
    with pytest.raises(Withheld, match="pass_unread"):
        Guard(policy("pass_unread: none")).filter(body)
    text_file = gemini({"inlineData": {"mimeType": "text/plain", "data": base64.b64encode(TEXT.encode()).decode()}})
    assert places(guard.filter(text_file).removed) == [("email", "$.candidates[0].content.parts[0].inlineData.data")]
    resource = {"contents": [{"blob": base64.b64encode(TEXT.encode()).decode()}]}
    assert base64.b64decode(guard.filter(resource).output["contents"][0]["blob"], validate=True) == b"[EMAIL]"


@pytest.mark.parametrize(
    "build",
    [
        lambda name: chat(tool_calls=[call(name, json.dumps({"to": EMAIL}))]),
        lambda name: response({"type": "function_call", "name": name, "arguments": json.dumps({"to": EMAIL})}),
        lambda name: message({"type": "tool_use", "name": name, "input": {"to": EMAIL}}),
        lambda name: gemini({"functionCall": {"name": name, "args": {"to": EMAIL}}}),
        lambda name: bedrock({"toolUse": {"name": name, "input": {"to": EMAIL}}}),
    ],
)
def test_one_tool_gets_what_it_needs(policy, build):
    guard = Guard(policy("allow: [{tool: send, classes: [contact], reason: r}]"))
    assert guard.filter(build("send")).output == build("send")
    assert EMAIL not in str(guard.filter(build("log")).output)
    assert EMAIL not in str(guard.filter(chat(content=json.dumps(build("send")))).output)


def test_uniform_keeps_the_providers_shape():
    guard = Guard("strict")
    outputs = [
        guard.filter(chat(content=text) | {"usage": {"total_tokens": len(text)}}).output
        for text in ("No account found.", "A record was found for this subscriber.")
    ]
    assert (
        outputs[0]
        == outputs[1]
        == chat(content="Thank you. Your request has been received.") | {"usage": {"total_tokens": 0}}
    )


def test_a_plugin_adds_a_format():
    class Acme:
        @hookimpl
        def leakguard_formats(self):
            return {"acme": {"when": [{"acme": "v1"}], "protocol": {"blob": ["seal"]}, "copies": [{"path": "tokens"}]}}

    body = {"acme": "v1", "seal": SIGNATURE, "text": TEXT, "tokens": [1]}
    assert Guard(plugins=[Acme()]).filter(body).output == body | {"text": FILTERED, "tokens": None}
