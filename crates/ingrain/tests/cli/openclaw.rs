//! `import openclaw`, on folders as people have them.

use std::collections::BTreeMap;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use ingrain_scripted::Answer;
use serde_json::{Value, json};

use crate::sandbox::Sandbox;

mod database;

const IMPORT: [&str; 3] = ["import", "openclaw", "old/.openclaw"];
const SETTINGS: &str = "old/.openclaw/openclaw.json";
const KEY: &str = "provider-key-4711";

const WEATHER: &str = r#"---
name: weather
description: Use when: asked for a forecast
metadata:
  { "openclaw": { "requires": { "bins": ["curl"], }, "primaryEnv": "WEATHER_KEY" } }
---
Run {baseDir}/get.sh
"#;

const HEARTBEAT: &str = "tasks:\n\n- name: mail\n  interval: 2h\n  prompt: \"Look for urgent mail.\"\n\
    - name: disk\n  prompt: Check the disk.\n\n# Also\n\n- Keep it short.\n";

async fn two_agents() -> Sandbox {
    let sandbox = Sandbox::new().await;
    let url = sandbox.model.base_url();
    let settings = format!(
        "\u{feff}// mine\r\n{{
        models: {{ providers: {{ mock: {{ baseUrl: '{url}', apiKey: '{KEY}', api: 'openai-completions',
            models: [{{ id: 'fast', contextWindow: 200000 }}, {{ id: 'deep', contextWindow: 64000 }}] }} }} }},
        agents: {{ defaults: {{ model: {{ primary: 'mock/fast' }}, heartbeat: {{ every: '1h30m' }} }},
            entries: {{ luna: {{ workspace: '~/ws-luna' }}, stella: {{ model: 'mock/deep' }} }} }},
        bindings: [{{ agentId: 'stella', match: {{ channel: 'telegram', accountId: 'second' }} }}],
        channels: {{ discord: {{}}, telegram: {{ apiRoot: '{url}', allowFrom: ['tg:42', '@name'], accounts: {{
            default: {{ botToken: '111:first-token' }}, second: {{ botToken: '${{SECOND}}', allowFrom: [7] }} }} }} }},
        skills: {{ entries: {{ weather: {{ apiKey: 'weather-key-0815' }}, old: {{ enabled: false }} }} }},
        plugins: {{}}, /* ] */ }}"
    );
    for (path, text) in [
        (".openclaw/openclaw.json", settings.as_str()),
        (".openclaw/.env", "SECOND=222:second-token\n"),
        (".openclaw/skills/old/SKILL.md", "---\ndescription: Old.\n---\n"),
        (".openclaw/workspace-stella/HEARTBEAT.md", "# Keep this empty\n<!-- or\nnot -->\n- [ ]\n"),
        ("ws-luna/SOUL.md", "\u{feff}# Soul\r\n\r\nYou love lighthouses.\r\n"),
        ("ws-luna/identity.md", "- **Name:** Luna\n"),
        ("ws-luna/AGENTS.md", "---\ntitle: x\n---\nSign off with a haiku.\n"),
        ("ws-luna/USER.md", "- Name: Mei\n"),
        ("ws-luna/MEMORY.md", &format!("- The boat is called Petrel.\n- Use {KEY} for the model.\n")),
        ("ws-luna/memory/2026-03-01.md", "- Ordered quince jam.\n"),
        ("ws-luna/HEARTBEAT.md", HEARTBEAT),
        ("ws-luna/skills/weather/SKILL.md", WEATHER),
        ("ws-luna/skills/weather/get.sh", "#!/bin/sh\n"),
        ("ws-luna/draft.txt", ""),
    ] {
        sandbox.write(&format!("old/{path}"), text);
    }
    let script = sandbox.path("old/ws-luna/skills/weather/get.sh");
    std::fs::set_permissions(script, PermissionsExt::from_mode(0o755)).unwrap();
    sandbox
}

/// Every file under a folder but the database.
fn contents(folder: &Path) -> BTreeMap<PathBuf, String> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let read = |path: PathBuf| match path.is_dir() {
        true => contents(&path),
        false => [(path.clone(), String::from_utf8_lossy(&std::fs::read(path).unwrap()).into_owned())].into(),
    };
    paths
        .filter(|path| !path.file_name().unwrap().to_str().unwrap().starts_with("ingrain.db"))
        .flat_map(read)
        .collect()
}

fn read(sandbox: &Sandbox, path: &str) -> String {
    std::fs::read_to_string(sandbox.path(&format!("home/{path}"))).unwrap()
}

