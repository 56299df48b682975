use std::time::Duration;

use ingrain_awareness::EventType::{self, *};
use ingrain_awareness::{Log, NewEvent, Selection};
use ingrain_service::awareness::EventsImported;
use ingrain_service::{ErrorKind, ServiceError};
use serde_json::{Value, json};

use super::OWNER;
use crate::world::World;

impl World {
    async fn import(&self, text: &str, dry_run: bool) -> Result<EventsImported, ServiceError> {
        let file = self.service.home().path().join("events.jsonl");
        std::fs::write(&file, text).unwrap();
        self.service.import_events(&file, dry_run).await
    }

    async fn export(&self) -> String {
        let mut lines = Vec::new();
        self.service.export_events(&Selection::default(), &mut lines).await.unwrap().unwrap();
        String::from_utf8(lines).unwrap()
    }

    /// The `n` of each selected event, read page by page.
    async fn numbers(&self, mut selection: Selection) -> Vec<i64> {
        let mut numbers = Vec::new();
        loop {
            let page = self.service.events(OWNER, &selection).await.unwrap();
            numbers.extend(page.events.iter().map(|event| event.data["n"].as_i64().unwrap()));
            match page.next {
                None => return numbers,
                next if selection.newest_first => selection.before = next,
                next => selection.after = next,
            }
        }
    }
}

fn line(ts: i64, agent: &str, kind: EventType, data: Value) -> String {
    format!("{}\n", json!({"ts": ts, "agent_id": agent, "type": kind, "data": data}))
}

#[tokio::test]
async fn pages_skip_and_repeat_nothing_whatever_the_filters_and_the_order_of_imports() {
    let (agent_of, type_of) =
        (|n: i64| ["main", "小Z"][n as usize % 2], |n: i64| EventType::ALL[n as usize / 2 % 6]);
    let lines = |numbers: &[i64]| -> String {
        numbers.iter().map(|&n| line(1_000_000 + n, agent_of(n), type_of(n), json!({"n": n}))).collect()
    };
    let (later, earlier): (Vec<i64>, Vec<i64>) = ((700..1400).collect(), (0..700).collect());
    for world in World::on_each_database("").await {
        world.import(&lines(&later), false).await.unwrap();
        world.post(agent_of(5000), type_of(5000), json!({"n": 5000})).await;
        world.exchange("chat", "A transcript is no event.", "Right.").await;
        world.import(&lines(&earlier), false).await.unwrap();
        let all = [&later[..], &[5000], &earlier].concat();
        for agent in [None, Some("小Z")] {
            for types in [vec![], vec![Reaction], vec![Prediction, NewInsight]] {
                for (after, newest_first) in
                    [(None, false), (None, true), (Some(400), false), (Some(1100), true)]
                {
                    let mut expected = all.clone();
                    expected.retain(|&n| {
                        agent.is_none_or(|it| it == agent_of(n)) && after.is_none_or(|it| n > it)
                    });
                    expected.retain(|&n| types.is_empty() || types.contains(&type_of(n)));
                    let (agent, types) = (agent.map(str::to_owned), types.clone());
                    let mut selection =
                        Selection { agent, types, newest_first, limit: 333, ..Selection::default() };
                    after.inspect(|n| selection.start_after(&(1_000_000 + n).to_string()).unwrap());
                    if newest_first {
                        expected.reverse();
                    }
                    assert_eq!(world.numbers(selection.clone()).await, expected, "{selection:?}");
                }
            }
        }
    }
}

#[tokio::test]
async fn an_import_is_whole_or_nothing_and_adds_nothing_twice() {
    let twice =
        line(1_746_230_400, "小Z", Reaction, json!({"a": 1, "key": "sk-abcdefghijklmnopqrstuvwxyz123456"}))
            .repeat(2);
    for world in World::on_each_database("").await {
        let refusal = world
            .import(&format!("{twice}\n{}", twice.replace("reaction", "dream")), false)
            .await
            .unwrap_err();
        assert!(refusal.message.contains("line 4") && refusal.message.contains("new_insight"), "{refusal}");
        assert_eq!(world.import(&twice, true).await.unwrap().new_agents, ["小Z"]);
        assert_eq!(
            (world.export().await.as_str(), world.service.agent_names().await.unwrap().len()),
            ("", 1)
        );

        let saved_on_windows = format!("\u{FEFF}{}\r\n", twice.replace('\n', "\r\n"));
        assert_eq!(world.import(&saved_on_windows, false).await.unwrap().events.imported, 2);
        world.service.agent("小Z").await.unwrap();
        world.post("main", NewInsight, json!({"text": "live"})).await;
        let exported = world.export().await;
        assert!(
            exported.starts_with(r#"{"ts":1746230400,"agent_id":"小Z","type":"reaction","data":{"a":1,"#)
        );
        assert!(!exported.contains("sk-abc"));
        for again in [&twice, &exported] {
            assert_eq!(world.import(again, false).await.unwrap().events.imported, 0);
        }
        assert_eq!(world.import(&twice.repeat(2), false).await.unwrap().events.imported, 2);
    }
}

#[tokio::test]
async fn two_imports_at_once_add_one_copy() {
    for world in World::on_each_database("").await {
        let text = line(1_746_230_400, "main", Reaction, json!({}));
        let (one, other) = tokio::join!(world.import(&text, false), world.import(&text, false));
        assert!(
            [one, other].into_iter().filter_map(Result::err).all(|error| error.kind == ErrorKind::Conflict)
        );
        assert_eq!(world.export().await, text);
    }
}

#[tokio::test]
async fn a_follower_sees_what_another_process_writes_and_nothing_older() {
    for world in World::on_each_database("").await {
        world.post("main", Reaction, json!({"n": 1})).await;
        let mut stream = world.service.follow_events(OWNER, &Selection::default()).await.unwrap();
        assert!(tokio::time::timeout(Duration::from_millis(30), stream.next()).await.is_err());
        let event = NewEvent::new(Reaction, json!({"n": 2})).unwrap();
        let other = Log::new(&world.elsewhere().await);
        let (seen, id) = tokio::join!(stream.next(), other.record("main", &event));
        assert_eq!(seen.unwrap().iter().map(|event| event.log_id).collect::<Vec<_>>(), [id.unwrap()]);
    }
}
