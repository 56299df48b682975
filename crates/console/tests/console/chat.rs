use std::time::Duration;

use ingrain_scripted::Answer;
use reqwest::Response;
use serde_json::{Value, json};

use crate::fixture::{Fixture, json_of, rule_reading};

async fn latest(fixture: &Fixture) -> Value {
    fixture.get("transcript?id=console_a").await["items"][0].take()
}

async fn stalled_turn(fixture: &Fixture) -> Response {
    fixture.model.push(Answer::stalled("Half"));
    let mut response = fixture.post("send", json!({"conversation": "console_a", "text": "Go on"})).await;
    while !String::from_utf8_lossy(&response.chunk().await.unwrap().unwrap()).contains(r#""type":"text""#) {}
    response
}

#[tokio::test]
async fn a_reply_can_run_nothing_and_load_nothing() {
    let fixture = Fixture::start().await;
    let reply = "**Bold** <script>x</script> ![cat](http://127.0.0.1:1/a.png) [a](JavaScript:x) [b](/console/api/home) ![c](data:image/png;base64,AA)";
    fixture.exchange("console_a", "Show me", reply).await;
    assert_eq!(
        latest(&fixture).await["html"],
        "<p><strong>Bold</strong> &lt;script&gt;x&lt;/script&gt; <a href=\"http://127.0.0.1:1/a.png\">cat</a> \
         <a href=\"\">a</a> <a href=\"\">b</a> <a href=\"\">c</a></p>\n"
    );
    fixture.exchange("console_a", "And deeply", &format!("{}deep", "> ".repeat(20_000))).await;
    assert!(latest(&fixture).await["html"].as_str().unwrap().contains("deep"));
}

#[tokio::test]
async fn a_turn_is_finished_though_the_browser_has_gone() {
    let fixture = Fixture::start().await;
    fixture.model.push(Answer::text("Done.").delay(Duration::from_millis(200)));
    drop(fixture.post("send", json!({"conversation": "console_a", "text": "Go on"})).await);
    while fixture.get("transcript?id=console_a").await["busy"] == true {
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
    assert_eq!(latest(&fixture).await["exchange"]["reply"], "Done.");
}

#[tokio::test]
async fn a_turn_that_is_stopped_or_that_outlasts_the_server_is_recorded() {
    let mut fixture = Fixture::start().await;
    let stream = stalled_turn(&fixture).await;
    json_of(fixture.post("stop", json!({"id": "console_a"})).await, 200).await;
    assert!(stream.text().await.unwrap().contains(r#""type":"done""#));

    let _open = stalled_turn(&fixture).await;
    fixture.node.stop().await;
    let turns = fixture.node.service.transcript("main", "console_a", None).await.unwrap().items;
    let outcomes: Vec<_> = turns.into_iter().map(|turn| turn.record.outcome).collect();
    assert_eq!(outcomes, vec![ingrain_agent::Outcome::Cancelled; 2]);
}

#[tokio::test]
async fn a_receipt_outlives_the_page_and_knows_when_it_is_undone() {
    for fixture in Fixture::on_each_database().await {
        fixture.exchange("console_a", "How do I install requests?", "pip install requests").await;
        fixture.model.push(rule_reading("Use uv."));
        fixture.exchange("console_a", "/correct Use uv.", "uv add requests").await;
        let mut exchange = latest(&fixture).await["exchange"].take();
        assert_eq!(exchange["rules"], json!([["use-uv", "Use uv."]]));
        assert_eq!(fixture.get("rule?id=use-uv").await["conversation"], "console_a");
        let mut id = exchange["changes"][0]["id"].take();
        for taken_back in [true, false] {
            id = json_of(fixture.post("undo", json!({"id": id})).await, 200).await["operation"]["id"].take();
            assert_eq!(latest(&fixture).await["exchange"]["changes"][0]["taken_back"], taken_back);
        }
        assert_eq!(fixture.get("changes?path=rules/").await["items"].as_array().unwrap().len(), 3);
    }
}

#[tokio::test]
async fn paging_gives_each_turn_and_each_event_once() {
    for fixture in Fixture::on_each_database().await {
        for number in 0..35 {
            fixture.exchange("console_a", &format!("Say {number}"), "Said.").await;
        }
        assert_eq!(fixture.get("conversations").await[0]["opening"], "Say 0");
        for (route, expected) in [("transcript?id=console_a", 35), ("journal?kind=message", 70)] {
            let mut first = fixture.get(route).await;
            let mut second = fixture.get(&format!("{route}&before={}", first["older"])).await;
            let items =
                [&mut first, &mut second].map(|page| page["items"].as_array().unwrap().clone()).concat();
            let distinct: std::collections::HashSet<_> = items.iter().map(Value::to_string).collect();
            assert_eq!((items.len(), distinct.len(), &second["older"]), (expected, expected, &Value::Null));
        }
        assert!(fixture.get("journal").await["kinds"].as_array().unwrap().contains(&json!("turn")));
    }
}

#[tokio::test]
async fn every_agents_question_counts_as_waiting_until_it_is_answered() {
    for fixture in Fixture::on_each_database().await {
        fixture.write("luna/SOUL.md", "An agent.");
        fixture.ask_owner("luna").await;
        assert_eq!(fixture.get("home").await["waiting"], 1);
        let question = fixture.get("questions").await[0].take();
        assert_eq!(question["agent"], "luna");
        let answer = json!({"id": question["intention"]["id"], "words": "1"});
        assert!(fixture.post("intentions/answer?agent=luna", answer).await.status().is_success());
        assert_eq!(fixture.get("home").await["waiting"], 0);
    }
}
