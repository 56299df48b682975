"""Tries real OpenClaw and Codex from npm beside Ingrain, on loopback, with a scripted model.

    python3 scripts/try-hosts/run.py --ingrain target/release/ingrain [openclaw] [codex]

Every trial has a HOME of its own. The Node on PATH must be one that OpenClaw accepts.
"""

import argparse
import subprocess
from pathlib import Path

import codex
import openclaw
from stage import Stage

TRIALS = {"openclaw": openclaw.run_trial, "codex": codex.run_trial}
PACKAGES = ["openclaw@2026.9.6", "@openai/codex@0.177.4"]


def install(folder: Path) -> Path:
    modules = folder / "node_modules"
    if not (modules / "openclaw").exists():
        quietly = ["--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier"]
        subprocess.run(["npm", "install", "--prefix", str(folder), *quietly, *PACKAGES], check=True)
    return modules


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument(
        "hosts", nargs="*", metavar="HOST", help="openclaw or codex; by default both"
    )
    parser.add_argument("--ingrain", type=Path, default=Path("target/release/ingrain"))
    parser.add_argument("--install-in", type=Path, default=Path("target/hosts"))
    arguments = parser.parse_args()
    if unknown := set(arguments.hosts) - set(TRIALS):
        parser.error(f"unknown host {unknown.pop()}")
    modules = install(arguments.install_in.resolve())
    for host in arguments.hosts or TRIALS:
        print(host, flush=True)
        with Stage(arguments.ingrain.resolve()) as stage:
            TRIALS[host](stage, modules)


if __name__ == "__main__":
    main()