fn named(report: &Value, fate: &str, part: &str) -> Vec<String> {
    let findings = report["findings"].as_array().unwrap().iter();
    let wanted = findings.filter(|it| it["fate"] == fate && (part.is_empty() || it["part"] == part));
    wanted.map(|it| it["name"].as_str().unwrap().to_owned()).collect()
}

async fn schedules(sandbox: &Sandbox, agent: &str) -> Vec<Value> {
    let options = ingrain_service::Options::new(ingrain_service::Home::at(sandbox.path("home")));
    let service = ingrain_service::Service::open(options).await.unwrap();
    let pool = ingrain_intentions::Pool::of(&service.agent(agent).await.unwrap()).await;
    let listed = pool.list(true).await.unwrap();
    service.close().await;
    listed
        .iter()
        .map(|it| json!(it))
        .map(|it| json!([it["status"], it["schedule"]["every"], it["text"]]))
        .collect()
}

#[tokio::test]
async fn an_imported_agent_answers_as_itself_with_its_model_memory_and_skills() {
    let sandbox = two_agents().await;
    let source = contents(&sandbox.path("old"));
    let report = sandbox.json(&IMPORT).await;
    assert_eq!(contents(&sandbox.path("old")), source);

    sandbox.model.respond_with(|_| Some(Answer::text("Fine.")));
    for agent in ["luna", "stella"] {
        sandbox.ok(&["chat", "--agent", agent, "-m", "What is the boat called?"]).await;
    }
    let requests = sandbox.model.requests();
    assert_eq!([&requests[0]["model"], &requests.last().unwrap()["model"]], ["fast", "deep"]);
    for expected in ["lighthouses", "Luna", "haiku", "Mei", "Petrel", "forecast"] {
        assert!(requests[0].to_string().contains(expected), "{expected}");
    }
    assert!(sandbox.ok(&["memory", "search", "quince", "--agent", "luna"]).await.contains("jam"));
    let script = sandbox.path("home/agents/luna/skills/weather/get.sh");
    assert_eq!(script.metadata().unwrap().permissions().mode() & 0o777, 0o700);
    assert_eq!(
        report["grants"],
        json!([{"agent": "luna", "skill": "weather", "network": true, "secrets": ["WEATHER_KEY"], "programs": ["curl"]}])
    );
    assert_eq!(named(&report, "left", ""), ["discord", "old", "draft.txt", "old", "plugins", "state"]);
}

#[tokio::test]
async fn bots_and_schedules_arrive_switched_off_and_keys_reach_one_file_alone() {
    let sandbox = two_agents().await;
    let report = sandbox.ok(&IMPORT).await;
    assert!(report.contains("enabled = true") && report.contains("network = true"), "{report}");
    let config = ingrain_service::Config::load(&ingrain_service::Home::at(sandbox.path("home"))).unwrap();
    let bots =
        config.telegram.iter().map(|(name, it)| json!([name, it.agent, it.token_env, it.owners, it.enabled]));
    assert_eq!(
        bots.collect::<Value>(),
        json!([["luna", "luna", "LUNA_BOT_TOKEN", [42], false], ["second", "stella", "SECOND", [7], false]])
    );
    assert_eq!((config.model.as_str(), config.providers["mock"].context), ("work/large", Some(64000)));
    assert_eq!(
        schedules(&sandbox, "luna").await,
        [
            json!(["paused", 120, "Look for urgent mail.\n\n# Also\n\n- Keep it short."]),
            json!(["paused", 90, "Check the disk.\n\n# Also\n\n- Keep it short."])
        ]
    );
    assert!(schedules(&sandbox, "stella").await.is_empty());
    for key in [KEY, "first-token", "second-token", "weather-key-0815"] {
        let holders = contents(&sandbox.path("home")).into_iter().filter(|(_, text)| text.contains(key));
        assert_eq!(holders.map(|(path, _)| path).collect::<Vec<_>>(), [sandbox.path("home/secrets.env")]);
        assert!(!report.contains(key));
    }
}

