use std::time::Duration;

use futures::future::join_all;
use ingrain_store::{Entry, Event, Events, Recorded, StoreError};
use ingrain_text::Origin;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::fixture::{Fixture, Note, note, notes};

#[derive(Serialize, Deserialize)]
struct Other(Value);

impl Event for Other {
    const KIND: &'static str = "other";
}

async fn ids(events: Events) -> Vec<i64> {
    let count = events.clone().count().await.unwrap();
    let ids: Vec<i64> = events.fetch_raw().await.unwrap().iter().map(|event| event.id).collect();
    assert_eq!(count, ids.len() as u64);
    ids
}

#[tokio::test]
async fn each_filter_narrows_the_events() {
    for Fixture { store, clock, .. } in &Fixture::all().await {
        let start = store.now();
        store
            .append(vec![note("a").conversation("c1").subject("t1"), note("b").conversation("c2")])
            .await
            .unwrap();
        clock.advance(Duration::from_secs(60));
        let other = |agent| Entry::new(agent, Origin::Guest, &Other(json!({}))).subject("t1");
        store.append(vec![other("main").conversation("c1"), other("小Z").at(start)]).await.unwrap();

        let events = || store.events();
        assert_eq!(ids(events().agent("main")).await, [1, 2, 3]);
        assert_eq!(ids(events().agent("main").conversation("c1").newest_first()).await, [3, 1]);
        assert_eq!(ids(events().subject("t1").agent("小Z").kinds(&["other"])).await, [4]);
        assert_eq!(ids(events().kinds(&["note", "other"]).after(1).before(4)).await, [2, 3]);
        assert_eq!(ids(events().since(store.now())).await, [3]);
        assert_eq!(ids(events().newest_first().limit(2)).await, [4, 3]);
        assert!(ids(events().kinds(&[])).await.is_empty());
        assert!(ids(events().agent("' OR ''='")).await.is_empty());
        let first = Recorded {
            id: 1,
            at: start,
            agent: "main".into(),
            conversation: Some("c1".into()),
            subject: Some("t1".into()),
            kind: "note".into(),
            origin: Origin::Owner,
            event: Note { text: "a".into() },
        };
        assert_eq!(events().subject("t1").fetch::<Note>().await.unwrap(), [first]);
    }
}

#[tokio::test]
async fn stopping_at_old_events_loses_no_recent_one_behind_a_few_stragglers() {
    for Fixture { store, clock, .. } in &Fixture::all().await {
        let old = |count| vec![note("old").at(jiff::Timestamp::UNIX_EPOCH); count];
        store.append(old(500)).await.unwrap();
        clock.advance(Duration::from_secs(60));
        let mut recent = store.append(vec![note("new"); 300]).await.unwrap();
        store.append(old(150)).await.unwrap();
        recent.extend(store.append(vec![note("new")]).await.unwrap());

        let since = || store.events().agent("main").kinds(&["note"]).since(store.now());
        assert_eq!(ids(since()).await, recent);
        assert_eq!(ids(since().limit(2)).await, recent[..2]);
        assert_eq!(ids(since().after(recent[298])).await, recent[299..]);
        assert_eq!(ids(since().newest_first().limit(2)).await, [recent[300], recent[299]]);
        assert_eq!(ids(since().newest_first().limit(usize::MAX)).await.len(), 301);
    }
}

#[tokio::test]
async fn pages_give_each_event_once() {
    for Fixture { store, .. } in &Fixture::all().await {
        store.append(vec![Entry::new("main", Origin::Agent, &Other(json!({})))]).await.unwrap();
        let written = store.append(vec![note("x"); 2001]).await.unwrap();
        let (mut events, mut read) = (store.events().other_than(&["other"]), Vec::new());
        while let Some(page) = events.next_page::<Note>().await.unwrap() {
            read.extend(page.iter().map(|event| event.id));
        }
        assert_eq!(read, written);
    }
}

