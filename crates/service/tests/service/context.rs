//! What the model is given.

use ingrain_agent::TurnRequest;
use ingrain_scripted::Answer;
use ingrain_text::Origin;
use jiff::SignedDuration;
use serde_json::json;

use crate::world::{World, message};

#[tokio::test]
async fn history_survives_a_restart_behind_a_stable_prefix() {
    for mut world in World::on_each_database("").await {
        world.write("main/rules/experience/dogs.md", "---\nwhen: talking of dogs\n---\nPraise dogs.");
        world.exchange("c", "one", "1").await;
        world.exchange("c", "Tell me of dogs", "Good dogs.").await;
        world.restart().await;
        world.clock.advance(SignedDuration::from_hours(30));
        world.exchange("c", "three", "3").await;

        let [_, second, third] = &world.model.requests()[..] else { panic!("a turn makes one call") };
        assert_eq!(second["tools"], third["tools"]);
        assert_eq!(second["messages"].as_array().unwrap()[..3], third["messages"].as_array().unwrap()[..3]);
        assert_eq!(third["messages"][3], json!({"role": "user", "content": "Tell me of dogs"}));
        assert!(third["messages"][5]["content"].as_str().unwrap().contains("2030-03-05 18:00"));
    }
}

#[tokio::test]
async fn the_first_request_reads_as_reviewed() {
    let world = World::new("").await;
    world.write("main/rules/constitution/honest.md", "Never make up a source.");
    world.write(
        "main/rules/experience/trips.md",
        "---\nwhen: planning a trip\nunless: it is for work\n---\nPrefer trains.",
    );
    world.write("main/memory/USER.md", "- Name: Ada\n");
    world.write("main/memory/MEMORY.md", "- The trip to Lyon is in May.\n- The boiler was serviced.\n");
    world.exchange("c", "Plan my trip to Lyon", "Gladly.").await;
    insta::assert_snapshot!(world.last_prompt());
}

#[tokio::test]
async fn a_constitution_that_cannot_fit_is_refused_and_not_cut() {
    let world = World::new("").await;
    world.write("main/SOUL.md", "model: narrow/one\n");
    world.write("main/rules/constitution/long.md", &"Mind this. ".repeat(2000));
    assert!(world.ask("main", "c", "hi").await.unwrap_err().message.contains("shorten them"));
}

async fn chat_at_length(world: &World, rounds: usize) {
    for round in 0..rounds {
        world
            .say("c", &format!("Tell me about stop {round} of the tour. {}", "It is a long way. ".repeat(15)))
            .await;
    }
}

fn is_a_turn(request: &serde_json::Value) -> bool {
    !request["tools"].is_null()
}

#[tokio::test]
async fn a_constraint_outlives_summaries_that_omit_it_or_fail() {
    for summary in [Answer::text("They toured."), Answer::text("They tou").cut_off(), Answer::status(500)] {
        let mut world = World::new("[agents.main]\nlearning = false\nmemory = false").await;
        world.write("main/SOUL.md", "model: narrow/one\n");
        world.model.respond_with(move |request| {
            Some(if is_a_turn(request) { Answer::text("A fine stop.") } else { summary.clone() })
        });
        world.say("c", "Ask before deleting anything.").await;
        chat_at_length(&world, 40).await;
        world.restart().await;
        world.say("c", "Tidy up").await;
        let prompt = world.last_prompt();
        assert!(
            prompt.contains("Ask before deleting anything.")
                && prompt.contains("stop 39")
                && !prompt.contains("stop 3 "),
            "{prompt}"
        );
        assert!(world.model.requests().iter().filter(|request| !is_a_turn(request)).count() >= 2);
        assert!(!prompt.contains("They tou\n"));
    }
}

#[tokio::test]
async fn an_overflow_that_the_provider_reports_shrinks_the_request() {
    let world = World::new("[agents.main]\nmemory = false").await;
    world.model.respond_with(|request| {
        Some(match is_a_turn(request) {
            true if request["messages"].as_array().unwrap().len() > 60 => {
                Answer::error(400, "maximum context length is 4000 tokens")
            }
            _ => Answer::text("Fine."),
        })
    });
    chat_at_length(&world, 35).await;
    assert!(world.last_prompt().contains("Earlier in this conversation"));
}

#[tokio::test]
async fn an_open_task_stays_before_the_model() {
    let mut world = World::new("").await;
    world.model.push(Answer::call("track_task", json!({"goal": "Move house", "remaining": ["Book a van"]})));
    world.exchange("c", "Help me move", "Started.").await;
    world.restart().await;
    world.exchange("c", "Go on", "Next.").await;
    assert!(world.last_prompt().contains("Goal: Move house\nRemaining: Book a van"));
}

#[tokio::test]
async fn a_guest_gets_neither_memory_nor_tools() {
    let world = World::new("").await;
    world.write("main/memory/USER.md", "- Name: Ada\n");
    world.write("main/memory/MEMORY.md", "- The safe is behind the clock.\n");
    world.model.push(Answer::call("recall", json!({"query": "safe"}))).push(Answer::text("I cannot say."));
    world
        .send("main", TurnRequest { speaker: Origin::Guest, ..message("c", "Where is the safe?") })
        .await
        .unwrap();
    let prompt = world.last_prompt();
    assert!(
        !prompt.contains("Ada")
            && !prompt.contains("behind the clock")
            && world.last_request()["tools"].is_null()
    );
}

#[tokio::test]
async fn a_skill_is_named_in_every_request_and_read_on_use() {
    let world = World::new("").await;
    world.write(
        "main/skills/brew/SKILL.md",
        "---\nname: brew\ndescription: Making tea\n---\nWarm the pot first.",
    );
    world.exchange("c", "hi", "Hello.").await;
    let request = world.last_request().to_string();
    assert!(request.contains("Making tea") && !request.contains("Warm the pot"));
    world.model.push(Answer::call("use_skill", json!({"name": "brew"})));
    world.exchange("c", "Tea, please", "Warming.").await;
    assert!(world.last_prompt().contains("Warm the pot first."));
}
