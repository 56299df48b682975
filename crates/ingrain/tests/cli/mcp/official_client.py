"""Drives Ingrain's MCP server with the official SDK. Arguments: binary, URL, token, home."""

import asyncio
import sys
from typing import Any, Literal

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

ERAS: dict[Literal["auto", "legacy"], str] = {"auto": "2026-07-28", "legacy": "2025-11-25"}


async def call(client: Client, name: str, **arguments: object) -> Any:
    result = await client.call_tool(name, arguments)
    assert not result.is_error, result
    return result.structured_content


async def exercise(client: Client, version: str) -> None:
    assert client.protocol_version == version, client.protocol_version
    tools = (await client.list_tools()).tools
    families = {tool.name.split("_")[0] for tool in tools}
    assert families == {"memory", "rules", "confidence", "predictions", "drive"}

    await call(client, "memory_note", text="The boat is called 海燕.")
    found = await call(client, "memory_search", query="boat")
    assert "海燕" in found["results"][0]["text"]
    assert "Use pnpm." in (await call(client, "rules_for", request="Add zod"))["context"]
    checked = await call(client, "confidence_check", question="Is ice cold?", answer="Yes")
    assert checked["model"] == "work/large", checked
    made = await call(client, "predictions_record", context="Rain tomorrow", predicted=True)
    verified = await call(client, "predictions_verify", id=made["id"], actual=True)
    assert verified["actual"] is True
    assert (await call(client, "drive_status"))["needs"]
    assert (await client.call_tool("memory_search", {})).is_error


async def main(binary: str, url: str, token: str, home: str) -> None:
    local = {"INGRAIN_HOME": home}
    forwarding = {**local, "INGRAIN_URL": url, "INGRAIN_TOKEN": token}
    headers = {"Authorization": f"Bearer {token}"}
    for mode, version in ERAS.items():
        for env in (local, forwarding):
            process = StdioServerParameters(command=binary, args=["mcp"], env=env)
            async with Client(process, mode=mode) as client:
                await exercise(client, version)
        async with (
            httpx2.AsyncClient(headers=headers, timeout=60, trust_env=False) as http,
            Client(streamable_http_client(f"{url}/mcp", http_client=http), mode=mode) as client,
        ):
            await exercise(client, version)


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
