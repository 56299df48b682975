//! The shell tool. The sandbox decides what a command can reach; reading the command only decides
//! whether to ask first.

mod danger;
mod process;
mod programs;
mod syntax;

use std::path::Path;
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use ingrain_model::ToolSpec;
use ingrain_text::say;
use serde_json::Value;

pub(crate) use self::programs::{Script, among};
use crate::arguments::{spec, text};
use crate::files::{open_folder, protected};
use crate::reach::{Grounds, Reach};
use crate::sandbox::{Policy, confined, inherited_environment};
use crate::toolbox::blocking;
use crate::{Output, Scene, Tool, ToolError, Verdict, sandbox_status};

const MAX_COMMAND_BYTES: usize = 64 << 10;
/// Time to report what a stopped command had printed.
const GRACE: Duration = Duration::from_secs(5);
const EXCEPTIONS_HINT: &str = "\n[Next to or above a protected or hidden path, the shell cannot add or remove entries. \
                               Create the file with write_file first, or work in a subfolder.]";

pub struct Shell {
    spec: ToolSpec,
    grounds: Arc<Grounds>,
}

impl Shell {
    pub fn new(grounds: Arc<Grounds>) -> Self {
        let description = match grounds.access.network {
            true => "Run a shell command in the workspace.",
            false => "Run a shell command in the workspace. No network.",
        };
        Self { spec: spec("shell", description, &[("command", "string")]), grounds }
    }
}

#[async_trait]
impl Tool for Shell {
    fn spec(&self) -> &ToolSpec {
        &self.spec
    }

    fn risk(&self, arguments: &Value, scene: &Scene) -> Verdict {
        let (command, language) = (text(arguments, "command"), scene.language);
        if command.len() > MAX_COMMAND_BYTES {
            return Verdict::Deny(say!(
                language,
                "A command may hold at most 64 KiB; write a script file and run that.",
                "命令最长 64 KiB；请写成脚本文件再运行。"
            ));
        }
        let script = Script::read(command);
        let mut reasons: Vec<String> =
            danger::of(&script).map(|danger| danger.describe(language)).into_iter().collect();
        if let Ok(reach) = self.grounds.survey() {
            if let Some(path) = danger::written_paths(&script).find(|path| reach.is_protected(path)) {
                return protected(path, scene);
            }
            if may_slip_past_protection(&script, &reach) {
                reasons.push(say!(
                    language,
                    "It might write to a path that SOUL.md protects.",
                    "它可能写入受 SOUL.md 保护的路径。"
                ));
            }
        }
        if self.grounds.access.network {
            reasons.push(say!(language, "It can use the network.", "它可以访问网络。"));
        }
        if !sandbox_status().is_full() {
            reasons.push(sandbox_status().describe(language));
        }
        if reasons.is_empty() {
            return Verdict::Allow;
        }
        let (reasons, shown) = (reasons.join(language.pick(" ", "")), visible(command));
        Verdict::Ask {
            question: say!(
                language,
                "Run this command? {reasons}\n{shown}",
                "要运行这条命令吗？{reasons}\n{shown}"
            ),
            grant: format!("shell {command}"),
        }
    }

    fn is_external(&self) -> bool {
        self.grounds.access.network
    }

    fn deletes(&self, arguments: &Value) -> bool {
        let command = text(arguments, "command");
        command.len() <= MAX_COMMAND_BYTES && danger::deletes(&Script::read(command))
    }

    fn time_limit(&self, usual: Duration) -> Duration {
        usual.saturating_add(GRACE)
    }

    async fn run(&self, arguments: Value, _: &Scene) -> Result<Output, ToolError> {
        let grounds = self.grounds.clone();
        let (command, has_exceptions) =
            blocking(move || prepare(text(&arguments, "command"), &grounds)).await?;
        let ended = process::run(command, self.grounds.access.tool_timeout).await;
        let ended =
            ended.map_err(|error| ToolError::Failed(format!("The shell could not start: {error}")))?;
        let hint =
            if has_exceptions && ended.output.contains("Permission denied") { EXCEPTIONS_HINT } else { "" };
        match (ended.failure, ended.output.trim_end()) {
            (None, "") => Ok(Output::receipt("[Done, with no output.]")),
            (None, output) => Ok(Output::outside(format!("{output}{hint}"))),
            (Some(failure), output) => {
                Err(ToolError::Outside(format!("{output}{hint}\n[{failure}]").trim_start().into()))
            }
        }
    }
}

/// The sandbox guards the protected paths that exist and were found. It cannot guard the others.
fn may_slip_past_protection(script: &Script, reach: &Reach) -> bool {
    let is_unguarded = |word: &str| reach.is_protected(word) && !reach.route(word).end.exists();
    let mut writers = script.calls.iter().filter(|call| !danger::only_reads(call));
    let may_write = writers.clone().next().is_some() || !script.redirected.is_empty();
    may_write
        && (writers.any(|call| call.arguments.iter().any(|word| is_unguarded(word)))
            || reach.protected_paths().is_none())
}

/// A control character could hide part of a command from the owner who is asked about it.
fn visible(command: &str) -> String {
    let is_hiding = |c: char| {
        (c.is_control() && !"\n\t".contains(c))
            || matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
    };
    command.chars().map(|c| if is_hiding(c) { c.escape_default().to_string() } else { c.into() }).collect()
}

fn prepare(script: &str, grounds: &Grounds) -> Result<(Command, bool), ToolError> {
    let (reach, access) = (grounds.survey()?, &grounds.access);
    let private_folders = [("HOME", ".home"), ("TMPDIR", ".tmp")];
    for (_, name) in private_folders {
        // If a command put something else there, the shell must still start, so as to remove it.
        let _ = open_folder(&reach.workspace, Path::new(name), true);
    }
    let policy = Policy::new(&reach, reach.protected_paths().unwrap_or_default(), access.network);
    // Models write bash.
    let shell = if Path::new("/bin/bash").exists() { "/bin/bash" } else { "/bin/sh" };
    let mut command = confined(shell, &policy, &access.sandbox_program).map_err(ToolError::failed)?;
    command
        .args(["-c", "--", script])
        .current_dir(&reach.workspace)
        .env_clear()
        .envs([("LANG", "C.UTF-8"), ("TERM", "dumb"), ("NO_COLOR", "1")])
        .envs(inherited_environment())
        .envs(access.secrets.iter().cloned())
        .envs(private_folders.map(|(variable, name)| (variable, reach.workspace.join(name))));
    Ok((command, policy.has_exceptions()))
}
