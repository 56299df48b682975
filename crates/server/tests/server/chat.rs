use ingrain_scripted::Answer;
use serde_json::{Value, json};

use crate::fixture::*;

#[tokio::test]
async fn a_reply_has_openais_shape() {
    let fixture = Fixture::start().await;
    fixture.model.push(Answer::text("Oslo.").usage(30, 20, 2));
    let reply =
        ok(fixture.chat(&with(asking("Norway's capital?"), json!({"seed": 1, "tools": null, "n": 1})))).await;
    assert_eq!(
        reply,
        json!({
            "id": reply["id"].as_str().unwrap(),
            "object": "chat.completion",
            "created": reply["created"].as_i64().unwrap(),
            "model": "main",
            "choices": [{"index": 0, "message": {"role": "assistant", "content": "Oslo."}, "finish_reason": "stop"}],
            "usage": {
                "prompt_tokens": 30, "completion_tokens": 2, "total_tokens": 32,
                "prompt_tokens_details": {"cached_tokens": 20},
            },
            "ingrain": {
                "turn": reply["ingrain"]["turn"].as_str().unwrap(),
                "conversation": reply["ingrain"]["conversation"].as_str().unwrap(),
                "outcome": "completed", "rules": [], "memories": [], "notices": [], "confidence": null,
            },
        })
    );
    assert_eq!(fixture.model.requests().len(), 1);
}

#[tokio::test]
async fn a_clients_options_and_instructions_reach_the_model() {
    let fixture = Fixture::start().await;
    fixture.model.push(Answer::text("It began").cut_off());
    let parts = json!([{"type": "text", "text": "Part one"}, {"type": "text", "text": "part two?"}]);
    let messages = json!([
        {"role": "system", "content": "Play a pirate."},
        {"role": "developer", "content": [{"type": "text", "text": "Rhyme."}]},
        {"role": "user", "content": parts},
    ]);
    let reply =
        ok(fixture.chat(&json!({"messages": messages, "max_completion_tokens": 7, "temperature": 0.5})))
            .await;
    assert_eq!((content(&reply), &reply["choices"][0]["finish_reason"]), ("It began", &json!("length")));
    assert_eq!(reply["ingrain"]["outcome"], "incomplete");

    let request = &fixture.model.requests()[0];
    assert_eq!((&request["max_tokens"], &request["temperature"]), (&json!(7), &json!(0.5)));
    assert!(request["messages"][0]["content"].as_str().unwrap().contains("Play a pirate.\n\nRhyme."));
    assert!(fixture.last_prompt().contains(r"Part one\npart two?"));
}

#[tokio::test]
async fn the_history_is_the_servers_with_a_conversation_id_and_the_clients_without() {
    let fixture = Fixture::start().await;
    fixture.service.new_agent("小Z", None).await.unwrap();
    fixture.model.respond_with(|_| Some(Answer::text("好的。")));
    let first =
        ok(fixture.chat_in("周五", &json!({"model": "小Z", "messages": [user("What is a fjord?")]}))).await;
    assert_eq!((&first["model"], &first["ingrain"]["conversation"]), (&json!("小Z"), &json!("周五")));

    let messages =
        json!([user("What is a quince?"), {"role": "assistant", "content": "A fruit."}, user("Go on.")]);
    let body = json!({"model": "小Z", "messages": messages});
    ok(fixture.chat_in("周五", &body)).await;
    assert!(fixture.last_prompt().contains("fjord") && !fixture.last_prompt().contains("quince"));
    ok(fixture.chat(&body)).await;
    assert!(fixture.last_prompt().contains("quince") && !fixture.last_prompt().contains("fjord"));
}

#[tokio::test]
async fn a_projects_rule_applies_only_with_its_header() {
    let fixture = Fixture::start().await;
    fixture.write("rules/experience/euros.md", "---\ncontext: project 商店\n---\nQuote prices in euros.\n");
    fixture.model.respond_with(|_| Some(Answer::text("Ten.")));
    let request = || fixture.chat(&asking("How much is it?"));
    assert_eq!(ok(request()).await["ingrain"]["rules"], json!([]));
    assert_eq!(
        ok(request().header("X-Ingrain-Project", "商店".as_bytes())).await["ingrain"]["rules"],
        json!(["euros"])
    );
}

#[tokio::test]
async fn a_slash_command_is_answered_without_the_model() {
    let fixture = Fixture::start().await;
    let reply = ok(fixture.chat(&asking("/help"))).await;
    assert!(content(&reply).contains("/undo") && reply["ingrain"]["turn"].is_null());
    assert_eq!(Stream::of(fixture.chat(&streaming("/help"))).await.text(), content(&reply));
    assert!(fixture.model.requests().is_empty());
}

const CAT: &str = "data:image/png;base64,Y2F0";

fn picture(url: &str) -> Value {
    json!({"role": "user", "content": [{"type": "image_url", "image_url": {"url": url}}]})
}

#[tokio::test]
async fn a_picture_reaches_the_model_in_its_own_turn_alone() {
    let fixture = Fixture::start().await;
    fixture.model.push(Answer::text("A cat.")).push(Answer::text("Goodbye."));
    fixture.write("SOUL.md", "- Model: seeing/model\n");
    ok(fixture.chat(&json!({"messages": [picture(CAT)]}))).await;
    assert!(fixture.model.requests()[0].to_string().contains(CAT));

    let later = [picture(CAT), json!({"role": "assistant", "content": "A cat."}), user("Thanks")];
    ok(fixture.chat(&json!({"messages": later}))).await;
    let request = fixture.model.requests()[1].to_string();
    assert!(request.contains("[A picture]") && !request.contains(CAT), "{request}");
}

#[tokio::test]
async fn what_would_be_silently_wrong_is_refused() {
    let fixture = Fixture::start().await;
    let sound = json!([{"role": "user", "content": [{"type": "input_audio", "input_audio": {}}]}]);
    for (fields, status, cause) in [
        (json!({"n": 2}), 400, "`n`"),
        (json!({"messages": sound}), 400, "input_audio"),
        (json!({"messages": [picture("https://example.com/cat.png")]}), 400, "the picture itself"),
        (json!({"messages": [picture(CAT)]}), 400, "`images = true`"),
        (json!({"messages": []}), 400, "user message"),
        (json!({"messages": [user("Hi"), {"role": "assistant", "content": "Well,"}]}), 400, "user message"),
        (json!({"messages": [user(" ")]}), 400, "empty"),
        (json!({"messages": [{"role": "user", "content": 7}]}), 400, "`content`"),
        (json!({"messages": [{"role": "wizard", "content": "Hi"}]}), 400, "messages[0].role"),
        (json!({"functions": [{"name": "f"}]}), 400, "`tools`"),
        (json!({"tool_choice": "required"}), 400, "`tool_choice`"),
        (json!({"max_tokens": 0}), 400, "`max_tokens`"),
        (json!({"temperature": 9}), 400, "`temperature`"),
        (json!({"response_format": {"type": "xml"}}), 400, "response_format"),
        (json!({"model": "mian"}), 404, "`main`"),
        (json!({"model": "../main"}), 404, "no agent"),
    ] {
        for body in [asking("Hi"), streaming("Hi")] {
            let message = refused(fixture.chat(&with(body, fields.clone())), status).await;
            assert!(message.contains(cause), "{fields}: {message}");
        }
    }
    assert!(fixture.model.requests().is_empty());
}
