"""What can befall one server."""

import asyncio
import json
import random
import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from copy import deepcopy
from pathlib import Path

import psutil

from mishaps.audit import answers_carried_through, audit, calls_run, journal_of
from mishaps.load import Ledger, call, refusal, say
from mishaps.mocks import new_mark
from mishaps.stage import Postgres, Stage, command, expect, moved, postgres, until
from speed.programs import Program, serving

DISK_MIB = 64
PROVIDER_SECONDS = 3
HUNG_TURNS = 20
STOP_SECONDS = 10


async def kill_after_allowing(stage: Stage, node: Program) -> str:
    """Kills between an answer and its call, a gap that a hung turn holds open. Returns the mark."""
    mark = new_mark()
    async with serving(node) as process:
        approval = (await say(node, mark, f"Clear away {mark}"))["approval"]
        (ahead,) = await hang(stage, node, [mark])
        answer = call(node, f"POST /v1/approvals/{approval}", {"decision": "allow_once"})
        answering = asyncio.create_task(refusal(answer))

        async def is_stored() -> bool:
            return not (await call(node, "GET /v1/approvals"))["approvals"]

        await until("the answer is stored", is_stored)
        process.kill()
        await asyncio.gather(ahead, answering)
    stage.model.release()
    return mark


async def kill(stage: Stage, rounds: int, database: Postgres | None = None) -> str:
    node, ledger = stage.node(database), Ledger()

    async def has_run() -> bool:
        return mark in calls_run([node])

    mark = await kill_after_allowing(stage, node)
    async with serving(node):
        late = await until("the allowed call runs", has_run)
    for _ in range(rounds):
        async with serving(node) as process, ledger.load(node):
            await asyncio.sleep(random.uniform(0.05, 0.8))
            process.kill()
    async with serving(node):
        await ledger.one_of_each(node)
        answers = await answers_carried_through(node)
        await audit(ledger, node)
    return f"an allowed call ran {late:.0f} s after a restart; {rounds} rounds; {answers}; {ledger}"


async def kill_on_postgres(stage: Stage, rounds: int) -> str:
    with postgres() as database:
        return await kill(stage, rounds, database)


@contextmanager
def small_disk(folder: Path) -> Iterator[Path]:
    folder.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={DISK_MIB}m", "tmpfs", folder], check=True)
    try:
        yield folder
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def fill(ballast: Path) -> None:
    with ballast.open("ab", buffering=0) as file, suppress(OSError):
        while True:
            file.write(bytes(2**16))


async def full_disk(stage: Stage, rounds: int) -> str:
    ledger, node = Ledger(), stage.node()
    with small_disk(stage.bench.folder / "disk") as disk:
        # A link, so that the log, which goes beside the home, is not on that disk.
        home, ballast = stage.bench.folder / "home", disk / "ballast"
        home.symlink_to(shutil.copytree(node.home, disk / "home"))
        node = moved(node, home)

        async def is_refused() -> bool:
            fill(ballast)
            return ledger.refusals["507"] >= refused + 20

        async with serving(node):
            for _ in range(rounds):
                refused = ledger.refusals["507"]
                async with ledger.load(node):
                    await asyncio.sleep(random.uniform(0.2, 0.8))
                    await until("writes are refused with 507", is_refused)
                    await call(node, "GET /v1/agents/main/rules")
                    ballast.unlink()
                await ledger.one_of_each(node)
            await audit(ledger, node)
        expect(set(ledger.refusals) == {"507"}, f"a full disk was misreported: {ledger}")
        fill(ballast)
        for reading in ("rules list", "log", "approvals list", "usage", "export journal"):
            await command(node, *reading.split())
    return f"{rounds} rounds; {ledger}"


async def database_restart(stage: Stage, rounds: int) -> str:
    with postgres() as database:
        node, ledger = stage.node(database), Ledger()
        async with serving(node):
            for number in range(rounds):
                async with ledger.load(node):
                    await asyncio.sleep(random.uniform(0.3, 1))
                    mode = "fast" if number % 2 else "immediate"
                    await asyncio.to_thread(database.control, "stop", "--mode", mode)
                    await asyncio.sleep(1)
                    await asyncio.to_thread(database.start)
                await ledger.one_of_each(node)
            answers = await answers_carried_through(node)
            await audit(ledger, node)
    expect(set(ledger.refusals) <= {"503"}, f"an outage was misreported: {ledger}")
    return f"{rounds} restarts; {answers}; {ledger}"


