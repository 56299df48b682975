//! Turns that another model took are live evidence, and are never replayed.

use std::ops::Range;

use ingrain_evolve::{FileEdit, INBOX_KIND, Idea, Signal, Source, Stage, Step};
use ingrain_store::{Entry, NewApproval};
use ingrain_text::Origin;
use serde_json::json;

use super::Host;
use crate::fixture::ok;

const PROPOSAL: &str = "proposal_crates";

impl Host {
    async fn count(&self, shelves: Range<u32>, rating: &str) {
        for shelf in shelves {
            let fields = json!({"conversation": format!("c{shelf}"), "model": "elsewhere/other"});
            let turn = self.report(&format!("Count shelf {shelf}"), "Some", fields).await["turn"].take();
            ok(self.fixture.post("/v1/agents/main/feedback", &json!({"turn": turn, "rating": rating}))).await;
        }
    }

    async fn propose(&self) {
        let after = Some("---\nmanaged: true\n---\nCount in whole crates.".to_owned());
        let idea = Idea {
            source: Source::Architect,
            summary: "Count in whole crates.".into(),
            problem: "It counts bottles.".into(),
            evidence: Vec::new(),
            edits: vec![FileEdit { path: "rules/experience/crates.md".into(), before: None, after }],
            expected_effect: "More counts will be right.".into(),
            origin: Origin::Agent,
        };
        let question =
            NewApproval { agent: "main".into(), kind: INBOX_KIND.into(), ..NewApproval::default() };
        let written = self.fixture.service.store().write(move |tx| {
            Box::pin(async move {
                let asked = Step::Asked { approval: tx.ask(question).await?.id };
                let entries =
                    [Entry::new("main", Origin::Agent, &idea), Entry::new("main", Origin::Agent, &asked)];
                tx.append(entries.map(|entry| entry.subject(PROPOSAL)).into()).await
            })
        });
        written.await.unwrap();
    }
}

#[tokio::test]
async fn a_hosts_failures_raise_signals_and_revert_a_change_with_no_replay() {
    let host = Host::attached().await;
    let service = &host.fixture.service;
    let evolution = service.evolution("main").await.unwrap();
    host.count(0..12, "up").await;
    host.propose().await;
    tokio::time::sleep(std::time::Duration::from_millis(5)).await;
    evolution.approve(PROPOSAL, None).await.unwrap();
    host.count(12..24, "down").await;
    // The architect has no script, which fails its own step of the round and no other.
    evolution.round().await.ok();

    let proposal = evolution.proposal(PROPOSAL).await.unwrap();
    assert_eq!(proposal.stage, Stage::Reverted);
    assert!(!proposal.steps.iter().any(|(_, step)| matches!(step, Step::Replayed { .. })));
    let signals = service.store().events().fetch::<Signal>().await.unwrap();
    assert!(signals.iter().any(|signal| signal.event.what.contains("rated the reply down")));
}
