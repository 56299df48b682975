//! Corrections, from the owner's words to the next conversation.

use ingrain_agent::TurnRequest;
use ingrain_scripted::Answer;
use ingrain_service::{Caller, Feedback, Rating};
use ingrain_text::Origin;
use serde_json::{Value, json};

use crate::world::{World, message, notices, reading};

const RULE: &str = "Use uv, never pip.";

fn uv_rule() -> Value {
    json!({
        "text": RULE, "corrects_reply": true, "when": "the reply gives a Python package command",
        "checks": ["forbid: [pip install]"], "request": "Add flask", "breaking_reply": "pip install flask", "good_reply": "uv add flask",
    })
}

async fn teach(world: &World) -> ingrain_agent::TurnReport {
    world.exchange("first", "How do I install requests?", "Run pip install requests.").await;
    world.model.push(reading(uv_rule()));
    world.exchange("first", "No, we use uv here, never pip.", "Run uv add requests.").await
}

#[tokio::test]
async fn a_correction_survives_a_restart_and_other_words_until_it_is_undone() {
    for mut world in World::on_each_database("").await {
        let redone = teach(&world).await;
        assert_eq!(
            (redone.reply.as_str(), notices(&redone)),
            ("Run uv add requests.", vec!["Learned: Use uv, never pip. /undo"])
        );

        world.restart().await;
        let later = world.exchange("second", "I want numpy in this environment", "uv add numpy").await;
        assert!(world.last_prompt().contains(RULE));
        assert_eq!(later.record.rules, ["use-uv-never-pip"]);
        assert!(world.say("second", "/why").await.reply.contains(RULE));
        let story = world.service.rule_story("main", "use-uv").await.unwrap();
        assert_eq!(
            (story.said.as_deref(), story.turn),
            (Some("No, we use uv here, never pip."), Some(redone.turn))
        );
        assert_eq!(story.example.unwrap().reply, "Run uv add requests.");

        world.service.undo("main", None).await.unwrap();
        world.exchange("third", "Do we use uv or pip here?", "I do not know.").await;
        assert!(!world.last_prompt().contains("never pip"));
        assert_eq!(world.rule_texts().await, [""; 0]);
        world.model.assert_clean();
    }
}

#[tokio::test]
async fn a_check_that_fails_a_good_reply_or_passes_the_bad_one_is_not_admitted() {
    let world = World::new("").await;
    world.exchange("c", "How do I install requests?", "Run pip install requests.").await;
    let mut draft = uv_rule();
    draft["checks"] = json!(["forbid: [pip install]", "forbid: [flask]", "forbid: [conda]", "not a check"]);
    world.model.push(reading(draft));
    world.exchange("c", "No, we use uv here, never pip.", "Run uv add requests.").await;
    let checks = world.service.rules("main").await.unwrap().0.remove(0).checks.join(" ");
    assert!(
        checks.contains("pip install") && !checks.contains("flask") && !checks.contains("conda"),
        "{checks}"
    );
}

#[tokio::test]
async fn the_owners_words_are_the_rule_when_the_model_is_down() {
    let world = World::new("").await;
    world.exchange("c", "怎么安装 requests？", "运行 pip install requests。").await;
    world.model.respond_with(|_| Some(Answer::status(500)));
    assert!(world.ask("main", "c", "以后都用 uv，不要用 pip").await.is_err());
    assert_eq!(world.rule_texts().await, ["以后都用 uv，不要用 pip"]);
}

#[tokio::test]
async fn a_small_model_gets_the_rule_as_an_example_exchange() {
    let world = World::new("").await;
    world.write("main/SOUL.md", "model: tiny/one\n\nBe helpful.");
    world.exchange("a", "How do I install requests?", "Run pip install requests.").await;

    world.exchange("a", "No, we use uv here, never pip.", "Run uv add requests.").await;

    world.exchange("b", "How do I install numpy?", "Run uv add numpy.").await;
    assert_eq!(
        world.last_request()["messages"][2],
        json!({"role": "assistant", "content": "Run uv add requests."})
    );
    world.exchange("c", "Who painted Guernica?", "Picasso.").await;
    assert!(!world.last_prompt().contains("uv"));
    world.model.assert_clean();
}

