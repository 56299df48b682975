"""Times commands, routes and console pages in homes of several ages, with a mock model.

Each figure is the median of up to five runs, in milliseconds. A command is timed as a whole
process, while the server runs, and its peak memory is given where that is over 50 MiB. A page's
requests are made one after another, and its first view is the first request to a new server.
"""

import argparse
import contextlib
import http.client
import json
import os
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from history import TOKEN, build, environment, serving, write_config

RUNS = 5
SECONDS_FOR_EACH = 1
NOTABLE_MIB = 50
ASK = "Add lodash to the invoices project"
HOOK = json.dumps({"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": ASK})
COMMANDS = [
    *["distill", "learn", "doctor", "agents list", "usage", "usage --days 365", "log", "console"],
    *["rules list", "rules show rule-0", "rules why rule-0", "rules health", "export rules"],
    *["rules trigger rule-1 success", "proposals list", "proposals report", "examples list"],
    *["approvals list", "approvals grants", "memory search invoices", "memory list", "anchors"],
    *["predictions", "events", "export events", "telegram status", "token list", "drive status"],
    *["drive cycle", "drive gate", "drive intentions", "drive intentions briefing", "drive audit"],
    *["drive mindstate", "drive followup", "chat -m hello", "chat -m invoices?", "hook codex"],
]
# These read or write everything, and run once.
BULK = ["export journal", "backup backup.tar.gz", "memory forget --yes 4242"]
AGENT = "/v1/agents/main"
# Every route that can be read is timed, except those with an id of which the home has none.
IDS = {"{agent}": "main", "rules/{id}": "rules/rule-0"}
IDS_IN_A_HISTORY = {"proposals/{id}": "proposals/proposal_0", "intentions/{id}": "intentions/1"}
QUERIES = {"search": "?q=invoices", "anchor": "?agent_id=main", "predictions": "?agent_id=main"}
POSTS: dict[str, object] = {
    "/v1/chat/completions": {"messages": [{"role": "user", "content": ASK}]},
    f"{AGENT}/prepare": {"message": ASK},
    f"{AGENT}/review": {"message": ASK, "reply": "Here you are."},
    f"{AGENT}/turns": {"conversation": "c", "user": ASK, "assistant": "Here you are."},
    "/consciousness/event": {"agent_id": "main", "type": "reaction", "data": {}},
}
PAGES = {
    "chat": ["conversations", "transcript?id=console_0"],
    "inbox": ["inbox", "questions", "proposals"],
    "rules": ["rules", "changes?path=rules/"],
    "one rule": ["rule?id=rule-0", "progress", "changes?path=rules/experience/rule-0.md"],
    "progress": ["counting", "progress", "calibration", "predictions"],
    "memory": ["facts", "memory/files", "changes?path=memory/"],
    "memory search": ["memory/search?text=invoices+4243"],
    "drive": ["drive", "intentions"],
    "agents": ["agents", "bots", "changes?path=SOUL.md"],
    "journal": ["journal"],
}

# What was timed, its milliseconds and its MiB.
Figure = tuple[str, float, int]


def median_ms(work: Callable[[], object], runs: int = RUNS) -> float:
    times: list[float] = []
    while len(times) < runs and sum(times) < SECONDS_FOR_EACH:
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return statistics.median(times) * 1000


