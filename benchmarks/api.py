#!/usr/bin/env python3
"""Runs schemathesis against /openapi.json of a server of its own, which has a mock model.

    python3 -m venv target/api-venv && target/api-venv/bin/pip install schemathesis==4.32.5
    target/bench-venv/bin/python benchmarks/api.py [-- OPTIONS OF `schemathesis run`]

overhead.py says how to make the other environment.
"""

import argparse
import asyncio
import sys
import tempfile
from contextlib import nullcontext
from pathlib import Path

from mishaps.load import Ledger, call, say
from mishaps.stage import Postgres, command, postgres, stage
from speed.clients import HOST
from speed.programs import TOKEN, Program, serving

TARGET = Path(__file__).resolve().parent.parent / "target"

# With made-up names and ids, nearly every request would end at a 404.
SETTINGS = """
[parameters]
"path.agent" = "main"
"query.agent_id" = "main"
"query.stream" = false
"body.agent_id" = "main"
"body.model" = "main"
"body.need" = "closure"
"body.turn" = "{turn}"
"body.prediction_id" = "{prediction}"

[[operations]]
include-path-regex = "/rules/.id"
parameters.id = "{rule}"

[[operations]]
include-path-regex = "/(intentions|gate|approvals)/.id"
parameters.id = 1

[[operations]]
include-path-regex = "/followups"
parameters."body.when" = "4h"
"""
CHECKS = [
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_headers_conformance",
    "response_schema_conformance",
    "missing_required_header",
    "unsupported_method",
    "ignored_auth",
]


async def settings_for(node: Program) -> str:
    """Gives the server something for each kind of id to name."""
    await Ledger().one_of_each(node)
    turn = await say(node, "first", "Hello")
    rules = await call(node, "GET /v1/agents/main/rules")
    prediction = await command(node, "predictions", "add", "Orders in May", "1,200")
    await command(node, "drive", "intentions", "add", "Sum up the week", "--when", "4h")
    rule = rules["rules"][0]["id"]
    return SETTINGS.format(turn=turn["turn"], rule=rule, prediction=prediction.strip())


async def examine(options: argparse.Namespace, folder: Path, database: Postgres | None) -> int:
    async with stage(options.ingrain.resolve(), folder) as on:
        node = on.node(database)
        async with serving(node):
            (folder / "schemathesis.toml").write_text(await settings_for(node))
            run = await asyncio.create_subprocess_exec(
                options.schemathesis.absolute(),
                *("run", f"http://{HOST}:{node.port}/openapi.json"),
                *("--header", f"Authorization: Bearer {TOKEN}", "--checks", ",".join(CHECKS)),
                *("--max-examples", str(options.examples), "--max-redirects", "0"),
                *options.further,
                cwd=folder,
                env=node.env,
            )
            status = await run.wait()
            await Ledger().one_of_each(node)
    _, panicked, where = node.home.with_suffix(".log").read_text().partition("panicked at")
    if panicked:
        print("The server", panicked, where[:1000])
    return status or int(bool(panicked))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--ingrain", type=Path, default=TARGET / "release/ingrain")
    parser.add_argument("--schemathesis", type=Path, default=TARGET / "api-venv/bin/schemathesis")
    parser.add_argument("--examples", type=int, default=100, help="for each operation")
    parser.add_argument("--postgres", action="store_true", help="in place of SQLite")
    parser.add_argument("further", nargs="*", help="passed on to `schemathesis run`")
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        postgres() if options.postgres else nullcontext() as database,
    ):
        sys.exit(asyncio.run(examine(options, Path(folder), database)))


if __name__ == "__main__":
    main()
