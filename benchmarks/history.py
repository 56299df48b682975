"""Homes with a year of made-up history, written straight into the database."""

import contextlib
import http.client
import itertools
import json
import os
import random
import sqlite3
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

TOKEN = "benchmark"
DAYS = 365
DAY = 86_400_000
RULES = 40
FACTS = 300
TURNS_IN_A_CONVERSATION = 25
TOPICS = ["invoices", "backups", "travel", "recipes", "deploys", "contracts", "gardening", "taxes"]
NEEDS = ["autonomy", "closure", "coherence", "competence", "connection", "security"]
SECTIONS = ["identity", "tools", "message", "rules", "history"]
CONTEXT = {
    "window": 32768,
    "sections": [{"section": name, "tokens": 200, "items": 1} for name in SECTIONS],
}

# Conversation, subject, kind, origin and data.
Event = tuple[str | None, str | None, str, str, dict[str, Any]]
compact = json.JSONEncoder(separators=(",", ":")).encode


def sentences(chance: random.Random) -> list[str]:
    """Of invented words, a few of them common and most of them rare."""
    syllables = [a + b for a in "bdfgklmnprstvz" for b in "aeiou"]
    words = ["".join(chance.choices(syllables, k=3)) for _ in range(20_000)]
    weights = list(itertools.accumulate(1 / rank for rank in range(1, len(words) + 1)))
    return [" ".join(chance.choices(words, cum_weights=weights, k=10)) for _ in range(20_000)]


class Year:
    """The more turns, the more of everything else: each thing happens once in so many turns."""

    def __init__(self, database: sqlite3.Connection, turns: int) -> None:
        self.database, self.turns, self.chance = database, turns, random.Random(1)
        self.sentences = sentences(self.chance)
        self.number = self.at = 0

    def write(self) -> None:
        now = int(time.time() * 1000)
        for number in range(self.turns):
            self.number = number
            self.at = now - (self.turns - number) * DAYS * DAY // self.turns
            self.journal(self.turn())
            for every, events in [
                (3, self.drive_cycle),
                (50, self.upkeep),
                (100, self.task),
                (100, self.prediction),
                (1000, self.proposal),
            ]:
                if number % every == 0:
                    self.journal(events())
        self.at = now
        # No model answers in earnest here, so work that needs one is done, or paused.
        self.journal(iter([(None, None, "paused", "owner", {"paused": True})]))
        for stage, before in [("distilled", now), ("summarised", now - 30 * DAY)]:
            self.database.execute(
                "INSERT OR REPLACE INTO job_cursors "
                "SELECT 'main', ? || conversation, MAX(id) FROM journal "
                "WHERE kind = 'message' AND at <= ? GROUP BY conversation",
                (f"memory/{stage}/", before),
            )

    def journal(self, events: Iterator[Event]) -> None:
        self.database.executemany(
            "INSERT INTO journal (agent, at, conversation, subject, kind, origin, data) "
            "VALUES ('main', ?, ?, ?, ?, ?, ?)",
            [(self.at, *event[:-1], compact(event[-1])) for event in events],
        )

    def insert(self, table: str, **row: object) -> int | None:
        sql = f"INSERT INTO {table} (agent, {', '.join(row)}) VALUES ('main'{', ?' * len(row)})"
        return self.database.execute(sql, list(row.values())).lastrowid

    def prose(self, length: int) -> str:
        return ". ".join(self.chance.choices(self.sentences, k=length))

    def time(self) -> str:
        return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(self.at / 1000))

    def usage(self, purpose: str) -> dict[str, Any]:
        tokens = {"input": self.chance.randrange(700, 1500), "cached": 0, "output": 120}
        return {"model": "silent/model", "purpose": purpose, **tokens}

    def turn(self) -> Iterator[Event]:
        """Corrections and repairs grow rarer over the year. One rule fires in every turn."""
        number, chance, youth = self.number, self.chance, 1 - self.number / self.turns
        chat, turn = f"console_{number // TURNS_IN_A_CONVERSATION}", f"turn_{number}"
        ask = f"Check {chance.choice(TOPICS)} {number} {self.prose(1)}"
        yield chat, turn, "message", "owner", {"role": "user", "text": ask}
        steps = [{"tool": "read", "failed": False}] if number % 5 == 0 else []
        if steps:
            yield from self.tool_call(chat, turn)
        usage, rules = self.usage("turn"), ["rule-0", f"rule-{chance.randrange(1, RULES)}"]
        yield None, None, "usage", "agent", usage
        for rule in rules:
            result = "repaired" if chance.random() < 0.1 * youth else "held"
            yield None, rule, "rule_firing", "agent", {"turn": turn, "result": result}
        yield chat, turn, "message", "agent", {"role": "assistant", "text": self.prose(4)}
        record = {"outcome": "completed", "model": "silent/model", "channel": "console"}
        tokens = {name: usage[name] for name in ["input", "cached", "output"]}
        details = {"rules": rules, "steps": steps, "usage": tokens, "context": CONTEXT}
        yield chat, turn, "turn", "agent", {**record, **details}
        if chance.random() < 0.02 + 0.15 * youth**2:
            yield chat, turn, "corrected", "owner", {}
        if number % 100 == 1:
            rating = {"turn": turn, "rating": "up", "text": None, "expected": None}
            yield chat, turn, "feedback", "owner", rating
        if number % 200 == 2:
            yield chat, turn, "rule_taught", "owner", {}

    def tool_call(self, chat: str, turn: str) -> Iterator[Event]:
        call = {"id": "call", "name": "read", "arguments": '{"path":"notes.txt"}'}
        yield chat, turn, "message", "agent", {"role": "assistant", "text": "", "calls": [call]}
        yield None, None, "usage", "agent", self.usage("turn")
        if self.number % 100 == 0:
            asked = {"kind": "tool", "question": "Read notes.txt?"}
            decided = {"decision": '"allow_once"', "asked_at": self.at, "decided_at": self.at}
            empty = {"detail": "{}", "grant_key": "", "grant_hash": ""}
            approval = self.insert("approvals", conversation=chat, **asked, **decided, **empty)
            yield chat, None, "approval_asked", "agent", {"approval": approval, **asked}
        result = {"call_id": "call", "name": "read", "text": self.prose(10), "failed": False}
        yield chat, turn, "message", "outside", {"role": "tool", **result}

    def drive_cycle(self) -> Iterator[Event]:
        cycle = {"seed": self.number, "drags": [], "sensed": [], "triggers": [], "proposed": 0}
        yield None, None, "drive", "agent", {"event": "cycle", **cycle}
        levels = {"at": self.time(), "needs": dict.fromkeys(NEEDS, 2.0)}
        yield None, None, "drive_levels", "agent", levels

    def upkeep(self) -> Iterator[Event]:
        for purpose in ["distillation", "distillation", "summary", "summary", "reflection"]:
            yield None, "background_usage", "usage", "agent", self.usage(purpose)
        path = f"memory/{self.time()[:10]}.md"
        note = {"mark": str(self.number), "kind": "change", "author": "agent", "reason": "Notes"}
        operation = self.insert("file_operations", at=self.at, **note)
        self.insert("file_changes", operation=operation, path=path)
        yield None, None, "files_changed", "agent", {"operation": operation, "paths": [path]}
        turn = f"turn_{self.number}"
        signal = {"class": "error", "what": "a tool failed", "turns": [turn], "is_critical": False}
        yield None, f"signal {turn}", "signal", "agent", signal

    def task(self) -> Iterator[Event]:
        text = self.prose(1)
        what = {"id": 0, "status": "done", "text": text, "kind": "reminder", "source": "owner"}
        how = {"priority": "normal", "alone": True, "origin": "owner", "language": "en"}
        run = {"attempts": 0, "misses": 0, "after_event": 0, "questions": 0}
        when = {"starts_paused": False, "created_at": self.time(), "run": run}
        number = self.insert("intentions", status="done", data=json.dumps(what | how | when))
        changed = {"intention": number, "status": "done", "text": text}
        yield None, f"intention_{number}", "intention", "owner", changed
        yield None, None, "work_item", "agent", {"text": text, "result": "done", "evidence": []}

    def prediction(self) -> Iterator[Event]:
        said = {"context": self.chance.choice(TOPICS), "predicted": self.prose(1)}
        yield None, None, "prediction", "agent", said
        yield None, None, "reaction", "agent", {"text": self.prose(1)}
        yield None, None, "new_insight", "agent", {"text": self.prose(2)}

    def proposal(self) -> Iterator[Event]:
        name, rule = f"proposal_{self.number}", self.number // 1000 % RULES
        edit = {"path": f"rules/experience/rule-{rule}.md", "before": "A", "after": self.prose(2)}
        words = dict.fromkeys(["summary", "problem", "expected_effect"], self.prose(2))
        idea = {"source": "architect", "evidence": [], "edits": [edit], "origin": "agent", **words}
        yield None, name, "proposal", "agent", idea
        ending = {"stage": "dropped", "tally": {"wins": 0, "losses": 0}, "report": self.prose(2)}
        yield None, name, "proposal_step", "agent", {"step": "ended", **ending}


