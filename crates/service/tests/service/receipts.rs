//! What the owner is told of what was stored, with a model that is no help.

use ingrain_scripted::Answer;
use serde_json::json;

use crate::world::{World, notices};

#[tokio::test]
async fn a_fact_that_the_model_also_remembers_is_stored_and_told_once() {
    for wording in ["The owner's dog is called Rex", "主人养了一条叫 Rex 的狗"] {
        let world = World::new("").await;
        world.model.push(Answer::call("remember", json!({"fact": wording})));
        let report = world.exchange("c", "Remember that my dog is called Rex.", "Saved.").await;
        assert_eq!(notices(&report), ["Remembered: my dog is called Rex. /undo"]);
        assert_eq!(world.read("main/memory/2030-03-04.md"), "");
    }
}

#[tokio::test]
async fn a_saved_that_saved_nothing_is_contradicted() {
    let world = World::new("").await;
    let report = world.exchange("c", "remember 4471", "Saved.").await;
    assert!(notices(&report)[0].starts_with("No fact was stored"), "{report:?}");
}

#[tokio::test]
async fn a_new_name_replaces_the_old_one() {
    let world = World::new("").await;
    world.model.respond_with(|_| Some(Answer::text("Fine.")));
    world.say("c", "Call me Sam").await;
    world.say("c", "Actually, call me Alex").await;
    assert_eq!(world.rule_texts().await, ["call me Alex"]);
}

#[tokio::test]
async fn a_correction_replaces_its_opposite_in_the_other_language() {
    let world = World::new("").await;
    world.model.respond_with(|request| {
        let words = request["messages"].to_string();
        let tool = ["yarn", "pnpm"].into_iter().find(|tool| words.contains(tool)).unwrap_or("npm");
        Some(Answer::text(format!("Run {tool} add zod.")))
    });
    world.say("a", "How do I add zod?").await;
    world.say("a", "we use pnpm here, never npm").await;
    world.say("b", "怎么安装 axios？").await;
    world.say("b", "不对，我们用 yarn，不用 pnpm").await;
    assert_eq!(world.rule_texts().await, ["我们用 yarn，不用 pnpm"]);
}

#[tokio::test]
async fn undoing_an_edit_by_hand_names_the_file() {
    let world = World::new("").await;
    world.exchange("c", "Hello", "Hello.").await;
    world.write("main/rules/experience/kind.md", "Be kind.");
    assert_eq!(
        world.say("c", "/undo").await.reply,
        "Undone: Edited in the folder (rules/experience/kind.md)"
    );
}

#[tokio::test]
async fn undo_passes_over_all_that_distillation_stored() {
    let world = World::new("light_model = 'tiny/one'").await;
    world.model.respond_with(|_| Some(Answer::text("Fine.")));
    world.say("c", "We decided to go with zinc gutters.").await;
    world.say("c", "Don't forget that my flight leaves on March 3").await;
    let distilled = world.service.distill("main", None).await.unwrap();
    assert_eq!(distilled.insights, ["We decided to go with zinc gutters."]);
    world.say("c", "/undo").await;
    assert!(!world.read("main/memory/MEMORY.md").contains("flight"));
    assert!(world.read("main/memory/2030-03-04.md").contains("zinc"));
}

#[tokio::test]
async fn undo_passes_over_a_fact_that_a_model_distilled() {
    let world = World::new("").await;
    let said = "The boiler was serviced in May.";
    world.exchange("c", "I live in Oslo.", "Fine.").await;
    world.exchange("c", said, "Fine.").await;
    world.model.push(Answer::json(json!({"facts": [{"quote": said, "text": said}], "insights": []})));
    assert_eq!(world.service.distill("main", None).await.unwrap().insights, [said]);
    world.service.undo("main", None).await.unwrap();
    let facts = world.read("main/memory/MEMORY.md");
    assert!(facts.contains("boiler") && !facts.contains("Oslo"), "{facts}");
}

#[tokio::test]
async fn forgetting_reaches_a_waiting_reminder() {
    for world in World::on_each_database("").await {
        world.say("c", "Remind me tomorrow at 9am to call Dr Quillfeather").await;
        assert!(world.say("d", "/tasks").await.reply.contains("Quillfeather"));
        world.service.agent("main").await.unwrap().memory.forget("Quillfeather").await.unwrap();
        let tasks = world.say("d", "/tasks").await.reply;
        assert!(tasks.contains("[forgotten]") && !tasks.contains("Quillfeather"), "{tasks}");
    }
}
