use ingrain_model::*;
use ingrain_scripted::Answer;
use serde_json::json;

use crate::rig::*;

fn made(reply: &Reply) -> Vec<(&str, &str)> {
    reply.calls.iter().map(|call| (call.name.as_str(), call.arguments.as_str())).collect()
}

#[tokio::test]
async fn parallel_calls_make_a_round_trip_on_every_protocol() {
    for kind in KINDS {
        let rig = Rig::of(kind).await;
        let calls = Answer::calls([("read", json!({"q": "预算"})), ("read", json!({}))]).saying("Looking.");
        rig.server.push(calls.clone()).push(calls).push(Answer::text("Done."));
        let first = rig.watch(&with_tools()).await.0.unwrap();
        assert_eq!(made(&first), [("read", r#"{"q":"预算"}"#), ("read", "{}")], "{kind:?}");
        let request = continued(&with_tools(), &first);
        let second = rig.chat(&request).await.unwrap();
        assert_eq!(made(&second), made(&first));
        assert_ne!(second.calls[0].id, first.calls[0].id);
        rig.chat(&continued(&request, &second)).await.unwrap();
        rig.server.assert_clean();
    }
}

#[tokio::test]
async fn cut_off_and_malformed_arguments_come_back_raw_and_do_not_spoil_the_history() {
    for kind in [COMPATIBLE, ProviderKind::OpenAi, ProviderKind::Anthropic] {
        let cases = [
            (Answer::cut_off_call("read", r#"{"q": "ab"#), r#"{"q": "ab"#, Finish::Length),
            (Answer::cut_off_call("read", "{"), "{", Finish::Length),
            (Answer::malformed_call("read", "{q: 1}"), "{q: 1}", Finish::Stop),
            (Answer::malformed_call("read", "[1]"), "[1]", Finish::Stop),
            (Answer::malformed_call("read", ""), "{}", Finish::Stop),
        ];
        for (answer, arguments, finish) in cases {
            let rig = Rig::of(kind).await;
            rig.server.push(answer.clone()).push(answer).push(Answer::text("Sorry."));
            let watched = rig.watch(&with_tools()).await.0.unwrap();
            let reply = rig.chat(&with_tools()).await.unwrap();
            assert_eq!((made(&reply), reply.finish), (vec![("read", arguments)], finish), "{kind:?}");
            assert_eq!(made(&watched), made(&reply));
            rig.chat(&continued(&with_tools(), &reply)).await.unwrap();
            rig.server.assert_clean();
        }
    }
}

#[tokio::test]
async fn calls_survive_missing_repeated_and_huge_indexes() {
    for index in [json!(null), json!(0), json!(4_000_000_000_u32)] {
        let rig = Rig::of(COMPATIBLE).await;
        let fragment = |id, name, arguments| {
            let call = json!({"index": index, "id": id, "function": {"name": name, "arguments": arguments}});
            chunk(json!({"tool_calls": [call]}), None)
        };
        let events = [
            fragment("a", "read", "{\"q\""),
            fragment("", "", ":1}"),
            fragment("b", "read", "{}"),
            json!("[DONE]"),
        ];
        rig.server.push(Answer::events(events));
        assert_eq!(made(&rig.watch(&with_tools()).await.0.unwrap()), [("read", "{\"q\":1}"), ("read", "{}")]);
    }
}

#[tokio::test]
async fn calls_without_ids_are_given_their_own() {
    let rig = Rig::of(COMPATIBLE).await;
    let call = json!({"function": {"name": "read", "arguments": {"q": 1}}});
    rig.server.push(Answer::body(200, json!({"choices": [{"message": {"tool_calls": [call, call]}}]})));
    let reply = rig.chat(&with_tools()).await.unwrap();
    assert_eq!(made(&reply), [("read", "{\"q\":1}"); 2]);
    assert!(!reply.calls[0].id.is_empty() && reply.calls[0].id != reply.calls[1].id);
}

#[tokio::test]
async fn another_models_odd_history_is_accepted_everywhere() {
    let call = ToolCall { id: "functions.read:0".into(), name: "读 file!".into(), arguments: "{".into() };
    let calling = Message::Assistant { text: "\n".into(), reasoning: None, calls: vec![call.clone()] };
    let result = Message::result(&call, "", false);
    let messages =
        [Message::user(""), calling.clone(), result.clone(), calling, result, Message::assistant(" ")];
    let request =
        Request { messages: messages.into_iter().chain([Message::user("So?")]).collect(), ..with_tools() };
    for kind in KINDS {
        let rig = Rig::of(kind).await;
        rig.server.push(Answer::text("ok"));
        let _ = rig.chat(&request).await;
        rig.server.assert_clean();
    }
}

#[tokio::test]
async fn a_failed_tool_is_shown_as_failed() {
    let call = ToolCall { id: "c".into(), name: "read".into(), arguments: "{}".into() };
    let mut request = with_tools();
    request.messages.push(Message::Assistant {
        text: String::new(),
        reasoning: None,
        calls: vec![call.clone()],
    });
    request.messages.push(Message::result(&call, "no such file", true));
    for kind in KINDS {
        let rig = Rig::of(kind).await;
        rig.server.push(Answer::text("ok"));
        rig.chat(&request).await.unwrap();
        let mark = if kind == ProviderKind::Anthropic { r#""is_error":true"# } else { "Error: no such file" };
        assert!(rig.sent().to_string().contains(mark), "{kind:?}");
    }
}

#[tokio::test]
async fn forbidden_calls_keep_the_tools_and_our_web_search_stays_ours() {
    let cases = [
        (COMPATIBLE, "/tool_choice", "none", "/tools/1/function/parameters"),
        (ProviderKind::OpenAi, "/tool_choice", "none", "/tools/1/parameters"),
        (ProviderKind::Anthropic, "/tool_choice/type", "none", "/tools/1/input_schema"),
        (
            ProviderKind::Gemini,
            "/toolConfig/functionCallingConfig/mode",
            "NONE",
            "/tools/0/functionDeclarations/1/parametersJsonSchema",
        ),
    ];
    for (kind, choice, none, parameters) in cases {
        let rig = Rig::of(kind).await;
        rig.server.respond_with(|_| Some(Answer::text("ok")));
        rig.chat(&Request { forbid_calls: true, ..with_tools() }).await.unwrap();
        assert_eq!(rig.sent().pointer(choice).unwrap(), none);
        assert_eq!(rig.sent().pointer(parameters).unwrap(), &*with_tools().tools[1].parameters);
        rig.chat(&Request { forbid_calls: true, ..hello() }).await.unwrap();
        assert_eq!(rig.sent().pointer(choice), None);
    }
}
