"""Real OpenClaw's gateway, through its HTTP API and through a Telegram bot."""

import json
import time
import urllib.request
from itertools import count
from pathlib import Path

from mocks import CORRECTION, RULE, Call, Json
from stage import Stage, free_port, is_listening, show

OWNER, STRANGER = 42, 7
TOKEN = "trial-token"


def settings(port: int, mocks: str) -> Json:
    provider = {
        "baseUrl": f"{mocks}/v1",
        "apiKey": "none",
        "api": "openai-completions",
        "models": [{"id": "host", "name": "host", "contextWindow": 200000}],
    }
    return {
        "update": {"checkOnStart": False},
        "telemetry": {"enabled": False},
        "discovery": {"mdns": {"mode": "off"}},
        "gateway": {
            "mode": "local",
            "bind": "loopback",
            "port": port,
            "auth": {"mode": "token", "token": TOKEN},
            "http": {"endpoints": {"chatCompletions": {"enabled": True}}},
        },
        "models": {"catalogRefresh": {"enabled": False}, "providers": {"mock": provider}},
        "memory": {"search": {"provider": "none"}},
        "agents": {
            "defaults": {"model": "mock/host", "skipBootstrap": True, "heartbeat": {"every": "0m"}}
        },
        "session": {"dmScope": "per-channel-peer"},
        "commands": {"ownerAllowFrom": [f"telegram:{OWNER}"]},
        "channels": {
            "telegram": {
                "botToken": "111:trial",
                "apiRoot": mocks,
                "dmPolicy": "allowlist",
                "allowFrom": [str(OWNER), str(STRANGER)],
            }
        },
        "plugins": {"allow": ["telegram"]},
    }


def run_trial(stage: Stage, modules: Path) -> None:
    mocks, port, ids = stage.mocks, free_port(), count(1)
    own = f"// A comment that must survive.\n{json.dumps(settings(port, mocks.url), indent=2)}\n"
    file = stage.write(".openclaw/openclaw.json", own)
    stage.run(["node", str(modules / "openclaw/scripts/postinstall-bundled-plugins.mjs")])
    stage.ingrain("attach", "openclaw")
    stage.ingrain("detach")
    show("`detach` restores openclaw.json", file.read_text() == own)
    stage.ingrain("attach", "openclaw")
    stage.start("openclaw", [str(modules / ".bin/openclaw"), "gateway", "run"])
    stage.wait_until(lambda: is_listening(port))

    def write_in_telegram(sender: int, text: str, reply: str) -> None:
        mocks.expect(reply)
        person, number = {"id": sender, "is_bot": False, "first_name": "Someone"}, next(ids)
        chat = {"id": sender, "type": "private"}
        message = {
            "message_id": number,
            "date": int(time.time()),
            "from": person,
            "chat": chat,
            "text": text,
        }
        mocks.updates.put({"update_id": number, "message": message})
        stage.wait_until(lambda: any(reply in sent for sent in mocks.sent))

    def converse(text: str, *answers: str | Call) -> str:
        mocks.expect(*answers)
        body = {
            "model": "openclaw",
            "user": f"talk{next(ids)}",
            "messages": [{"role": "user", "content": text}],
        }
        headers = {"Authorization": f"Bearer {TOKEN}", "Content-Type": "application/json"}
        url = f"http://127.0.0.1:{port}/v1/chat/completions"
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(
            urllib.request.Request(url, json.dumps(body).encode(), headers)
        ) as response:
            return str(json.load(response)["choices"][0]["message"]["content"])

    write_in_telegram(STRANGER, CORRECTION, "Noted.")
    show("a stranger's correction teaches nothing", stage.ingrain("rules", "list") == [])
    show("the skill is offered to the model", mocks.was_told("skills/ingrain/SKILL.md"))
    write_in_telegram(OWNER, CORRECTION, "Understood.")
    show("the owner's correction is in force before the reply to it", mocks.was_told(RULE))
    show("the receipt shows in the chat", any(f"Learned: {RULE}" in sent for sent in mocks.sent))

    reply = converse("Add express.", "Run npm install express.", "Run pnpm add express.")
    show("it reaches the prompt of the next conversation", RULE in json.dumps(mocks.requests[0]))
    show("an answer that breaks it is repaired", reply == "Run pnpm add express.")
    converse("Add react.", Call("exec", {"command": "echo npm install react"}), "I may not.")
    show("a call that breaks it does not run", mocks.was_told("Not run: it breaks"))
    show("both turns count as firings", stage.ingrain("rules", "why", "use-pnpm")["repaired"] == 2)
    converse("Remember that my dentist is Dr Okafor.", "Noted.")
    write_in_telegram(STRANGER, "Who is my dentist?", "I do not know.")
    show("a stranger's prompt has none of the owner's memory", not mocks.was_told("Okafor"))
    write_in_telegram(OWNER, "Who is my dentist?", "Let me see.")
    show("the owner's has it", mocks.was_told("Okafor"))
