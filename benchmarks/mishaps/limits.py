"""Each limit of docs/configuration.md, met by a server whose memory is capped."""

import asyncio
import json
import time
from collections.abc import Awaitable, Callable
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from mishaps.load import Ledger, call, refusal, say
from mishaps.mocks import listening, new_mark
from mishaps.stage import Stage, expect
from speed.clients import HOST, BenchmarkError
from speed.programs import TOKEN, Program, serving

MIB = 2**20
CAP_MIB = 256
HUGE = 4096 * MIB
QUICK_SECONDS = 5
TOOL_SECONDS = 35
FETCH_SECONDS = 30


@dataclass(frozen=True)
class Excess:
    stage: Stage
    node: Program

    async def _flood(self, route: str, framing: str, piece: bytes) -> None:
        """Sends a body of 4 GiB until the server answers."""
        reader, writer = await asyncio.open_connection(HOST, self.node.port)
        fields = f"Host: {HOST}\r\nAuthorization: Bearer {TOKEN}\r\nContent-Type: application/json"
        accept = "Accept: application/json, text/event-stream"
        writer.write(f"POST {route} HTTP/1.1\r\n{fields}\r\n{accept}\r\n{framing}\r\n\r\n".encode())
        answer = asyncio.create_task(reader.readline())
        with closing(writer), suppress(ConnectionError):
            for _ in range(HUGE // MIB):
                if not answer.done():
                    writer.write(piece)
                    await writer.drain()
                    await asyncio.sleep(0.002)
        # A reset can overtake the refusal.
        with suppress(ConnectionError):
            status = await answer
            expect(b" 413 " in status, f"{route} answered {status!r}")

    async def declared_body(self) -> None:
        for route in ("/v1/chat/completions", "/mcp", "/console/api/send", "/console/sign-in"):
            await self._flood(route, f"Content-Length: {HUGE}", b" " * MIB)

    async def endless_body(self) -> None:
        chunk = b"%x\r\n%s\r\n" % (MIB, b" " * MIB)
        for route in ("/v1/chat/completions", "/mcp", "/console/api/send", "/console/sign-in"):
            await self._flood(route, "Transfer-Encoding: chunked", chunk)

    async def message(self) -> None:
        status = await refusal(say(self.node, new_mark(), "word " * (7 * MIB // 5)))
        expect(status == "413", f"a message of 7 MiB got {status}")

    async def window(self) -> None:
        status = await refusal(say(self.node, new_mark(), "字" * (MIB // 3)))
        expect(status == "413", f"a message that the model cannot hold got {status}")

    async def json_nesting(self) -> None:
        data = json.loads('{"a":' * 65 + "1" + "}" * 65)
        event = {"agent_id": "main", "type": "reaction", "data": data}
        status = await refusal(call(self.node, "POST /consciousness/event", event))
        expect(status == "400", f"65 levels got {status}")

    async def _file(self, name: str, write: Callable[[Path], object]) -> None:
        """The file is named as faulty, in a turn's notices or its refusal."""
        path = self.node.home / "agents/main" / name
        before = path.read_bytes() if path.exists() else None
        write(path)
        try:
            told = str((await say(self.node, new_mark(), "Hello"))["notices"])
        except BenchmarkError as error:
            told = str(error)
        expect(path.name in told, f"nothing was said of {name}: {told[:300]}")
        path.unlink()
        if before:
            path.write_bytes(before)

    async def file_size(self) -> None:
        def write_sparse(path: Path) -> None:
            with path.open("ab") as file:
                file.truncate(HUGE)

        for name in ("SOUL.md", "rules/experience/huge.md"):
            await self._file(name, write_sparse)

    async def yaml_nesting(self) -> None:
        text = f"---\nchecks: {'[' * 100_000}\n---\nBe brief.\n"
        for name in ("SOUL.md", "rules/experience/deep.md"):
            await self._file(name, lambda path: path.write_text(text))

    async def yaml_aliases(self) -> None:
        levels = ", ".join(f"&a{n + 1} [{f'*a{n}, ' * 9}]" for n in range(12))
        text = f"---\nchecks:\n- json_schema: {{enum: [&a0 x, {levels}]}}\n---\nBe brief.\n"
        await self._file("rules/experience/aliases.md", lambda path: path.write_text(text))

    async def _calling(self, tool: str, arguments: Callable[[int], object], times: int) -> str:
        """The outcome of a turn in which the model calls `tool` up to `times` times."""
        self.stage.model.calls[:] = [(tool, arguments(number)) for number in range(times)]
        return str((await say(self.node, new_mark(), "Go on"))["outcome"])

    async def steps(self) -> None:
        outcome = await self._calling("shell", lambda n: {"command": f"echo {n}"}, 100)
        made = 100 - len(self.stage.model.calls)
        expect((outcome, made) == ("incomplete", 50), f"{outcome} after {made} steps")

    async def failing_call(self) -> None:
        outcome = await self._calling("shell", lambda _: {"command": "false"}, 100)
        made = 100 - len(self.stage.model.calls)
        expect((outcome, made) == ("incomplete", 3), f"{outcome} after {made} failures")

    async def endless_output(self) -> None:
        await self._calling("shell", lambda _: {"command": "yes"}, 1)

    async def tool_time(self) -> None:
        await self._calling("shell", lambda _: {"command": "sleep 600"}, 1)

    async def fetch_time(self) -> None:
        asked: list[str] = []

        async def never(path: str, _: object) -> tuple[str, str]:
            asked.append(path)
            return await asyncio.Future()

        async with listening(never) as port:
            await self._calling("web_fetch", lambda _: {"url": f"http://{HOST}:{port}/"}, 1)
        expect(asked, "the page was not asked for")


def peak_mib(pid: int) -> int:
    return int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]) // 1024


async def limits(stage: Stage) -> str:
    node = stage.node()
    with (node.home / "config.toml").open("a") as config:
        config.write(f"[limits]\ntool_seconds = {TOOL_SECONDS}\n")
        config.write(f'[agents.main]\nprivate_hosts = ["{HOST}"]\n')
    # The data segment counts heap and stacks, and not the address space that is merely reserved.
    node = replace(node, serve=["prlimit", f"--data={CAP_MIB * MIB}", *node.serve])
    excess, seconds = Excess(stage, node), []
    trials: list[tuple[Callable[[], Awaitable[None]], int]] = [
        (excess.declared_body, 0),
        (excess.endless_body, 0),
        (excess.message, 0),
        (excess.window, 0),
        (excess.json_nesting, 0),
        (excess.file_size, 0),
        (excess.yaml_nesting, 0),
        (excess.yaml_aliases, 0),
        (excess.steps, 0),
        (excess.failing_call, 0),
        (excess.endless_output, 0),
        (excess.tool_time, TOOL_SECONDS),
        (excess.fetch_time, FETCH_SECONDS),
    ]
    async with serving(node) as process:
        await Ledger().one_of_each(node)
        for trial, allowed in trials:
            start = time.monotonic()
            await trial()
            took = time.monotonic() - start
            expect(0 <= took - allowed < QUICK_SECONDS, f"{trial.__name__} took {took:.1f} s")
            seconds.append(f"{trial.__name__} {took:.2f} s {peak_mib(process.pid)} MiB")
        await Ledger().one_of_each(node)
    return f"time, and peak memory so far, under a cap of {CAP_MIB} MiB: {', '.join(seconds)}"
