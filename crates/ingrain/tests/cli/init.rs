//! Set-up: by flags, guided, and on a first chat.

use std::os::unix::fs::PermissionsExt;

use ingrain_scripted::Answer;

use crate::pty::Pty;
use crate::sandbox::Sandbox;
use crate::terminal::piped;

const KEY: &str = "sk-typed-0123456789";

async fn unconfigured() -> Sandbox {
    let sandbox = Sandbox::new().await;
    std::fs::remove_file(sandbox.path("home/config.toml")).unwrap();
    sandbox
}

/// With no model in the cache, and a hub that has none.
fn on_a_new_machine(sandbox: &Sandbox, arguments: &[&str]) -> Pty {
    let mut command = sandbox.command(arguments);
    command.env("INGRAIN_CACHE", sandbox.path("cache")).env("HF_ENDPOINT", sandbox.model.base_url());
    Pty::spawn(command, 100, 120)
}

fn read(sandbox: &Sandbox, path: &str) -> String {
    std::fs::read_to_string(sandbox.path(path)).unwrap()
}

#[tokio::test]
async fn flags_change_only_what_they_name_and_the_key_stays_out_of_the_config() {
    let sandbox = Sandbox::new().await;
    sandbox.write("home/config.toml", "# mine\ntimezone = 'UTC'\n");
    sandbox.model.push(Answer::text("OK"));
    let url = sandbox.model.base_url();
    let flags = ["init", "--preset", "deepseek", "--base-url", &url, "--embeddings", "none", "--key-stdin"];
    assert_eq!(piped(&sandbox, &flags, &format!("{KEY}\n")).await.code, 0);
    sandbox.ok(&["init", "--language", "zh"]).await;

    let config = read(&sandbox, "home/config.toml");
    assert!(
        ["# mine", "UTC", "deepseek/", "\"zh\"", &url].iter().all(|part| config.contains(part))
            && !config.contains(KEY),
        "{config}"
    );
    assert_eq!(read(&sandbox, "home/secrets.env"), format!("DEEPSEEK_API_KEY='{KEY}'\n"));
    assert_eq!(sandbox.path("home/secrets.env").metadata().unwrap().permissions().mode() & 0o777, 0o600);
    sandbox.model.assert_clean();
}

#[tokio::test]
async fn a_key_is_not_sent_to_the_next_server_that_is_set_up() {
    let (sandbox, other) = (Sandbox::new().await, Sandbox::new().await);
    for (server, key) in [(&sandbox, &["--key-stdin"][..]), (&other, &[])] {
        server.model.push(Answer::text("OK"));
        let url = format!("{}/", server.model.base_url());
        assert_eq!(
            piped(&sandbox, &[&["init", "--base-url", &url, "--model", "m"], key].concat(), KEY).await.code,
            0
        );
        assert_eq!(format!("{:?}", server.model.received()[0].headers).contains(KEY), !key.is_empty());
    }
}

#[tokio::test]
async fn flags_that_would_break_the_home_are_refused_and_a_failed_test_names_its_cause() {
    let sandbox = Sandbox::new().await;
    let (before, url) = (read(&sandbox, "home/config.toml"), sandbox.model.base_url());
    for (flags, code) in [
        (&[][..], 2),
        (&["--base-url", "nonsense"], 2),
        (&["--embeddings", "nobody/model"], 1),
        (&["--preset", "embedded", "--base-url", &url], 1),
        (&["--key-stdin"], 1),
    ] {
        assert_eq!(sandbox.run(&[&["init"], flags].concat()).await.code, code, "{flags:?}");
    }
    assert_eq!(read(&sandbox, "home/config.toml"), before);
    sandbox.model.push(Answer::error(404, "unknown model"));
    let ran = sandbox.run(&["init", "--model", "missing"]).await;
    assert!(ran.code == 1 && ran.stderr.contains("work/missing"), "{ran:?}");
}

#[tokio::test]
async fn the_guide_hides_the_key_and_enter_keeps_everything_the_second_time() {
    let sandbox = unconfigured().await;
    sandbox.model.push(Answer::text("OK")).push(Answer::text("OK"));
    let url = sandbox.model.base_url();
    let questions = [
        "Language",
        "用哪个模型",
        "接口地址",
        "模型名称",
        "API 密钥",
        "如何搜索",
        "怎么称呼你",
        "你在哪里",
        "你是做什么的",
        "还有什么",
    ];
    let mut saved = Vec::new();
    for answers in [["2", "8", &url, "m", KEY, "2", "小林", "", "前端", ""], [""; 10]] {
        let mut pty = on_a_new_machine(&sandbox, &["init"]);
        for (question, answer) in questions.iter().zip(answers) {
            pty.answer(question, answer).await;
        }
        assert_eq!(pty.exit_code().await, 0, "{}", pty.text());
        assert!(!String::from_utf8_lossy(&pty.written).contains(KEY));
        saved.push(
            ["config.toml", "secrets.env", "agents/main/memory/USER.md"]
                .map(|file| read(&sandbox, &format!("home/{file}"))),
        );
    }
    assert_eq!(saved[0], saved[1]);
    assert!(saved[0][2].contains("称呼: 小林") && !saved[0][2].contains("所在地"));
    sandbox.model.assert_clean();
}

#[tokio::test]
async fn a_first_chat_offers_the_models_and_a_wrong_answer_can_be_put_right() {
    let sandbox = unconfigured().await;
    sandbox
        .model
        .push(Answer::error(404, "unknown model"))
        .push(Answer::text("OK"))
        .push(Answer::text("Hi there."));
    let mut pty = on_a_new_machine(&sandbox, &[]);
    pty.answer("Which model", "8").await;
    assert!(pty.text().contains("1.7B") && pty.text().contains("DeepSeek"));
    pty.answer("Base URL", &sandbox.model.base_url()).await;
    pty.answer("Model ›", "wrong").await;
    pty.answer("API key", "").await;
    pty.answer("searched?", "2").await;
    pty.answer("What now?", "").await;
    pty.answer("Number [8]", "").await;
    pty.answer("Base URL [", &sandbox.model.base_url().replace("127.0.0.1", "localhost")).await;
    pty.answer("Model [wrong]", "right").await;
    pty.answer("right\nAPI key", "").await;
    pty.answer("custom2/right · /help", "hello").await;
    pty.asks("Hi there.").await;
    sandbox.model.assert_clean();
}

#[tokio::test]
async fn leaving_the_first_question_saves_nothing() {
    let sandbox = unconfigured().await;
    let mut pty = on_a_new_machine(&sandbox, &[]);
    pty.asks("Which model").await;
    pty.press("\x03");
    assert_eq!(pty.exit_code().await, 1);
    assert!(!sandbox.path("home/config.toml").exists() && !pty.text().contains("error"));
}