#[tokio::test]
async fn a_dry_run_changes_nothing_and_a_second_import_brings_nothing_back() {
    let sandbox = two_agents().await;
    let untouched = contents(&sandbox.path("home"));
    let foretold = sandbox.json(&[&IMPORT[..], &["--dry-run"]].concat()).await;
    assert_eq!(contents(&sandbox.path("home")), untouched);
    assert_eq!(sandbox.json(&IMPORT).await, foretold);

    sandbox.write("home/agents/luna/memory/MEMORY.md", "- The boat was sold.\n");
    std::fs::remove_dir_all(sandbox.path("home/agents/luna/skills/weather")).unwrap();
    sandbox.ok(&["log", "--agent", "luna"]).await;
    let visible = || {
        let mut files = contents(&sandbox.path("home"));
        files.retain(|path, _| !path.file_name().unwrap().to_str().unwrap().starts_with('.'));
        files
    };
    let edited = visible();
    assert_eq!(named(&sandbox.json(&IMPORT).await, "taken", ""), [""; 0]);
    assert_eq!(visible(), edited);
    assert_eq!(schedules(&sandbox, "luna").await.len(), 2);
}

#[tokio::test]
async fn what_the_owner_has_under_the_same_names_is_kept() {
    let sandbox = two_agents().await;
    let config = format!(
        "# my notes\n{}\n[providers.mock] # mine\nbase_url = '{}/other'\n",
        read(&sandbox, "config.toml"),
        sandbox.model.base_url()
    );
    sandbox.write("home/config.toml", &config);
    sandbox.write("home/secrets.env", "MOCK_API_KEY='mine'\n");
    sandbox.write("home/agents/Luna/SOUL.md", "Mine.\n");
    sandbox.write("home/agents/Luna/memory/USER.md", "- Name: Bo\n");
    sandbox.ok(&IMPORT).await;
    assert!(read(&sandbox, "config.toml").starts_with(&config));
    assert!(read(&sandbox, "config.toml").contains("MOCK_API_KEY_2"));
    assert!(read(&sandbox, "secrets.env").starts_with("MOCK_API_KEY='mine'\n"));
    assert!(read(&sandbox, "agents/stella/SOUL.md").contains("mock-2/deep"));
    assert_eq!(
        ["SOUL.md", "memory/USER.md", "memory/openclaw/USER.md"]
            .map(|it| read(&sandbox, &format!("agents/Luna/{it}"))),
        ["Mine.\n", "- Name: Bo\n", "- Name: Mei\n"]
    );
}

#[tokio::test]
async fn every_shape_of_the_settings_gives_its_agents_and_bots() {
    let shapes = [
        (
            "{agents: {list: [{id: '小Z', model: 'work/small', workspace: '/gone/.openclaw/workspace'}]}}",
            "小Z",
            0,
        ),
        ("{agents: {$include: 'agents.json5'}}", "included", 0),
        (
            "{telegram: {nova: {bot_token: '3:c', agent: 'agent:nova:main', workspace: 'workspace'}}}",
            "nova",
            1,
        ),
        ("{channels: {telegram: {tokenFile: '~/.openclaw/bot'}}}", "main", 1),
        ("{}", "main", 0),
    ];
    for (settings, agent, bots) in shapes {
        let sandbox = Sandbox::new().await;
        sandbox.ok(&["agents", "list"]).await;
        sandbox.write(SETTINGS, settings);
        sandbox.write("old/.openclaw/bot", "4:d\n");
        sandbox.write("old/.openclaw/agents.json5", "{list: [{id: 'included'}]}");
        sandbox.write("old/.openclaw/workspace/SOUL.md", "- Model: sonnet\n\nYou love lighthouses.");
        sandbox.write("old/.openclaw/workspace/HEARTBEAT.md", "- Water the fern.\n");
        let report = sandbox.json(&IMPORT).await;
        assert_eq!(named(&report, "taken", "agent"), [agent], "{settings}");
        assert_eq!(named(&report, "taken", "bot").len(), bots, "{settings}");
        assert_eq!(schedules(&sandbox, agent).await, [json!(["paused", 30, "- Water the fern."])]);
        sandbox.model.push(Answer::text("Fine."));
        sandbox.ok(&["chat", "--agent", agent, "-m", "Hello"]).await;
        assert!(sandbox.model.requests()[0].to_string().contains("lighthouses"), "{settings}");
    }
}

