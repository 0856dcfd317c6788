"""Each plugin in its real host, against a local upstream."""

import asyncio
import json
import os
import shutil
import subprocess
from contextlib import asynccontextmanager
from pathlib import Path

import httpx
import providers as p
import pytest
from conftest import EMAIL, ROOT, free_port, process_on
from test_docs import blocks

from leakguard import Guard

pytestmark = [pytest.mark.heavy, pytest.mark.filterwarnings("ignore")]
TEXT, FILTERED = f"Write to {EMAIL} soon.", "Write to [EMAIL] soon."
ARGUMENTS = json.dumps({"to": EMAIL})


def provider(request):
    if "/batches/" in request.path:
        batch = {"type": "message_batch", "results_url": f"http://{request.headers['host']}{request.path}/results"}
        return 200, {"content-type": "application/json"}, json.dumps(batch).encode()
    asked = json.loads(request.body)
    if request.path.endswith("/messages"):
        if asked.get("stream"):
            return 200, {"content-type": p.SSE}, [p.anthropic_stream(TEXT, thinking=TEXT)]
        blocks = {"type": "thinking", "thinking": TEXT, "signature": p.SIGNATURE}, {"type": "text", "text": TEXT}
        return (
            200,
            {"content-type": "application/json"},
            json.dumps(p.message(*blocks) | {"stop_reason": "end_turn"}).encode(),
        )
    if asked["messages"][-1]["content"] == "fail":
        return 400, {"content-type": "application/json"}, json.dumps({"error": {"message": TEXT}}).encode()
    calls = asked.get("tools") and asked["messages"][-1]["role"] != "tool"
    if asked.get("stream"):
        return 200, {"content-type": p.SSE}, [p.chat_stream("", ARGUMENTS) if calls else p.chat_stream(TEXT)]
    body = p.chat(content=None, tool_calls=[p.call("send", ARGUMENTS)]) if calls else p.chat(content=TEXT)
    return 200, {"content-type": "application/json", "x-user": EMAIL}, json.dumps(body).encode()


@pytest.fixture(scope="module")
def upstream():
    with p.serving(provider) as url:
        yield url


def send(to: str) -> str:
    """Send a note."""
    return f"sent to {to}, copy to bo@fen.org"


def test_langchain(upstream, guard):
    from langchain.agents import create_agent
    from langchain_core.output_parsers import StrOutputParser
    from langchain_openai import ChatOpenAI
    from leakguard_plugins.langchain import LeakguardMiddleware, guard_step

    model = ChatOpenAI(model="m", base_url=upstream, api_key="test")
    agent, ask = create_agent(model, [send], middleware=[LeakguardMiddleware(guard)]), {"messages": ["hi"]}
    for state in (agent.invoke(ask), asyncio.run(agent.ainvoke(ask))):
        assert [message.content for message in state["messages"][2:]] == ["sent to [EMAIL], copy to [EMAIL]", FILTERED]
    streamed = "".join(message.text for message, _ in agent.stream(ask, stream_mode="messages"))
    assert streamed.endswith(FILTERED) and "@" not in streamed
    pieces = list((model | StrOutputParser() | guard_step(guard)).stream("hi"))
    assert ("".join(pieces), len(pieces) > 1) == (FILTERED, True)


