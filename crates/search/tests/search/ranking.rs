use ingrain_scripted::Database;
use ingrain_search::{Filter, Item, Kind, Mode};

use crate::fixture::{Process, Thesaurus, filler, filter, item, within};

#[tokio::test]
async fn an_answer_is_found_through_its_question_across_interleaved_conversations() {
    let database = Database::sqlite();
    let process = Process::start(&database, None).await;
    let question = within("chat", "question", "Which gate does the flight leave from?");
    process.add([question, within("other", "unrelated", "lovely"), within("chat", "answer", "B27")]).await;

    assert_eq!(process.find("flight gate").await, ["question", "answer"]);
    assert_eq!(
        process.find_with("flight gate", &Filter { mode: Mode::WordsOnly, ..filter() }).await,
        ["question"]
    );
}

#[tokio::test]
async fn facts_in_one_file_are_not_neighbours() {
    let database = Database::sqlite();
    let process = Process::start(&database, None).await;
    let fact = |id, text| Item { kind: Kind::Fact, ..within("USER.md", id, text) };
    process.add([fact("city", "Lives in Berlin"), fact("food", "Hates olives")]).await;

    assert_eq!(process.find("berlin").await, ["city"]);
}

#[tokio::test]
async fn a_named_speaker_beats_a_greeting_to_them_but_not_a_fact_about_them() {
    let database = Database::sqlite();
    let process = Process::start(&database, Some(&Thesaurus::named("test/a"))).await;
    let by = |speaker: &str, id, text| Item { speaker: Some(speaker.into()), ..item(id, text) };
    let fact = |id, text| Item { kind: Kind::Fact, ..item(id, text) };
    process
        .add([
            by("Ada Byron", "ada", "I play the violin"),
            by("王小明", "wang", "Ada, I play the violin"),
            by("王小明", "wang-zh", "我喜欢爬山"),
            by("Ada Byron", "ada-zh", "我喜欢爬山"),
            fact("hers", "Ada's phone ends in 12"),
            fact("his", "Bob's phone ends in 34"),
        ])
        .await;

    for (query, best) in
        [("What does Ada play?", "ada"), ("王小明喜欢什么", "wang-zh"), ("ada phone", "hers")]
    {
        assert_eq!(process.find(query).await[0], best, "{query}");
    }
}

#[tokio::test]
async fn a_role_in_the_query_is_an_ordinary_word() {
    let database = Database::sqlite();
    let process = Process::start(&database, None).await;
    let by = |speaker: &str, id, text| Item { speaker: Some(speaker.into()), ..item(id, text) };
    process.add([by("assistant", "users", "the user table"), by("user", "orders", "the order table")]).await;

    assert_eq!(process.find("user table").await, ["users", "orders"]);
}

#[tokio::test]
async fn the_end_of_a_long_text_is_found_by_meaning() {
    let database = Database::sqlite();
    let process = Process::start(&database, Some(&Thesaurus::named("test/a"))).await;
    let long = "这一段没有要紧的内容".repeat(50) + &"猫，".repeat(120);
    process.add([item("long", &long), item("short", "car")]).await;

    let best = &process.hits("kitten", &filter()).await[0];

    assert_eq!(best.item.id, "long");
    assert!(best.cosine.unwrap() > 0.9);
}

#[tokio::test]
async fn every_database_and_every_process_gives_the_same_hits_and_scores() {
    let mut answers = Vec::new();
    for database in Database::all().await {
        let embedder = Thesaurus::named("test/a");
        let writer = Process::start(&database, Some(&embedder)).await;
        for items in filler(700).chunks(90) {
            writer.add(items.to_vec()).await;
            writer.find("entry").await;
        }
        writer.index.replace_source("chat4", Vec::new()).await.unwrap();
        for process in [writer, Process::start(&database, Some(&embedder)).await] {
            let mut hits = Vec::new();
            for mode in [Mode::Hybrid, Mode::WordsOnly] {
                for query in ["w3 w11", "第4号 entries", "w12?"] {
                    hits.extend(process.hits(query, &Filter { limit: 40, mode, ..filter() }).await);
                }
            }
            answers.push(hits);
        }
    }
    assert_eq!(answers[0].len(), 240);
    assert!(answers.iter().all(|hits| *hits == answers[0]));
}
