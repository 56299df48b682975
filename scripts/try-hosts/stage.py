"""A scratch HOME with Ingrain serving in it."""

import json
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from mocks import Json, Mocks

PATIENCE_SECONDS = 600


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Stage:
    def __init__(self, binary: Path) -> None:
        self.binary = str(binary)
        self.home = Path(tempfile.mkdtemp(prefix="try-hosts-")).resolve()
        self.mocks = Mocks()
        self.children: list[subprocess.Popen[bytes]] = []
        # What a host might still try to fetch goes to the mocks, which refuse it.
        proxies = dict.fromkeys(["HTTP_PROXY", "HTTPS_PROXY"], self.mocks.url)
        self.environment = proxies | {
            "NO_PROXY": "127.0.0.1,localhost",
            "NODE_USE_ENV_PROXY": "1",
            "DO_NOT_TRACK": "1",
            "HOME": str(self.home),
            "PATH": os.environ["PATH"],
        }

    def __enter__(self) -> "Stage":
        port = free_port()
        self.write(
            ".ingrain/config.toml",
            "model = 'mock/learner'\nembeddings = 'none'\nlanguage = 'en'\n"
            f"[server]\nlisten = '127.0.0.1:{port}'\n"
            f"[providers.mock]\nbase_url = '{self.mocks.url}/v1'\n",
        )
        self.start("ingrain", [self.binary, "serve"])
        self.wait_until(lambda: is_listening(port))
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        for child in self.children:
            if child.poll() is None:
                os.killpg(child.pid, signal.SIGKILL)
                child.wait()
        if failure:
            self.write("requests.json", json.dumps(self.mocks.requests, indent=1))
            print(f"The logs are in {self.home}")
        else:
            shutil.rmtree(self.home, ignore_errors=True)

    def write(self, path: str, text: str) -> Path:
        file = self.home / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
        return file

    def start(self, name: str, command: list[str]) -> None:
        with (self.home / f"{name}.log").open("wb") as log:
            child = subprocess.Popen(
                command,
                cwd=self.home,
                env=self.environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self.children.append(child)

    def run(self, command: list[str], folder: str = ".") -> str:
        ran = subprocess.run(
            command,
            cwd=self.home / folder,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=PATIENCE_SECONDS,
            check=False,
        )
        if ran.returncode:
            raise SystemExit(f"{command} failed:\n{ran.stderr}")
        return ran.stdout

    def ingrain(self, *arguments: str) -> Json:
        return json.loads(self.run([self.binary, *arguments, "--json"]))

    def wait_until(self, condition: Callable[[], object]) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not condition():
            if time.monotonic() > deadline or any(
                child.poll() is not None for child in self.children
            ):
                raise SystemExit("a program ended, or took too long")
            time.sleep(0.2)


def show(claim: str, holds: object) -> None:
    print(f"  {'ok' if holds else 'FAILED'}: {claim}", flush=True)
    if not holds:
        raise SystemExit(1)
