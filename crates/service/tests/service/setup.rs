//! The home, its configuration, and what is said when they are wrong.

use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use ingrain_agent::{Outcome, TurnEvent};
use ingrain_model::ProviderSettings;
use ingrain_scripted::Answer;
use ingrain_service::{Caller, Health, Home, Options, Response, Service, Setup};
use tempfile::TempDir;
use tokio_util::sync::CancellationToken;

use crate::world::{World, message};

async fn open(config: &str) -> Result<Service, String> {
    let folder = TempDir::new().unwrap();
    std::fs::write(folder.path().join("config.toml"), config).unwrap();
    Service::open(Options::new(Home::at(folder.path()))).await.map_err(|error| error.message)
}

#[tokio::test]
async fn a_bad_config_names_its_file_line_and_cure() {
    for (config, expected) in [
        ("\nmodle = 'a/b'", "config.toml, line 2: unknown key `modle`; the nearest known one is `model`"),
        (
            "[providers.work]\nbaseurl = 'x'",
            "line 2: unknown key `baseurl`; the nearest known one is `base_url`",
        ),
        ("[agents.luna]\nlearning = 'no'", "line 2: invalid type"),
        ("model = 'wrok/b'\n[providers.work]", "work"),
        ("timezone = 'Asia/Beijing'", "line 1: there is no such time zone"),
        ("[providers.work]\nmodel = 'work/b'", "line 2: `model` is no key of this table"),
        ("[providers.work]\napi_key = 'sk-1'", "in secrets.env, and api_key_env ="),
        ("[providers.work]\napi_key_env = 'sk-1'", "in secrets.env, and api_key_env ="),
        ("model = “work/b”", "line 1: put text in straight quotes"),
        ("language = 'zh-CN'", "`zh-CN` is not among the choices: en, zh"),
        ("[agents.main]\nfolders = ['code']", "must start with / or ~"),
    ] {
        let message = open(config).await.err().unwrap();
        assert!(message.contains("config.toml") && message.contains(expected), "{message}");
    }
    assert!(open("\u{feff}language = 'zh'\r\n\r\n[server]\r\nlisten = '127.0.0.1:1'\r\n").await.is_ok());
}

#[tokio::test]
async fn an_unknown_model_in_a_soul_is_an_error_for_that_agent_alone() {
    let world = World::new("[aliases]\nsonnet = 'work/large'").await;
    world.write("小Z/SOUL.md", "名字：小Z\n模型：sonet\n");
    let message = world.ask("小Z", "c", "你好").await.unwrap_err().message;
    assert!(message.contains("小Z/SOUL.md, line 2") && message.contains("sonnet"), "{message}");
    assert_eq!(world.exchange("c", "hi", "Hello.").await.reply, "Hello.");

    world.model.push(ingrain_scripted::Answer::status(401));
    let failures: Vec<_> =
        world.service.doctor().await.unwrap().into_iter().filter(|it| it.health == Health::Failure).collect();
    assert_eq!(
        failures.iter().map(|it| it.subject.as_str()).collect::<Vec<_>>(),
        ["agent 小Z", "model work/large"]
    );
}

#[tokio::test]
async fn set_up_keeps_what_the_owner_wrote_and_hides_the_key() {
    let folder = TempDir::new().unwrap();
    let home = Home::at(folder.path());
    std::fs::write(home.config_file(), "# mine\n[server]\nlisten = '127.0.0.1:1'\n").unwrap();
    std::fs::write(home.secrets_file(), "OTHER=1\nexport WORK_KEY=old\n").unwrap();
    let provider =
        ProviderSettings { base_url: Some("http://127.0.0.1:1/v1".into()), ..ProviderSettings::default() };
    let setup = Setup {
        model: Some("work/large".into()),
        provider: Some(("work".into(), provider)),
        secret: Some(("WORK_KEY".into(), "a$b#c".into())),
        ..Setup::default()
    };
    setup.apply(&home).unwrap();
    assert!(std::fs::read_to_string(home.config_file()).unwrap().contains("# mine\n[server]"));
    assert_eq!(std::fs::read_to_string(home.secrets_file()).unwrap(), "OTHER=1\nWORK_KEY='a$b#c'\n");
    let mode = |path: &std::path::Path| path.metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!((mode(home.path()), mode(&home.secrets_file())), (0o700, 0o600));
    assert_eq!(Service::open(Options::new(home)).await.unwrap().config().model, "work/large");
}

#[tokio::test]
async fn tokens_can_be_revoked_and_rotated() {
    for World { service, .. } in &World::on_each_database("").await {
        let (owners, agents) = (
            service.owner_token().unwrap(),
            service.issue_token("bot", Caller::Agent("main".into())).await.unwrap(),
        );
        assert_eq!(service.authenticate(Some(&owners)).await, Ok(Caller::Owner));
        assert_eq!(service.authenticate(Some(&agents)).await, Ok(Caller::Agent("main".into())));
        service.store().revoke_token("bot").await.unwrap();
        service.rotate_owner_token().unwrap();
        for token in [Some(owners.as_str()), Some(&agents), Some(""), None] {
            assert!(service.authenticate(token).await.is_err());
        }
    }
}

#[tokio::test]
async fn usage_adds_up_by_purpose_and_is_priced() {
    let world = World::new("[providers.work.prices]\nlarge = {input = 2.0, output = 10.0}").await;
    for _ in 0..2 {
        world.model.push(ingrain_scripted::Answer::text("Hello.").usage(500_000, 0, 100_000));
        world.say("c", "hi").await;
    }
    let [line] = &world.service.usage(None, jiff::Timestamp::MIN).await.unwrap()[..] else { panic!() };
    assert_eq!(
        (line.purpose.as_str(), line.calls, line.usage.input, line.cost),
        ("turn", 2, 1_000_000, Some(4.0))
    );
}

#[tokio::test]
async fn a_provider_that_stays_silent_is_reported_while_the_turn_still_waits() {
    let (world, folder) = (World::new("").await, TempDir::new().unwrap());
    let options = world.service.scratch_options(Home::at(folder.path()));
    let service = Service::open(Options { patience: Duration::from_millis(20), ..options }).await.unwrap();
    world.model.push(Answer::hang());
    let cancel = CancellationToken::new();
    let stop_when_told = |event: TurnEvent| {
        if matches!(event, TurnEvent::Notice(it) if it.text.starts_with("The model has sent nothing")) {
            cancel.cancel();
        }
    };
    let response = service.send("main", message("c", "hello"), &stop_when_told, &cancel).await.unwrap();
    assert!(matches!(response, Response::Turn(report) if report.record.outcome == Outcome::Cancelled));
}
