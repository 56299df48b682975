//! Each row of the table of states.

use std::collections::BTreeMap;

use ingrain_rules::Fired::{Fail, Success, Unused};
use ingrain_rules::FiringResult::{Broken, Held, Repaired, Repeated};
use ingrain_rules::Status::*;
use ingrain_rules::{Question, Reason, Rule, Source, Tier};
use ingrain_text::Origin::{Agent, Owner};

use crate::nursery::{MANAGED, Nursery, OWNED};

async fn internalized() -> Nursery {
    let nursery = Nursery::with(MANAGED).await;
    nursery.report(Success, 19).await;
    nursery.wait_days(30);
    assert_eq!(nursery.status().await, Verified);
    assert_eq!(nursery.report(Success, 1).await, Internalized);
    nursery
}

#[tokio::test]
async fn a_managed_rule_starts_on_probation_and_a_written_one_active() {
    assert_eq!(Nursery::with(OWNED).await.status().await, Active);
    let nursery = Nursery::with(MANAGED).await;
    assert_eq!(
        (nursery.status().await, nursery.shown_and_checked().await),
        (PendingVerification, (true, true))
    );
    assert_eq!(nursery.set(Active, Agent).await, Active);
    assert_eq!(nursery.set(Verified, Agent).await, Verified);
    assert_eq!(nursery.gene().await.last_verified, Some(nursery.store.now()));
}

#[tokio::test]
async fn only_a_reported_success_verifies() {
    let nursery = Nursery::with(MANAGED).await;
    nursery.turn("a", Held).await;
    nursery.turn("b", Repaired).await;
    let (_, gene) = nursery.book.record("uv", Success, Source::Replay { turn: None }, "").await.unwrap();
    assert_eq!((gene.status, gene.successes), (PendingVerification, 3));
    assert_eq!(nursery.report(Success, 1).await, Verified);
}

#[tokio::test]
async fn internalizing_takes_twenty_successes_in_a_row_over_thirty_days() {
    let hasty = Nursery::with(MANAGED).await;
    hasty.report(Success, 20).await;
    hasty.wait_hours(30 * 24 - 1);
    assert_eq!(hasty.report(Success, 1).await, Verified);
    hasty.report(Unused, 1).await;
    hasty.report(Success, 1).await;
    hasty.wait_days(31);
    assert_eq!(hasty.report(Success, 18).await, Verified);
    assert_eq!(hasty.report(Success, 1).await, Internalized);
    assert_eq!(hasty.set(Verified, Agent).await, Internalized);
}

#[tokio::test]
async fn a_habit_leaves_the_prompt_keeps_its_checks_and_returns_on_a_failure() {
    let early = Nursery::with(MANAGED).await;
    early.append(early.book.habit_entry("uv")).await;
    assert_eq!(early.shown_and_checked().await, (true, true));

    let nursery = internalized().await;
    assert_eq!(nursery.shown_and_checked().await, (true, true));
    nursery.append(nursery.book.habit_entry("uv")).await;
    assert_eq!((nursery.shown_and_checked().await, nursery.select().await.habits.len()), ((false, true), 1));
    nursery.turn("a", Broken).await;
    assert_eq!(nursery.shown_and_checked().await, (true, true));
}

#[tokio::test]
async fn three_failures_in_a_row_cool_a_rule_until_72_hours_after_the_last() {
    let nursery = Nursery::with(MANAGED).await;
    nursery.report(Fail, 2).await;
    nursery.report(Success, 1).await;
    nursery.turn("a", Broken).await;
    nursery.turn("b", Repeated).await;
    assert_eq!(nursery.shown_and_checked().await, (true, true));
    nursery.turn("c", Broken).await;
    assert_eq!((nursery.shown_and_checked().await, nursery.status().await), ((false, false), Cooldown));
    nursery.wait_hours(48);
    nursery.report(Fail, 1).await;
    nursery.wait_hours(71);
    assert_eq!(nursery.set(Active, Agent).await, Cooldown);
    nursery.wait_hours(1);
    assert_eq!((nursery.shown_and_checked().await, nursery.status().await), ((true, true), Active));
    assert_eq!(nursery.report(Fail, 2).await, Active);
}

#[tokio::test]
async fn ten_failures_disable_over_cooldown_and_thirty_days_archive() {
    let nursery = Nursery::with(MANAGED).await;
    assert_eq!(nursery.report(Fail, 9).await, Cooldown);
    assert_eq!(nursery.report(Success, 1).await, Cooldown);
    assert_eq!(nursery.report(Fail, 1).await, Disabled);
    nursery.wait_hours(30 * 24 - 1);
    assert_eq!(
        (nursery.report(Success, 1).await, nursery.shown_and_checked().await),
        (Disabled, (false, false))
    );
    nursery.wait_hours(1);
    assert_eq!((nursery.report(Success, 1).await, nursery.set(Verified, Agent).await), (Archived, Archived));
    assert_eq!((nursery.set(Active, Owner).await, nursery.shown_and_checked().await), (Active, (true, true)));
}

#[tokio::test]
async fn a_rule_that_never_fires_is_marked_but_not_archived() {
    let nursery = Nursery::with(MANAGED).await;
    nursery.wait_days(30);
    assert!(!nursery.gene().await.is_retirement_candidate);
    nursery.wait_hours(1);
    assert!(nursery.gene().await.is_retirement_candidate);
    nursery.wait_days(400);
    assert_eq!(nursery.status().await, PendingVerification);
}

