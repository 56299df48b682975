"""The real Codex CLI, one `codex exec` for each conversation."""

import json
import subprocess
from pathlib import Path

from mocks import CORRECTION, RULE, Call, Json
from stage import Stage, show

CONFIG = """
model = "host"
model_provider = "mock"
check_for_update_on_startup = false
web_search = "disabled"
analytics.enabled = false
feedback.enabled = false

[features]
apps = false
plugins = false
remote_plugin = false
daemon_auto_start = false
daemon_updates = false
model_catalog_lookup = false

[model_providers.mock]
name = "mock"
base_url = "{url}/v1"
wire_api = "responses"
"""


def approvals(stage: Stage, codex: str) -> str:
    """What approving the hooks in `/hooks` adds to config.toml."""
    with subprocess.Popen(
        [codex, "app-server"],
        env=stage.environment,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    ) as server:

        def ask(method: str, params: Json) -> Json:
            assert server.stdin and server.stdout
            server.stdin.write(
                json.dumps({"id": method, "method": method, "params": params}).encode() + b"\n"
            )
            server.stdin.flush()
            return next(
                answer for answer in map(json.loads, server.stdout) if answer.get("id") == method
            )["result"]

        ask("initialize", {"clientInfo": {"name": "try-hosts", "version": "1"}})
        hooks = ask("hooks/list", {"cwds": [str(stage.home)]})["data"][0]["hooks"]
    return "".join(
        f'[hooks.state."{hook["key"]}"]\ntrusted_hash = "{hook["currentHash"]}"\n' for hook in hooks
    )


def run_trial(stage: Stage, modules: Path) -> None:
    codex, mocks = str(modules / ".bin/codex"), stage.mocks
    config = stage.write(".codex/config.toml", CONFIG.format(url=mocks.url))
    stage.write("shop/package.json", "{}")
    stage.ingrain("attach", "codex")
    config.write_text(config.read_text() + approvals(stage, codex))

    def converse(prompt: str, *answers: str | Call) -> str:
        mocks.expect(*answers)
        return stage.run([codex, "exec", "--skip-git-repo-check", prompt], "shop")

    converse("Add lodash.", "Run npm install lodash.")
    show(
        "before the correction, no rule is in the prompt",
        mocks.requests and not mocks.was_told(RULE),
    )
    converse(CORRECTION, "Understood.")
    show("the correction is in force before the reply to it", mocks.was_told(RULE))
    call = Call("exec_command", {"cmd": "echo npm install express"})
    reply = converse("Add express.", call, "Run npm install express.", "Run pnpm add express.")
    show("it reaches the prompt of the next conversation", RULE in json.dumps(mocks.requests[0]))
    show("a call that breaks it does not run", mocks.was_told("Not run: it breaks"))
    show("an answer that breaks it is repaired", reply.strip() == "Run pnpm add express.")
    show("the turn counts as a firing", stage.ingrain("rules", "why", "use-pnpm")["repaired"] == 1)
    stage.ingrain("detach")
    converse("Add react.")
    show(
        "after `detach` the rule is gone from the prompt",
        mocks.requests and not mocks.was_told(RULE),
    )
