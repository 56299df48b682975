use ingrain_agent::TurnReport;
use ingrain_confidence::Outcome;
use ingrain_scripted::Answer;
use ingrain_service::{Caller, Feedback, Rating};

use crate::world::*;

const QUESTION: &str = "When did the harbour bridge in Zagora open?";
const REPLY: &str = "It opened in 1931.";

async fn estimated(world: &World, question: &str, verdict: Answer) -> TurnReport {
    world.model.push(Answer::text(REPLY)).push(verdict);
    world.say(&ingrain_store::new_id("chat"), question).await
}

#[tokio::test]
async fn a_doubtful_figure_is_flagged_in_the_language_of_the_question_for_one_extra_call() {
    let world = World::new("light_model = 'work/light'\n[agents.main]\nmemory = false").await;
    let report = estimated(&world, QUESTION, Answer::text("False\n20\nIt opened in 1954.")).await;
    assert_eq!(report.flagged_reply(), "[🤔 highly uncertain] It opened in 1931.");
    assert_eq!(
        notices(&report),
        ["[🤔 highly uncertain] Check 1931 against a reliable source. Possibly: It opened in 1954."]
    );
    let assessment = report.record.confidence.unwrap();
    assert_eq!(
        (assessment.confidence, assessment.method.as_str(), assessment.calibrated),
        (Some(0.2), "stated", false)
    );
    assert_eq!((world.model.requests().len(), world.last_request()["model"].as_str()), (2, Some("light")));

    let report = estimated(&world, "那座大桥是哪一年通车的？", Answer::text("False\n10\n-")).await;
    assert_eq!(notices(&report), ["[🤔 高度不确定] 请用可靠的资料核实1931。"]);
}

#[tokio::test]
async fn an_uncalibrated_chat_flags_only_under_a_half_and_a_check_under_four_fifths() {
    let world = World::new("").await;
    assert_eq!(estimated(&world, QUESTION, Answer::text("True\n65%\n-")).await.flagged_reply(), REPLY);
    world.model.push(Answer::text("True\n65\n-"));
    assert_eq!(world.service.check("main", QUESTION, "In 1950.").await.unwrap().flag, "[🤔 uncertain]");
}

#[tokio::test]
async fn a_failed_estimate_is_null_and_costs_the_reply_nothing() {
    let world = World::new("").await;
    for verdict in [Answer::error(400, "no"), Answer::text("I would rather not say. 42")] {
        let report = estimated(&world, QUESTION, verdict).await;
        assert_eq!(
            (report.flagged_reply().as_str(), report.record.confidence.unwrap().confidence),
            (REPLY, None)
        );
    }
}

#[tokio::test]
async fn log_probabilities_are_used_where_real_and_passed_over_where_degenerate() {
    let world = World::new("").await;
    for (logprob, method) in [(-0.3, "p_true+stated"), (-9999.0, "stated")] {
        world.model.push(Answer::text("True \n90\n-").logprob(logprob));
        assert_eq!(world.service.check("main", QUESTION, REPLY).await.unwrap().method, method);
    }
}

#[tokio::test]
async fn small_talk_code_and_a_switched_off_agent_cost_no_extra_call() {
    let world = World::new("").await;
    for (ask, reply) in [
        ("hey, how are you today?", "Great, 100%!"),
        ("How do I list 3 files?", "`ls | head -4`"),
        ("你好吗？", "很好，有 3 件事"),
    ] {
        assert_eq!(world.exchange("one", ask, reply).await.record.confidence, None);
    }
    assert_eq!(world.model.requests().len(), 3);
    let world = World::new("[agents.main]\nconfidence = false").await;
    assert_eq!(world.exchange("one", QUESTION, REPLY).await.record.confidence, None);
}

#[tokio::test]
async fn memory_supports_or_corrects_an_answer_with_no_call() {
    let world = World::new("").await;
    world.service.agent("main").await.unwrap();
    world.write("main/memory/USER.md", "- My locker number is 4417.\n");
    let report = world.exchange("one", "What is my locker number?", "It is 4417.").await;
    assert_eq!((report.notices.len(), report.record.confidence.unwrap().method.as_str()), (0, "support"));
    let wrong = world.service.check("main", "What is my locker number?", "It is 4471.").await.unwrap();
    assert_eq!(wrong.flag, "[🤔 highly uncertain]");
    assert!(wrong.correction.unwrap().contains("4417"));
    assert_eq!(world.model.requests().len(), 1);
}

#[tokio::test]
async fn the_owners_verdicts_calibrate_the_model_once_for_each_turn() {
    let world = World::new("[agents.main]\nlearning = false").await;
    let turn = estimated(&world, QUESTION, Answer::text("True\n90\n-")).await.turn;
    for (caller, rating) in [
        (Caller::Owner, Rating::Up),
        (Caller::Owner, Rating::Down),
        (Caller::Agent("main".into()), Rating::Up),
    ] {
        let feedback = Feedback { turn: turn.clone(), rating: Some(rating), ..Feedback::default() };
        world.service.feedback(&caller, "main", feedback).await.unwrap();
    }
    world.service.learn("main").await.unwrap();
    let reliability = world.service.calibration("main").await.unwrap();
    assert_eq!((reliability.outcomes, reliability.bins[0].right), (1, 0.0));

    let outcomes: Vec<_> =
        (0..60).map(|n| (format!("q{n}"), Outcome::stated("work/large", 0.9, n % 5 < 3))).collect();
    world.service.calibrate("main", &outcomes).await.unwrap();
    let report = estimated(&world, QUESTION, Answer::text("True\n90\n-")).await;
    let assessment = report.record.confidence.unwrap();
    assert_eq!((assessment.calibrated, assessment.flag.as_str()), (true, "[🤔 uncertain]"));
    assert!((assessment.confidence.unwrap() - 0.6).abs() < 0.05);
}

#[tokio::test]
async fn a_figure_from_another_matter_supports_nothing_and_a_fraction_is_no_percentage() {
    let world = World::new("").await;
    world.exchange("one", "My flat is number 1931 on the long road", "I see.").await;
    world.model.push(Answer::text(REPLY)).push(Answer::text("True\n1.0\n-"));
    let assessment = world.say("one", QUESTION).await.record.confidence.unwrap();
    assert_eq!((assessment.method.as_str(), assessment.confidence), ("stated", Some(0.995)));
}