def write_config(home: Path, model_port: int) -> None:
    (home / "config.toml").write_text(
        "model = 'silent/model'\nembeddings = 'none'\n"
        f"[providers.silent]\nbase_url = 'http://127.0.0.1:{model_port}/v1'\n"
    )


def write_files(home: Path) -> None:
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


def environment(home: Path) -> dict[str, str]:
    """The user's own folder is the one around `home`."""
    names = {"HOME": home.parent, "INGRAIN_HOME": home, "INGRAIN_TOKEN": TOKEN}
    return {"PATH": os.environ["PATH"], **{name: str(value) for name, value in names.items()}}


@contextlib.contextmanager
def serving(binary: str, home: Path, **variables: str) -> Iterator[http.client.HTTPConnection]:
    command, env = [binary, "serve", "--listen", "127.0.0.1:0"], environment(home) | variables
    with subprocess.Popen(
        command, env=env, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as server:
        try:
            assert server.stdout
            yield http.client.HTTPConnection(server.stdout.readline().strip().split("//")[1])
        finally:
            server.terminate()


def await_jobs(database: sqlite3.Connection) -> None:
    seen = None
    while seen != (seen := database.execute("SELECT SUM(last_event) FROM job_cursors").fetchone()):
        time.sleep(10)


def build(binary: str, home: Path, turns: int) -> None:
    """Leaves `home` as a year would, with the background jobs caught up."""
    write_files(home)
    subprocess.run(
        [binary, "rules", "list"], env=environment(home), capture_output=True, check=True
    )
    with contextlib.closing(sqlite3.connect(home / "ingrain.db", timeout=60)) as database:
        database.execute("PRAGMA cache_size = -500000")
        with database:
            Year(database, turns).write()
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        with serving(binary, home):
            await_jobs(database)