#[tokio::test]
async fn totals_are_kept_apart_by_agent_and_label_and_survive_huge_numbers() {
    for Fixture { store, .. } in &Fixture::all().await {
        let spent = [("a", "读", 2), ("a", "读", 3), ("a", "x", 7), ("b", "x", u64::MAX), ("b", "x", 1)];
        let entry = |(agent, on, n)| Entry::new(agent, Origin::Agent, &Other(json!({"on": on, "n": n})));
        store.append(spent.map(entry).into()).await.unwrap();
        let mut totals = store.events().totals(["on"], ["n"]).await.unwrap();
        totals.sort();
        let totals: Vec<_> = totals
            .iter()
            .map(|it| (it.agent.as_str(), it.labels[0].as_str(), it.events, it.sums[0]))
            .collect();
        assert_eq!(totals, [("a", "x", 1, 7), ("a", "读", 2, 5), ("b", "x", 2, u64::MAX)]);
    }
}

#[tokio::test]
async fn credentials_are_redacted_and_nul_is_kept() {
    for Fixture { store, .. } in &Fixture::all().await {
        store.append(vec![note("password: hunter42"), note("a\0b").conversation("c\0")]).await.unwrap();
        assert_eq!(notes(store).await, ["password: [REDACTED]", "a\0b"]);
        assert_eq!(ids(store.events().conversation("c\0")).await, [2]);
    }
}

#[tokio::test]
async fn an_entry_that_could_not_be_kept_fails_only_its_own_append() {
    for Fixture { store, .. } in &Fixture::all().await {
        let deep = (0..200).fold(json!(1), |inner, _| json!([inner]));
        let (long, nested, fine) = tokio::join!(
            store.append(vec![note("lost"), note("long").conversation(&"x".repeat(5000))]),
            store.append(vec![Entry::new("main", Origin::Agent, &Other(deep))]),
            store.append(vec![note("fine")]),
        );
        assert!(matches!((long, nested), (Err(StoreError::TooLong { .. }), Err(StoreError::Json(_)))));
        assert_eq!(ids(store.events()).await, fine.unwrap());
    }
}

#[tokio::test]
async fn appends_that_share_a_commit_each_get_their_own_ids() {
    for Fixture { store, .. } in &Fixture::all().await {
        store.append_later(note("later"));
        let append = |n: usize| store.append((0..n).map(|_| note("x").subject(&n.to_string())).collect());
        for (n, appended) in join_all((0..30).map(append)).await.into_iter().enumerate() {
            assert_eq!(ids(store.events().subject(&n.to_string())).await, appended.unwrap());
        }
    }
}

#[tokio::test]
async fn a_deferred_event_arrives_by_itself_and_wakes_subscribers() {
    for Fixture { store, .. } in &Fixture::all().await {
        let mut subscription = store.subscribe();
        store.append_later(note("usage"));
        subscription.changed().await.unwrap();
        assert_eq!(notes(store).await, ["usage"]);
        assert!(!store.subscribe().has_changed().unwrap());
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_cursor_skips_nothing_while_several_processes_write() {
    for fixture in Fixture::all().await {
        for _ in 0..3 {
            let store = fixture.other_process().await;
            tokio::spawn(async move {
                for n in 0..20 {
                    let slow = store.write(move |tx| {
                        Box::pin(async move {
                            tx.append(vec![note("x")]).await?;
                            tokio::time::sleep(Duration::from_millis(n % 3)).await;
                            Ok(())
                        })
                    });
                    slow.await.unwrap();
                }
            });
        }
        let mut seen = vec![0];
        while seen.last() != Some(&60) {
            seen.extend(
                fixture
                    .store
                    .events()
                    .after(*seen.last().unwrap())
                    .fetch_raw()
                    .await
                    .unwrap()
                    .iter()
                    .map(|event| event.id),
            );
        }
        assert_eq!(seen, (0..=60).collect::<Vec<_>>());
    }
}
