//! A laptop and a server, each with its own home.

use std::process::Stdio;

use ingrain_scripted::Answer;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};

use crate::pty::Pty;
use crate::sandbox::{Ran, Sandbox};

pub struct Pair {
    pub server: Sandbox,
    pub laptop: Sandbox,
    pub url: String,
    pub token: String,
    process: Child,
}

impl Pair {
    pub async fn start() -> Self {
        let server = Sandbox::new().await;
        let token = server.ok(&["token", "new", "laptop", "--owner"]).await.trim().to_owned();
        let mut serve = server.command(&["serve", "--listen", "127.0.0.1:0"]);
        let mut process = serve.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let line = BufReader::new(process.stdout.as_mut().unwrap()).lines().next_line().await;
        let url = line.unwrap().unwrap().rsplit(' ').next().unwrap().to_owned();
        Self { server, laptop: Sandbox::new().await, url, token, process }
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.laptop.command(arguments);
        command.env("INGRAIN_URL", &self.url).env("INGRAIN_TOKEN", &self.token);
        command
    }

    async fn run(&self, arguments: &[&str]) -> Ran {
        ran(&mut self.command(arguments)).await
    }

    async fn json(&self, arguments: &[&str]) -> Value {
        let ran = self.run(&[arguments, &["--json"]].concat()).await;
        serde_json::from_str(&ran.stdout).expect(&ran.stderr)
    }

    pub fn assert_laptop_unused(&self) {
        assert!(!self.laptop.path("home/ingrain.db").exists() && self.laptop.model.requests().is_empty());
    }
}

async fn ran(command: &mut Command) -> Ran {
    command.output().await.unwrap().into()
}

#[tokio::test]
async fn a_correction_made_on_the_laptop_holds_on_the_server() {
    let pair = Pair::start().await;
    pair.server.model.respond_with(|request| {
        let has_learned = request["messages"].to_string().contains("never pip");
        Some(Answer::text(if has_learned { "Run uv add flask." } else { "Run pip install flask." }))
    });
    assert_eq!(pair.run(&["chat", "-m", "How do I install flask?"]).await.stdout, "Run pip install flask.\n");
    let corrected = pair.run(&["chat", "-c", "-m", "we use uv here, never pip"]).await;
    assert_eq!(corrected.stdout, "Run uv add flask.\n");
    assert!(corrected.stderr.starts_with("Learned: we use uv here"), "{corrected:?}");
    assert_eq!(pair.server.ok(&["chat", "-m", "I need flask"]).await, "Run uv add flask.\n");
    assert!(pair.run(&["undo"]).await.stdout.starts_with("Undone: Learned"));
    assert_eq!(pair.server.json(&["rules", "list"]).await, json!([]));
    pair.assert_laptop_unused();
}

#[tokio::test]
async fn commands_print_and_exit_as_they_do_on_the_server() {
    let pair = Pair::start().await;
    pair.run(&["agents", "new", "小Z"]).await;
    pair.run(&["--agent", "小Z", "rules", "add", "Be brief; $(say) \"less\".\n第二行"]).await;
    pair.run(&["memory", "add", "I live in Lisbon"]).await;
    assert_eq!(pair.json(&["memory", "list"]).await["facts"][0]["text"], "I live in Lisbon");
    let commands: [&[&str]; 15] = [
        &["agents", "list"],
        &["rules", "list"],
        &["rules", "list", "--agent", "小Z", "--json"],
        &["rules", "show", "missing"],
        &["log", "--agent", "nobody"],
        &["approvals", "list"],
        &["proposals", "list"],
        &["usage"],
        &["learn"],
        &["export", "rules", "--agent", "小Z"],
        &["events", "--json"],
        &["predictions"],
        &["telegram"],
        &["drive", "gate", "--json"],
        &["check", "--question", "", "--answer", "a"],
    ];
    for arguments in commands {
        let (far, near) = (pair.run(arguments).await, pair.server.run(arguments).await);
        assert_eq!(format!("{far:?}"), format!("{near:?}"), "{arguments:?}");
    }
    pair.assert_laptop_unused();
}

#[tokio::test]
async fn what_needs_the_homes_machine_is_refused_and_touches_neither_home() {
    let pair = Pair::start().await;
    pair.laptop.write("notes/a.md", "Here.");
    pair.server.write("only there/a.md", "There.");
    pair.server.ok(&["rules", "add", "Be brief."]).await;
    let commands: [&[&str]; 13] = [
        &["memory", "add", "notes"],
        &["memory", "add", "only there"],
        &["memory", "remove", "notes"],
        &["rules", "edit", "be-brief"],
        &["import", "openclaw", "notes"],
        &["backup"],
        &["init"],
        &["events", "follow"],
        &["export", "rules", "AGENTS.md"],
        &["export", "journal"],
        &["serve", "--listen", "127.0.0.1:0"],
        &["token"],
        &["token", "rotate"],
    ];
    for arguments in commands {
        let ran = pair.run(arguments).await;
        assert!(ran.code == 1 && ran.stderr.contains("unset INGRAIN_URL"), "{arguments:?}: {ran:?}");
    }
    assert_eq!(pair.server.json(&["memory", "list"]).await, json!({"facts": [], "documents": []}));
    pair.assert_laptop_unused();
}

