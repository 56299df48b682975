//! The plumbing of tool calls. The smallest model routes well only what the examples spell out.

use ingrain_model::{Message, Provider, Request, ToolSpec};
use serde_json::{Value, json};

use crate::models::{Tiny, ask, local};

fn with_tools(text: &str) -> Request {
    let parameters =
        json!({"type": "object", "properties": {"path": {"type": "string"}}, "required": ["path"]});
    let read_file = ToolSpec::new("read_file", "Read a file.", parameters);
    Request { tools: vec![read_file], ..ask(text) }
}

const READ: &str = "What's in docs/plan.txt?";

#[tokio::test]
#[ignore = "downloads a model"]
async fn a_call_fits_its_schema_and_its_result_is_answered_in_words() {
    let tiny = Tiny::new().await;
    let mut request = with_tools(READ);
    let reply = tiny.reply(&request).await;
    let [call] = &reply.calls[..] else { panic!("{reply:?}") };
    let arguments: Value = serde_json::from_str(&call.arguments).unwrap();
    assert_eq!((call.name.as_str(), arguments), ("read_file", json!({"path": "docs/plan.txt"})));

    request.messages.extend([reply.to_message(), Message::result(call, "Plant the tulips.", false)]);
    let answer = tiny.reply(&request).await;
    assert!(answer.calls.is_empty() && !answer.text.is_empty(), "{answer:?}");

    assert!(tiny.reply(&Request { forbid_calls: true, ..with_tools(READ) }).await.calls.is_empty());
    assert!(tiny.reply(&Request { max_tokens: Some(2), ..with_tools(READ) }).await.calls.is_empty());
}

#[tokio::test]
#[ignore = "downloads a model"]
async fn the_context_block_is_not_routed_and_tools_stay_out_of_the_answer() {
    let tiny = Tiny::new().await;
    let text = format!("<context>\n{READ}\n</context>\n\nWho painted the Night Watch?");
    let (with, without) = (tiny.reply(&with_tools(&text)).await, tiny.reply(&ask(&text)).await);
    assert_eq!((with.calls, without.usage.input - without.usage.cached), (Vec::new(), 1));
}

#[tokio::test]
#[ignore = "downloads a model"]
async fn a_new_process_finds_the_routers_prompt_on_disk_and_survives_its_damage() {
    let tiny = Tiny::new().await;
    let first = tiny.reply(&with_tools(READ)).await;
    let anew = async || {
        let model = local(tiny.settings.clone()).chat_model(&tiny.path).unwrap();
        let reply = model.chat(&with_tools(READ), None).await.unwrap();
        assert_eq!(reply.calls[0].arguments, first.calls[0].arguments);
        reply.usage
    };
    assert!(anew().await.cached > first.usage.input - 20);

    for saved in std::fs::read_dir(tiny.settings.cache.join(".prefixes")).unwrap() {
        std::fs::File::options().write(true).open(saved.unwrap().path()).unwrap().set_len(100_000).unwrap();
    }
    assert_eq!(anew().await.cached, 0);
}

#[tokio::test]
#[ignore = "downloads a model"]
async fn a_small_model_may_not_act_on_a_file_that_nobody_named() {
    let (tiny, mut request) = (Tiny::new().await, with_tools(READ));
    for (path, calls) in [("secrets.txt", 0), (".", 0), ("./docs/", 1)] {
        std::sync::Arc::make_mut(&mut request.tools[0].parameters)["properties"]["path"] =
            json!({"const": path});
        assert_eq!(tiny.reply(&request).await.calls.len(), calls, "{path}");
    }
}
