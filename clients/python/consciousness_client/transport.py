"""JSON over HTTP, with the token."""

from __future__ import annotations

import ipaddress
import json
import os
from contextlib import contextmanager
from http.client import HTTPException, HTTPResponse
from pathlib import Path
from typing import Any, Iterator, Mapping
from urllib.error import HTTPError
from urllib.parse import urlencode, urlsplit
from urllib.request import ProxyHandler, Request, build_opener


class ConsciousnessError(Exception):
    """The server refused a request, or could not be reached, and then `status` is None."""

    def __init__(self, message: str, status: int | None = None, type: str | None = None) -> None:
        super().__init__(message)
        self.status = status
        self.type = type


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def token_for(host: str) -> str:
    """The token file is this machine's owner's, and goes to no other machine."""
    token = os.environ.get("INGRAIN_TOKEN", "").strip()
    if token or not is_loopback(host):
        return token
    file = Path(os.environ.get("INGRAIN_HOME") or "~/.ingrain", "token").expanduser()
    return file.read_text(encoding="utf-8-sig").strip() if file.is_file() else ""


def without_none(fields: Mapping[str, object]) -> dict[str, object]:
    return {name: value for name, value in fields.items() if value is not None}


def refusal(body: bytes, status: int | None) -> ConsciousnessError:
    try:
        error = json.loads(body)["error"]
        return ConsciousnessError(error["message"], status, error["type"])
    except (ValueError, KeyError, TypeError):
        return ConsciousnessError(f"HTTP {status}: {body[:200].decode(errors='replace')}", status)


class Transport:
    def __init__(self, base_url: str, token: str | None, timeout: float) -> None:
        parts = urlsplit(base_url)
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise ValueError(f"base_url must be like http://localhost:7779, not {base_url!r}")
        self._base_url = base_url.rstrip("/")
        self._host = parts.hostname
        self._given_token = token
        self._timeout = timeout
        # A proxy cannot reach this machine's loopback, and must not see its token.
        self._opener = build_opener(ProxyHandler({} if is_loopback(self._host) else None))

    @contextmanager
    def _open(
        self, path: str, query: Mapping[str, object], body: Mapping[str, object] | None
    ) -> Iterator[HTTPResponse]:
        url = f"{self._base_url}{path}?{urlencode(without_none(query))}".rstrip("?")
        data = None if body is None else json.dumps(body, allow_nan=False).encode()
        request = Request(url, data, {"Content-Type": "application/json"})
        # Looked up each time, so that a rotated token is picked up.
        if token := (self._given_token or token_for(self._host)).strip():
            request.add_unredirected_header("Authorization", f"Bearer {token}")
        try:
            with self._opener.open(request, timeout=self._timeout) as response:
                yield response
        except HTTPError as error:
            with error:
                raise refusal(error.read(), error.code) from None
        except (OSError, HTTPException) as error:
            cure = "check the address, and that `ingrain serve` is running"
            raise ConsciousnessError(f"no answer from {self._base_url}: {error}; {cure}") from error

    def call(
        self, path: str, body: Mapping[str, object] | None = None, **query: object
    ) -> dict[str, Any]:
        """A POST if there is a body, and otherwise a GET."""
        with self._open(path, query, body) as response:
            text = response.read()
        try:
            return dict(json.loads(text))
        except (ValueError, TypeError):
            raise refusal(text, response.status) from None

    def listen(self, path: str, **query: object) -> Iterator[dict[str, Any]]:
        """The data of each server-sent event."""
        with self._open(path, query, None) as response:
            for line in response:
                if line.startswith(b"data:"):
                    data = line[len(b"data:") :]
                    event = json.loads(data)
                    if "error" in event:
                        raise refusal(data, response.status)
                    yield event
