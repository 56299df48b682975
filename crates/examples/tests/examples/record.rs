//! What the record of attempts decides, over streams with models of known skill.

use fastrand::Rng;
use ingrain_examples::{Situation, Use};

use crate::desk::{Desk, asking};

const TOPICS: [(&str, &str); 4] = [
    ("parcel courier", "shipping"),
    ("invoice charge", "billing"),
    ("password account", "login"),
    ("refund broken", "returns"),
];

fn ticket(number: usize) -> String {
    format!("Name the team that should get this support ticket. {} {number}", TOPICS[number % TOPICS.len()].0)
}

/// How many of 100 new requests go this way.
async fn share(desk: &Desk, request: fn(usize) -> String, situation: Situation<'_>, way: Use) -> usize {
    let mut count = 0;
    for number in 1000..1100 {
        let recall =
            desk.examples.recall(Situation { request: &request(number), ..situation }).await.unwrap();
        count += usize::from(recall.used == Some(way));
    }
    count
}

async fn after_tickets(skill: f64) -> Desk {
    let (desk, mut random) = (Desk::new().await, Rng::with_seed(1));
    for number in 0..60 {
        let team = TOPICS[number % TOPICS.len()].1;
        desk.turn(asking(&ticket(number)), team, |_| if random.f64() < skill { team } else { "sales" }).await;
    }
    desk
}

#[tokio::test]
async fn a_weak_model_is_passed_over_only_where_the_record_was_made() {
    let desk = after_tickets(0.5).await;
    assert!((80..100).contains(&share(&desk, ticket, asking(""), Use::Matched).await));
    for elsewhere in [
        Situation { model: "other", ..asking("") },
        Situation { channel: "cli", ..asking("") },
        Situation { may_match: false, ..asking("") },
    ] {
        assert_eq!(share(&desk, ticket, elsewhere, Use::Shown).await, 100);
    }
    assert_eq!(share(&desk, |_| "parcel courier".into(), asking(""), Use::Matched).await, 0);
}

#[tokio::test]
async fn a_good_model_is_not_passed_over_nor_one_whose_successes_go_unreported() {
    for skill in [1.0, 0.0] {
        assert_eq!(share(&after_tickets(skill).await, ticket, asking(""), Use::Shown).await, 100);
    }
}

#[tokio::test]
async fn labels_that_requests_do_not_foretell_are_never_guessed() {
    let (desk, mut random) = (Desk::new().await, Rng::with_seed(2));
    for number in 0..120 {
        let label = if random.bool() { "yes" } else { "no" };
        desk.turn(asking(&ticket(number)), label, |_| if random.f64() < 0.2 { label } else { "hmm" }).await;
    }
    assert_eq!(share(&desk, ticket, asking(""), Use::Matched).await, 0);
}

#[tokio::test]
async fn examples_are_withheld_where_they_hurt_and_kept_where_they_help() {
    let sum = |number| format!("Work out this sum, and reply with the figure alone. {number} + 7");
    for (with, without, way) in [(0.2, 0.8, Use::Withheld), (0.8, 0.2, Use::Shown)] {
        let (desk, mut random) = (Desk::new().await, Rng::with_seed(3));
        for number in 0..100 {
            let total = (number + 7).to_string();
            let skill = |shown| if shown { with } else { without };
            desk.turn(asking(&sum(number)), &total, |recall| {
                if random.f64() < skill(!recall.offered.is_empty()) { &total } else { "0" }
            })
            .await;
        }
        assert!(share(&desk, sum, asking(""), way).await >= 85, "{way:?}");
    }
}

#[tokio::test]
async fn examples_that_make_no_difference_stop_being_shown() {
    let sum = |number| format!("Work out this sum, and reply with the figure alone. {number} + 7");
    let (desk, attempts) = (Desk::new().await, [const { std::cell::Cell::new(0) }; 2]);
    for number in 0..120 {
        let total = (number + 7).to_string();
        desk.turn(asking(&sum(number)), &total, |recall| {
            let made = &attempts[usize::from(recall.offered.is_empty())];
            if made.replace(made.get() + 1) % 2 == 0 { &total } else { "0" }
        })
        .await;
    }
    assert!(share(&desk, sum, asking(""), Use::Withheld).await >= 60);
}