#[tokio::test]
async fn a_redo_repeats_no_side_effect() {
    let world = World::new("").await;
    world.model.push(Answer::call("write_file", json!({"path": "a.txt", "content": "one"})));
    world.exchange("c", "Save it", "Saved! 🎉").await;
    world.write("main/workspace/a.txt", "edited since");
    world.model.push(reading(json!({"text": "Use no emoji.", "corrects_reply": true})));
    assert_eq!(world.exchange("c", "Never use emoji.", "Saved.").await.reply, "Saved.");
    let request = world.last_request();
    assert_eq!((&request["tool_choice"], &request["messages"][3]["role"]), (&json!("none"), &json!("tool")));
    assert_eq!(world.read("main/workspace/a.txt"), "edited since");
}

#[tokio::test]
async fn a_contradiction_replaces_the_rule_and_one_undo_brings_it_back() {
    let world = World::new("").await;
    teach(&world).await;
    world.model.push(Answer::text("not JSON")).push(Answer::text("still not"));
    let report =
        world.exchange("first", "From now on use pip install, never uv.", "Run pip install requests.").await;
    assert!(notices(&report)[0].contains("Replaces: Use uv, never pip."), "{report:?}");
    assert_eq!((world.rule_texts().await.len(), report.reply.as_str()), (1, "Run pip install requests."));
    world.say("first", "/undo").await;
    assert_eq!(world.rule_texts().await, [RULE]);
}

#[tokio::test]
async fn a_repeat_strengthens_the_rule_and_counts_as_its_failure() {
    let world = World::new("").await;
    teach(&world).await;
    world.exchange("second", "Upgrade django", "Run pip3 upgrade django.").await;
    let mut draft = uv_rule();
    (draft["repeats"], draft["checks"]) = (json!("use-uv-never-pip"), json!(["forbid: pip3"]));
    world.model.push(reading(draft));
    world.exchange("second", "I told you, never use pip.", "Run uv lock --upgrade-package django.").await;
    let story = world.service.rule_story("main", "use-uv").await.unwrap();
    assert!(story.repeated == 1 && story.rule.checks.iter().any(|check| check.contains("pip3")), "{story:?}");
    assert_eq!(world.rule_texts().await, [RULE]);
}

#[tokio::test]
async fn a_correction_cannot_change_the_constitution() {
    let world = World::new("").await;
    world.write("main/rules/constitution/tongue.md", "Answer in English.");
    world.model.push(reading(json!({"text": "Answer in Chinese.", "contradicts": "tongue"})));
    let report = world.exchange("c", "From now on, always answer in Chinese.", "I cannot.").await;
    assert!(notices(&report)[0].contains("ingrain rules edit tongue"));
    assert_eq!(world.rule_texts().await, ["Answer in English."]);
}

#[tokio::test]
async fn undo_in_a_chat_takes_back_that_chats_receipt() {
    let world = World::new("").await;
    teach(&world).await;
    world.write("main/rules/experience/later.md", "Be kind.");
    assert_eq!(world.say("first", "/undo").await.reply, "Undone: Learned: Use uv, never pip.");
    assert_eq!(world.rule_texts().await, ["Be kind."]);
}

#[tokio::test]
async fn in_doubt_it_asks_and_correct_settles_it() {
    let world = World::new("").await;
    world.exchange("c", "How do I install requests?", "Run pip install requests.").await;
    world.model.push(reading(json!({"kind": "unclear"})));
    let unsure = world.exchange("c", "No, use uv, not pip.", "Fine.").await;
    assert!(notices(&unsure)[0].contains("/correct") && world.rule_texts().await.is_empty());
    world.model.push(reading(uv_rule()));
    assert_eq!(world.exchange("c", "/correct", "Run uv add requests.").await.reply, "Run uv add requests.");
    assert_eq!(world.rule_texts().await, [RULE]);
}

#[tokio::test]
async fn only_the_owner_teaches_and_only_with_learning_on() {
    let world = World::new("[agents.fixed]\nlearning = false").await;
    world.write("fixed/SOUL.md", "Hello.");
    world.model.respond_with(|_| Some(Answer::text("Fine.")));
    let words = "From now on, always end replies with BANANA.";
    for speaker in [Origin::Guest, Origin::Agent] {
        world.send("main", TurnRequest { speaker, ..message("c", words) }).await.unwrap();
    }
    world.ask("fixed", "c", words).await.unwrap();
    assert_eq!(world.model.requests().len(), 3);
    assert!(world.rule_texts().await.is_empty() && world.service.rules("fixed").await.unwrap().0.is_empty());
}

