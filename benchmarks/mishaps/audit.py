"""Holds what is stored against what was acknowledged."""

import json
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from typing import Any

from mishaps.load import Ledger, call
from mishaps.mocks import MARK
from mishaps.stage import command, expect, until
from speed.programs import Program

DOUBT = "may or may not have taken effect"

Journal = defaultdict[str, list[Any]]
"""Events by their kind."""


async def journal_of(node: Program) -> Journal:
    journal: Journal = defaultdict(list)
    for event in map(json.loads, (await command(node, "export", "journal")).splitlines()):
        journal[event["kind"]].append(event)
    return journal


def repeated(marks: Iterable[str]) -> list[str]:
    return [mark for mark, count in Counter(marks).items() if count > 1]


def of_turns(ledger: Ledger, journal: Journal) -> Iterator[str]:
    outcomes = {event["subject"]: event["data"]["outcome"] for event in journal["turn"]}
    said = [(event["subject"], event["data"].get("text", "")) for event in journal["message"]]
    asked = [(text.split()[-1], turn) for turn, text in said if text.startswith("Tell me about")]
    stored, answered = set(asked), {turn for turn, text in said if text.startswith("Heard")}
    for mark, turn in ledger.turns.items():
        if (mark, turn) not in stored or outcomes.get(turn) != "completed":
            yield f"the turn {turn} is lost"
    for _, turn in asked:
        if turn not in outcomes or (outcomes[turn] == "completed" and turn not in answered):
            yield f"the turn {turn} is half stored"
    yield from (f"{mark} was said twice" for mark in repeated(mark for mark, _ in asked))


def of_events(ledger: Ledger, journal: Journal) -> Iterator[str]:
    stored = {f"evt_{event['id']}": event["data"]["mark"] for event in journal["reaction"]}
    yield from (f"{id} is lost" for mark, id in ledger.events.items() if stored.get(id) != mark)
    yield from (f"the event {mark} is there twice" for mark in repeated(stored.values()))


def of_rules(ledger: Ledger, journal: Journal, listed: Any, node: Program) -> Iterator[str]:
    yield from (f"a rule's file is faulty: {problem}" for problem in listed["problems"])
    marks = [mark for rule in listed["rules"] for mark in MARK.findall(rule["text"])]
    yield from (f"the rule {mark} is lost" for mark in ledger.rules.difference(marks))
    yield from (f"the rule {mark} was learned twice" for mark in repeated(marks))
    born = {f"{event['subject']}.md" for event in journal["rule_born"]}
    files = {file.name for file in (node.home / "agents/main/rules/experience").glob("[!.]*")}
    yield from (f"{name} has a file or a birth, but not both" for name in born ^ files)


def calls_run(nodes: Sequence[Program]) -> Counter[str]:
    records = (node.home / "agents/main/workspace/cleared.txt" for node in nodes)
    return Counter(mark for file in records if file.exists() for mark in file.read_text().split())


def of_approvals(
    ledger: Ledger, journal: Journal, approvals: Any, nodes: Sequence[Program]
) -> Iterator[str]:
    status = {approval["id"]: approval["status"] for approval in approvals}
    allowed = {it["detail"]["calls"][0]["id"] for it in approvals if it["status"] == "allowed"}
    ran = calls_run(nodes)
    yield from (f"approval {id} is lost" for id in set(ledger.questions.values()) - set(status))
    for mark, decision in ledger.decisions.items():
        wanted = ("denied", 0) if decision == "deny" else ("allowed", 1)
        if (found := (status.get(ledger.questions[mark]), ran[mark])) != wanted:
            yield f"the call {mark} should be {wanted}, and is {found}"
    yield from (f"the call {mark} ran twice" for mark in repeated(ran.elements()))
    yield from (f"the call {mark} ran unapproved" for mark in set(ran) - allowed)
    decided = {id for id in status if status[id] != "pending"}
    for kind, ids in (("approval_asked", set(status)), ("approval_decided", decided)):
        for id in ids ^ {event["data"]["approval"] for event in journal[kind]}:
            yield f"approval {id} and its {kind} event disagree"


def of_database(node: Program) -> Iterator[str]:
    if "INGRAIN_DATABASE_URL" not in node.env:
        with closing(sqlite3.connect(node.home / "ingrain.db")) as database:
            yield from (row for (row,) in database.execute("PRAGMA integrity_check") if row != "ok")


async def audit(ledger: Ledger, node: Program, *others: Program) -> None:
    """`node` must be serving, with no load. Calls may also have run on the `others`."""
    rules = await call(node, "GET /v1/agents/main/rules")
    approvals = (await call(node, "GET /v1/approvals?all=true"))["approvals"]
    journal = await journal_of(node)
    faults = [
        *of_turns(ledger, journal),
        *of_events(ledger, journal),
        *of_rules(ledger, journal, rules, node),
        *of_approvals(ledger, journal, approvals, [node, *others]),
        *of_database(node),
    ]
    expect(not faults, f"{len(faults)} faults: {'; '.join(faults[:10])}")

    marks = list(ledger.turns)
    sample = marks[:: -max(1, len(marks) // 20)]

    async def are_found() -> bool:
        route = "GET /v1/agents/main/memory/search?q="
        return all([mark in str((await call(node, route + mark))["results"]) for mark in sample])

    await until("search finds the turns", are_found)


async def answers_carried_through(node: Program, *others: Program) -> str:
    """Waits until each stored answer has ended its turn. A call that was allowed must then have
    run, unless the owner was told that it was cut short."""
    journal: Journal = defaultdict(list)

    async def are_accounted_for() -> bool:
        journal.update(await journal_of(node))
        answers = {it["conversation"]: it["data"]["decision"] for it in journal["approval_decided"]}
        ended = {it["conversation"] for it in journal["turn"] if it["data"]["outcome"] != "waiting"}
        allowed = {mark for mark, decision in answers.items() if decision != "deny"}
        return set(answers) <= ended and allowed <= set(calls_run([node, *others])) | told(DOUBT)

    def told(words: str) -> set[str]:
        texts = (it["data"]["text"] for it in journal["announcement"])
        return {mark for text in texts if words in text for mark in MARK.findall(text)}

    await until("each answer is carried through", are_accounted_for)
    return (
        f"{len(told('I was interrupted'))} answers taken over, {len(told(DOUBT))} of them in doubt"
    )