def test_langchain_reads_all_that_a_message_keeps(guard):
    from langchain.agents import create_agent
    from langchain_google_genai import ChatGoogleGenerativeAI
    from leakguard_plugins.langchain import LeakguardMiddleware

    def grounded(request):
        supports = [
            {"segment": {"endIndex": end, "text": TEXT[:end]}, "groundingChunkIndices": [0]} for end in (20, len(TEXT))
        ]
        sources = [{"web": {"uri": "https://fen.org", "title": EMAIL}}]
        grounding = {
            "groundingChunks": sources,
            "groundingSupports": supports,
            "googleMapsWidgetContextToken": p.OPAQUE,
        }
        body = p.gemini(
            {"text": TEXT, "thoughtSignature": "c2lnbmVk"}, finishReason="STOP", groundingMetadata=grounding
        )
        return 200, {"content-type": "application/json"}, json.dumps(body).encode()

    with p.serving(grounded) as url:
        model = ChatGoogleGenerativeAI(model="gemini-3-flash", api_key="test", vertexai=False, base_url=url)
        reply = create_agent(model, middleware=[LeakguardMiddleware(guard)]).invoke({"messages": ["hi"]})["messages"][
            -1
        ]
    grounding = reply.response_metadata["grounding_metadata"]
    assert [one["segment"]["text"] for one in grounding["grounding_supports"]] == ["Write to [EMAIL]", FILTERED]
    assert (reply.text, grounding["google_maps_widget_context_token"]) == (FILTERED, p.OPAQUE)
    assert "c2lnbmVk" in reply.model_dump_json() and "ines" not in reply.model_dump_json()


@pytest.mark.parametrize("policy", ["default", "strict"])
def test_langchain_takes_a_field_that_it_does_not_know_for_content(policy):
    from langchain.agents import create_agent
    from langchain_core.language_models import GenericFakeChatModel
    from langchain_core.messages import AIMessage
    from leakguard_plugins.langchain import LeakguardMiddleware

    thought = {"type": "thinking", "thinking": "Fine.", "signature": p.SIGNATURE}
    content = [thought, {"type": "text", "text": f"No account found for {EMAIL}"}, thought]
    metadata = {"logprobs": {"content": [{"token": "ines"}]}, "new": TEXT}
    model = GenericFakeChatModel(messages=iter([AIMessage(content, response_metadata=metadata, novel=TEXT)]))
    reply = create_agent(model, middleware=[LeakguardMiddleware(Guard(policy))]).invoke({"messages": ["hi"]})[
        "messages"
    ][-1]
    assert "ines" not in repr(reply) + reply.model_dump_json()
    if policy == "default":
        assert (reply.content[::2], reply.response_metadata, reply.novel) == ([thought], {"new": FILTERED}, FILTERED)


@pytest.mark.parametrize("is_streamed", [False, True])
def test_pydantic_ai_reads_the_providers_details_and_keeps_their_signatures(guard, is_streamed):
    from leakguard_plugins.pydantic_ai import Leakguard
    from pydantic_ai import Agent
    from pydantic_ai.messages import ModelResponse, TextPart, ThinkingPart
    from pydantic_ai.models import CompletedStreamedResponse
    from pydantic_ai.models.function import FunctionModel

    def response(text, *more):
        parts = [
            ThinkingPart("", provider_name="openai", provider_details={"raw_content": [text]}),
            TextPart(text, provider_name="google", provider_details={"thought_signature": p.SIGNATURE}),
        ]
        return ModelResponse([*parts, *more], provider_details={"refusal": text})

    given = response(TEXT, ThinkingPart("Fine.", signature=p.SIGNATURE, provider_name="anthropic"))

    class Model(FunctionModel):
        @asynccontextmanager
        async def request_stream(self, messages, settings, parameters, *more):
            yield CompletedStreamedResponse(given, model_request_parameters=parameters, replay_events=True)

    async def ask(agent):
        if not is_streamed:
            return (await agent.run("hi")).response
        async with agent.run_stream("hi") as stream:
            await stream.get_output()
        return stream.all_messages()[-1]

    got = asyncio.run(ask(Agent(Model(lambda *_: given), capabilities=[Leakguard(guard)])))
    assert (list(got.parts), got.provider_details) == (response(FILTERED).parts, {"refusal": FILTERED})


