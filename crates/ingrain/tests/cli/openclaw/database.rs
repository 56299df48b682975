//! What OpenClaw keeps outside its settings and workspaces.

use serde_json::json;
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{Connection, SqliteConnection};

use super::{IMPORT, KEY, SETTINGS, contents, named, read, schedules};
use crate::sandbox::Sandbox;

const DATABASE: &str = "old/.openclaw/state/openclaw.sqlite";

/// With the connection of an OpenClaw that still runs.
async fn with_database() -> (Sandbox, SqliteConnection) {
    let sandbox = Sandbox::new().await;
    let model = json!({"id": "fast", "input": ["text", "image"]});
    let provider = json!({"baseUrl": sandbox.model.base_url(), "apiKey": "mock:manual", "models": [model]});
    let settings = json!({
        "models": {"providers": {"mock": provider}},
        "agents": {"entries": {"luna": {"model": "mock/fast"}}},
        "channels": {"telegram": {"botToken": {"source": "store", "id": "LUNA_BOT"}}},
    });
    sandbox.write(SETTINGS, &settings.to_string());
    sandbox.write("old/.openclaw/workspace/USER.md", "- Prefer ...\n");
    sandbox.write(
        "old/.openclaw/agents/luna/agent/workshop-skills/tides/SKILL.md",
        "---\ndescription: Tides.\n---\n",
    );
    sandbox.write(DATABASE, "");
    let options = SqliteConnectOptions::new().filename(sandbox.path(DATABASE));
    let mut database = SqliteConnection::connect_with(&options).await.unwrap();
    sqlx::raw_sql(include_str!("state.sql")).execute(&mut database).await.unwrap();
    (sandbox, database)
}

#[tokio::test]
async fn keys_jobs_and_paired_users_come_from_the_database_and_a_blank_template_stays() {
    let (sandbox, _running) = with_database().await;
    let report = sandbox.json(&IMPORT).await;
    assert_eq!(read(&sandbox, "secrets.env"), format!("LUNA_BOT='111:stored-token'\nMOCK_API_KEY='{KEY}'\n"));
    let config = ingrain_service::Config::load(&ingrain_service::Home::at(sandbox.path("home"))).unwrap();
    assert_eq!(json!([config.telegram["luna"].owners, config.providers["mock"].images]), json!([[42], true]));
    let mut taken = schedules(&sandbox, "luna").await;
    taken.sort_by_key(|it| it[2].to_string());
    assert_eq!(
        taken,
        [
            json!(["paused", 30, "- Look for urgent mail."]),
            json!(["paused", null, "Renew it."]),
            json!(["paused", null, "Sum up the night."]),
            json!(["paused", 120, "Track the parcel."]),
        ]
    );
    assert_eq!(named(&report, "taken", "skill"), ["tides"]);
    assert_eq!(named(&report, "left", ""), ["USER.md", "Past", "Probe", "Never", "state"]);
    assert_eq!(named(&sandbox.json(&IMPORT).await, "taken", ""), [""; 0]);
}

#[tokio::test]
async fn a_database_at_rest_is_left_as_it_was_and_a_broken_one_costs_only_itself() {
    let (sandbox, database) = with_database().await;
    database.close().await.unwrap();
    sandbox.write("old/.openclaw/agents/luna/agent/openclaw-agent.sqlite", "This is no database at all.");
    let source = contents(&sandbox.path("old"));
    let report = sandbox.json(&IMPORT).await;
    assert_eq!(contents(&sandbox.path("old")), source);
    assert_eq!(named(&report, "left", "file"), ["agents/luna/agent/openclaw-agent.sqlite", "USER.md"]);
    assert_eq!(named(&report, "taken", "schedule").len(), 4);
}

#[tokio::test]
async fn the_jobs_of_an_older_version_come_from_its_file() {
    let sandbox = Sandbox::new().await;
    sandbox.write(SETTINGS, "{}");
    let job = |name: &str, enabled: bool| {
        let (schedule, payload) = (json!({"kind": "every", "everyMs": 90_000}), json!({"message": name}));
        json!({"id": name, "name": name, "enabled": enabled, "schedule": schedule, "payload": payload})
    };
    sandbox.write(
        "old/.openclaw/cron/jobs.json",
        &json!({"jobs": [job("On", true), job("Off", false)]}).to_string(),
    );
    assert_eq!(named(&sandbox.json(&IMPORT).await, "left", "schedule"), ["Off"]);
    assert_eq!(schedules(&sandbox, "main").await, [json!(["paused", 2, "On"])]);
}

#[tokio::test]
async fn where_openclaw_names_its_owners_a_user_who_may_only_chat_does_not_become_one() {
    let sandbox = Sandbox::new().await;
    sandbox.write(
        SETTINGS,
        "{commands: {ownerAllowFrom: ['telegram:42', 'discord:9']},
          channels: {telegram: {botToken: '1:a', allowFrom: [42, 7]}}}",
    );
    sandbox.ok(&IMPORT).await;
    assert!(read(&sandbox, "config.toml").contains("owners = [42]"));
}
