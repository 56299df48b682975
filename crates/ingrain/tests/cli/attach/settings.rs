use serde_json::{Value, json};

use super::{CLAUDE, Machine};

const OWN: &str = "{\r\n\t\"permissions\": {\"deny\": [\"Bash(rm:*)\"]},\r\n\t\"hooks\": {\"Stop\": [{\"hooks\": [{\"type\": \"command\", \"command\": \"say done\"}]}]}\r\n}";

#[tokio::test]
async fn attach_shows_its_changes_can_run_twice_and_is_taken_back_whole() {
    let machine = Machine::new().await;
    machine.sandbox.write("user/dotfiles/claude.json", OWN);
    std::fs::create_dir(machine.path("user/.claude")).unwrap();
    std::os::unix::fs::symlink(machine.path("user/dotfiles/claude.json"), machine.path(CLAUDE)).unwrap();
    assert!(machine.ok(&["attach", "claude-code", "--dry-run"]).await.stdout.contains("+ hooks.Stop[]"));
    assert!(machine.read(CLAUDE) == OWN && !machine.path("home/attached").exists());

    assert!(machine.ok(&["attach", "claude-code"]).await.stderr.contains("+ hooks.UserPromptSubmit[]"));
    let attached = machine.read(CLAUDE);
    let settings: Value = serde_json::from_str(&attached).unwrap();
    assert_eq!(settings["hooks"]["Stop"][0]["hooks"][0]["command"], "say done");
    assert_eq!(settings["permissions"]["deny"][1], format!("Read(/{}/**)", machine.path("home").display()));
    assert!(!attached.contains("ing_") && machine.path(CLAUDE).is_symlink());

    let tokens = machine.sandbox.json(&["token", "list"]).await;
    assert!(machine.ok(&["attach", "claude-code"]).await.stderr.contains("needs no change"));
    assert_eq!((machine.read(CLAUDE), machine.sandbox.json(&["token", "list"]).await), (attached, tokens));
    assert!(machine.ok(&["attach"]).await.stdout.contains("claude-code"));

    machine.ok(&["detach", "claude-code"]).await;
    assert_eq!(
        (machine.read(CLAUDE).as_str(), machine.sandbox.json(&["token", "list"]).await),
        (OWN, json!([]))
    );
}

#[tokio::test]
async fn the_written_command_survives_a_shell_and_a_created_file_goes_again() {
    let machine = Machine::new().await;
    let home = machine.path("it's my $home");
    std::fs::rename(machine.path("home"), &home).unwrap();
    let run = async |arguments: &[&str]| {
        machine.command(arguments).env("INGRAIN_HOME", &home).output().await.unwrap()
    };
    assert!(run(&["attach", "codex"]).await.status.success());
    let hooks: Value = serde_json::from_str(&machine.read("user/.codex/hooks.json")).unwrap();
    let command = hooks["hooks"]["Stop"][0]["hooks"][0]["command"].as_str().unwrap();
    let echoed =
        std::process::Command::new("sh").args(["-c", &format!("printf '%s\\n' {command}")]).output().unwrap();
    assert_eq!(String::from_utf8(echoed.stdout).unwrap().lines().last(), home.to_str());
    run(&["detach"]).await;
    assert!(!machine.path("user/.codex/hooks.json").exists());
}

#[tokio::test]
async fn a_bad_file_an_unknown_agent_or_a_dead_server_changes_nothing() {
    let machine = Machine::new().await;
    machine.sandbox.write(CLAUDE, "{\n\"a\": 1\n\"b\": 2}");
    let ran = machine.run(&["attach", "claude-code"]).await;
    assert!(ran.code == 1 && ran.stderr.contains("settings.json, line 3: "), "{ran:?}");

    machine.sandbox.write(CLAUDE, OWN);
    assert!(machine.run(&["attach", "claude-code", "--agent", "nobody"]).await.stderr.contains("no agent"));
    let url = machine.url();
    assert!(machine.run(&["attach", "claude-code", "--url", &url]).await.stderr.contains("INGRAIN_TOKEN"));
    let mut dead = machine.command(&["attach", "claude-code", "--url", &url]);
    assert_eq!(dead.env("INGRAIN_TOKEN", "x").output().await.unwrap().status.code(), Some(1));
    assert!(machine.read(CLAUDE) == OWN && !machine.path("home/attached").exists());
}

#[tokio::test]
async fn openclaw_keeps_its_comments_and_its_model_gets_no_token_that_teaches() {
    let (machine, file) = (Machine::new().await, "user/.openclaw/openclaw.json");
    let own = "// mine\n{\n  commands: {ownerAllowFrom: ['telegram:42']}, // me\n  plugins: {allow: ['voice'],},\n}\n";
    machine.sandbox.write(file, own);
    let summary: Value =
        serde_json::from_str(&machine.ok(&["attach", "openclaw", "--json"]).await.stdout).unwrap();
    assert_eq!(summary["owners"], json!(["telegram:42"]));
    assert!(machine.read(file).contains("// me\n") && machine.read(file).contains("['voice', \"ingrain\"]"));
    let skill = machine.read("user/.openclaw/ingrain-plugin/skills/ingrain/SKILL.md");
    assert!(skill.contains(&machine.url()) && !skill.contains("{{"));
    let kept: Value = serde_json::from_str(&machine.read("home/attached/openclaw/attachment.json")).unwrap();
    let headers = machine.read("user/.openclaw/ingrain-plugin/headers");
    assert!(headers.contains(kept["tokens"]["agent_token"].as_str().unwrap()));
    assert!(!headers.contains(kept["tokens"]["relay_token"].as_str().unwrap()));

    machine.ok(&["detach"]).await;
    assert!(machine.read(file) == own && !machine.path("user/.openclaw/ingrain-plugin").exists());
}