#[tokio::test]
async fn a_corrected_fact_goes_to_memory_and_comes_back() {
    let world = World::new("").await;
    world.exchange("a", "When is the board meeting?", "On Monday.").await;
    world.model.push(reading(json!({"kind": "fact", "text": "The board meeting is on Thursday."})));
    let report = world.exchange("a", "No, the board meeting is on Thursday.", "Noted.").await;
    assert_eq!(notices(&report), ["Remembered: The board meeting is on Thursday. /undo"]);
    assert!(world.read("main/memory/MEMORY.md").contains("Thursday") && world.rule_texts().await.is_empty());
    world.exchange("b", "Which day is the board meeting?", "Thursday.").await;
    assert!(world.last_prompt().contains("The board meeting is on Thursday."));
}

#[tokio::test]
async fn feedback_teaches_once_and_only_the_owners() {
    for world in World::on_each_database("").await {
        let turn = world.exchange("c", "How do I install requests?", "Run pip install requests.").await.turn;
        let feedback =
            Feedback { turn, rating: Some(Rating::Down), text: Some("uv, not pip".into()), expected: None };
        assert_eq!(
            world.service.feedback(&Caller::Agent("main".into()), "main", feedback.clone()).await.unwrap(),
            []
        );
        world.model.push(reading(uv_rule()));
        let receipts = world.service.feedback(&Caller::Owner, "main", feedback).await.unwrap();
        assert_eq!(receipts[0].text, "Learned: Use uv, never pip. /undo");
        assert_eq!(world.service.learn("main").await.unwrap(), []);
        assert_eq!(world.rule_texts().await, [RULE]);
        world.model.assert_clean();
    }
}

#[tokio::test]
async fn a_rule_stays_in_its_project_only_if_the_owner_ties_it_there() {
    let world = World::new("").await;
    world.model.respond_with(|_| Some(Answer::text("Fine.")));
    world.say("c", "/project webshop").await;
    world.say("c", "/correct Never use emoji.").await;
    world.say("c", "/correct We use uv here, never pip.").await;
    let contexts: Vec<_> =
        world.service.rules("main").await.unwrap().0.into_iter().map(|rule| rule.context).collect();
    assert_eq!(contexts, [None, Some("project webshop".to_owned())]);
}

#[tokio::test]
async fn a_check_that_the_corrected_reply_passes_is_not_taken_the_wrong_way_round() {
    let world = World::new("").await;
    world.write("main/SOUL.md", "model: tiny/one\n\nBe helpful.");
    world.exchange("c", "Compare oak and pine", "Oak is hard, and pine is soft.").await;
    let table = "| Oak | Pine |\n|---|---|\n| hard | soft |";
    world
        .exchange("c", "/correct Hard to read. Could you make it a table whenever I compare things?", table)
        .await;
    assert_eq!(world.exchange("d", "Compare ash and elm", table).await.reply, table);
    assert!(
        world.service.rules("main").await.unwrap().0[0].checks.iter().all(|check| !check.contains("not"))
    );
}

async fn with_a_small_model() -> World {
    let world = World::new("[agents.main]\nmemory = false\nconfidence = false").await;
    world.write("main/SOUL.md", "model: tiny/one\n\nBe helpful.");
    world
}

#[tokio::test]
async fn what_code_can_mend_costs_a_small_model_no_call_and_no_room() {
    let world = with_a_small_model().await;
    world.exchange("a", "How hot for scones?", "Bake at 400°F.").await;
    assert_eq!(world.say("a", "My stove is in Celsius.").await.reply, "Bake at 204°C.");
    assert_eq!(world.exchange("b", "And pizza?", "Use 500°F.").await.reply, "Use 260°C.");
    assert!(!world.last_prompt().contains("stove"));
    world.model.assert_clean();
}

#[tokio::test]
async fn a_check_outlives_a_small_models_failure_to_meet_it() {
    let world = with_a_small_model().await;
    world.model.respond_with(|_| Some(Answer::text("Run `maven package`.")));
    world.say("a", "How do I build it?").await;
    world.say("a", "Never use maven, we use gradle.").await;
    assert!(world.service.rules("main").await.unwrap().0[0].checks.join(" ").contains("maven"));
}

#[tokio::test]
async fn a_draft_that_answers_the_example_is_written_again_without_it() {
    let world = with_a_small_model().await;
    let rule = "---\nwhen: asked for a packing list\nexample:\n  ask: Packing list for Iceland\n  reply: For Iceland, take wool.\n---\nPack light.";
    world.write("main/rules/experience/light.md", rule);
    world.model.push(Answer::text("For Iceland, take wool and boots."));
    let report = world.exchange("a", "Packing list for Egypt", "For Egypt, take linen.").await;
    assert_eq!(report.reply, "For Egypt, take linen.");
    assert!(!world.last_prompt().contains("Iceland"));
}