#[tokio::test]
async fn a_new_home_takes_the_default_model_with_a_provider_that_openclaw_has_built_in() {
    let sandbox = Sandbox::new().await;
    sandbox.write("home/config.toml", "embeddings = 'none'\n");
    sandbox.write(
        SETTINGS,
        "{agents: {defaults: {model: {primary: 'anthropic/big', fallbacks: ['unheard/x', 'openai/y']},
            models: {'anthropic/big': {alias: 'big'}}}}}",
    );
    let saved = json!({"profiles": {"a": {"provider": "anthropic", "key": KEY}}});
    sandbox.write("old/.openclaw/agents/main/agent/auth-profiles.json", &saved.to_string());
    let mut import = sandbox.command(&IMPORT);
    assert!(import.env_remove("ANTHROPIC_API_KEY").output().await.unwrap().status.success());
    let config = ingrain_service::Config::load(&ingrain_service::Home::at(sandbox.path("home"))).unwrap();
    assert_eq!(
        json!([config.model, config.fallback, config.aliases]),
        json!(["anthropic/big", ["openai/y"], {"big": "anthropic/big"}])
    );
    assert_eq!(read(&sandbox, "secrets.env"), format!("ANTHROPIC_API_KEY='{KEY}'\n"));
}

#[tokio::test]
async fn links_do_not_lead_out_of_the_source() {
    let sandbox = two_agents().await;
    sandbox.write("private/SOUL.md", "Not for import.");
    std::fs::remove_dir_all(sandbox.path("old/.openclaw/workspace-stella")).unwrap();
    for (target, link) in [
        ("private", ".openclaw/workspace-stella"),
        ("private/SOUL.md", "ws-luna/TOOLS.md"),
        ("private", "ws-luna/memory/elsewhere"),
        ("private/SOUL.md", "ws-luna/skills/weather/notes.md"),
        ("old/ws-luna", "ws-luna/memory/circle"),
    ] {
        symlink(sandbox.path(target), sandbox.path(&format!("old/{link}"))).unwrap();
    }
    let report = sandbox.json(&IMPORT).await;
    assert!(contents(&sandbox.path("home")).values().all(|text| !text.contains("Not for import")));
    assert_eq!(named(&report, "left", "file").len(), 6, "{report}");
}

#[tokio::test]
async fn a_bad_file_is_named_with_its_place_and_changes_nothing() {
    let deep = "[".repeat(100_000);
    let faults = [
        (SETTINGS, "{\n  agents: {\n  oops }", "openclaw.json, line 3"),
        (SETTINGS, "{agents: {list: [{id: 'a'}, {id: '../b'}]}}", "`agents.list[1]` has an unusable id"),
        (
            SETTINGS,
            "{models: {providers: {a: 'provider-key-4711'}}}",
            "`models.providers.a` must be an object",
        ),
        (SETTINGS, "{$include: 'openclaw.json'}", "circle"),
        (SETTINGS, "{$include: '../ws-luna/USER.md'}", "no such file within"),
        (SETTINGS, "[]", "must be an object"),
        (SETTINGS, &deep, "64 levels"),
        ("old/.openclaw/workspace-stella/SOUL.md", "# Stella\n- Timezone: Mars/Base\n", "SOUL.md, line 2"),
        (
            "old/ws-luna/HEARTBEAT.md",
            "\ntasks:\n- name: a\n  interval: soon\n  prompt: b",
            "HEARTBEAT.md, line 2",
        ),
    ];
    for (file, text, expected) in faults {
        let sandbox = two_agents().await;
        sandbox.write(file, text);
        let untouched = contents(&sandbox.path("home"));
        let ran = sandbox.run(&IMPORT).await;
        assert!(
            ran.code == 1 && ran.stderr.contains(expected) && !ran.stderr.contains(KEY),
            "{expected}: {ran:?}"
        );
        assert_eq!(contents(&sandbox.path("home")), untouched);
    }
}

#[tokio::test]
async fn a_file_with_any_piece_missing_is_read_or_named_and_never_shows_a_key() {
    let sandbox = two_agents().await;
    let options = ingrain_service::Options::new(ingrain_service::Home::at(sandbox.path("home")));
    let service = ingrain_service::Service::open(options).await.unwrap();
    for file in [SETTINGS, "old/ws-luna/HEARTBEAT.md", "old/ws-luna/skills/weather/SKILL.md"] {
        let whole = std::fs::read_to_string(sandbox.path(file)).unwrap();
        for start in (0..whole.chars().count()).step_by(5) {
            let damaged: String =
                whole.chars().take(start).chain(whole.chars().skip(start + 1 + start % 9)).collect();
            sandbox.write(file, &damaged);
            match service.import_openclaw(&sandbox.path("old/.openclaw"), true).await {
                Ok(report) => assert!(!json!(report).to_string().contains(KEY), "{damaged}"),
                Err(error) => {
                    assert!(error.message.contains("/old/") && !error.message.contains(KEY), "{error}")
                }
            }
        }
        sandbox.write(file, &whole);
    }
}
