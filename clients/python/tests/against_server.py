"""The installed client against a running server.

The server's tests start one, and give its address as INGRAIN_URL and its home as INGRAIN_HOME.
"""

import os
import socket
import unittest
from pathlib import Path
from unittest import mock

import consciousness_client
from consciousness_client import ConsciousnessClient, ConsciousnessError
from consciousness_client.transport import token_for


class AgainstServer(unittest.TestCase):
    def setUp(self) -> None:
        self.client = ConsciousnessClient()

    def test_the_wheel_is_typed(self) -> None:
        self.assertTrue(Path(consciousness_client.__file__).with_name("py.typed").is_file())

    def test_a_missed_prediction_is_logged_paged_and_streamed(self) -> None:
        made = self.client.record_event("大虾", "prediction", {"predicted": "1,200"})
        self.assertIs(self.client.verify(made["log_id"], 1500)["match"], False)
        first = self.client.events(agent_id="大虾", limit=1)
        rest = self.client.events(agent_id="大虾", after=first["next"])
        self.assertEqual([event["type"] for event in rest["events"]], ["prediction_error"])
        self.assertEqual(next(self.client.follow("大虾", after=first["next"])), rest["events"][0])
        self.assertEqual(self.client.predictions("大虾")["self_model"]["overall"]["hit_rate"], 0)

    def test_anchors(self) -> None:
        self.assertEqual(self.client.get_anchor(agent_id="小Z")["L2"]["current_mode"], "normal")
        self.assertEqual(self.client.set_anchor("小Z", "L2", "mood", "好")["L2"]["mood"], "好")
        self.assertNotIn("mood", self.client.set_anchor("小Z", "L2", "mood", None)["L2"])
        with self.assertRaises(ConsciousnessError) as refused:
            self.client.set_anchor("小Z", "L3", "name", "Other")
        self.assertEqual(
            (refused.exception.status, refused.exception.type), (409, "conflict_error")
        )

    def test_distill(self) -> None:
        insight = {"type": "new_insight", "data": {"text": "Quinces ripen off the tree."}}
        self.assertEqual(self.client.distill("luna", session_events=[insight])["insights_count"], 1)

    def test_confidence(self) -> None:
        checked = self.client.check_confidence(agent_id="main", question="1 + 1?", answer="2")
        self.assertLessEqual({"confidence", "flag", "method", "calibrated"}, checked.keys())

    def test_working_beside_an_agent(self) -> None:
        self.assertIn("context", self.client.prepare("main", "Hello", conversation="walk"))
        self.assertEqual(self.client.review("main", "Hello", "Hi.")["reply"], "Hi.")
        turn = self.client.record_turn("main", "walk", user="Hello", assistant="Hi.")["turn"]
        self.assertIn("notices", self.client.feedback("main", turn, rating="up"))

    def test_the_token_file_goes_to_loopback_alone(self) -> None:
        self.assertTrue(all(map(token_for, ["localhost", "127.0.0.1", "::1"])))
        self.assertFalse(any(map(token_for, ["localhost.invalid", "127.0.0.1.invalid"])))
        with mock.patch.dict(os.environ, INGRAIN_TOKEN="ing_wrong"):
            self.assertEqual(token_for("localhost.invalid"), "ing_wrong")
            with self.assertRaisesRegex(ConsciousnessError, "ingrain token"):
                self.client.events()

    def test_a_server_that_is_down_is_named(self) -> None:
        with socket.socket() as unused:
            unused.bind(("127.0.0.1", 0))
            client = ConsciousnessClient(f"http://127.0.0.1:{unused.getsockname()[1]}")
            with self.assertRaisesRegex(ConsciousnessError, "ingrain serve"):
                client.events()


if __name__ == "__main__":
    unittest.main()
