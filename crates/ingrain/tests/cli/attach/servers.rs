use std::os::unix::fs::PermissionsExt;

use ingrain_service::Home;
use serde_json::json;
use tokio::net::TcpListener;

use super::{ASK, CORRECTION, Machine, RULE, context, shown};

/// A laptop whose agent is on `server`.
async fn laptop_of(server: &Machine) -> Machine {
    let (laptop, url) = (Machine::new().await, server.url());
    let mut attach = laptop.command(&["attach", "codex", "--url", &url]);
    let attached = attach.env("INGRAIN_TOKEN", server.read("home/token")).output().await.unwrap();
    assert!(attached.status.success(), "{attached:?}");
    laptop
}

#[tokio::test]
async fn with_a_server_running_on_any_port_a_hook_opens_no_database() {
    let machine = Machine::new().await;
    machine.ok(&["attach", "claude-code"]).await;
    let _server = machine.serve_with(&["serve", "--listen", "127.0.0.1:0"]).await;
    assert!(!machine.ok(&["console"]).await.stdout.contains(&format!("{}/", machine.url())));
    let payload = json!({"hook_event_name": "UserPromptSubmit", "session_id": "a", "prompt": CORRECTION});
    machine.sandbox.write("payload", &payload.to_string());
    let mut hook = machine.command(&["hook"]);
    hook.env("INGRAIN_DATABASE_URL", "no database")
        .stdin(std::fs::File::open(machine.path("payload")).unwrap());
    assert!(String::from_utf8(hook.output().await.unwrap().stdout).unwrap().contains("Learned: "));
}

#[tokio::test]
async fn two_homes_share_one_agent_and_the_laptop_never_keeps_the_owners_token() {
    let vps = Machine::new().await;
    let _server = vps.serve().await;
    let laptop = laptop_of(&vps).await;
    vps.ok(&["attach", "claude-code"]).await;
    laptop.session("codex", "a", "user/shop").exchange(CORRECTION, "Understood.").await;
    assert!(context(&vps.session("claude-code", "b", "user/shop").prompt(ASK).await).contains(RULE));

    let kept = "home/attached/codex/attachment.json";
    assert!(
        !laptop.read(kept).contains(vps.read("home/token").trim())
            && !laptop.path("home/ingrain.db").exists()
    );
    assert_eq!(laptop.path(kept).metadata().unwrap().permissions().mode() & 0o077, 0);
    laptop.ok(&["detach", "codex"]).await;
    assert_eq!(vps.sandbox.json(&["token", "list"]).await.as_array().unwrap().len(), 1);
}

#[tokio::test]
async fn offline_the_cached_rules_hold_and_queued_turns_arrive_later() {
    let vps = Machine::new().await;
    let mut server = vps.serve().await;
    let laptop = laptop_of(&vps).await;
    let session = laptop.session("codex", "a", "user/shop");
    session.exchange(CORRECTION, "Understood.").await;
    server.kill().await.unwrap();

    let answer = session.prompt(ASK).await;
    assert!(context(&answer).contains(RULE) && shown(&answer).contains("out of reach"), "{answer}");
    assert!(!session.may_run("npm install lodash").await);
    assert_eq!(session.stop("Use npm install lodash.").await["decision"], "block");
    assert!(session.stop("Use pnpm add lodash.").await.is_null());
    assert_eq!(shown(&session.exchange("Remember that my dentist is Dr Okafor.", "Noted.").await), "");
    assert_eq!(laptop.queued("codex"), 2);

    let _server = vps.serve().await;
    let answer = session.prompt("Who is my dentist?").await;
    assert!(shown(&answer).contains("Remembered: ") && context(&answer).contains("Okafor"), "{answer}");
    assert_eq!(laptop.queued("codex"), 0);
    assert_eq!(vps.sandbox.json(&["rules", "why", "use-pnpm"]).await["repaired"], 1);
}

#[tokio::test]
async fn a_server_that_never_answers_is_given_up_on_and_then_left_alone() {
    let machine = Machine::new().await;
    machine.sandbox.write("home/agents/main/rules/constitution/pnpm.md", RULE);
    machine.ok(&["attach", "codex"]).await;
    let silent = TcpListener::bind(machine.port.local_addr().unwrap()).await.unwrap().into_std().unwrap();
    let _found = Home::at(machine.path("home")).publish_address(silent.local_addr().unwrap()).unwrap();
    let session = machine.session("codex", "a", "user/shop");
    let answer = session.prompt(ASK).await;
    assert!(context(&answer).contains(RULE) && shown(&answer).contains("in time"), "{answer}");

    assert!(silent.incoming().map_while(Result::ok).count() > 0);
    assert!(session.may_run("ls").await);
    assert!(silent.accept().is_err());
}

#[tokio::test]
async fn what_listens_on_the_port_of_a_killed_server_gets_no_prompt() {
    let machine = Machine::new().await;
    machine.sandbox.write("home/agents/main/rules/constitution/pnpm.md", RULE);
    machine.ok(&["attach", "codex"]).await;
    machine.serve().await.kill().await.unwrap();
    let other = TcpListener::bind(machine.port.local_addr().unwrap()).await.unwrap().into_std().unwrap();
    let answer = machine.session("codex", "a", "user/shop").prompt(ASK).await;
    assert!(context(&answer).contains(RULE) && shown(&answer).is_empty(), "{answer}");
    assert!(other.accept().is_err());
}

#[tokio::test]
async fn offline_the_souls_constraints_hold_and_the_rest_of_it_is_not_cached() {
    let vps = Machine::new().await;
    let mut server = vps.serve().await;
    let laptop = laptop_of(&vps).await;
    let soul = "- Model: work/large\n\nYou love lighthouses.\n\n## Constraints\n\n\
        - Never say \"delve\" or \"to be honest\".\n- 不要使用表情。\n- Keep replies under 9 words.\n";
    vps.sandbox.write("home/agents/main/SOUL.md", soul);
    let session = laptop.session("codex", "a", "user/shop");
    session.exchange(ASK, "Done.").await;
    server.kill().await.unwrap();

    for (reply, is_sent_back) in
        [("Let us delve in.", true), ("Done 🎉", true), (&"word ".repeat(30), true), ("Done.", false)]
    {
        session.prompt(ASK).await;
        assert_eq!(session.stop(reply).await["decision"] == "block", is_sent_back, "{reply}");
    }
    assert!(!laptop.read("home/attached/codex/rules.json").contains("lighthouses"));
}

#[tokio::test]
async fn a_chinese_owner_is_told_in_chinese_that_the_server_is_down() {
    let machine = Machine::new().await;
    machine.sandbox.write("home/config.toml", "language = 'zh'\n");
    let url = machine.url();
    for arguments in [&["rules", "list"][..], &["attach", "codex"]] {
        let mut command = machine.command(arguments);
        let ran = command.env("INGRAIN_URL", &url).env("INGRAIN_TOKEN", "ing_x").output().await.unwrap();
        assert!(String::from_utf8(ran.stderr).unwrap().contains(&format!("无法连接 {url}")));
    }
}