async def hang(stage: Stage, node: Program, marks: list[str]) -> list[asyncio.Task[str | None]]:
    """Starts a turn for each mark, and returns once the model keeps them all waiting."""
    stage.model.hanging.clear()
    stage.model.hangs_on = lambda request: any(f"Ponder {mark}" in request for mark in marks)
    turns = [asyncio.create_task(refusal(say(node, mark, f"Ponder {mark}"))) for mark in marks]

    async def all_hang() -> bool:
        return len(stage.model.hanging) >= len(marks)

    await until("the model is called", all_hang)
    return turns


async def expect_outcome(node: Program, conversations: list[str], outcome: str) -> None:
    turns = (await journal_of(node))["turn"]
    found = [turn["data"]["outcome"] for turn in turns if turn["conversation"] in conversations]
    expect(found == [outcome] * len(conversations), f"wanted each turn {outcome}, found {found}")


async def hung_provider(stage: Stage) -> str:
    node, ledger = stage.node(timeout=PROVIDER_SECONDS), Ledger()
    marks = [new_mark() for _ in range(HUNG_TURNS)]
    async with serving(node):
        async with ledger.load(node):
            start = time.monotonic()
            statuses = await asyncio.gather(*await hang(stage, node, marks))
            waited = time.monotonic() - start
        expect(set(statuses) == {"502"}, f"hung turns ended with {statuses}")
        await expect_outcome(node, marks, "failed")
        stage.model.release()
        await ledger.turn(node, marks[0])
        await audit(ledger, node)
    expect(not ledger.refusals, f"other conversations suffered: {ledger}")
    return f"{HUNG_TURNS} turns failed in {waited:.1f} s, timeout = {PROVIDER_SECONDS}; {ledger}"


async def stop(process: psutil.Process) -> float:
    async def has_ended() -> bool:
        return not process.is_running()

    process.terminate()
    return await until("the server ends", has_ended, STOP_SECONDS)


async def shutdown(stage: Stage) -> str:
    """A turn whose model answers in time is finished, and one whose model does not is recorded."""
    node, ledger, seconds = stage.node(), Ledger(), []
    for outcome, status in (("completed", None), ("cancelled", "503")):
        mark = new_mark()
        async with serving(node) as process, ledger.load(node):
            (turn,) = await hang(stage, node, [mark])
            await asyncio.sleep(0.5)
            if outcome == "completed":
                asyncio.get_running_loop().call_later(1, stage.model.release)
            seconds.append(await stop(process))
            expect(await turn == status, f"a turn that was {outcome} got {turn.result()}")
        await expect_outcome(node, [mark], outcome)
    stage.model.release()
    async with serving(node):
        # No lease is left for the conversation to wait on.
        await asyncio.wait_for(ledger.turn(node, mark), 5)
        await audit(ledger, node)
    return f"ended in {seconds[0]:.1f} s, and in {seconds[1]:.1f} s with a hung turn; {ledger}"


async def restored(stage: Stage, archive: Path, database: Postgres | None) -> Program:
    node = stage.node(database)
    (node.home / "config.toml").unlink()
    await command(node, "restore", archive)
    return node


async def backup(stage: Stage) -> str:
    node, ledger = stage.node(), Ledger()
    busy, quiet = stage.bench.folder / "busy.tar.gz", stage.bench.folder / "quiet.tar.gz"
    async with serving(node), ledger.load(node):
        await ledger.one_of_each(node)
        await asyncio.sleep(2)
        before = deepcopy(ledger)
        await command(node, "backup", busy)
    whole = await command(node, "export", "journal")

    copy = await restored(stage, busy, None)
    part = await command(copy, "export", "journal")
    expect(whole.startswith(part), "the backup's journal is not the start of the original's")
    async with serving(copy):
        await audit(before, copy)
        await before.one_of_each(copy)

    await command(node, "backup", quiet)
    with postgres() as database:
        for copy in [await restored(stage, quiet, target) for target in (None, database)]:
            for reading in ("export journal", "export events", "export rules", "log --json"):
                found, wanted = [await command(it, *reading.split()) for it in (copy, node)]
                expect(found == wanted, f"`{reading}` differs after a restore")
            async with serving(copy):
                await audit(ledger, copy)
    events = [json.loads(text.splitlines()[-1])["id"] for text in (part, whole)]
    return f"taken at event {events[0]} of {events[1]}; {ledger}"
