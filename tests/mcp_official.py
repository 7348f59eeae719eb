"""Drives every tool of `tacit mcp` with the official MCP client. `tests/mcp.rs` gives it a checkout to run in."""

import asyncio
import json
import os
import sys
from pathlib import Path

from mcp import Client, StdioServerParameters

CENTS = "Invoice amounts are whole cents, not floats: a float dropped a cent in the spring audit."
REVISIONS = {"legacy": "2025-11-25", "auto": "2026-07-28"}


async def drive(client: Client) -> None:
    unused = {tool.name for tool in (await client.list_tools()).tools}

    async def text(tool: str, **arguments: object) -> str:
        unused.discard(tool)
        result = await client.call_tool(tool, arguments)
        assert not result.is_error, f"{tool}: {result.content}"
        return result.content[0].text

    async def call(tool: str, **arguments: object) -> dict:
        return json.loads(await text(tool, **arguments))

    anchor = "src/billing.rs#Invoice.total"
    first = await call("write", text=CENTS.replace("spring", "`spring`"), tags=["billing"], anchors=[anchor])
    second = await call("write", text=CENTS)
    [group] = (await call("compress"))["groups"]
    assert (group["kept"]["id"], group["replaced"]) == (second["id"], [first["id"]]), group

    [found] = (await call("select", query="money rounding"))["items"]
    assert (found["id"], found["tags"], found["anchors"]) == (second["id"], ["billing"], [anchor]), found
    assert "(agent)" in found["authority"], found
    assert "whole cents" in await text("context_open", address=found["address"])
    assert (await call("context_list", address="memories/facts"))["items"][0]["id"] == found["id"]
    assert (await call("context_why", target=anchor))["items"][0]["id"] == found["id"]
    assert "whole cents" in await text("context_brief", topic="invoices", budget=2000, write_file=True)
    assert "whole cents" in Path(".tacit-context.md").read_text(encoding="utf-8")

    [copy] = (await call("isolate", scope="spike", seed_from="main", query="invoice"))["items"]
    assert {"scope": "spike", "memories": 1, "tags": {"billing": 1}} in (await call("scopes"))["items"]
    await call("forget", ids=[copy["id"]])
    assert (await call("select", scope="spike"))["items"] == []

    [document] = (await call("context_ingest", path="docs/refunds.md"))["items"]
    [passage] = (await call("context_search", query="how long do refunds take", within="library"))["items"]
    assert passage["address"] == document["address"] and "five days" in passage["text"], passage
    assert (await call("context_search", query="banner", within="code"))["items"][0]["file"] == "src/billing.rs:9"

    assert "tacit-memory" in await text("skill_read")
    assert "write" in await text("skill_read", name="tacit-memory")
    case = {"name": "docs", "prompt": "How are the docs built?", "checks": [{"answer_contains": "otter"}]}
    await call("lesson_propose", kind="knowledge", title="Docs", advice="Use otter.", why="Corrected.", cases=[case])
    await call("journal_append", name="incidents", text="The mail queue stalled.", type="incident")
    assert "mail queue stalled" in await text("context_open", address="contexts/incidents")

    missing = await client.call_tool("context_open", {"address": "missing"})
    assert missing.is_error and json.loads(missing.content[0].text)["error"]["code"] == "not-found"
    assert not unused, f"never called: {unused}"


async def main(binary: str, mode: str) -> None:
    server = StdioServerParameters(command=binary, args=["mcp"], env=dict(os.environ))
    async with Client(server, mode=mode) as client:
        assert client.protocol_version == REVISIONS[mode], client.protocol_version
        await drive(client)


asyncio.run(main(*sys.argv[1:]))
