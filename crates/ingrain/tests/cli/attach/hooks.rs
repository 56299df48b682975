use std::time::Duration;

use ingrain_scripted::Answer;
use serde_json::json;

use super::{ASK, CORRECTION, Machine, RULE, SLOW_TO_STUDY, context, shown};

async fn attached() -> Machine {
    let machine = Machine::new().await;
    machine.ok(&["attach", "claude-code"]).await;
    machine
}

#[tokio::test]
async fn with_no_server_a_correction_in_one_host_holds_in_another() {
    let machine = attached().await;
    machine.ok(&["attach", "codex"]).await;
    let taught =
        machine.session("claude-code", "a", "user/shop/src").exchange(CORRECTION, "Understood.").await;
    assert!(shown(&taught).contains("Learned: Use pnpm") && context(&taught).contains(RULE), "{taught}");

    let codex = machine.session("codex", "b", "user/shop");
    assert!(context(&codex.prompt(ASK).await).contains(RULE));
    assert!(!codex.may_run("npm install lodash").await);
    assert!(codex.may_run("pnpm add lodash").await);
    let sent_back = codex.stop("I ran npm install lodash.").await;
    assert!(
        sent_back["decision"] == "block" && sent_back["reason"].as_str().unwrap().contains(RULE),
        "{sent_back}"
    );
    let second = codex.stop("I still ran npm install lodash.").await;
    assert!(second["decision"].is_null() && shown(&second).contains("breaks the rule"), "{second}");

    assert_eq!(machine.sandbox.json(&["rules", "why", "use-pnpm"]).await["broken"], 1);
    assert_eq!((machine.sandbox.model.requests().len(), machine.queued("codex")), (1, 0));
}

#[tokio::test]
async fn a_rule_belongs_to_its_repository_and_that_ones_worktrees() {
    let machine = attached().await;
    machine.sandbox.write(
        "user/fix/.git",
        &format!("gitdir: {}\n", machine.path("user/shop/.git/worktrees/fix").display()),
    );
    machine.session("claude-code", "a", "user/shop/src").exchange(CORRECTION, "Understood.").await;
    assert!(context(&machine.session("claude-code", "b", "user/fix").prompt(ASK).await).contains(RULE));
    assert!(!context(&machine.session("claude-code", "c", "user/blog").prompt(ASK).await).contains(RULE));
}

#[tokio::test]
async fn a_sub_agent_a_schedule_and_a_tool_teach_nothing() {
    let machine = attached().await;
    let session = machine.session("claude-code", "a", "user/shop");
    for fields in [
        json!({"prompt": CORRECTION, "agent_id": "a1"}),
        json!({"prompt": CORRECTION, "source": "schedule_wakeup"}),
        json!({"prompt": format!("<task-notification>\n{CORRECTION}\n</task-notification>")}),
    ] {
        session.hook("UserPromptSubmit", fields).await;
        session
            .hook(
                "PostToolUse",
                json!({"tool_name": "WebFetch", "tool_input": {}, "tool_response": CORRECTION}),
            )
            .await;
        session.stop("Done.").await;
    }
    assert_eq!((machine.rules().await, machine.sandbox.model.requests().len()), (0, 0));
}

#[tokio::test]
async fn an_interrupted_turn_is_recorded_with_its_calls_and_without_its_keys() {
    let machine = attached().await;
    let session = machine.session("claude-code", "a", "user/shop");
    session.prompt("Deploy the quince service with password: hunter4242").await;
    session
        .hook(
            "PostToolUseFailure",
            json!({"tool_name": "Bash", "tool_input": {}, "error": "medlar is missing"}),
        )
        .await;
    let noted =
        std::fs::read_dir(machine.path("home/attached/claude-code/sessions")).unwrap().next().unwrap();
    let noted = std::fs::read_to_string(noted.unwrap().path()).unwrap();
    assert!(noted.contains("medlar is missing") && !noted.contains("hunter4242"), "{noted}");
    session.prompt("What happened?").await;
    assert!(
        machine
            .ok(&["memory", "search", "quince", "--project", "shop"])
            .await
            .stdout
            .contains("Deploy the quince")
    );
}

