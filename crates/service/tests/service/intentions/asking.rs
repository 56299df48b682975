use ingrain_intentions::{NewIntention, Question, Sequel, Source, Status};
use ingrain_scripted::Answer;
use serde_json::json;

use super::waiting::{DAY, HOUR};
use crate::world::World;

async fn asked(world: &World, when: &str) {
    world.task("Plan the offsite", when).await;
    let block = json!({
        "question": "Which venue?", "reason": "It is a matter of taste", "expected": "A venue", "hours": 24,
        "options": [{"label": "The lake", "merit": "quiet"}, {"label": "The city", "merit": "near"}],
        "fallback": "Plan for the lake",
    });
    world.model.push(Answer::text(format!("Venue, then dates.\n```ask\n{block}\n```")));
    world.after(HOUR).await;
}

#[tokio::test]
async fn a_question_waits_across_a_restart_and_the_task_goes_on_from_the_answer() {
    for mut world in World::on_each_database("").await {
        asked(&world, "1h").await;
        let question = "Question #1: Which venue?\nA. The lake: quiet\nB. The city: near\nPlan: Venue, then dates.\n\
            Why: It is a matter of taste\nWhat I need: A venue\nBy: Tuesday 2030-03-05 13:00 (UTC)\n\
            Otherwise: Plan for the lake\nTo answer, start a message with #1";
        assert_eq!(world.told().await, [question]);
        world.restart().await;
        assert_eq!(world.after(HOUR).await, 0);
        assert_eq!(
            world.say("elsewhere", "＃1：b").await.reply,
            "I am going on with #1 from your answer: The city"
        );
        assert!(world.service.answer_question("main", 1, "a").await.is_err());
        world.model.push(Answer::text("The city it is."));
        world.after(0).await;
        let prompt = world.last_prompt();
        assert!(
            prompt.contains("Venue, then dates.") && prompt.contains("Their answer: The city"),
            "{prompt}"
        );
        assert_eq!(
            (world.status(1).await, world.told().await[1].ends_with("The city it is.")),
            (Status::Done, true)
        );
        assert_eq!(world.exchange("a", "#1 is the best song", "It is.").await.reply, "It is.");
    }
}

#[tokio::test]
async fn the_deadline_brings_the_fallback_and_the_schedule_goes_on() {
    let world = World::new("").await;
    asked(&world, "every Monday at 13:00").await;
    assert_eq!((world.status(1).await, world.status(2).await), (Status::Open, Status::Waiting));
    world.after(DAY).await;
    world.model.push(Answer::text("The lake it is."));
    world.after(0).await;
    assert!(world.last_prompt().contains("do this instead: Plan for the lake"));
    assert!(world.told().await[1].contains("falling back: Plan for the lake"));
    assert_eq!(world.status(2).await, Status::Done);
}

#[tokio::test]
async fn an_answer_to_the_agents_own_question_is_acted_on_with_the_drive_off() {
    let world = World::new("").await;
    let sequel = Sequel::GoOn { task: "Archive the notes".into() };
    let question = NewIntention::question(Source::Need, Question::new("Which year?"), sequel);
    world.service.pool("main").await.unwrap().add(question).await.unwrap();
    world.say("a", "/tasks answer 1 2028").await;
    world.model.push(Answer::text("2028 is archived."));
    world.after(0).await;
    assert!(world.told().await[1].ends_with("2028 is archived."));
}
