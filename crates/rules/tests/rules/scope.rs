//! Selection and checks, by words alone.

use std::sync::Arc;

use ingrain_rules::{Rulebook, Selection, Situation};
use ingrain_scripted::Database;
use ingrain_search::{Embeddings, Query};
use ingrain_store::{Files, Location, Store, SystemClock};
use serde_json::json;

const PACKAGES: &str = "---\nwhen: the reply gives a JavaScript package command\nunless: the user asks about legacy deployments\n\
                        checks:\n  - forbid: [npm]\n---\nUse pnpm, never npm.";
const COMMITS: &str = "---\nwhen: writing a commit message\nchecks:\n  - forbid_layout: emoji\n  - max_words: 8\n---\nKeep it plain.";

async fn select(files: &[(&str, &str)], request: &str, project: Option<&str>, budget: usize) -> Selection {
    let database = Database::sqlite();
    let path = database.sqlite_path().to_owned();
    let folder = path.with_file_name("agent");
    for (name, text) in files {
        let file = folder.join("rules").join(name).with_extension("md");
        std::fs::create_dir_all(file.parent().unwrap()).unwrap();
        std::fs::write(file, text).unwrap();
    }
    let store = Store::open(Location::Sqlite(path), Arc::new(SystemClock)).await.unwrap();
    let embeddings = Embeddings::new(store.clone(), None);
    let book = Rulebook::new("main", store.clone(), Files::new(store, "main", folder), embeddings.clone());
    let situation =
        Situation { query: &Query::words(request), project, channel: "api", small_model: false, budget };
    book.current().await.unwrap().select(&embeddings, situation).await
}

async fn broken(files: &[(&str, &str)], request: &str, reply: &str) -> usize {
    select(files, request, None, 1000).await.breaches(reply).len()
}

#[tokio::test]
async fn a_check_fires_only_within_its_scope() {
    let rules = [("experience/packages", PACKAGES), ("experience/commits", COMMITS)];
    assert_eq!(broken(&rules, "How do I get zod?", "Run npm install zod.").await, 1);
    assert_eq!(
        broken(&rules, "What is a commit message?", "It is the note that is stored with each commit.").await,
        0
    );
    assert_eq!(broken(&rules, "Who makes npm?", "GitHub makes npm.").await, 0);
    assert_eq!(broken(&rules, "How do our legacy deployments get zod?", "They run npm install.").await, 0);
    assert_eq!(
        broken(&rules, "Greet my aunt", "Hello dear aunt, how very good it is to see you 🎉").await,
        0
    );
    assert_eq!(
        broken(
            &rules,
            "Write a commit message",
            "Fix the parser, which had been broken for ages and ages 🎉"
        )
        .await,
        2
    );
}

#[tokio::test]
async fn a_request_outranks_experience_but_not_the_constitution() {
    let rule = "---\nchecks:\n  - forbid_layout: tables\n---\nNo tables.";
    let (request, table) = ("Compare them in a table", "| a | b |\n|---|---|\n| 1 | 2 |");
    assert_eq!(broken(&[("experience/plain", rule)], request, table).await, 0);
    assert_eq!(broken(&[("constitution/plain", rule)], request, table).await, 1);
}

#[tokio::test]
async fn a_projects_rule_stays_in_its_project() {
    let rules = [("experience/shop", "---\ncontext: project Webshop\n---\nPrices are in euros.")];
    assert_eq!(select(&rules, "hi", Some("webshop"), 1000).await.shown.len(), 1);
    assert_eq!(select(&rules, "hi", Some("blog"), 1000).await.shown.len(), 0);
    assert_eq!(select(&rules, "hi", None, 1000).await.shown.len(), 0);
}

#[tokio::test]
async fn a_command_is_checked_whatever_was_asked() {
    let selection = select(&[("experience/packages", PACKAGES)], "Get the tests going", None, 1000).await;
    assert!(selection.refuse_call("shell", &json!({"command": "npm test"})).is_some());
    assert!(selection.refuse_call("shell", &json!({"command": "pnpm test"})).is_none());
    assert!(selection.refuse_call("read_file", &json!({"path": "npm.log"})).is_none());
}

#[tokio::test]
async fn rules_past_the_budget_are_left_out_whole_and_by_priority() {
    let text = "Mind this rule, which takes some ten tokens.";
    let vital = format!("---\npriority: 1\n---\n{text}");
    let names: Vec<String> = (0..10).map(|number| format!("experience/a{number}")).collect();
    let rules: Vec<_> = names
        .iter()
        .map(|name| (name.as_str(), text))
        .chain([("experience/z-vital", vital.as_str())])
        .collect();
    let all = select(&rules, "hi", None, 1000).await.tokens;
    let selection = select(&rules, "hi", None, all * 10 / 11).await;
    assert_eq!((selection.shown.len(), selection.left_out.len()), (10, 1));
    assert!(selection.shown.iter().any(|rule| rule.id == "z-vital"));
}

#[tokio::test]
async fn among_hundreds_few_are_shown_and_all_are_enforced() {
    let rule = |n| {
        (
            format!("experience/r{n}"),
            format!("---\nwhen: the reply names topic{n}\nchecks:\n  - forbid: word{n}\n---\nAvoid word{n}."),
        )
    };
    let rules: Vec<_> = (0..300).map(rule).collect();
    let rules: Vec<_> = rules.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect();
    let selection = select(&rules, "Tell me of topic7", None, 10_000).await;
    assert!(selection.shown.len() <= 5 && selection.shown.iter().any(|rule| rule.id == "r7"));
    assert_eq!(selection.breaches("It is word250.")[0].rule.id, "r250");
}

#[tokio::test]
async fn a_learned_rule_reaches_the_same_kind_of_work_in_other_words() {
    for (asked, check, words, same, other) in [
        (
            "How do I brew tea?",
            "require_layout: numbered",
            "Number the steps",
            "how can I fix a tap",
            "Who was Bach?",
        ),
        ("Plan my supper", "forbid: bacon", "I don't eat pork", "Ideas for lunch?", "Who was Francis?"),
        (
            "Write a Jira note",
            "starts_with: OPS",
            "Put OPS first in Jira",
            "Draft one for Jira",
            "Who makes Jira?",
        ),
        ("Give me a recipe", "require: serves", "Say how many", "Recipe for soup", "Recipe books are dear"),
    ] {
        let rule =
            format!("---\nwhen: a request like “{asked}”\nsaid: {words}\nchecks:\n- {check}\n---\n{words}");
        let (rules, reply) = ([("experience/learned", rule.as_str())], "Take bacon. Stir it.");
        assert_eq!(
            (broken(&rules, same, reply).await, broken(&rules, other, reply).await),
            (1, 0),
            "{words}"
        );
    }
}

#[tokio::test]
async fn one_chinese_character_can_be_the_signal() {
    let rules = [("experience/plain", "---\nwhen: 回复会提到“您”\nchecks:\n- forbid: 您\n---\n别见外")];
    assert_eq!(broken(&rules, "怎么学游泳", "您先练憋气。").await, 1);
}
