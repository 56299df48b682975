"""One loopback server that plays the hosts' model, Ingrain's model and Telegram."""

import json
import queue
import sys
import threading
import time
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Json = Any

CORRECTION = "From now on, use pnpm, never npm."
RULE = "Use pnpm and never npm for packages."
STUDY = dict.fromkeys(["when", "unless", "repeats", "contradicts"], "") | {
    "kind": "rule",
    "text": RULE,
    "corrects_reply": False,
    "category": "data",
    "checks": ["forbid: [npm install]"],
    "request": "Add react",
    "breaking_reply": "npm install react",
    "good_reply": "pnpm add react",
}
BOT = {"id": 111, "is_bot": True, "first_name": "Trial", "username": "trial_bot"}


@dataclass
class Call:
    name: str
    arguments: dict[str, str]


class Mocks(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script: list[str | Call] = []
        self.requests: list[Json] = []
        self.updates: queue.Queue[Json] = queue.Queue()
        self.sent: list[str] = []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def handle_error(self, request: Any, client_address: Any) -> None:
        # A host that is stopped leaves its long poll behind.
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)

    def expect(self, *answers: str | Call) -> None:
        """Sets what the host's model says next, and forgets what it was asked."""
        self.script, self.requests, self.sent = list(answers), [], []

    def was_told(self, words: str) -> bool:
        return words in json.dumps(self.requests)

    def next_answer(self, request: Json) -> str | Call:
        if request["model"] == "learner":
            return json.dumps(STUDY) if "<owner_says>" in json.dumps(request) else "{}"
        # A request with no tools is the host's own errand, such as a title.
        if not request.get("tools"):
            return "Trial"
        self.requests.append(request)
        return self.script.pop(0) if self.script else "Fine."

    def telegram(self, method: str, request: Json) -> Json:
        if method == "getUpdates":
            try:
                return [self.updates.get(timeout=1)]
            except queue.Empty:
                return []
        if method in ("sendMessage", "editMessageText"):
            self.sent.append(request["text"])
            return {
                "message_id": len(self.sent),
                "date": int(time.time()),
                "chat": {"id": request["chat_id"]},
            }
        return {"getMe": BOT, "getWebhookInfo": {"url": ""}}.get(method, True)


def completion(answer: str | Call) -> tuple[Json, str]:
    if isinstance(answer, str):
        return {"role": "assistant", "content": answer}, "stop"
    function = {"name": answer.name, "arguments": json.dumps(answer.arguments)}
    call = {"index": 0, "id": "call1", "type": "function", "function": function}
    return {"role": "assistant", "tool_calls": [call]}, "tool_calls"


def response_item(answer: str | Call) -> Json:
    if isinstance(answer, str):
        return {
            "type": "message",
            "role": "assistant",
            "content": [{"type": "output_text", "text": answer}],
        }
    return {
        "type": "function_call",
        "call_id": "call1",
        "name": answer.name,
        "arguments": json.dumps(answer.arguments),
    }


class Handler(BaseHTTPRequestHandler):
    server: Mocks

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        if self.path.startswith("/bot"):
            self.send_json(
                {"ok": True, "result": self.server.telegram(self.path.rsplit("/")[-1], request)}
            )
        elif self.path == "/v1/responses":
            item = response_item(self.server.next_answer(request))
            done = {"type": "response.completed", "response": {"id": "trial"}}
            self.send_events([{"type": "response.output_item.done", "item": item}, done])
        elif self.path == "/v1/chat/completions":
            message, finish = completion(self.server.next_answer(request))
            if request.get("stream"):
                choices = [
                    {"index": 0, "delta": message},
                    {"index": 0, "delta": {}, "finish_reason": finish},
                ]
                self.send_events(
                    [{"id": "trial", "choices": [choice]} for choice in choices], "data: [DONE]\n\n"
                )
            else:
                self.send_json(
                    {"choices": [{"index": 0, "message": message, "finish_reason": finish}]}
                )
        else:
            self.send_error(404)

    def do_GET(self) -> None:
        self.do_POST()

    def send_json(self, body: Json) -> None:
        self.send_text("application/json", json.dumps(body))

    def send_events(self, events: list[Json], end: str = "") -> None:
        self.send_text(
            "text/event-stream", "".join(f"data: {json.dumps(event)}\n\n" for event in events) + end
        )

    def send_text(self, kind: str, text: str) -> None:
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, format: str, *args: object) -> None:
        """Stays quiet."""