#[tokio::test]
async fn unused_marks_at_three_in_a_row_and_archives_at_five() {
    let nursery = Nursery::with(MANAGED).await;
    for (fired, times, marked) in
        [(Unused, 2, false), (Unused, 1, true), (Success, 1, false), (Unused, 4, true)]
    {
        assert!(nursery.report(fired, times).await.is_in_force());
        assert_eq!(nursery.gene().await.is_retirement_candidate, marked);
    }
    assert_eq!(nursery.report(Unused, 1).await, Archived);

    let habit = internalized().await;
    assert_eq!(
        (habit.report(Unused, 6).await, habit.gene().await.is_retirement_candidate),
        (Internalized, false)
    );
    assert_eq!(habit.report(Fail, 3).await, Cooldown);
}

#[tokio::test]
async fn a_replay_stands_where_its_turn_stood_and_counts_once() {
    let nursery = Nursery::with(MANAGED).await;
    for turn in ["a", "b", "c"] {
        nursery.turn(turn, Held).await;
        nursery.replay(turn, Unused).await;
    }
    let gene = nursery.replay("c", Unused).await;
    assert_eq!(
        (gene.triggered, gene.successes, gene.unused_in_a_row, gene.is_retirement_candidate),
        (3, 0, 3, true)
    );
    nursery.turn("d", Repaired).await;
    nursery.replay("d", Unused).await;
    let gene = nursery.replay("a", Fail).await;
    assert_eq!((gene.triggered, gene.successes, gene.failures, gene.failures_in_a_row), (4, 1, 1, 0));
}

#[tokio::test]
async fn the_owners_rule_is_never_overruled_but_asked_about() {
    for (fired, times, wanted, reason) in [
        (Fail, 3, Cooldown, Reason::FailedInARow),
        (Fail, 10, Disabled, Reason::Failed { times: 10 }),
        (Unused, 5, Archived, Reason::Unused { times: 5 }),
    ] {
        let nursery = Nursery::with(OWNED).await;
        assert_eq!(
            (nursery.report(fired, times).await, nursery.shown_and_checked().await),
            (Active, (true, true))
        );
        assert_eq!(nursery.pass().await.questions, [Question { rule: "uv".into(), wanted, reason }]);
        nursery.book.set_status("uv", Active).await.unwrap();
        assert_eq!(nursery.pass().await.questions, []);
    }
}

#[tokio::test]
async fn the_agent_neither_stops_the_owners_rule_nor_restarts_what_the_owner_stopped() {
    let nursery = Nursery::with(OWNED).await;
    assert_eq!(nursery.set(Archived, Agent).await, Active);
    assert_eq!(nursery.pass().await.questions[0].reason, Reason::Proposed);
    assert_eq!(nursery.set(Disabled, Owner).await, Disabled);
    assert_eq!((nursery.set(Active, Agent).await, nursery.set(Verified, Agent).await), (Disabled, Disabled));
    nursery.wait_days(31);
    assert_eq!(
        (nursery.status().await, nursery.pass().await.questions[0].reason),
        (Disabled, Reason::LongDisabled)
    );
}

#[tokio::test]
async fn writing_managed_hands_a_rule_over_with_its_record() {
    let nursery = Nursery::with(OWNED).await;
    nursery.report(Fail, 3).await;
    nursery.book.edit("uv", MANAGED).await.unwrap();
    assert_eq!((nursery.status().await, nursery.pass().await.questions), (Cooldown, vec![]));
}

#[tokio::test]
async fn the_constitution_has_statistics_but_no_lifecycle() {
    let nursery = Nursery::with(OWNED).await;
    nursery.book.remove("uv").await.unwrap();
    nursery.book.add(Rule::parse("uv", Tier::Constitution, MANAGED).unwrap()).await.unwrap();
    assert_eq!((nursery.report(Success, 1).await, nursery.report(Fail, 12).await), (Active, Active));
    let health = nursery.pass().await;
    assert_eq!((health.health_score, health.genes["uv"].failures), (100, 12));
    assert!(health.questions.is_empty() && health.changes.is_empty() && health.warnings.is_empty());
}

#[tokio::test]
async fn a_new_rule_inherits_nothing_from_a_removed_one() {
    let nursery = Nursery::with(MANAGED).await;
    nursery.turn("a", Broken).await;
    nursery.report(Fail, 9).await;
    nursery.book.remove("uv").await.unwrap();
    nursery.add("uv", MANAGED).await;
    let story = nursery.book.story("uv").await.unwrap();
    assert_eq!((story.gene.status, story.gene.triggered, story.firings), (PendingVerification, 0, [0; 4]));
}

#[tokio::test]
async fn a_replays_set_has_the_written_rules_in_force_and_leaves_the_real_one_alone() {
    let nursery = Nursery::with(MANAGED).await;
    nursery.add("brief", "Be brief.").await;
    nursery.report(Fail, 3).await;
    let set = nursery.book.current().await.unwrap();
    let files = [
        ("rules/experience/uv.md", Some("Use uv, always.")),
        ("rules/experience/brief.md", None),
        ("rules/experience/broken.md", Some("---\nwen: x\n---\nHm.")),
        ("SOUL.md", Some("No rule.")),
    ];
    let tried =
        set.with_files(&BTreeMap::from(files.map(|(path, text)| (path.into(), text.map(Into::into)))));
    let rules: Vec<_> = tried.iter().map(|(rule, status)| (rule.text.as_str(), status)).collect();
    assert_eq!((rules, tried.problems().len()), (vec![("Use uv, always.", Active)], 1));
    assert_eq!((set.iter().count(), nursery.status().await), (2, Cooldown));
}
