"""Times the requests of each console page, in a scratch home with a year of made-up history.

The history is written straight into the journal. Once the background jobs have caught up with it,
as they would have during the year, the server is started afresh for each page, so that a first
view finds nothing loaded. A page's requests are timed one after another; a browser overlaps them.
"""

import argparse
import contextlib
import http.client
import json
import os
import random
import socket
import sqlite3
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

TOKEN = "benchmark"
DAYS = 365
RULES = 40
FACTS = 300
TURNS_IN_A_CONVERSATION = 25
TOPICS = ["invoices", "backups", "travel", "recipes", "deploys", "contracts", "gardening", "taxes"]
PAGES = {
    "chat": ["conversations", "transcript?id=console_0"],
    "inbox": ["inbox", "intentions", "proposals"],
    "rules": ["rules", "changes?path=rules/"],
    "one rule": ["rule?id=rule-0", "progress", "changes?path=rules/experience/rule-0.md"],
    "progress": ["progress", "calibration", "predictions"],
    "memory": ["facts", "memory/files", "changes?path=memory/"],
    "memory search": ["memory/search?text=invoices+4242"],
    "drive": ["drive", "intentions"],
    "agents": ["agents", "bots", "changes?path=SOUL.md"],
    "journal": ["journal"],
}

# Milliseconds, conversation, subject, kind, origin and data.
Event = tuple[int, str | None, str | None, str, str, dict[str, Any]]


def events_of(number: int, at: int, age: float, chance: random.Random) -> Iterator[Event]:
    """One turn. `age` runs from 0 to 1 over the year, and corrections grow rarer with it."""
    chat, turn = f"console_{number // TURNS_IN_A_CONVERSATION}", f"turn_{number}"
    topic = chance.choice(TOPICS)
    rules = ["rule-0", f"rule-{chance.randrange(1, RULES)}"]
    usage = {"input": chance.randrange(700, 1500), "cached": 0, "output": chance.randrange(40, 300)}
    sections = [
        {"section": name, "tokens": 200, "items": 1}
        for name in ["identity", "tools", "message", "rules", "history"]
    ]
    record = {
        "outcome": "completed",
        "model": "silent/model",
        "channel": "console",
        "rules": rules,
        "usage": usage,
        "context": {"window": 32768, "sections": sections},
    }
    yield at, chat, turn, "message", "owner", {"role": "user", "text": f"Check {topic} {number}"}
    reply = f"Here is what I found about the {topic}. " * 6
    yield at, chat, turn, "message", "agent", {"role": "assistant", "text": reply}
    for rule in rules:
        result = "repaired" if chance.random() < 0.2 * (1 - age) else "held"
        yield at, None, rule, "rule_firing", "agent", {"turn": turn, "result": result}
    yield at, chat, turn, "turn", "agent", record
    yield at, None, None, "usage", "agent", {"model": "silent/model", "purpose": "turn", **usage}
    if chance.random() < 0.02 + 0.15 * (1 - age) ** 2:
        yield at, chat, turn, "corrected", "owner", {}


def write_files(home: Path, model_port: int) -> None:
    (home / "config.toml").write_text(
        "model = 'silent/model'\nembeddings = 'none'\n"
        f"[providers.silent]\nbase_url = 'http://127.0.0.1:{model_port}/v1'\n"
    )
    files = {"SOUL.md": "A patient assistant.\n"}
    for rule in range(RULES):
        files[f"rules/experience/rule-{rule}.md"] = f"Mind point {rule} of the style guide.\n"
    files["memory/MEMORY.md"] = "".join(f"- Shelf {n} holds box {n}.\n" for n in range(FACTS))
    for day in range(DAYS):
        date = time.strftime("%Y-%m-%d", time.localtime(time.time() - day * 86400))
        files[f"memory/{date}.md"] = f"- We went through the {TOPICS[day % len(TOPICS)]}.\n"
    for name, text in files.items():
        path = home / "agents/main" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


def write_history(database: sqlite3.Connection, turns: int) -> None:
    chance, now = random.Random(1), int(time.time() * 1000)
    # No model answers here, so work that needs one is paused.
    events: list[Event] = [(now, None, None, "paused", "owner", {"paused": True})]
    for number in range(turns):
        at = now - (turns - number) * DAYS * 86_400_000 // turns
        events.extend(events_of(number, at, number / turns, chance))
    with database:
        database.executemany(
            "INSERT INTO journal (agent, at, conversation, subject, kind, origin, data) "
            "VALUES ('main', ?, ?, ?, ?, ?, ?)",
            ((*event[:-1], json.dumps(event[-1])) for event in events),
        )


@contextlib.contextmanager
def serving(binary: str, home: Path) -> Iterator[http.client.HTTPConnection]:
    environment = {"INGRAIN_HOME": str(home), "INGRAIN_TOKEN": TOKEN, "PATH": os.environ["PATH"]}
    command = [binary, "serve", "--listen", "127.0.0.1:0"]
    with subprocess.Popen(
        command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as server:
        try:
            assert server.stdout
            yield http.client.HTTPConnection(server.stdout.readline().strip().split("//")[1])
        finally:
            server.terminate()


def view(server: http.client.HTTPConnection, routes: list[str]) -> float:
    """In milliseconds."""
    began = time.perf_counter()
    for route in ["home", *routes]:
        server.request("GET", f"/console/api/{route}", None, {"Authorization": f"Bearer {TOKEN}"})
        response = server.getresponse()
        body = response.read()
        if response.status != 200:
            raise RuntimeError(f"{route}: {body.decode()}")
    return (time.perf_counter() - began) * 1000


def await_jobs(database: sqlite3.Connection) -> None:
    seen = None
    while seen != (seen := database.execute("SELECT SUM(last_event) FROM job_cursors").fetchone()):
        time.sleep(5)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", default="target/release/ingrain")
    parser.add_argument("--turns", type=int, default=100_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, socket.socket() as silent_model:
        home = Path(folder)
        silent_model.bind(("127.0.0.1", 0))
        write_files(home, silent_model.getsockname()[1])
        with serving(options.binary, home) as server:
            view(server, PAGES["rules"])
        database = sqlite3.connect(home / "ingrain.db", timeout=60)
        write_history(database, options.turns)
        with serving(options.binary, home) as server:
            print(f"Counting {options.turns} turns anew: {view(server, ['progress']):.0f} ms")
            view(server, [*PAGES["rules"], *PAGES["memory search"]])
            await_jobs(database)

        print("| Page | First view, ms | Median of 20 more, ms |\n|---|---|---|")
        for page, routes in PAGES.items():
            with serving(options.binary, home) as server:
                first, *later = [view(server, routes) for _ in range(21)]
            print(f"| {page} | {first:.1f} | {statistics.median(later):.1f} |")


if __name__ == "__main__":
    main()
