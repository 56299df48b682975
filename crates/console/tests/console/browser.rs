//! The pages in Chromium. The owner's part is in `tests/browser.py`, and the model's is here.

use ingrain_evolve::{FileEdit, INBOX_KIND, Idea, Source, Step};
use ingrain_scripted::Answer;
use ingrain_store::{Entry, NewApproval};
use ingrain_text::Origin;
use jiff::SignedDuration;
use reqwest::Method;
use serde_json::{Value, json};
use tokio::process::Command;

use crate::fixture::{Fixture, json_of, rule_reading};

const PROPOSED: &str = "Count in whole crates.";
const DOUBTED: &str = "The Tasman Bridge opened in 1932.";
const SOUL: &str = "---\nconfirmation: [write_file]\n---\nA careful agent.";
const TAUGHT: &str = "Use uv, never pip.";

fn in_evolution(system: &str) -> Option<Value> {
    let proposal = json!({
        "problem": "It counts wrongly.", "action": "add", "rules": [], "text": PROPOSED, "when": "", "unless": "", "checks": [],
        "example_request": "", "example_reply": "", "contradicts": "", "expected_effect": "More counts will be right.",
    });
    let parts = [
        (
            "You improve",
            json!({"cause": "missed_consideration", "explanation": "Units.", "proposals": [proposal]}),
        ),
        ("You sit on", json!({"opinion": "The evidence is sound."})),
        ("You chair", json!({"ruling": "pass", "reason": "It wins.", "dissent": "Few pairs."})),
        ("You review", json!({"trends": [], "anomalies": [], "findings": []})),
        ("You compare", json!({"better": "neither"})),
        ("Write eight", json!({"requests": []})),
    ];
    parts.into_iter().find(|(opening, _)| system.starts_with(opening)).map(|(_, answer)| answer)
}

fn play(request: &Value) -> Option<Answer> {
    let (messages, whole) = (request["messages"].as_array()?, request.to_string());
    if let Some(answer) = in_evolution(messages.first()?["content"].as_str()?) {
        return Some(Answer::json(answer));
    }
    let last = messages.last()?;
    let words = last["content"].as_str()?;
    let shelf = words.rsplit_once("Count shelf ").and_then(|(_, shelf)| shelf.parse::<u32>().ok());
    Some(match (shelf, words.rsplit_once("Echo ")) {
        _ if whole.contains("Owner: Why now?") => {
            Answer::json(json!({"answer": "It rambled twice.", "revised": []}))
        }
        _ if whole.contains(DOUBTED) => Answer::text("False\n20\nIt opened in 1964."),
        _ if words.ends_with("When did the Tasman Bridge open?") => Answer::text(DOUBTED),
        _ if whole.contains("corrects_reply") => rule_reading(TAUGHT),
        _ if last["role"] == "tool" => Answer::text("The list is written."),
        (Some(shelf), _) if whole.contains(PROPOSED) => Answer::text(format!("{} crates", shelf * 7)),
        (Some(_), _) => Answer::text("Some"),
        (_, Some((_, echoed))) => Answer::text(echoed),
        _ if words.ends_with("Write a list") => {
            Answer::call("write_file", json!({"path": "list", "content": "milk"}))
        }
        _ if words.ends_with("Tell a long story") => Answer::stalled("Once upon a time"),
        _ if words.ends_with("Break down") => Answer::error(400, "the model is unwell"),
        _ if whole.contains(TAUGHT) => Answer::text("Run `uv add requests`."),
        _ => Answer::text("Run `pip install requests`."),
    })
}

async fn stage() -> Fixture {
    let fixture = Fixture::start().await;
    fixture.write("main/SOUL.md", SOUL);
    fixture.model.respond_with(play);
    fixture
}

