"""Each plugin in its real host, against a local upstream."""

import asyncio
import json
import shutil

import httpx
import providers as p
import pytest
from conftest import EMAIL, ROOT, free_port, process_on
from test_docs import blocks

pytestmark = [pytest.mark.heavy, pytest.mark.filterwarnings("ignore")]
TEXT, FILTERED = f"Write to {EMAIL} soon.", "Write to [EMAIL] soon."
ARGUMENTS = json.dumps({"to": EMAIL})


def provider(request):
    asked = json.loads(request.body)
    if request.path.endswith("/messages"):
        return 200, {"content-type": p.SSE}, [p.anthropic_stream(TEXT)]
    calls = asked.get("tools") and asked["messages"][-1]["role"] != "tool"
    if asked.get("stream"):
        return 200, {"content-type": p.SSE}, [p.chat_stream("", ARGUMENTS) if calls else p.chat_stream(TEXT)]
    body = p.chat(content=None, tool_calls=[p.call("send", ARGUMENTS)]) if calls else p.chat(content=TEXT)
    return 200, {"content-type": "application/json"}, json.dumps(body).encode()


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
