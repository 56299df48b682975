"""Turns, events, rules and approvals, with a ledger of what the server acknowledged."""

import asyncio
import json
import random
import re
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Any

from mishaps.mocks import new_mark
from mishaps.stage import expect
from speed.clients import BenchmarkError, http
from speed.programs import CONNECTION_ERRORS, TOKEN, Program

REQUEST_SECONDS = 150


async def call(node: Program, route: str, body: Any = None, headers: str = "") -> Any:
    async with asyncio.timeout(REQUEST_SECONDS), http(node.port, TOKEN) as connection:
        return json.loads(await connection.request(route, body, headers))


async def say(node: Program, conversation: str, text: str) -> Any:
    """The reply's `ingrain` field."""
    body = {"model": "main", "messages": [{"role": "user", "content": text}]}
    header = f"X-Conversation-Id: {conversation}\r\n"
    return (await call(node, "POST /v1/chat/completions", body, header))["ingrain"]


async def refusal(work: Awaitable[object]) -> str | None:
    """The status with which `work` failed, or `no answer`."""
    try:
        await work
    except BenchmarkError as error:
        if status := re.search(r"answered http/1.1 (\d+)", str(error)):
            return status[1]
        raise
    except CONNECTION_ERRORS:
        return "no answer"
    return None


@dataclass
class Ledger:
    """Everything is kept by its mark."""

    turns: dict[str, str] = field(default_factory=dict)
    events: dict[str, str] = field(default_factory=dict)
    rules: set[str] = field(default_factory=set)
    questions: dict[str, int] = field(default_factory=dict)
    decisions: dict[str, str] = field(default_factory=dict)
    refusals: Counter[str] = field(default_factory=Counter)

    def __str__(self) -> str:
        refusals = ", ".join(f"{count} × {why}" for why, count in sorted(self.refusals.items()))
        return (
            f"kept {len(self.turns)} turns, {len(self.events)} events, {len(self.rules)} rules, "
            f"{len(self.questions)} approvals and {len(self.decisions)} decisions; "
            f"not acknowledged: {refusals or 'none'}"
        )

    async def turn(self, node: Program, conversation: str) -> None:
        mark = new_mark()
        self.turns[mark] = (await say(node, conversation, f"Tell me about {mark}"))["turn"]

    async def event(self, node: Program, _conversation: str) -> None:
        mark = new_mark()
        event = {"agent_id": "main", "type": "reaction", "data": {"mark": mark}}
        self.events[mark] = (await call(node, "POST /consciousness/event", event))["log_id"]

    async def rule(self, node: Program, _conversation: str) -> None:
        mark = new_mark()
        reply = await say(node, mark, f"/correct Never write {mark}")
        if any(notice.startswith("Learned") for notice in reply["notices"]):
            self.rules.add(mark)

    async def approval(self, node: Program, _conversation: str) -> None:
        mark, decision = new_mark(), random.choice(["allow_once", "allow_once", "deny"])
        reply = await say(node, mark, f"Clear away {mark}")
        expect(reply["outcome"] == "waiting", f"a risky call did not wait: {reply}")
        self.questions[mark] = reply["approval"]
        await call(node, f"POST /v1/approvals/{reply['approval']}", {"decision": decision})
        self.decisions[mark] = decision

    async def one_of_each(self, node: Program) -> None:
        """Fails unless the node does every kind of work."""
        rules = len(self.rules)
        for work in (self.turn, self.event, self.rule, self.approval):
            await work(node, new_mark())
        expect(len(self.rules) > rules, "a correction was not learned")

    @asynccontextmanager
    async def load(self, node: Program) -> AsyncIterator[None]:
        """Keeps the node busy. On leaving, the requests in flight are waited for."""
        is_over = False

        async def repeat(work: Callable[[Program, str], Awaitable[None]], pause: float) -> None:
            conversation = new_mark()
            await asyncio.sleep(random.uniform(0, pause))
            while not is_over:
                if why := await refusal(work(node, conversation)):
                    self.refusals[why] += 1
                    await asyncio.sleep(0.1)
                await asyncio.sleep(pause)

        mix = [(self.turn, 0.01)] * 3 + [(self.event, 0.01), (self.approval, 0.1), (self.rule, 0.4)]
        workers = asyncio.gather(*(repeat(*each) for each in mix))
        try:
            yield
        except BaseException:
            workers.cancel()
            raise
        is_over = True
        await workers
