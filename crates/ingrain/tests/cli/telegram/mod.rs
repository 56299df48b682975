//! `telegram status`, `pair` and `unpair`, and the table in config.toml. No bot here ever polls.

use crate::sandbox::Sandbox;

async fn with_tables(tables: &str) -> Sandbox {
    let sandbox = Sandbox::new().await;
    let config = std::fs::read_to_string(sandbox.path("home/config.toml")).unwrap();
    let tables = tables.replace("API", &format!("api_url = '{}'", sandbox.model.base_url()));
    sandbox.write("home/config.toml", &(config + &tables));
    sandbox
}

#[tokio::test]
async fn status_says_why_a_bot_is_not_running() {
    let sandbox = with_tables(
        "[telegram.luna]\nAPI\ntoken_env = 'LUNA_BOT_TOKEN'\nowners = [42]\n[telegram.old]\nAPI\nenabled = false\n",
    )
    .await;
    sandbox.ok(&["agents", "new", "luna"]).await;
    let text = sandbox.ok(&["telegram"]).await;
    assert!(text.contains("luna  not running\n    Problem: LUNA_BOT_TOKEN is not set"), "{text}");
    let bots = sandbox.json(&["telegram", "status"]).await;
    assert_eq!([&bots[0]["agent"], &bots[0]["owners"][0]["id"]], ["luna", "42"]);
    assert_eq!([&bots[1]["agent"], &bots[1]["state"]], ["main", "disabled"]);

    assert!(sandbox.run(&["telegram", "pair", "ABCD2345"]).await.stderr.contains("no one waits"));
    assert!(sandbox.run(&["telegram", "unpair", "42"]).await.stderr.contains("config.toml"));
    assert_eq!(sandbox.run(&["telegram", "unpair", "43"]).await.code, 1);
}

#[tokio::test]
async fn a_mistake_in_the_table_is_named_and_a_pasted_token_is_not_printed() {
    for (line, complaint) in [
        ("owner = [42]", "the nearest known one is `owners`"),
        ("token_env = '12:pasted'", "the token itself goes in secrets.env"),
        ("api_url = 'nowhere'", "starts with https://"),
    ] {
        let ran = with_tables(&format!("[telegram.luna]\n{line}\n")).await.run(&["telegram", "status"]).await;
        assert!(ran.code == 1 && ran.stderr.contains(complaint) && !ran.stderr.contains("pasted"), "{ran:?}");
    }
}

#[tokio::test]
async fn serve_refuses_two_bots_with_one_token() {
    let sandbox =
        with_tables("[telegram.a]\nAPI\ntoken_env = 'A'\n[telegram.b]\nAPI\ntoken_env = 'B'\n").await;
    sandbox.write("home/secrets.env", "A='12:shared'\nB='12:shared '\n");
    let ran = sandbox.run(&["serve", "--listen", "127.0.0.1:0"]).await;
    assert!(
        ran.code == 1 && ran.stderr.contains("the same token") && !ran.stderr.contains("12:shared"),
        "{ran:?}"
    );
}
