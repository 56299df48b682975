#!/usr/bin/env python3
"""Times the embedded chat model through the API: a follow-up's first token, and the rest."""

import argparse
import http.client
import json
import statistics
import tempfile
import time
import uuid
from pathlib import Path

from history import TOKEN, serving

OPENINGS = ["Tell me a story about a fox.", "Describe a harbour.", "Explain how bread rises."]
FOLLOW_UPS = ["Go on.", "Add some more detail.", "Now tell it another way."]
REPLY_TOKENS = 128


def turn(server: http.client.HTTPConnection, conversation: str, text: str) -> tuple[float, float]:
    """The seconds until the first words, and the tokens a second from there to the last."""
    body = {
        "messages": [{"role": "user", "content": text}],
        "max_tokens": REPLY_TOKENS,
        "stream": True,
        "stream_options": {"include_usage": True},
    }
    headers = {
        "Authorization": f"Bearer {TOKEN}",
        "X-Conversation-Id": conversation,
        "X-Ingrain-Notices": "field",
    }
    began, arrivals, tokens = time.perf_counter(), [], 0
    server.request("POST", "/v1/chat/completions", json.dumps(body), headers)
    for line in server.getresponse():
        if line.startswith(b"data: {"):
            chunk = json.loads(line.removeprefix(b"data: "))
            if any(choice["delta"].get("content") for choice in chunk["choices"]):
                arrivals.append(time.perf_counter())
            tokens = (chunk.get("usage") or {}).get("completion_tokens", tokens)
    return arrivals[0] - began, (tokens - 1) / (arrivals[-1] - arrivals[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", default="target/release/ingrain")
    parser.add_argument("--cache", default=str(Path.home() / ".cache/ingrain/models"))
    options = parser.parse_args()
    follow_ups = []
    with (
        tempfile.TemporaryDirectory() as home,
        serving(options.binary, Path(home), INGRAIN_CACHE=options.cache) as server,
    ):
        for opening in OPENINGS:
            conversation = str(uuid.uuid4())
            turn(server, conversation, opening)
            follow_ups += [turn(server, conversation, text) for text in FOLLOW_UPS]
    first, rate = (statistics.median(figures) for figures in zip(*follow_ups, strict=True))
    print(f"Medians of {len(follow_ups)}: first token in {first:.2f} s, then {rate:.1f} a second")


if __name__ == "__main__":
    main()
