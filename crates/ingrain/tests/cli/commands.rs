//! The everyday commands, each as a whole process.

use ingrain_scripted::Answer;
use ingrain_text::is_han;
use serde_json::json;

use crate::sandbox::{Ran, Sandbox};

#[tokio::test]
async fn the_main_job_from_correction_to_undo() {
    let sandbox = Sandbox::new().await;
    // A model that cannot draft a rule still leaves the owner's words as one.
    sandbox.model.respond_with(|request| {
        let prompt = request["messages"].to_string();
        Some(Answer::text(if prompt.contains("never pip") {
            "Run uv add flask."
        } else {
            "Run pip install flask."
        }))
    });
    assert_eq!(
        sandbox.ok(&["chat", "-m", "How do I install flask?", "--conversation", "a"]).await,
        "Run pip install flask.\n"
    );
    let corrected = sandbox.run(&["chat", "-m", "we use uv here, never pip", "--conversation", "a"]).await;
    assert_eq!(
        (corrected.stdout.as_str(), corrected.stderr.as_str()),
        ("Run uv add flask.\n", "Learned: we use uv here, never pip. /undo\n")
    );
    assert_eq!(sandbox.ok(&["chat", "-m", "I need flask"]).await, "Run uv add flask.\n");

    let rules = sandbox.json(&["rules", "list"]).await;
    assert_eq!(
        (&rules[0]["tier"], &rules[0]["status"]),
        (&json!("experience"), &json!("pending_verification"))
    );
    let why = sandbox.ok(&["rules", "why", rules[0]["id"].as_str().unwrap()]).await;
    assert!(why.contains("we use uv here, never pip") && why.contains("Run pip install flask."), "{why}");
    let operation = sandbox.json(&["log"]).await[0]["id"].to_string();
    assert!(sandbox.ok(&["log", &operation]).await.contains("+we use uv here"));

    assert!(sandbox.ok(&["undo"]).await.starts_with("Undone: Learned"));
    assert_eq!(
        sandbox.ok(&["chat", "-m", "Which do we use here, uv or pip?"]).await,
        "Run pip install flask.\n"
    );
    assert!(sandbox.run(&["undo"]).await.stderr.contains("nothing to undo"));
}

#[tokio::test]
async fn rules_can_be_added_edited_reverted_shared_and_removed() {
    let sandbox = Sandbox::new().await;
    sandbox.ok(&["rules", "add", "Be brief.", "--check", "max_words: 50", "--when", "chatting"]).await;
    let edit = async |script: &str| {
        Ran::from(
            sandbox.command(&["rules", "edit", "be-brief"]).env("VISUAL", script).output().await.unwrap(),
        )
    };
    assert_eq!(edit("perl -pi -e s/brief/terse/").await.code, 0);
    let broken = edit("perl -pi -e s/when/wen/").await;
    let kept = broken.stderr.trim().rsplit(' ').next().unwrap();
    assert!(
        broken.code == 1
            && broken.stderr.contains("line 2")
            && std::fs::read_to_string(kept).unwrap().contains("wen")
    );
    std::fs::remove_file(kept).unwrap();
    assert!(sandbox.ok(&["rules", "show", "be-brief"]).await.contains("Be terse."));
    sandbox.ok(&["rules", "revert", "be-brief"]).await;

    sandbox.ok(&["agents", "new", "小Z"]).await;
    sandbox.ok(&["rules", "share", "be-brief"]).await;
    assert_eq!(sandbox.json(&["rules", "list", "--agent", "小Z"]).await[0]["text"], "Be brief.");
    assert_eq!(sandbox.json(&["rules", "disable", "be-brief"]).await["status"], "disabled");
    sandbox.ok(&["rules", "remove", "be-brief"]).await;
    assert_eq!(sandbox.json(&["rules", "list"]).await, json!([]));
    sandbox.ok(&["rules", "revert", "be-brief"]).await;
    assert_eq!(sandbox.json(&["rules", "list"]).await[0]["status"], "disabled");
}

#[tokio::test]
async fn a_destructive_command_waits_in_the_inbox() {
    let sandbox = Sandbox::new().await;
    sandbox.write("home/agents/main/workspace/build/a", "");
    sandbox.model.push(Answer::call("shell", json!({"command": "rm -rf build"}))).push(Answer::text("Gone."));
    assert!(sandbox.run(&["chat", "-m", "Clean up"]).await.stderr.contains("Waiting for your approval"));
    assert!(sandbox.path("home/agents/main/workspace/build").exists());
    let id = sandbox.json(&["approvals", "list"]).await[0]["id"].to_string();
    assert_eq!(sandbox.ok(&["approvals", "allow", &id, "--always"]).await, "Gone.\n");
    assert!(!sandbox.path("home/agents/main/workspace/build").exists());
    assert!(sandbox.ok(&["approvals", "revoke", "1"]).await.contains("rm -rf build"));
}

#[tokio::test]
async fn a_backup_restores_into_a_new_home_and_not_over_an_old_one() {
    let sandbox = Sandbox::new().await;
    sandbox.ok(&["rules", "add", "Be brief."]).await;
    sandbox.ok(&["backup", "saved.tar.gz"]).await;
    assert_eq!(
        (
            sandbox.run(&["backup", "saved.tar.gz"]).await.code,
            sandbox.run(&["restore", "saved.tar.gz"]).await.code
        ),
        (1, 1)
    );
    std::fs::remove_dir_all(sandbox.path("home")).unwrap();
    sandbox.ok(&["restore", "saved.tar.gz"]).await;
    assert_eq!(sandbox.json(&["log"]).await[0]["reason"], "Added: Be brief.");
}

