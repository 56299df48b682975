//! Requests as people type them.

use serde_json::json;

use crate::fixture::{Fixture, ok, refused};

#[tokio::test]
async fn an_offset_need_not_be_escaped_and_a_name_in_the_wrong_case_is_told_the_right_one() {
    let fixture = Fixture::start().await;
    let post =
        |agent: &str| fixture.post("/consciousness/event", &json!({"agent_id": agent, "type": "reaction"}));
    ok(post("小Z")).await;
    assert!(refused(post("小z"), 409).await.contains("`小Z`"));
    let page = ok(fixture.get("/consciousness/events?after=2020-05-02T08:00:00+08:00")).await;
    assert_eq!(page["events"][0]["agent_id"], "小Z");
}
