#!/usr/bin/env python3
"""Prints crates/ingrain/hot-code.txt: the functions that a server runs to start, then to answer.

It needs valgrind, which knows no AVX-512, and a binary with its symbols:

    export RUSTFLAGS="-C target-cpu=x86-64-v3" CARGO_PROFILE_RELEASE_STRIP=false
    cargo build --release --workspace
    target/bench-venv/bin/python benchmarks/hot_code.py > crates/ingrain/hot-code.txt
"""

import argparse
import asyncio
import re
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Mapping, Set
from dataclasses import replace
from pathlib import Path

from speed.programs import Bench, Program, serving
from speed.turns import Timer

# A line of the list is worth this many bytes of cold code that a shorter prefix would bring along.
BYTES_A_LINE = 4096
LONGEST_PREFIX = 200
BACKGROUND_SECONDS = 8
BUILD_HASH = re.compile(r"17h[0-9a-f]{16}E.*")
NAME_PART = re.compile(r"\d*[A-Za-z_]+|\$\w+\$|.")


def stem(name: str) -> str:
    """The start of a mangled name, without the hash that differs between builds."""
    return BUILD_HASH.sub("17h", name)[:LONGEST_PREFIX]


def code_sizes(binary: Path) -> dict[str, int]:
    """Bytes of Rust code under each stem. Each C library's code already lies together."""
    sizes: dict[str, int] = defaultdict(int)
    listing = subprocess.check_output(["nm", "--print-size", "--size-sort", binary], text=True)
    for _, size, kind, name in map(str.split, listing.splitlines()):
        if kind in "tT" and name.startswith(("_ZN", "_R")):
            sizes[stem(name)] += int(size, 16)
    return sizes


async def functions_run(server: Program, timer: Timer | None) -> set[str]:
    profile = server.home / "callgrind.out"
    tracer = ["valgrind", "--tool=callgrind", "--demangle=no", f"--callgrind-out-file={profile}"]
    async with serving(replace(server, serve=[*tracer, *server.serve])):
        if timer:
            await timer.conversation_ms(server)
        await asyncio.sleep(BACKGROUND_SECONDS)
    names = re.findall(r"^c?fn=\(\d+\) ([^'\n]+)", profile.read_text(), re.MULTILINE)
    return set(map(stem, names))


def cover(sizes: Mapping[str, int], hot: Set[str], prefix: str = "") -> tuple[int, list[str]]:
    """The cheapest prefixes that take in the hot names among `sizes`, with their cost."""
    if not any(name in hot for name in sizes):
        return 0, []
    whole = BYTES_A_LINE + sum(size for name, size in sizes.items() if name not in hot), [prefix]
    branches: dict[str, dict[str, int]] = defaultdict(dict)
    for name, size in sizes.items():
        if not (part := NAME_PART.match(name, len(prefix))):
            return whole
        branches[name[: part.end()]][name] = size
    covers = [cover(names, hot, longer) for longer, names in sorted(branches.items())]
    split = sum(cost for cost, _ in covers), [line for _, lines in covers for line in lines]
    return min(whole, split, key=lambda option: option[0])


async def list_hot_code(bench: Bench) -> None:
    sizes = code_sizes(bench.ingrain_binary)
    async with serving(model := bench.model()):
        for timer in (None, await Timer.expecting(model)):
            _, prefixes = cover(sizes, await functions_run(bench.ingrain(model), timer))
            print(*prefixes, sep="\n")
            sizes = {
                name: size for name, size in sizes.items() if not name.startswith((*prefixes,))
            }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ingrain", type=Path, default="target/release/ingrain")
    parser.add_argument("--model-server", type=Path, default="target/release/instant-model")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(options.ingrain.resolve(), options.model_server.resolve(), Path(folder))
        asyncio.run(list_hot_code(bench))


if __name__ == "__main__":
    main()
