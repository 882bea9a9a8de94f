"""The MCP server, with the official client."""

import asyncio
import os
import sys

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from tests.web.harness import mugs, serving
from tests.web.test_api import LOGIN, PHOTO, SECRETS


async def clarify_and_buy(client):
    asked = await client.call_tool("shopping_add_to_cart", {"about": ["the jacket"], "size": "M"})
    question = asked.structured_content
    assert question["asks"] and len(question["candidates"]) == 2
    added = await client.call_tool("shopping_say", {"message": "2"})
    cart = await client.call_tool("shopping_show_cart", {})
    name = question["candidates"][1]["description"]
    assert all(name in each.structured_content["reply"] for each in (added, cart))
    other = await client.call_tool("shopping_show_cart", {"conversation": "another"})
    assert "empty" in other.structured_content["reply"]


def test_on_stdio_it_holds_a_clarification_and_reads_only_its_folders(tmp_path):
    (given := tmp_path / "given").mkdir()
    for folder in (tmp_path, given):
        (folder / "mugs.png").write_bytes(mugs("red"))
    (given / "link.png").symlink_to(tmp_path / "mugs.png")
    arguments = [
        "-m",
        "deixis",
        "mcp",
        str(given),
        "--set",
        "model={use: scripted, prefers: {cat: 99}}",
    ]
    server = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))

    async def use():
        async with Client(server) as client:
            tools = {tool.name: tool for tool in (await client.list_tools()).tools}
            assert {"choose", "resolve", "describe", "triage", "perturb", "crisis_search"} <= {
                *tools
            }
            assert all(len(e.description) > 15 and e.output_schema for e in tools.values())
            await clarify_and_buy(client)
            paths = [
                "mugs.png",
                given / "mugs.png",
                tmp_path / "mugs.png",
                "../mugs.png",
                "link.png",
            ]
            asked = {"question": "Which?", "options": ["dog", "cat"]}
            return [await client.call_tool("choose", asked | {"image": str(e)}) for e in paths]

    results = asyncio.run(use())
    assert [each.is_error for each in results] == [False, False, True, True, True]
    assert results[0].structured_content["answer"] == "cat"


def test_over_http_a_key_has_the_tools_of_its_scopes_and_no_path(tmp_path):
    (tmp_path / "mugs.png").write_bytes(mugs("red"))

    async def use(url, scope, work):
        headers = {"authorization": f"Bearer {SECRETS[scope]}"}
        async with (
            httpx2.AsyncClient(headers=headers, trust_env=False, timeout=300) as http,
            Client(streamable_http_client(f"{url}/mcp", http_client=http)) as client,
        ):
            await work(client)
            assert (await client.call_tool("crisis_count", {})).is_error
            return {tool.name.split("_")[0] for tool in (await client.list_tools()).tools}

    async def point(client):
        by_uri, by_path = [
            await client.call_tool("resolve", {"utterance": "the mug", "image": image})
            for image in (PHOTO, str(tmp_path / "mugs.png"))
        ]
        assert "blue mug" in by_uri.structured_content["question"] and by_path.is_error

    with serving(login=LOGIN) as url:
        assert asyncio.run(use(url, "shop", clarify_and_buy)) == {"shopping"}
        assert len(asyncio.run(use(url, "graphs", point))) == 5
