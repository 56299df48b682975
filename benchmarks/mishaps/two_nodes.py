"""One of two nodes stalls or dies while it holds a conversation, a job, two tasks and a bot."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime, timedelta

from mishaps.audit import answers_carried_through, audit, journal_of
from mishaps.load import Ledger, call, refusal, say
from mishaps.mocks import new_mark
from mishaps.stage import Stage, expect, postgres, until
from speed.programs import Program, serving

AGENT = "/v1/agents/main"
TAKEOVER_SECONDS = 120


class Holdings:
    """Five pieces of work, each of which waits for the model on the first node."""

    def __init__(self, stage: Stage, ledger: Ledger) -> None:
        self.stage, self.ledger = stage, ledger
        self.conversation, self.job, self.task, self.message = (new_mark() for _ in range(4))
        self.schedule = new_mark()
        """Of a task that is due each minute."""
        self.first_due = datetime.now(UTC)
        self.requests: list[asyncio.Task[str | None]] = []

    async def take_up(self, node: Program) -> None:
        model, rated = self.stage.model, await say(node, new_mark(), "Hello")
        marks = (self.conversation, self.job, self.task, self.schedule, self.message)
        model.hangs_on = lambda request: any(mark in request for mark in marks)
        feedback = {"turn": rated["turn"], "text": f"Never write {self.job}"}
        requests = [
            say(node, self.conversation, f"Ponder {self.conversation}"),
            call(node, f"POST {AGENT}/feedback", feedback),
        ]
        self.requests = [asyncio.create_task(refusal(request)) for request in requests]
        self.first_due = (datetime.now(UTC) + timedelta(seconds=3)).replace(microsecond=0)
        times = {
            self.task: self.first_due.isoformat(),
            self.schedule: f"{self.first_due.second} * * * * *",
        }
        for mark, when in times.items():
            await call(node, f"POST {AGENT}/intentions", {"text": f"Report {mark}", "when": when})
        self.stage.bot.write(f"Ponder {self.message}")

        async def all_hang() -> bool:
            return all(mark in str(model.hanging) for mark in marks)

        await until("the first node holds all five", all_hang)
        model.hangs_on = lambda _: False

    def replies(self) -> int:
        return self.stage.bot.sent[f"Heard {self.message}."]

    async def scheduled_runs(self, node: Program) -> list[int]:
        """For each report of the schedule, the whole minutes since it was first due."""
        reports = (
            it for it in (await journal_of(node))["announcement"] if self.schedule in str(it)
        )
        times = (datetime.fromisoformat(it["at"]) for it in reports)
        return [(at - self.first_due) // timedelta(minutes=1) for at in times]

    async def expect_schedule_to_go_on(self, node: Program) -> None:
        """The first node holds the run for a minute. Each minute after that has one report."""

        async def has_run_again() -> bool:
            await asyncio.sleep(2)
            return len(await self.scheduled_runs(node)) > 1

        await until("the schedule is due again", has_run_again, TAKEOVER_SECONDS)
        # Time for a second node to repeat it.
        await asyncio.sleep(3)
        minutes = await self.scheduled_runs(node)
        expect(minutes == [1, 2], f"the schedule reported in the minutes {minutes}")

    async def taken_over(self, node: Program) -> dict[str, float]:
        """The seconds until each was done by `node`."""

        async def conversation() -> bool:
            return not await refusal(self.ledger.turn(node, self.conversation))

        async def job() -> bool:
            return self.job in str(await call(node, f"GET {AGENT}/rules"))

        async def task() -> bool:
            return bool((await call(node, f"GET {AGENT}/intentions/1"))["status"] == "done")

        async def schedule() -> bool:
            return "Heard" in str(await call(node, f"GET {AGENT}/intentions/2"))

        async def bot() -> bool:
            return self.replies() > 0

        signs: list[Callable[[], Awaitable[bool]]] = [conversation, job, task, schedule, bot]
        waits = (until(f"the {it.__name__} moves", it, TAKEOVER_SECONDS) for it in signs)
        return dict(zip((it.__name__ for it in signs), await asyncio.gather(*waits), strict=True))

    async def expect_each_done_once(self, node: Program) -> None:
        journal = await journal_of(node)
        turns = [it for it in journal["turn"] if it["conversation"] == self.conversation]
        counts = {
            "turns in the conversation": len(turns),
            "lessons": len(journal["feedback_learned"]),
            "reports of the task": sum(self.task in str(it) for it in journal["announcement"]),
            "replies of the bot": self.replies(),
        }
        expect(set(counts.values()) == {1}, f"wanted one of each: {counts}")


async def lose_a_node(stage: Stage, *, for_good: bool) -> str:
    with postgres() as database:
        first, second = (stage.node(database, bot=True) for _ in range(2))
        ledger = Ledger()
        holdings = Holdings(stage, ledger)
        async with serving(first) as process:
            await holdings.take_up(first)
            async with serving(second):
                async with ledger.load(first):
                    await asyncio.sleep(1)
                    (process.kill if for_good else process.suspend)()
                    moving = asyncio.create_task(holdings.taken_over(second))
                    start = time.monotonic()
                    await ledger.event(second, "")
                    stall = time.monotonic() - start
                    async with ledger.load(second):
                        await asyncio.sleep(2)
                    seconds = await moving
                    if not for_good:
                        # It wakes to the model's answers, and must do nothing with them.
                        stage.model.release()
                        process.resume()
                status = (await asyncio.gather(*holdings.requests))[0]
                wanted = "no answer" if for_good else "503"
                expect(status == wanted, f"the stalled turn ended with {status}")
                await holdings.expect_schedule_to_go_on(second)
                await ledger.one_of_each(second if for_good else first)
                await holdings.expect_each_done_once(second)
                answers = await answers_carried_through(second, first)
                await audit(ledger, second, first)
    moves = ", ".join(f"{what} {took:.0f} s" for what, took in seconds.items())
    return f"writes waited {stall:.1f} s; moved: {moves}; {answers}; {ledger}"
