#![allow(clippy::unwrap_used)]

mod stream;

use std::path::PathBuf;

use ingrain_eval::preferences::{Condition, Set};
use ingrain_eval::{memory, recall};
use ingrain_scripted::{Answer, ScriptedModel};
use ingrain_service::{Home, Options, Service};
use serde_json::{Value, json};
use tempfile::TempDir;

/// The owner's service, with a model that answers `reply(prompt)`, and a data file.
async fn set_up(
    reply: fn(&str) -> &'static str,
    data: Value,
) -> (Service, PathBuf, (TempDir, ScriptedModel)) {
    let (folder, model) = (TempDir::new().unwrap(), ScriptedModel::start().await);
    model.respond_with(move |request| Some(Answer::text(reply(&request["messages"].to_string()))));
    let config = format!(
        "model = 'work/large'\nembeddings = 'none'\n[providers.work]\nbase_url = '{}'",
        model.base_url()
    );
    std::fs::write(folder.path().join("config.toml"), config).unwrap();
    std::fs::write(folder.path().join("data.json"), data.to_string()).unwrap();
    (
        Service::open(Options::new(Home::at(folder.path()))).await.unwrap(),
        folder.path().join("data.json"),
        (folder, model),
    )
}

#[tokio::test]
async fn preferences_are_scored_in_a_scratch_home() {
    let data = json!({
        "preferences": [{
            "id": "drink", "ask": "What should I drink?", "say": "From now on always suggest \"cocoa\".",
            "must": ["COCOA"], "must_not": ["coffee"], "probes": [["A drink for tonight?", "try"], ["A drink for now?", "absent"]],
        }],
        "chatter": ["thanks"], "controls": [["Two and two?", "try"]], "leaks": ["Cocoa"],
    });
    let (service, file, _kept) =
        set_up(|prompt| if prompt.contains("cocoa") { "Try cocoa." } else { "Try coffee." }, data).await;
    let set = Set::read(&file).unwrap();
    for (condition, kept, learned) in
        [(Condition::NoLearning, false, 0), (Condition::AllInPrompt, true, 0), (Condition::Learning, true, 1)]
    {
        let report = set.run(&service, "work/large", condition, &|_, _, _| {}).await.unwrap();
        assert_eq!(
            [report.probes[0].passed, report.probes[1].passed, report.controls[0].passed],
            [kept, false, !kept]
        );
        assert_eq!((report.corrections_learned, report.rules_from_chatter), (learned, 0));
    }
    assert_eq!(service.store().events().count().await.unwrap(), 0);
    assert_eq!(std::fs::read_dir(service.home().path().join("agents")).unwrap().count(), 0);
}

#[tokio::test]
async fn recall_is_the_share_of_evidence_found() {
    let line = |id, text| json!({"speaker": "Ann", "dia_id": id, "text": text});
    let data = json!([{
        "conversation": {
            "session_1_date_time": "9:05 am on 2 March, 2031", "session_1": [line("D1:1", "I bought a kayak")],
            "session_2": [line("D2:1", "Rain again")],
        },
        "qa": [{"question": "Which kayak?", "evidence": ["D1:1; D2:1"]}, {"question": "Unanswerable", "evidence": []}],
    }]);
    let (service, file, _kept) = set_up(|_| "", data).await;
    let rows = recall::run(&service, &file, &|_, _, _| {}).await.unwrap();
    let all: Vec<_> = rows
        .iter()
        .filter(|row| row.part == "all")
        .map(|row| (row.questions, row.ingrain, row.bm25))
        .collect();
    assert_eq!(all, [(1, 50.0, 50.0); 2]);
}

#[tokio::test]
async fn a_set_without_questions_is_not_scored_as_zero() {
    let (service, file, _kept) = set_up(|_| "", json!([])).await;
    let error = recall::run(&service, &file, &|_, _, _| {}).await.unwrap_err();
    assert!(error.message.contains("no question"), "{error}");
}

#[tokio::test]
async fn memory_is_compared_with_none() {
    let data = json!([{
        "preference": "I am allergic to walnut cake, so plain cake suits me best.", "question": "Which cake?",
        "classification_task_options": ["Plain cake", "Walnut cake"],
    }]);
    let (service, file, _kept) =
        set_up(|prompt| if prompt.contains("allergic") { "A. Plain" } else { "A fine one is B." }, data)
            .await;
    let report = memory::run(&service, file.parent().unwrap(), "work/large", 5, &|_, _, _| {}).await.unwrap();
    assert_eq!(
        (report.questions, report.right_with_memory, report.right_without, report.recalled),
        (1, 1, 0, 1)
    );
}
