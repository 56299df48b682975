#!/usr/bin/env python3
"""Times `ingrain drive cycle` as a whole process, with a small and a large workspace.

cargo build --release && python3 benchmarks/cycle.py

Every timed cycle proposes actions, and so takes the gate's baseline of the workspace.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

RELEASE = Path(__file__).resolve().parent.parent / "target/release/ingrain"
RUNS = 21
NOTE = "- [ ] Task {0}\n" + "A line of an ordinary note, number {0}.\n" * 25
ALWAYS_ACT = "".join(f"levels.'{level}'.base = 100\n" for level in ("1.0", "1.5", "2.0"))


def median_ms(program: Path, files: int) -> float:
    # /tmp is often held in memory, where a durable write would cost nothing.
    with tempfile.TemporaryDirectory(dir="/var/tmp") as home:
        agent = Path(home, "agents/main")
        for number in range(files):
            note = agent / f"workspace/{number // 100}/{number}.md"
            note.parent.mkdir(parents=True, exist_ok=True)
            note.write_text(NOTE.format(number))
        (agent / "needs.toml").write_text(ALWAYS_ACT + "actions.summarise.when = 'always'\n")
        environment = {"PATH": os.environ["PATH"], "INGRAIN_HOME": home}

        def drive(*arguments: str) -> bytes:
            return subprocess.check_output([program, "drive", *arguments], env=environment)

        drive("status")
        times: list[float] = []
        while len(times) < RUNS:
            began = time.perf_counter()
            report = drive("cycle", "--json")
            elapsed = time.perf_counter() - began
            actions = json.loads(report)["actions"]
            if actions:
                times.append(elapsed * 1000)
            for action in actions:
                drive("gate", "defer", str(action["id"]), "--reason", "timing")
        return statistics.median(times)


if __name__ == "__main__":
    binary = Path(sys.argv[1]) if len(sys.argv) > 1 else RELEASE
    for count in (10, 10_000):
        print(f"{count:>6} files: {median_ms(binary, count):.1f} ms, median of {RUNS}")
