"""Times the shared event log over HTTP, in a scratch home: pages of a long log, then writes.

INGRAIN_DATABASE_URL is ignored; --database names an empty PostgreSQL database to use.
"""

import argparse
import http.client
import json
import os
import statistics
import subprocess
import tempfile
import time
import urllib.parse
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from search import TOKEN, connect

HEADERS = {"Authorization": f"Bearer {TOKEN}"}
FIRST_SECOND = 1_600_000_000
AGENTS = 10
COMMON_TYPES = ["prediction", "prediction_error", "uncertainty", "new_insight", "reaction"]
READS = 100


def call(server: http.client.HTTPConnection, path: str, body: object = None) -> bytes:
    method, payload = ("GET", None) if body is None else ("POST", json.dumps(body).encode())
    server.request(method, f"/consciousness/{path}", payload, HEADERS)
    response = server.getresponse()
    text = response.read()
    if response.status != 200:
        raise RuntimeError(text.decode())
    return text


def event(number: int) -> dict[str, Any]:
    """One in 100,000 is of a rare agent and a rare type, which a scan would take long to find."""
    is_rare = number % 100_000 == 0
    return {
        "ts": FIRST_SECOND + number,
        "agent_id": "rare" if is_rare else f"agent{number % AGENTS}",
        "type": "identity_shift" if is_rare else COMMON_TYPES[number // AGENTS % len(COMMON_TYPES)],
        "data": {"context": f"case {number}", "predicted": number},
    }


def writes_a_second(port: int, clients: int, seconds: float) -> float:
    def write(client: int) -> int:
        server, written = connect(port), 0
        while time.perf_counter() < began + seconds:
            call(server, "event", event(1 + client + written * clients))
            written += 1
        return written

    began = time.perf_counter()
    with ThreadPoolExecutor(clients) as pool:
        return sum(pool.map(write, range(clients))) / (time.perf_counter() - began)


def time_pages(server: http.client.HTTPConnection, events: int) -> None:
    middle = {"after": f"evt_{events // 2}"}
    filters: list[dict[str, object]] = [
        {},
        {"order": "desc"},
        {**middle},
        {**middle, "agent_id": "agent3"},
        {**middle, "type": "reaction"},
        {**middle, "agent_id": "agent3", "type": "reaction"},
        {"agent_id": "rare"},
        {"type": "identity_shift"},
        {"agent_id": "agent3", "type": "identity_shift"},
        {"after": FIRST_SECOND + events // 2},
        {"after": FIRST_SECOND + events // 2, "agent_id": "agent3"},
    ]
    for chosen in filters:
        query, times, page = urllib.parse.urlencode(chosen), [], b""
        for _ in range(READS):
            began = time.perf_counter()
            page = call(server, f"events?{query}")
            times.append(1000 * (time.perf_counter() - began))
        median, p95 = statistics.median(times), statistics.quantiles(times, n=20)[-1]
        found = len(json.loads(page)["events"])
        print(f"page of {found:3}: median {median:4.1f} ms, p95 {p95:4.1f} ms  ?{query}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ingrain", nargs="?", default="target/release/ingrain")
    parser.add_argument("--events", type=int, default=1_000_000)
    parser.add_argument("--clients", type=int, default=16)
    parser.add_argument("--seconds", type=float, default=5)
    parser.add_argument("--database", default="", help="a postgres:// URL")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        Path(home, "config.toml").write_text('embeddings = "none"\n')
        environment = {
            name: it for name, it in os.environ.items() if not name.startswith("INGRAIN_")
        }
        environment.update(
            INGRAIN_HOME=home, INGRAIN_TOKEN=TOKEN, INGRAIN_DATABASE_URL=options.database
        )
        lines = Path(home, "events.jsonl")
        with lines.open("w") as file:
            file.writelines(json.dumps(event(number)) + "\n" for number in range(options.events))
        began = time.perf_counter()
        subprocess.run([options.ingrain, "import", "events", lines], env=environment, check=True)
        print(f"the import took {time.perf_counter() - began:.1f} s")
        # Listing predictions scores the imported ones, which the server would do while it is timed.
        for agent in range(AGENTS):
            listing = [options.ingrain, "predictions", "--agent", f"agent{agent}"]
            subprocess.run(listing, env=environment, check=True, capture_output=True)
        command = [options.ingrain, "serve", "--listen", "127.0.0.1:0", "--json"]
        with subprocess.Popen(
            command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
        ) as process:
            try:
                address = next(line for line in process.stdout or [] if "http://" in line)
                port = int(address.rsplit(":", 1)[1].strip('",\n'))
                time_pages(connect(port), options.events)
                rate = writes_a_second(port, options.clients, options.seconds)
                print(f"{rate:.0f} durable writes a second from {options.clients} clients")
            finally:
                process.terminate()


if __name__ == "__main__":
    main()
