//! Approvals, proposals and undo.

use ingrain_scripted::{Answer, Database};
use serde_json::json;

use crate::fake::Sent;
use crate::world::{GUEST, OWNER, World, owner_says, pressed, replying, texts, until, write};

async fn asked_to_write(world: &World) -> Sent {
    write(world.path("SOUL.md"), "---\nconfirmation: [write_file]\n---\nA careful agent.");
    world.model.push(Answer::call("write_file", json!({"path": "a", "content": "x"})));
    let mut sent = world.deliver(owner_says("Write it")).await;
    assert_eq!(sent.len(), 1, "{sent:?}");
    sent.remove(0)
}

#[tokio::test]
async fn a_call_runs_once_and_only_at_the_owners_press() {
    for database in Database::all().await {
        let mut world = World::on(database).await;
        let question = asked_to_write(&world).await;
        let approve = question.button("Approve");
        assert!(world.deliver(pressed(GUEST, &question, approve)).await.is_empty());
        for forged in ["approve:999", "approve:x", "", "undo:999"] {
            assert!(world.deliver(pressed(OWNER, &question, forged)).await[0].text.starts_with('⚠'));
        }
        assert!(!world.path("workspace/a").exists());
        assert!(
            world.api.calls("answerCallbackQuery")[0]["text"].as_str().unwrap().contains("Only my owner")
        );

        world.restart().await;
        assert_eq!(texts(&world.exchange(pressed(OWNER, &question, approve), "Written").await), ["Written"]);
        assert!(world.path("workspace/a").exists());
        let again = world.deliver(pressed(OWNER, &question, question.button("Reject"))).await;
        assert_eq!(texts(&again), ["That question is already settled."]);
        assert_eq!(world.sent().iter().filter(|sent| sent.text == question.text).count(), 1);
        world.model.assert_clean();
    }
}

#[tokio::test]
async fn a_rejected_call_never_runs() {
    let world = World::new().await;
    let question = asked_to_write(&world).await;
    world.exchange(pressed(OWNER, &question, question.button("Reject")), "As you wish").await;
    assert!(world.last_prompt().contains("the owner denied it") && !world.path("workspace/a").exists());
}

#[tokio::test]
async fn a_call_that_is_always_allowed_is_not_asked_about_again() {
    let world = World::new().await;
    let question = asked_to_write(&world).await;
    world.exchange(pressed(OWNER, &question, question.button("Always allow")), "Written").await;
    std::fs::remove_file(world.path("workspace/a")).unwrap();
    world.model.push(Answer::call("write_file", json!({"path": "a", "content": "x"})));
    assert_eq!(texts(&world.exchange(owner_says("Write it"), "Written").await), ["Written"]);
    assert!(world.path("workspace/a").exists());
}

#[tokio::test]
async fn undo_takes_back_its_own_receipt_and_not_the_latest() {
    let world = World::new().await;
    let receipt =
        world.exchange(owner_says("Remember that my locker is on the ninth floor."), "Noted").await.remove(1);
    world.exchange(owner_says("Remember that my cat is called Biscuit."), "Noted").await;
    let undo = || pressed(OWNER, &receipt, receipt.button("Undo"));
    assert!(world.deliver(undo()).await[0].text.starts_with("Undone"));
    assert!(world.deliver(undo()).await[0].text.contains("already been taken back"));
    let taught = world.taught().await;
    assert!(taught.contains("Biscuit") && !taught.contains("locker"), "{taught}");
}

/// Two rules say the same, so the agent proposes to drop one.
async fn proposed(world: &World) -> Sent {
    for twin in ["a", "b"] {
        write(world.path(&format!("rules/experience/{twin}.md")), "Mind the tide.\n");
    }
    world.model.respond_with(|request| {
        Some(Answer::json(match request["messages"][0]["content"].as_str()? {
            system if system.starts_with("You chair") => {
                json!({"ruling": "pass", "reason": "Twins.", "dissent": ""})
            }
            system if system.starts_with("You proposed") && request.to_string().contains("Amend") => {
                let item = json!({
                    "problem": "The law is loose.", "action": "edit", "rules": ["law"], "text": "Count twice.",
                    "when": "", "unless": "", "checks": [], "example_request": "", "example_reply": "",
                    "contradicts": "", "expected_effect": "Fewer slips.",
                });
                json!({"answer": "I will.", "revised": [item]})
            }
            system if system.starts_with("You proposed") => {
                json!({"answer": "They are twins.", "revised": []})
            }
            _ => json!({"opinion": "Sound."}),
        }))
    });
    world.node.service.learn("main").await.unwrap();
    world.message_after(0).await
}

#[tokio::test]
async fn a_proposal_arrives_once_with_its_diff_and_is_discussed_and_approved() {
    let world = World::new().await;
    let proposal = proposed(&world).await;
    assert!(proposal.text.contains("-Mind the tide."), "{}", proposal.text);
    let prompt = world.deliver(pressed(OWNER, &proposal, proposal.button("Discuss"))).await.remove(0);
    assert_eq!(prompt.fields["reply_markup"], json!({"force_reply": true}));
    assert_eq!(texts(&world.deliver(replying(owner_says("Why?"), &prompt)).await), ["They are twins."]);

    let outcome = world.deliver(pressed(OWNER, &proposal, proposal.button("Approve"))).await;
    assert!(outcome[0].text.contains("on probation"), "{outcome:?}");
    assert_eq!(world.taught().await.matches("tide").count(), 1);
    // An old button must not revert what has since been applied.
    world.deliver(pressed(OWNER, &proposal, proposal.button("Reject"))).await;
    assert_eq!(world.taught().await.matches("tide").count(), 1);
    assert_eq!(world.sent().iter().filter(|sent| sent.text.contains("I propose")).count(), 1);
}

#[tokio::test]
async fn a_change_to_the_foundations_takes_the_owners_second_press() {
    let world = World::new().await;
    let law = world.path("rules/constitution/law.md");
    write(law.clone(), "Count.");
    let first = proposed(&world).await;
    world.deliver(replying(owner_says("Amend the law instead."), &first)).await;
    let revised = || {
        world
            .sent()
            .into_iter()
            .find(|it| it.text.starts_with("I propose") && it.text.contains("+Count twice."))
    };
    until("the revised proposal", async || revised().is_some()).await;
    world.settle().await;
    let proposal = revised().unwrap();

    let question = world.deliver(pressed(OWNER, &proposal, proposal.button("Approve"))).await.remove(0);
    assert!(question.text.contains("+Count twice."), "{}", question.text);
    world.deliver(pressed(GUEST, &question, question.button("Confirm"))).await;
    assert_eq!(std::fs::read_to_string(&law).unwrap(), "Count.");
    world.deliver(pressed(OWNER, &question, question.button("Confirm"))).await;
    assert!(std::fs::read_to_string(&law).unwrap().contains("Count twice."));
}

#[tokio::test]
async fn a_rejected_proposal_changes_nothing() {
    let world = World::new().await;
    let proposal = proposed(&world).await;
    let outcome = world.deliver(pressed(OWNER, &proposal, proposal.button("Reject"))).await;
    assert!(texts(&outcome).concat().contains("rejected"), "{outcome:?}");
    assert_eq!(world.taught().await.matches("tide").count(), 2);
}
