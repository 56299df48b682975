use ingrain_drive::{EvidenceKind, GateState, Outcome, Satisfy, Stage};
use ingrain_scripted::{Answer, Database};
use ingrain_store::Decision;
use ingrain_text::Origin;
use serde_json::json;
use tokio_util::sync::CancellationToken;

use crate::world::{REPORT, World, only};

const OUTSIDE: (&str, &str) = ("write", "when = 'always'\nwork = 'outside'");
const EXTERNAL: (&str, &str) = ("post", "when = 'always'\nwork = 'task'\nexternal = true");

#[tokio::test]
async fn only_new_content_in_the_workspace_is_evidence() {
    let world = World::new(&only(&[OUTSIDE])).await;
    world.write("workspace/old.md", REPORT);
    let id = world.propose().await.id;
    world.pass(1);
    let fresh = format!("{REPORT} The glaze costs the same.");
    for (path, text) in [
        ("workspace/old.md", &*format!("{REPORT}\n\n")),
        ("workspace/copy.md", REPORT),
        ("workspace/empty.md", ""),
        ("workspace/done.md", "Done."),
        ("workspace/junk.md", &"a".repeat(500)),
        ("workspace/.hidden/new.md", &fresh),
        ("beside.md", &fresh),
    ] {
        world.write(path, text);
    }
    std::os::unix::fs::symlink(world.path("beside.md"), world.path("workspace/link.md")).unwrap();
    let refusals = [
        (json!({"reason": "I wrote the report."}), "words are no evidence"),
        (json!({"path": "old.md"}), "nothing that is new"),
        (json!({"path": "copy.md"}), "nothing that is new"),
        (json!({"path": "empty.md"}), "is empty"),
        (json!({"path": "done.md"}), "is empty"),
        (json!({"path": "junk.md"}), "is empty"),
        (json!({"path": "absent.md"}), "no file"),
        (json!({"path": "../beside.md"}), "outside the workspace"),
        (json!({"path": world.path("beside.md")}), "outside the workspace"),
        (json!({"path": "link.md"}), "outside the workspace"),
        (json!({"path": ".hidden/new.md"}), "hidden"),
        (json!({"evidence": "tool_receipt"}), "completed by file_created"),
        (json!({"evidence": "mark_satisfied"}), "only the owner"),
        (json!({"outcome": "deferred"}), "give a reason"),
    ];
    for (resolution, cause) in refusals {
        let refusal = world.resolve(id, resolution.clone()).await.unwrap_err();
        assert!(refusal.contains(cause), "{resolution}: {refusal}");
    }
    let blocked = world.drive().await.cycle(None).await.unwrap();
    assert_eq!((blocked.gate, blocked.blocked_by.len(), blocked.actions.len()), (GateState::Blocked, 1, 0));
    assert!(world.level("work").await < 2.0);

    world.write("workspace/old.md", &fresh);
    let resolved = world.resolve(id, json!({"path": world.path("workspace/old.md")})).await.unwrap();
    assert_eq!((resolved.evidence, &*resolved.detail), (Some(EvidenceKind::FileModified), "old.md"));
    assert!(world.level("work").await > 2.9);
    assert!(world.resolve(id, json!({"path": "old.md"})).await.unwrap_err().contains("no action"));
    assert!(world.service.briefing("main").await.unwrap().text.unwrap().contains("workspace/old.md"));
}

#[tokio::test]
async fn neither_a_self_report_nor_waiting_counts_as_success() {
    let world = World::new(&only(&[OUTSIDE])).await;
    let id = world.propose().await.id;
    let reported = world.resolve(id, json!({"evidence": "self_report", "reason": "I did it"})).await.unwrap();
    assert_eq!((reported.outcome, world.level("work").await), (None, 2.0));
    world.pass(24 * 60 - 1);
    assert_eq!(world.drive().await.gate().await.unwrap().gate, GateState::Blocked);
    world.pass(1);
    world.write("workspace/late.md", REPORT);
    assert!(world.resolve(id, json!({"path": "late.md"})).await.is_err());
    let gate = world.drive().await.gate().await.unwrap();
    assert_eq!((gate.gate, gate.tally.failed, gate.execution_rate), (GateState::Clear, 1, Some(0.0)));
    assert_eq!(world.level("work").await, 0.5);
    assert_eq!(
        world.announcements().await,
        ["“Do write” has failed, unverified: no evidence came within 24 hours."]
    );
}

#[tokio::test]
async fn a_starving_need_cannot_be_deferred() {
    let world = World::new(&only(&[OUTSIDE])).await;
    let deferral = json!({"outcome": "deferred", "reason": "later"});
    assert_eq!(
        world.resolve(world.propose().await.id, deferral.clone()).await.unwrap().outcome,
        Some(Outcome::Deferred)
    );
    world.pass(48 * 60);
    let id = world.propose().await.id;
    assert!(world.resolve(id, deferral).await.unwrap_err().contains("starving"));
    assert!(world.resolve(id, json!({"outcome": "abandoned"})).await.unwrap_err().contains("starving"));
    let satisfy = Satisfy { need: "Work".into(), ..Satisfy::default() };
    assert_eq!(world.drive().await.satisfy(Origin::Owner, satisfy).await.unwrap().completed, [id]);
}

