use std::cell::Cell;

use ingrain_store::{File, Snapshot};
use ingrain_text::{Origin, Problem};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::Value;

use crate::fixture::{Agent, Listed, listed_by};

/// Reads each generated text as a new version of one skill.
async fn for_all<S: Strategy>(
    strategy: S,
    text: impl Fn(&S::Value) -> String,
    check: impl Fn(S::Value, Vec<Listed>, Vec<Problem>),
) {
    let (agent, version) = (Agent::new().await, Cell::new(0));
    let config =
        Config { cases: 512, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() };
    let outcome = TestRunner::new(config).run(&strategy, |value| {
        let operation = version.replace(version.get() + 1);
        let (text, hash) = (text(&value).into(), operation.to_string());
        let file = File { text, hash, changed_at: Default::default(), changed_by: Origin::Owner, operation };
        let files = [("skills/pdf/SKILL.md".to_owned(), file)].into();
        let snapshot = Snapshot { version: operation, files, problems: Vec::new() };
        let (tools, problems) = agent.skills.tools(&snapshot);
        check(value, listed_by(&tools), problems);
        Ok(())
    });
    outcome.map_err(|error| error.to_string()).unwrap();
}

#[tokio::test]
async fn any_text_gives_a_skill_within_the_limits_or_a_reason() {
    let piece = r#"---\n|\n|  |name|description|: |：|[\[\]{}"'|>&*#!-]|\PC{0,30}"#;
    let text = |pieces: &Vec<String>| format!("---\n{}\n---\n", pieces.concat());
    for_all(prop::collection::vec(piece, 0..24), text, |_, skills, problems| {
        assert!(skills.len() == 1 || (skills.is_empty() && !problems.is_empty()));
        for skill in skills {
            assert!(skill.name.chars().count() <= 64);
            assert!((1..=1024).contains(&skill.description.chars().count()));
        }
    })
    .await;
}

#[tokio::test]
async fn a_description_survives_whether_or_not_its_author_quoted_it() {
    let sentence = r#"Use( [a-z汉字:：,'"\[\]{}*&\\]{1,8}){1,12}"#;
    let text = |(sentence, is_quoted): &(String, bool)| {
        let written = if *is_quoted { Value::from(sentence.as_str()).to_string() } else { sentence.clone() };
        format!("---\nname: pdf\ndescription: {written}\nlicense: MIT\n---\nBody")
    };
    for_all((sentence, any::<bool>()), text, |(sentence, _), skills, problems| {
        assert_eq!(problems, []);
        assert_eq!(skills[0].description, sentence);
    })
    .await;
}
