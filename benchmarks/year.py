"""Times commands, as whole processes, and routes in homes of several ages, with a mock model.

The history is console.py's. Each figure is the median of up to five runs, in milliseconds, and
the server runs throughout.
"""

import argparse
import http.client
import json
import os
import sqlite3
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from console import PAGES, TOKEN, await_jobs, serving, view, write_files, write_history

RUNS = 5
SECONDS_FOR_EACH = 2
ASK = "Add lodash to the invoices project"
HOOK = json.dumps({"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": ASK})
COMMANDS = [
    *["chat -m hello", "hook codex", "agents list", "usage", "log", "approvals list"],
    *["rules list", "rules why rule-0", "rules health", "proposals list", "examples list"],
    *["memory search invoices", "memory list", "anchors", "predictions", "events", "export rules"],
    *["drive status", "drive cycle", "drive gate", "drive intentions", "drive mindstate"],
    *["drive audit", "telegram status", "token list"],
]
AGENT = "/v1/agents/main"
QUERIES = {"search": "?q=invoices", "anchor": "?agent_id=main", "predictions": "?agent_id=main"}
# Every route that can be read without an id is timed too.
POSTS: dict[str, object] = {
    "/v1/chat/completions": {"messages": [{"role": "user", "content": ASK}]},
    f"{AGENT}/prepare": {"message": ASK},
    f"{AGENT}/review": {"message": ASK, "reply": "Here you are."},
    f"{AGENT}/turns": {"conversation": "c", "user": ASK, "assistant": "Here you are."},
    "/consciousness/event": {"agent_id": "main", "type": "reaction", "data": {}},
}


def median_ms(work: Callable[[], object]) -> float:
    times: list[float] = []
    while len(times) < RUNS and sum(times) < SECONDS_FOR_EACH:
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return statistics.median(times) * 1000


def request(server: http.client.HTTPConnection, path: str, body: object = None) -> bytes:
    method, payload = ("GET", None) if body is None else ("POST", json.dumps(body))
    server.request(method, path, payload, {"Authorization": f"Bearer {TOKEN}"})
    response = server.getresponse()
    answer = response.read()
    if response.status != 200:
        raise RuntimeError(f"{path}: {answer.decode()}")
    return answer


def measure(binary: str, model_port: int, turns: int, folder: Path) -> dict[str, float]:
    home = folder / "home"
    home.mkdir()
    write_files(home, model_port)
    environment = {"HOME": str(folder), "INGRAIN_HOME": str(home), "PATH": os.environ["PATH"]}

    def run(command: str) -> None:
        arguments = [binary, *command.split()]
        subprocess.run(
            arguments, env=environment, input=HOOK, text=True, capture_output=True, check=True
        )

    run("attach codex --yes")
    database = sqlite3.connect(home / "ingrain.db", timeout=60)
    write_history(database, turns)
    with serving(binary, home) as server:
        view(server, [*PAGES["rules"], *PAGES["memory search"]])
        await_jobs(database)
        times = {command: median_ms(partial(run, command)) for command in COMMANDS}
        for path, methods in json.loads(request(server, "/openapi.json"))["paths"].items():
            route = path.replace("{agent}", "main")
            if "get" in methods and "{" not in route:
                query = QUERIES.get(route.rsplit("/", 1)[1], "")
                times[f"GET {route}"] = median_ms(partial(request, server, route + query))
        for route, body in POSTS.items():
            times[f"POST {route}"] = median_ms(partial(request, server, route, body))
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", default="target/release/ingrain")
    parser.add_argument("--model", default="target/release/instant-model")
    parser.add_argument("--turns", type=int, nargs="+", default=[0, 100_000, 1_000_000])
    options = parser.parse_args()
    columns = []
    command = [options.model, "--listen", "127.0.0.1:0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as model:
        try:
            assert model.stdout
            port = int(model.stdout.readline().rsplit(":", 1)[1].split("/")[0])
            for turns in options.turns:
                with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
                    columns.append(measure(options.binary, port, turns, Path(folder)))
        finally:
            model.terminate()
    print("| | " + " | ".join(f"{turns:,} turns" for turns in options.turns) + " |")
    print("|---" * (len(columns) + 1) + "|")
    for name in sorted(columns[-1], key=lambda name: -columns[-1][name]):
        print(f"| `{name}` | " + " | ".join(f"{times[name]:.1f}" for times in columns) + " |")


if __name__ == "__main__":
    main()
