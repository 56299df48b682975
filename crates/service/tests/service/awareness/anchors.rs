use ingrain_awareness::EventType::{IdentityShift, NewInsight, Reaction};
use ingrain_awareness::{Anchor, Layer};
use ingrain_service::{ErrorKind, ServiceError};
use serde_json::{Value, json};

use super::OWNER;
use crate::world::World;

impl World {
    pub async fn set(&self, layer: Layer, key: &str, value: Value) -> Result<Anchor, ServiceError> {
        self.service.set_anchor(OWNER, "main", layer, key, value).await
    }
}

#[tokio::test]
async fn l3_comes_from_the_soul_and_any_other_key_is_set_once_even_in_a_race() {
    for world in World::on_each_database("").await {
        world.write("main/SOUL.md", "名字：小Z\n平台：OpenClaw\n");
        let anchor = world.set(Layer::L3, "name", json!("小Z")).await.unwrap();
        assert_eq!(json!(anchor.l3), json!({"name": "小Z", "creator": null, "platform": "OpenClaw"}));
        for (key, value) in [("Name", json!("Other")), ("platform", Value::Null)] {
            assert_eq!(world.set(Layer::L3, key, value).await.unwrap_err().kind, ErrorKind::Conflict);
        }
        let racing = (0..6).map(|n| world.set(Layer::L3, "creator", json!(n)));
        assert_eq!(futures::future::join_all(racing).await.iter().flatten().count(), 1);
    }
}

#[tokio::test]
async fn each_change_of_l2_is_one_shift_and_outlasts_a_restart() {
    for mut world in World::on_each_database("").await {
        for mode in ["focus", "focus", "rest"] {
            world.set(Layer::L2, "current_mode", json!(mode)).await.unwrap();
        }
        world.restart().await;
        let shifts: Vec<Value> = world.logged(&[IdentityShift]).await.into_iter().map(|it| it.data).collect();
        assert_eq!(
            shifts[1..],
            [json!({"layer": "L2", "key": "current_mode", "value": "rest", "previous": "focus"})]
        );
        assert_eq!(world.service.anchor(OWNER, "main").await.unwrap().l2["current_mode"], "rest");
        assert_eq!(
            world.set(Layer::L2, "current_mode", Value::Null).await.unwrap().l2["current_mode"],
            "normal"
        );
    }
}

#[tokio::test]
async fn l1_has_the_agents_own_latest_events_beside_its_posted_keys() {
    let world = World::new("").await;
    world.post("main", Reaction, json!({"text": "smiled"})).await;
    world.post("luna", NewInsight, json!({"text": "not main's"})).await;
    let l1 = world.set(Layer::L1, "last_task", json!("taxes")).await.unwrap().l1;
    assert_eq!([&l1["recent_actions"][0]["text"], &l1["last_task"]], ["smiled", "taxes"]);
    assert_eq!(l1["recent_insights"], json!([]));
}

#[tokio::test]
async fn forgetting_reaches_the_anchors_and_the_prompt() {
    let world = World::new("").await;
    world.set(Layer::L2, "worry", json!("the Zanzibar lawsuit")).await.unwrap();
    world.post("main", NewInsight, json!({"text": "Avoid the Zanzibar lawsuit"})).await;
    world.exchange("chat", "Hello", "Hi.").await;
    world.service.agent("main").await.unwrap().memory.forget("Zanzibar lawsuit").await.unwrap();
    world.exchange("chat", "Hello again", "Hi.").await;
    assert!(!world.last_prompt().contains("Zanzibar"));
    assert!(!json!(world.service.anchor(OWNER, "main").await.unwrap()).to_string().contains("Zanzibar"));
}
