use ingrain_agent::Outcome;
use ingrain_rules::FiringResult::{Broken, Held, Repaired};
use ingrain_scripted::Answer;
use serde_json::json;

use super::{Host, NO_NPM, context};
use crate::fixture::{asking, content, ok, refused};

const ASK: &str = "Give the JavaScript package command to install lodash.";

async fn with_rule() -> Host {
    let host = Host::attached().await;
    host.fixture.write("rules/experience/pnpm.md", NO_NPM);
    host
}

#[tokio::test]
async fn an_uneventful_turn_calls_no_model_and_is_searchable() {
    let host = Host::attached().await;
    assert_eq!(context(&host.prepare("How do quinces ripen?", json!({"conversation": "c"})).await), "");
    let tools = json!([{"name": "fetch", "arguments": {"url": "x"}, "result": "Ethylene does it."}]);
    host.report("How do quinces ripen?", "Slowly, off the tree.", json!({"tools": tools})).await;
    let origin = async |words: &str| {
        ok(host.fixture.get(&format!("/v1/agents/main/memory/search?q={words}"))).await["results"][0]["origin"].clone()
    };
    assert_eq!(origin("quinces").await, "owner");
    let said = host.fixture.service.store().events().kinds(&["message"]).fetch_raw().await.unwrap();
    assert_eq!((&said[2].event["text"], said[2].origin.as_str()), (&json!("Ethylene does it."), "outside"));
    assert_eq!(host.fixture.model.requests().len(), 0);
}

#[tokio::test]
async fn the_context_fits_a_hook_however_many_rules_there_are() {
    let host = Host::attached().await;
    for number in 0..300 {
        host.fixture.write(
            &format!("rules/experience/{number}.md"),
            &format!("Keep to house convention number {number} in all things."),
        );
    }
    let prepared = host.prepare(ASK, json!({})).await;
    assert!((3000..10_000).contains(&context(&prepared).chars().count()));
    assert!(prepared["notices"][0].as_str().unwrap().contains("did not fit"), "{}", prepared["notices"]);
}

#[tokio::test]
async fn review_repairs_a_reply_and_says_what_the_submitted_one_broke() {
    let host = with_rule().await;
    let mut asked = json!({"message": ASK, "reply": "Run `npm install lodash`.", "checks_only": true});
    let checked = ok(host.request("review", asked.clone())).await;
    assert_eq!((&checked["reply"], &checked["violations"][0]["repaired"]), (&asked["reply"], &json!(false)));
    assert!(checked["confidence"].is_null() && host.fixture.model.requests().is_empty());

    asked["checks_only"] = json!(false);
    host.fixture.model.push(Answer::text("Run `pnpm add lodash`."));
    let reviewed = ok(host.request("review", asked)).await;
    assert_eq!(reviewed["reply"], "Run `pnpm add lodash`.");
    assert_eq!(
        (&reviewed["violations"][0]["rule"], &reviewed["violations"][0]["repaired"]),
        (&json!("pnpm"), &json!(true))
    );
}

#[tokio::test]
async fn a_hosts_shell_is_checked_under_its_own_name_but_a_file_may_mention_the_command() {
    let host = with_rule().await;
    for (tool, arguments, broken) in [
        ("Bash", json!({"command": "npm install lodash"}), json!("pnpm")),
        ("exec_command", json!({"cmd": "cd a && npm install"}), json!("pnpm")),
        ("Bash", json!({"command": "pnpm install"}), json!(null)),
        ("Write", json!({"content": "npm install is slow"}), json!(null)),
    ] {
        let asked = json!({"message": "Make the build pass.", "tool": tool, "arguments": arguments});
        assert_eq!(ok(host.request("inspect", asked)).await["violation"]["rule"], broken, "{arguments}");
    }
}

#[tokio::test]
async fn outside_turns_fire_rules() {
    let host = with_rule().await;
    host.report(ASK, "pnpm add lodash", json!({})).await;
    host.report(ASK, "pnpm add lodash", json!({"draft": "npm install lodash"})).await;
    let refused = json!([{"name": "Bash", "arguments": {"command": "npm install"}, "refused": true}]);
    host.report(ASK, "Done.", json!({"tools": refused})).await;
    let broken = host.report(ASK, "npm install lodash", json!({})).await;
    assert!(broken["notices"][0].as_str().unwrap().contains("`pnpm`"));
    host.report(ASK, "", json!({})).await;
    assert_eq!(host.firings().await, [Held, Repaired, Repaired, Broken]);
    assert_eq!(host.records().await[4].outcome, Outcome::Cancelled);
}

