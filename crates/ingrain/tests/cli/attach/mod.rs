//! `attach`, `hook` and `detach`, with a user's folder of their own and the hosts' documented payloads.

mod hooks;
mod servers;
mod settings;

use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use ingrain_scripted::Answer;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpSocket;
use tokio::process::{Child, Command};

use crate::sandbox::{Ran, Sandbox};

const CLAUDE: &str = "user/.claude/settings.json";
const CORRECTION: &str = "From now on, use pnpm, never npm.";
const SLOW_TO_STUDY: &str = "From now on, always use pnpm and never npm.";
const RULE: &str = "Use pnpm, never npm.";
const ASK: &str = "Add the lodash package.";

struct Machine {
    sandbox: Sandbox,
    /// Keeps the port that config.toml names, where nothing listens until a server is started.
    port: TcpSocket,
}

impl Machine {
    async fn new() -> Self {
        let (sandbox, port) = (Sandbox::new().await, TcpSocket::new_v4().unwrap());
        port.set_reuseaddr(true).unwrap();
        port.bind("127.0.0.1:0".parse().unwrap()).unwrap();
        let machine = Self { sandbox, port };
        let config = format!(
            "{}[server]\nlisten = '{}'\n",
            machine.read("home/config.toml"),
            machine.port.local_addr().unwrap()
        );
        machine.sandbox.write("home/config.toml", &config);
        ["user/shop/.git/HEAD", "user/shop/src/a.js", "user/blog/a.md"]
            .iter()
            .for_each(|file| machine.sandbox.write(file, ""));
        machine.sandbox.model.respond_with(|request| {
            let draft = json!({
                "kind": "rule", "text": RULE, "corrects_reply": false, "when": "", "unless": "", "category": "data",
                "checks": ["forbid: [npm install]"], "request": "Add react", "breaking_reply": "npm install react",
                "good_reply": "pnpm add react", "repeats": "", "contradicts": "",
            });
            let (request, answer) = (request.to_string(), Answer::json(draft));
            let delay = Duration::from_secs(if request.contains(SLOW_TO_STUDY) { 4 } else { 0 });
            request.contains("<owner_says>").then(|| answer.delay(delay))
        });
        machine
    }

    fn url(&self) -> String {
        format!("http://{}", self.port.local_addr().unwrap())
    }

    fn path(&self, path: &str) -> PathBuf {
        self.sandbox.path(path)
    }

    fn read(&self, path: &str) -> String {
        std::fs::read_to_string(self.path(path)).unwrap()
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.sandbox.command(arguments);
        for name in ["CLAUDE_CONFIG_DIR", "CODEX_HOME", "OPENCLAW_CONFIG_PATH", "OPENCLAW_STATE_DIR"] {
            command.env_remove(name);
        }
        command.env("HOME", self.path("user"));
        command
    }

    async fn run(&self, arguments: &[&str]) -> Ran {
        self.command(arguments).output().await.unwrap().into()
    }

    async fn ok(&self, arguments: &[&str]) -> Ran {
        let ran = self.run(arguments).await;
        assert_eq!(ran.code, 0, "{ran:?}");
        ran
    }

    async fn serve(&self) -> Child {
        self.serve_with(&["serve"]).await
    }

    async fn serve_with(&self, arguments: &[&str]) -> Child {
        let mut server =
            self.command(arguments).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let mut lines = BufReader::new(server.stdout.as_mut().unwrap()).lines();
        assert!(lines.next_line().await.unwrap().unwrap().contains("http://"));
        server
    }

    async fn feed(&self, arguments: &[&str], input: &str) -> Ran {
        let mut command = self.command(arguments);
        let mut hook =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        hook.stdin.take().unwrap().write_all(input.as_bytes()).await.ok();
        let ran = Ran::from(hook.wait_with_output().await.unwrap());
        assert_eq!(ran.code, 0, "{ran:?}");
        ran
    }

    fn session(&self, host: &'static str, id: &'static str, folder: &'static str) -> Session<'_> {
        Session { machine: self, host, id, folder }
    }

    fn queued(&self, host: &str) -> usize {
        std::fs::read_dir(self.path(&format!("home/attached/{host}/queue"))).map_or(0, Iterator::count)
    }

    async fn rules(&self) -> usize {
        self.sandbox.json(&["rules", "list"]).await.as_array().unwrap().len()
    }
}

struct Session<'a> {
    machine: &'a Machine,
    host: &'static str,
    id: &'static str,
    folder: &'static str,
}

impl Session<'_> {
    /// Null where the hook printed nothing.
    async fn hook(&self, event: &str, fields: Value) -> Value {
        let mut payload = json!({
            "session_id": self.id, "transcript_path": null, "cwd": self.machine.path(self.folder),
            "permission_mode": "default", "hook_event_name": event,
        });
        payload.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        let home = self.machine.path("home");
        let arguments = ["hook", self.host, "--attached", home.to_str().unwrap()];
        let ran = self.machine.feed(&arguments, &payload.to_string()).await;
        if ran.stdout.is_empty() { Value::Null } else { serde_json::from_str(&ran.stdout).unwrap() }
    }

    async fn prompt(&self, prompt: &str) -> Value {
        self.hook("UserPromptSubmit", json!({"prompt": prompt})).await
    }

    async fn may_run(&self, command: &str) -> bool {
        let answer =
            self.hook("PreToolUse", json!({"tool_name": "Bash", "tool_input": {"command": command}})).await;
        assert!(answer.is_null() || answer["hookSpecificOutput"]["permissionDecision"] == "deny", "{answer}");
        answer.is_null()
    }

    async fn stop(&self, reply: &str) -> Value {
        self.hook("Stop", json!({"last_assistant_message": reply, "stop_hook_active": false})).await
    }

    async fn exchange(&self, prompt: &str, reply: &str) -> Value {
        let answer = self.prompt(prompt).await;
        self.stop(reply).await;
        answer
    }
}

fn context(answer: &Value) -> &str {
    answer["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default()
}

fn shown(answer: &Value) -> &str {
    answer["systemMessage"].as_str().unwrap_or_default()
}