#[tokio::test]
async fn nothing_leaves_an_excluded_folder_even_after_attaching_again() {
    let machine = Machine::new().await;
    assert!(machine.run(&["attach", "codex", "--exclude", "user/shpo"]).await.stderr.contains("shpo"));
    machine.ok(&["attach", "codex", "--exclude", "user/shop"]).await;
    machine.ok(&["attach", "codex"]).await;
    assert!(
        machine.session("codex", "a", "user/shop/src").exchange(CORRECTION, "Understood.").await.is_null()
    );
    assert!(!machine.ok(&["memory", "search", "pnpm", "--project", "shop"]).await.stdout.contains("pnpm,"));
    assert_eq!((machine.rules().await, machine.queued("codex")), (0, 0));
}

#[tokio::test]
async fn the_home_is_closed_to_the_hosts_tools() {
    let machine = attached().await;
    let (session, home) = (machine.session("claude-code", "a", "user/shop"), machine.path("home"));
    for command in [
        &format!("cat '{}/token'", home.display()),
        "ls ~/../home;",
        "echo x >../../home/a",
        "cd $INGRAIN_HOME",
    ] {
        assert!(!session.may_run(command).await, "{command}");
    }
    assert!(session.may_run(&format!("ls home {}work", home.display())).await);
    assert!(session.may_run("touch ../../home/agents/main/workspace/note.md").await);
    assert!(!session.may_run("cat ../../home/agents/main/workspace/../SOUL.md").await);
    let read = json!({"tool_name": "Read", "tool_input": {"file_path": home.join("token")}});
    assert_eq!(session.hook("PreToolUse", read).await["hookSpecificOutput"]["permissionDecision"], "deny");
}

#[tokio::test]
async fn no_input_and_no_broken_home_blocks_the_host() {
    let machine = attached().await;
    for input in ["", "not json", "[1]", "{}", r#"{"hook_event_name": "Novel"}"#, &"[".repeat(100_000)] {
        assert_eq!(machine.feed(&["hook"], input).await.stdout, "");
    }
    assert_eq!(machine.feed(&["hook", "emacs", "--what"], "{}").await.stdout, "");

    let session = machine.session("claude-code", "a", "user/shop");
    session.exchange(CORRECTION, "Understood.").await;
    machine.sandbox.write("home/config.toml", "modle = 1");
    let answer = session.prompt(ASK).await;
    assert!(shown(&answer).contains("config.toml") && context(&answer).contains(RULE), "{answer}");
}

#[tokio::test]
async fn a_hook_wired_by_hand_works_and_a_detached_one_does_nothing() {
    let machine = attached().await;
    machine.ok(&["detach"]).await;
    assert!(machine.session("claude-code", "a", "user/shop").prompt(CORRECTION).await.is_null());
    let payload = json!({"hook_event_name": "UserPromptSubmit", "session_id": "b", "prompt": CORRECTION});
    assert!(machine.feed(&["hook"], &format!("\u{feff}{payload}\r\n")).await.stdout.contains(RULE));
}

#[tokio::test]
async fn a_queued_turn_that_is_slow_to_learn_is_finished_in_the_background() {
    let machine = attached().await;
    let (session, config) =
        (machine.session("claude-code", "a", "user/shop"), machine.read("home/config.toml"));
    machine.sandbox.write("home/config.toml", "modle = 1");
    session.exchange(SLOW_TO_STUDY, "Understood.").await;
    machine.sandbox.write("home/config.toml", &config);
    session.prompt(ASK).await;
    let delivered = async {
        while machine.queued("claude-code") > 0 {
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(60), delivered).await.unwrap();
    assert_eq!(machine.rules().await, 1);
}

#[tokio::test]
async fn a_chat_reply_that_cannot_be_repaired_goes_out_with_a_warning() {
    let machine = Machine::new().await;
    machine.ok(&["attach", "openclaw"]).await;
    let session = machine.session("openclaw", "a", "user");
    session.exchange(CORRECTION, "Understood.").await;
    let reply = "Run `npm install lodash`.";
    machine.sandbox.model.respond_with(move |_| Some(Answer::text(reply)));
    let sent = session.hook("MessageSending", json!({"prompt": ASK, "last_assistant_message": reply})).await;
    let warned = format!("{reply}\n\nThis reply still breaks the rule `use-pnpm-never-npm`");
    assert!(sent["content"].as_str().unwrap().starts_with(&warned), "{sent}");
}