#[tokio::test]
async fn a_turn_is_replayable_only_if_its_model_is_the_agents() {
    let host = Host::attached().await;
    for model in [json!("model"), json!("proxy/model"), json!("test/other"), json!(null)] {
        host.report("Describe tides.", "They rise.", json!({"model": model})).await;
    }
    let replayable: Vec<bool> = host.records().await.iter().map(|record| record.is_replayable()).collect();
    assert_eq!(replayable, [true, true, false, false]);
}

#[tokio::test]
async fn bad_requests_are_refused_with_their_cause_and_store_nothing() {
    let host = Host::attached().await;
    let turn = |conversation: &str, assistant: &str| json!({"conversation": conversation, "user": "hi", "assistant": assistant});
    assert!(refused(host.request("prepare", json!({"message": " "})), 400).await.contains("empty"));
    assert!(refused(host.request("turns", turn(" ", "hi")), 400).await.contains("conversation"));
    assert!(refused(host.request("turns", turn("c", &"x".repeat(2 << 20))), 413).await.contains("1 MiB"));
    refused(host.fixture.post("/v1/agents/nobody/prepare", &json!({"message": "hi"})), 404).await;
    assert_eq!(host.records().await.len(), 0);
}

#[tokio::test]
async fn review_flags_a_doubtful_fact_and_spends_nothing_on_small_talk() {
    let host = Host::attached().await;
    let chat = ok(host.request("review", json!({"message": "Thanks!", "reply": "You are welcome."}))).await;
    assert!(chat["confidence"].is_null() && host.fixture.model.requests().is_empty());

    host.fixture.model.push(Answer::text("False\n30\n-"));
    let asked = json!({"message": "How long is the Tay Bridge?", "reply": "It is 9 km long."});
    let reviewed = ok(host.request("review", asked.clone())).await;
    assert!(reviewed["confidence"].as_f64().unwrap() < 0.5 && reviewed["flag"].is_string(), "{reviewed}");
    assert_eq!(reviewed["reply"], asked["reply"]);
}

#[tokio::test]
async fn an_answer_that_the_host_looked_up_is_not_doubted() {
    let host = Host::attached().await;
    let (question, reply) = ("When is my next flight?", "On 14 May, at 09:30.");
    let review = async |message: &str| {
        ok(host.request("review", json!({"conversation": "c", "message": message, "reply": reply}))).await
    };
    host.report(question, reply, json!({"tools": [{"name": "calendar", "result": "2030-05-14T09:30"}]}))
        .await;
    assert!(review(question).await["flag"].is_null());
    assert!(review("When is my next train?").await["flag"].is_string());
}

#[tokio::test]
async fn a_correction_comes_with_the_flag_but_not_where_guests_read() {
    let host = Host::attached().await;
    for (overheard, is_given) in [(false, true), (true, false)] {
        host.fixture.model.push(Answer::text("False\n10\nIt is 3.3 km long."));
        let asked =
            json!({"message": "How long is the Tay Bridge?", "reply": "9 km.", "overheard": overheard});
        let reviewed = ok(host.request("review", asked)).await;
        assert_eq!(reviewed["suggestion"].as_str().unwrap().contains("3.3"), is_given, "{reviewed}");
    }
}

#[tokio::test]
async fn a_constraint_of_the_soul_holds_the_agents_own_replies_and_a_hosts() {
    let host = Host::attached().await;
    host.fixture.write("SOUL.md", "## Constraints\n- No emojis\n- Never say \"synergy\"\n- Never lie");
    host.fixture.model.push(Answer::text("Tides rise. 🌊"));
    let completion = ok(host.fixture.chat(&asking("Describe tides."))).await;
    assert_eq!(content(&completion).trim(), "Tides rise.");

    let asked = json!({"message": "Describe tides.", "reply": "It is synergy.", "checks_only": true});
    assert_eq!(ok(host.request("review", asked)).await["violations"][0]["rule"], "SOUL.md");
    let agent = host.fixture.service.agents().await.unwrap().remove(0);
    assert_eq!(agent.constraints.iter().map(|it| it.enforced).collect::<Vec<_>>(), [true, true, false]);
}