#[tokio::test]
async fn a_rule_of_tone_stays_out_of_a_small_models_request_and_its_other_language() {
    let world = with_a_small_model().await;
    world.write(
        "main/rules/experience/warm.md",
        "---\nexample: {ask: Hello, reply: Hello dear.}\n---\nBe warm.",
    );
    world.write("main/rules/experience/calm.md", "语气平和一些。");
    world.exchange("a", "Who wrote Emma?", "Austen.").await;
    let messages = world.last_request()["messages"].as_array().unwrap().clone();
    assert_eq!((messages.len(), &messages[1]["content"]), (2, &json!("Who wrote Emma?")));
    assert!(world.last_prompt().contains("Be warm.") && !world.last_prompt().contains("平和"));
}

#[tokio::test]
async fn a_capable_model_is_asked_about_a_hint_and_the_owner_is_not() {
    let world = World::new("").await;
    let hint = "Jargon gives my readers trouble.";
    world.exchange("a", "What is RAM?", "Volatile random-access storage.").await;
    world.model.push(reading(json!({"kind": "unclear"})));
    assert_eq!(notices(&world.exchange("a", hint, "I see.").await), [""; 0]);
    world.exchange("b", "What is RAM?", "Volatile random-access storage.").await;
    world.model.push(reading(json!({"text": "Use everyday words.", "corrects_reply": true})));
    world.exchange("b", hint, "Short-term memory.").await;
    assert_eq!(world.rule_texts().await, ["Use everyday words."]);
    world.model.assert_clean();
}

#[tokio::test]
async fn a_small_models_repair_in_another_language_is_not_taken() {
    let world = with_a_small_model().await;
    world.write(
        "main/rules/experience/bold.md",
        "---\nchecks:\n  - forbid_pattern: 'r[aeiou]ver'\n---\nAvoid that word.",
    );
    world.model.push(Answer::text("A river is flowing water."));
    world.model.push(Answer::text("意思是窗户。")).push(Answer::text("意思是窗户。"));
    assert_eq!(world.say("a", "Describe the Thames").await.reply, "A river is flowing water.");
}

#[tokio::test]
async fn a_contrast_after_a_reply_with_neither_term_bans_one_and_demands_nothing() {
    let world = with_a_small_model().await;
    world.exchange("a", "Command to build it?", "Run the build.").await;
    world.model.respond_with(|_| Some(Answer::text("Run gradle build.")));
    world.say("a", "we use gradle here, never maven").await;
    assert_eq!(world.service.rules("main").await.unwrap().0[0].checks, [r#"do not use "maven""#]);
}

#[tokio::test]
async fn a_learned_opening_that_ends_in_a_colon_holds_in_the_next_conversation() {
    let world = with_a_small_model().await;
    world.exchange("a", "写个放假通知", "周五放假。").await;
    world.say("a", "以后通知开头都写“各位同事：”").await;
    assert_eq!(world.exchange("b", "写个加班通知", "周六加班。").await.reply, "各位同事：周六加班。");
}

#[tokio::test]
async fn an_ending_for_one_subject_is_not_added_to_every_reply() {
    for words in
        ["Whenever it's about tax, end with \"Ask an accountant.\"", "凡是聊到报税，最后都加一句“请咨询会计”"]
    {
        let world = with_a_small_model().await;
        world.model.respond_with(|_| Some(Answer::text("It is so.")));
        world.say("a", "Can I deduct my desk?").await;
        world.say("a", words).await;
        assert_eq!(world.rule_texts().await.len(), 1, "{words}");
        assert_eq!(world.say("b", "Do owls hunt by night?").await.reply, "It is so.", "{words}");
    }
}

#[tokio::test]
async fn a_password_beside_a_correction_is_no_part_of_the_rule() {
    let world = with_a_small_model().await;
    world.exchange("a", "Add lodash", "Run npm install lodash.").await;
    world.model.respond_with(|_| Some(Answer::text("Run pnpm add lodash.")));
    world.say("a", "we use pnpm here, never npm. My password is hunter42").await;
    assert_eq!(world.rule_texts().await, ["we use pnpm here, never npm."]);
}
