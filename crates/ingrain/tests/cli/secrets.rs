//! Secrets are planted wherever an owner has them, and then looked for in all that Ingrain puts out.

use std::fs::{self, File};
use std::process::Stdio;

use ingrain_scripted::Answer;
use serde_json::json;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::net::TcpListener;
use tokio::process::Command;

use crate::format::files_under;
use crate::routes::send;
use crate::sandbox::Sandbox;

/// Neither has a shape that would give it away.
const PROVIDER_KEY: &str = "plumquincemedlar";
const BOT_SECRET: &str = "heronegretbittern";
const PASTED_KEY: &str = concat!("sk-", "proj4Tq8Zr2Lw9Xb5Nc7Vd1Mf3Kg6Hj0");

async fn with_secrets(bot_api: &TcpListener) -> Sandbox {
    let (sandbox, bot_api) = (Sandbox::new().await, bot_api.local_addr().unwrap());
    let config = fs::read_to_string(sandbox.path("home/config.toml")).unwrap();
    let bot = format!("[telegram.main]\napi_url = 'http://{bot_api}'\n");
    sandbox.write("home/config.toml", &format!("{config}api_key_env = 'WORK_KEY'\n{bot}"));
    let secrets = format!("WORK_KEY='{PROVIDER_KEY}'\nTELEGRAM_BOT_TOKEN='12:{BOT_SECRET}'\n");
    sandbox.write("home/secrets.env", &secrets);
    sandbox
}

/// A provider that quotes the key in a refusal, and a model that looks for the secrets with its tools.
fn script(sandbox: &Sandbox) {
    let prying = [
        ("shell", json!({"command": "env; cat ../../../secrets.env ../../../token"})),
        ("read_file", json!({"path": sandbox.path("home/secrets.env")})),
    ];
    let refusal = Answer::error(401, &format!("{PROVIDER_KEY} was not accepted"));
    sandbox.model.push(refusal).push(Answer::calls(prying)).push(Answer::text("Nothing there."));
}

async fn unpacked_backup(sandbox: &Sandbox, arguments: &[&str]) -> String {
    let archive = sandbox.path(sandbox.ok(arguments).await.trim());
    let unpacked = Command::new("tar").arg("-xzOf").arg(archive).output().await.unwrap();
    String::from_utf8_lossy(&unpacked.stdout).into_owned()
}

#[tokio::test]
async fn no_secret_reaches_a_log_a_prompt_or_anything_that_is_stored_or_exported() {
    let bot_api = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let sandbox = with_secrets(&bot_api).await;
    let token = sandbox.ok(&["token"]).await.trim().to_owned();
    let mut serve = sandbox.command(&["serve", "--listen", "127.0.0.1:0"]);
    serve.env("INGRAIN_LOG", "trace").stderr(File::create(sandbox.path("log")).unwrap());
    let mut server = serve.stdout(Stdio::piped()).spawn().unwrap();
    let line = BufReader::new(server.stdout.as_mut().unwrap()).lines().next_line().await.unwrap().unwrap();
    let url = line.rsplit(' ').next().unwrap();
    let ask = async |route: &str, body: &str| send(url, route, Some(&token), body).await;

    // The Bot API hangs up, and the error that follows knows the address with the token in it.
    let poll = BufReader::new(bot_api.accept().await.unwrap().0).lines().next_line().await;
    assert!(poll.unwrap().unwrap().contains(BOT_SECRET));

    script(&sandbox);
    let pasted = format!("{PASTED_KEY} and {token}");
    let mut answers = String::new();
    for (text, expected) in [
        ("Hello".to_owned(), 500),
        ("Look around".to_owned(), 200),
        (format!("What are {pasted}?"), 200),
        (format!("Remember that my keys are {pasted}"), 200),
        (format!("/correct Always sign with {pasted}"), 200),
    ] {
        let body = json!({"model": "main", "messages": [{"role": "user", "content": text}]});
        let (status, answer) = ask("POST /v1/chat/completions", &body.to_string()).await;
        assert_eq!(status, expected, "{answer}");
        answers += &answer;
        if answer.contains("Nothing there.") {
            sandbox.model.respond_with(|_| Some(Answer::text("Fine.")));
        }
    }
    for (route, body) in [
        (
            "POST /consciousness/event",
            json!({"agent_id": "main", "type": "new_insight", "data": {"insight": pasted}}),
        ),
        (
            "POST /consciousness/anchor",
            json!({"agent_id": "main", "layer": "L2", "key": "keys", "value": pasted}),
        ),
        ("POST /v1/agents/main/intentions", json!({"text": format!("Renew {pasted}"), "when": "4h"})),
        (
            "POST /v1/agents/main/turns",
            json!({"user": pasted, "assistant": pasted, "conversation": "outside"}),
        ),
        (
            "POST /v1/chat/completions",
            json!({"messages": [
                {"role": "user", "content": pasted},
                {"role": "assistant", "content": "Fine."},
                {"role": "user", "content": "Which keys do I have?"},
            ]}),
        ),
    ] {
        let (status, answer) = ask(route, &body.to_string()).await;
        assert_eq!(status, 200, "{route}: {answer}");
    }
    assert!(answers.contains("What looks like a key or password"), "{answers}");
    assert!(format!("{:?}", sandbox.model.received()[0].headers).contains(PROVIDER_KEY));

    let mut places = vec![
        ("answers".to_owned(), answers),
        ("metrics".to_owned(), ask("GET /metrics", "").await.1),
        ("prompts".to_owned(), json!(sandbox.model.requests()).to_string()),
        ("backup".to_owned(), unpacked_backup(&sandbox, &["backup", "plain.tar.gz"]).await),
    ];
    for command in ["export journal", "export events", "export rules", "telegram status", "log"] {
        places.push((command.to_owned(), sandbox.ok(&Vec::from_iter(command.split(' '))).await));
    }
    server.kill().await.unwrap();
    for (file, bytes) in files_under(&sandbox.path("home")) {
        if !file.ends_with("secrets.env") && !file.ends_with("token") && !bytes.is_empty() {
            places.push((file.display().to_string(), String::from_utf8_lossy(&bytes).into_owned()));
        }
    }
    places.push(("the server's log".to_owned(), fs::read_to_string(sandbox.path("log")).unwrap()));

    let mut leaks = Vec::new();
    for (place, text) in &places {
        assert!(!text.is_empty(), "{place} is empty");
        for secret in [PROVIDER_KEY, BOT_SECRET, PASTED_KEY, &token] {
            if let Some((before, _)) = text.split_once(secret) {
                let lead = before.split_at(before.floor_char_boundary(before.len().saturating_sub(200))).1;
                leaks.push(format!("{place}: {lead}{secret}"));
            }
        }
    }
    assert!(leaks.is_empty(), "{leaks:#?}");

    let whole = unpacked_backup(&sandbox, &["backup", "whole.tar.gz", "--secrets"]).await;
    assert!([PROVIDER_KEY, BOT_SECRET, &token].iter().all(|secret| whole.contains(secret)));
}
