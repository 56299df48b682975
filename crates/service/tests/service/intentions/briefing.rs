use ingrain_intentions::{WorkItem, WorkResult};
use ingrain_scripted::Answer;
use serde_json::json;

use super::waiting::{DAY, DRIVEN, HOUR};
use crate::world::World;

#[tokio::test]
async fn the_morning_brings_each_item_once_with_its_evidence_and_cost() {
    for world in World::on_each_database(DRIVEN).await {
        world.task("Write the digest", "now").await;
        world.model.push(
            Answer::call("write_file", json!({"path": "digest.md", "content": "News."})).usage(100, 0, 10),
        );
        world.model.push(Answer::text("I've saved it to digest.md.").usage(120, 0, 5));
        world.after(0).await;
        let pool = world.service.pool("main").await.unwrap();
        let result = WorkResult::Failed { cause: "no evidence".into() };
        let learned = Some("The cache is cold on Mondays.".into());
        pool.report(&WorkItem { text: "Warm the cache".into(), result, evidence: vec![], learned })
            .await
            .unwrap();
        let other = world.twin().await;
        tokio::join!(world.after(20 * HOUR), super::waiting::attend(&other));
        world.after(DAY).await;

        let briefings: Vec<_> =
            world.told().await.into_iter().filter(|text| text.starts_with("Briefing")).collect();
        let expected = format!(
            "Briefing\n\nDone\n- Task #1 · Write the digest\n  - {}\n\nNot done\n- Warm the cache: no evidence\n\n\
             Learned\n- The cache is cold on Mondays.",
            world.path("main/workspace/digest.md").display()
        );
        assert!(briefings[0].starts_with(&expected), "{briefings:?}");
        assert!(briefings[0].ends_with("Tokens spent: 235, of which 235 on background tasks."));
        assert!(briefings[1..].iter().all(|later| !later.contains("digest")));
        assert_eq!(pool.unanswered_briefings().await.unwrap(), briefings.len() as u64);
        world.exchange("a", "Thanks", "Welcome.").await;
        assert_eq!(pool.unanswered_briefings().await.unwrap(), 0);
    }
}

#[tokio::test]
async fn with_the_drive_off_it_is_given_only_on_request() {
    let world = World::new("").await;
    assert_eq!(world.say("a", "/tasks briefing").await.reply, "There is nothing to report.");
    world.task("Say hello", "now").await;
    world.model.push(Answer::text("Hello."));
    world.after(0).await;
    world.after(21 * HOUR).await;
    assert_eq!(world.told().await.len(), 1);
    assert!(world.say("a", "/tasks briefing").await.reply.contains("Say hello (a reply only)"));
}