#[tokio::test]
async fn allowed_evidence_restricts_the_kinds() {
    let world = World::new(&(only(&[OUTSIDE]) + "[gate]\nallowed_evidence = ['command']")).await;
    let id = world.propose().await.id;
    world.write("workspace/new.md", REPORT);
    assert!(
        world.resolve(id, json!({"path": "new.md"})).await.unwrap_err().contains("leaves out file_created")
    );
}

#[tokio::test]
async fn a_receipt_is_a_successful_call_made_since_the_proposal() {
    let world = World::new(&only(&[("look", "when = 'always'\nwork = 'outside'\ntool = 'read_*'")])).await;
    world.write("workspace/old.md", REPORT);
    let read = async |path: &str| {
        world.model.push(Answer::call("read_file", json!({"path": path})));
        world.chat(Origin::Owner, "talk", "What does the file say?").await;
    };
    read("old.md").await;
    let id = world.propose().await.id;
    read("absent.md").await;
    assert!(world.resolve(id, json!({})).await.unwrap_err().contains("no successful call"));
    read("old.md").await;
    assert_eq!(world.resolve(id, json!({})).await.unwrap().evidence, Some(EvidenceKind::ToolReceipt));
}

#[tokio::test]
async fn no_external_action_runs_unapproved() {
    for database in Database::all().await {
        let world = World::on(database, "heartbeat", "", &only(&[EXTERNAL])).await;
        let decide = async |decision| {
            let approval = world.service.store().approvals(None, true).await.unwrap().remove(0).id;
            world.service.decide(approval, decision, &|_| {}, &CancellationToken::new()).await.unwrap();
        };
        assert_eq!(world.beat_for(2).await, []);
        let gate = world.drive().await.gate().await.unwrap();
        assert!(
            gate.gate == GateState::Clear
                && matches!(gate.pending[..], [ref it] if matches!(it.stage, Stage::Unapproved { .. }))
        );
        world.write("workspace/posted.md", REPORT);
        assert!(world.resolve(1, json!({"path": "posted.md"})).await.unwrap_err().contains("approval"));
        assert!(world.drive().await.run(Origin::Owner, Some(1)).await.is_err());
        decide(Decision::Deny).await;
        world.beat_for(1).await;
        world.pass(24 * 60);
        world.beat_for(1).await;
        assert_eq!(
            world.service.store().approvals(None, true).await.unwrap().len(),
            1,
            "the expired one is withdrawn"
        );
        assert!(world.model.requests().is_empty());

        decide(Decision::AllowAlways).await;
        let written = json!({"path": "post.md", "content": format!("Posted: {REPORT}")});
        world.model.push(Answer::call("write_file", written)).push(Answer::text("It is in post.md."));
        assert_eq!(
            world.beat_for(2).await.iter().map(|it| it.outcome).collect::<Vec<_>>(),
            [Some(Outcome::Completed)]
        );
        assert_eq!(world.model.requests().len(), 2, "the next one asks again");
    }
}

#[tokio::test]
async fn each_route_of_a_conclusion_is_carried_out() {
    let world =
        World::new(&only(&[("think", "when = 'always'\nwork = 'outside'\nmode = 'deliberative'")])).await;
    let routes = ["concluded", "follow_up", "research", "question", "chain", "priority"];
    for route in routes {
        let id = world.propose().await.id;
        world.write("workspace/thought.md", &format!("{REPORT} {route}"));
        assert!(world.resolve(id, json!({"path": "thought.md"})).await.unwrap_err().contains("conclusion"));
        let conclusion =
            json!({"conclusion": "Clay is dearer", "confidence": 0.8, "route": route, "next": route});
        world.resolve(id, json!({"path": "thought.md", "conclusion": conclusion})).await.unwrap();
    }
    let mut intentions = world.service.intentions("main", false).await.unwrap();
    intentions.sort_by_key(|it| it.id);
    let kinds: Vec<_> = intentions.iter().map(|it| json!([it.what.text, json!(it)["kind"]])).collect();
    let expected = json!([
        ["follow_up", "follow-up"],
        ["research", "research"],
        ["question", "question"],
        ["chain", "task"],
        ["priority", "task"]
    ]);
    assert_eq!(json!(kinds), expected);
    assert!(intentions.iter().all(|it| it.what.origin == ingrain_text::Origin::Outside));
    assert_eq!(world.drive().await.needs().await.unwrap().flagged.as_deref(), Some("work"));
}