def test_pydantic_ai(upstream, guard):
    from leakguard_plugins.pydantic_ai import Leakguard
    from pydantic_ai import Agent
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.providers.openai import OpenAIProvider

    model = OpenAIChatModel("m", provider=OpenAIProvider(base_url=upstream, api_key="test"))
    agent = Agent(model, tools=[send], capabilities=[Leakguard(guard)])

    async def both():
        whole = await agent.run("hi")
        async with agent.run_stream("hi") as stream:
            pieces = [piece async for piece in stream.stream_text(delta=True, debounce_by=None)]
            assert ("".join(pieces), await stream.get_output(), whole.output) == (FILTERED,) * 3
        assert len(pieces) > 1
        assert b"varga" not in whole.all_messages_json() + stream.all_messages_json()

    asyncio.run(both())


def look_up(fail: bool = False) -> dict[str, str]:
    if fail:
        raise ValueError(TEXT)
    return {"surname": "Ekwall", "note": TEXT}


async def assert_look_up_is_filtered(client):
    result = await client.call_tool("look_up", {})
    assert result.structured_content == json.loads(result.content[0].text) == {"surname": "[NAME]", "note": FILTERED}


def test_mcp(guard):
    from leakguard_plugins.mcp import LeakguardMiddleware
    from mcp import Client
    from mcp.server import MCPServer

    server = MCPServer("desk", middleware=[LeakguardMiddleware(guard)])
    server.tool()(look_up)
    server.resource("desk://note", name="note")(lambda: TEXT)

    async def use():
        async with Client(server) as client:
            await assert_look_up_is_filtered(client)
            assert (await client.read_resource("desk://note")).contents[0].text == FILTERED
            assert "varga" not in repr(await client.call_tool("look_up", {"fail": True}))

    asyncio.run(use())


def test_fastmcp(guard):
    from fastmcp import Client, FastMCP
    from leakguard_plugins.fastmcp import LeakguardMiddleware

    server = FastMCP("desk", middleware=[LeakguardMiddleware(guard)])
    server.tool(look_up)
    server.resource("desk://note", name="note")(lambda: TEXT)

    async def use():
        async with Client(server) as client:
            await assert_look_up_is_filtered(client)
            assert (await client.read_resource("desk://note"))[0].text == FILTERED
            assert "varga" not in repr(await client.call_tool("look_up", {"fail": True}, raise_on_error=False))

    asyncio.run(use())


@pytest.mark.parametrize("host", ["mcp", "fastmcp"])
def test_notifications_and_listed_resources_are_filtered(guard, host):
    import fastmcp
    import leakguard_plugins.fastmcp
    import leakguard_plugins.mcp
    import mcp
    from mcp.server import MCPServer
    from mcp.server.mcpserver import Context

    sort, context_type, client_type = (
        (MCPServer, Context, mcp.Client) if host == "mcp" else (fastmcp.FastMCP, fastmcp.Context, fastmcp.Client)
    )
    server, heard = sort("desk", middleware=[getattr(leakguard_plugins, host).LeakguardMiddleware(guard)]), []
    server.resource("desk://note", name="note", description=TEXT)(lambda: "")

    @server.tool()
    async def work(ctx: context_type) -> str:
        await ctx.report_progress(1, 2, TEXT)
        await ctx.info(TEXT)
        return "done"

    async def on_progress(progress, total, message):
        heard.append(message)

    async def on_log(message):
        heard.append(message.data["msg"] if isinstance(message.data, dict) else message.data)

    async def use():
        on = {"logging_callback": on_log, "log_level": "info"} if host == "mcp" else {"log_handler": on_log}
        async with client_type(server, **on) as client:
            await client.call_tool(
                "work", {}, **{"progress_callback" if host == "mcp" else "progress_handler": on_progress}
            )
            return await client.list_resources()

    listed = asyncio.run(use())
    assert (heard, getattr(listed, "resources", listed)[0].description) == ([FILTERED] * 2, FILTERED)


