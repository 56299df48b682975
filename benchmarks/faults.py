#!/usr/bin/env python3
"""Puts a busy server through faults, and checks that nothing it acknowledged is lost or half done.

    cargo build --release
    target/bench-venv/bin/python benchmarks/faults.py [SCENARIO...]

Every server, database and disk is the harness's own, in a temporary folder and on loopback.
docs/faults.md describes the scenarios, and overhead.py says how to make the environment.
"""

import argparse
import asyncio
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Awaitable, Callable
from pathlib import Path

from mishaps import one_node
from mishaps.limits import limits
from mishaps.stage import Stage, stage
from mishaps.two_nodes import lose_a_node
from speed.clients import BenchmarkError
from speed.programs import CONNECTION_ERRORS

RELEASE = Path(__file__).resolve().parent.parent / "target/release"

SCENARIOS: dict[str, Callable[[Stage, argparse.Namespace], Awaitable[str]]] = {
    "kill": lambda on, sizes: one_node.kill(on, sizes.kills),
    "kill-postgres": lambda on, sizes: one_node.kill_on_postgres(on, sizes.postgres_kills),
    "full-disk": lambda on, sizes: one_node.full_disk(on, sizes.rounds),
    "database-restart": lambda on, sizes: one_node.database_restart(on, sizes.rounds),
    "paused-node": lambda on, _: lose_a_node(on, for_good=False),
    "killed-node": lambda on, _: lose_a_node(on, for_good=True),
    "hung-provider": lambda on, _: one_node.hung_provider(on),
    "shutdown": lambda on, _: one_node.shutdown(on),
    "backup": lambda on, _: one_node.backup(on),
    "limits": lambda on, _: limits(on),
}


async def passes(name: str, options: argparse.Namespace) -> bool:
    folder, start = Path(tempfile.mkdtemp(prefix=f"ingrain-{name}-")), time.monotonic()
    try:
        async with asyncio.timeout(options.seconds), stage(options.ingrain.resolve(), folder) as on:
            report = await SCENARIOS[name](on, options)
    except (BenchmarkError, subprocess.SubprocessError, *CONNECTION_ERRORS) as error:
        print(f"{name}: FAILED: {error!r}\n  Its homes and logs are in {folder}", flush=True)
        return False
    print(f"{name}: passed in {time.monotonic() - start:.0f} s: {report}", flush=True)
    await asyncio.to_thread(shutil.rmtree, folder)
    return True


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("scenarios", nargs="*", help=f"all by default: {', '.join(SCENARIOS)}")
    parser.add_argument("--ingrain", type=Path, default=RELEASE / "ingrain")
    parser.add_argument("--kills", type=int, default=200, help="rounds of kill -9 on SQLite")
    parser.add_argument("--postgres-kills", type=int, default=30, help="the same on PostgreSQL")
    parser.add_argument("--rounds", type=int, default=5, help="full disks, and database restarts")
    parser.add_argument("--seconds", type=float, default=900, help="the most for one scenario")
    options = parser.parse_args()
    if unknown := set(options.scenarios) - set(SCENARIOS):
        parser.error(f"no such scenario: {', '.join(unknown)}")
    results = [asyncio.run(passes(name, options)) for name in options.scenarios or SCENARIOS]
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
