use ingrain_intentions::{Intention, Source, Status, Work};
use ingrain_scripted::Answer;
use ingrain_text::Origin;
use serde_json::json;

use super::waiting::{DAY, DRIVEN, HOUR};
use crate::world::World;

async fn ask_in_vain(world: &World) {
    world.after(0).await;
    for ask in [
        "How does quorum tuning work in Zebrafs?",
        "What is the Zebrafs quorum size?",
        "Is a Zebrafs quorum needed?",
    ] {
        world.exchange(ask, ask, "I don't know.").await;
    }
    world.after(3 * HOUR).await;
}

async fn research(world: &World) -> Vec<Intention> {
    let all = world.service.intentions("main", true).await.unwrap();
    all.into_iter().filter(|it| matches!(it.what.work, Work::Research { .. })).collect()
}

async fn questions(world: &World) -> Vec<String> {
    world.told().await.into_iter().filter(|text| text.starts_with("Question")).collect()
}

#[tokio::test]
async fn a_topic_answered_badly_is_researched_once_noted_as_outside_text_and_tracked() {
    let world = World::new(DRIVEN).await;
    world.write("main/workspace/zebrafs.txt", "A quorum is five replicas.");
    ask_in_vain(&world).await;
    world.model.push(Answer::call("read_file", json!({"path": "zebrafs.txt"})));
    world.model.push(Answer::text("Five replicas make one, says zebrafs.txt."));
    world.after(0).await;
    let found =
        world.service.agent("main").await.unwrap().memory.search("five replicas", None, 9).await.unwrap();
    let note = found.iter().find(|it| it.source.contains("2030-03-04")).unwrap();
    assert_eq!(note.origin, Origin::Outside);
    let briefing = world.service.briefing("main").await.unwrap().text.unwrap();
    assert!(
        briefing.contains("memory/2030-03-04.md") && briefing.contains("Learned\n- Five replicas"),
        "{briefing}"
    );

    world.model.push(Answer::text("NOTHING_NEW"));
    world.after(7 * DAY).await;
    world.model.assert_clean();
    assert!(matches!(&research(&world).await[..], [only] if only.status == Status::Done));
}

#[tokio::test]
async fn research_that_read_nothing_leaves_no_note() {
    let world = World::new(DRIVEN).await;
    ask_in_vain(&world).await;
    world.model.push(Answer::text("I believe it is three."));
    world.after(0).await;
    assert_eq!(
        (research(&world).await[0].status, world.read("main/memory/2030-03-04.md")),
        (Status::Failed, String::new())
    );
}

#[tokio::test]
async fn below_heartbeat_the_agent_starts_nothing() {
    let world = World::new("[agents.main]\ndrive = 'interactive'").await;
    ask_in_vain(&world).await;
    world.after(DAY).await;
    assert_eq!((world.open().await, world.told().await), (vec![], vec![]));
}

#[tokio::test]
async fn one_profile_question_a_day_and_the_answer_is_kept() {
    let world = World::new(DRIVEN).await;
    world.after(0).await;
    world.exchange("a", "Hello", "Hi.").await;
    world.after(3 * HOUR).await;
    world.say("a", &format!("#{} Ada", world.open().await[0].id)).await;
    assert!(world.read("main/memory/USER.md").contains("Name: Ada"));
    for _ in 0..5 {
        world.after(4 * HOUR).await;
    }
    assert_eq!(questions(&world).await.len(), 1);
    world.after(4 * HOUR).await;
    world.after(DAY).await;
    assert!(matches!(&questions(&world).await[..], [_, second] if second.contains("kind of work")));
}

#[tokio::test]
async fn a_recurring_request_is_scheduled_only_on_a_yes() {
    let world = World::new(DRIVEN).await;
    for _ in 0..3 {
        world.after(0).await;
        world.exchange("a", "Show the open pull requests", "None.").await;
        world.after(DAY).await;
    }
    let offer =
        world.open().await.into_iter().find(|it| it.what.text.contains("every weekday at 11:45")).unwrap();
    assert!(world.say("a", &format!("#{} maybe", offer.id)).await.reply.contains("takes yes or no"));
    assert!(world.say("a", &format!("#{} Yes!", offer.id)).await.reply.starts_with("Set: Task"));
    let first = world.open().await.remove(0).what;
    assert_eq!((first.source, first.text.as_str()), (Source::Schedule, "Show the open pull requests"));
}

#[tokio::test]
async fn a_deadline_brings_one_offer_when_it_is_near() {
    let world = World::new(DRIVEN).await;
    world.after(0).await;
    world.exchange("a", "The grant report is due on March 12", "Good luck.").await;
    let mut offers = Vec::new();
    for _ in 0..7 {
        world.after(DAY).await;
        offers.push(
            questions(&world)
                .await
                .iter()
                .filter(|it| it.contains("deadline is coming on 2030-03-12"))
                .count(),
        );
    }
    assert_eq!(offers, [0, 0, 0, 0, 1, 1, 1]);
}