async fn run(fixture: &Fixture, scenario: &str) {
    let (service, url) = (&fixture.node.service, &fixture.node.url);
    let python = std::env::var("INGRAIN_TEST_PYTHON").unwrap_or_else(|_| "python3".to_owned());
    let output = Command::new(python)
        .args(["tests/browser.py", scenario, &ingrain_console::sign_in_link(service, url).await.unwrap()])
        .env("INGRAIN_TOKEN", service.owner_token().unwrap())
        .output()
        .await
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[tokio::test]
#[ignore = "needs Playwright and Chromium"]
async fn an_owner_signs_in_chats_corrects_sees_the_rule_and_undoes_it() {
    run(&stage().await, "correct").await;
}

#[tokio::test]
#[ignore = "needs Playwright and Chromium"]
async fn an_owner_approves_a_proposal_and_a_call() {
    let fixture = stage().await;
    for shelf in 100..112 {
        let turn =
            fixture.send(&format!("console_{shelf}"), &format!("Count shelf {shelf}")).await["turn"].take();
        json_of(
            fixture.post("feedback", json!({"turn": turn, "expected": (shelf * 7).to_string()})).await,
            200,
        )
        .await;
        fixture.clock.advance(SignedDuration::from_secs(1));
    }
    json_of(fixture.post("learn", json!({})).await, 200).await;
    run(&fixture, "approve").await;
}

#[tokio::test]
#[ignore = "needs Playwright and Chromium"]
async fn markup_stays_text_and_another_site_gets_nothing() {
    run(&stage().await, "markup").await;
}

#[tokio::test]
#[ignore = "needs Playwright and Chromium"]
async fn every_page_fits_a_phone_in_chinese_and_failures_lose_no_words() {
    run(&stage().await, "phone").await;
}

/// It waits for the owner, as if it had been tried and debated.
async fn propose(fixture: &Fixture, id: &'static str, summary: &str, edit: FileEdit) {
    let idea = Idea {
        source: Source::Architect,
        summary: summary.into(),
        problem: "Replies run long.".into(),
        evidence: Vec::new(),
        edits: vec![edit],
        expected_effect: "Fewer corrections.".into(),
        origin: Origin::Agent,
    };
    let detail = json!({"proposal": id});
    let question =
        NewApproval { agent: "main".into(), kind: INBOX_KIND.into(), detail, ..NewApproval::default() };
    let written = fixture.node.service.store().write(move |tx| {
        Box::pin(async move {
            let asked = Step::Asked { approval: tx.ask(question).await?.id };
            let entries =
                [Entry::new("main", Origin::Agent, &idea), Entry::new("main", Origin::Agent, &asked)];
            tx.append(entries.map(|entry| entry.subject(id)).into()).await
        })
    });
    written.await.unwrap();
}

#[tokio::test]
#[ignore = "needs Playwright and Chromium"]
async fn an_owner_answers_a_question_discusses_rejects_and_confirms_a_change_of_soul() {
    let fixture = stage().await;
    let edit = |path: &str, before: Option<&str>, after: String| FileEdit {
        path: path.into(),
        before: before.map(Into::into),
        after: Some(after),
    };
    fixture.ask_owner("main").await;
    propose(&fixture, "proposal_a", "Be brief", edit("SOUL.md", Some(SOUL), format!("{SOUL}\nBe brief.")))
        .await;
    propose(&fixture, "proposal_b", "Rhyme", edit("rules/experience/rhyme.md", None, "Rhyme.".into())).await;
    run(&fixture, "decide").await;
}

#[tokio::test]
#[ignore = "needs Playwright and Chromium"]
async fn an_owner_sees_a_doubt_the_calibration_and_predictions_and_settles_the_gate() {
    let fixture = stage().await;
    let token = fixture.node.service.owner_token().unwrap();
    let post = async |route: &str, body: Value| {
        let request = fixture.node.anonymous(Method::POST, route).bearer_auth(&token);
        json_of(request.json(&body).send().await.unwrap(), 200).await
    };
    for (confidence, actual) in [(0.9, 40), (0.9, 55), (0.6, 40), (0.3, 70)] {
        let data = json!({"context": "Orders", "predicted": 40, "confidence": confidence});
        let made =
            post("/consciousness/event", json!({"agent_id": "main", "type": "prediction", "data": data}))
                .await;
        post("/consciousness/verify", json!({"prediction_id": made["log_id"], "actual": actual})).await;
    }
    fixture.write("main/needs.toml", "levels.'2.0'.base = 100\n");
    fixture.write("main/workspace/newsletter-draft.md", "New glaze. Open day in April.");
    post("/v1/agents/main/drive/cycle", json!({"seed": 1})).await;
    run(&fixture, "oversee").await;
}
