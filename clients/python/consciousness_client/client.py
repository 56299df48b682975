"""One method for each route."""

from __future__ import annotations

import os
from typing import Any, Iterator, Literal, Mapping, Sequence
from urllib.parse import quote

from .transport import Transport, without_none

EventType = Literal[
    "prediction", "prediction_error", "uncertainty", "new_insight", "reaction", "identity_shift"
]
Layer = Literal["L1", "L2", "L3"]


class ConsciousnessClient:
    """Raises `ConsciousnessError` when the server refuses a request or cannot be reached.

    The address is `base_url`, `INGRAIN_URL` or `http://localhost:7779`. The token is `token`,
    `INGRAIN_TOKEN` or, for a loopback address alone, the token file in Ingrain's home.
    """

    def __init__(
        self, base_url: str | None = None, token: str | None = None, timeout: float = 300
    ) -> None:
        self.base_url = base_url or os.environ.get("INGRAIN_URL") or "http://localhost:7779"
        self._server = Transport(self.base_url, token, timeout)

    def check_confidence(
        self, agent_id: str | None = None, question: str = "", answer: str = ""
    ) -> dict[str, Any]:
        """Returns `{confidence, flag, suggestion, correction?, method, calibrated}`."""
        body = without_none({"agent_id": agent_id, "question": question, "answer": answer})
        return self._server.call("/consciousness/check", body)

    def record_event(
        self, agent_id: str, type: EventType, data: Mapping[str, object]
    ) -> dict[str, Any]:
        """Returns `{log_id, recorded}`. All agents can read the event."""
        body = {"agent_id": agent_id, "type": type, "data": dict(data)}
        return self._server.call("/consciousness/event", body)

    def events(
        self,
        agent_id: str | None = None,
        type: EventType | None = None,
        after: str | float | None = None,
        limit: int | None = None,
    ) -> dict[str, Any]:
        """Returns `{events, next}`, oldest first. Pass `next` as `after` until it is None."""
        return self._server.call(
            "/consciousness/events", agent_id=agent_id, type=type, after=after, limit=limit
        )

    def follow(
        self,
        agent_id: str | None = None,
        type: EventType | None = None,
        after: str | float | None = None,
    ) -> Iterator[dict[str, Any]]:
        """Yields events as they are logged, until the server stops."""
        return self._server.listen(
            "/consciousness/events", agent_id=agent_id, type=type, after=after, stream="true"
        )

    def verify(self, prediction_id: str, actual: object) -> dict[str, Any]:
        """Returns `{match, error_analysis, adjustment}`. Only the first time counts."""
        body = {"prediction_id": prediction_id, "actual": actual}
        return self._server.call("/consciousness/verify", body)

    def predictions(self, agent_id: str) -> dict[str, Any]:
        """Returns `{predictions, self_model}`."""
        return self._server.call("/consciousness/predictions", agent_id=agent_id)

    def get_anchor(self, agent_id: str) -> dict[str, Any]:
        """Returns `{L3, L2, L1}`."""
        return self._server.call("/consciousness/anchor", agent_id=agent_id)

    def set_anchor(self, agent_id: str, layer: Layer, key: str, value: object) -> dict[str, Any]:
        """Returns the anchors. None removes a key; one of L3 can be set only once."""
        body = {"agent_id": agent_id, "layer": layer, "key": key, "value": value}
        return self._server.call("/consciousness/anchor", body)

    def distill(
        self, agent_id: str, session_events: Sequence[Mapping[str, object] | str] | None = None
    ) -> dict[str, Any]:
        """Returns `{distilled, memory_file, insights_count}`."""
        body = {"agent_id": agent_id, "session_events": session_events}
        return self._server.call("/consciousness/distill", body)

    def prepare(
        self,
        agent_id: str,
        message: str,
        conversation: str | None = None,
        project: str | None = None,
        sender: str | None = None,
    ) -> dict[str, Any]:
        """Returns `{context, rules, memories}`, where `context` is text for a prompt."""
        scene = {"conversation": conversation, "project": project, "sender": sender}
        return self._post_to(agent_id, "prepare", message=message, **scene)

    def review(self, agent_id: str, message: str, reply: str) -> dict[str, Any]:
        """Returns `{reply, violations, confidence}`, where `reply` is repaired."""
        return self._post_to(agent_id, "review", message=message, reply=reply)

    def record_turn(
        self,
        agent_id: str,
        conversation: str,
        user: str,
        assistant: str,
        tools: Sequence[Mapping[str, object]] | None = None,
        project: str | None = None,
        sender: str | None = None,
    ) -> dict[str, Any]:
        """Returns `{turn}`. The agent learns from it as from a turn of its own."""
        scene = {"conversation": conversation, "project": project, "sender": sender}
        said = {"user": user, "assistant": assistant}
        return self._post_to(agent_id, "turns", tools=tools, **said, **scene)

    def feedback(
        self,
        agent_id: str,
        turn: str,
        rating: Literal["up", "down"] | None = None,
        text: str | None = None,
        expected: str | None = None,
    ) -> dict[str, Any]:
        """Rates or corrects a turn. Returns `{notices}`."""
        return self._post_to(
            agent_id, "feedback", turn=turn, rating=rating, text=text, expected=expected
        )

    def _post_to(self, agent_id: str, route: str, **body: object) -> dict[str, Any]:
        path = f"/v1/agents/{quote(agent_id, safe='')}/{route}"
        return self._server.call(path, without_none(body))
