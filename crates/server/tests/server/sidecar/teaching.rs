use ingrain_agent::Corrected;
use serde_json::json;

use super::{Host, context};
use crate::fixture::{CORRECTION, RULE, with};

const IN_PASSING: &str = "No, don't use the word delve.";

#[tokio::test]
async fn a_correction_is_in_force_before_the_reply_and_teaches_once() {
    for fields in [json!({"conversation": "c"}), json!({}), json!({"conversation": "c", "id": "7"})] {
        let host = Host::attached().await;
        host.report("Describe tides.", "Let us delve into tides.", json!({})).await;
        let prepared = host.prepare(CORRECTION, fields.clone()).await;
        assert!(context(&prepared).contains(RULE), "{prepared}");
        assert_eq!(prepared["notices"], json!([format!("Learned: {RULE} (To undo: ingrain undo)")]));
        assert_eq!(host.prepare(CORRECTION, fields.clone()).await["notices"], json!([]));
        let recorded = host.report(CORRECTION, "I will not say delve.", fields).await;

        assert_eq!((host.studies(), &recorded["notices"]), (1, &json!([])));
        assert_eq!(host.firings().await, []);
        let story = host.fixture.service.rule_story("main", "never").await.unwrap();
        assert_eq!(story.turn.as_deref(), recorded["turn"].as_str());
        assert!(
            context(&host.prepare("Describe volcanoes.", json!({"conversation": "other"})).await)
                .contains(RULE)
        );
    }
}

#[tokio::test]
async fn a_correction_that_comes_through_turns_alone_teaches_and_fails_the_turn_before() {
    let host = Host::attached().await;
    let first = host.report("Describe tides.", "Let us delve into tides.", json!({})).await;
    let recorded = host.report(CORRECTION, "Understood.", json!({})).await;
    assert!(recorded["notices"][0].as_str().unwrap().starts_with("Learned: "), "{recorded}");
    let corrected = host.fixture.service.store().events().fetch::<Corrected>().await.unwrap();
    assert_eq!(corrected[0].subject.as_deref(), first["turn"].as_str());
}

#[tokio::test]
async fn the_same_words_in_a_later_turn_are_a_repeat() {
    let host = Host::attached().await;
    host.prepare(CORRECTION, json!({"conversation": "c"})).await;
    host.report(CORRECTION, "Understood.", json!({})).await;
    let again = host.prepare(CORRECTION, json!({"conversation": "c"})).await;
    assert!(again["notices"][0].as_str().unwrap().contains("repeat"), "{again}");
}

#[tokio::test]
async fn a_turn_sent_twice_is_recorded_once() {
    let host = Host::attached().await;
    let send = || host.report(CORRECTION, "Understood.", json!({"id": "1"}));
    let first = send().await;
    assert_eq!(send().await["turn"], first["turn"]);
    assert_eq!((host.records().await.len(), host.studies()), (1, 1));

    let send = || host.report("Describe tides.", "They rise.", json!({"id": "2"}));
    let (one, other) = tokio::join!(send(), send());
    assert_eq!((&one["turn"], host.records().await.len()), (&other["turn"], 2));
}

#[tokio::test]
async fn in_a_coding_host_an_instruction_in_passing_is_a_rule_only_when_repeated() {
    let host = Host::attached().await;
    let correct = async |project: &str, words: &str| {
        let scene = json!({"host": "codex", "project": project, "conversation": project});
        host.report("Write the README.", "Let us delve into it.", scene.clone()).await;
        host.prepare(words, scene.clone()).await;
        host.report(words, "Done.", scene).await;
        host.fixture.rules().await.len()
    };
    assert_eq!(correct("shop", IN_PASSING).await, 0);
    assert_eq!(correct("blog", IN_PASSING).await, 0);
    assert_eq!(host.studies(), 0);
    assert_eq!(correct("shop", "No! Do not use the word delve").await, 1);
}

#[tokio::test]
async fn a_coding_hosts_rule_stays_in_its_project_unless_the_owner_says_otherwise() {
    for (words, travels) in
        [(CORRECTION, false), ("From now on, in every project, never use the word delve.", true)]
    {
        let host = Host::attached().await;
        let within = |project| with(json!({"host": "claude-code"}), json!({"project": project}));
        assert!(context(&host.prepare(words, within("shop")).await).contains(RULE));
        assert_eq!(context(&host.prepare("Write the README.", within("blog")).await).contains(RULE), travels);
    }
}