#[tokio::test]
async fn memory_is_added_found_cited_and_forgotten() {
    let sandbox = Sandbox::new().await;
    sandbox.write("notes/boat.md", "# Mooring\r\n\r\nThe dinghy lies at berth 14.\r\n");
    sandbox.ok(&["memory", "add", "notes"]).await;
    sandbox.ok(&["memory", "add", "周五上午和GitHub团队开预算会议"]).await;
    assert_eq!(sandbox.run(&["memory", "add", "notes/missing.md"]).await.code, 1);
    let found = sandbox.ok(&["memory", "search", "dinghy"]).await;
    assert!(found.contains("berth 14") && found.contains("boat.md") && found.contains("Mooring"), "{found}");

    let id = sandbox.json(&["memory", "search", "会议预算"]).await[0]["id"].as_str().unwrap().to_owned();
    assert!(sandbox.run(&["memory", "forget", &id]).await.stderr.contains("Backups"));
    assert_eq!(sandbox.json(&["memory", "search", "github"]).await, json!([]));
    assert!(!sandbox.ok(&["log"]).await.contains("预算"));
}

#[tokio::test]
async fn failures_have_their_cause_on_standard_error_and_their_exit_code() {
    let sandbox = Sandbox::new().await;
    sandbox.model.respond_with(|_| Some(Answer::status(401)));
    for (arguments, code, cause) in [
        (&["chat", "-m", "hi"][..], 1, "work/large"),
        (&["rules", "list", "--agent", "mian"], 1, "the nearest is `main`"),
        (&["rules", "add", "x", "--check", "forbit: x"], 1, "forbid"),
        (&["rulez"], 2, "rules"),
    ] {
        let ran = sandbox.run(arguments).await;
        assert!(ran.code == code && ran.stdout.is_empty() && ran.stderr.contains(cause), "{ran:?}");
    }
    sandbox.write("home/config.toml", "modle = 1");
    let doctor = sandbox.run(&["doctor"]).await;
    assert!(doctor.code == 1 && doctor.stdout.contains("`model`"));
    assert!(sandbox.ok(&["completions", "bash"]).await.contains("approvals"));
}

#[tokio::test]
async fn a_chinese_owner_reads_errors_in_chinese_even_from_a_broken_config() {
    let sandbox = Sandbox::new().await;
    sandbox.model.respond_with(|_| Some(Answer::status(401)));
    sandbox.ok(&["init", "--language", "zh"]).await;
    for (arguments, cause) in [
        (&["chat", "-m", "你好"][..], "work/large 拒绝访问"),
        (&["rules", "list", "--agent", "mian"], "最接近的是 `main`"),
        (&["rulez"], "没有这个子命令"),
    ] {
        let ran = sandbox.run(arguments).await;
        assert!(ran.stderr.starts_with("错误：") && ran.stderr.contains(cause), "{ran:?}");
    }
    sandbox.write("home/config.toml", "model = “work/large”\r\nlanguage = 'zh'\r\n");
    assert!(sandbox.run(&["log"]).await.stderr.contains("半角引号"));
}

#[tokio::test]
async fn no_line_of_any_help_is_left_in_english_for_a_chinese_owner() {
    let sandbox = Sandbox::new().await;
    sandbox.write("home/config.toml", "language = 'zh'");
    let (mut commands, mut missing) = (vec![String::new()], Vec::new());
    while let Some(command) = commands.pop() {
        let help = sandbox.ok(&command.split_whitespace().chain(["-h"]).collect::<Vec<_>>()).await;
        let listed = help
            .lines()
            .skip_while(|line| *line != "命令：")
            .skip(1)
            .map_while(|line| line.split_whitespace().next().filter(|name| *name != "help"));
        commands.extend(listed.map(|name| format!("{command} {name}")));
        let described = help.lines().filter_map(|line| line.trim().split_once("  "));
        missing.extend(described.filter(|(_, text)| !text.contains(is_han)).map(|(_, text)| text.to_owned()));
    }
    assert!(missing.is_empty(), "add these to src/help.zh.tsv: {missing:#?}");
}

#[tokio::test]
async fn a_reply_cannot_drive_the_terminal() {
    let sandbox = Sandbox::new().await;
    sandbox.model.push(Answer::text("a\u{1b}]0;title\u{7}b"));
    assert_eq!(sandbox.ok(&["chat", "-m", "hi"]).await, "a]0;titleb\n");
}

#[tokio::test]
#[ignore = "downloads a model"]
#[cfg(feature = "embedded")]
async fn the_embedded_models_learn_a_rule_with_no_key() {
    let sandbox = Sandbox::new().await;
    sandbox
        .write("home/config.toml", "model = 'local/hf:HuggingFaceTB/SmolLM2-135M-Instruct'\nlanguage = 'en'");
    sandbox.write("home/agents/main/SOUL.md", "---\nallowed_tools: none\n---\nYou answer in one sentence.");
    assert!(
        sandbox
            .run(&["chat", "-m", "From now on, always end your replies with \"Over.\""])
            .await
            .stderr
            .contains("Learned")
    );
    let reply = sandbox.run(&["chat", "-m", "What is the capital of France?"]).await;
    assert!(reply.stdout.trim_end().ends_with("Over."), "{reply:?}");
}
