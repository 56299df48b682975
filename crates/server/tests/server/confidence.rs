use ingrain_scripted::Answer;
use serde_json::json;

use crate::fixture::*;

const QUESTION: &str = "How tall is the lighthouse on Skerry Point?";

fn doubtful(fixture: &Fixture) {
    fixture.model.push(Answer::text("It is 41 m tall.")).push(Answer::text("False\n30\n-"));
}

#[tokio::test]
async fn the_flag_leads_a_whole_reply_follows_a_stream_and_stays_out_of_later_prompts() {
    let fixture = Fixture::start().await;
    doubtful(&fixture);
    let whole = ok(fixture.chat(&asking(QUESTION))).await;
    assert_eq!(
        content(&whole),
        "[🤔 highly uncertain] It is 41 m tall.\n\n> ※ Check 41 against a reliable source."
    );
    assert_eq!(whole["ingrain"]["confidence"], 0.3);

    fixture.model.push(Answer::text("Welcome."));
    let messages = json!([user(QUESTION), {"role": "assistant", "content": content(&whole)}, user("thanks")]);
    ok(fixture.chat(&json!({"messages": messages}))).await;
    assert!(!fixture.last_prompt().contains(['🤔', '※']));

    doubtful(&fixture);
    let text = Stream::of(fixture.chat(&streaming(QUESTION))).await.text();
    assert_eq!(text, "It is 41 m tall.\n\n> ※ [🤔 highly uncertain] Check 41 against a reliable source.");

    doubtful(&fixture);
    let plain = ok(fixture.chat(&asking(QUESTION)).header("X-Ingrain-Notices", "field")).await;
    assert_eq!(
        (content(&plain), plain["ingrain"]["flag"].as_str()),
        ("It is 41 m tall.", Some("[🤔 highly uncertain]"))
    );
}

#[tokio::test]
async fn a_check_makes_a_new_agent_for_the_owner_alone() {
    let fixture = Fixture::start().await;
    let body = json!({"agent_id": "大虾", "question": QUESTION, "answer": "41 m"});
    refused(fixture.post_as(&fixture.token_of("main").await, "/consciousness/check", &body), 403).await;
    fixture.model.push(Answer::text("True\n95\n-"));
    let checked = ok(fixture.post("/consciousness/check", &body)).await;
    let fields =
        ["confidence", "flag", "suggestion", "method", "calibrated"].map(|name| checked[name].clone());
    assert_eq!(json!(fields), json!([0.95, "", "", "stated", false]));
    assert!(fixture.service.agent("大虾").await.is_ok());
    let empty = json!({"question": " ", "answer": "x"});
    assert!(refused(fixture.post("/consciousness/check", &empty), 400).await.contains("question"));
}

#[tokio::test]
async fn metrics_count_turns_and_tokens_by_purpose() {
    let fixture = Fixture::start().await;
    doubtful(&fixture);
    ok(fixture.chat(&asking(QUESTION))).await;
    let text = fixture.get("/metrics").send().await.unwrap().text().await.unwrap();
    for line in [
        r#"ingrain_turns_total{agent="main",outcome="completed"} 1"#,
        r#"purpose="confidence"} 1"#,
        r#"ingrain_turn_seconds_count{phase="model"} 1"#,
    ] {
        assert!(text.contains(line), "{line} is not in {text}");
    }
}
