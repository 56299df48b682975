//! What OpenClaw keeps in SQLite: keys, scheduled jobs, paired users, and which files it wrote itself.

use std::collections::HashMap;
use std::path::Path;

use ingrain_text::say;
use serde_json::Value;
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{Connection, SqliteConnection};

use super::plan::Plan;
use super::report::{Fate, Part};

const SHARED: &str = "state/openclaw.sqlite";

#[derive(Default)]
pub struct Stored {
    /// By name.
    pub secrets: HashMap<String, String>,
    /// Each as the older auth-profiles.json.
    pub sign_ins: Vec<Value>,
    /// Each as an item of the older cron/jobs.json.
    pub jobs: Vec<Value>,
    /// The heartbeats' checklists, by their jobs' ids.
    pub checklists: HashMap<String, String>,
    /// A Telegram account, and a user who was let in.
    pub paired: Vec<(String, String)>,
    /// A template's name, and its SHA-256 as OpenClaw wrote it.
    pub templates: Vec<(String, String)>,
}

impl Plan<'_> {
    /// A database of a shape that is not known costs only what is in it.
    pub async fn read_databases(&mut self) {
        let agents = self.source.names(&self.source.root.join("agents")).unwrap_or_default();
        let own = agents.into_iter().map(|agent| format!("agents/{agent}/agent/openclaw-agent.sqlite"));
        for name in std::iter::once(SHARED.to_owned()).chain(own) {
            let file = self.source.root.join(&name);
            if self.source.holds_file(&file)
                && let Err(error) = self.stored.read(&file).await
            {
                let why = say!(self.language, "it cannot be read: {error}", "无法读取：{error}");
                self.tell(Fate::Left, Part::File, None, &name, why);
            }
        }
    }
}

impl Stored {
    async fn read(&mut self, file: &Path) -> Result<(), sqlx::Error> {
        // With no log beside it, nobody is writing, and SQLite must not start one.
        let is_at_rest = !file.with_extension("sqlite-wal").exists();
        let options = SqliteConnectOptions::new().filename(file).read_only(true).immutable(is_at_rest);
        let mut database = SqliteConnection::connect_with(&options).await?;
        let json = |(_, text): (String, String)| serde_json::from_str::<Value>(&text).ok();
        let db = &mut database;
        self.secrets.extend(
            pairs(db, "SELECT name, value FROM secret_store_entries WHERE scope_kind = 'team' AND deleted_at_ms IS NULL")
                .await?,
        );
        for query in [
            "SELECT state_key, value_json FROM config_machine_state WHERE state_key = 'authProfiles.store'",
            "SELECT store_key, store_json FROM auth_profile_store",
        ] {
            self.sign_ins.extend(pairs(db, query).await?.into_iter().filter_map(json));
        }
        let jobs = pairs(db, "SELECT job_id, job_json FROM cron_jobs ORDER BY sort_order").await?;
        self.jobs.extend(jobs.into_iter().filter_map(json));
        self.checklists.extend(
            pairs(db, "SELECT job_id, content FROM cron_job_scratch WHERE content IS NOT NULL").await?,
        );
        self.paired.extend(
            pairs(
                db,
                "SELECT account_id, entry FROM channel_pairing_allow_entries WHERE channel_key = 'telegram'",
            )
            .await?,
        );
        self.templates
            .extend(pairs(db, "SELECT filename, sha256 FROM workspace_generated_bootstrap_hashes").await?);
        database.close().await
    }
}

/// OpenClaw makes some tables on first use, and an agent's database has others than the shared one.
async fn pairs(
    database: &mut SqliteConnection,
    query: &'static str,
) -> Result<Vec<(String, String)>, sqlx::Error> {
    match sqlx::query_as(query).fetch_all(database).await {
        Err(sqlx::Error::Database(error)) if error.message().starts_with("no such table") => Ok(Vec::new()),
        rows => rows,
    }
}
