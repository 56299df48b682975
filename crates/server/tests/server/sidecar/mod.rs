//! An outside agent's turns, over HTTP.

mod evolving;
mod senders;
mod steps;
mod teaching;

use ingrain_agent::TurnRecord;
use ingrain_rules::{Firing, FiringResult};
use serde_json::{Value, json};

use crate::fixture::{Fixture, ok, with};

const NO_NPM: &str = "---\nwhen: the reply gives a JavaScript package command\nchecks:\n  - forbid: [npm install]\n---\nUse pnpm, never npm.";

/// A host, with the token that `attach` would get it.
struct Host {
    fixture: Fixture,
    token: String,
}

impl Host {
    async fn attached() -> Self {
        let fixture = Fixture::start().await;
        fixture.study_as_rule();
        let asked = json!({"host": "test", "owners": ["telegram:42"]});
        let token = ok(fixture.post("/v1/agents/main/attach", &asked)).await["relay_token"]
            .as_str()
            .unwrap()
            .to_owned();
        Self { fixture, token }
    }

    fn request(&self, route: &str, body: Value) -> reqwest::RequestBuilder {
        self.fixture.post_as(&self.token, &format!("/v1/agents/main/{route}"), &body)
    }

    async fn prepare(&self, message: &str, fields: Value) -> Value {
        ok(self.request("prepare", with(json!({"message": message}), fields))).await
    }

    async fn report(&self, user: &str, assistant: &str, fields: Value) -> Value {
        ok(self.request(
            "turns",
            with(json!({"conversation": "c", "user": user, "assistant": assistant}), fields),
        ))
        .await
    }

    async fn records(&self) -> Vec<TurnRecord> {
        let records = self.fixture.service.store().events().fetch::<TurnRecord>().await.unwrap();
        records.into_iter().map(|record| record.event).collect()
    }

    async fn firings(&self) -> Vec<FiringResult> {
        let firings = self.fixture.service.store().events().fetch::<Firing>().await.unwrap();
        firings.into_iter().map(|firing| firing.event.result).collect()
    }

    fn studies(&self) -> usize {
        self.fixture
            .model
            .requests()
            .iter()
            .filter(|request| request.to_string().contains("<owner_says>"))
            .count()
    }
}

fn context(prepared: &Value) -> &str {
    prepared["context"].as_str().unwrap()
}
