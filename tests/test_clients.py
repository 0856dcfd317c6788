"""The providers' own clients read what the guard lets through."""

import json
from contextlib import contextmanager

import anthropic
import boto3
import ollama
import openai
import providers as p
import pytest
from botocore.exceptions import EventStreamError
from conftest import EMAIL
from google import genai

from leakguard import Guard

pytestmark = pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning")
TEXT, FILTERED = f"Write to {EMAIL} soon.", "Write to [EMAIL] soon."
ARGUMENTS = json.dumps({"surname": "Ekwall", "n": 1})
ASK = {"model": "m", "messages": [{"role": "user", "content": "hi"}]}


@contextmanager
def replaying(guard, body, content_type="application/json"):
    body = body if isinstance(body, bytes) else json.dumps(body).encode()

    def reply(request):
        return 200, {"content-type": content_type}, guard.wire_stream(content_type).iterate(p.pieces(body, 50))

    with p.serving(reply) as url:
        yield url


def bedrock_at(url):
    keys = {"aws_access_key_id": "test", "aws_secret_access_key": "test"}
    return boto3.client("bedrock-runtime", "us-east-1", endpoint_url=url, **keys)


def test_openai(guard):
    with replaying(guard, p.chat_stream(TEXT, ARGUMENTS), p.SSE) as url:
        with openai.OpenAI(base_url=url, api_key="test").chat.completions.stream(**ASK) as stream:
            message = stream.get_final_completion().choices[0].message
    assert (message.content, message.tool_calls[0].function.arguments) == (FILTERED, '{"surname": "[NAME]", "n": 1}')
    with replaying(guard, p.responses_stream(TEXT), p.SSE) as url:
        with openai.OpenAI(base_url=url, api_key="test").responses.stream(model="m", input="hi") as stream:
            deltas = "".join(event.delta for event in stream if event.type == "response.output_text.delta")
            assert deltas == stream.get_final_response().output_text == FILTERED


def test_anthropic(guard):
    with replaying(guard, p.anthropic_stream(TEXT, ARGUMENTS, thinking=TEXT), p.SSE) as url:
        with anthropic.Anthropic(base_url=url, api_key="test").messages.stream(max_tokens=9, **ASK) as stream:
            thinking, text, tool = stream.get_final_message().content
    assert (thinking.thinking, thinking.signature) == ("", p.SIGNATURE)
    assert (text.text, tool.input) == (FILTERED, {"surname": "[NAME]", "n": 1})


def test_anthropic_gets_no_reasoning_after_an_edit(guard):
    def blocks(text):
        events = p.sse_events(p.anthropic_stream(text, ARGUMENTS))
        thinking = [event | {"index": 2} for event in events if event.get("index") == 0]
        tool = [event | {"index": 3} for event in events if event.get("index") == 2]
        body = p.sse([*(e for e in events[:-2] if e.get("index") != 2), *thinking, *tool, *events[-2:]], named=True)
        with replaying(guard, body, p.SSE) as url:
            with anthropic.Anthropic(base_url=url, api_key="test").messages.stream(max_tokens=9, **ASK) as stream:
                return stream.get_final_message().content

    assert [block.type for block in blocks("Fine.")] == ["thinking", "text", "thinking", "tool_use"]
    thinking, text, tool = blocks(TEXT)
    assert (thinking.thinking, text.text, tool.input) == ("Fine.", FILTERED, {"surname": "[NAME]", "n": 1})


def test_bedrock_gets_no_reasoning_after_an_edit(guard):
    deltas = [
        (0, {"text": TEXT}),
        *((1, {"reasoningContent": {key: "Fine"}}) for key in ("text", "signature")),
        (2, {"text": "Bye"}),
    ]
    events = [("contentBlockDelta", {"contentBlockIndex": index, "delta": delta}) for index, delta in deltas]
    stops = [("contentBlockStop", {"contentBlockIndex": index}) for index in range(3)]
    body = p.aws_frames([events[0], stops[0], *events[1:3], stops[1], events[3], stops[2]])
    with replaying(guard, body, p.AWS) as url:
        output = [
            value
            for event in bedrock_at(url).converse_stream(modelId="m", messages=[])["stream"]
            for value in event.values()
        ]
    assert [(event["contentBlockIndex"], event.get("delta")) for event in output] == [
        (0, {"text": FILTERED}),
        (0, None),
        (1, {"text": "Bye"}),
        (1, None),
    ]