def time_command(binary: str, home: Path, command: str, runs: int = RUNS) -> Figure:
    peaks = []

    def run() -> None:
        with subprocess.Popen(
            [binary, *command.split()],
            cwd=home.parent,
            env=environment(home),
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
        ) as process:
            assert process.stdin and process.stderr
            with contextlib.suppress(BrokenPipeError), process.stdin:
                process.stdin.write(HOOK)
            complaint = process.stderr.read()
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise RuntimeError(f"{command}: {complaint}")
        peaks.append(usage.ru_maxrss // 1024)

    return f"`{command}`", median_ms(run, runs), max(peaks)


def request(server: http.client.HTTPConnection, path: str, body: object = None) -> bytes:
    method, payload = ("GET", None) if body is None else ("POST", json.dumps(body))
    server.request(method, path, payload, {"Authorization": f"Bearer {TOKEN}"})
    response = server.getresponse()
    answer = response.read()
    if response.status != 200:
        raise RuntimeError(f"{path}: {answer.decode()}")
    return answer


def time_routes(server: http.client.HTTPConnection, ids: dict[str, str]) -> Iterator[Figure]:
    for route, methods in json.loads(request(server, "/openapi.json"))["paths"].items():
        for blank, filled in ids.items():
            route = route.replace(blank, filled)
        if "get" in methods and "{" not in route:
            query = QUERIES.get(route.rsplit("/", 1)[1], "")
            yield f"`GET {route}`", median_ms(partial(request, server, route + query)), 0
    for route, body in POSTS.items():
        yield f"`POST {route}`", median_ms(partial(request, server, route, body)), 0


def view(server: http.client.HTTPConnection, routes: list[str]) -> None:
    for route in ["home", *routes]:
        request(server, f"/console/api/{route}")


def time_pages(binary: str, home: Path) -> Iterator[Figure]:
    for page, routes in PAGES.items():
        with serving(binary, home) as server:
            yield f"Page {page}, first view", median_ms(partial(view, server, routes), 1), 0
            yield f"Page {page}", median_ms(partial(view, server, routes)), 0


def measure(binary: str, home: Path, turns: int, bulk: bool) -> Iterator[Figure]:
    def serve() -> None:
        with serving(binary, home) as server:
            request(server, "/healthz")

    # What an earlier run said counts as distilled, so that `distill` has nothing to do.
    with contextlib.closing(sqlite3.connect(home / "ingrain.db")) as database, database:
        database.execute(
            "REPLACE INTO job_cursors SELECT 'main', 'memory/distilled/', MAX(id) FROM journal"
        )
    for preparation in ["attach codex --yes", "rules list"]:
        time_command(binary, home, preparation, 1)
    yield "`serve`, to its first answer and its end", median_ms(serve), 0
    yield from time_pages(binary, home)
    with serving(binary, home) as server:
        for command in COMMANDS:
            yield time_command(binary, home, command)
        yield from time_routes(server, IDS | IDS_IN_A_HISTORY if turns else IDS)
    if bulk:
        time_command(binary, home, "memory add 4242", 1)
        for command in BULK:
            yield time_command(binary, home, command, 1)
        (home.parent / "backup.tar.gz").unlink()


def home_of(binary: str, model_port: int, turns: int, folder: Path) -> Path:
    home, built = folder / "home", folder / "built"
    home.mkdir(parents=True, exist_ok=built.exists())
    write_config(home, model_port)
    if not built.exists():
        # Elsewhere, since a command's peak memory starts from that of this process.
        with ProcessPoolExecutor(1) as elsewhere:
            elsewhere.submit(build, binary, home, turns).result()
        built.touch()
    return home


def print_table(columns: dict[int, list[Figure]]) -> None:
    cells: dict[str, dict[int, str]] = {}
    for turns in sorted(columns, reverse=True):
        for name, ms, mib in sorted(columns[turns], key=lambda figure: -figure[1]):
            memory = f" ({mib} MiB)" if mib > NOTABLE_MIB else ""
            cells.setdefault(name, {})[turns] = f"{ms:,.1f}{memory}"
    print("| | " + " | ".join(f"{turns:,} turns" for turns in columns) + " |")
    print("|---" * (len(columns) + 1) + "|")
    for name, row in cells.items():
        print(f"| {name} | " + " | ".join(row.get(turns, "") for turns in columns) + " |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=os.path.abspath, default="target/release/ingrain")
    parser.add_argument("--model", default="target/release/instant-model")
    parser.add_argument("--turns", type=int, nargs="+", default=[0, 100_000, 1_000_000])
    parser.add_argument("--homes", type=os.path.abspath, help="keep the homes here, and reuse them")
    parser.add_argument(
        "--bulk-upto",
        type=int,
        default=100_000,
        help="the most turns to export, back up and erase in",
    )
    options = parser.parse_args()
    columns = {}
    command = [options.model, "--listen", "127.0.0.1:0"]
    with (
        tempfile.TemporaryDirectory(dir="/var/tmp") as scratch,
        subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as model,
    ):
        try:
            assert model.stdout
            port = int(model.stdout.readline().rsplit(":", 1)[1].split("/")[0])
            for turns in options.turns:
                print(f"{turns:,} turns", file=sys.stderr)
                folder = Path(options.homes or scratch) / str(turns)
                home = home_of(options.binary, port, turns, folder)
                columns[turns] = list(
                    measure(options.binary, home, turns, turns <= options.bulk_upto)
                )
        finally:
            model.terminate()
    print_table(columns)


if __name__ == "__main__":
    main()
