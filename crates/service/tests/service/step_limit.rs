//! A task that the step limit ends halfway.

use ingrain_agent::Outcome;
use ingrain_scripted::Answer;
use ingrain_service::{Caller, Feedback, Rating};
use serde_json::json;

use crate::scene::{Scene, item};
use crate::world::World;

#[tokio::test]
async fn steps_that_ran_into_the_limit_are_learned_as_no_skill_even_when_praised() {
    let scene = Scene::new(World::new("[limits]\nsteps = 3").await, item(json!({})));
    let calls = [
        ("list_files", json!({})),
        ("write_file", json!({"path": "r", "content": "x"})),
        ("read_file", json!({"path": "r"})),
    ];
    for number in 0..3 {
        for (name, arguments) in &calls {
            scene.world.model.push(Answer::call(*name, arguments.clone()));
        }
        let report = scene.world.say(&format!("t{number}"), &format!("Prepare report {number}")).await;
        assert!(matches!(report.record.outcome, Outcome::Incomplete { .. }));
        let praise = Feedback { turn: report.turn, rating: Some(Rating::Up), ..Feedback::default() };
        scene.world.service.feedback(&Caller::Owner, "main", praise).await.unwrap();
    }
    scene.wait(1).await;
    let requests = json!(scene.world.model.requests()).to_string();
    assert!(requests.contains("every attempt failed") || requests.contains("You improve"));
    assert!(!requests.contains("each succeeded"));
}
