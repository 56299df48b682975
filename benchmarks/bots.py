#!/usr/bin/env python3
"""Measures the memory of an idle agent with its Telegram bot, against a mock Bot API and model.

    cargo build --release --workspace
    target/bench-venv/bin/python benchmarks/bots.py

One server has 100 agents with a bot each, and another has one of each. Both answer 100 chats, so
that they differ in their agents and bots alone. overhead.py says how to make the environment.
"""

import argparse
import asyncio
import json
import tempfile
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from speed.clients import HOST, BenchmarkError
from speed.programs import Bench, Program, idle_mib, serving, serving_all
from speed.scale import AGENTS, write

RELEASE = Path(__file__).resolve().parent.parent / "target/release"
ANSWER_SECONDS = 120
OWNERS = range(1, AGENTS + 1)


class BotApi:
    """Holds polls open, and collects what is sent. Every other method succeeds."""

    def __init__(self) -> None:
        self.updates: dict[str, asyncio.Queue[object]] = defaultdict(asyncio.Queue)
        self.sent: asyncio.Queue[str] = asyncio.Queue()

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(OSError, EOFError, asyncio.CancelledError):
            while True:
                head = (await reader.readuntil(b"\r\n\r\n")).decode()
                _, token, method = head.split()[1].split("/")
                length = int(head.lower().split("content-length:")[1].split()[0])
                fields = json.loads(await reader.readexactly(length))
                result: object = True
                if method == "getUpdates":
                    result = await self.poll(token.removeprefix("bot"), fields["timeout"])
                elif method == "sendMessage":
                    self.sent.put_nowait(fields["text"])
                    result = {"message_id": 1}
                body = json.dumps({"ok": True, "result": result}).encode()
                writer.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body))
        writer.close()

    async def poll(self, token: str, seconds: int) -> list[object]:
        try:
            return [await asyncio.wait_for(self.updates[token].get(), seconds)]
        except TimeoutError:
            return []

    async def greet(self, token: str, owner: int) -> None:
        chat = {"id": owner, "type": "private"}
        message = {"message_id": 1, "from": {"id": owner}, "chat": chat, "text": "Hello"}
        self.updates[token].put_nowait({"update_id": owner, "message": message})
        reply = await asyncio.wait_for(self.sent.get(), ANSWER_SECONDS)
        if reply.startswith("⚠"):
            raise BenchmarkError(reply)


def with_bots(ingrain: Program, tokens: list[str], port: int) -> Program:
    with (ingrain.home / "config.toml").open("a") as config:
        for number in range(len(tokens)):
            name = f"agent-{number}" if number else "main"
            write(ingrain.home / f"agents/{name}/SOUL.md", f"# {name}\n\nA helpful assistant.\n")
            config.write(
                f'[telegram.{name}]\nagent = "{name}"\ntoken_env = "BOT_{number}"\n'
                f'owners = {list(OWNERS)}\napi_url = "http://{HOST}:{port}"\n'
            )
    variables = {f"BOT_{number}": token for number, token in enumerate(tokens)}
    return replace(ingrain, env={**ingrain.env, **variables})


async def measure(bench: Bench, pause: float) -> list[float]:
    api, model = BotApi(), bench.model()
    many, one = [f"{owner}:many" for owner in OWNERS], "1:one"
    server = await asyncio.start_server(api.serve, HOST, 0, backlog=4 * AGENTS)
    port = server.sockets[0].getsockname()[1]
    programs = [with_bots(bench.ingrain(model), tokens, port) for tokens in (many, [one])]
    async with serving(model), serving_all(programs) as processes:
        for owner, token in zip(OWNERS, many, strict=True):
            await api.greet(token, owner)
            await api.greet(one, owner)
        return await idle_mib(processes, pause)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--ingrain", type=Path, default=RELEASE / "ingrain")
    parser.add_argument("--model-server", type=Path, default=RELEASE / "instant-model")
    parser.add_argument("--pause", type=float, default=10, help="seconds of idling")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(options.ingrain.resolve(), options.model_server.resolve(), Path(folder))
        with_all, with_one = asyncio.run(measure(bench, options.pause))
    each = (with_all - with_one) / (AGENTS - 1)
    print(
        f"{AGENTS} agents with {AGENTS} bots: {with_all:.1f} MiB; one of each: {with_one:.1f} MiB"
    )
    print(f"Each idle agent with its bot: {each:.2f} MiB (target: under 1 MiB)")


if __name__ == "__main__":
    main()