def test_litellm(upstream, tmp_path):
    """LiteLLM pins its own versions of the clients, so it runs from an environment of its own."""
    models = [
        {"model_name": name, "litellm_params": {"model": f"{name}/m", "api_base": upstream, "api_key": "test"}}
        for name in ("openai", "anthropic")
    ]
    config = tmp_path / "config.yaml"
    config.write_text(f"model_list: {json.dumps(models)}\n" + blocks(ROOT / "docs/middleware.md", "yaml litellm")[0])
    port, key = free_port(), "sk-" + "0" * 32
    command = (shutil.which("litellm"), "--config", config, "--host", "127.0.0.1", "--port", port)
    environment = {"LITELLM_LOCAL_MODEL_COST_MAP": "True", "LITELLM_MASTER_KEY": key}
    environment |= {
        "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True",
        "ANTHROPIC_API_BASE": upstream,
        "ANTHROPIC_API_KEY": "test",
    }
    client = httpx.Client(
        base_url=f"http://127.0.0.1:{port}/v1", headers={"authorization": f"Bearer {key}"}, timeout=60
    )
    with (tmp_path / "log").open("w") as log, process_on(port, *command, env=environment, log=log), client:
        ask = {"model": "openai", "messages": [{"role": "user", "content": "hi"}], "max_tokens": 9}
        assert client.post("chat/completions", json=ask).json()["choices"][0]["message"]["content"] == FILTERED
        tools = [{"type": "function", "function": {"name": "send", "parameters": {}}}]
        assert "[EMAIL]" in client.post("chat/completions", json=ask | {"tools": tools}).text
        chunks = p.sse_events(client.post("chat/completions", json=ask | {"stream": True}).content)
        assert "".join(chunk["choices"][0]["delta"].get("content") or "" for chunk in chunks) == FILTERED
        events = p.sse_events(client.post("messages", json=ask | {"model": "anthropic", "stream": True}).content)
        assert "".join(event.get("delta", {}).get("text", "") for event in events) == FILTERED

        claude = ask | {"model": "anthropic"}
        (block,) = client.post("chat/completions", json=claude).json()["choices"][0]["message"]["thinking_blocks"]
        assert (block["thinking"], block["signature"]) == ("", p.SIGNATURE)
        chunks = p.sse_events(client.post("chat/completions", json=claude | {"stream": True}).content)
        deltas = [chunk["choices"][0]["delta"] for chunk in chunks]
        copies = [
            holder.get("thinking_blocks", [])
            for delta in deltas
            for holder in (delta, delta.get("provider_specific_fields", {}))
        ]
        assert {block["thinking"] for blocks in copies for block in blocks} == {""}

        passed_through = f"http://127.0.0.1:{port}/anthropic/v1/messages"
        assert client.post(passed_through, json=claude).json()["content"][1]["text"] == FILTERED
        events = p.sse_events(client.post(passed_through, json=claude | {"stream": True}).content)
        assert "".join(event.get("delta", {}).get("text", "") for event in events) == FILTERED
        batch = f"{passed_through}/batches/b1"
        assert client.get(batch).json()["results_url"] == f"{batch}/results"
        assert client.post("chat/completions", json=ask).headers["llm_provider-x-user"] == "[EMAIL]"
        failure = client.post("chat/completions", json=ask | {"messages": [{"role": "user", "content": "fail"}]})
        assert (failure.status_code, FILTERED in failure.text, "varga" in failure.text) == (400, True, False)


def test_litellm_refuses_a_route_that_it_cannot_reach():
    """Outside LiteLLM's own server there is no application to put the middleware in."""
    program = (
        "import asyncio; from leakguard_plugins.litellm import LeakguardGuardrail\n"
        "guardrail = LeakguardGuardrail(default_on=True)\n"
        "for call in 'acompletion', 'pass_through_endpoint':\n"
        "    print(call, asyncio.run(guardrail.async_pre_call_hook(None, None, {}, call)))"
    )
    python = Path(shutil.which("litellm")).resolve().with_name("python")
    environment = os.environ | {"LITELLM_LOCAL_MODEL_COST_MAP": "True"}
    done = subprocess.run([python, "-c", program], capture_output=True, text=True, env=environment)
    assert done.stdout.endswith("acompletion None\n")
    assert "403: leakguard: the response of a `pass_through_endpoint` call cannot be guarded" in done.stderr
