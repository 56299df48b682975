//! OpenClaw's plugin and skill. They stand beside its settings, since its tools may not read our home.

use std::path::{Path, PathBuf};

use ingrain_text::fill;
use serde_json::{Value, json};

use crate::Setting;

const ID: &str = "ingrain";

pub fn folder(settings_file: &Path) -> PathBuf {
    settings_file.with_file_name("ingrain-plugin")
}

pub fn needs(command: &[&str], settings_file: &Path, present: &Value) -> Vec<Setting> {
    let entry =
        json!({"enabled": true, "hooks": {"allowConversationAccess": true}, "config": {"command": command}});
    let mut needs = vec![
        Setting::listed(&["plugins", "load", "paths"], json!(folder(settings_file).to_string_lossy())),
        Setting::assigned(&["plugins", "entries", ID], entry),
    ];
    // An empty list allows all, and one name in it would shut the others out.
    if present["plugins"]["allow"].as_array().is_some_and(|allowed| !allowed.is_empty()) {
        needs.push(Setting::listed(&["plugins", "allow"], json!(ID)));
    }
    needs
}

/// As `channel:id`. Being allowed to write to the bot makes nobody its owner.
pub fn owners_in(settings: &Value) -> Vec<String> {
    let listed = settings["commands"]["ownerAllowFrom"].as_array().into_iter().flatten();
    listed.filter_map(Value::as_str).map(str::to_owned).collect()
}

/// The skill needs a token that the model may see.
pub fn files(
    folder: &Path,
    url: &str,
    agent: &str,
    workspace: &Path,
    agent_token: Option<&str>,
) -> Vec<(PathBuf, String)> {
    let plugin = [
        ("package.json", include_str!("../openclaw/package.json")),
        ("openclaw.plugin.json", include_str!("../openclaw/openclaw.plugin.json")),
        ("index.js", include_str!("../openclaw/index.js")),
    ];
    let mut files = Vec::from(plugin.map(|(name, text)| (folder.join(name), text.to_owned())));
    if let Some(token) = agent_token {
        let headers = folder.join("headers");
        let blanks = [
            ("headers", &*headers.to_string_lossy()),
            ("url", url),
            ("agent", agent),
            ("workspace", &*workspace.to_string_lossy()),
        ];
        files.push((
            folder.join("skills/ingrain/SKILL.md"),
            fill(include_str!("../openclaw/SKILL.md"), &blanks),
        ));
        files.push((
            headers.clone(),
            format!("Authorization: Bearer {token}\nContent-Type: application/json\n"),
        ));
    }
    files
}
