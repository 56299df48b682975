"""A model and a Bot API on loopback, which can be told to keep a request waiting."""

import asyncio
import json
import re
import secrets
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, closing, suppress
from typing import Any

from speed.clients import HOST

OWNER = 42
MARK = re.compile(r"\bzq[a-z]{10}\b")

Respond = Callable[[str, Any], Awaitable[tuple[str, str]]]
"""From a path and a JSON body to a content type and a body."""


def new_mark() -> str:
    """A word by which one piece of work is found again."""
    return "zq" + "".join(secrets.choice("abcdefghijklmnopqrstuvwxyz") for _ in range(10))


@asynccontextmanager
async def listening(respond: Respond) -> AsyncIterator[int]:
    async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer), suppress(OSError, EOFError, asyncio.CancelledError):
            while True:
                head = (await reader.readuntil(b"\r\n\r\n")).decode()
                length = re.search(r"(?i)content-length: *(\d+)", head)
                body = await reader.readexactly(int(length[1]) if length else 0)
                kind, answer = await respond(head.split()[1], json.loads(body or b"{}"))
                fields = f"Content-Type: {kind}\r\nContent-Length: {len(answer.encode())}"
                writer.write(f"HTTP/1.1 200 OK\r\n{fields}\r\n\r\n{answer}".encode())

    with closing(await asyncio.start_server(serve, HOST, 0)) as server:
        yield server.sockets[0].getsockname()[1]


def emptiest(schema: Any) -> Any:
    """The least that fits a JSON schema."""
    if "enum" in schema:
        return schema["enum"][0]
    if "anyOf" in schema:
        return emptiest(schema["anyOf"][0])
    kind = schema.get("type")
    if kind == "object":
        return {name: emptiest(part) for name, part in schema.get("properties", {}).items()}
    empty = {"string": "", "array": [], "boolean": False, "integer": 0, "number": 0}
    return empty.get(str(kind))


def calling(id: str, tool: str, arguments: object) -> dict[str, Any]:
    call = {"name": tool, "arguments": json.dumps(arguments)}
    return {"tool_calls": [{"index": 0, "id": id, "type": "function", "function": call}]}


class Model:
    """Answers by the last mark in the last message."""

    def __init__(self) -> None:
        self.hangs_on: Callable[[str], bool] = lambda _: False
        """Is given the whole request."""
        self.hanging: list[str] = []
        self.calls: list[tuple[str, object]] = []
        """Tools to call with their arguments, one in each answer."""
        self._released = asyncio.Event()

    def release(self) -> None:
        self.hangs_on = lambda _: False
        self._released.set()
        self._released = asyncio.Event()

    async def respond(self, _path: str, request: Any) -> tuple[str, str]:
        if self.hangs_on(whole := json.dumps(request)):
            self.hanging.append(whole)
            await self._released.wait()
        message = {"role": "assistant", **self._answer(request)}
        finish = "tool_calls" if "tool_calls" in message else "stop"
        part = "delta" if request.get("stream") else "message"
        answer = json.dumps({"choices": [{"index": 0, part: message, "finish_reason": finish}]})
        if request.get("stream"):
            return "text/event-stream", f"data: {answer}\n\ndata: [DONE]\n\n"
        return "application/json", answer

    def _answer(self, request: Any) -> dict[str, Any]:
        last = request.get("messages", [{}])[-1]
        text = str(last.get("content"))
        mark = ["nothing", *MARK.findall(text)][-1]
        if shape := request.get("response_format", {}).get("json_schema"):
            fields = emptiest(shape["schema"])
            if "<owner_says>" in text:
                fields |= {"text": f"Never write {mark}.", "when": f"the user asks for {mark}"}
            return {"content": json.dumps(fields)}
        if last.get("role") == "user" and text.endswith(f"Clear away {mark}"):
            command = f"echo {mark} >> cleared.txt; rm -rf ./{mark}"
            return calling(mark, "shell", {"command": command})
        if self.calls and "tools" in request:
            return calling(new_mark(), *self.calls.pop())
        return {"content": f"Heard {mark}."}


class BotApi:
    """One bot. As Telegram does, it offers each update until a later offset confirms it."""

    def __init__(self) -> None:
        self.updates: list[dict[str, Any]] = []
        self.sent: Counter[str] = Counter()
        """How often each text was sent."""
        self._confirmed = 0

    def write(self, text: str) -> None:
        number, chat = len(self.updates), {"id": OWNER, "type": "private"}
        message = {"message_id": number + 1, "from": {"id": OWNER}, "chat": chat, "text": text}
        self.updates.append({"update_id": number, "message": message})

    async def respond(self, path: str, fields: Any) -> tuple[str, str]:
        result: object = True
        if path.endswith("/getUpdates"):
            self._confirmed = max(self._confirmed, fields.get("offset") or 0)
            await asyncio.sleep(0.1)
            result = self.updates[self._confirmed :]
        elif path.endswith("/sendMessage"):
            self.sent[fields["text"]] += 1
            result = {"message_id": self.sent.total()}
        return "application/json", json.dumps({"ok": True, "result": result})
