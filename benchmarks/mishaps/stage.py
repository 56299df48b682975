"""What a scenario runs on: mocks, homes, servers and a database, all of them its own."""

import asyncio
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from mishaps.mocks import OWNER, BotApi, Model, listening
from speed.clients import HOST, BenchmarkError
from speed.programs import Bench, Program, free_port

COMMAND_SECONDS = 300


def expect(holds: object, complaint: str) -> None:
    if not holds:
        raise BenchmarkError(complaint)


async def until(what: str, holds: Callable[[], Awaitable[object]], seconds: float = 60) -> float:
    """How many seconds it took."""
    start = time.monotonic()
    while not await holds():
        expect(time.monotonic() < start + seconds, f"waited {seconds} s in vain until {what}")
        await asyncio.sleep(0.2)
    return time.monotonic() - start


async def command(node: Program, *arguments: str | Path) -> str:
    """The output of an `ingrain` command that must succeed."""
    ran = await asyncio.to_thread(
        subprocess.run,
        [node.say_hi[0], *arguments],
        env=node.env,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=COMMAND_SECONDS,
    )
    expect(ran.returncode == 0, f"`ingrain {' '.join(map(str, arguments))}`: {ran.stderr[-500:]}")
    return ran.stdout


@dataclass(frozen=True)
class Postgres:
    folder: Path
    port: int

    @property
    def url(self) -> str:
        return f"postgres://postgres@{HOST}:{self.port}/postgres"

    def control(self, *arguments: str) -> None:
        installed = [shutil.which("pg_ctl"), *Path("/usr/lib/postgresql").glob("*/bin/pg_ctl")]
        pg_ctl = next(filter(None, installed), "pg_ctl")
        # PostgreSQL refuses to run as root.
        user = "nobody" if os.geteuid() == 0 else None
        line = [pg_ctl, "--silent", "--pgdata", "data", "--log", "log", *arguments]
        subprocess.run(line, cwd=self.folder, user=user, check=True, timeout=COMMAND_SECONDS)

    def start(self) -> None:
        self.control("start", "-o", f"-h {HOST} -p {self.port} -k {self.folder}")


@contextmanager
def postgres() -> Iterator[Postgres]:
    with tempfile.TemporaryDirectory() as folder:
        if os.geteuid() == 0:
            shutil.chown(folder, "nobody")
        server = Postgres(Path(folder), free_port())
        settings = "--username postgres --auth trust --encoding UTF8 --no-locale --no-sync"
        server.control("initdb", "-o", settings)
        server.start()
        try:
            yield server
        finally:
            server.control("stop", "--mode", "immediate")


@dataclass(frozen=True)
class Stage:
    bench: Bench
    model: Model
    bot: BotApi
    model_port: int
    bot_port: int

    def node(
        self, database: Postgres | None = None, *, bot: bool = False, timeout: float = 180
    ) -> Program:
        """A fresh home. `timeout` is the provider's."""
        node = self.bench.ingrain(replace(self.bench.model(), port=self.model_port))
        env = {**node.env, "LC_ALL": "C.UTF-8", "TELEGRAM_BOT_TOKEN": "1:mock"}
        with (node.home / "config.toml").open("a") as config:
            config.write(f"timeout = {timeout}\n")
            if bot:
                address = f"http://{HOST}:{self.bot_port}"
                config.write(f'[telegram.main]\nowners = [{OWNER}]\napi_url = "{address}"\n')
        return replace(node, env=env | ({"INGRAIN_DATABASE_URL": database.url} if database else {}))


def moved(node: Program, home: Path) -> Program:
    return replace(node, home=home, env={**node.env, "INGRAIN_HOME": str(home)})


@asynccontextmanager
async def stage(binary: Path, folder: Path) -> AsyncIterator[Stage]:
    model, bot = Model(), BotApi()
    async with listening(model.respond) as model_port, listening(bot.respond) as bot_port:
        yield Stage(Bench(binary, Path(), folder), model, bot, model_port, bot_port)
