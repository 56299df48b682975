use ingrain_drive::Work;
use serde_json::json;

use crate::world::World;

#[tokio::test]
async fn a_skills_folder_brings_its_tuning_state_and_follow_ups_once() {
    let world = World::new("# Mine\n[cycle]\nevery_minutes = 20\n").await;
    let action = json!({"name": "Post a thought", "impact": 1.6, "weight": "45", "external": true});
    let files = [
        (
            "needs-config.json",
            json!({"settings": {"max_actions_per_cycle": 2}, "needs": {"closure": {"decay_rate_hours": 10}, "play": {"importance": 3, "actions": [action]}}}),
        ),
        (
            "cross-need-impact.json",
            json!({"impacts": [{"source": "play", "target": "closure", "on_action": 0.3, "on_deprivation": null}, {"source": "rest", "target": "play"}]}),
        ),
        (
            "decay-config.json",
            json!({"day_night_mode": true, "day_end": "23:00", "night_decay_multiplier": 0.25}),
        ),
        (
            "context-triggers.json",
            json!({"triggers": [{"id": "new", "detector": {"type": "file_count_delta", "path": "research/"}, "boost": {"needs": ["play"]}}]}),
        ),
        (
            "needs-state.json",
            json!({
                "_meta": {}, "needs": {"closure": {"satisfaction": 1, "last_decay_check": "2030-03-04T06:00:00Z"}, "play": {"satisfaction": 0}},
                "closure": {"satisfaction": "2.5"}, "security": {"satisfaction": 2.8, "last_satisfied": "2020-01-01T00:00:00Z"}, "autonomy": {},
            }),
        ),
    ];
    files.iter().for_each(|(name, file)| {
        world.write(&format!("skill/assets/{name}"), &format!("\u{feff}{file:#}").replace('\n', "\r\n"))
    });
    let pending = json!({"id": "f_1", "need": "closure", "what": "Check replies", "check_at": "2030-03-05T08:00:00Z", "status": "pending"});
    world.write(
        "skill/assets/followups.jsonl",
        &format!("{pending}\n\n{}\n", json!({"what": "Old", "status": "done"})),
    );
    let import =
        async |dry_run| world.service.import_needs("main", &world.path("skill"), dry_run).await.unwrap();

    assert_eq!((import(true).await.follow_ups, world.level("closure").await), (1, 2.0));
    assert!(!world.read("needs.toml").contains("play"));
    assert_eq!(import(false).await.skipped, ["rest → play"]);
    let again = import(false).await;
    assert_eq!((again.follow_ups, again.operation), (0, None));

    let drive = world.drive().await;
    let (tuning, levels) = (&drive.tuning, drive.needs().await.unwrap().levels());
    assert_eq!(["closure", "play", "security", "autonomy"].map(|need| levels[need]), [2.3, 0.5, 2.8, 2.0]);
    assert_eq!((tuning.cycle.slots, tuning.cycle.every_minutes.get(), tuning.night.speed.0), (2, 20, 0.25));
    let action = &tuning.actions["play-post-a-thought"];
    assert_eq!((action.external, action.work, action.weight.0), (true, Work::Outside, 45.0));
    assert_eq!((tuning.needs["play"].effects["closure"].0, tuning.triggers.len()), (0.3, 1));
    assert!(world.read("needs.toml").contains("# Mine"));
}

#[tokio::test]
async fn a_faulty_file_is_named_and_nothing_changes() {
    let world = World::new("").await;
    world.write("assets/decay-config.json", r#"{"night_decay_multiplier": 0.25}"#);
    let faults = [
        ("{\n\"closure\": {\n\"satisfaction\": \"high\"}}", "line 3"),
        ("{\n\"closure\": ", "line 2"),
        ("[1]", "no needs"),
    ];
    for (text, cause) in faults {
        world.write("assets/needs-state.json", text);
        let error =
            world.service.import_needs("main", &world.path("assets"), false).await.unwrap_err().message;
        assert!(error.contains("needs-state.json") && error.contains(cause), "{error}");
    }
    assert_eq!(world.read("needs.toml"), "");
}
