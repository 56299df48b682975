//! Where each host keeps its settings, and what it needs in them.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use ingrain_service::Options;
use ingrain_text::{fold, say};
use serde_json::{Value, json};

use crate::error::Result;
use crate::{AttachError, Setting, language, plugin};

/// The host's own limit on a hook, in seconds. Ours are shorter.
const HOOK_TIMEOUT: u32 = 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Host {
    ClaudeCode,
    Codex,
    OpenClaw,
}

impl Host {
    pub const ALL: [Self; 3] = [Self::ClaudeCode, Self::Codex, Self::OpenClaw];

    pub fn name(self) -> &'static str {
        match self {
            Self::ClaudeCode => "claude-code",
            Self::Codex => "codex",
            Self::OpenClaw => "openclaw",
        }
    }

    pub(crate) fn settings_file(self, options: &Options) -> Result<PathBuf> {
        let variable =
            |name: &str| options.environment.get(name).and_then(|path| std::path::absolute(path).ok());
        let folder = |name: &str, usual: &str| variable(name).or_else(|| Some(variable("HOME")?.join(usual)));
        let file = match self {
            Self::ClaudeCode => {
                folder("CLAUDE_CONFIG_DIR", ".claude").map(|folder| folder.join("settings.json"))
            }
            Self::Codex => folder("CODEX_HOME", ".codex").map(|folder| folder.join("hooks.json")),
            Self::OpenClaw => variable("OPENCLAW_CONFIG_PATH")
                .or_else(|| Some(folder("OPENCLAW_STATE_DIR", ".openclaw")?.join("openclaw.json"))),
        };
        file.ok_or_else(|| {
            AttachError::Invalid(say!(
                language(options),
                "HOME is not set, so the host's settings cannot be found",
                "没有设置 HOME，因此找不到宿主的设置文件"
            ))
        })
    }

    /// `present` is what its settings `file` holds.
    pub(crate) fn needs(
        self,
        program: &Path,
        home: &Path,
        file: &Path,
        present: &Value,
    ) -> Result<Vec<Setting>> {
        let (program, home) = (program.to_string_lossy(), home.to_string_lossy());
        let words = [&*program, "hook", self.name(), "--attached", &*home];
        let command = shlex::try_join(words).map_err(|error| AttachError::Invalid(error.to_string()))?;
        let group = json!({"hooks": [{"type": "command", "command": command, "timeout": HOOK_TIMEOUT}]});
        let hook = |event| Setting::listed(&["hooks", event], group.clone());
        let deny = |tool| Setting::listed(&["permissions", "deny"], json!(format!("{tool}(/{home}/**)")));
        let mut needs = Vec::from(["UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop"].map(hook));
        match self {
            Self::ClaudeCode => needs.extend([hook("PostToolUseFailure"), deny("Read"), deny("Edit")]),
            Self::Codex => {}
            Self::OpenClaw => needs = plugin::needs(&words, file, present),
        }
        Ok(needs)
    }
}

impl FromStr for Host {
    type Err = String;

    fn from_str(typed: &str) -> std::result::Result<Self, String> {
        let typed = fold(typed);
        let is_meant = |host: &Self| host.name() == typed || (*host, &*typed) == (Self::ClaudeCode, "claude");
        Self::ALL
            .into_iter()
            .find(is_meant)
            .ok_or_else(|| "the hosts are claude-code, codex and openclaw".to_owned())
    }
}