def test_gemini(guard):
    with replaying(guard, p.sse(p.gemini_events(TEXT), ending="\r\n"), p.SSE) as url:
        client = genai.Client(api_key="test", http_options={"base_url": url})
        assert (
            "".join(c.text or "" for c in client.models.generate_content_stream(model="m", contents="hi")) == FILTERED
        )


def test_bedrock(guard):
    with replaying(guard, p.bedrock_stream(TEXT), p.AWS) as url:
        events = bedrock_at(url).converse_stream(modelId="m", messages=[])["stream"]
        assert "".join(e["contentBlockDelta"]["delta"]["text"] for e in events if "contentBlockDelta" in e) == FILTERED
    with replaying(guard, p.bedrock_invoke_stream(TEXT), p.AWS) as url:
        chunks = bedrock_at(url).invoke_model_with_response_stream(modelId="m", body=b"{}")["body"]
        assert "".join(json.loads(c["chunk"]["bytes"]).get("delta", {}).get("text", "") for c in chunks) == FILTERED
    with replaying(guard, p.bedrock({"text": TEXT})) as url:
        assert bedrock_at(url).converse(modelId="m", messages=[])["output"]["message"]["content"] == [
            {"text": FILTERED}
        ]


def test_ollama(guard):
    with replaying(guard, p.ollama_stream(TEXT), p.NDJSON) as url:
        assert "".join(part.message.content for part in ollama.Client(url).chat(stream=True, **ASK)) == FILTERED


def test_each_client_raises_its_own_error_for_a_block(policy):
    guard = Guard(policy("filter: {email: block}"))
    with replaying(guard, p.chat_stream(TEXT), p.SSE) as url, pytest.raises(openai.APIError, match="blocks"):
        list(openai.OpenAI(base_url=url, api_key="test").chat.completions.create(stream=True, **ASK))
    with replaying(guard, p.anthropic_stream(TEXT), p.SSE) as url, pytest.raises(anthropic.APIError, match="blocks"):
        list(anthropic.Anthropic(base_url=url, api_key="test").messages.create(stream=True, max_tokens=9, **ASK))
    with replaying(guard, p.ollama_stream(TEXT), p.NDJSON) as url, pytest.raises(ollama.ResponseError, match="blocks"):
        list(ollama.Client(url).chat(stream=True, **ASK))
    with replaying(guard, p.bedrock_stream(TEXT), p.AWS) as url, pytest.raises(EventStreamError, match="blocks"):
        list(bedrock_at(url).converse_stream(modelId="m", messages=[])["stream"])


@pytest.mark.parametrize(
    ("sort", "body", "text_of"),
    [
        (openai.types.chat.ChatCompletion, p.chat(content=TEXT), lambda r: r.choices[0].message.content),
        (anthropic.types.Message, p.message({"type": "text", "text": TEXT}), lambda r: r.content[0].text),
        (
            genai.types.GenerateContentResponse,
            p.gemini({"text": TEXT, "thoughtSignature": b"\xff\x00"}),
            lambda r: r.text,
        ),
        (ollama.ChatResponse, p.ollama(TEXT), lambda r: r.message.content),
    ],
)
def test_the_sdks_own_objects(guard, sort, body, text_of):
    output = guard.filter(sort.model_validate(body)).output
    assert (type(output), text_of(output)) == (sort, FILTERED)


def test_the_sdks_own_stream_events(guard):
    chunks = map(openai.types.chat.ChatCompletionChunk.model_validate, p.sse_events(p.chat_stream(TEXT)))
    assert "".join(chunk.choices[0].delta.content or "" for chunk in guard.event_stream().iterate(chunks)) == FILTERED