#[tokio::test]
async fn the_server_refuses_for_itself_whatever_the_client_lets_through() {
    let pair = Pair::start().await;
    let remote = ingrain_remote::Remote::new(
        &pair.url,
        &pair.token,
        std::time::Duration::from_secs(30),
        Default::default(),
    )
    .unwrap();
    for arguments in [
        json!(["backup", "out.tar.gz"]),
        json!(["memory", "add", "home/config.toml"]),
        json!(["hook"]),
        json!([]),
    ] {
        let errand = json!({"command": {"arguments": arguments, "has_keyboard": false}});
        let answer: Value = remote.stream("/v1/terminal", &errand).await.unwrap().event().await.unwrap();
        assert!(answer["failed"].is_string(), "{answer}");
    }
    assert!(!pair.server.path("out.tar.gz").exists());
}

#[tokio::test]
async fn only_an_owners_token_gets_in_and_the_token_file_stays_on_this_machine() {
    let mut pair = Pair::start().await;
    let agents = pair.server.ok(&["token", "new", "helper"]).await;
    assert!(
        ran(pair.command(&["rules", "list"]).env("INGRAIN_TOKEN", agents))
            .await
            .stderr
            .contains("only the owner")
    );

    pair.laptop.write("home/token", &format!("{}\n", pair.token));
    assert_eq!(ran(pair.command(&["usage"]).env_remove("INGRAIN_TOKEN")).await.code, 0);
    // The test's own server again, by an address that is not a loopback one.
    let elsewhere = pair.url.replace("127.0.0.1", "0.0.0.0");
    let refused =
        ran(pair.command(&["usage"]).env_remove("INGRAIN_TOKEN").env("INGRAIN_URL", elsewhere)).await;
    assert!(refused.stderr.contains("needs INGRAIN_TOKEN"), "{refused:?}");
    assert!(ran(pair.command(&["usage"]).env("INGRAIN_URL", "server")).await.stderr.contains("https://HOST"));

    pair.process.kill().await.unwrap();
    let down = pair.run(&["chat", "-m", "Hello"]).await;
    assert!(down.code == 1 && down.stderr.contains("cannot reach Ingrain"), "{down:?}");
    pair.assert_laptop_unused();
}

#[test]
fn a_name_that_only_looks_local_is_not_loopback() {
    for url in ["http://localhost:7779", "https://127.0.0.2", "http://[::1]:1/", " HTTP://LOCALHOST "] {
        assert!(ingrain_remote::is_loopback(url), "{url}");
    }
    for url in ["http://localhost.a.test", "http://127.0.0.1@a.test", "http://127.0.0.1.a.test", "localhost"]
    {
        assert!(!ingrain_remote::is_loopback(url), "{url}");
    }
}

#[tokio::test]
async fn the_terminal_streams_stops_and_approves_across_the_line() {
    let pair = Pair::start().await;
    pair.server.write("home/agents/main/workspace/build/a", "");
    let model = &pair.server.model;
    model.push(Answer::stalled("Once upon a time"));
    model.push(Answer::call("shell", json!({"command": "rm -rf build"}))).push(Answer::text("Gone."));
    let mut pty = Pty::spawn(pair.command(&[]), 30, 100);
    pty.answer(&pair.url, "Tell a story").await;
    pty.sees("Once upon").await;
    pty.press("\x03");
    pty.answer("Stopped.", "Clean up").await;
    pty.answer("Allow?", "y").await;
    pty.answer("Gone.", "/new").await;
    pty.answer("A new conversation", "/resume").await;
    pty.asks("Which conversation?").await;
    assert!(!pair.server.path("home/agents/main/workspace/build").exists());
    pair.assert_laptop_unused();
}

#[tokio::test]
async fn forgetting_from_a_keyboard_shows_what_would_go_and_waits_for_yes() {
    let pair = Pair::start().await;
    pair.run(&["memory", "add", "I live in Lisbon"]).await;
    let mut pty = Pty::spawn(pair.command(&["memory", "forget", "Lisbon"]), 24, 120);
    assert_eq!(pty.exit_code().await, 1);
    assert!(pty.text().contains("I live in Lisbon") && pty.text().contains("--yes"), "{}", pty.text());
    assert_eq!(pair.json(&["memory", "forget", "Lisbon", "--yes"]).await["facts"], 1);
}

#[tokio::test]
async fn a_hook_exits_with_zero_whatever_is_wrong() {
    let sandbox = Sandbox::new().await;
    sandbox.write("home/config.toml", "not toml");
    let misused: [&[&str]; 4] = [
        &["hook"],
        &["hook", "--nonsense"],
        &["--agent", "x", "hook", "a", "b", "c"],
        &["--nonsense", "hook"],
    ];
    for arguments in misused {
        assert_eq!(sandbox.run(arguments).await.code, 0, "{arguments:?}");
    }
    assert_eq!(sandbox.run(&["--agent", "hook", "--nonsense"]).await.code, 2);
}
