use ingrain_intentions::{NewIntention, Source};
use ingrain_scripted::Database;
use ingrain_text::Origin;

use crate::world::{World, only};

async fn world() -> World {
    World::on(Database::sqlite(), "continuity", "", &only(&[])).await
}

#[tokio::test]
async fn a_new_conversation_gets_less_of_it_as_time_passes_and_a_guest_gets_none() {
    for (hours, expected) in [(1, [true, true, true]), (30, [false, true, true]), (50, [false, false, true])]
    {
        let world = world().await;
        world
            .service
            .pool("main")
            .await
            .unwrap()
            .add(NewIntention::new(Source::Owner, "Book the kiln inspection"))
            .await
            .unwrap();
        world.chat(Origin::Owner, "first", "Which glaze suits stoneware?").await;
        world.pass(hours * 60);
        world.drive().await.mindstate().await.unwrap();
        assert!(!world.chat(Origin::Guest, "visit", "Hello").await.contains("kiln"));
        let prompt = world.chat(Origin::Owner, "second", "Hello").await;
        assert_eq!(
            ["## reality", "### trajectory", "kiln inspection"].map(|part| prompt.contains(part)),
            expected,
            "{hours}"
        );
        assert!(!world.chat(Origin::Owner, "second", "Hello again").await.contains("open threads"));
    }
}

#[tokio::test]
async fn cognition_is_frozen_until_a_conversation_ends_and_the_file_has_no_history() {
    let world = world().await;
    let drive = world.drive().await;
    drive.mindstate().await.unwrap();
    world.pass(1);
    world.chat(Origin::Owner, "talk", "Which glaze suits stoneware?").await;
    world.pass(5);
    assert!(drive.mindstate().await.unwrap().trajectory.is_empty());
    world.pass(30);
    drive.mindstate().await.unwrap();
    let file = world.read("MINDSTATE.md");
    assert!(
        ["## reality", "## cognition", "Which glaze", "## forecast"].iter().all(|part| file.contains(part)),
        "{file}"
    );
    let agent = world.service.agent("main").await.unwrap();
    assert!(agent.files.log(Some("MINDSTATE.md"), 10).await.unwrap().is_empty());
}

#[tokio::test]
async fn a_forecast_is_scored_when_it_falls_due() {
    let world = world().await;
    let drive = world.drive().await;
    drive.cycle(None).await.unwrap();
    world.pass(3 * 60);
    assert_eq!(drive.mindstate().await.unwrap().forecast, ["work falls under 1.0 by 2030-03-04 16:30"]);
    for minutes in [5, 6 * 60] {
        world.pass(minutes);
        drive.mindstate().await.unwrap();
    }
    let predictions = serde_json::json!(world.service.predictions("main", 10).await.unwrap());
    assert_eq!(predictions.as_array().unwrap().len(), 1, "{predictions}");
    assert!(predictions[0]["verification"].is_object(), "{predictions}");
}
