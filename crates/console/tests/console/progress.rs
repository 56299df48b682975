use ingrain_agent::TurnRecord;
use ingrain_scripted::Answer;
use ingrain_service::Service;
use ingrain_store::Entry;
use ingrain_text::Origin;
use jiff::SignedDuration;
use serde_json::{Value, json};

use crate::fixture::{Fixture, Node, json_of, rule_reading};

#[tokio::test]
async fn a_turn_counts_once_on_its_own_local_day_however_often_and_late_it_is_judged() {
    for fixture in Fixture::on_each_database().await {
        let right = fixture.exchange("console_a", "Add two and two", "4").await;
        let wrong = fixture.exchange("console_b", "Add two and three", "6").await;
        fixture.model.push(Answer::status(400));
        fixture.send("console_c", "Fail now").await;
        fixture.get("progress").await;
        // 01:00 in Shanghai, and still the 4th in UTC.
        fixture.clock.advance(SignedDuration::from_hours(13));
        for feedback in [
            json!({"turn": right, "expected": "4"}),
            json!({"turn": wrong, "expected": "5"}),
            json!({"turn": wrong, "rating": "down"}),
        ] {
            json_of(fixture.post("feedback", feedback).await, 200).await;
        }
        fixture.model.push(rule_reading("Show your working."));
        fixture.exchange("console_b", "/correct Show your working.", "2 + 3 = 5").await;

        let other = Node::start(fixture.options.clone()).await;
        let (_, days) = tokio::join!(other.service.progress("main"), fixture.get("progress"));
        assert_eq!(
            days[0],
            json!(["2030-03-04", {"turns": 3, "corrected": 1, "succeeded": 1, "failed": 1, "tokens": 200}])
        );
        let (date, day) = (&days[1][0], &days[1][1]);
        assert_eq!(
            (date, &day["turns"], &day["changed"]),
            (&json!("2030-03-05"), &json!(1), &json!(["show-your-working"]))
        );
    }
}

#[tokio::test]
async fn the_job_and_the_page_share_one_count() {
    let fixture = Fixture::start().await;
    fixture.write("main/SOUL.md", "An agent.");
    fixture.write("main/rules/experience/calm.md", "---\nchecks: [forbid: [zebra]]\n---\nNever say zebra.");
    let service = &fixture.node.service;
    for turns in 1..=2 {
        fixture.exchange("console_a", "Name an animal", "A horse.").await;
        service.store().run_job("main", &*service.progress_job("main")).await.unwrap();
        assert_eq!(fixture.get("rule?id=calm").await["firings"], json!([["2030-03-04", [turns, 0, 0, 0]]]));
    }
}

#[tokio::test]
async fn a_page_does_not_wait_for_a_long_history_to_be_counted_and_says_so() {
    let mut fixture = Fixture::start().await;
    fixture.get("progress").await;
    fixture.node.stop().await;
    let service = Service::open(fixture.options.clone()).await.unwrap();
    let turn = Entry::new("main", Origin::Agent, &TurnRecord::default());
    service.store().append(vec![turn; 11_000]).await.unwrap();
    let turns = async || service.progress("main").await.unwrap()[0].1.turns;
    assert!(turns().await < 11_000 && service.is_counting("main").await.unwrap());
    service.store().run_job("main", &*service.progress_job("main")).await.unwrap();
    assert!(turns().await == 11_000 && !service.is_counting("main").await.unwrap());
}

#[tokio::test]
async fn silence_is_no_success_until_the_owner_carries_on_and_a_later_word_overrules_it() {
    for is_read_between in [false, true] {
        let fixture = Fixture::start().await;
        let counted = async || {
            let day = fixture.get("progress").await[0][1].take();
            json!([day["turns"], day["succeeded"], day["failed"]])
        };
        let expect =
            async |figures: Value| assert!(!is_read_between || counted().await == figures, "{figures}");
        let rate = async |turn: &Value, rating: &str| {
            json_of(fixture.post("feedback", json!({"turn": turn, "rating": rating})).await, 200).await
        };
        let first = fixture.exchange("console_a", "Name a fruit", "Quince.").await;
        fixture.exchange("console_b", "Name a tree", "Ash.").await;
        expect(json!([2, 0, 0])).await;
        let second = fixture.exchange("console_a", "Name another", "Fig.").await;
        expect(json!([3, 1, 0])).await;
        rate(&first, "down").await;
        expect(json!([3, 0, 1])).await;
        rate(&second, "down").await;
        rate(&second, "up").await;
        expect(json!([3, 1, 1])).await;
        fixture.exchange("console_a", "Name a third", "Plum.").await;
        assert_eq!(counted().await, json!([4, 1, 1]));
    }
}
